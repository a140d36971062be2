//! A home folder: the cache, and the files of its models.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::ValueEnum;
use serde::Serialize;
use tempfile::NamedTempFile;

use crate::dataset::Task;
use crate::error::{Error, Result, Status};
use crate::files::{self, UNFINISHED};
use crate::models::ModelFile;
use crate::recommend::{Provenance, Recommender};
use crate::store::{Lock, ModelRow, Seen, Snapshot, Store};
use crate::train::Training;

/// The ending of a model's saved catalogue.
const CATALOGUE: &str = "catalogue";
/// An unfinished file of this age has been left by a process that was killed.
const ABANDONED: Duration = Duration::from_mins(10);

/// A model in an engine's home.
#[derive(Clone, Debug, Serialize)]
pub struct ModelInfo {
    pub task: Task,
    pub version: i64,
    pub active: bool,
    pub path: String,
    /// Milliseconds since 1970.
    pub trained_at: i64,
    /// The cache's change counter when training read it, or when it was imported.
    pub change: i64,
    #[serde(flatten)]
    pub training: Training,
}

pub(super) struct Home {
    pub folder: PathBuf,
    pub store: Store,
}

impl Home {
    pub fn open(folder: &Path) -> Result<Self> {
        // The host may change its working folder later.
        let folder = std::path::absolute(folder).map_err(Error::io(folder))?;
        files::create_folder(&folder)?;
        let store = Store::open(&folder)?;
        files::create_folder(&folder.join("models"))?;
        Ok(Self { store, folder })
    }

    /// Fails if a file that a host wants written could replace one of this home's.
    pub fn check_output(&self, path: &Path) -> Result<()> {
        let real = |path: &Path| path.canonicalize().ok();
        if real(path).zip(real(&self.folder)).is_some_and(|(path, home)| {
            path.starts_with(home.join("models"))
                || path.starts_with(home) && path.extension().is_some_and(|end| end == "lock")
        }) {
            let why = "is a file of this home; write to another path";
            return Err(Status::InvalidArgument.error(why).at(path.display()));
        }
        files::refuse_cache(path)
    }

    pub fn lock_training(&self, task: Task) -> Result<Lock> {
        let task: &str = task.into();
        let busy = || Status::Busy.error(format!("the task `{task}` is being trained already"));
        self.store.try_lock(&format!("train-{task}"))?.ok_or_else(busy)
    }

    /// The folder of the copies of the cache that a restore or a benchmark works on.
    pub fn copies(&self) -> PathBuf {
        self.folder.join(".copies")
    }

    pub fn model_path(&self, task: Task, version: i64) -> PathBuf {
        self.folder.join(format!("models/{}-{version}.safetensors", <&str>::from(task)))
    }

    /// Oldest first.
    pub fn models(&self, cache: &Snapshot, task: Task) -> Result<Vec<ModelInfo>> {
        let active = cache.activation(task.into())?.map(|active| active.0);
        let rows = cache.models(task.into())?;
        rows.iter().map(|row| self.info(task, row, Some(row.version) == active)).collect()
    }

    pub fn info(&self, task: Task, row: &ModelRow, active: bool) -> Result<ModelInfo> {
        let ModelRow { version, trained_at, seen: Seen { change, .. }, ref summary } = *row;
        let unreadable =
            |error| Status::Cache.error(format!("the summary of model {version}: {error}"));
        let (path, training) =
            (self.model_path(task, version), serde_json::from_str(summary).map_err(unreadable)?);
        Ok(ModelInfo {
            task,
            version,
            active,
            path: path.display().to_string(),
            trained_at,
            change,
            training,
        })
    }

    /// The file is read whole and checked only if it has been touched since it last was.
    pub fn open_model(&self, cache: &Snapshot, task: Task, version: i64) -> Result<Recommender> {
        let path = self.model_path(task, version);
        let provenance = Provenance::Home { version, catalogue: path.with_extension(CATALOGUE) };
        let opened = Recommender::new(ModelFile::map(&path)?, provenance);
        let prepared = opened.and_then(|model| model.prepare(Some(cache)).map(|()| model));
        prepared.map_err(|error| error.at(path.display()))
    }

    /// Writes and checks a file that can be renamed to a model's.
    pub fn write_model(&self, file: &ModelFile) -> Result<NamedTempFile> {
        let written =
            files::written_beside(&self.model_path(file.description.task, 0), &file.to_bytes()?)?;
        check(written.path()).map(|()| written)
    }

    /// Stores a model, and makes it the active one.
    pub fn publish(
        &self,
        file: &ModelFile,
        training: &Training,
        (trained_at, seen): (i64, Seen),
    ) -> Result<ModelInfo> {
        let (task, written) = (file.description.task, self.write_model(file)?);
        let summary = serde_json::to_string(training).map_err(Error::internal)?;
        let row = ModelRow { version: 0, trained_at, seen, summary };
        let place = |version| files::rename(written, &self.model_path(task, version));
        self.info(task, &self.store.add_model(task.into(), row, place)?, true)
    }

    pub fn activate(&self, task: Task, version: i64) -> Result<()> {
        check(&self.model_path(task, version))?;
        self.store.activate(version)
    }

    /// A process that has a removed model open keeps it until it moves on.
    pub fn prune(&self, task: Task, keep: u32) -> Result<()> {
        self.store.prune_models(task.into(), keep)?;
        self.sweep()
    }

    /// Removes the files of models that are not listed, and what killed processes have left.
    pub fn sweep(&self) -> Result<()> {
        let (cache, mut listed) = (self.store.snapshot()?, Vec::new());
        for &task in Task::value_variants() {
            listed.extend(cache.models(task.into())?.iter().map(|row| row.version));
        }
        // A later version is about to be listed.
        let last = cache.last_version()?;
        self.remove_files(|name, path| {
            let age = || path.metadata().ok()?.modified().ok()?.elapsed().ok();
            let version = name.split_once('-').and_then(|(task, rest)| {
                Task::from_str(task, false).ok().and(rest.split('.').next()?.parse().ok())
            });
            name.ends_with(UNFINISHED) && age().is_some_and(|age| age > ABANDONED)
                || version.is_some_and(|version| version <= last && !listed.contains(&version))
        })
    }

    /// Removes every file but the cache that may hold somebody's id.
    pub fn remove_copies(&self, _: &Lock) -> Result<()> {
        files::remove(&self.copies())?;
        let unfinished = format!(".{CATALOGUE}-");
        self.remove_files(|name, _| name.ends_with(CATALOGUE) || name.starts_with(&unfinished))
    }

    fn remove_files(&self, unwanted: impl Fn(&str, &Path) -> bool) -> Result<()> {
        let folder = self.folder.join("models");
        for entry in folder.read_dir().map_err(Error::io(&folder))? {
            let entry = entry.map_err(Error::io(&folder))?;
            if unwanted(&entry.file_name().to_string_lossy(), &entry.path()) {
                files::remove(&entry.path())?;
            }
        }
        Ok(())
    }
}

/// Fails unless the file is whole, and can serve.
pub(super) fn check(path: &Path) -> Result<()> {
    let model = ModelFile::read(path)?.on_device(&candle_core::Device::Cpu);
    model.map(drop).map_err(|error| error.at(path.display()))
}
