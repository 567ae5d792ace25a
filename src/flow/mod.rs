//! Where functions, classes and instances go as values, and so what the calls of them run.
//!
//! `index` stores a code for each file. When a query first needs it, `link` joins the codes into one
//! `graph`, the `solver` moves the values along that, and `targets` and `edges` read off the result.
//! The `solution` is kept for as long as no code changes.

mod calls;
mod classes;
mod edges;
mod graph;
mod link;
mod members;
mod model;
mod paths;
mod rows;
mod solution;
mod solver;

mod targets;
mod trail;

use std::path::Path;
use std::sync::{Arc, Mutex};

use crate::cancel::Cancel;
use crate::error::Result;
use crate::index::{Revision, flow as records};
use crate::store::{Block, BlockKey, MadeBlocks, Overlay, Snapshot};
use solution::Solution;
use solver::Solver;

/// The solution that a process has last used.
#[derive(Debug, Default)]
pub struct KeptFlow(Mutex<Option<Current>>);

#[derive(Debug, Clone)]
struct Current {
    revision: Revision,
    solution: Arc<Solution>,
    blocks: MadeBlocks,
}

/// A snapshot, and where its store lies.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub snapshot: &'a Snapshot,
    pub revision: Revision,
    pub folder: &'a Path,
}

pub struct WithFlow {
    /// It has the rows of `flow` and `relay`, and those that flow adds to `call_site`.
    pub snapshot: Snapshot,
    /// A limit on the work has been reached, so some are missing.
    pub is_cut_short: bool,
}

impl KeptFlow {
    /// Whether nothing need be loaded or solved for a revision.
    pub fn is_at(&self, revision: Revision) -> bool {
        self.0.try_lock().is_ok_and(|kept| kept.as_ref().is_some_and(|it| it.revision == revision))
    }

    pub fn add_to(&self, source: Source, cancel: &Cancel) -> Result<WithFlow> {
        let Current { solution, blocks, .. } = self.current(source, cancel)?;
        let is_cut_short = solution.is_cut_short;
        let plain = source.snapshot.clone();
        let snapshot = source.snapshot.clone().with_overlay(Overlay {
            catalog: solution.catalog.clone(),
            made: blocks,
            make: Box::new(move |position| solution.block(&plain, position)),
        });
        Ok(WithFlow { snapshot, is_cut_short })
    }

    fn current(
        &self,
        Source { snapshot, revision, folder }: Source,
        cancel: &Cancel,
    ) -> Result<Current> {
        let mut kept = cancel.lock(&self.0)?;
        if let Some(current) = kept.as_ref().filter(|it| it.revision == revision) {
            return Ok(current.clone());
        }
        let digest = records::digest_of_codes(snapshot)?;
        let known = kept.take().map(|it| it.solution).filter(|it| it.digest == digest);
        let solution = match known.or_else(|| Solution::load(folder, digest).map(Arc::new)) {
            Some(solution) => solution,
            None => {
                let solution = solve(snapshot, digest, cancel)?;
                if let Err(error) = solution.save(folder) {
                    tracing::debug!(%error, "the solution is not saved");
                }
                solution.into()
            }
        };
        let blocks = solution.catalog.no_blocks();
        Ok(kept.insert(Current { revision, solution, blocks }).clone())
    }
}

#[tracing::instrument(level = "debug", skip_all)]
fn solve(snapshot: &Snapshot, digest: [u8; 32], cancel: &Cancel) -> Result<Solution> {
    let (mut solver, files) = solved(snapshot, cancel)?;
    let edges = solver.edges(files.len(), cancel)?;
    let is_cut_short = solver.is_cut_short;
    // The answer need not wait while that is freed.
    std::thread::spawn(move || drop(solver));
    Solution::new(snapshot, digest, files.into_iter().zip(edges).collect(), is_cut_short)
}

/// Also gives the files, in the order in which the solver numbers them.
#[tracing::instrument(level = "debug", skip_all)]
fn solved(snapshot: &Snapshot, cancel: &Cancel) -> Result<(Solver, Vec<BlockKey>)> {
    let mut solver = Solver::default();
    let mut entities = link::Entities::default();
    let mut files = Vec::new();
    for code in records::codes(snapshot)? {
        cancel.check()?;
        let (file, code) = code?;
        solver.link(files.len() as u32, code, &mut entities);
        files.push(file);
    }
    solver.run(cancel)?;
    Ok((solver, files))
}

/// The rows of `flow_step`. No solution keeps them, so this solves anew.
pub fn paths(snapshot: &Snapshot, cancel: &Cancel) -> Result<Block> {
    let (mut solver, files) = solved(snapshot, cancel)?;
    let places = files.into_iter().map(|file| records::places(snapshot, file));
    Ok(Block::of_rows("flow_step", &solver.path_rows(&places.collect::<Result<Vec<_>>>()?)))
}
