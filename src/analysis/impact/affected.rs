//! The calls that lead to the changed symbols, and their other uses.

use rustc_hash::FxHashSet;
use serde::Deserialize;

use super::{MAX_CALL_LINES, Site};
use crate::analysis::Analysis;
use crate::analysis::excerpts::Excerpts;
use crate::error::Result;
use crate::query::naming;

#[derive(Debug)]
pub struct Affected {
    pub site: Site,
    /// The certainty of a call, `dispatch`, or the kind of a reference.
    pub how: String,
    /// From what is used here to what is changed, which is named by its path. Its length is the hop.
    pub route: Vec<String>,
}

impl Affected {
    /// It uses a changed symbol itself.
    pub fn is_direct(&self) -> bool {
        self.route.len() == 1
    }

    /// It is a call of just what its route starts with.
    pub fn is_plain_call(&self) -> bool {
        matches!(self.how.as_str(), "exact" | "inferred")
    }
}

#[derive(Deserialize)]
struct SiteRow {
    file: String,
    line: u32,
    qualified: String,
    how: String,
    route: Vec<i64>,
    id: i64,
}

impl Analysis {
    /// Each definition of a name has its own answer, which `keeps_apart` asks for, but all the
    /// changes of a diff have one.
    pub(super) fn affected(
        &self,
        subjects: &[i64],
        depth: u32,
        keeps_apart: bool,
        excerpts: &mut Excerpts,
    ) -> Result<Vec<Affected>> {
        let arguments = [("symbols", subjects.to_vec().into()), ("depth", depth.into())];
        let mut seen = FxHashSet::default();
        let mut affected = Vec::new();
        for row in self.rows::<SiteRow>("affected-sites", &arguments)? {
            let route = self.route_names(&row.route)?;
            // A getter and its setter go by one label, under which a line is listed once.
            let subject = route.last().filter(|_| keeps_apart).cloned();
            if !seen.insert((subject, row.file.clone(), row.line)) {
                continue;
            }
            let text = self.site_text(&row, excerpts)?;
            let site =
                Site { file: row.file, line: Some(row.line), qualified: row.qualified, text };
            affected.push(Affected { site, how: row.how, route });
        }
        Ok(affected)
    }

    /// A direct call is shown with all its arguments, which a change may concern.
    fn site_text(&self, row: &SiteRow, excerpts: &mut Excerpts) -> Result<String> {
        let mut last = row.line;
        if let [subject] = row.route[..] {
            let known = [("caller", row.id.into()), ("line", row.line.into())];
            self.snapshot().scan(
                "call_site",
                &known,
                ["callee", "end_line"],
                |[callee, end]| {
                    if callee == subject.into() {
                        last = last.max(end.number() as u32);
                    }
                },
            )?;
        }
        let last_shown = last.min(row.line + MAX_CALL_LINES - 1);
        let mut text = excerpts.joined(&row.file, row.line, last_shown);
        if last_shown < last {
            text.push_str(" …");
        }
        Ok(text)
    }

    fn route_names(&self, route: &[i64]) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for (position, &id) in route.iter().enumerate() {
            names.push(match naming::by_id(self.snapshot(), id)? {
                Some(named) if position + 1 == route.len() => named.label(),
                Some(named) => named.qualified,
                None => String::new(),
            });
        }
        Ok(names)
    }
}
