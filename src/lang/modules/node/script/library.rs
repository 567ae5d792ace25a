//! The functions of Node's `path` and `url` that configs make their paths with.

use super::Value;
use crate::lang::modules::node::is_relative;
use crate::source::path;

/// Stands for the root of the index at the start of an absolute path. No text file has this sign.
pub const ROOT: &str = "\0";

/// The value of a name that Node gives to each file.
pub fn constant(name: &str, file: &str) -> Option<Value> {
    let place = match name {
        "__dirname" | "import.meta.dirname" | "import.meta.dir" => path::folder(file),
        "__filename" | "import.meta.url" | "import.meta.filename" => file,
        _ => return None,
    };
    Some(Value::Text(format!("{ROOT}/{place}")))
}

/// The result of a call in `file`, when the tool is run in the folder `project`.
pub fn call(callee: &str, arguments: Vec<Value>, file: &str, project: &str) -> Option<Value> {
    if matches!(callee, "Object.assign" | "Object.freeze") {
        return Some(Value::merged(arguments));
    }
    let texts: Vec<&str> = arguments.iter().map(Value::text).collect::<Option<_>>()?;
    let finds_module = matches!(callee, "require.resolve" | "import.meta.resolve");
    let text = match (callee.rsplit('.').next()?.trim(), &texts[..]) {
        (_, [module]) if finds_module && !is_relative(module) => (*module).to_owned(),
        _ if finds_module => resolved(path::folder(file), &texts),
        ("resolve" | "cwd", _) => resolved(project, &texts),
        ("join", _) => texts.join("/"),
        ("dirname", [file]) => format!("{file}/.."),
        ("URL", [relative, base]) if base.ends_with('/') => format!("{base}{relative}"),
        ("URL", [relative, base]) => format!("{base}/../{relative}"),
        ("URL" | "fileURLToPath" | "normalize" | "normalizePath" | "realpathSync", [same]) => {
            (*same).to_owned()
        }
        _ => return None,
    };
    Some(Value::new_text(text))
}

/// As `path.resolve` in the folder `start`.
fn resolved(start: &str, parts: &[&str]) -> String {
    let mut whole = format!("{ROOT}/{start}");
    for part in parts {
        if part.starts_with(ROOT) || part.starts_with('/') {
            whole.clear();
        } else {
            whole.push('/');
        }
        whole.push_str(part);
    }
    whole
}
