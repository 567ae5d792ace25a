//! Refuses the heredocs that another tool or parameter does better, and those that never end.

use crate::agent::{Group, Offer};
use crate::extract::shell::Command;
use crate::source::path;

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

/// Why a script is not run.
pub fn refusal(commands: &[Command], has_stdin: bool, offer: Offer) -> Option<&'static str> {
    for (position, command) in commands.iter().enumerate().filter(|(_, it)| it.has_heredoc) {
        if copies_to_file(command, commands.get(position + 1)) {
            return Some(match offer.has(Group::Edit) {
                true => "this heredoc writes a file\nhelp: use edit_overwrite",
                false => "this heredoc writes a file\nhelp: pass its text as `stdin`",
            });
        } else if asks_for_stdin(&command.words) {
            return Some("this heredoc is a command's input\nhelp: pass it as `stdin`");
        } else if has_stdin {
            return Some("a heredoc and `stdin` are both given\nhelp: use `stdin` alone");
        } else if command.has_open_heredoc {
            return Some("no line ends the heredoc\nhelp: add its delimiter on a line of its own");
        }
    }
    None
}

fn copies_to_file(command: &Command, next: Option<&Command>) -> bool {
    let words = &command.words;
    let program = words.iter().find(|word| **word != "sudo" && !word.contains('='));
    let program = program.map_or("", |program| path::file_name(program));
    let copies =
        matches!(program, "" | "cat" | "tee" | "printf" | "dd") || program.starts_with('$');
    let reaches_file = command.writes_file
        || words.iter().any(|word| word.starts_with("of="))
        || tees_to_file(words)
        || next.is_some_and(|next| tees_to_file(&next.words));
    copies && reaches_file
}

fn tees_to_file(words: &[&str]) -> bool {
    let mut arguments = words.iter().skip_while(|word| **word != "tee").skip(1);
    arguments.any(|argument| !argument.starts_with('-'))
}

fn asks_for_stdin(words: &[&str]) -> bool {
    let last = words.iter().rfind(|word| !matches!(**word, "-" | "@-"));
    last.is_some_and(|word| STDIN_FLAGS.contains(word)) || words.ends_with(&["cat", "-"])
}

#[cfg(test)]
mod tests {
    use crate::extract::shell::commands;

    fn heredoc_refusal(script: &str, has_stdin: bool) -> Option<&'static str> {
        super::refusal(&commands(script), has_stdin, super::Offer::default())
    }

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
            ("for a in b; do cat <<EOF\nx\nEOF\ndone > a", "writes a file"),
            ("sudo tee a >/dev/null <<EOF\nx\nEOF", "writes a file"),
            ("cat <<EOF > a", "writes a file"),
            ("python3 <<EOF", "no line ends"),
            ("python3 <<EOF\nEOFX\nEOF", ""),
            ("cat <<EOF; echo a\nx\nEOF", ""),
            ("cat <<A <<B\nx\nA\ny\nB", ""),
            ("cat <<A <<B\nx\nA\ny", "no line ends"),
            ("cat 2>a <<'E F' >/dev/null\nx\nE F", ""),
            ("git commit -m \"$(cat <<'EOF'\nx\nEOF\n)\" > log", ""),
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
