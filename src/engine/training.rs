//! The calls that learn from the cache. Each lets go of it once it has been read, so that the
//! write-ahead log can shrink meanwhile.

use std::time::Instant;

use super::{Engine, ModelInfo};
use crate::dataset::{Dataset, Task};
use crate::error::{Result, Status};
use crate::eval::{EvaluateOptions, Evaluation, TuneOptions, Tuning, evaluate, tune};
use crate::models::ModelFile;
use crate::store::{ModelRow, Snapshot};
use crate::train::{Active, Changes, ModelChoice, Recipe, Run, TrainOptions, deadline};

impl Engine {
    /// Trains a model on the cache, and makes it the active one. A task has one run at a time.
    pub fn train(&self, options: &TrainOptions) -> Result<ModelInfo> {
        let (start, call) = (Instant::now(), self.calls.enter()?);
        let TrainOptions { task, model, seed, .. } = *options;
        let report = |progress| call.report(progress);
        let task_name: &str = task.into();
        let busy =
            || Status::Busy.error(format!("the task `{task_name}` is being trained already"));
        let _lock = self.home()?.store.try_lock(&format!("train-{task_name}"))?.ok_or_else(busy)?;
        let (deadline, cache) = (deadline(options.budget)?, self.home()?.store.snapshot()?);
        let recipe =
            Recipe::new(task, model, seed, &tuned(&cache, task, model, &options.settings)?)?;
        let run = Run::new(&self.compute, &report, deadline)?;
        let data = Dataset::read(&cache, task, &report)?;
        let seen = cache.seen();
        let stale = cache.active_model(task_name)?.filter(|row| row.seen.arrival < seen.arrival);
        // A damaged active model must not stand in the way of the one that replaces it.
        let active = stale.and_then(|row| self.rival(&row, &cache, &data).ok());
        drop(cache);
        let (file, mut training) = recipe.train(&data, &Run { active: active.as_ref(), ..run })?;
        training.seconds = start.elapsed().as_secs_f64();
        let now = jiff::Timestamp::now().as_millisecond();
        self.home()?.publish(&file, &training, (now, seen)).inspect(|model| self.adopt(model))
    }

    fn rival(&self, row: &ModelRow, cache: &Snapshot, data: &Dataset) -> Result<Active> {
        let file = ModelFile::read(&self.home()?.model_path(data.task, row.version))?;
        Active::new((row.version, row.seen.arrival, &file), cache, data)
    }

    /// Trains models on the earlier events and scores them on the later ones. The home does not change.
    pub fn evaluate(&self, options: &EvaluateOptions) -> Result<Evaluation> {
        let (call, task) = (self.calls.enter()?, options.task);
        let (report, cache) = (|progress| call.report(progress), self.home()?.store.snapshot()?);
        let recipes = options.recipes(|model| tuned(&cache, task, model, &options.settings))?;
        let (run, data) =
            (Run::new(&self.compute, &report, None)?, Dataset::read(&cache, task, &report)?);
        drop(cache);
        evaluate(&data, &recipes, options, &run)
    }

    /// Searches for better settings of `auto`, and stores them for later training runs.
    pub fn tune(&self, options: &TuneOptions) -> Result<Tuning> {
        let call = self.calls.enter()?;
        let report = |progress| call.report(progress);
        let run = Run::new(&self.compute, &report, deadline(options.budget)?)?;
        let data = Dataset::read(&self.home()?.store.snapshot()?, options.task, &report)?;
        let tuning = tune(&data, options, &run)?;
        self.home()?
            .store
            .set_tuning(options.task.into(), &serde_json::json!(tuning.settings).to_string())?;
        Ok(tuning)
    }
}

/// The host's own changes, over those that `tune` found for `auto`.
fn tuned(cache: &Snapshot, task: Task, model: ModelChoice, own: &Changes) -> Result<Changes> {
    let stored = cache.tuning(task.into())?.filter(|_| model == ModelChoice::Auto);
    let mut changes: Changes = serde_json::from_str(stored.as_deref().unwrap_or("{}"))
        .map_err(|error| Status::Cache.error(format!("the tuned settings: {error}")))?;
    changes.extend(own.clone());
    Ok(changes)
}
