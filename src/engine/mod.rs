//! Runs the rules of a query on Cozo. Only this module names it.
//!
//! Cozo holds no rows of its own. Each atom of a [`Script`] reads a [`View`]: of a stored relation, of
//! the [`Derived`] rows of an earlier script, or of a [`Graph`] that is followed as it is asked for.

mod chains;
mod condition;
mod datum;
mod derived;
mod graph;
mod hash_index;
mod numbers;
mod script;
mod select;
mod storage;
mod view;

pub use condition::{Constant, Test, ValueCondition};
pub use datum::Datum;
pub use derived::Derived;
pub use graph::{Counts, Graph, Hop, Hops, Tarjan, Walk};
pub use numbers::is_function;
pub use script::{EngineError, KEEP, Observer, Projected, Projection, Script, evaluate};
pub use select::{Input, Probe, Selection, Tables};
pub use view::{Pairs, Question, Reading, View};
