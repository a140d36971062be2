//! TTRKRec: "A Knowledge Concept Recommendation Model Based on Tensor Decomposition and Transformer
//! Reordering".
//!
//! A Tucker decomposition proposes concepts, and a transformer re-ranks the best of them. A
//! learner's features are projected from their current activity, so a model holds no learner.
//! docs/ttrkrec.md says where and why this departs from the paper.

mod slices;
mod stage;

use candle_core::{Device, Result};
use serde::{Deserialize, Serialize};

pub use slices::Slicer;
pub use stage::{EVIDENCE, Proposal, Query, TensorStage};

use super::reranker::{self, Reranker};
use super::{Named, Weights};
use crate::dataset::ConceptData;
use crate::dataset::signals::{Signal, Signals};
use crate::ops::Matrix;

/// The matrix of each concept's scale, its order and whether it is completable.
const FACTS: &str = "concepts";
const FACT_COLUMNS: usize = 6;

/// The shape of a model, and how it bins activity.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Config {
    pub signals: Signals,
    pub kept: Vec<Signal>,
    /// Of the concept and the learner mode.
    pub ranks: [usize; 2],
    /// How many of the tensor stage's items are re-ranked.
    pub candidates: usize,
    /// `None` is the paper's ablation TTRKRec-or.
    pub reranker: Option<reranker::Config>,
}

/// A trained model, resident on one device.
pub struct Ttrkrec {
    /// See [`ConceptData::completable`].
    pub completable: Vec<bool>,
    stage: TensorStage,
    reranker: Option<Reranker>,
    candidates: usize,
}

impl Ttrkrec {
    /// What a model file holds besides the matrices of the two stages.
    pub fn facts(data: &ConceptData, slicer: &Slicer) -> Result<(String, Matrix)> {
        let row = |item: usize| {
            slicer.scales[item]
                .into_iter()
                .chain([data.order[item] as f32, data.completable[item].into()])
        };
        Ok((
            FACTS.into(),
            Matrix::from_vec(
                (0..data.items.len()).flat_map(row).collect(),
                FACT_COLUMNS,
                &Device::Cpu,
            )?,
        ))
    }

    pub fn new(config: &Config, items: usize, matrices: &Named, device: &Device) -> Result<Self> {
        let weights = &mut Weights::stored(matrices, device);
        let facts = weights.filled(FACTS, (items, FACT_COLUMNS), 0.0)?.to_vec()?;
        let facts = facts.as_chunks::<FACT_COLUMNS>().0;
        let scales = facts.iter().map(|&[scale @ .., _, _]| scale).collect();
        let order: Vec<u32> = facts.iter().map(|&[.., order, _]| order as u32).collect();
        let slicer = Slicer { signals: config.signals.clone(), kept: config.kept.clone(), scales };
        Ok(Self {
            completable: facts.iter().map(|&[.., completable]| completable > 0.0).collect(),
            stage: TensorStage::new(slicer, config.ranks, weights)?,
            reranker: config
                .reranker
                .as_ref()
                .map(|config| Reranker::new(config, &order, weights))
                .transpose()?,
            candidates: config.candidates,
        })
    }

    /// Each learner's best items with their scores, without those in `closed`. Past the candidates a
    /// list goes on in the tensor stage's order, so a short list is the start of a long one.
    pub fn top_n(
        &self,
        learners: &[Query],
        closed: &[u32],
        top: usize,
    ) -> Result<Vec<Vec<(u32, f32)>>> {
        let Some(reranker) = &self.reranker else {
            return Ok(self
                .stage
                .propose(learners, closed, top)?
                .into_iter()
                .map(|proposal| proposal.list)
                .collect());
        };
        let proposals = self.stage.propose(learners, closed, top.max(self.candidates))?;
        // Without any activity there is nothing to re-rank by, and popularity decides.
        let count =
            |query: &Query| if query.study.contacts.is_empty() { 0 } else { self.candidates };
        let shortlists = proposals
            .iter()
            .zip(learners)
            .map(|(proposal, query)| proposal.shortlist(count(query)));
        let shortlists: Vec<_> = shortlists.collect();
        let mut lists = reranker.rank(&shortlists.iter().collect::<Vec<_>>())?;
        for (list, proposal) in lists.iter_mut().zip(proposals) {
            let last = list.last().map_or(0.0, |entry| entry.1);
            let rest = proposal.list.into_iter().skip(list.len()).zip(1_u16..);
            list.extend(rest.map(|((item, _), place)| (item, last - 0.01 * f32::from(place))));
            list.truncate(top);
        }
        Ok(lists)
    }
}
