//! What a host can say about a training run.

use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::dataset::Task;
use crate::error::{Result, Status};
use crate::models::ensemble::Voice;

/// The names and values of those settings that differ from a model's defaults.
pub type Changes = Map<String, Value>;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TrainOptions {
    pub task: Task,
    pub model: ModelChoice,
    pub seed: u64,
    pub settings: Changes,
    /// The seconds that the run should take at most.
    pub budget: Option<f64>,
    /// Whether to start from scratch even where the active model could be brought up to date.
    pub fresh: bool,
}

/// The model to train.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    clap::ValueEnum,
    strum::Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ModelChoice {
    /// All of the others together, sized to the data
    #[default]
    Auto,
    /// Hypergraph convolutions, attention and an LSTM
    Hhaocr,
    /// Tensor decomposition and transformer re-ranking
    Ttrkrec,
    /// What has been chosen most, lately
    Popular,
    /// What comes next in the course, or has just been unlocked
    Syllabus,
    /// What others chose soon after the learner's last items
    Markov,
    /// A linear model of which items go together
    Ease,
}

impl ModelChoice {
    pub const BASELINES: [Self; 4] = [Self::Popular, Self::Syllabus, Self::Markov, Self::Ease];

    /// The voice of a model that is one source alone.
    pub(super) fn voice(self) -> Option<Voice> {
        match self {
            Self::Auto | Self::Ttrkrec => None,
            Self::Hhaocr => Some(Voice::Sequence),
            Self::Popular => Some(Voice::Popular),
            Self::Syllabus => Some(Voice::Syllabus),
            Self::Markov => Some(Voice::Soon),
            Self::Ease => Some(Voice::Ease),
        }
    }
}

/// When a budget of these seconds ends, if it starts now.
pub(crate) fn deadline(budget: Option<f64>) -> Result<Option<Instant>> {
    let end = |seconds: f64| {
        let span = Duration::try_from_secs_f64(seconds).ok().filter(|span| !span.is_zero());
        span.and_then(|span| Instant::now().checked_add(span)).ok_or_else(|| {
            Status::InvalidArgument.error("`budget` must be a positive number of seconds")
        })
    };
    budget.map(end).transpose()
}

pub(super) fn changed<T: Serialize + DeserializeOwned>(
    defaults: T,
    changes: &Changes,
) -> Result<T> {
    let mut settings = json!(defaults);
    for (name, value) in changes {
        settings[name] = value.clone();
    }
    T::deserialize(settings)
        .map_err(|error| Status::InvalidArgument.error(format!("the settings: {error}")))
}

/// Takes each setting's name, value, least and most.
pub(super) fn check_ranges(ranges: &[(&str, f64, f64, f64)]) -> Result<()> {
    // A limit such as 0.1 must admit itself after a trip through f32.
    let within =
        |value: f64, least: f64, most: f64| (least as f32..=most as f32).contains(&(value as f32));
    match ranges.iter().find(|&&(_, value, least, most)| !within(value, least, most)) {
        Some((name, _, least, most)) => Err(Status::InvalidArgument
            .error(format!("the setting `{name}` must be from {least} to {most}"))),
        None => Ok(()),
    }
}
