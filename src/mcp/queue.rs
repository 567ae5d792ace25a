//! Bounds how many calls a server works on at once. The others wait, in the order of their arrival.

use std::sync::Arc;

use tokio::sync::Semaphore;

use crate::agent::Group;

/// A question uses all cores for a part of its time, so more at once would only take more memory.
/// With fewer than this, a few slow ones would hold up all the rest.
const MIN_QUESTIONS: usize = 4;
/// A command mostly waits, and one may wait for another.
const COMMANDS: usize = 16;

/// Each has places of its own, so that neither kind of call keeps the other waiting.
#[derive(Debug, Clone, Copy)]
pub enum Lane {
    /// Any work that the server does itself, edits too.
    Questions,
    Commands,
}

impl Lane {
    pub fn of(group: Group) -> Self {
        if group == Group::Shell { Self::Commands } else { Self::Questions }
    }
}

pub struct Queue {
    questions: Arc<Semaphore>,
    commands: Arc<Semaphore>,
}

impl Queue {
    pub fn new() -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self {
            questions: Semaphore::new(cores.max(MIN_QUESTIONS)).into(),
            commands: Semaphore::new(COMMANDS).into(),
        }
    }

    /// A call holds one of these while it is worked on.
    pub fn places(&self, lane: Lane) -> Arc<Semaphore> {
        match lane {
            Lane::Questions => self.questions.clone(),
            Lane::Commands => self.commands.clone(),
        }
    }
}
