//! The tensor stage at request time (4.1): a learner's features and their initial list.

use candle_core::{Device, Result};
use ndarray::{Array2, s};
use serde::{Deserialize, Serialize};

use super::Slicer;
use crate::dataset::signals::{Scale, Signal, Signals};
use crate::models::reranker::Shortlist;
use crate::models::tucker::{Tucker, context};
use crate::models::{Named, Proposal, Query, Ranking, Scorer, Weights};
use crate::ops::{Indices, Matrix, Sparse, gather, gpu, matmul, sparse_product};

const NAMES: [&str; 6] = [
    "tensor.concepts",
    "tensor.projection",
    "tensor.readout",
    "tensor.popularity",
    "tensor.alignment",
    "tensor.scales",
];
const SCALE_COLUMNS: usize = size_of::<Scale>() / size_of::<f32>();
/// The columns of evidence that come with each candidate.
pub const EVIDENCE: usize = 2;

/// The shape of a tensor stage, and how it bins activity.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StageConfig {
    pub signals: Signals,
    pub kept: Vec<Signal>,
    /// Of the concept and the learner mode.
    pub ranks: [usize; 2],
}

/// A learner's row of the learner factor.
pub struct Features(Vec<f32>);

impl Features {
    /// The first `count` items, with all numbers on a scale that does not depend on the history's length.
    pub fn shortlist(&self, list: &Ranking, count: usize) -> Shortlist {
        let list = &list[..count.min(list.len())];
        let best = list.iter().fold(f32::MIN_POSITIVE, |most, entry| most.max(entry.1.abs()));
        let evidence = list
            .iter()
            .zip(1_u16..)
            .flat_map(|(entry, rank)| [entry.1 / best, f32::from(rank).sqrt().recip()]);
        let square =
            self.0.iter().map(|feature| feature * feature).sum::<f32>() / self.0.len() as f32;
        Shortlist {
            items: list.iter().map(|entry| entry.0).collect(),
            evidence: evidence.collect(),
            features: self.0.iter().map(|feature| feature / square.sqrt().max(1e-20)).collect(),
        }
    }
}

pub struct TensorStage {
    slicer: Slicer,
    /// The concept factor.
    concepts: Matrix,
    /// See [`Tucker::projection`].
    projection: Matrix,
    /// `[learner rank, levels * concept rank]`: the core summed over the contexts of each level.
    readout: Matrix,
    /// Turns a row of the learner factor into the features that the re-ranker was trained on.
    alignment: Matrix,
    pub scorer: Scorer,
}

/// The number of cognitive levels that the tensor tells apart. Level is the first mode if kept.
fn levels(slicer: &Slicer) -> usize {
    if slicer.kept.contains(&Signal::Level) { slicer.signals.count(Signal::Level) } else { 1 }
}

impl TensorStage {
    /// All that serving needs of a decomposition, which leaves out its learners. `shares` has the
    /// share of learners who met each concept.
    pub fn fold(
        tucker: &Tucker,
        slicer: &Slicer,
        l2: f64,
        shares: &[f32],
        alignment: Matrix,
    ) -> Result<Named> {
        /// Small enough to decide only where the tensor has nothing to say, as for a new learner.
        const POPULARITY: f32 = 1e-4;
        let (cores, device) = (tucker.context_cores(), tucker.concepts.device());
        let (contexts, concept_rank, learner_rank) = cores.dim();
        let mut readout = Array2::zeros((learner_rank, levels(slicer) * concept_rank));
        for (context, core) in cores.outer_iter().enumerate() {
            let first = context * levels(slicer) / contexts * concept_rank;
            readout.slice_mut(s![.., first..first + concept_rank]).scaled_add(1.0, &core.t());
        }
        let matrices = [
            tucker.concepts.clone(),
            tucker.projection(l2)?,
            crate::models::tucker::dense::to_device(readout.view(), device)?,
            Matrix::from_vec(shares.iter().map(|share| POPULARITY * share).collect(), 1, device)?,
            alignment,
            Matrix::from_vec(slicer.scales.concat(), SCALE_COLUMNS, device)?,
        ];
        Ok(NAMES.map(String::from).into_iter().zip(matrices).collect())
    }

