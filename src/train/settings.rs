//! The settings of every model but `ttrkrec`. docs/auto.md and docs/hhaocr.md describe them.

use serde::{Deserialize, Serialize};

use super::options::check_ranges;
use crate::dataset::Task;
use crate::error::Result;
use crate::models::counts;
use crate::models::ensemble::Source;
use crate::ops::MAX_LSTM_WIDTH;

/// What the sequence model's training minimises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Loss {
    /// The next item against all unseen ones.
    Softmax,
    /// The next item against one unseen one (Eq. 16).
    Bpr,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// The sources that `auto` leaves out.
    pub without: Vec<Source>,
    /// How many steps ahead are predicted, and how much each counts of the one before in the
    /// sequence model.
    pub horizon: usize,
    pub horizon_decay: f32,

    pub loss: Loss,
    /// False leaves all hypergraphs out.
    pub hypergraphs: bool,
    pub width: usize,
    /// That of the LSTM's state, unless `width` is less.
    pub state_width: usize,
    pub learning_rate: f32,
    /// The L2 penalty of Eq. 16, as `AdamW`'s weight decay.
    pub l2: f32,
    /// The default depends on the size of the data.
    pub dropout: Option<f32>,
    /// The most sequences in a step. Small sites get fewer, so that an epoch has enough steps.
    /// The default depends on the device.
    pub batch: Option<usize>,
    /// How many items stand in for the catalogue in the softmax. A smaller catalogue is used whole.
    pub negatives: usize,
    pub max_epochs: u32,

    /// In days.
    pub half_life: f32,
    pub window_decay: f32,
    pub ease_l2: f32,

    /// In a larger catalogue, the networks score only what the counts and the catalogue propose.
    pub shortlist_above: usize,
    pub rerank: bool,
    pub candidates: usize,
    pub reranker_rate: f32,
}

impl Settings {
    pub fn of(task: Task) -> Self {
        let (horizon, horizon_decay, without) = match task {
            Task::Course => (2, 0.3, vec![Source::Tensor]),
            Task::Concept => (10, 0.7, Vec::new()),
        };
        let counts::Settings { half_life, window_decay, .. } = Default::default();
        Self {
            without,
            horizon,
            horizon_decay,
            loss: Loss::Softmax,
            hypergraphs: true,
            width: 128,
            state_width: 128,
            learning_rate: 4e-3,
            l2: 0.01,
            dropout: None,
            batch: None,
            negatives: 768,
            max_epochs: 100,
            half_life,
            window_decay,
            ease_l2: 200.0,
            shortlist_above: 10_000,
            rerank: true,
            candidates: 40,
            reranker_rate: 3e-3,
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        check_ranges(&[
            ("horizon", self.horizon as f64, 1.0, 32.0),
            ("horizon_decay", self.horizon_decay.into(), 0.05, 1.0),
            ("width", self.width as f64, 4.0, 512.0),
            ("state_width", self.state_width as f64, 4.0, MAX_LSTM_WIDTH as f64),
            ("learning_rate", self.learning_rate.into(), 0.0, 0.125),
            ("l2", self.l2.into(), 0.0, 1.0),
            ("dropout", self.dropout.unwrap_or(0.0).into(), 0.0, 0.9),
            ("batch", self.batch.unwrap_or(1) as f64, 1.0, 4096.0),
            ("negatives", self.negatives as f64, 16.0, 8192.0),
            ("max_epochs", self.max_epochs.into(), 1.0, 10_000.0),
            ("half_life", self.half_life.into(), 0.01, 1e6),
            ("window_decay", self.window_decay.into(), 0.05, 1.0),
            ("ease_l2", self.ease_l2.into(), 1.0, 1e6),
            ("candidates", self.candidates as f64, 2.0, 256.0),
            ("reranker_rate", self.reranker_rate.into(), 0.0, 0.1),
        ])
    }

    /// The more steps there are to predict, the less a network can learn them by heart.
    pub(super) fn dropout(&self, targets: usize) -> f32 {
        self.dropout.unwrap_or((0.3 - 0.15 * (targets as f32 / 1e5).log10()).clamp(0.1, 0.3))
    }

    pub(super) fn shortlists(&self, items: usize) -> bool {
        items > self.shortlist_above
    }

    pub(super) fn counts(&self) -> counts::Settings {
        let Self { half_life, window_decay, ease_l2, .. } = *self;
        counts::Settings { half_life, window_decay, ease_l2: Some(ease_l2) }
    }
}
