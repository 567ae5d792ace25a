//! Which part of an imported module's name says whose module it is.

use super::Family;

impl Family {
    /// There is none for a relative import, or where imports are paths of files.
    pub fn package_of(self, module: &str) -> Option<&str> {
        let package = match self {
            _ if module.starts_with(['.', '/']) => return None,
            Self::Python | Self::Swift => first_parts(module, '.', 1),
            Self::Jvm | Self::CSharp => first_parts(module, '.', 2),
            Self::JavaScript if module.starts_with('@') => first_parts(module, '/', 2),
            Self::JavaScript | Self::Ruby => first_parts(module, '/', 1),
            Self::Rust => first_parts(module.trim_start_matches(':'), ':', 1),
            Self::Php => first_parts(module.trim_start_matches('\\'), '\\', 1),
            Self::Go => without_major_version(module),
            _ => return None,
        };
        Some(package).filter(|package| !package.is_empty())
    }
}

fn first_parts(path: &str, separator: char, count: usize) -> &str {
    path.match_indices(separator).nth(count - 1).map_or(path, |(end, _)| &path[..end])
}

fn without_major_version(path: &str) -> &str {
    match path.rsplit_once("/v") {
        Some((start, version)) if version.parse::<u32>().is_ok() => start,
        _ => path,
    }
}
