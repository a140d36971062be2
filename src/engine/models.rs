//! Managing a home's models.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::{Engine, ModelInfo};
use crate::dataset::Task;
use crate::error::{Error, Result, Status};
use crate::files;
use crate::models::{ModelFile, invalid};
use crate::recommend::CATALOGUE;
use crate::train::Training;

/// The part of an exported model that holds its [`Origin`], as JSON.
const ORIGIN: &str = "origin";

#[derive(Serialize, Deserialize)]
struct Origin {
    trained_at: i64,
    training: Training,
}

/// Something to do with the models of a home.
#[derive(Clone, Debug, Deserialize, clap::Subcommand)]
#[serde(tag = "action", rename_all = "lowercase", deny_unknown_fields)]
pub enum ModelAction {
    /// List the models
    List {},
    /// Check a model's file, and make it the active one for its task
    Activate { version: i64 },
    /// Activate the newest model that is older than the active one
    Rollback {
        #[arg(long, default_value = "course")]
        #[serde(default)]
        task: Task,
    },
    /// Write the active model and the current catalogue to one file, for another node
    Export {
        path: PathBuf,
        #[arg(long, default_value = "course")]
        #[serde(default)]
        task: Task,
    },
    /// Check an exported model, store it, and make it the active one for its task
    Import { path: PathBuf },
    /// Remove each task's models, but for the active one and the newest others
    Prune {
        /// How many others stay
        #[arg(long, value_name = "N", default_value_t = KEEP)]
        #[serde(default = "keep")]
        keep: u32,
    },
}

/// The models that stay beside the active one when a new one has been trained.
pub(super) const KEEP: u32 = 2;

fn keep() -> u32 {
    KEEP
}

impl Engine {
    /// Does that, and gives all of the home's models afterwards, by task and oldest first.
    pub fn models(&self, action: &ModelAction) -> Result<Vec<ModelInfo>> {
        let _call = self.calls.enter()?;
        let (home, before) = (self.home()?, self.all_models()?);
        let missing = |what: String| Status::NoModel.error(format!("there is no {what}"));
        let active = |task: Task| {
            let found = before.iter().find(|model| model.task == task && model.active);
            found.ok_or_else(|| {
                missing(format!("{} model yet; train one first", <&str>::from(task)))
            })
        };
        match *action {
            ModelAction::List {} => {}
            ModelAction::Activate { version } => {
                let found = before.iter().find(|model| model.version == version);
                self.activate(found.ok_or_else(|| missing(format!("model {version}")))?)?;
            }
            ModelAction::Rollback { task } => {
                let version = active(task)?.version;
                let older =
                    before.iter().rfind(|model| model.task == task && model.version < version);
                self.activate(
                    older.ok_or_else(|| missing(format!("model of that task before {version}")))?,
                )?;
            }
            ModelAction::Export { ref path, task } => self.export(active(task)?, path)?,
            ModelAction::Import { ref path } => self.import_model(path)?,
            ModelAction::Prune { keep } => {
                Task::value_variants().iter().try_for_each(|&task| home.prune(task, keep))?;
            }
        }
        self.all_models()
    }

    fn all_models(&self) -> Result<Vec<ModelInfo>> {
        let home = self.home()?;
        let cache = home.store.snapshot()?;
        let of_tasks = Task::value_variants().iter().map(|&task| home.models(&cache, task));
        Ok(of_tasks.collect::<Result<Vec<_>>>()?.concat())
    }

    fn activate(&self, model: &ModelInfo) -> Result<()> {
        self.home()?.activate(model.task, model.version)?;
        self.adopt(model);
        Ok(())
    }

    /// Switches to a model that has just been activated, and saves its catalogue for other processes.
    pub(super) fn adopt(&self, model: &ModelInfo) {
        self.loaded.lock().remove(&model.task);
        let prepare = || {
            let home = self.home()?;
            home.open_model(&home.store.snapshot()?, model.task, model.version)
        };
        // The model is active either way, and the first list will try again.
        _ = prepare();
    }

    fn export(&self, model: &ModelInfo, path: &Path) -> Result<()> {
        let home = self.home()?;
        home.check_output(path)?;
        let cache = home.store.snapshot()?;
        let loaded = home.open_model(&cache, model.task, model.version)?;
        // A new checksum must not vouch for a damaged file.
        loaded.file.verify().map_err(|error| error.at(&model.path))?;
        let mut file = loaded.with_catalogue(&cache)?;
        file.parts.remove_resumable();
        let origin = Origin { trained_at: model.trained_at, training: model.training.clone() };
        file.parts.insert_bytes(ORIGIN, serde_json::to_vec(&origin).map_err(Error::internal)?);
        files::write(path, &file.to_bytes()?)
    }

    fn import_model(&self, path: &Path) -> Result<()> {
        let (home, mut file) = (self.home()?, ModelFile::read(path)?);
        let not_exported = || {
            Status::InvalidModel
                .error(format!("{}: not an exported model; export it first", path.display()))
        };
        let origin = file.parts.remove(ORIGIN).ok_or_else(not_exported)?;
        let Origin { trained_at, training } = serde_json::from_slice(&origin).map_err(invalid)?;
        file.parts.remove(CATALOGUE);
        // It may have seen any of this cache's events.
        let seen = home.store.snapshot()?.seen();
        self.adopt(&home.publish(&file, &training, (trained_at, seen))?);
        Ok(())
    }
}
