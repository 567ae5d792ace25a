//! The Vue components that a string may name, as it does for `<component :is="tab">`.

use rustc_hash::FxHashMap;

use crate::reach::code::{Code, SymbolId};
use crate::reach::words;
use crate::source::path;

/// The folder whose components are registered with no import.
const FOLDER: &str = "components";
const MAX_TAG_BYTES: usize = 100;

/// By a tag in lower case and without hyphens. A folder has its components under its own, with a last `-`.
pub struct Tags(FxHashMap<String, Vec<SymbolId>>);

fn squeezed(tag: &str) -> String {
    tag.replace(['-', '_'], "").to_lowercase()
}

impl Tags {
    pub fn new(code: &Code) -> Self {
        let mut tags: FxHashMap<String, Vec<SymbolId>> = FxHashMap::default();
        for file in code.file_ids().filter(|&file| code[file].rules.is_vue()) {
            let whole = &code[file].path;
            let Some(name) = code[file].language.component_name(whole) else { continue };
            let parts = Vec::from_iter(path::module_path(whole).split('/'));
            let Some(top) = parts.iter().position(|&part| part == FOLDER) else { continue };
            let parts = &parts[top + 1..];
            // Nuxt puts the names of the folders first, unless it is told not to.
            let names = (0..parts.len()).map(|start| squeezed(&parts[start..].concat()));
            let starts = (1..parts.len()).map(|end| squeezed(&parts[..end].concat()) + "-");
            for tag in names.chain(starts) {
                tags.entry(tag).or_default().extend(code.top_level_named(file, &name));
            }
        }
        Self(tags)
    }

    /// A tag has several words. One that is put together, as `cards-${kind}` is, may be any in a folder.
    pub fn named_by(&self, text: &str) -> &[SymbolId] {
        if self.0.is_empty() || text.len() > MAX_TAG_BYTES {
            return &[];
        }
        let known = text.split("${").next().unwrap_or(text);
        let tag = match known.strip_suffix('-') {
            Some(folder) => squeezed(folder) + "-",
            None if known.contains('-') || words::is_compound(known) => squeezed(known),
            None => return &[],
        };
        let found = self.0.get(&tag).or_else(|| self.0.get(tag.strip_prefix("lazy")?));
        found.map_or(&[], Vec::as_slice)
    }
}
