//! Training the re-ranker on shortlists from any source.

use candle_core::Device;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use super::Run;
use super::fit::{Accuracy, Learner, batch_size};
use super::optimizer::{Average, Optimizer, SHARDS};
use crate::error::Result;
use crate::models::reranker::{Candidates, Config, Reranker, Shortlist};
use crate::models::{Named, Random, Weights};
use crate::ops::Function::Softplus;
use crate::ops::{Gradients, Matrix, backward, blend, group_log_sum_exp, map};
use crate::progress::{Report, Stage};

/// The moving average of the weights is updated this often in an epoch.
const AVERAGES_IN_EPOCH: usize = 8;

/// What training minimises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Loss {
    /// Each target against the whole list.
    Softmax,
    /// Binary cross-entropy for each candidate (Eq. 12).
    Bce,
}

/// A shortlist, and what the learner went on to.
pub struct Example {
    pub list: Shortlist,
    /// Items with their weights, whether in the list or not.
    pub targets: Vec<(u32, f32)>,
}

impl Example {
    /// The weight of each candidate.
    fn labels(&self) -> impl Iterator<Item = f32> {
        self.list.items.iter().map(|item| {
            self.targets.iter().find(|target| target.0 == *item).map_or(0.0, |target| target.1)
        })
    }

    pub(super) fn has_a_hit(&self) -> bool {
        self.labels().any(|label| label > 0.0)
    }
}

pub struct Trainer {
    reranker: Reranker,
    loss: Loss,
    optimizer: Optimizer,
    average: Average,
    device: Device,
}

impl Trainer {
    /// `order` has each item's place in its course.
    pub fn new(
        config: &Config,
        order: &[u32],
        (loss, rate, l2): (Loss, f32, f32),
        random: &mut Random,
        device: &Device,
    ) -> candle_core::Result<Self> {
        let mut weights = Weights::seeded(random, device);
        let (reranker, parameters) = (Reranker::new(config, order, &mut weights)?, weights.take());
        let optimizer = Optimizer::new(parameters.iter().map(|named| &named.1), rate, l2)?;
        Ok(Self {
            reranker,
            loss,
            optimizer,
            average: Average::new(parameters),
            device: device.clone(),
        })
    }

    /// One step of the optimiser, on examples that each have a hit.
    pub fn step(&mut self, batch: &[&Example]) -> candle_core::Result<()> {
        let device = &self.device;
        let shards: Vec<_> =
            batch.chunks(batch.len().div_ceil(if device.is_cuda() { 1 } else { SHARDS })).collect();
        let mut gradients = Gradients::of_parts(&shards, |shard| {
            let lists: Vec<&Shortlist> = shard.iter().map(|example| &example.list).collect();
            let candidates = Candidates::new(&lists, &self.reranker.config, device)?;
            let scores = self.reranker.forward(&candidates)?;
            let labels: Vec<f32> = shard.iter().flat_map(|example| example.labels()).collect();
            let column = |value: fn(f32) -> f32| {
                Matrix::from_vec(labels.iter().copied().map(value).collect(), 1, device)
            };
            match self.loss {
                Loss::Softmax => {
                    let losses = blend(
                        1.0,
                        &group_log_sum_exp(&scores, &candidates.groups)?,
                        -1.0,
                        &scores,
                    )?;
                    backward(&[(&losses, &column(|label| label)?)])
                }
                // -x ln σ(s) - (1 - x) ln(1 - σ(s)) is softplus(s) - x s.
                Loss::Bce => backward(&[
                    (&map(&scores, Softplus)?, &column(|_| 1.0)?),
                    (&scores, &column(|label| -label.ceil())?),
                ]),
            }
        })?;
        self.optimizer.step(&mut gradients)
    }
}

pub(super) struct Epochs<'a> {
    pub trainer: Trainer,
    pub order: &'a [u32],
    pub batch: usize,
    /// Each has a hit.
    pub examples: Vec<&'a Example>,
    pub validation: &'a [Example],
    pub validation_learners: usize,
    pub run: &'a Run<'a>,
}

impl Learner for Epochs<'_> {
    fn validation_learners(&self) -> usize {
        self.validation_learners
    }

    fn epoch(&mut self, random: &mut Random, report: Report) -> Result<()> {
        let Self { trainer, batch, examples, run: Run { compute, .. }, .. } = self;
        examples.shuffle(random);
        let batches: Vec<_> = examples.chunks(batch_size(examples.len(), *batch)).collect();
        let mut done = 0;
        for round in batches.chunks(batches.len().div_ceil(AVERAGES_IN_EPOCH)) {
            for batch in round {
                report(Stage::Training.at(done, examples.len()))?;
                compute.run(|| trainer.step(batch))?;
                done += batch.len();
            }
            trainer.average.update()?;
        }
        Ok(())
    }

    fn snapshot(&self, _: &mut Random) -> Result<(Named, Option<Accuracy>)> {
        let Trainer { reranker, average, device, .. } = &self.trainer;
        let averaged = Reranker::new(
            &reranker.config,
            self.order,
            &mut Weights::stored(&average.matrices, device),
        )?;
        let lists: Vec<&Shortlist> = self.validation.iter().map(|example| &example.list).collect();
        let targets = self
            .validation
            .iter()
            .map(|example| example.targets.iter().map(|target| target.0).collect());
        let accuracy = Accuracy::of(
            &self.run.compute.run(|| averaged.rank(&lists))?,
            &targets.collect::<Vec<_>>(),
        );
        Ok((average.matrices.clone(), (self.validation_learners > 0).then_some(accuracy)))
    }
}
