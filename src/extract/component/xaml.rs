//! The event handlers and the project's own elements in XAML.

use super::Piece;
use super::markup::{Attribute, Braces, Markup, Scanner, Tag, Token};
use crate::extract::facts::Span;

/// The attribute that names the class of the code behind.
pub const OWN_CLASS: &str = "x:Class";

pub fn scan(text: &str) -> Vec<Piece> {
    let markup = Markup(text);
    let mut pieces = Vec::new();
    for token in Scanner::new(text, Braces::None) {
        match token {
            Token::Start(tag) => {
                pieces.extend(element(markup, &tag));
                pieces.extend(tag.attributes.iter().filter_map(|it| attribute(markup, it)));
            }
            Token::Comment(comment) => pieces.push(Piece::Comment(comment)),
            _ => {}
        }
    }
    pieces
}

/// `<local:Dial>` makes a `Dial`, and `<local:Dial.Range>` only sets its property.
fn element(markup: Markup, tag: &Tag) -> Option<Piece> {
    let prefix = markup.before(tag.name, &[':']);
    let name = markup.after(Span { start: prefix.end, ..tag.name }, ":")?;
    let is_class = !markup.slice(name).contains('.');
    is_class.then_some(Piece::Element { prefix, name, whole: tag.whole })
}

fn attribute(markup: Markup, attribute: &Attribute) -> Option<Piece> {
    let value = attribute.value?;
    let whole = Span { end: value.end, ..attribute.name };
    if let Some(name) = markup.after(attribute.name, "xmlns:") {
        let namespace = markup.after(value, "clr-namespace:").or(markup.after(value, "using:"))?;
        return Some(Piece::Alias { name, path: markup.before(namespace, &[';']), whole });
    }
    match markup.slice(attribute.name) {
        OWN_CLASS => Some(Piece::Alias { name: attribute.name, path: value, whole }),
        "Name" | "x:Name" | "x:Key" => None,
        // Only the class can tell whether it is an event.
        _ => markup.is_path(value).then_some(Piece::Handler { event: attribute.name, name: value }),
    }
}
