//! Lists, and keeping the model that makes them loaded.

use std::path::Path;
use std::sync::Arc;

use super::Engine;
use crate::dataset::Task;
use crate::error::{Result, Status};
use crate::models::ModelFile;
use crate::recommend::{Learners, Lists, Provenance, Recommender, Request};
use crate::store::Snapshot;

impl Engine {
    /// Lists from the learners' records as they are now.
    pub fn recommend(&self, learners: Learners, request: &Request) -> Result<Lists> {
        let call = self.calls.enter()?;
        let (cache, recommender) = self.serving(request.task)?;
        let report = |progress| call.report(progress);
        recommender.recommend(cache.as_ref(), learners, request, &self.compute, &report)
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
        self.loaded.lock().insert(task, loaded.map_err(|error| error.at(path.display()))?.into());
        Ok(())
    }

    fn snapshot_if_any(&self) -> Result<Option<Snapshot<'_>>> {
        self.home.as_ref().map(|home| home.store.snapshot()).transpose()
    }

    fn serving(&self, task: Task) -> Result<(Option<Snapshot<'_>>, Arc<Recommender>)> {
        let mut tried = None;
        loop {
            let cache = self.snapshot_if_any()?;
            let active =
                cache.as_ref().map(|cache| cache.activation(task.into())).transpose()?.flatten();
            match self.recommender(cache.as_ref(), task, active.map(|active| active.0)) {
                Ok(recommender) => return Ok((cache, recommender)),
                // Another model may have taken its place and pruned it since the snapshot began.
                Err(error)
                    if error.status == Status::Io && tried.replace(active) != Some(active) => {}
                Err(error) => return Err(error),
            }
        }
    }

    fn recommender(
        &self,
        cache: Option<&Snapshot>,
        task: Task,
        active: Option<i64>,
    ) -> Result<Arc<Recommender>> {
        let mut loaded = self.loaded.lock();
        let is_current = |loaded: &&Arc<Recommender>| match loaded.provenance {
            Provenance::Path => true,
            Provenance::Home { version, .. } => Some(version) == active,
            Provenance::Stopgap { change, .. } => cache.is_some_and(|cache| cache.change == change),
        };
        if let Some(current) = loaded.get(&task).filter(is_current) {
            return Ok(current.clone());
        }
        let recommender = Arc::new(match (cache, active) {
            (_, Some(version)) => self.home()?.open_model(task, version)?,
            (Some(cache), None) => Recommender::stopgap(cache, task)?,
            (None, None) => {
                let task: &str = task.into();
                return Err(Status::NoModel
                    .error(format!("this engine has no home, and no {task} model file")));
            }
        });
        loaded.insert(task, recommender.clone());
        Ok(recommender)
    }
}
