//! What a host can say about a training run.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::error::{Result, Status};
use crate::models::Task;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TrainOptions {
    pub task: Task,
    pub model: ModelChoice,
    pub seed: u64,
    /// An object with those of the model's settings that differ from its defaults.
    pub settings: Option<Value>,
}

/// The model to train.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum ModelChoice {
    /// The best model for the task: hhaocr for courses, ttrkrec for concepts
    #[default]
    Auto,
    /// For courses: hypergraph convolutions, attention and an LSTM
    Hhaocr,
    /// For concepts: tensor decomposition and transformer re-ranking
    Ttrkrec,
}

impl TrainOptions {
    pub(super) fn settings<T: Default + DeserializeOwned>(&self) -> Result<T> {
        let invalid = |error| Status::InvalidArgument.error(format!("the settings: {error}"));
        self.settings
            .as_ref()
            .map_or_else(|| Ok(T::default()), |settings| T::deserialize(settings).map_err(invalid))
    }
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
