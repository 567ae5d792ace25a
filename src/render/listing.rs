//! Text that shows places in the code, and knows which files those are in.

use std::collections::BTreeSet;

#[derive(Debug, Default)]
pub struct Listing<'a> {
    pub text: String,
    /// A workflow session may claim only the files that it has been shown.
    pub files: BTreeSet<&'a str>,
}
