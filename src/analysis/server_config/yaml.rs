//! The values of a YAML or JSON file, each with the keys that lead to it.

use yaml_rust2::parser::{Event, Parser};

pub struct Scalar<'k> {
    /// Which of the file's documents it is in.
    pub document: usize,
    pub keys: &'k [String],
    pub value: &'k str,
    pub line: usize,
}

/// What is expected next within a collection.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Expected {
    Key,
    Value,
    Item,
}

/// It stops at a syntax error. Aliases are not followed, so the work is as long as the text.
pub fn for_each_scalar(text: &str, mut visit: impl FnMut(Scalar)) {
    let mut parser = Parser::new_from_str(text);
    let mut document = 0;
    let mut keys = Vec::new();
    let mut open = Vec::new();
    while let Ok((event, place)) = parser.next_token() {
        // The text of the node that has ended, which matters if it is a key.
        let text = match event {
            Event::StreamEnd => return,
            Event::Scalar(value, ..) => {
                if open.last() != Some(&Expected::Key) {
                    visit(Scalar { document, keys: &keys, value: &value, line: place.line() });
                }
                value
            }
            Event::Alias(_) => String::new(),
            Event::MappingEnd | Event::SequenceEnd => {
                open.pop();
                String::new()
            }
            other => {
                match other {
                    Event::MappingStart(..) => open.push(Expected::Key),
                    Event::SequenceStart(..) => open.push(Expected::Item),
                    Event::DocumentEnd => document += 1,
                    _ => {}
                }
                continue;
            }
        };
        match open.last_mut() {
            Some(expected @ Expected::Key) => {
                keys.push(text);
                *expected = Expected::Value;
            }
            Some(expected @ Expected::Value) => {
                keys.pop();
                *expected = Expected::Key;
            }
            Some(Expected::Item) | None => {}
        }
    }
}
