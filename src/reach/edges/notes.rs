//! What one pass finds out about the code, for the passes after it.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::reach::code::{NameId, SymbolId};
use crate::reach::graph::Node;

#[derive(Default)]
pub struct Notes {
    /// The variables, classes and modules whose own code makes a call.
    pub calling: FxHashSet<SymbolId>,
    /// Each module in `calling` with each line on which it makes a call.
    pub lines_with_calls: FxHashSet<(SymbolId, u32)>,
    /// The functions that set an attribute of some object of unknown type.
    pub writers: FxHashSet<SymbolId>,
    /// The functions that call `Object.defineProperty`.
    pub definers: FxHashSet<SymbolId>,
    /// By module and line, a function that top-level code calls.
    pub top_level_callees: FxHashMap<(SymbolId, u32), SymbolId>,
    /// The names that a top-level string spells, each with its module and line.
    pub top_level_strings: FxHashSet<(SymbolId, u32, NameId)>,
    /// By function that imports by a computed name, the words of its strings.
    pub hints: FxHashMap<SymbolId, Vec<String>>,
    /// The classes that some code calls or reads, and the decorated functions that the product does.
    pub mentioned: FxHashSet<SymbolId>,
    /// The functions and classes that Django's tables of URLs name.
    pub views: FxHashSet<SymbolId>,
    /// The strings of tests that are a name and no more, each with the node that has it.
    pub quoted_by_tests: Vec<(Node, NameId)>,
    /// The names that resolved uses have.
    pub names_in_use: FxHashSet<NameId>,
    /// The classes with a metaclass of the project's.
    pub metaclassed: Vec<SymbolId>,
    /// The C# methods that can be called on a value of another class.
    pub extension_methods: FxHashSet<SymbolId>,
}

impl Notes {
    pub fn merge(&mut self, other: Self) {
        self.calling.extend(other.calling);
        self.lines_with_calls.extend(other.lines_with_calls);
        self.writers.extend(other.writers);
        self.definers.extend(other.definers);
        self.top_level_callees.extend(other.top_level_callees);
        self.top_level_strings.extend(other.top_level_strings);
        self.hints.extend(other.hints);
        self.mentioned.extend(other.mentioned);
        self.views.extend(other.views);
        self.quoted_by_tests.extend(other.quoted_by_tests);
        self.names_in_use.extend(other.names_in_use);
        self.metaclassed.extend(other.metaclassed);
        self.extension_methods.extend(other.extension_methods);
    }
}
