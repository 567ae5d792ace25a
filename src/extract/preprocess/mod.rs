//! The preprocessor of C, C++ and Fortran.
//!
//! It works in two steps. `walk` follows the directives of all files, and gives each file a [`View`]:
//! which of its branches are on, and which macros it sees. `render` makes of one file's text and view
//! the text that the parser reads.

mod balance;
mod branches;
mod condition;
mod directives;
mod expansion;
mod heads;
mod keywords;
mod lexer;
mod namespaces;
mod render;
mod table;
mod target;
mod uses;
mod view;
mod walk;

pub use directives::{Directive, Macro, Outline, WordKey};
pub use lexer::Syntax;
pub(super) use namespaces::{Namespace, lift};
pub(super) use render::{Hidden, Part, Rendered};
pub use target::is_for_other_system;
pub use view::View;
pub use walk::{File, Unit, Views, walk};

use crate::extract::facts::Activity;

/// How often a file is read again for the heads of definitions that rival others.
const MAX_REREADINGS: usize = 3;

/// What a text is preprocessed with.
#[derive(Clone, Copy, Default)]
pub enum Setting<'a> {
    /// Its own directives.
    #[default]
    Alone,
    /// Those, but it is read once and no macro is expanded, so that each word keeps its place.
    Verbatim,
    /// The view that a walk has found for this very text.
    View(&'a View),
    /// The view of another version of the text, of which the macros hold.
    Like(&'a View),
}

/// `parses` says whether a text has no syntax error.
pub(super) fn render(
    text: &str,
    syntax: Syntax,
    setting: Setting,
    parses: &dyn Fn(&str) -> bool,
) -> Rendered {
    let lexed = lexer::lex(text, syntax);
    let outline = match setting {
        Setting::View(_) => Outline::without_words(&lexed, syntax),
        _ => Outline::of_lexed(&lexed, syntax),
    };
    let source = render::Source { text, syntax, lexed: &lexed, outline: &outline };
    let alone = |macros: &[Macro]| {
        let includes = vec![None; outline.directives.len()];
        let files = [File { outline: &outline, syntax, includes: &includes }];
        let macros = macros.to_vec();
        let unit = Unit {
            file: 0,
            macros,
            forced_includes: Vec::new(),
            may_define: None,
            is_spare: false,
            activity: Activity::On,
        };
        walk(&files, &[unit]).views.remove(0)
    };
    let own = match setting {
        Setting::View(view) => return render::render(&source, view, MAX_REREADINGS, parses),
        Setting::Alone => alone(&[]),
        Setting::Verbatim => {
            let mut view = alone(&[]);
            view.variants[0].macros.clear();
            return render::render(&source, &view, 0, parses);
        }
        Setting::Like(other) => other.adapted(alone),
    };
    render::render(&source, &own, MAX_REREADINGS, parses)
}
