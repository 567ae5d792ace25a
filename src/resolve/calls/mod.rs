//! Which function a call runs, and what it gives back.

mod arguments;
mod fit;
mod overloads;
mod prototypes;
mod results;
mod targets;
