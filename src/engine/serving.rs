//! Lists, and keeping the model that makes them loaded.

use std::panic::AssertUnwindSafe;
use std::path::Path;
use std::sync::Arc;

use super::calls::Call;
use super::{Engine, LogLevel};
use crate::dataset::Task;
use crate::error::{Error, Result, Status};
use crate::models::{ModelFile, invalid};
use crate::recommend::{Learners, Lists, Provenance, Recommender, Request};
use crate::store::Snapshot;

/// What serves a task.
pub(super) struct Loaded {
    recommender: Arc<Recommender>,
    /// The home's active model when it was loaded, which is another one if that is damaged.
    active: Option<i64>,
}

impl Engine {
    /// Lists from the learners' records as they are now.
    pub fn recommend(&self, learners: Learners, request: &Request) -> Result<Lists> {
        let call = self.calls.enter()?;
        let (cache, recommender) = self.serving(&call, request.task)?;
        let report = |progress| call.report(progress);
        let recommend =
            || recommender.recommend(cache.as_ref(), learners, request, &self.compute, &report);
        if recommender.provenance != Provenance::Path {
            return recommend();
        }
        // Anybody can give a file the right checksum. Where its parts contradict each other, a
        // bounds check finds that out.
        let lists = std::panic::catch_unwind(AssertUnwindSafe(recommend));
        let lists =
            lists.unwrap_or_else(|_| Err(Error::internal("its parts do not fit each other")));
        lists.map_err(|error| if error.status == Status::Internal { invalid(error) } else { error })
    }

    /// Makes this engine serve a model file for its task instead of the home's active model, until
    /// it activates or loads another. The home does not change.
    pub fn load_model(&self, path: &Path) -> Result<()> {
        let _call = self.calls.enter()?;
        let file = ModelFile::read(path)?;
        let (task, cache) = (file.description.task, self.snapshot_if_any()?);
        let loaded = Recommender::new(file, Provenance::Path).and_then(|loaded| {
            loaded.prepare(cache.as_ref())?;
            Ok(loaded)
        });
        let recommender = loaded.map_err(|error| error.at(path.display()))?.into();
        self.loaded.lock().insert(task, Loaded { recommender, active: None });
        Ok(())
    }

    fn snapshot_if_any(&self) -> Result<Option<Snapshot<'_>>> {
        self.home.as_ref().map(|home| home.store.snapshot()).transpose()
    }

    fn serving(&self, call: &Call, task: Task) -> Result<(Option<Snapshot<'_>>, Arc<Recommender>)> {
        let mut tried = None;
        loop {
            let cache = self.snapshot_if_any()?;
            let active = cache.as_ref().map(|cache| cache.activation(task.into())).transpose()?;
            let active = active.flatten().map(|active| active.0);
            let fault = match self.recommender(cache.as_ref(), task, active) {
                Ok(recommender) => return Ok((cache, recommender)),
                Err(fault) => fault,
            };
            let (
                Some(snapshot),
                Some(version),
                Status::Io | Status::InvalidModel | Status::NewerFormat,
            ) = (&cache, active, fault.status)
            else {
                return Err(fault);
            };
            // Another model may have taken its place and pruned it since the snapshot began.
            if tried.replace(version) == Some(version) {
                let older = self.stand_in(call, snapshot, (task, version), fault)?;
                return Ok((cache, older));
            }
        }
    }

    /// The newest whole model that is older than the damaged active one.
    fn stand_in(
        &self,
        call: &Call,
        cache: &Snapshot,
        (task, active): (Task, i64),
        fault: Error,
    ) -> Result<Arc<Recommender>> {
        let (home, models) = (self.home()?, cache.models(task.into())?);
        let mut older = models.iter().rev().map(|row| row.version).filter(|&own| own < active);
        let Some((version, model)) =
            older.find_map(|own| Some((own, home.open_model(cache, task, own).ok()?)))
        else {
            return Err(fault.status.error(format!("{fault}; train again")));
        };
        let recommender = Arc::new(model);
        self.loaded
            .lock()
            .insert(task, Loaded { recommender: recommender.clone(), active: Some(active) });
        call.log(
            LogLevel::Warning,
            format_args!("{fault}; model {version} serves until the next training"),
        );
        Ok(recommender)
    }

    fn recommender(
        &self,
        cache: Option<&Snapshot>,
        task: Task,
        active: Option<i64>,
    ) -> Result<Arc<Recommender>> {
        let mut loaded = self.loaded.lock();
        let is_current = |loaded: &&Loaded| match loaded.recommender.provenance {
            Provenance::Path => true,
            // Reading a mapped file that has been cut short would kill the process.
            Provenance::Home { version, .. } => {
                let file = self
                    .home
                    .as_ref()
                    .and_then(|home| home.model_path(task, version).metadata().ok());
                loaded.active == active
                    && file.is_none_or(|file| Some(file.into()) == loaded.recommender.file.stamp)
            }
            Provenance::Stopgap { change, .. } => cache.is_some_and(|cache| cache.change == change),
        };
        if let Some(current) = loaded.get(&task).filter(is_current) {
            return Ok(current.recommender.clone());
        }
        loaded.remove(&task);
        let recommender = Arc::new(match (cache, active) {
            (Some(cache), Some(version)) => self.home()?.open_model(cache, task, version)?,
            (Some(cache), None) => Recommender::stopgap(cache, task)?,
            (None, _) => {
                let task: &str = task.into();
                return Err(Status::NoModel
                    .error(format!("this engine has no home, and no {task} model file")));
            }
        });
        loaded.insert(task, Loaded { recommender: recommender.clone(), active });
        Ok(recommender)
    }
}
