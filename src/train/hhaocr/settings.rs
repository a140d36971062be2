//! The settings of `hhaocr`, which docs/hhaocr.md describes.

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::ops::MAX_LSTM_WIDTH;
use crate::train::options::check_ranges;

/// What training minimises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Loss {
    /// The next course against all unseen ones.
    Softmax,
    /// The next course against one unseen one (Eq. 16).
    Bpr,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub loss: Loss,
    /// False leaves all hypergraphs out, as an ablation.
    pub hypergraphs: bool,
    pub width: usize,
    pub learning_rate: f32,
    /// The L2 penalty of Eq. 16, as `AdamW`'s weight decay.
    pub l2: f32,
    pub dropout: f32,
    /// The most learners in a step. Small sites get fewer, so that an epoch has enough steps.
    /// The default depends on the device.
    pub batch: Option<usize>,
    /// How many courses stand in for the catalogue in the softmax. A smaller catalogue is used whole.
    pub negatives: usize,
    pub max_epochs: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            loss: Loss::Softmax,
            hypergraphs: true,
            width: 128,
            learning_rate: 2e-3,
            l2: 0.01,
            dropout: 0.3,
            batch: None,
            negatives: 768,
            max_epochs: 100,
        }
    }
}

impl Settings {
    pub(crate) fn check(&self) -> Result<()> {
        check_ranges(&[
            ("width", self.width as f64, 4.0, MAX_LSTM_WIDTH as f64),
            ("learning_rate", self.learning_rate.into(), 0.0, 0.125),
            ("l2", self.l2.into(), 0.0, 1.0),
            ("dropout", self.dropout.into(), 0.0, 0.9),
            ("batch", self.batch.unwrap_or(1) as f64, 1.0, 4096.0),
            ("negatives", self.negatives as f64, 16.0, 8192.0),
            ("max_epochs", self.max_epochs.into(), 1.0, 10_000.0),
        ])
    }
}
