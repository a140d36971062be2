//! A home folder: the cache, and the files of its models.

use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::dataset::Task;
use crate::error::{Error, Result, Status};
use crate::files;
use crate::models::ModelFile;
use crate::recommend::{Provenance, Recommender};
use crate::store::{ModelRow, Seen, Snapshot, Store};
use crate::train::Training;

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
        // Students' records are not for other users of the machine.
        let created = DirBuilder::new().recursive(true).mode(0o770).create(folder.join("models"));
        created.map_err(Error::io(&folder))?;
        Ok(Self { store: Store::open(&folder)?, folder })
    }

    pub fn model_path(&self, task: Task, version: i64) -> PathBuf {
        self.folder.join(format!("models/{}-{version}.safetensors", <&str>::from(task)))
    }

    fn catalogue_path(&self, task: Task, version: i64) -> PathBuf {
        self.model_path(task, version).with_extension("catalogue")
    }

    /// Oldest first.
    pub fn models(&self, cache: &Snapshot, task: Task) -> Result<Vec<ModelInfo>> {
        let active = cache.activation(task.into())?.map(|active| active.0);
        let rows = cache.models(task.into())?;
        rows.iter().map(|row| self.info(task, row, Some(row.version) == active)).collect()
    }

    fn info(&self, task: Task, row: &ModelRow, active: bool) -> Result<ModelInfo> {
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

    pub fn open_model(&self, task: Task, version: i64) -> Result<Recommender> {
        let (path, catalogue) =
            (self.model_path(task, version), self.catalogue_path(task, version));
        let opened =
            Recommender::new(ModelFile::map(&path)?, Provenance::Home { version, catalogue });
        opened.map_err(|error| error.at(path.display()))
    }

    /// Stores a model, and makes it the active one.
    pub fn publish(
        &self,
        file: &ModelFile,
        training: &Training,
        (trained_at, seen): (i64, Seen),
    ) -> Result<ModelInfo> {
        let task = file.description.task;
        let written = files::written_beside(&self.model_path(task, 0), &file.to_bytes()?)?;
        check(written.path())?;
        let summary = serde_json::to_string(training).map_err(Error::internal)?;
        let row = ModelRow { version: 0, trained_at, seen, summary };
        let place = |version| files::rename(written, &self.model_path(task, version));
        self.info(task, &self.store.add_model(task.into(), row, place)?, true)
    }

    pub fn activate(&self, task: Task, version: i64) -> Result<()> {
        check(&self.model_path(task, version))?;
        self.store.activate(version)
    }

    /// Gives the versions that were removed. A process that has one open keeps it until it moves on.
    pub fn prune(&self, task: Task, keep: u32) -> Result<Vec<i64>> {
        let versions = self.store.prune_models(task.into(), keep)?;
        let paths =
            versions.iter().flat_map(|&n| [self.model_path(task, n), self.catalogue_path(task, n)]);
        for path in paths {
            match std::fs::remove_file(&path) {
                Err(error) if error.kind() != std::io::ErrorKind::NotFound => {
                    return Err(Error::io(&path)(error));
                }
                _ => {}
            }
        }
        Ok(versions)
    }
}

/// Fails unless the file is whole, and can serve.
pub(super) fn check(path: &Path) -> Result<()> {
    let model = ModelFile::read(path)?.on_device(&candle_core::Device::Cpu);
    model.map(drop).map_err(|error| error.at(path.display()))
}
