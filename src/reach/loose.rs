//! The names of definitions that stand in a string or a template, where nothing resolves them.
//!
//! They make no edge, since most are chance. But nothing is called unused while a search finds its name.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::assets::is_in;
use super::code::SymbolId;
use super::{Reach, outside, words};
use crate::cancel::Cancel;
use crate::error::Result;
use crate::lang::{Family, is_listed};
use crate::source::path;
use crate::store::Snapshot;

/// Besides config, these tell a library which definitions to look for.
const SCHEMAS: &str = "*.graphql *.graphqls *.gql *.plist";
/// What lies in these is for people to read.
const PROSE_FOLDERS: &str = "doc docs i18n lang locale locales translations";
/// JSON is mostly data, and a lock file names only libraries.
const DATA: &str = "*.json *lock.*";

/// By name, the first files that have it. Two are kept, as one may be the definition's own.
struct Places<'r>(FxHashMap<&'r str, SmallVec<[&'r str; 2]>>);

impl<'r> Places<'r> {
    fn add(&mut self, name: &str, file: &'r str) {
        if let Some(files) = self.0.get_mut(name)
            && let Err(position) = files.binary_search(&file)
        {
            files.insert(position, file);
            files.truncate(2);
        }
    }
}

impl Reach {
    /// The product's functions and types, each with the first other file that has its name.
    #[tracing::instrument(level = "debug", skip_all)]
    pub(super) fn loose_mentions(
        &self,
        snapshot: &Snapshot,
        cancel: &Cancel,
    ) -> Result<Vec<(SymbolId, &str)>> {
        let code = &self.code;
        let is_judged = |&symbol: &SymbolId| {
            !code[symbol].is_test && (code[symbol].is_function() || code[symbol].is_type())
        };
        let symbols = Vec::from_iter(code.symbol_ids().filter(is_judged));
        let mut places =
            Places(symbols.iter().map(|&it| (&*code[it].name, SmallVec::new())).collect());
        snapshot.scan(
            "literal",
            &[("kind", "string".into())],
            ["source", "text"],
            |[at, text]| {
                if let Some(source) = code.at(at).filter(|&source| !code[source].is_test) {
                    for name in words::like_code(text.text()) {
                        places.add(name, &code.file_of(source).path);
                    }
                }
            },
        )?;
        for file in self.unparsed_files() {
            cancel.check()?;
            let text = self.disk.read_listed(file).filter(|text| !describes_api(text));
            for name in FxHashSet::from_iter(words::like_code(&text.unwrap_or_default())) {
                places.add(name, file);
            }
        }
        let elsewhere = |symbol: SymbolId| {
            let mut files = places.0[&*code[symbol].name].iter().copied();
            Some((symbol, files.find(|&file| file != code.file_of(symbol).path)?))
        };
        Ok(symbols.into_iter().filter_map(elsewhere).collect())
    }

    /// The product's templates and config.
    fn unparsed_files(&self) -> impl Iterator<Item = &str> {
        let code = &self.code;
        // The index has the uses in an Angular template.
        let is_unresolved =
            |file: &str| !code.file(file).is_some_and(|it| code[it].rules.is_angular());
        let listed = self.disk.files().iter().map(String::as_str).filter(move |file| {
            (outside::is_template(file) && is_unresolved(file))
                || outside::is_config(file)
                || is_listed(SCHEMAS, file)
        });
        // PHP that defines nothing is mostly a page, of which only the `<?php` parts are parsed.
        let pages = code.files_in(Family::Php).map(move |file| &code[file]);
        let pages = pages.filter(move |file| {
            !file.symbols.iter().any(|&it| code[it].is_function() || code[it].is_type())
        });
        listed.chain(pages.map(|file| file.path.as_str())).filter(|file| {
            !is_listed(DATA, path::file_name(file))
                && !is_in(PROSE_FOLDERS, file)
                && !path::is_test(file)
                && !self.disk.root().holds_credentials(file)
        })
    }
}

/// An OpenAPI file has the names of all that is generated from it, used or not.
fn describes_api(text: &str) -> bool {
    text.lines().any(|line| line.starts_with("openapi:") || line.starts_with("swagger:"))
}
