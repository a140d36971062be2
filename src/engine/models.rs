//! The models of one home: publishing a new one, and keeping the serving one loaded.

use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use serde::Serialize;

use crate::dataset::Task;
use crate::error::{Error, Result, Status};
use crate::models::ModelFile;
use crate::recommend::Recommender;
use crate::store::{ModelRow, Seen, Snapshot, Store};
use crate::train::Training;

/// A model in an engine's home.
#[derive(Clone, Debug, Serialize)]
pub struct ModelInfo {
    pub task: Task,
    pub version: i64,
    pub path: String,
    /// Milliseconds since 1970.
    pub trained_at: i64,
    /// The cache's change counter when training read it.
    pub change: i64,
    #[serde(flatten)]
    pub training: Training,
}

pub(super) struct Models {
    folder: PathBuf,
    /// The model that last served each task. One without a version was loaded by path, and stays.
    serving: Mutex<HashMap<Task, Arc<Recommender>>>,
}

impl Models {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, serving: Mutex::default() }
    }

    pub fn path(&self, task: Task, version: i64) -> PathBuf {
        self.folder.join(format!("{}-{version}.safetensors", <&str>::from(task)))
    }

    fn info(&self, task: Task, row: &ModelRow) -> Result<ModelInfo> {
        let ModelRow { version, trained_at, seen: Seen { change, .. }, ref summary } = *row;
        let unreadable =
            |error| Status::Cache.error(format!("the summary of model {version}: {error}"));
        let (path, training) =
            (self.path(task, version), serde_json::from_str(summary).map_err(unreadable)?);
        Ok(ModelInfo {
            task,
            version,
            path: path.display().to_string(),
            trained_at,
            change,
            training,
        })
    }

    pub fn active(&self, cache: &Snapshot, task: Task) -> Result<Option<ModelInfo>> {
        cache.active_model(task.into())?.map(|row| self.info(task, &row)).transpose()
    }

    /// Stores a model that was trained on the cache as it was at `seen`, and makes it the active one.
    pub fn publish(
        &self,
        store: &Store,
        file: &ModelFile,
        training: &Training,
        seen: Seen,
    ) -> Result<ModelInfo> {
        let written = file.write(&self.folder)?;
        let summary = serde_json::to_string(training)
            .map_err(|error| Status::Internal.error(error.to_string()))?;
        let row = store.activate(file.task.into(), seen, summary, |version| {
            let path = self.path(file.task, version);
            written.persist(&path).map_err(|error| Error::io(&path)(error.error))?;
            File::open(&self.folder)
                .and_then(|folder| folder.sync_all())
                .map_err(Error::io(&self.folder))
        })?;
        self.serving.lock().remove(&file.task);
        self.info(file.task, &row)
    }

    pub fn load(&self, path: &Path) -> Result<()> {
        let recommender = read(path, None)?;
        self.serving.lock().insert(recommender.file.task, recommender);
        Ok(())
    }

    pub fn serving(&self, cache: &Snapshot, task: Task) -> Result<Arc<Recommender>> {
        let task_name: &str = task.into();
        let active = cache.active_model(task_name)?.map(|row| row.version);
        let mut serving = self.serving.lock();
        match (serving.get(&task), active) {
            (Some(serving), _) if serving.version.is_none() || serving.version == active => {
                Ok(serving.clone())
            }
            (_, Some(version)) => {
                let recommender = read(&self.path(task, version), active)?;
                serving.insert(task, recommender.clone());
                Ok(recommender)
            }
            (_, None) => Err(Status::NoModel
                .error(format!("there is no {task_name} model yet; train one first"))),
        }
    }
}

fn read(path: &Path, version: Option<i64>) -> Result<Arc<Recommender>> {
    let recommender = Recommender::new(ModelFile::read(path)?, version);
    Ok(Arc::new(recommender.map_err(|error| error.at(path.display()))?))
}
