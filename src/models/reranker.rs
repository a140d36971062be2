//! TTRKRec's second stage (Eq. 5-11): one transformer encoder layer across a list of candidates.
//!
//! It knows nothing of where they came from. Any source can give it items, any number of columns of
//! evidence about each, and features of the learner.

use candle_core::{Device, Result};
use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::layers::Norm;
use super::{Random, Ranking, Weights};
use crate::ops::Function::Relu;
use crate::ops::{
    Groups, HEADS, Indices, Matrix, add, add_to_rows, gather, gpu, map, matmul,
    multi_head_attention, row_dot,
};

/// The shape of a re-ranker.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Config {
    /// d, a multiple of the 8 heads.
    pub width: usize,
    /// The numbers that come with each candidate, and with each learner.
    pub evidence: usize,
    pub features: usize,
    /// Whether each item has an embedding (Eq. 5). Without one, only its evidence counts.
    pub embedding: bool,
    /// False leaves out Eq. 6: the paper's ablation TTRKRec-ot.
    pub order: bool,
}

/// One learner's list, on the host.
#[derive(Clone, Default)]
pub struct Shortlist {
    pub items: Vec<u32>,
    /// [`Config::evidence`] numbers for each item.
    pub evidence: Vec<f32>,
    pub features: Vec<f32>,
}

/// Some lists, none of them empty, on a device and without padding.
pub struct Candidates {
    pub groups: Groups,
    items: Indices,
    evidence: Matrix,
    features: Matrix,
}

impl Candidates {
    pub fn new(lists: &[&Shortlist], config: &Config, device: &Device) -> Result<Self> {
        let joined = |part: fn(&Shortlist) -> &[f32], columns| {
            Matrix::from_vec(
                lists.iter().map(|list| part(list)).collect::<Vec<_>>().concat(),
                columns,
                device,
            )
        };
        Ok(Self {
            groups: Groups::new(
                &lists.iter().map(|list| list.items.len()).collect::<Vec<_>>(),
                device,
            )?,
            items: Indices::new(
                lists.iter().flat_map(|list| &list.items).copied().collect(),
                device,
            )?,
            evidence: joined(|list| &list.evidence, config.evidence)?,
            features: joined(|list| &list.features, config.features)?,
        })
    }
}

/// Eq. 6 for each of `order`: `[items, width]`.
pub fn order_encoding(order: &[u32], width: usize, device: &Device) -> Result<Matrix> {
    let rates: Vec<f64> =
        (0..width / 2).map(|i| 10_000_f64.powf(-2.0 * i as f64 / width as f64)).collect();
    let row = |&place: &u32| {
        rates.iter().flat_map(move |rate| <[f64; 2]>::from((f64::from(place) * rate).sin_cos()))
    };
    Matrix::from_vec(order.iter().flat_map(row).map(|value| value as f32).collect(), width, device)
}

pub struct Reranker {
    pub config: Config,
    embedding: Option<Matrix>,
    encoding: Option<Matrix>,
    evidence: Matrix,
    /// Queries, keys and values. Eq. 8's matrix for each head is part of this one.
    attention: Matrix,
    /// W^O
    merge: Matrix,
    norm: Norm,
    hidden: Matrix,
    hidden_bias: Matrix,
    /// The transpose of W2, and b2 as a column.
    output: Matrix,
    output_bias: Matrix,
    /// W_f, with a bias that serves a learner who has no features yet.
    fusion: Matrix,
    fusion_bias: Matrix,
    /// Lets evidence reach the score directly.
    shortcut: Matrix,
}

