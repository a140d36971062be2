//! What serves a task that has no model yet: counts that take a moment, and the catalogue.

use super::Basis;
use crate::dataset::{Dataset, Study, Task, Trails};
use crate::error::Result;
use crate::models::counts::{Counts, Settings};
use crate::models::ensemble::{Config, Voice};
use crate::models::{ModelFile, Named, Network};
use crate::store::Snapshot;

/// It is counted again after each change, so it reads only the newest learners.
const LEARNERS: i64 = 2000;
const CONTACTS: usize = 100_000;
const VOICES: [(Voice, f32); 8] = [
    (Voice::Syllabus, 1.0),
    (Voice::Next, 0.7),
    (Voice::Soon, 0.7),
    (Voice::Unfinished, 0.25),
    (Voice::Group, 0.25),
    (Voice::Assigned, 0.25),
    (Voice::Content, 0.15),
    (Voice::Popular, 0.1),
];

pub(super) fn model(cache: &Snapshot, task: Task) -> Result<(ModelFile, Basis)> {
    let data =
        Dataset::of_learners(cache, (&cache.newest_learners(LEARNERS)?, CONTACTS), task, &|_| {
            Ok(())
        })?;
    let learners: Vec<_> = data.studies.iter().map(Study::now).collect();
    let trails = Trails::new(&learners, &data.facts)?;
    let counts = Counts::fit(&learners, &trails, data.items.len(), Settings::default())?;
    let config = Config {
        sequence: None,
        tensor: None,
        voices: VOICES.into(),
        reranking: None,
        shortlisted: false,
    };
    let file = ModelFile::new(&data, Network::Ensemble(config), &counts, &Named::new())?;
    Ok((file, if learners.is_empty() { Basis::Catalogue } else { Basis::Events }))
}
