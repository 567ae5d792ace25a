//! What a change touches: the changed symbols, the uses that it breaks, each call that leads to
//! it, the tests to run, and what only looks like a use.

mod affected;
mod changed;
mod mentions;
mod namesakes;
pub mod review;
mod ways_in;

use std::collections::{BTreeMap, BTreeSet};

pub use affected::Affected;
pub use changed::{Broken, Changed};
pub use namesakes::{DoubtfulCall, Namesakes};
pub use ways_in::WaysIn;

use super::excerpts::Excerpts;
use super::gaps::{Listed, Tally, without_callers};
use super::selection::side_by_side;
use super::{Analysis, Report, Tests, table};
use crate::error::Result;
use crate::index::MODULE_NAME;
use crate::query::naming;
use crate::reach::{Depths, Test};
use crate::source::GapReason;
use crate::store::Value;

/// How many calls away to look.
pub const DEFAULT_DEPTH: u32 = 2;
/// A longer call is shown as far as this.
const MAX_CALL_LINES: u32 = 12;

#[derive(Debug, Default)]
pub struct Impact<'a> {
    pub changed: Vec<Changed>,
    pub broken: Vec<Broken>,
    pub affected: Vec<Affected>,
    pub doubtful: Vec<DoubtfulCall>,
    pub in_gaps: Vec<InGap>,
    pub mentions: Vec<Mention>,
    /// By the name of each changed symbol.
    pub namesakes: BTreeMap<String, Namesakes>,
    pub tests: Tests<'a>,
    pub ways_in: WaysIn,
    /// For named symbols, the lines that say whether their uses are all known.
    pub verdict: Vec<String>,
    /// One for each name that was asked about.
    pub tallies: Vec<Tally>,
    /// Without a tally to say so, the sources that could not be searched.
    pub hidden: Option<String>,
    /// The ids of the changed symbols.
    subjects: Vec<i64>,
}

/// One place in the code.
#[derive(Debug, Default, Clone)]
pub struct Site {
    pub file: String,
    /// A removed symbol and a whole file have none.
    pub line: Option<u32>,
    /// The symbol itself if it is changed, else the one around the place.
    pub qualified: String,
    pub text: String,
}

/// The name of a changed symbol, in code that is not understood.
#[derive(Debug)]
pub struct InGap {
    pub site: Site,
    pub name: String,
    pub reason: GapReason,
}

/// The name of a changed symbol, in a string or in a file that is not code.
#[derive(Debug)]
pub struct Mention {
    pub site: Site,
    name: String,
}

impl Analysis {
    /// Of a change to `symbol`, or without one, of the changes since the git ref.
    pub(crate) fn impact(
        &self,
        symbol: Option<&str>,
        depth: u32,
        test_depths: Depths,
    ) -> Result<Impact<'_>> {
        let change = self.change(symbol)?;
        let (tests, impact) =
            side_by_side(|| self.tests(&change, test_depths), || self.uses(symbol, depth));
        let mut impact = Impact { tests: tests?, ..impact? };
        impact.add_changed_files(&change.files);
        // A picture cannot show what has been removed.
        let exists = |&id: &i64| matches!(naming::by_id(self.snapshot(), id), Ok(Some(_)));
        impact.subjects.retain(exists);
        Ok(impact)
    }

    /// The changed symbols and what uses them.
    fn uses(&self, symbol: Option<&str>, depth: u32) -> Result<Impact<'_>> {
        let mut impact = Impact::default();
        let mut excerpts = Excerpts::new(self.root());
        match symbol {
            Some(name) => self.add_named(&mut impact, name, &mut excerpts)?,
            None => self.add_differences(&mut impact, &mut excerpts)?,
        }
        impact.affected =
            self.affected(&impact.subjects, depth, symbol.is_some(), &mut excerpts)?;

        let classes = self.classes_made_by(&impact.subjects)?;
        let mut standing = names(impact.changed.iter().filter(|it| it.site.line.is_some()));
        standing.extend(classes.iter().cloned());
        self.add_namesakes(&mut impact, &standing)?;

        // What has been removed may still be used from a gap.
        let mut sought = names(&impact.changed);
        sought.extend(classes);
        let in_gaps = self.mentions_of(&sought)?;
        for mention in &in_gaps {
            let site = Site::on_line(&mention.file, mention.line, &mention.text);
            impact.in_gaps.push(InGap { site, name: mention.name.clone(), reason: mention.reason });
        }

        if symbol.is_some() {
            let open_calls = self.open_calls(&impact.subjects)?;
            let listed = &Listed::CallsAndUses;
            impact.verdict.extend(without_callers(&self.unused(&impact)?));
            impact.verdict.extend(self.verdict(&impact.subjects, listed, &open_calls, &in_gaps)?);
            for name in &self.names_to_tally(&impact.subjects)? {
                let mut tally = self.tally(name, &impact.subjects, &in_gaps)?;
                self.add_mentions(&mut impact, name, &mut tally)?;
                impact.tallies.push(tally);
            }
        }
        if impact.tallies.is_empty() {
            impact.hidden = self.hidden_sources()?;
        }
        Ok(impact)
    }

    /// The server uses a handler.
    fn unused(&self, impact: &Impact) -> Result<Vec<String>> {
        let mut labels = impact.unused();
        for &id in &impact.subjects {
            if let Some(label) = naming::by_id(self.snapshot(), id)?.map(|it| it.label())
                && labels.contains(&label)
                && self.handling(id)?.is_some()
            {
                labels.retain(|it| *it != label);
            }
        }
        Ok(labels)
    }
}

