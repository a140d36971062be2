//! What belongs to the whole process: noticing a fork, and the calls that need no engine.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

use crate::compute::{self, Limits};
use crate::error::{Result, Status};
use crate::ops::gpu;
use crate::{recommend, store};

/// The id of the process that last made a call, in the high half, and how many of its calls are
/// running. A forked child finds both as they were at that instant.
static STATE: AtomicU64 = AtomicU64::new(0);
/// In place of the count, while a child clears up what it has inherited.
const CLEARING: u32 = u32::MAX;

thread_local! {
    static DEPTH: Cell<u32> = const { Cell::new(0) };
}

/// Held by whatever may take one of the library's or SQLite's locks.
pub(super) struct Running {
    process: u32,
    /// Whether it was called from a callback.
    pub is_nested: bool,
}

fn forked() -> crate::Error {
    Status::Forked.error(
        "this process was forked while a call of lmsrec was running, and cannot use it; fork \
         between calls, or start a new program",
    )
}

impl Running {
    pub fn new() -> Result<Self> {
        let process = std::process::id();
        let own = |count: u32| u64::from(process) << 32 | u64::from(count);
        loop {
            let state = STATE.load(SeqCst);
            let swap = |new| STATE.compare_exchange(state, new, SeqCst, SeqCst).is_ok();
            match ((state >> 32) as u32 == process, state as u32) {
                (true, CLEARING) => std::thread::yield_now(),
                (true, _) if swap(state + 1) => break,
                (false, 0) if swap(own(CLEARING)) => {
                    store::close_inherited();
                    compute::abandon_inherited();
                    STATE.store(own(0), SeqCst);
                }
                // Locks that those calls held will never be released here.
                (false, 1..) => return Err(forked()),
                _ => {}
            }
        }
        Ok(Self { process, is_nested: DEPTH.replace(DEPTH.get() + 1) > 0 })
    }

    /// Fails in a child that a callback has forked.
    pub fn check(&self) -> Result<()> {
        if self.process == std::process::id() { Ok(()) } else { Err(forked()) }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        DEPTH.set(DEPTH.get() - 1);
        if self.check().is_ok() {
            STATE.fetch_sub(1, SeqCst);
        }
    }
}

/// Replaces the limits of the whole process, for work that starts from now on.
pub fn set_limits(limits: Limits) -> Result<()> {
    let _running = Running::new()?;
    limits.apply()
}

/// Gives the GPU and its memory back, until a call needs it again. Fails while one is using it.
pub fn release_gpu() -> Result<()> {
    let _running = Running::new()?;
    recommend::leave_gpu();
    match gpu::release()? {
        true => Ok(()),
        false => Err(Status::Busy.error("a running call is using the GPU")),
    }
}
