//! From a linked query to its rows: all at once, or in batches if only the first are wanted.

use super::emit::{Finish, SortColumn};
use super::explain::explain;
use super::follows::Follows;
use super::options::Window;
use super::{Context, run};
use crate::error::Result;
use crate::query::plan::program::{Program, RuleId};
use crate::query::plan::{Batches, Joins, Plan, plan};
use crate::store::{Table, Value};

/// The first batch has this many keys, and each later one this many times more.
const BATCH_GROWTH: usize = 8;

/// A query with all the rules that it uses.
pub struct Linked {
    pub program: Program,
    pub entry: RuleId,
    pub finish: Finish,
}

/// What is learned of a query while its plans run.
#[derive(Default)]
pub struct Observed {
    pub follows: Follows,
    /// A keyed join or a batch may have given an expression values that no row of the query has.
    pub has_run_ahead: bool,
    pub has_failed_expression: bool,
}

impl Linked {
    pub fn rows(&self, context: &Context) -> Result<(Table, Follows)> {
        let mut observed = Observed::default();
        let mut table = match self.batches(context) {
            Some((batches, window)) => self.first_rows(context, &batches, window, &mut observed),
            None => self.all_rows(context, Joins::OnKeys, &mut observed),
        };
        if observed.has_run_ahead && observed.has_failed_expression {
            table = self.all_rows(context, Joins::AsOrdered, &mut observed);
        }
        Ok((table?, observed.follows))
    }

    pub fn explain(&self, context: &Context) -> Result<String> {
        let shown = |query: &Self| Ok(explain(&query.plan(context, Joins::OnKeys)?, &query.finish));
        let Some((batches, Window { offset, limit })) = self.batches(context) else {
            return shown(self);
        };
        // The plan of a batch depends on how many keys it has, and not on which.
        let keys = Vec::from_iter((0..BATCH_GROWTH).map(Value::from));
        Ok(format!(
            "# The first rows are found in batches. These stages list the first sort key's values.\n\n\
             {}\n\
             # These run for {BATCH_GROWTH} of those, and then for more, until there are enough rows.\n\n\
             {}",
            shown(&self.listing(&batches))?,
            shown(&self.batch(&batches, &keys, offset.saturating_add(limit)))?,
        ))
    }

    fn plan(&self, context: &Context, joins: Joins) -> Result<Plan> {
        context
            .supervisor
            .charge(|| plan(context.snapshot, self.program.clone(), self.entry, joins))
    }

    fn all_rows(&self, context: &Context, joins: Joins, observed: &mut Observed) -> Result<Table> {
        let plan = self.plan(context, joins)?;
        observed.has_run_ahead |= plan.has_keyed_join;
        run::run(context, &plan, &self.finish, observed)
    }

    fn batches(&self, context: &Context) -> Option<(Batches, Window)> {
        let window = self.finish.window()?;
        let key = self.finish.order.first()?;
        Some((Batches::new(context.snapshot, &self.program, self.entry, key.column)?, window))
    }

    /// The query for the values of the first sort key, in its order.
    fn listing(&self, batches: &Batches) -> Self {
        let (program, entry) = batches.keys();
        let order = vec![SortColumn { column: 0, ..self.finish.order[0] }];
        Self { program, entry, finish: Finish { order, ..Finish::default() } }
    }

    /// The query for the first `count` rows that have one of `keys`.
    fn batch(&self, batches: &Batches, keys: &[Value], count: usize) -> Self {
        let mut program = batches.restricted_to(keys);
        let finish = self.finish.first(count, &mut program);
        Self { program, entry: self.entry, finish }
    }

    fn first_rows(
        &self,
        context: &Context,
        batches: &Batches,
        Window { offset, limit }: Window,
        observed: &mut Observed,
    ) -> Result<Table> {
        observed.has_run_ahead = true;
        let keys = self.listing(batches).all_rows(context, Joins::OnKeys, observed)?.rows.concat();

        let needed = offset.saturating_add(limit);
        let mut table = Table::default();
        let mut rest = &keys[..];
        let mut size = BATCH_GROWTH;
        loop {
            let (keys, later) = rest.split_at(size.min(rest.len()));
            let batch = self.batch(batches, keys, needed - table.rows.len());
            table.rows.extend(batch.all_rows(context, Joins::OnKeys, observed)?.rows);
            if later.is_empty() || table.rows.len() >= needed {
                table.rows.drain(..offset.min(table.rows.len()));
                return Ok(table);
            }
            rest = later;
            size *= BATCH_GROWTH;
        }
    }
}
