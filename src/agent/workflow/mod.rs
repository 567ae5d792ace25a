//! The phase gate: a pure machine that decides when an agent has understood enough to write, and
//! the journal that keeps its sessions and what they have taught.

mod evidence;
mod frame;
mod guidance;
mod machine;
mod session;
mod sessions;
#[cfg(test)]
mod tests;
mod tools;
mod world;

pub use evidence::{Definition, Evidence, Understanding, World};
pub use frame::{Frame, Quoted, Risk, SLOTS};
pub use machine::{Refusal, Relevance};
pub use session::{Hypothesis, Logged, Mapped, Session, Shown, State, Status};
pub use sessions::sessions;
pub use tools::{admit, allow_running, allow_writing, run, tools};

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
