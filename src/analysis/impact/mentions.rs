//! Where a changed name stands in files that are not code, and in the strings of those that are.

use rustc_hash::FxHashSet;

use super::{Impact, Mention, Site};
use crate::analysis::Analysis;
use crate::analysis::gaps::{Role, Tally};
use crate::analysis::grep::{Grep, Hit};
use crate::error::Result;
use crate::source;

const MAX_HITS: usize = 10_000;
const MAX_TEXT_CHARS: usize = 200;

impl Analysis {
    /// It completes `tally` too, with the lines that only a search of the text finds.
    pub(super) fn add_mentions(
        &self,
        impact: &mut Impact,
        name: &str,
        tally: &mut Tally,
    ) -> Result<()> {
        let mut files = self.files(Some(name))?;
        for file in files.extract_if(.., |file| self.root().holds_credentials(file)) {
            let text = self.root().text_of(&file).unwrap_or_default();
            if source::words(&text, name).next().is_some() {
                tally.pass_over(file);
            }
        }
        let word = format!(r"\b{{start-half}}{}\b{{end-half}}", regex::escape(name));
        let found = Grep::new(&word, true)?.find(self.root(), &files, MAX_HITS, &self.cancel)?;
        tally.set_searched(found.total);

        let sites = impact.rows().into_iter().map(|row| row.site);
        let listed = FxHashSet::from_iter(sites.map(|site| (site.file.clone(), site.line)));
        for hit in found.hits {
            let line = hit.line as u32;
            let role = if self.is_mention(&hit)? { Role::Mention } else { Role::Rest };
            tally.add(&hit.file, line, role);
            if role == Role::Mention && !listed.contains(&(hit.file.clone(), Some(line))) {
                let text = source::clipped(hit.text.trim(), MAX_TEXT_CHARS);
                let site = Site::on_line(&hit.file, line, text);
                impact.mentions.push(Mention { site, name: name.to_owned() });
            }
        }
        Ok(())
    }

    fn is_mention(&self, hit: &Hit) -> Result<bool> {
        if self.language_of(&hit.file)?.is_none_or(|language| !language.is_code()) {
            return Ok(true);
        }
        let is_quoted = hit.spans.iter().any(|span| is_within_quotes(&hit.text, span.start));
        Ok(is_quoted && !self.is_import(&hit.file, &hit.text)?)
    }

    /// Whether a line of a file quotes the module of one of its imports.
    fn is_import(&self, file: &str, line: &str) -> Result<bool> {
        let quoted: Vec<&str> = line.split(['"', '\'']).skip(1).step_by(2).collect();
        let mut is_import = false;
        self.snapshot().scan("import", &[("file", file.into())], ["module"], |[module]| {
            is_import |= module.text().contains('/') && quoted.contains(&module.text());
        })?;
        Ok(is_import)
    }
}

fn is_within_quotes(line: &str, at: usize) -> bool {
    let before = line.get(..at).unwrap_or_default();
    ['"', '\'', '`'].into_iter().any(|quote| before.matches(quote).count() % 2 == 1)
}
