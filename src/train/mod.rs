//! Training: from the cache's records to a model file.
//!
//! Every run hides some of the latest events, fits its model to the rest, scores it on what was
//! hidden, and then brings it up to date on everything.

mod ensemble;
mod fit;
mod gate;
pub mod hhaocr;
mod holdout;
mod memory;
mod optimizer;
mod options;
mod profile;
pub mod reranker;
mod settings;
mod tensor;
pub mod ttrkrec;

use std::time::Instant;

use candle_core::Device;
use rand::SeedableRng;
use serde::{Deserialize, Serialize};

pub use fit::LearningCurve;
pub(crate) use gate::Active;
pub use gate::{ActiveScore, Score, Validation};
pub(crate) use memory::Demand;
pub(crate) use options::deadline;
pub use options::{Changes, ModelChoice, TrainOptions};
pub use profile::{BandScore, Profile};
pub use settings::Settings;

use self::options::changed;
use crate::compute::{Compute, DeviceKind};
use crate::dataset::{Dataset, StudySoFar, Task, Trails};
use crate::error::{Error, Result, Status};
use crate::models::counts::Counts;
use crate::models::{ModelFile, Named, Network, Random};
use crate::progress::Report;

/// What a training run did.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Training {
    /// The model that was asked for.
    pub model: ModelChoice,
    pub seed: u64,
    /// All of its settings.
    pub settings: serde_json::Value,
    pub device: DeviceKind,
    /// The learners and items that it learned from, and the times that one met the other.
    pub learners: usize,
    pub items: usize,
    pub contacts: usize,
    #[serde(flatten)]
    pub findings: Findings,
    pub seconds: f64,
}

/// What a run found out on its way.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Findings {
    /// The model that makes the lists. For `auto` that is a baseline, if one did better.
    pub serves: ModelChoice,
    pub validation: Validation,
    /// Of the networks that were trained.
    pub sequence: Option<LearningCurve>,
    pub reranker: Option<LearningCurve>,
    /// What the host should know about this run.
    pub notes: Vec<String>,
    /// If it only brought an earlier model up to date. The findings above are then that one's.
    pub update: Option<Update>,
}

/// The full run that a model goes back to.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Update {
    /// Its version and its contacts.
    pub from: i64,
    pub contacts: usize,
    /// The updates since, this one included.
    pub count: u32,
}

/// Where a run computes, whom it reports to, and when it should be over.
#[derive(Clone)]
pub(crate) struct Run<'a> {
    pub device: Device,
    pub compute: &'a Compute,
    pub report: Report<'a>,
    pub deadline: Option<Instant>,
    pub active: Option<&'a Active>,
}

impl<'a> Run<'a> {
    pub fn new(
        compute: &'a Compute,
        report: Report<'a>,
        deadline: Option<Instant>,
    ) -> Result<Self> {
        Ok(Self { device: compute.device(true)?, compute, report, deadline, active: None })
    }

    /// For work that may take this share of the time that is left.
    pub fn share(&self, share: f64) -> Self {
        let now = Instant::now();
        let end = |end: Instant| now + end.saturating_duration_since(now).mul_f64(share);
        Self { deadline: self.deadline.map(end), ..self.clone() }
    }

    pub fn is_over(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}

/// A model with its checked settings.
pub(crate) struct Recipe {
    model: ModelChoice,
    seed: u64,
    settings: AnySettings,
}

#[derive(Serialize)]
#[serde(untagged)]
enum AnySettings {
    Ensemble(Settings),
    Ttrkrec(ttrkrec::Settings),
}

impl Recipe {
    pub fn new(task: Task, model: ModelChoice, seed: u64, changes: &Changes) -> Result<Self> {
        let settings = if model == ModelChoice::Ttrkrec {
            let settings = changed(ttrkrec::Settings::default(), changes)?;
            settings.check().map(|()| AnySettings::Ttrkrec(settings))
        } else {
            let settings = changed(Settings::of(task), changes)?;
            settings.check().map(|()| AnySettings::Ensemble(settings))
        };
        Ok(Self { model, seed, settings: settings? })
    }

    pub fn train(&self, data: &Dataset, run: &Run) -> Result<(ModelFile, Training)> {
        let start = Instant::now();
        require_contacts(data)?;
        let random = &mut Random::seed_from_u64(self.seed);
        // Through text, since 0.3 as an `f32` is 0.30000001192092896 as a JSON value.
        let as_json = serde_json::to_string(&self.settings).and_then(|text| text.parse());
        let as_json: serde_json::Value = as_json.map_err(Error::internal)?;
        let base = run.active.filter(|Active { may_update, training: own, .. }| {
            *may_update && (own.model, own.seed, &own.settings) == (self.model, self.seed, &as_json)
        });
        let Trained { network, counts, matrices, mut findings } = match &self.settings {
            AnySettings::Ensemble(settings) => {
                let updated = base
                    .map(|base| ensemble::update(data, base, settings, run, &mut random.clone()));
                let anew = || ensemble::train(data, self.model, settings, run, random);
                updated.transpose()?.flatten().map_or_else(anew, Ok)?
            }
            AnySettings::Ttrkrec(settings) => ttrkrec::train(data, settings, run, random)?,
        };
        for (_, matrix) in &matrices {
            if !matrix.to_vec()?.iter().all(|value| value.is_finite()) {
                return Err(Status::InvalidArgument
                    .error("training diverged; lower the setting `learning_rate`"));
            }
        }
        if data.all_chosen {
            findings
                .notes
                .push("too few enrolments were chosen, so assigned ones were learned too".into());
        }
        if findings.validation.learners < fit::FEWEST_CASES {
            findings.notes.push("too few learners could be held out for a reliable score".into());
        }
        let training = Training {
            model: self.model,
            seed: self.seed,
            settings: as_json,
            device: DeviceKind::of(&run.device),
            learners: data.studies.len(),
            items: data.items.len(),
            contacts: data.contacts(),
            findings,
            seconds: start.elapsed().as_secs_f64(),
        };
        Ok((ModelFile::new(data, network, &counts, &matrices)?, training))
    }
}

/// Each validation learner's NDCG@10 under `auto` with these changes. One seed gives one set of them.
pub(crate) fn trial(data: &Dataset, changes: &Changes, seed: u64, run: &Run) -> Result<Vec<f64>> {
    let settings = changed(Settings::of(data.task), changes)?;
    settings.check().and_then(|()| require_contacts(data))?;
    ensemble::trial(data, &settings, run, &mut Random::seed_from_u64(seed))
}

/// What training any model gives.
struct Trained {
    network: Network,
    counts: Counts,
    matrices: Named,
    findings: Findings,
}

/// Every run fits all count models: the gate needs the baselines, and lists need their reasons.
fn count(
    learners: &[StudySoFar],
    data: &Dataset,
    settings: &Settings,
    run: &Run,
) -> Result<(Trails, Counts)> {
    run.compute.run(|| {
        let trails = Trails::new(learners, &data.facts)?;
        let counts = Counts::fit(learners, &trails, data.items.len(), settings.counts())?;
        Ok((trails, counts))
    })
}

pub(crate) fn require_contacts(data: &Dataset) -> Result<()> {
    if !data.studies.is_empty() {
        return Ok(());
    }
    Err(Status::NotEnoughData.error(match data.task {
        Task::Course => "no learner has an enrolment yet; import or record some",
        Task::Concept => {
            "no learner has activity on a concept yet, or on a resource that teaches one; import or record some"
        }
    }))
}
