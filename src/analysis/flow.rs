//! The snapshot with the rows that value flow adds.

use super::Analysis;
use crate::cancel::Cancel;
use crate::error::Result;
use crate::flow::{Source, WithFlow};
use crate::query::Supervisor;
use crate::store::Snapshot;

const CUT_SHORT: &str =
    "value flow has reached its limit on work, so some `flow` edges are missing";

impl Analysis {
    pub(crate) fn with_flow(&self) -> Result<Snapshot> {
        self.with_flow_under(&self.supervisor())
    }

    /// Solving counts toward the supervisor's limits.
    pub(super) fn with_flow_under(&self, supervisor: &Supervisor) -> Result<Snapshot> {
        let folder = self.project.index.folder();
        let source = Source { snapshot: self.snapshot(), revision: self.revision(), folder };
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
