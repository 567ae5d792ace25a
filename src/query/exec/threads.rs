//! The threads on which queries run.
//!
//! Each is a pool of one thread. So the parallel work that the engine starts stays on the thread whose
//! memory is being counted, and a long query holds up no update of the index.

use std::ops::Deref;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::{Error, Result};
use crate::store::address_limit;

/// The engine finds components by recursion. Only the pages that it touches are used.
const STACK_BYTES: u64 = 256 << 20;
/// Under a limit on address space, a stack takes one of this many shares.
const SHARES_OF_LIMIT: u64 = 64;

static IDLE: Mutex<Vec<Arc<ThreadPool>>> = Mutex::new(Vec::new());

fn idle() -> MutexGuard<'static, Vec<Arc<ThreadPool>>> {
    IDLE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// No other query uses it until it is dropped.
pub struct QueryThread(Arc<ThreadPool>);

impl QueryThread {
    pub fn take() -> Result<Self> {
        if let Some(pool) = idle().pop() {
            return Ok(Self(pool));
        }
        let stack = STACK_BYTES.min(address_limit() / SHARES_OF_LIMIT);
        let pool = ThreadPoolBuilder::new().num_threads(1).stack_size(stack as usize).build();
        pool.map(|pool| Self(pool.into())).map_err(|why| {
            Error::Server(format!(
                "cannot start a thread: {why}\n\
                 help: raise the limit on address space (`ulimit -v`) or on processes"
            ))
        })
    }
}

impl Deref for QueryThread {
    type Target = ThreadPool;

    fn deref(&self) -> &ThreadPool {
        &self.0
    }
}

impl Drop for QueryThread {
    fn drop(&mut self) {
        idle().push(self.0.clone());
    }
}
