//! A prompt for one question after another, with history and completion.

use std::time::Instant;

use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::highlight::Highlighter;
use rustyline::hint::Hinter;
use rustyline::history::FileHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{CompletionType, Config, Context, Editor, Helper};

use super::app::App;
use super::args::Inspection;
use super::streams::print;
use crate::error::{Error, Result, tell};
use crate::query::Query;
use crate::store::schema;

const HELP: &str = "\
?[name] := *symbol{name}   a query; it runs once it is whole, or after an empty line
callers send_mail          a saved query
.explain QUERY             the plan of a query
.profile QUERY             its answer, and the rows and the time of each rule
.schema  .queries  .quit
Tab completes relations, columns and rules.
";

impl App {
    pub fn repl(&self) -> Result<()> {
        let failed =
            |why: ReadlineError| Error::Server(format!("cannot read from the terminal: {why}"));
        let config = Config::builder().completion_type(CompletionType::List).build();
        let mut editor: Editor<Assistant, FileHistory> =
            Editor::with_config(config).map_err(failed)?;
        self.now()?;
        let history = self.project.cache().join("history");
        // There is none before the first session.
        editor.load_history(&history).ok();
        tell("codalog", "`.help` shows what can be typed here");
        loop {
            let rules = self.project.library()?.rule_names().map(str::to_owned).collect();
            editor.set_helper(Some(Assistant { rules }));
            let input = match editor.readline("> ") {
                Err(ReadlineError::Interrupted) => continue,
                Err(ReadlineError::Eof) => return Ok(()),
                input => input.map_err(failed)?,
            };
            let kept =
                editor.add_history_entry(&input).and_then(|_| editor.append_history(&history));
            if let Err(why) = kept {
                tell("warning", &format!("the history is not kept: {why}"));
            }
            let outcome = match input.trim() {
                "" => Ok(()),
                ".quit" | ".exit" => return Ok(()),
                ".schema" => print(schema::SOURCE),
                ".queries" => self.queries(None).map(drop),
                input => self.evaluate(input),
            };
            if let Err(error) = outcome {
                tell("error", &error.to_string());
            }
        }
    }

    fn evaluate(&self, input: &str) -> Result<()> {
        let start = Instant::now();
        let (inspection, input) = inspection_of(input);
        let words: Vec<String> = input.split_whitespace().map(str::to_owned).collect();
        if is_query(input) {
            self.ask(&Query::parse("query", input)?, &[], inspection)?;
        } else if let [name, values @ ..] = &words[..]
            && !name.starts_with('.')
        {
            self.run_saved(name, values, inspection)?;
        } else {
            return print(HELP);
        }
        tell("time", &format!("{} ms", start.elapsed().as_millis()));
        Ok(())
    }
}

/// What a leading `.explain` or `.profile` asks for, and the rest of the input.
fn inspection_of(input: &str) -> (Inspection, &str) {
    let explained = input.strip_prefix(".explain");
    let profiled = input.strip_prefix(".profile");
    let inspection = Inspection { explain: explained.is_some(), profile: profiled.is_some() };
    (inspection, explained.or(profiled).unwrap_or(input).trim_start())
}

/// Anything else is a command.
fn is_query(input: &str) -> bool {
    input.contains(['[', '{'])
        || ["#", "?", "param ", "check "].iter().any(|start| input.starts_with(start))
}

/// Completes words, and tells whether a query is whole.
struct Assistant {
    rules: Vec<String>,
}

impl Assistant {
    /// Where the word that ends `before` starts, and what it could become.
    fn completions(&self, before: &str) -> (usize, Vec<String>) {
        let head = before.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_');
        let open = head.rsplit_once('{').filter(|(_, inside)| !inside.contains('}'));
        let relation = open.and_then(|(start, _)| schema::find(start.rsplit('*').next()?.trim()));
        let mut candidates: Vec<String> = match relation {
            Some(relation) => {
                relation.columns.iter().map(|column| column.name.to_owned()).collect()
            }
            None if head.ends_with('*') => {
                schema::all().iter().map(|relation| format!("{}{{", relation.name)).collect()
            }
            None if head.is_empty() => self.rules.clone(),
            None => self.rules.iter().map(|rule| format!("{rule}[")).collect(),
        };
        candidates.retain(|candidate| candidate.starts_with(&before[head.len()..]));
        (head.len(), candidates)
    }
}

impl Completer for Assistant {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        at: usize,
        _: &Context,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        Ok(self.completions(&line[..at]))
    }
}

impl Validator for Assistant {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        let input = context.input();
        let (_, text) = inspection_of(input.trim_start());
        let goes_on = is_query(text) && !input.ends_with('\n') && Query::is_unfinished(text);
        Ok(if goes_on { ValidationResult::Incomplete } else { ValidationResult::Valid(None) })
    }
}

impl Hinter for Assistant {
    type Hint = String;
}

impl Highlighter for Assistant {}

impl Helper for Assistant {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn completion_knows_where_it_is() {
        let assistant = Assistant { rules: vec!["callers".to_owned(), "label".to_owned()] };
        for (typed, start, expected) in [
            ("?[x] := *sy", 9, "symbol{"),
            ("?[x] := *symbol{name, qu", 22, "qualified"),
            ("?[x] := *file{path}, la", 21, "label["),
            ("cal", 0, "callers"),
        ] {
            assert_eq!(assistant.completions(typed), (start, vec![expected.to_owned()]));
        }
    }
}
