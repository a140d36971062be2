//! The calls that are running on an engine: their progress and log, cancelling them, and waiting
//! for them.

use std::sync::Arc;
use std::thread::{self, ThreadId};

use parking_lot::{Condvar, Mutex};

use super::process::Running;
use crate::error::{Result, Status};
use crate::progress::{Progress, Stage};

/// Takes each report on the thread that made the call. Returning false cancels that call.
pub type ProgressCallback = Arc<dyn Fn(&Progress) -> bool + Send + Sync>;
/// Takes each line of the log on the thread that made the call. No line holds a learner's id.
pub type LogCallback = Arc<dyn Fn(LogLevel, &str) + Send + Sync>;

/// How much a line of the log matters.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogLevel {
    /// What a call has changed.
    Info = 1,
    /// A fault that a call has worked around, and that somebody should mend.
    Warning = 2,
}

#[derive(Default)]
pub(super) struct Calls {
    state: Mutex<State>,
    ended: Condvar,
}

#[derive(Default)]
pub(super) struct State {
    running: Vec<ThreadId>,
    closed: bool,
    pub cancellations: u64,
    pub progress: Option<ProgressCallback>,
    pub log: Option<LogCallback>,
}

/// One running call.
pub(super) struct Call<'a> {
    calls: &'a Calls,
    cancellations: u64,
    progress: Option<ProgressCallback>,
    log: Option<LogCallback>,
    running: Running,
}

impl Calls {
    pub fn enter(&self) -> Result<Call<'_>> {
        let running = Running::new()?;
        let mut state = self.state.lock();
        if state.closed {
            return Err(Status::Cancelled.error("the engine is closed"));
        }
        state.running.push(thread::current().id());
        let State { cancellations, ref progress, ref log, .. } = *state;
        Ok(Call {
            calls: self,
            cancellations,
            progress: progress.clone(),
            log: log.clone(),
            running,
        })
    }

    /// Does nothing in a process where no call can run.
    pub fn change(&self, change: impl FnOnce(&mut State)) {
        if let Ok(_running) = Running::new() {
            change(&mut self.state.lock());
        }
    }

    /// Cancels, refuses new calls, and waits. A call on this thread is the one whose callback is
    /// closing the engine, and cannot end first.
    pub fn close(&self) {
        let Ok(_running) = Running::new() else { return };
        let mut state = self.state.lock();
        state.closed = true;
        state.cancellations += 1;
        let this = thread::current().id();
        self.ended
            .wait_while(&mut state, |state| state.running.iter().any(|&thread| thread != this));
    }
}

impl Call<'_> {
    pub fn report(&self, progress: Progress) -> Result<()> {
        let wanted = || self.calls.state.lock().cancellations == self.cancellations;
        let goes_on = wanted() && self.progress.as_ref().is_none_or(|callback| callback(&progress));
        self.running.check()?;
        if progress.stage == Stage::Waiting {
            self.refuse_in_callback()?;
        }
        if goes_on && wanted() {
            Ok(())
        } else {
            Err(Status::Cancelled.error("the call was cancelled"))
        }
    }

    pub fn progress(&self) -> Option<ProgressCallback> {
        self.progress.clone()
    }

    pub fn wait(&self) -> Result<()> {
        self.report(Stage::Waiting.at(0, 0))
    }

    /// For work that might wait for the very call whose callback has started it.
    pub fn refuse_in_callback(&self) -> Result<()> {
        if self.running.is_nested {
            return Err(Status::Busy.error("a callback cannot make a call that waits for others"));
        }
        Ok(())
    }

    /// The caller holds no lock that another call needs.
    pub fn log(&self, level: LogLevel, line: impl std::fmt::Display) {
        self.log.iter().for_each(|log| log(level, &line.to_string()));
    }
}

impl Drop for Call<'_> {
    fn drop(&mut self) {
        let mut state = self.calls.state.lock();
        if let Some(place) =
            state.running.iter().position(|&thread| thread == thread::current().id())
        {
            state.running.swap_remove(place);
        }
        self.calls.ended.notify_all();
    }
}
