//! An allocator that counts what a query holds, the same way on every system.

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicIsize};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use mimalloc::MiMalloc;
use rayon::ThreadPoolBuilder;

use crate::cancel::Cancel;
use crate::error::{Error, Result};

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
    limit: isize,
    held: AtomicIsize,
    /// The accounts of what it uses with other queries. They count in full for each.
    shared: Mutex<Vec<Arc<Account>>>,
    is_exceeded: AtomicBool,
    cancel: Cancel,
    /// A thread that asks for too much waits there for the end of its process.
    halts: bool,
}

impl Budget {
    /// `cancel` is cancelled when more than `bytes` are held.
    pub fn new(bytes: u64, cancel: Cancel, halts: bool) -> Self {
        Self {
            limit: isize::try_from(bytes).unwrap_or(isize::MAX).min(isize::MAX / 2),
            held: 0.into(),
            shared: Mutex::default(),
            is_exceeded: false.into(),
            cancel,
            halts,
        }
    }

    /// What is shared grows on other threads, so it is counted only here.
    pub fn is_exceeded(&self) -> bool {
        if self.held.load(Relaxed).max(0).saturating_add(self.held_with_others()) > self.limit {
            self.exceed();
        }
        self.is_exceeded.load(Relaxed)
    }

    pub fn held_with_others(&self) -> isize {
        self.shared().iter().map(|account| account.held()).sum()
    }

    /// Nothing is counted under this lock, so a thread that is halted never holds it.
    fn shared(&self) -> MutexGuard<'_, Vec<Arc<Account>>> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn exceed(&self) {
        self.is_exceeded.store(true, Relaxed);
        self.cancel.cancel();
    }
}

fn current_budget() -> Option<Arc<Budget>> {
    // SAFETY: `Account::charge` keeps the account borrowed for as long as the pointer is set.
    unsafe { ACCOUNT.get().as_ref() }.map(|account| account.budget.clone())
}

/// How many bytes the query on this thread may hold.
pub fn limit() -> u64 {
    current_budget().map_or(u64::MAX, |budget| budget.limit as u64)
}

/// Counts what `account` holds toward the limit of the query on this thread, and cancels that query
/// if it is too much.
pub fn share(account: &Arc<Account>) {
    let Some(budget) = current_budget() else { return };
    with_account(ptr::null(), || {
        let mut shared = budget.shared();
        if !shared.iter().any(|known| Arc::ptr_eq(known, account)) {
            shared.push(account.clone());
        }
    });
    budget.is_exceeded();
}

fn with_account<T>(account: *const Account, job: impl FnOnce() -> T) -> T {
    struct Restore(*const Account);
    impl Drop for Restore {
        fn drop(&mut self) {
            ACCOUNT.set(self.0);
        }
    }
    let _restore = Restore(ACCOUNT.replace(account));
    job()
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
        with_account(self, job)
    }

    /// Runs a parallel job on new threads, and counts what they allocate.
    pub fn charge_on_all_cores<T: Send>(
        &self,
        job: impl FnOnce() -> Result<T> + Send,
    ) -> Result<T> {
        ThreadPoolBuilder::new()
            .build_scoped(|thread| self.charge(|| thread.run()), |pool| pool.install(job))
            .map_err(|why| Error::Server(format!("cannot start threads: {why}")))?
    }

    #[cold]
    fn report(&self, bytes: isize) {
        let budget = &*self.budget;
        let held = self.held.fetch_add(bytes, Relaxed).saturating_add(bytes);
        if !budget.is_exceeded.load(Relaxed) {
            self.held_within_budget.store(held, Relaxed);
        }
        if budget.held.fetch_add(bytes, Relaxed).saturating_add(bytes) <= budget.limit {
            return;
        }
        budget.exceed();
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
