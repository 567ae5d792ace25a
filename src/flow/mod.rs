//! Where functions, classes and instances go as values, and so what the calls of them run.
//!
//! `index` stores a code for each file. When a query first needs it, `link` joins the codes into one
//! `graph`, the `solver` moves the values along that, and `targets` and `edges` read off the result.
//! The `solution` is `kept` for as long as its `basis` holds.

mod basis;
mod calls;
mod classes;
mod decorators;
mod edges;
mod escapes;
mod graph;
mod kept;
mod link;
mod members;
mod model;
mod paths;
mod rows;
mod solution;
mod solver;
mod targets;
mod trail;

pub use kept::{KeptFlow, Source, WithFlow};

use crate::cancel::Cancel;
use crate::error::Result;
use crate::index::flow as records;
use crate::store::{Block, Snapshot};
use basis::Basis;
use solver::Solver;

/// The solver numbers the files as the basis has them.
#[tracing::instrument(level = "debug", skip_all)]
fn solved(snapshot: &Snapshot, cancel: &Cancel) -> Result<(Solver, Basis)> {
    let mut solver = Solver::default();
    let mut basis = Basis::default();
    let mut entities = link::Entities::default();
    let files = records::digests(snapshot)?;
    for (position, &(file, _)) in (0..).zip(&files) {
        cancel.check()?;
        let code = records::code(snapshot, file)?;
        basis.escapes.add(&code);
        solver.link(position, code, &mut entities);
    }
    for file in files {
        for member in basis.add_file(snapshot, file)? {
            solver.link_member(member, &mut entities);
        }
    }
    tracing::debug!("linked");
    solver.run(cancel)?;
    Ok((solver, basis))
}

/// The rows of `flow_step`. No solution keeps them, so this solves anew.
pub fn paths(snapshot: &Snapshot, cancel: &Cancel) -> Result<Block> {
    let (mut solver, basis) = solved(snapshot, cancel)?;
    let places = basis.files.iter().map(|file| records::places(snapshot, file.key));
    Ok(Block::of_rows("flow_step", &solver.path_rows(&places.collect::<Result<Vec<_>>>()?)))
}
