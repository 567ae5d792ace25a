//! The project's HTTP requests, and what its frameworks inject.

use std::sync::Arc;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::Analysis;
use super::ask::{Stage, typed};
use super::selection::side_by_side;
use crate::error::Result;
use crate::http::{self, Declared, Scope, Traffic};
use crate::index::Head;
use crate::query::{Library, Needs, Wanted};
use crate::store::Block;

#[derive(Deserialize)]
struct Injection {
    user: i64,
    provider: i64,
}

impl Analysis {
    pub(super) fn traffic(&self, scope: Scope) -> Result<Arc<Traffic>> {
        let head = Head::of(self.snapshot())?;
        let folder = self.project.index.folder();
        self.project.traffic.get(head, scope, folder, &self.cancel, || self.work_out_traffic(scope))
    }

    /// The rows of those of its relations that a query names.
    pub(super) fn traffic_rows(&self, needs: &Needs) -> Result<Vec<Block>> {
        let is_listed = needs.relations.contains(http::LISTING_RELATION);
        let scope = if is_listed { Scope::All } else { Scope::Routed };
        let named = http::RELATIONS.into_iter().filter(|&it| needs.relations.contains(it));
        named.map(|relation| self.traffic(scope)?.block(relation, self.snapshot())).collect()
    }

    #[tracing::instrument(name = "traffic", level = "debug", skip_all)]
    fn work_out_traffic(&self, scope: Scope) -> Result<Traffic> {
        let (endpoints, injections) = side_by_side(
            || self.declarations_of("route_on", "http-endpoints"),
            || self.declarations_of::<Injection>("injects", "injections"),
        );
        let mut traffic = Traffic {
            endpoints: endpoints?,
            injections: injections?.into_iter().map(|it| (it.user, it.provider)).collect(),
            ..Traffic::default()
        };
        if scope == Scope::Routed && !traffic.has_routes() {
            return Ok(traffic);
        }
        let (calls, hints) =
            side_by_side(|| self.declarations("http-calls"), || self.declarations("http-hints"));
        let declared = Declared { calls: calls?, hints: hints? };
        let snapshot = self.snapshot();
        traffic.listeners = declared.listeners();
        traffic.requests = self.supervisor().run_step("the tracing of requests", |cancel| {
            self.project.index.with_facts(snapshot, |ids| {
                http::requests(snapshot, ids, &traffic.endpoints, &declared, cancel)
            })
        })?;
        Ok(traffic)
    }

    /// A query that only reads a shared rule is not even planned if no framework adds to that.
    fn declarations_of<T: DeserializeOwned>(&self, rule: &str, name: &str) -> Result<Vec<T>> {
        match self.library.has_additions(rule, self.snapshot())? {
            true => self.declarations(name),
            false => Ok(Vec::new()),
        }
    }

    fn declarations<T: DeserializeOwned>(&self, name: &str) -> Result<Vec<T>> {
        let answer =
            self.evaluate_at(Stage::BeforeTraffic, Library::built_in(name)?, &[], Wanted::Rows)?;
        typed(answer.table.objects())
    }
}
