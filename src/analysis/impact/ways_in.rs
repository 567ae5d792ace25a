//! The routes, pages, jobs and commands that lead to a change, at any depth.

use super::Impact;
use super::review::{EntryKind, Reached};
use crate::analysis::Analysis;
use crate::error::Result;
use crate::http::Scope;

/// A project with more files than this, and so many for each route, is taken for a library. The
/// search would cover much of it, and find little.
const MANY_FILES: usize = 2000;
const FILES_PER_ROUTE: usize = 20;

#[derive(Debug, Default)]
pub enum WaysIn {
    /// The project has no routes, or the answer does not show them.
    #[default]
    NotWanted,
    /// The search is too dear to make unasked.
    NotSought,
    /// The routes first, and of those the nearest.
    Found(Vec<Reached>),
}

impl Analysis {
    pub(crate) fn add_ways_in(&self, impact: &mut Impact) -> Result<()> {
        if impact.subjects.is_empty() {
            return Ok(());
        }
        let traffic = self.traffic(Scope::Routed)?;
        let routes = traffic.endpoints.iter().filter(|it| !it.is_test).count();
        if routes == 0 {
            return Ok(());
        }
        let mut files: usize = 0;
        self.snapshot().scan("file", &[], ["path"], |_| files += 1)?;
        if files > MANY_FILES.max(routes * FILES_PER_ROUTE) {
            impact.ways_in = WaysIn::NotSought;
            return Ok(());
        }
        let symbols = [("symbols", impact.subjects.clone().into())];
        let mut reached: Vec<Reached> = self.rows("entry-points-reaching", &symbols)?;
        reached.retain(|it| it.kind != EntryKind::Component);
        reached.sort_by_key(|it| (it.kind != EntryKind::Route, it.depth));
        impact.ways_in = WaysIn::Found(reached);
        Ok(())
    }
}
