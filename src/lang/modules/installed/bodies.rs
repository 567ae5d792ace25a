//! Leaves the comments and the function bodies out of a library's Rust or Go, before it is parsed.
//!
//! They are most of the text, and in these languages no type hangs on them. A body is told by the
//! indentation that rustfmt and gofmt give it. One that is laid out in another way stays.

use std::sync::LazyLock;

use regex::Regex;

static FUNCTION: LazyLock<Regex> = LazyLock::new(|| {
    let rust = r#"\s*(pub(\([^)]*\))? )?((const|async|unsafe|extern "\w+") )*fn "#;
    Regex::new(&format!("^({rust}|func )")).expect("the pattern is valid")
});

pub fn without_bodies(text: &str) -> String {
    let is_comment =
        |line: &&str| line.trim_start().starts_with("//") && !line.starts_with("//go:");
    let lines: Vec<&str> = text.lines().filter(|line| !is_comment(line)).collect();
    let mut kept = String::new();
    // The indentation of the function whose head is being read.
    let mut function = None;
    let mut next = 0;
    while let Some(&line) = lines.get(next) {
        kept.extend([line, "\n"]);
        next += 1;
        if FUNCTION.is_match(line) {
            function = Some(&line[..line.len() - line.trim_start().len()]);
        }
        if line.ends_with(['{', '}', ';'])
            && let Some(indent) = function.take()
            && line.ends_with('{')
        {
            next += body_length(&lines[next..], indent).unwrap_or(0);
        }
    }
    kept
}

/// How many lines come before the brace that closes a body.
fn body_length(lines: &[&str], indent: &str) -> Option<usize> {
    let is_inside = |line: &&str| {
        line.is_empty() || line.strip_prefix(indent).is_some_and(|it| it.starts_with([' ', '\t']))
    };
    let length = lines.iter().take_while(|line| is_inside(line)).count();
    (lines.get(length)?.strip_prefix(indent)? == "}").then_some(length)
}

#[cfg(test)]
mod tests {
    use super::without_bodies;

    #[test]
    fn a_formatted_body_goes_and_its_head_stays() {
        let rust = "impl A {\n    /// Doc\n    pub fn f<T>(\n        a: T,\n    ) -> T\n    where\n        \
            T: B,\n    {\n        if a {\n\n        }\n    }\n    fn g();\n}\n";
        let head = "impl A {\n    pub fn f<T>(\n        a: T,\n    ) -> T\n    where\n        T: B,\n    {\n";
        assert_eq!(without_bodies(rust), format!("{head}    }}\n    fn g();\n}}\n"));
        let go =
            "//go:build linux\nfunc (a A) F() int {\n\treturn 1\n}\ntype B struct {\n\tx int\n}\n";
        assert_eq!(without_bodies(go), go.replace("\treturn 1\n", ""));
    }

    #[test]
    fn any_other_layout_stays() {
        for text in
            ["fn f() {\nlet a = 1;\n}\n", "func F(a struct {\n\tx int\n}) {\n}\n", "fn f() {\n"]
        {
            assert_eq!(without_bodies(text), text);
        }
    }
}
