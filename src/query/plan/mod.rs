//! From a query as it is written to a program that is fast to evaluate in its written order.
//!
//! `link`, `lower` and `term` make one [`program::Program`] of plain clauses. `planner` rewrites it,
//! with `factor` for closures and `order` for the goals of a clause, by the estimates of `cost`.

mod cost;
mod factor;
pub mod link;
pub mod lower;
mod order;
mod planner;
pub mod program;
mod term;

pub use link::Linker;
pub use planner::plan;
