//! The solution that a process has last used, and what it still tells after an edit.

use std::path::Path;
use std::sync::{Arc, Mutex};

use super::escapes::Escapes;
use super::solution::Solution;
use crate::cancel::Cancel;
use crate::error::Result;
use crate::index::Revision;
use crate::index::flow::{self as records, Digest, Digests};
use crate::store::{BlockKey, Cell, MadeBlocks, Overlay, Pending, Snapshot, schema};

/// The relations that flow has rows of, each with its column for the target.
const TARGET_COLUMNS: [(&str, &str); 3] =
    [("flow", "callee"), ("call_site", "callee"), ("relay", "to")];

#[derive(Debug, Default)]
pub struct KeptFlow(Mutex<Option<Kept>>);

#[derive(Debug, Clone)]
struct Kept {
    solution: Arc<Solution>,
    /// The revision for which `standing` is known.
    revision: Revision,
    standing: Standing,
}

#[derive(Debug, Clone)]
enum Standing {
    Holds(MadeBlocks),
    /// With what escapes in the codes that have changed.
    Outdated(Arc<Escapes>),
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
        let holds =
            |it: &Kept| it.revision == revision && matches!(it.standing, Standing::Holds(_));
        self.0.try_lock().is_ok_and(|kept| kept.as_ref().is_some_and(holds))
    }

    /// It solves, unless a solution that holds is known.
    pub fn add_to(&self, source: Source, cancel: &Cancel) -> Result<WithFlow> {
        let mut kept = cancel.lock(&self.0)?;
        let (solution, made) = match review(&mut kept, source)? {
            Some(Kept { solution, standing: Standing::Holds(made), .. }) => (solution, made),
            _ => {
                let solution = Arc::new(solve(source, cancel)?);
                let made = solution.catalog.no_blocks();
                let standing = Standing::Holds(made.clone());
                *kept =
                    Some(Kept { solution: solution.clone(), revision: source.revision, standing });
                (solution, made)
            }
        };
        let is_cut_short = solution.is_cut_short;
        let plain = source.snapshot.clone();
        let snapshot = source.snapshot.clone().with_overlay(Overlay {
            catalog: solution.catalog.clone(),
            made,
            make: Box::new(move |position| solution.block(&plain, position)),
        });
        Ok(WithFlow { snapshot, is_cut_short })
    }

    /// If the last solution is outdated, what can be said without a new one: that no edge leads to
    /// a symbol which escapes neither in its codes nor in those that have changed.
    pub fn pending(&self, source: Source, cancel: &Cancel) -> Result<Option<Pending>> {
        let reviewed = review(&mut *cancel.lock(&self.0)?, source)?;
        let Some(Kept { solution, standing: Standing::Outdated(new), .. }) = reviewed else {
            return Ok(None);
        };
        let relations = TARGET_COLUMNS.map(|(name, target)| {
            let relation = schema::relation(name);
            (relation, relation.column(target))
        });
        let snapshot = source.snapshot.clone();
        let may_have = move |target: Cell| {
            Ok(solution.basis.escapes.may_be_target(&snapshot, target.number())?
                || new.may_be_target(&snapshot, target.number())?)
        };
        Ok(Some(Pending::new(relations.into(), Box::new(may_have))))
    }
}

/// Compares the kept solution, or a better one that another process has saved, with a revision.
fn review(kept: &mut Option<Kept>, source: Source) -> Result<Option<Kept>> {
    let Source { snapshot, revision, folder } = source;
    if kept.as_ref().is_some_and(|kept| kept.revision == revision) {
        return Ok(kept.clone());
    }
    let files = records::digests(snapshot)?;
    let own = kept.take().map(|kept| kept.solution);
    let saved = |wanted| Solution::load(folder, wanted).map(Arc::new);
    let Some(mut solution) = own.clone().or_else(|| saved(None)) else { return Ok(None) };
    let mut holds = solution.basis.holds(snapshot, &files)?;
    if !holds
        && own.is_some()
        && let Some(better) = saved(Some(digest_of_codes(&files)))
    {
        holds = better.basis.holds(snapshot, &files)?;
        solution = better;
    }
    let standing = match holds {
        true => Standing::Holds(solution.catalog.no_blocks()),
        false => Standing::Outdated(solution.basis.new_escapes(snapshot, &files)?.into()),
    };
    Ok(Some(kept.insert(Kept { solution, revision, standing }).clone()))
}

fn digest_of_codes(files: &[(BlockKey, Digests)]) -> Digest {
    let codes = Vec::from_iter(files.iter().map(|(_, digests)| digests.code));
    records::digest_of(codes.as_flattened())
}

#[tracing::instrument(level = "debug", skip_all)]
fn solve(Source { snapshot, folder, .. }: Source, cancel: &Cancel) -> Result<Solution> {
    let (mut solver, basis) = super::solved(snapshot, cancel)?;
    let edges = solver.edges(basis.files.len(), cancel)?;
    let is_cut_short = solver.is_cut_short;
    // The answer need not wait while that is freed.
    std::thread::spawn(move || drop(solver));
    debug_assert!(
        (edges.iter().flat_map(|file| &file.edges))
            .all(|edge| basis.escapes.may_be_target(snapshot, edge.callee).unwrap_or(true)),
        "an edge leads to a symbol that does not escape"
    );
    let digest = digest_of_codes(&records::digests(snapshot)?);
    let solution = Solution::new(snapshot, digest, basis, edges, is_cut_short)?;
    if let Err(error) = solution.save(folder) {
        tracing::debug!(%error, "the solution is not saved");
    }
    Ok(solution)
}
