//! From a query as it is written to a program that is fast to evaluate in its written order.
//!
//! `link`, `shared`, `lower`, `term` and `form` make one [`program::Program`] of plain clauses.
//! `planner` rewrites it, by the estimates of `cost`, and `stages` says in which order its rules can run.
//!
//! | File | Finds |
//! |---|---|
//! | `order` | The order of a clause's goals |
//! | `reorder` | A better one, when the sizes of its rules are known |
//! | `inline` | The rules whose bodies can stand in their place |
//! | `paths` | The rules that are graphs |
//! | `recursion` | The recursive rules that are closures, or walks along a graph |
//! | `factor` | The closures that can grow from all their seeds at once |
//! | `counting` | The closures whose ends are only counted |
//! | `keyed` | The equalities between computed values that can be joins |
//! | `batches` | The queries whose first rows can be found without the rest |

mod batches;
mod cost;
mod counting;
mod factor;
mod form;
mod inline;
mod keyed;
pub mod link;
pub mod lower;
mod order;
mod paths;
mod planner;
pub mod program;
mod recursion;
mod reorder;
mod shared;
mod stages;
mod term;

pub use batches::Batches;
pub use keyed::Joins;
pub use link::Linker;
pub use planner::plan;
pub use reorder::reordered;
pub use stages::{Plan, Stage};
