//! The safe Rust interface, on which the C interface and the command are thin fronts.

mod calls;
mod models;
mod training;

use std::collections::BTreeMap;
use std::fs::DirBuilder;
use std::num::NonZeroUsize;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

pub use calls::ProgressCallback;
pub use models::ModelInfo;

use self::calls::Calls;
use self::models::Models;
use crate::compute::{Compute, DeviceChoice};
use crate::dataset::Task;
use crate::error::{Error, Result, Status};
use crate::import::{ImportOptions, ImportSummary, import};
use crate::models::MODEL_VERSION;
use crate::ops;
use crate::recommend::{Learners, Lists, Request};
use crate::store::{Batch, CACHE_VERSION, Counts, Store, Written};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EngineOptions {
    /// The folder of the cache and the models, on a local disk. It is created if need be.
    pub home: PathBuf,
    #[serde(default)]
    pub device: DeviceChoice,
    /// The most CPU threads; by default, one for each core.
    pub threads: Option<NonZeroUsize>,
}

/// What a home holds.
#[derive(Clone, Debug, Serialize)]
pub struct EngineStatus {
    pub home: String,
    pub device: DeviceChoice,
    pub threads: usize,
    /// Rises with each batch or import that changes anything.
    pub change: i64,
    pub counts: Counts,
    pub cursors: BTreeMap<String, String>,
    /// The active model of each task that has one.
    pub models: Vec<ModelInfo>,
}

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
    home: PathBuf,
    store: Store,
    models: Models,
    compute: Compute,
    calls: Calls,
}

impl Engine {
    pub fn open(options: &EngineOptions) -> Result<Self> {
        if options.home.as_os_str().is_empty() {
            return Err(Status::InvalidArgument.error("`home` is empty"));
        }
        let compute = Compute::new(options.device, options.threads)?;
        // The host may change its working folder later.
        let home = std::path::absolute(&options.home).map_err(Error::io(&options.home))?;
        let models = home.join("models");
        // Students' records are not for other users of the machine.
        DirBuilder::new().recursive(true).mode(0o770).create(&models).map_err(Error::io(&home))?;
        Ok(Self {
            store: Store::open(&home)?,
            models: Models::new(models),
            calls: Calls::default(),
            home,
            compute,
        })
    }

    /// Sets the callback of the calls that start from now on.
    pub fn set_progress(&self, callback: Option<ProgressCallback>) {
        self.calls.set_callback(callback);
    }

    /// Cancels the long calls that are running. Later calls are not affected.
    pub fn cancel(&self) {
        self.calls.cancel();
    }

    /// Cancels the running calls and waits for them. Later calls fail.
    pub fn close(&self) {
        self.calls.close();
    }

    /// Stores a batch whole or not at all. It is on disk when this returns.
    pub fn record(&self, batch: Batch) -> Result<Written> {
        let _call = self.calls.enter()?;
        self.store.record(batch)
    }

    /// Stores all the files' records or none, without blocking other writers for long.
    pub fn import(&self, options: &ImportOptions) -> Result<ImportSummary> {
        let call = self.calls.enter()?;
        import(&self.store, options, &|progress| call.report(progress))
    }

    /// Makes this engine serve a model file for its task instead of the home's active model, until
    /// it trains or loads another. The home does not change.
    pub fn load_model(&self, path: &Path) -> Result<()> {
        let _call = self.calls.enter()?;
        self.models.load(path)
    }

    /// Lists from the learners' records as they are now.
    pub fn recommend(&self, learners: Learners, request: &Request) -> Result<Lists> {
        let call = self.calls.enter()?;
        let cache = self.store.snapshot()?;
        let recommender = self.models.serving(&cache, request.task)?;
        recommender
            .recommend(&cache, learners, request, &self.compute, &|progress| call.report(progress))
    }

    pub fn status(&self) -> Result<EngineStatus> {
        let _call = self.calls.enter()?;
        let cache = self.store.snapshot()?;
        let models = Task::value_variants()
            .iter()
            .filter_map(|&task| self.models.active(&cache, task).transpose());
        Ok(EngineStatus {
            home: self.home.display().to_string(),
            device: self.compute.choice,
            threads: self.compute.threads,
            change: cache.change,
            counts: cache.counts()?,
            cursors: cache.cursors()?,
            models: models.collect::<Result<_>>()?,
        })
    }
}
