//! The phase gate, which decides when an agent has understood enough to write.
//!
//! `machine` is pure, and sees the project only through [`World`]. `sessions` keeps its state in the
//! journal, `tools` lets an agent make its moves, and `gate` holds the other tools to it.

mod evidence;
mod frame;
mod gate;
mod guidance;
mod machine;
mod requirements;
mod session;
mod sessions;
#[cfg(test)]
mod tests;
mod tools;
mod world;

use evidence::{Definition, Evidence, Understanding, World};
use frame::{Frame, Quoted};
pub use frame::{Risk, Slot};
pub use gate::{admit, allow_running, allow_writing, run};
pub use guidance::Refusal;
use session::{CallStatus, Grade, Hypothesis, Logged, Mapped};
pub use session::{Session, Shown, State, Status};
pub use sessions::sessions;
pub use tools::tools;

pub use crate::journal::{Intent, Phase};

/// The name, the description and the text of each prompt. `$ARGUMENTS` stands for the user's words.
pub const PROMPTS: [(&str, &str, &str); 2] = [
    (
        "code",
        "Work on a request, understanding the code before changing it",
        include_str!("prompts/code.md"),
    ),
    ("outcome", "Record how the latest session turned out", include_str!("prompts/outcome.md")),
];
