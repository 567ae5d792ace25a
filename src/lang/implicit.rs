//! The table `[implicit]` of `rules.toml`: which methods a language calls where no call is written.

use rustc_hash::FxHashMap;
use serde::Deserialize;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Implicit {
    /// Reading or writing a member may run code.
    pub accessors: bool,
    /// An operator may be a function that takes all its operands as parameters.
    pub operator_functions: bool,
    /// The methods that get, set and call a member which a class lacks.
    pub missing_getter: Option<String>,
    pub missing_setter: Option<String>,
    pub missing_method: Option<String>,
    /// Library types that give their subtypes none of these methods.
    pub empty_bases: Vec<String>,
    /// The method for each sign, builtin, or hole of a format string.
    pub operators: FxHashMap<String, String>,
    /// The methods that are tried in turn if a class lacks this one.
    fallbacks: FxHashMap<String, Vec<String>>,
}

impl Implicit {
    /// `method`, and then those that stand in for it.
    pub fn choices<'a>(&'a self, method: &'a str) -> impl Iterator<Item = &'a str> + Clone {
        let fallbacks = self.fallbacks.get(method).into_iter().flatten();
        std::iter::once(method).chain(fallbacks.map(String::as_str))
    }
}
