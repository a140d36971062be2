//! Erasing learners and teachers, and handing out what is held on a learner.

use serde::Deserialize;

use super::calls::Call;
use super::{Engine, LogLevel};
use crate::error::{Result, Status};
use crate::record::check_id;
use crate::store::{EraseOptions, Erased};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ExportOptions {
    pub learner: String,
}

impl Engine {
    /// When this returns, no file of the home holds a trace of what was erased. That takes about as
    /// long as copying the cache, for one learner or for many, and other writers wait meanwhile.
    pub fn erase(&self, options: &EraseOptions) -> Result<Erased> {
        let (call, home) = (self.calls.enter()?, self.home()?);
        call.refuse_in_callback()?;
        let lock = home.store.lock_records(|| call.wait())?;
        let erased = home.store.erase(&lock, options)?;
        // Even if no row was found: an earlier erasure may have been killed at this point.
        home.store.scrub()?;
        home.remove_copies(&lock)?;
        drop(lock);
        let Erased { learners, teachers, events, .. } = erased;
        call.log(
            LogLevel::Info,
            format_args!("erased {events} events, {learners} learners and {teachers} teachers"),
        );
        Ok(erased)
    }

    /// Erases what has outlived the retention period, unless an import is running.
    pub(super) fn expire(&self, call: &Call) -> Result<()> {
        let store = &self.home()?.store;
        if store.snapshot()?.retention_days()?.is_none() || call.refuse_in_callback().is_err() {
            return Ok(());
        }
        let Some(lock) = store.try_lock("import")? else { return Ok(()) };
        let events = store.expire(&lock)?.events;
        if events > 0 {
            store.scrub()?;
            drop(lock);
            call.log(
                LogLevel::Info,
                format_args!("erased {events} events that were past the retention period"),
            );
        }
        Ok(())
    }

    /// Everything that the cache holds on a learner.
    pub fn export_learner(&self, options: &ExportOptions) -> Result<serde_json::Value> {
        let _call = self.calls.enter()?;
        let invalid = |why| Status::InvalidArgument.error(format!("`learner` {why}"));
        check_id(&options.learner).map_err(invalid)?;
        self.home()?.store.snapshot()?.dossier(&options.learner)
    }
}
