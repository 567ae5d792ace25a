//! The project's HTTP requests, and what its frameworks inject.

use std::sync::{Arc, Mutex, PoisonError};

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::Analysis;
use super::ask::{Stage, typed};
use super::selection::side_by_side;
use crate::error::Result;
use crate::http::{self, Basis, Declared, Question, Reading, Scope, Traffic};
use crate::index::{CHANGE_RELATIONS, Head};
use crate::query::{Library, Needs, Wanted};
use crate::resolve::digest;
use crate::store::Block;

/// The rows of these, as those of git, may change while no file of the project does.
const FLEETING_RELATIONS: [&str; 4] = ["learned", "outcome", "embedding", "similarity"];

#[derive(Deserialize)]
struct Injection {
    user: i64,
    provider: i64,
}

/// What the frameworks' queries have been given besides the store's rows.
#[derive(Default)]
pub(super) struct Readings(Mutex<Basis>);

impl Readings {
    pub fn note(&self, needs: &Needs, supplied: &[Block]) {
        let mut basis = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut fleeting = FLEETING_RELATIONS.iter().chain(&CHANGE_RELATIONS);
        basis.is_fleeting |= needs.has_reach || fleeting.any(|&it| needs.relations.contains(it));
        let digest = digest(supplied);
        let is_known =
            basis.readings.iter().any(|it| it.digest == digest && it.inputs == needs.inputs);
        if !supplied.is_empty() && !is_known {
            let relations = needs.relations.clone();
            basis.readings.push(Reading { relations, inputs: needs.inputs.clone(), digest });
        }
    }
}

impl Analysis {
    pub(super) fn traffic(&self, scope: Scope) -> Result<Arc<Traffic>> {
        let question = Question {
            head: Head::of(self.snapshot())?,
            scope,
            asked: self.started,
            quiet_since: self.fresh.quiet_since,
            still_reads: &|reading| self.still_reads(reading),
        };
        self.project.traffic.get(&question, self.project.index.folder(), &self.cancel, || {
            let readings = Readings::default();
            let traffic = self.work_out_traffic(scope, &readings)?;
            Ok((traffic, readings.0.into_inner().unwrap_or_else(PoisonError::into_inner)))
        })
    }

    fn still_reads(&self, reading: &Reading) -> Result<bool> {
        let needs = Needs {
            relations: reading.relations.clone(),
            inputs: reading.inputs.clone(),
            ..Needs::default()
        };
        Ok(digest(self.supplied(&needs, &self.supervisor())?) == reading.digest)
    }

    /// The rows of those of its relations that a query names.
    pub(super) fn traffic_rows(&self, needs: &Needs) -> Result<Vec<Block>> {
        let is_listed = needs.relations.contains(http::LISTING_RELATION);
        let scope = if is_listed { Scope::All } else { Scope::Routed };
        let named = http::RELATIONS.into_iter().filter(|&it| needs.relations.contains(it));
        named.map(|relation| self.traffic(scope)?.block(relation, self.snapshot())).collect()
    }

    #[tracing::instrument(name = "traffic", level = "debug", skip_all)]
    fn work_out_traffic(&self, scope: Scope, readings: &Readings) -> Result<Traffic> {
        let (endpoints, injections) = side_by_side(
            || self.declarations_of("route_on", "http-endpoints", readings),
            || self.declarations_of::<Injection>("injects", "injections", readings),
        );
        let mut traffic = Traffic {
            endpoints: endpoints?,
            injections: injections?.into_iter().map(|it| (it.user, it.provider)).collect(),
            ..Traffic::default()
        };
        if scope == Scope::Routed && !traffic.has_routes() {
            return Ok(traffic);
        }
        let (calls, hints) = side_by_side(
            || self.declarations("http-calls", readings),
            || self.declarations("http-hints", readings),
        );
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
    fn declarations_of<T: DeserializeOwned>(
        &self,
        rule: &str,
        name: &str,
        readings: &Readings,
    ) -> Result<Vec<T>> {
        match self.library.has_additions(rule, self.snapshot())? {
            true => self.declarations(name, readings),
            false => Ok(Vec::new()),
        }
    }

    fn declarations<T: DeserializeOwned>(&self, name: &str, readings: &Readings) -> Result<Vec<T>> {
        let stage = Stage::BeforeTraffic(readings);
        let answer = self.evaluate_at(stage, Library::built_in(name)?, &[], Wanted::Rows)?;
        typed(answer.table.objects())
    }
}