fn names<'a>(changed: impl IntoIterator<Item = &'a Changed>) -> BTreeSet<String> {
    let qualified = changed.into_iter().map(|changed| &changed.site.qualified);
    let symbols = qualified.filter(|&qualified| qualified != MODULE_NAME);
    symbols.map(|qualified| naming::last_part(qualified).to_owned()).collect()
}

impl Site {
    /// A line that no symbol is known to be around.
    fn on_line(file: &str, line: u32, text: &str) -> Self {
        Self { file: file.to_owned(), line: Some(line), text: text.to_owned(), ..Self::default() }
    }
}

/// What the table of an impact says of one site.
struct Row<'a> {
    topic: &'static str,
    site: &'a Site,
    detail: &'a str,
    depth: usize,
    route: &'a [String],
}

impl Impact<'_> {
    /// The labels of the changed symbols that nothing uses, if some others are used.
    fn unused(&self) -> Vec<String> {
        let used = BTreeSet::from_iter(self.affected.iter().filter_map(|it| it.route.last()));
        let labels =
            self.changed.iter().map(|it| format!("{}:{}", it.site.file, it.site.qualified));
        labels.filter(|label| !used.is_empty() && !used.contains(label)).collect()
    }

    /// All but the tests, by topic.
    fn rows(&self) -> Vec<Row<'_>> {
        let row = |topic, site, detail| Row { topic, site, detail, depth: 0, route: &[] };
        let mut rows = Vec::new();
        for Changed { site, kind } in &self.changed {
            rows.push(row("changed", site, kind.as_str()));
        }
        for Broken { site, removed } in &self.broken {
            rows.push(Row { depth: 1, ..row("broken", site, removed) });
        }
        for Affected { site, how, route } in &self.affected {
            rows.push(Row { depth: route.len(), route, ..row("affected", site, how) });
        }
        for DoubtfulCall { site, receiver, .. } in &self.doubtful {
            rows.push(row("doubtful", site, receiver));
        }
        for InGap { site, reason, .. } in &self.in_gaps {
            rows.push(row("doubtful", site, reason.as_str()));
        }
        for Mention { site, name } in &self.mentions {
            rows.push(row("mentions", site, name));
        }
        rows
    }

    pub fn report(&self) -> Report {
        let columns = ["topic", "file", "line", "qualified", "detail", "depth", "text", "route"];
        let mut rows: Vec<Vec<Value>> = self.rows().into_iter().map(site_values).collect();
        rows.extend(self.tests.listed.iter().map(test_values));
        Report::new(table(&columns, rows), self.subjects.clone())
    }
}

fn site_values(Row { topic, site, detail, depth, route }: Row) -> Vec<Value> {
    vec![
        topic.into(),
        site.file.as_str().into(),
        site.line.into(),
        site.qualified.as_str().into(),
        detail.into(),
        depth.into(),
        site.text.as_str().into(),
        route.join(" -> ").into(),
    ]
}

fn test_values(test: &Test) -> Vec<Value> {
    let route = if test.is_resolved { "" } else { "possible" };
    vec![
        "tests".into(),
        test.file.into(),
        test.line.into(),
        test.qualified.into(),
        test.runner.command_for_ids().into(),
        test.depth.into(),
        test.id.into(),
        route.into(),
    ]
}
