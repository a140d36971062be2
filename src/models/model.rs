//! Any trained model, ready to make lists on one device.

use candle_core::{Device, Result};
use serde::{Deserialize, Serialize};

use super::counts::Counts;
use super::ensemble::{self, Ensemble, Sources, Voice};
use super::ttrkrec::{self, Ttrkrec};
use super::{Named, Query, Ranking, Scope};

/// Which model the matrices belong to, and its shape.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "name", rename_all = "lowercase")]
pub enum Network {
    Ensemble(ensemble::Config),
    Ttrkrec(ttrkrec::Config),
}

/// Every model has the counts, which give reasons, similar items and a newcomer's list.
pub enum Model {
    Ensemble(Box<Ensemble>),
    Ttrkrec(Box<(Ttrkrec, Sources)>),
}

impl Model {
    pub fn new(
        network: &Network,
        counts: Counts,
        matrices: &Named,
        device: &Device,
    ) -> Result<Self> {
        Ok(match network {
            Network::Ensemble(config) => {
                Self::Ensemble(Ensemble::new(config, counts, matrices, device)?.into())
            }
            Network::Ttrkrec(config) => {
                let model = Ttrkrec::new(config, counts.items(), matrices, device)?;
                Self::Ttrkrec((model, Sources::of(counts)).into())
            }
        })
    }

    /// Each learner's `top` items. Uses the threads of the current rayon pool, if any.
    pub fn top_n(&self, queries: &[Query], scope: Scope, top: usize) -> Result<Vec<Ranking>> {
        match self {
            Self::Ensemble(model) => model.top_n(queries, scope, top),
            Self::Ttrkrec(model) => model.0.top_n(queries, scope.closed, top),
        }
    }

    pub fn sources(&self) -> &Sources {
        match self {
            Self::Ensemble(model) => &model.sources,
            Self::Ttrkrec(model) => &model.1,
        }
    }

    /// What its lists come from.
    pub fn voices(&self) -> &[(Voice, f32)] {
        match self {
            Self::Ensemble(model) => &model.voices,
            Self::Ttrkrec(_) => &[(Voice::Tensor, 1.0)],
        }
    }
}
