//! TTRKRec: "A Knowledge Concept Recommendation Model Based on Tensor Decomposition and Transformer
//! Reordering".
//!
//! A Tucker decomposition proposes concepts, and a transformer re-ranks the best of them. A
//! learner's features are projected from their current activity, so a model holds no learner.
//! docs/architecture.md says where and why this departs from the paper.

mod slices;
mod stage;

use candle_core::{Device, Result};
use serde::{Deserialize, Serialize};

pub use slices::Slicer;
pub use stage::{EVIDENCE, StageConfig, TensorStage};

use super::query::continue_with;
use super::reranker::{self, Reranker};
use super::{Named, Query, Ranking, Weights};

/// The matrix of each concept's place in its course.
pub const ORDER: &str = "order";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Config {
    pub stage: StageConfig,
    /// How many of the tensor stage's items are re-ranked.
    pub candidates: usize,
    /// `None` is the paper's ablation TTRKRec-or.
    pub reranker: Option<reranker::Config>,
}

/// A trained model, resident on one device.
pub struct Ttrkrec {
    stage: TensorStage,
    reranker: Option<Reranker>,
    candidates: usize,
}

impl Ttrkrec {
    pub fn new(config: &Config, items: usize, matrices: &Named, device: &Device) -> Result<Self> {
        let weights = &mut Weights::stored(matrices, device);
        let order = weights.filled(ORDER, (items, 1), 0.0)?.to_vec()?;
        let order: Vec<u32> = order.into_iter().map(|place| place as u32).collect();
        let reranker =
            config.reranker.as_ref().map(|config| Reranker::new(config, &order, weights));
        Ok(Self {
            reranker: reranker.transpose()?,
            stage: TensorStage::new(&config.stage, items, weights)?,
            candidates: config.candidates,
        })
    }

    /// Each learner's best items, without those in `closed`. Past the candidates a list goes on in
    /// the tensor stage's order, so a short list is the start of a long one.
    pub fn top_n(&self, learners: &[Query], closed: &[u32], top: usize) -> Result<Vec<Ranking>> {
        let Some(reranker) = &self.reranker else {
            let proposals = self.stage.propose(learners, closed, top)?;
            return Ok(proposals.into_iter().map(|(proposal, _)| proposal.list).collect());
        };
        let proposals = self.stage.propose(learners, closed, top.max(self.candidates))?;
        let shortlists = proposals.iter().zip(learners).map(|((proposal, features), query)| {
            // Without any activity there is nothing to re-rank by, and popularity decides.
            let count = if query.study.contacts.is_empty() { 0 } else { self.candidates };
            features.shortlist(&proposal.list, count)
        });
        let shortlists: Vec<_> = shortlists.collect();
        let mut lists = reranker.rank(&shortlists.iter().collect::<Vec<_>>())?;
        for (list, (proposal, _)) in lists.iter_mut().zip(proposals) {
            let rest = proposal.list.into_iter().skip(list.len());
            continue_with(list, rest.map(|entry| entry.0), top);
        }
        Ok(lists)
    }
}
