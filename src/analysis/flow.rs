//! The snapshot with the rows that value flow adds.

use std::sync::Arc;

use super::Analysis;
use crate::cancel::Cancel;
use crate::error::Result;
use crate::flow::{Source, WithFlow};
use crate::query::Supervisor;
use crate::store::Snapshot;

const CUT_SHORT: &str =
    "value flow has reached its limit on work, so some `flow` edges are missing";

impl Analysis {
    /// What `read` makes of the snapshot with the rows of flow.
    pub(crate) fn reading_flow<T>(&self, read: impl Fn(&Snapshot) -> Result<T>) -> Result<T> {
        match self.without_solving(&read)? {
            Some(found) => Ok(found),
            None => read(&self.with_flow(&self.supervisor())?),
        }
    }

    /// The same, if an edit has outdated the solution and `read` turns out not to need a new one.
    pub(super) fn without_solving<T>(
        &self,
        read: impl FnOnce(&Snapshot) -> Result<T>,
    ) -> Result<Option<T>> {
        let Some(pending) = self.project.flow.pending(self.flow_source(), &self.cancel)? else {
            return Ok(None);
        };
        let pending = Arc::new(pending);
        let outcome = read(&self.snapshot().clone().with_pending(pending.clone()));
        (!pending.was_needed()).then_some(outcome).transpose()
    }

    fn flow_source(&self) -> Source<'_> {
        let folder = self.project.index.folder();
        Source { snapshot: self.snapshot(), revision: self.revision(), folder }
    }

    /// Solving counts toward the supervisor's limits.
    pub(super) fn with_flow(&self, supervisor: &Supervisor) -> Result<Snapshot> {
        let source = self.flow_source();
        let add = |cancel: &Cancel| self.project.flow.add_to(source, cancel);
        let WithFlow { snapshot, is_cut_short } = match self.project.flow.is_at(source.revision) {
            true => add(&self.cancel)?,
            false => supervisor.run_step("the following of values", add)?,
        };
        if is_cut_short && self.said_cut_short.set(()).is_ok() {
            self.notes().push(CUT_SHORT.to_owned());
        }
        Ok(snapshot)
    }
}
