//! The calls that learn from the cache. Each lets go of it once it has been read, so that the
//! write-ahead log can shrink meanwhile.

use std::time::Instant;

use super::calls::Call;
use super::models::KEEP;
use super::{Engine, LogLevel, ModelInfo};
use crate::compute::Admission;
use crate::dataset::{Dataset, Task};
use crate::error::{Result, Status};
use crate::eval::{EvaluateOptions, Evaluation, TuneOptions, Tuning, evaluate, tune};
use crate::models::ModelFile;
use crate::record::Usage;
use crate::store::{ModelRow, Snapshot};
use crate::train::{Active, Changes, Demand, ModelChoice, Recipe, Run, TrainOptions, deadline};

/// One task's data, with the memory that has been set aside for learning from it.
pub(super) struct Admitted {
    pub data: Dataset,
    /// What was left out for want of memory.
    note: Option<String>,
    _admission: Admission,
}

impl Engine {
    /// Waits for room, and reads as much of the data as fits. The work holds `copies` of it.
    pub(super) fn admit(
        &self,
        call: &Call,
        task: Task,
        copies: u64,
    ) -> Result<(Snapshot<'_>, Admitted)> {
        let (store, report) = (&self.home()?.store, |progress| call.report(progress));
        let demand = Demand::of(task, &store.snapshot()?.counts()?, copies);
        let admission = Admission::new(demand.bytes(), || call.wait())?;
        let (most, cache) = (demand.contacts_within(admission.allowed)?, store.snapshot()?);
        let learners = match most as u64 >= demand.events {
            true => cache.learners()?,
            false => cache.newest_learners(i64::MAX)?,
        };
        let data = Dataset::of_learners(&cache, (&learners, most), task, &report)?;
        let note = (data.contacts() >= most).then(|| {
            let (count, mb) = (data.studies.len(), admission.allowed >> 20);
            format!(
                "only {count} of {} learners were learned from, to stay within {mb} MB of memory",
                learners.len()
            )
        });
        note.iter().for_each(|note| call.log(LogLevel::Warning, note));
        Ok((cache, Admitted { data, note, _admission: admission }))
    }

    /// Trains a model on the cache, and makes it the active one. A task has one run at a time.
    pub fn train(&self, options: &TrainOptions) -> Result<ModelInfo> {
        let (start, call, home) = (Instant::now(), self.calls.enter()?, self.home()?);
        let TrainOptions { task, model, seed, .. } = *options;
        let report = |progress| call.report(progress);
        let (lock, deadline) = (home.lock_training(task)?, deadline(options.budget)?);
        let changes = tuned(&home.store.snapshot()?, task, model, &options.settings)?;
        let recipe = Recipe::new(task, model, seed, &changes)?;
        let run = Run::new(&self.compute, &report, deadline)?;
        self.expire(&call)?;
        let (cache, Admitted { data, note, _admission }) = self.admit(&call, task, 1)?;
        let seen = cache.seen();
        let stale = cache.active_model(task.into())?.filter(|row| row.seen.arrival < seen.arrival);
        // A damaged active model must not stand in the way of the one that replaces it.
        let active = stale.and_then(|row| self.rival(&row, &cache, &data, options.fresh).ok());
        drop(cache);
        let (file, mut training) = recipe.train(&data, &Run { active: active.as_ref(), ..run })?;
        drop((data, active));
        training.findings.notes.extend(note);
        training.seconds = start.elapsed().as_secs_f64();
        let now = jiff::Timestamp::now().as_millisecond();
        let model = home.publish(&file, &training, (now, seen))?;
        self.adopt(&model);
        let pruned = home.prune(task, KEEP);
        drop(lock);
        if let Err(error) = pruned {
            call.log(LogLevel::Warning, format_args!("old models were not pruned: {error}"));
        }
        let (task, seconds) = (<&str>::from(task), training.seconds);
        call.log(
            LogLevel::Info,
            format_args!("trained {task} model {} in {seconds:.1} s", model.version),
        );
        Ok(model)
    }

    fn rival(
        &self,
        row: &ModelRow,
        cache: &Snapshot,
        data: &Dataset,
        fresh: bool,
    ) -> Result<Active> {
        let (home, task) = (self.home()?, data.task);
        let model = (
            ModelFile::read(&home.model_path(task, row.version))?,
            home.info(task, row, true)?.training,
        );
        let mut active = Active::new((row.version, row.seen.arrival), model, cache, data)?;
        // Only a run from scratch forgets those who have been erased, or have opted out.
        let changed = cache.learners_changed(row.seen.change)?;
        let has_opt_out = changed.iter().any(|learner| learner.usage == Usage::None);
        active.may_update = !fresh && !has_opt_out && cache.erased_change()? <= row.seen.change;
        Ok(active)
    }

    /// Trains models on the earlier events and scores them on the later ones. The home does not change.
    pub fn evaluate(&self, options: &EvaluateOptions) -> Result<Evaluation> {
        let (call, task) = (self.calls.enter()?, options.task);
        let (report, store) = (|progress| call.report(progress), &self.home()?.store);
        let recipes =
            options.recipes(|model| tuned(&store.snapshot()?, task, model, &options.settings))?;
        let run = Run::new(&self.compute, &report, None)?;
        let admitted = self.admit(&call, task, 2)?.1;
        evaluate(&admitted.data, &recipes, options, &run)
    }

    /// Searches for better settings of `auto`, and stores them for later training runs.
    pub fn tune(&self, options: &TuneOptions) -> Result<Tuning> {
        let call = self.calls.enter()?;
        let report = |progress| call.report(progress);
        let run = Run::new(&self.compute, &report, deadline(options.budget)?)?;
        let admitted = self.admit(&call, options.task, 1)?.1;
        let tuning = tune(&admitted.data, options, &run)?;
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