    pub fn new(config: &StageConfig, items: usize, weights: &mut Weights) -> Result<Self> {
        let StageConfig { signals, kept, ranks: [concept_rank, learner_rank] } = config.clone();
        let [concepts, projection, readout, popularity, alignment, scales] = NAMES;
        let scales = weights.filled(scales, (items, SCALE_COLUMNS), 0.0)?.to_vec()?;
        let slicer = Slicer { signals, kept, scales: scales.as_chunks().0.into() };
        let contexts = slicer.kept_modes().iter().map(|mode| mode.1).product::<usize>();
        let concepts = weights.filled(concepts, (items, concept_rank), 0.0)?;
        Ok(Self {
            projection: weights.filled(projection, (contexts * concept_rank, learner_rank), 0.0)?,
            readout: weights.filled(
                readout,
                (learner_rank, levels(&slicer) * concept_rank),
                0.0,
            )?,
            scorer: Scorer::new(&concepts, &weights.filled(popularity, (items, 1), 0.0)?)?,
            alignment: weights.filled(alignment, (learner_rank, learner_rank), 0.0)?,
            concepts,
            slicer,
        })
    }

    /// Each learner's `top` items, without those in `closed`.
    pub fn propose(
        &self,
        learners: &[Query],
        closed: &[u32],
        top: usize,
    ) -> Result<Vec<(Proposal, Features)>> {
        let device = self.concepts.device();
        let bytes = size_of::<f32>() * self.projection.rows() + self.scorer.search_bytes(top);
        let at_once = if device.is_cuda() { gpu::fitting(1024, bytes)? } else { 96 };
        let parts: Vec<_> = learners.chunks(at_once).collect();
        let proposals =
            crate::ops::map_parts(&parts, |part| self.propose_at_once(part, closed, top, device))?;
        Ok(proposals.into_iter().flatten().collect())
    }

    fn propose_at_once(
        &self,
        learners: &[Query],
        closed: &[u32],
        top: usize,
        device: &Device,
    ) -> Result<Vec<(Proposal, Features)>> {
        let ((items, rank), modes) = (self.concepts.shape(), self.slicer.kept_modes());
        let contexts = self.projection.rows() / rank;
        let mut concepts = vec![Vec::new(); learners.len() * contexts];
        for (place, count) in self
            .slicer
            .tensor(&learners.iter().map(|query| query.study).collect::<Vec<_>>())
            .cells()
        {
            let (concept, learner) = (place[modes.len()], place[modes.len() + 1] as usize);
            concepts[learner * contexts + context(place, &modes)]
                .extend(std::iter::repeat_n(concept, count as usize));
        }
        let sums = sparse_product(
            &Sparse::new(concepts.into_iter().collect(), items, device)?,
            &self.concepts,
        )?;
        let features = matmul(&sums.reshape(contexts * rank)?, &self.projection)?;

        // Fix each learner's level, and sum over the other signals.
        let levels = levels(&self.slicer) as u32;
        let level = |query: &Query| {
            self.slicer.signals.learner_bin(Signal::Level, query.study.assessment) % levels
        };
        let rows = Indices::new(
            (0..).zip(learners).map(|(i, query)| i * levels + level(query)).collect(),
            device,
        )?;
        let queries = gather(&matmul(&features, &self.readout)?.reshape(rank)?, &rows)?;
        let excluded = learners.iter().map(|query| &query.excluded[..]);
        let proposals = self.scorer.propose(&queries, excluded, closed, top)?;
        let (width, features) = (features.columns(), matmul(&features, &self.alignment)?.to_vec()?);
        let features = features.chunks(width).map(|row| Features(row.into()));
        Ok(proposals.into_iter().zip(features).collect())
    }
}
