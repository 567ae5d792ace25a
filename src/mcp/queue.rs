//! Bounds how many calls a server works on at once. The others wait, in the order of their arrival.

use std::sync::Arc;

use tokio::sync::Semaphore;

use crate::agent::Group;

/// A question uses all cores for a part of its time, so more at once would only take more memory.
/// With fewer than this, a few slow ones would hold up all the rest.
const MIN_QUESTIONS: usize = 4;
/// Edits and completions are brief, and a person or an agent waits for each.
const BRIEF_CALLS: usize = 4;
/// A command mostly waits, and one may wait for another.
const COMMANDS: usize = 16;

/// Each has places of its own, so that no kind of call keeps another waiting.
#[derive(Debug, Clone, Copy)]
pub enum CallKind {
    Question,
    Edit,
    Completion,
    Command,
}

impl CallKind {
    pub fn of(group: Group) -> Self {
        match group {
            Group::Graph | Group::Structure | Group::Search | Group::Workflow => Self::Question,
            Group::Edit => Self::Edit,
            Group::Shell => Self::Command,
        }
    }
}

pub struct Queue {
    questions: Arc<Semaphore>,
    edits: Arc<Semaphore>,
    completions: Arc<Semaphore>,
    commands: Arc<Semaphore>,
}

impl Queue {
    pub fn new() -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self {
            questions: Semaphore::new(cores.max(MIN_QUESTIONS)).into(),
            edits: Semaphore::new(BRIEF_CALLS).into(),
            completions: Semaphore::new(BRIEF_CALLS).into(),
            commands: Semaphore::new(COMMANDS).into(),
        }
    }

    /// A call holds one of these while it is worked on.
    pub fn places(&self, kind: CallKind) -> Arc<Semaphore> {
        match kind {
            CallKind::Question => self.questions.clone(),
            CallKind::Edit => self.edits.clone(),
            CallKind::Completion => self.completions.clone(),
            CallKind::Command => self.commands.clone(),
        }
    }
}
