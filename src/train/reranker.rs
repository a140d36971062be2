//! Training the re-ranker on shortlists from any source.

use candle_core::Device;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use super::Run;
use super::fit::{Accuracy, FEWEST_CASES, Learner, LearningCurve, Stopping, batch_size, fit};
use super::optimizer::{Average, Optimizer, SHARDS};
use crate::error::Result;
use crate::metrics::Hits;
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

/// The loss, and `AdamW`'s rate and weight decay.
#[derive(Clone, Copy)]
pub struct Descent {
    pub loss: Loss,
    pub rate: f32,
    pub l2: f32,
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

    fn has_a_hit(&self) -> bool {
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
        Descent { loss, rate, l2 }: Descent,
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
        // On the CPU, few enough lists for their matrices to stay in a core's cache.
        let size = if device.is_cuda() { batch.len() } else { batch.len().div_ceil(SHARDS).min(8) };
        let shards: Vec<_> = batch.chunks(size).collect();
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

pub(super) struct Job<'a> {
    pub config: &'a Config,
    /// Each item's place in its course.
    pub order: &'a [u32],
    pub descent: Descent,
    /// The most examples in a step.
    pub batch: usize,
    pub stopping: Stopping,
}

impl Job<'_> {
    /// The weights of the best epoch, unless no example has a hit to learn from.
    pub fn run(
        &self,
        training: &[Example],
        validation: &[Example],
        run: &Run,
        random: &mut Random,
    ) -> Result<Option<(Named, LearningCurve)>> {
        let examples: Vec<&Example> =
            training.iter().filter(|example| example.has_a_hit()).collect();
        if examples.is_empty() {
            return Ok(None);
        }
        let trainer = Trainer::new(self.config, self.order, self.descent, random, &run.device)?;
        let mut epochs = Epochs { job: self, trainer, examples, validation, run };
        fit(&mut epochs, self.stopping, run, random).map(Some)
    }
}

struct Epochs<'a> {
    job: &'a Job<'a>,
    trainer: Trainer,
    /// Each has a hit.
    examples: Vec<&'a Example>,
    validation: &'a [Example],
    run: &'a Run<'a>,
}

impl Learner for Epochs<'_> {
    type Snapshot = Named;

    fn validates(&self) -> bool {
        self.validation.len() >= FEWEST_CASES
    }

    fn epoch(&mut self, random: &mut Random, report: Report) -> Result<()> {
        let Self { job: Job { batch, .. }, trainer, examples, run: Run { compute, .. }, .. } = self;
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
            self.job.order,
            &mut Weights::stored(&average.matrices, device),
        )?;
        let lists: Vec<&Shortlist> = self.validation.iter().map(|example| &example.list).collect();
        let lists = self.run.compute.run(|| averaged.rank(&lists))?;
        let hits = self.validation.iter().zip(&lists).map(|(example, list)| {
            Hits::new(list, &example.targets.iter().map(|target| target.0).collect::<Vec<_>>())
        });
        Ok((average.matrices.clone(), self.validates().then(|| Accuracy::of(hits))))
    }
}
