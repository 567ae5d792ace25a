//! An allocator that can end its process at a limit, the same way on every system.

use std::alloc::{GlobalAlloc, Layout};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicIsize};

use mimalloc::MiMalloc;

/// The exit code of a process that asked for more than it may have.
pub const EXHAUSTED: i32 = 70;

static IS_LIMITED: AtomicBool = AtomicBool::new(false);
static BYTES_LEFT: AtomicIsize = AtomicIsize::new(0);

/// The program's allocator. Until a limit is set it counts nothing.
pub struct Allocator;

/// From now on, the process ends rather than hold this many bytes more than it does.
pub fn limit(bytes: u64) {
    BYTES_LEFT.store(isize::try_from(bytes).unwrap_or(isize::MAX).min(isize::MAX / 2), Relaxed);
    IS_LIMITED.store(true, Relaxed);
}

/// A layout's size always fits an `isize`.
fn charge(bytes: isize) {
    if IS_LIMITED.load(Relaxed) && BYTES_LEFT.fetch_sub(bytes, Relaxed) < bytes {
        IS_LIMITED.store(false, Relaxed);
        std::process::exit(EXHAUSTED);
    }
}

// SAFETY: each method hands its arguments, and so its caller's promises, on to mimalloc.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        charge(layout.size() as isize);
        unsafe { MiMalloc.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        charge(layout.size() as isize);
        unsafe { MiMalloc.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        charge(size as isize - layout.size() as isize);
        unsafe { MiMalloc.realloc(memory, layout, size) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        charge(-(layout.size() as isize));
        unsafe { MiMalloc.dealloc(memory, layout) }
    }
}
