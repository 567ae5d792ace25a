//! An allocator that counts what a query holds, the same way on every system.

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicIsize};
use std::time::Duration;

use mimalloc::MiMalloc;

use crate::cancel::Cancel;

/// A thread reports what it has taken or given back once that is this many bytes.
const REPORTED_BYTES: isize = 64 << 10;

thread_local! {
    static ACCOUNT: Cell<*const Account> = const { Cell::new(ptr::null()) };
    static UNREPORTED: Cell<isize> = const { Cell::new(0) };
}

/// The program's allocator. It counts only on a thread that has an [`Account`].
pub struct Allocator;

/// What all the threads of one query may hold.
#[derive(Debug)]
pub struct Budget {
    left: AtomicIsize,
    is_exceeded: AtomicBool,
    cancel: Cancel,
    /// A thread that asks for too much waits there for the end of its process.
    halts: bool,
}

impl Budget {
    /// `cancel` is cancelled when more than `bytes` are held.
    pub fn new(bytes: u64, cancel: Cancel, halts: bool) -> Self {
        let left = isize::try_from(bytes).unwrap_or(isize::MAX).min(isize::MAX / 2);
        Self { left: left.into(), is_exceeded: false.into(), cancel, halts }
    }

    pub fn is_exceeded(&self) -> bool {
        self.is_exceeded.load(Relaxed)
    }
}

/// What one part of a query holds.
#[derive(Debug)]
pub struct Account {
    budget: Arc<Budget>,
    held: AtomicIsize,
    /// What it held when the budget ran out.
    held_within_budget: AtomicIsize,
}

impl Account {
    pub fn new(budget: Arc<Budget>) -> Self {
        Self { budget, held: 0.into(), held_within_budget: 0.into() }
    }

    /// The bytes that it holds, or held when the budget ran out.
    pub fn held(&self) -> isize {
        self.held_within_budget.load(Relaxed)
    }

    /// Counts what `job` allocates on this thread.
    pub fn charge<T>(&self, job: impl FnOnce() -> T) -> T {
        struct Restore(*const Account);
        impl Drop for Restore {
            fn drop(&mut self) {
                ACCOUNT.set(self.0);
            }
        }
        let _restore = Restore(ACCOUNT.replace(self));
        job()
    }

    #[cold]
    fn report(&self, bytes: isize) {
        let budget = &*self.budget;
        let held = self.held.fetch_add(bytes, Relaxed).saturating_add(bytes);
        if !budget.is_exceeded() {
            self.held_within_budget.store(held, Relaxed);
        }
        if budget.left.fetch_sub(bytes, Relaxed) >= bytes {
            return;
        }
        budget.is_exceeded.store(true, Relaxed);
        budget.cancel.cancel();
        if budget.halts {
            loop {
                std::thread::sleep(Duration::MAX);
            }
        }
    }
}

/// A layout's size always fits an `isize`.
#[inline]
fn count(bytes: isize) {
    // SAFETY: `Account::charge` keeps the account borrowed for as long as the pointer is set.
    let Some(account) = (unsafe { ACCOUNT.get().as_ref() }) else { return };
    let unreported = UNREPORTED.get().saturating_add(bytes);
    if unreported.abs() < REPORTED_BYTES {
        return UNREPORTED.set(unreported);
    }
    UNREPORTED.set(0);
    account.report(unreported);
}

// SAFETY: each method hands its arguments, and so its caller's promises, on to mimalloc.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        unsafe { MiMalloc.alloc(layout) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        unsafe { MiMalloc.alloc_zeroed(layout) }
    }

    #[inline]
    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size as isize - layout.size() as isize);
        unsafe { MiMalloc.realloc(memory, layout, size) }
    }

    #[inline]
    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        unsafe { MiMalloc.dealloc(memory, layout) }
    }
}
