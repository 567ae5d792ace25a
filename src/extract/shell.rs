//! The commands of a shell script, for those who run it or must know what it starts.

use std::ops::Range;
use std::sync::OnceLock;
use std::time::Instant;

use tree_sitter::{Node, Query, QueryCursor, StreamingIterator};

use super::{TIME_LIMIT, hazards, parse};
use crate::lang::Language;

const QUERY: &str = include_str!("../../queries/bash/shell/commands.scm");

/// One command of a list or a pipeline. A compound one has no words, and comes before its parts.
#[derive(Debug, Default)]
pub struct Command<'a> {
    /// As they are written, with their quotes, and with the assignments before the program.
    pub words: Vec<&'a str>,
    /// Its standard output is redirected to something other than a device.
    pub writes_file: bool,
    pub has_heredoc: bool,
    /// No line is the delimiter of one of its heredocs.
    pub has_open_heredoc: bool,
    span: Range<usize>,
}

/// In the order of the text, without those within quotes. A script that is too much for the parser
/// has none.
pub fn commands(script: &str) -> Vec<Command<'_>> {
    let Some(bash) = Language::named("bash") else { return Vec::new() };
    if hazards::is_too_deep(bash, script) {
        return Vec::new();
    }
    let Ok(tree) = parse::parse(bash, script, &[], Instant::now() + TIME_LIMIT) else {
        return Vec::new();
    };
    let captures = Captures::of(bash, tree.root_node(), script);
    let mut reader = Reader { script, commands: Vec::new() };
    for node in captures.named("command") {
        reader.commands.push(Command { span: node.byte_range(), ..Command::default() });
    }
    for word in captures.named("word") {
        reader.add_word(word);
    }
    for target in captures.named("output") {
        reader.add_output(target);
    }
    for operator in captures.named("heredoc") {
        reader.add_heredoc(operator);
    }
    reader.commands
}

/// In the order of the text, the outer before the inner.
struct Captures<'t>(Vec<(&'static str, Node<'t>)>);

impl<'t> Captures<'t> {
    fn of(bash: &Language, root: Node<'t>, script: &str) -> Self {
        static COMPILED: OnceLock<Query> = OnceLock::new();
        let query = COMPILED
            .get_or_init(|| Query::new(&bash.grammar(), QUERY).expect("the query is valid"));
        let mut found = Vec::new();
        let mut cursor = QueryCursor::new();
        let mut matches = cursor.matches(query, root, script.as_bytes());
        while let Some(matched) = matches.next() {
            for capture in matched.captures() {
                found.push((query.capture_names()[capture.index as usize], capture.node));
            }
        }
        found.sort_by_key(|(name, node)| {
            (node.start_byte(), std::cmp::Reverse(node.end_byte()), *name)
        });
        found.dedup();
        let mut quoted = 0..0;
        found.retain(|(name, node)| {
            let is_quoted = quoted.start < node.start_byte() && node.start_byte() < quoted.end;
            if *name == "quoted" && !is_quoted {
                quoted = node.byte_range();
            }
            !is_quoted
        });
        Self(found)
    }

    fn named(&self, wanted: &'static str) -> impl Iterator<Item = Node<'t>> {
        self.0.iter().filter(move |(name, _)| *name == wanted).map(|&(_, node)| node)
    }
}

struct Reader<'a> {
    script: &'a str,
    commands: Vec<Command<'a>>,
}

impl Reader<'_> {
    /// The command that `node` is a direct part of.
    fn parent_of(&self, node: Node) -> Option<usize> {
        let span = node.parent()?.byte_range();
        self.commands.iter().rposition(|command| command.span == span)
    }

    /// The command that is the last to end before a byte.
    fn before(&self, at: usize) -> Option<usize> {
        let ended = self.commands.iter().enumerate().filter(|(_, it)| it.span.end <= at);
        ended.max_by_key(|(_, command)| command.span.end).map(|(position, _)| position)
    }

    fn add_word(&mut self, word: Node) {
        if let Some(owner) = self.parent_of(word)
            && let Some(text) = self.script.get(word.byte_range())
        {
            self.commands[owner].words.push(text);
        }
    }

    fn add_output(&mut self, target: Node) {
        let Some(redirection) = target.parent() else { return };
        let text = |node: Node| self.script.get(node.byte_range()).unwrap_or_default();
        if text(redirection).starts_with('2') || text(target).starts_with("/dev/") {
            return;
        }
        let owner = self.parent_of(redirection).or_else(|| self.before(redirection.start_byte()));
        let Some(span) = owner.map(|owner| self.commands[owner].span.clone()) else { return };
        for command in &mut self.commands {
            command.writes_file |= span.contains(&command.span.start);
        }
    }

    fn add_heredoc(&mut self, operator: Node) {
        let script = self.script;
        let at = operator.start_byte();
        let Some(rest) = script.get(at..).and_then(|rest| rest.strip_prefix("<<")) else { return };
        // Where there is no command, the grammar makes one of the second `<` and the body.
        let made_up = self.commands.iter().position(|command| command.span.start == at + 1);
        let Some(owner) = made_up.or_else(|| self.before(at)) else { return };
        let command = &mut self.commands[owner];
        if made_up.is_some() {
            command.words.clear();
        } else if script.get(command.span.end..at).is_some_and(|gap| gap.trim() == "-") {
            // The grammar loses this argument before a heredoc.
            command.words.push("-");
        }
        command.has_heredoc = true;
        command.has_open_heredoc |= !is_closed(rest);
    }
}

/// Whether the delimiter after a `<<` is a line of its own further on. The grammar cannot tell,
/// since it ends a body at any line that so much as starts with the delimiter.
fn is_closed(after_operator: &str) -> bool {
    let strips_tabs = after_operator.starts_with('-');
    let mut lines = after_operator[usize::from(strips_tabs)..].lines();
    let header =
        lines.next().and_then(|line| line.split([';', '&', '|', '<', '>', ')', '`']).next());
    let Some(delimiter) = shlex::Shlex::new(header.unwrap_or_default()).next() else {
        return false;
    };
    lines.any(|line| line.trim_start_matches(|c| c == '\t' && strips_tabs) == delimiter)
}
