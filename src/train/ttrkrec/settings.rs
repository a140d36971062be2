//! The settings of `ttrkrec`, which docs/ttrkrec.md describes. The defaults are the paper's (5.3).

use serde::{Deserialize, Serialize};

use crate::dataset::signals::Signal;
use crate::error::{Result, Status};
use crate::models::tucker::Refinement;
use crate::ops::HEADS;
use crate::train::options::check_ranges;
use crate::train::reranker::Loss;

/// The core grows threefold with each signal.
const MOST_SIGNALS: usize = 4;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// The modes that are kept beside learner and concept.
    pub signals: Vec<Signal>,
    pub min_seconds: f32,
    /// ε: the share of each mode's singular values that is kept.
    pub truncation: f64,
    pub max_rank: usize,
    /// Of Eq. 4: its steps, their rate, and λ1 = λ2.
    pub iterations: usize,
    pub tensor_rate: f64,
    pub tensor_l2: f64,
    /// False gives the ablation TTRKRec-or.
    pub rerank: bool,
    /// False gives the ablation TTRKRec-ot.
    pub order: bool,
    pub candidates: usize,
    pub loss: Loss,
    pub width: usize,
    pub learning_rate: f32,
    pub l2: f32,
    pub batch: usize,
    pub max_epochs: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            signals: vec![Signal::Level, Signal::Score, Signal::System],
            min_seconds: 0.0,
            truncation: 0.3,
            max_rank: 64,
            iterations: 50,
            tensor_rate: 0.5,
            tensor_l2: 0.001,
            rerank: true,
            order: true,
            candidates: 50,
            loss: Loss::Softmax,
            width: 120,
            learning_rate: 0.001,
            l2: 1e-5,
            batch: 60,
            max_epochs: 100,
        }
    }
}

impl Settings {
    pub(crate) fn check(&self) -> Result<()> {
        if self.signals.len() > MOST_SIGNALS {
            return Err(Status::InvalidArgument
                .error(format!("the setting `signals` takes at most {MOST_SIGNALS}")));
        }
        if !self.width.is_multiple_of(HEADS) {
            return Err(Status::InvalidArgument
                .error(format!("the setting `width` must be a multiple of {HEADS}")));
        }
        check_ranges(&[
            ("min_seconds", self.min_seconds.into(), 0.0, 1e6),
            ("truncation", self.truncation, 0.0, 1.0),
            ("max_rank", self.max_rank as f64, 1.0, 256.0),
            ("iterations", self.iterations as f64, 0.0, 10_000.0),
            ("tensor_rate", self.tensor_rate, 0.01, 1.0),
            ("tensor_l2", self.tensor_l2, 1e-6, 1.0),
            ("candidates", self.candidates as f64, 2.0, 256.0),
            ("width", self.width as f64, 8.0, 512.0),
            ("learning_rate", self.learning_rate.into(), 0.0, 0.1),
            ("l2", self.l2.into(), 0.0, 1.0),
            ("batch", self.batch as f64, 1.0, 1024.0),
            ("max_epochs", self.max_epochs.into(), 1.0, 10_000.0),
        ])
    }

    pub fn refinement(&self) -> Refinement {
        Refinement { rate: self.tensor_rate, core_l2: self.tensor_l2, factor_l2: self.tensor_l2 }
    }

    /// The rank that is kept of a mode of this size.
    pub fn rank(&self, size: usize) -> usize {
        // A cell lies in one bin of a signal, so HOSVD truncates such a mode by dropping its rarer
        // bins whole. Keeping four spares the three bins and the one for "unknown".
        const LEAST: usize = 4;
        ((size as f64 * self.truncation).round() as usize).max(LEAST).min(self.max_rank).min(size)
    }
}
