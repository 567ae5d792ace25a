//! What a route demands of a parameter's value, as in `<int:id>`, `{id:guid}` or `:id(\d+)`.

const INTEGER: &str = r"[-+]?\d+";
const NUMBER: &str = r"[-+]?[\d.,]+(e[-+]?\d+)?";
const UUID: &str = r"[\da-f]{8}(-?[\da-f]{4}){3}-?[\da-f]{12}";

/// The regex that the parameter `name` must fit, if `written` is seen to have one. That is the
/// route's path as its framework spells it.
pub fn constraint(written: &str, name: &str) -> Option<String> {
    let after = |opening: String| Some(written.split_once(&opening)?.1);
    if let Some((head, _)) = written.split_once(&format!(":{name}>")) {
        return of_type(head.rsplit_once('<')?.1);
    }
    let regex = if let Some(rest) = after(format!("{{{name}:")) {
        let spec = enclosed(rest, '{', '}')?.trim();
        if is_type(spec) {
            return of_type(spec);
        }
        spec
    } else if let Some(rest) = after(format!(":{name}{{")) {
        enclosed(rest, '{', '}')?
    } else {
        let openings = [format!("(?P<{name}>"), format!("(?<{name}>"), format!(":{name}(")];
        enclosed(openings.into_iter().find_map(after)?, '(', ')')?
    };
    // A string's escapes may be as they were written, and no URL has a backslash.
    (!regex.contains("{?")).then(|| regex.replace(r"\\", r"\"))
}

/// Types start with a word, as `int`, `length(3)` and `int:min(1)` do.
fn is_type(spec: &str) -> bool {
    let rest = spec.trim_start_matches(|it: char| it.is_ascii_alphabetic());
    rest.len() < spec.len() && (rest.is_empty() || rest.starts_with([':', '(', '=', '?']))
}

/// The converters of Flask, Django and Starlette, and the constraints of ASP.NET. Each regex takes
/// what the most lenient of them does.
fn of_type(spec: &str) -> Option<String> {
    let name = spec.split([':', '(', '=', '?']).next()?;
    let regex = match &*name.to_ascii_lowercase() {
        "int" | "long" | "min" | "max" | "range" => INTEGER,
        "float" | "double" | "decimal" => NUMBER,
        "uuid" | "guid" => UUID,
        "slug" => r"[-\w]+",
        "alpha" => "[a-z]+",
        "bool" => "true|false",
        _ => return None,
    };
    Some(regex.to_owned())
}

/// The text up to the bracket that closes one before its start.
fn enclosed(text: &str, opening: char, closing: char) -> Option<&str> {
    let mut depth = 0;
    let mut is_escaped = false;
    for (offset, sign) in text.char_indices() {
        match sign {
            _ if is_escaped => {}
            _ if sign == opening => depth += 1,
            _ if sign == closing && depth == 0 => return Some(&text[..offset]),
            _ if sign == closing => depth -= 1,
            _ => {}
        }
        is_escaped = sign == '\\' && !is_escaped;
    }
    None
}