impl Reranker {
    /// `order` has each item's place in its course.
    pub fn new(config: &Config, order: &[u32], weights: &mut Weights) -> Result<Self> {
        let d = config.width;
        let small = |random: &mut Random, _, _| random.random_range(-0.1..0.1);
        let embedding =
            config.embedding.then(|| weights.get("reranker.embedding", (order.len(), d), small));
        let embedding = embedding.transpose()?;
        let evidence = weights.linear("reranker.evidence", (config.evidence, d))?;
        Ok(Self {
            encoding: config
                .order
                .then(|| order_encoding(order, d, evidence.device()))
                .transpose()?,
            embedding,
            evidence,
            attention: weights.linear("reranker.attention", (d, 3 * d))?,
            merge: weights.linear("reranker.merge", (d, d))?,
            norm: Norm::new("reranker.norm", d, weights)?,
            hidden: weights.linear("reranker.hidden", (d, d))?,
            hidden_bias: weights.filled("reranker.hidden_bias", (1, d), 0.0)?,
            output: weights.linear("reranker.output", (d, d))?,
            output_bias: weights.filled("reranker.output_bias", (d, 1), 0.0)?,
            fusion: weights.linear("reranker.fusion", (config.features, d))?,
            fusion_bias: weights.filled("reranker.fusion_bias", (1, d), 0.1)?,
            shortcut: weights.filled("reranker.shortcut", (config.evidence, 1), 0.0)?,
            config: config.clone(),
        })
    }

    /// Each candidate's score before the softmax of Eq. 11: `[candidates, 1]`.
    pub fn forward(&self, candidates: &Candidates) -> Result<Matrix> {
        let Candidates { groups, items, evidence, features } = candidates;
        // Eq. 5 and 6
        let mut x = matmul(evidence, &self.evidence)?;
        for table in [&self.embedding, &self.encoding].into_iter().flatten() {
            x = add(&x, &gather(table, items)?)?;
        }
        // Eq. 7-9
        let attended = multi_head_attention(&matmul(&x, &self.attention)?, groups)?;
        let x = self.norm.forward(&add(&x, &matmul(&attended, &self.merge)?)?)?;
        // Eq. 10 and 11. (h W2 + b2) . f is h . (f W2') + f . b2, so W2 is applied once for each
        // learner and not for each candidate.
        let hidden = map(&add_to_rows(&matmul(&x, &self.hidden)?, &self.hidden_bias)?, Relu)?;
        let learners = add_to_rows(&matmul(features, &self.fusion)?, &self.fusion_bias)?;
        let per_candidate = |weights| gather(&matmul(&learners, weights)?, &groups.owners);
        let scores = add(
            &row_dot(&hidden, &per_candidate(&self.output)?)?,
            &per_candidate(&self.output_bias)?,
        )?;
        add(&scores, &matmul(evidence, &self.shortcut)?)
    }

    /// Each list's items with their scores, best first.
    pub fn rank(&self, lists: &[&Shortlist]) -> Result<Vec<Ranking>> {
        let device = self.evidence.device();
        let filled: Vec<&Shortlist> =
            lists.iter().copied().filter(|list| !list.items.is_empty()).collect();
        let longest = filled.iter().map(|list| list.items.len()).max().unwrap_or(0);
        // The layer's matrices, and each head's attention.
        let numbers = longest * (self.config.evidence + 12 * self.config.width + HEADS * longest);
        let bytes = size_of::<f32>() * numbers;
        let at_once = if device.is_cuda() { gpu::fitting(1024, bytes)? } else { 8 };
        let parts: Vec<_> = filled.chunks(at_once).collect();
        let ranked = crate::ops::map_parts(&parts, |part| {
            let scores = self.forward(&Candidates::new(part, &self.config, device)?)?.to_vec()?;
            let mut scores = scores.into_iter();
            let ranked = part.iter().map(|list| {
                let mut ranked: Ranking = list.items.iter().copied().zip(&mut scores).collect();
                ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
                ranked
            });
            Ok(Vec::from_iter(ranked))
        })?;
        let mut ranked = ranked.into_iter().flatten();
        let mut next = |list: &Shortlist| list.items.first().and_then(|_| ranked.next());
        Ok(lists.iter().map(|list| next(list).unwrap_or_default()).collect())
    }
}
