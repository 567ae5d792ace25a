//! The HTTP requests that the code makes, and the routes that they reach.
//!
//! The files in `datalog/frameworks/` say which calls are requests. `trace` works out their methods and
//! URLs through the project's wrappers, and `routes` matches those. `kept` keeps the result.

mod asking;
mod callers;
mod constraint;
mod declared;
mod deployment;
mod fallbacks;
mod kept;
mod model;
mod naming;
mod places;
mod routes;
mod rows;
mod serving;
mod subclasses;
mod trace;
mod tree;
mod typed;
mod url;

pub use declared::Declared;
pub use kept::{Basis, KeptTraffic, Question, Reading, Scope};
pub use model::{ANY_METHOD, Client, Endpoint, Request, Traffic};
pub use rows::{LISTING_RELATION, RELATIONS};
pub use trace::requests;
pub use typed::{RouteFinder, TypedRoute};
