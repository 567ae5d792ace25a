//! What the build of C, C++ or Fortran tells the preprocessor, before any file is parsed.

use rustc_hash::FxHashSet;

use super::compile_commands::{self, Command};
use super::include::{BUILD_FILES, SearchPath};
use super::{ReadManifest, Reader, Style, Tree};

pub struct Build<'a> {
    tree: Tree<'a>,
    search_path: SearchPath<'a>,
    /// The words of the build files.
    words: FxHashSet<String>,
}

impl<'a> Build<'a> {
    /// Whether a file of this name is read.
    pub fn reads(file_name: &str) -> bool {
        file_name == compile_commands::FILE_NAME || BUILD_FILES.contains(&file_name)
    }

    /// `paths` are the files that can be included, and `manifests` those that it [reads](Self::reads).
    pub fn new(paths: Vec<&'a str>, manifests: &[&'a str], read: ReadManifest) -> Self {
        let tree = Tree::new(paths, manifests);
        let mut words = FxHashSet::default();
        for file in BUILD_FILES.iter().flat_map(|name| tree.named(name)) {
            let text = read(file).unwrap_or_default().replace("-D", " ");
            let own = text.split(|it: char| !it.is_alphanumeric() && it != '_');
            words.extend(own.map(str::to_owned));
        }
        Self { search_path: SearchPath::new(&tree, &mut Reader::new(read)), tree, words }
    }

    /// The position among the paths of the file that an include names.
    pub fn header(&self, from: &str, header: &str, is_system: bool) -> Option<usize> {
        let style = if is_system { Style::System } else { Style::Plain };
        self.search_path.header(&self.tree, from, header, style)
    }

    /// The same for the value of a `-include`.
    pub fn forced_header(&self, from: &str, header: &str) -> Option<usize> {
        self.tree.file("", header).or_else(|| self.header(from, header, false))
    }

    pub fn command(&self, source: &str) -> Option<&Command<'a>> {
        self.search_path.commands.get(source)
    }

    /// Whether the build may define a macro. Autoconf and its kin make up the names with `HAVE_`.
    pub fn may_define(&self, name: &str) -> bool {
        name.starts_with("HAVE_") || self.words.contains(name)
    }
}
