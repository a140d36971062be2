//! What a home holds, and what in it is out of date.

use std::collections::BTreeMap;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::home::Home;
use super::{Engine, ModelInfo};
use crate::compute::DeviceChoice;
use crate::dataset::Task;
use crate::error::Result;
use crate::record::Kind;
use crate::store::{Counts, Feedback, Snapshot};

/// A model is due once this share of the events is new to it, or any is and it is this many days old.
const DUE_PERCENT: i64 = 10;
const DUE_DAYS: i64 = 7;

#[derive(Clone, Debug, Serialize)]
pub struct EngineStatus {
    pub home: String,
    pub device: DeviceChoice,
    pub threads: usize,
    /// Rises with each batch or import that changes anything, and with each activation.
    pub change: i64,
    pub counts: Counts,
    pub cursors: BTreeMap<String, String>,
    /// How long events are kept, unless for good.
    pub retention_days: Option<u32>,
    /// The active model of each task that has one.
    pub models: Vec<ModelInfo>,
    /// The tasks that should be trained now, each with why.
    pub training_due: BTreeMap<&'static str, String>,
    pub feedback: Vec<Feedback>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StaleOptions {
    pub task: Task,
    /// Those of the last answer. Without `change`, every list is stale.
    pub change: Option<i64>,
    pub time: Option<i64>,
}

/// Whose lists may differ from those made after the last such answer.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Stale {
    /// To pass to the next call.
    pub change: i64,
    pub time: i64,
    /// The model or the catalogue has changed, or a course has opened or closed.
    pub all: bool,
    /// Unless `all` are: those whose own records have changed, in the order of their ids.
    pub learners: Vec<String>,
}

impl Engine {
    pub fn status(&self) -> Result<EngineStatus> {
        let (_call, home) = (self.calls.enter()?, self.home()?);
        let cache = home.store.snapshot()?;
        let (mut models, mut training_due, mut feedback) =
            (Vec::new(), BTreeMap::new(), Vec::new());
        for &task in Task::value_variants() {
            models.extend(home.models(&cache, task)?.into_iter().filter(|model| model.active));
            training_due.extend(due(home, &cache, task)?.map(|why| (task.into(), why)));
            feedback.extend(cache.feedback(task.into())?);
        }
        Ok(EngineStatus {
            home: home.folder.display().to_string(),
            device: self.compute.choice,
            threads: self.compute.threads(),
            change: cache.change,
            counts: cache.counts()?,
            cursors: cache.cursors()?,
            retention_days: cache.retention_days()?,
            models,
            training_due,
            feedback,
        })
    }

    pub fn stale(&self, options: &StaleOptions) -> Result<Stale> {
        let _call = self.calls.enter()?;
        let (cache, time) =
            (self.home()?.store.snapshot()?, jiff::Timestamp::now().as_millisecond());
        let everyone = Stale { change: cache.change, time, all: true, learners: Vec::new() };
        // A counter from the future is that of a cache that has since been rebuilt.
        let Some(since) = options.change.filter(|&since| since <= cache.change) else {
            return Ok(everyone);
        };
        let activated = cache.activation(options.task.into())?.map_or(0, |active| active.1);
        if activated.max(cache.catalogue_change) > since
            || cache.opens_or_closes(options.time.unwrap_or(time), time)?
        {
            return Ok(everyone);
        }
        let learners = cache.learners_changed(since)?.into_iter().map(|row| row.id).collect();
        Ok(Stale { all: false, learners, ..everyone })
    }
}

pub(super) fn due(home: &Home, cache: &Snapshot, task: Task) -> Result<Option<String>> {
    let (active, kind) = (
        cache.active_model(task.into())?,
        if task == Task::Course { Kind::Enrolments } else { Kind::Activity },
    );
    let (new, all) =
        cache.events_since(kind, active.as_ref().map_or(0, |model| model.seen.arrival))?;
    let Some(active) = active else {
        return Ok((all > 0).then(|| "there are events, and no model yet".into()));
    };
    if let Err(error) = home.open_model(cache, task, active.version) {
        return Ok(Some(error.message));
    }
    if cache.erased_change()? > active.seen.change {
        return Ok(Some("the model has learned from records that have since been erased".into()));
    }
    let days = active.days_old();
    let is_due = new > 0 && (new * 100 >= all * DUE_PERCENT || days >= DUE_DAYS);
    Ok(is_due
        .then(|| format!("{new} of {all} events are new to the model, which is {days} days old")))
}
