//! The calls that are running on an engine: their progress, cancelling them, and waiting for them.

use std::sync::Arc;
use std::thread::{self, ThreadId};

use parking_lot::{Condvar, Mutex};

use crate::error::{Result, Status};
use crate::progress::Progress;

/// Takes each report on the thread that made the call. Returning false cancels that call.
pub type ProgressCallback = Arc<dyn Fn(&Progress) -> bool + Send + Sync>;

#[derive(Default)]
pub(super) struct Calls {
    state: Mutex<State>,
    ended: Condvar,
}

#[derive(Default)]
struct State {
    running: Vec<ThreadId>,
    cancellations: u64,
    closed: bool,
    callback: Option<ProgressCallback>,
}

/// One running call.
pub(super) struct Call<'a> {
    calls: &'a Calls,
    cancellations: u64,
    callback: Option<ProgressCallback>,
}

impl Calls {
    pub fn enter(&self) -> Result<Call<'_>> {
        let mut state = self.state.lock();
        if state.closed {
            return Err(Status::Cancelled.error("the engine is closed"));
        }
        state.running.push(thread::current().id());
        Ok(Call {
            calls: self,
            cancellations: state.cancellations,
            callback: state.callback.clone(),
        })
    }

    pub fn set_callback(&self, callback: Option<ProgressCallback>) {
        self.state.lock().callback = callback;
    }

    pub fn cancel(&self) {
        self.state.lock().cancellations += 1;
    }

    /// Cancels, refuses new calls, and waits. A call on this thread is the one whose callback is
    /// closing the engine, and cannot end first.
    pub fn close(&self) {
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
        if wanted() && self.callback.as_ref().is_none_or(|callback| callback(&progress)) && wanted()
        {
            Ok(())
        } else {
            Err(Status::Cancelled.error("the call was cancelled"))
        }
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
