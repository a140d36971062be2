//! Backing a home up into one file, and restoring it, while it is in use.

use std::path::PathBuf;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::{Engine, LogLevel};
use crate::dataset::Task;
use crate::error::Result;
use crate::files;
use crate::models::ModelFile;
use crate::store::{Counts, Erased, Store};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BackupOptions {
    pub path: PathBuf,
}

/// What a backup holds, or a home once it has been restored.
#[derive(Clone, Debug, Serialize)]
pub struct BackupSummary {
    pub counts: Counts,
    pub models: usize,
    /// What a restore has left out, since it was erased after the backup was made.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub erased: Option<Erased>,
}

impl Engine {
    /// Writes the cache as it is at one moment, with the active models. Nobody waits for it.
    pub fn backup(&self, BackupOptions { path }: &BackupOptions) -> Result<BackupSummary> {
        let (call, home) = (self.calls.enter()?, self.home()?);
        home.check_output(path)?;
        let (cache, mut models) = (home.store.snapshot()?, Vec::new());
        for &task in Task::value_variants() {
            let Some(row) = cache.active_model(task.into())? else { continue };
            match ModelFile::read(&home.model_path(task, row.version)) {
                Ok(file) => models.push((row.version, file.to_bytes()?)),
                // A model can be trained again, and the records cannot.
                Err(error) => {
                    call.log(LogLevel::Warning, format_args!("the backup lacks a model: {error}"))
                }
            }
        }
        cache.back_up(path, &models, &|progress| call.report(progress))?;
        Ok(BackupSummary { counts: cache.counts()?, models: models.len(), erased: None })
    }

    /// Replaces the home's records and models with a backup's, at one moment or not at all. What has
    /// been erased from this home stays erased.
    pub fn restore(&self, BackupOptions { path }: &BackupOptions) -> Result<BackupSummary> {
        let (call, home) = (self.calls.enter()?, self.home()?);
        call.refuse_in_callback()?;
        let training = Task::value_variants().iter().map(|&task| home.lock_training(task));
        let training = training.collect::<Result<Vec<_>>>()?;
        let (lock, folder) =
            (home.store.lock_records(|| call.wait())?, home.copies().join("restore"));
        let restore = || {
            files::remove(&folder)?;
            files::create_folder(&home.copies()).and_then(|()| files::create_folder(&folder))?;
            let backup = Store::from_backup(path, &folder, &|progress| call.report(progress))?;
            home.store.restore(&lock, &backup, |version, bytes| {
                let file = ModelFile::checked(bytes).map_err(|error| error.at(path.display()))?;
                home.write_model(&file).and_then(|written| {
                    files::rename(written, &home.model_path(file.description.task, version))
                })
            })
        };
        let erased = restore();
        // What a failure here leaves behind, the next erasure removes.
        _ = home.remove_copies(&lock).and_then(|()| home.sweep());
        drop((lock, training));
        let (erased, cache) = (Some(erased?), home.store.snapshot()?);
        let models =
            Task::value_variants().iter().map(|&task| Ok(cache.models(task.into())?.len()));
        let summary =
            BackupSummary { counts: cache.counts()?, models: models.sum::<Result<_>>()?, erased };
        drop(cache);
        call.log(LogLevel::Info, format_args!("restored {}", path.display()));
        Ok(summary)
    }
}
