//! Training: from the cache's records to a model file.

mod fit;
pub mod hhaocr;
mod optimizer;
mod options;
pub mod reranker;
pub mod ttrkrec;

use std::time::Instant;

use candle_core::Device;
use rand::SeedableRng;
use serde::{Deserialize, Serialize};
use serde_json::json;

pub use fit::LearningCurve;
pub use options::{ModelChoice, TrainOptions};

use crate::compute::{Compute, DeviceKind};
use crate::dataset::{ConceptData, CourseData, ItemName};
use crate::error::{Result, Status};
use crate::models::{ModelFile, Named, Network, Random, Task};
use crate::progress::Report;
use crate::store::Snapshot;

/// What a training run did.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Training {
    pub model: String,
    pub seed: u64,
    /// All of the model's settings.
    pub settings: serde_json::Value,
    pub device: DeviceKind,
    /// The learners and items that it learned from.
    pub learners: usize,
    pub items: usize,
    #[serde(flatten)]
    pub curve: LearningCurve,
    pub seconds: f64,
    /// What the host should know about this run.
    pub notes: Vec<String>,
}

/// Where a run computes, and whom it reports to.
struct Run<'a> {
    device: Device,
    compute: &'a Compute,
    report: Report<'a>,
}

/// What training any model gives.
struct Trained {
    network: Network,
    items: Vec<ItemName>,
    matrices: Named,
    learners: usize,
    curve: LearningCurve,
    notes: Vec<String>,
}

/// Lets go of `cache` once it has been read, so that the write-ahead log can shrink meanwhile.
pub(crate) fn train(
    cache: Snapshot,
    options: &TrainOptions,
    compute: &Compute,
    report: Report,
) -> Result<(ModelFile, Training)> {
    let start = Instant::now();
    let (run, random) = (
        &Run { device: compute.device(true)?, compute, report },
        &mut Random::seed_from_u64(options.seed),
    );
    let (settings, trained) = match (options.task, options.model) {
        (Task::Course, ModelChoice::Auto | ModelChoice::Hhaocr) => {
            let settings: hhaocr::Settings = options.settings()?;
            settings.check()?;
            let data = CourseData::read(&cache, report)?;
            drop(cache);
            (json!(settings), hhaocr::train(data, &settings, run, random)?)
        }
        (Task::Concept, ModelChoice::Auto | ModelChoice::Ttrkrec) => {
            let settings: ttrkrec::Settings = options.settings()?;
            settings.check()?;
            let data = ConceptData::read(&cache, report)?;
            drop(cache);
            (json!(settings), ttrkrec::train(data, &settings, run, random)?)
        }
        _ => {
            return Err(Status::InvalidArgument
                .error("hhaocr is for the task `course`, and ttrkrec for `concept`"));
        }
    };
    let Trained { network, items, matrices, learners, curve, mut notes } = trained;
    for (_, matrix) in &matrices {
        if !matrix.to_vec()?.iter().all(|value| value.is_finite()) {
            return Err(Status::InvalidArgument
                .error("training diverged; lower the setting `learning_rate`"));
        }
    }
    if curve.epochs > 0 && curve.validation_learners == 0 {
        notes.push(format!(
            "too few learners to hold any out, so training ran a fixed {} epochs",
            curve.epochs
        ));
    }
    let training = Training {
        model: <&str>::from(&network).into(),
        seed: options.seed,
        settings,
        device: DeviceKind::of(&run.device),
        learners,
        items: items.len(),
        curve,
        seconds: start.elapsed().as_secs_f64(),
        notes,
    };
    Ok((ModelFile { task: options.task, network, items, matrices }, training))
}
