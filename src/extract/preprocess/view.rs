//! All that the text of one file takes from other files and from the build.

use serde::{Deserialize, Serialize};

use super::directives::Macro;
use crate::extract::facts::Activity;

/// A file's facts depend on its text and on this. Directives are known by their numbers, so an edit
/// of the code between them mostly leaves it as it is.
#[derive(Debug, Default, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct View {
    /// There are several if it is included under different macros.
    pub variants: Vec<Variant>,
    /// A compilation database lists other sources, and not this one.
    pub is_unbuilt: bool,
}

/// One way in which the text is read.
#[derive(Debug, Default, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Variant {
    /// That of the likeliest `#include` of it.
    pub activity: Activity,
    /// It has no guard and is included, so it takes its includer's scope.
    pub is_pasted: bool,
    /// For each `#if`, `#elif` and `#else`, whether it is on if the branch around it is.
    pub branches: Vec<Activity>,
    /// The macros that the code may expand, in the order of the text.
    pub macros: Vec<MacroChange>,
    /// The number of each directive that pastes a file in, and that of the file's variant.
    pub pastes: Vec<(u32, u32)>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct MacroChange {
    /// It holds for the code after this many directives.
    pub position: u32,
    pub name: String,
    pub definition: Option<Macro>,
}

impl View {
    /// The same for another version of the text. `alone` gives the view that the version has by itself,
    /// if some macros are defined before it.
    pub(super) fn adapted(&self, alone: impl Fn(&[Macro]) -> Self) -> Self {
        let adapt = |variant: &Variant| {
            let changes = variant.macros.iter().rev();
            let macros: Vec<Macro> = changes.filter_map(|it| it.definition.clone()).collect();
            let mut own = alone(&macros).variants.remove(0);
            if own.branches.len() == variant.branches.len() {
                own.branches.clone_from(&variant.branches);
            }
            Variant { activity: variant.activity, is_pasted: variant.is_pasted, ..own }
        };
        Self { variants: self.variants.iter().map(adapt).collect(), is_unbuilt: self.is_unbuilt }
    }
}
