//! The safe Rust interface, on which the C interface and the command are thin fronts.

mod backup;
mod bench;
mod calls;
mod doctor;
mod home;
mod models;
mod privacy;
mod process;
mod report;
mod serving;
mod status;
mod training;

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

pub use backup::{BackupOptions, BackupSummary};
pub use bench::{BenchOptions, Timing};
pub use calls::{LogCallback, LogLevel, ProgressCallback};
pub use doctor::{Check, DoctorOptions, Verdict, doctor};
pub use home::ModelInfo;
pub use models::ModelAction;
pub use privacy::ExportOptions;
pub use process::{release_gpu, set_limits};
pub use status::{EngineStatus, Stale, StaleOptions};

use self::calls::Calls;
use self::home::Home;
use self::process::Running;
use self::serving::Loaded;
use crate::compute::{Compute, DeviceChoice};
use crate::dataset::Task;
use crate::error::{Result, Status};
use crate::import::{ImportOptions, ImportSummary, import};
use crate::models::MODEL_VERSION;
use crate::ops;
use crate::store::{Batch, CACHE_VERSION, Written};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct EngineOptions {
    /// The folder of the cache and the models, on a local disk. It is created if need be. Without
    /// one, the engine only serves histories that calls bring, from exported `model_files`.
    pub home: PathBuf,
    /// Loaded as by [`Engine::load_model`].
    pub model_files: Vec<PathBuf>,
    pub device: DeviceChoice,
    /// The most CPU threads; by default, one for each core.
    pub threads: Option<NonZeroUsize>,
}

/// Changes when a program built for an earlier library would break. It is in the SONAME.
pub const LMSREC_ABI_MAJOR: u32 = 1;
/// Rises when calls, fields or constants are added.
pub const LMSREC_ABI_MINOR: u32 = 0;

/// What this build of the library is.
#[derive(Clone, Debug, Serialize)]
pub struct BuildInfo {
    pub version: &'static str,
    pub cuda: bool,
    /// The vector instructions chosen for this machine.
    pub cpu: &'static str,
    pub sqlite: &'static str,
    pub cache_format: u32,
    pub model_format: u32,
}

pub fn build_info() -> BuildInfo {
    BuildInfo {
        version: env!("CARGO_PKG_VERSION"),
        cuda: ops::gpu::BUILT,
        cpu: ops::instruction_set(),
        sqlite: rusqlite::version(),
        cache_format: CACHE_VERSION,
        model_format: MODEL_VERSION,
    }
}

/// One home folder, open. Any number of threads may share an engine, and any number of engines and
/// processes on one machine may share a home.
pub struct Engine {
    home: Option<Home>,
    /// The model that last served each task.
    loaded: Mutex<HashMap<Task, Loaded>>,
    compute: Compute,
    calls: Calls,
}

impl Engine {
    pub fn open(options: &EngineOptions) -> Result<Self> {
        let _running = Running::new()?;
        let has_home = !options.home.as_os_str().is_empty();
        if !has_home && options.model_files.is_empty() {
            return Err(Status::InvalidArgument.error("`home` is empty, and so is `model_files`"));
        }
        let engine = Self {
            compute: Compute::new(options.device, options.threads)?,
            home: has_home.then(|| Home::open(&options.home)).transpose()?,
            loaded: Mutex::default(),
            calls: Calls::default(),
        };
        options.model_files.iter().try_for_each(|path| engine.load_model(path))?;
        Ok(engine)
    }

    fn home(&self) -> Result<&Home> {
        self.home
            .as_ref()
            .ok_or_else(|| Status::InvalidArgument.error("this call needs an engine with a `home`"))
    }

    /// Sets the callback of the calls that start from now on.
    pub fn set_progress(&self, callback: Option<ProgressCallback>) {
        self.calls.change(|state| state.progress = callback);
    }

    /// Sets the log of the calls that start from now on.
    pub fn set_log(&self, callback: Option<LogCallback>) {
        self.calls.change(|state| state.log = callback);
    }

    /// Cancels the long calls that are running. Later calls are not affected.
    pub fn cancel(&self) {
        self.calls.change(|state| state.cancellations += 1);
    }

    /// Cancels the running calls and waits for them. Later calls fail.
    pub fn close(&self) {
        self.calls.close();
    }

    /// Stores a batch whole or not at all. It is on disk when this returns.
    pub fn record(&self, batch: Batch) -> Result<Written> {
        let _call = self.calls.enter()?;
        self.home()?.store.record(batch)
    }

    /// Stores all the files' records or none, without blocking other writers for long.
    pub fn import(&self, options: &ImportOptions) -> Result<ImportSummary> {
        let call = self.calls.enter()?;
        let summary = import(&self.home()?.store, options, &|progress| call.report(progress))?;
        if !summary.dry_run {
            let Written { events, catalogue_rows, .. } = summary.written;
            call.log(
                LogLevel::Info,
                format_args!("imported {events} events and {catalogue_rows} catalogue rows"),
            );
        }
        Ok(summary)
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        // Where no call can run, closing the cache or ending the threads might never return.
        let (running, home) = (Running::new(), self.home.take());
        let held = (home, self.compute.take_threads(), std::mem::take(self.loaded.get_mut()));
        if running.is_ok() { drop(held) } else { std::mem::forget(held) }
    }
}
