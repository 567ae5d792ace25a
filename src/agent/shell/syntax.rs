//! As much of the shell's syntax as it takes to tell commands apart and to find their heredocs.

use std::sync::LazyLock;

use regex::Regex;

/// In this order: arithmetic, a comment, a heredoc or here-string, a redirection, a separator, a word.
const TOKEN: &str = r#"(?sx)
      \$?\(\((?:[^()]|\([^()]*\))*\)\)
    | \#[^\n]*
    | <<< | <<-? | [0-9]*[<>]&[0-9-]* | &?[0-9]*>>? | <
    | [;&|]+ | [\n()`]
    | (?: \\. | '[^']*' | "(?:\\.|[^"\\])*" | \$\{[^}]*\} | \$\[[^\]\n]*\] | \[[^\]\s]*\]=
        | \$\(\((?:[^()]|\([^()]*\))*\)\) | [^\s;&|()<>`] )+"#;

const STDIN_FLAGS: [&str; 8] = [
    "--data",
    "--data-raw",
    "--data-binary",
    "--data-urlencode",
    "--body-file",
    "-d",
    "-F",
    "--stdin",
];

/// One command of a list or a pipeline.
#[derive(Default)]
pub struct Simple<'a> {
    pub words: Vec<&'a str>,
    pub writes_file: bool,
    /// For each heredoc, whether a line ends it.
    heredocs: Vec<bool>,
}

pub fn commands(script: &str) -> Vec<Simple<'_>> {
    static PATTERN: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(TOKEN).ok());
    let next = |at: usize| {
        PATTERN.as_ref()?.find_at(script, at).map(|token| (token.as_str(), token.end()))
    };
    let mut commands = vec![Simple::default()];
    let mut at = 0;
    let mut open = Vec::new();
    while let Some((token, end)) = next(at) {
        at = end;
        let last = commands.len() - 1;
        match token {
            "<<" | "<<-" => {
                let (word, end) = next(at).unwrap_or(("", at));
                open.push((
                    last,
                    commands[last].heredocs.len(),
                    word.replace(['\'', '"', '\\'], ""),
                    token == "<<-",
                ));
                commands[last].heredocs.push(false);
                at = end;
            }
            _ if token.starts_with('#') => {}
            _ if token.ends_with('>') => {
                let (target, end) = next(at).unwrap_or(("", at));
                commands[last].writes_file |=
                    !token.starts_with('2') && !target.starts_with("/dev/");
                at = end;
            }
            _ if token.starts_with([';', '&', '|', '\n', '`', ')']) || token == "(" => {
                commands.push(Simple::default())
            }
            _ if token.contains(">&") && !token.contains(['"', '\'']) => {}
            _ => commands[last].words.push(token),
        }
        // The bodies of a line's heredocs follow that line.
        for (command, position, delimiter, strips_tabs) in open.extract_if(.., |_| token == "\n") {
            commands[command].heredocs[position] = script[at..].split_inclusive('\n').any(|line| {
                at += line.len();
                line.trim_start_matches(|c| c == '\t' && strips_tabs).trim_end_matches(['\r', '\n'])
                    == delimiter
            });
        }
    }
    commands.retain(|command| !command.words.is_empty() || !command.heredocs.is_empty());
    commands
}

/// Why a script with a heredoc is not run.
pub fn heredoc_refusal(script: &str, has_stdin: bool) -> Option<&'static str> {
    let commands = commands(script);
    let refusal = |(position, Simple { words, writes_file, heredocs }): (usize, &Simple)| {
        let mut programs = words.iter().copied().filter(|word| {
            !["sudo", "then", "else", "do", "{", "!"].contains(word) && !word.contains('=')
        });
        let program = programs.next().map_or("", |path| path.rsplit('/').next().unwrap_or(path));
        let copies =
            matches!(program, "" | "cat" | "tee" | "printf" | "dd") || program.starts_with('$');
        let tees = |words: &[&str]| {
            words.iter().skip_while(|word| **word != "tee").skip(1).any(|w| !w.starts_with('-'))
        };
        let feeds_tee = commands.get(position + 1).is_some_and(|next| tees(&next.words));
        let is_in_redirected_group = commands[position..]
            .iter()
            .any(|later| later.writes_file && matches!(later.words[..], ["}" | "done" | "fi"]));
        let names_file = tees(words) || words.iter().any(|word| word.starts_with("of="));
        let operand = words.iter().rfind(|word| !matches!(**word, "-" | "@-"));
        let reads_stdin = operand.is_some_and(|word| STDIN_FLAGS.contains(word))
            || words.ends_with(&["cat", "-"]);
        Some(match () {
            () if heredocs.is_empty() => return None,
            () if copies && (*writes_file || names_file || feeds_tee || is_in_redirected_group) => {
                "this heredoc writes a file\nhelp: use edit_overwrite"
            }
            () if reads_stdin => "this heredoc is a command's input\nhelp: pass it as `stdin`",
            () if has_stdin => "a heredoc and `stdin` are both given\nhelp: use `stdin` alone",
            () if heredocs.contains(&false) => {
                "no line ends the heredoc\nhelp: add its delimiter on a line of its own"
            }
            () => return None,
        })
    };
    commands.iter().enumerate().find_map(refusal)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fuzzed_scripts_are_judged() {
        let seeds = [
            "cat <<EOF > a\nx\nEOF",
            "cd b && python3 <<-'A' 2>&1 | tee c\n\tA\necho $((1<<2)) `x` ${y}",
        ];
        crate::fuzz::run(&seeds, |script| heredoc_refusal(script, false).is_none());
    }

    #[test]
    fn heredocs_are_told_from_what_looks_like_them() {
        for (script, refusal) in [
            ("cat <<EOF > a\nx\nEOF", "writes a file"),
            ("cd b && cat >>a <<'EOF'\nx\nEOF", "writes a file"),
            ("cat <<EOF | tee a\nx\nEOF", "writes a file"),
            ("tee -a a <<EOF\nx\nEOF", "writes a file"),
            ("<<EOF > a\nx\nEOF", "writes a file"),
            ("gh pr create --body-file - <<EOF\nx\nEOF", "`stdin`"),
            ("cat - <<EOF\nx\nEOF", "`stdin`"),
            ("python3 <<EOF\nx\n\tEOF", "no line ends"),
            ("python3 <<-EOF 2>&1\ncat <<A > it's\n\tEOF\necho done", ""),
            ("cat <<EOF\nx\nEOF", ""),
            ("if true; then cat > a <<EOF\nx\nEOF\nfi", "writes a file"),
            ("{ cat <<EOF\nx\nEOF\n} > a", "writes a file"),
            ("echo $[1<<2]; a[1<<1]=3", ""),
            ("cat <<< word > a", ""),
            ("echo $((1<<2)) x=$(( (1) << 2 )) > a", ""),
            ("echo 'cat <<EOF' \"<<\" > a # <<EOF", ""),
        ] {
            let found = heredoc_refusal(script, false).unwrap_or_default();
            assert!(
                found.contains(refusal) && found.is_empty() == refusal.is_empty(),
                "{script}: {found}"
            );
        }
        assert!(heredoc_refusal("cat <<EOF\nx\nEOF", true).is_some());
    }
}
