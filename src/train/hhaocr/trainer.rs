//! Training HHAOCR at two speeds.
//!
//! The hypergraphs are convolved once for a round of many steps. During the round their outputs are
//! constants whose gradients add up; at its end that sum flows back through the convolutions.

use candle_core::{Device, Result};
use rand::{RngExt, SeedableRng};

use super::checkpoint::{BIAS, Checkpoint, EMBEDDING, popularity};
use super::examples::{Examples, Sampler, inputs};
use crate::dataset::{Facts, Step};
use crate::models::hhaocr::{Config, Convolutions, Encoder, Pool, Relations, Tables, window};
use crate::models::{Named, Random, Weights};
use crate::ops::{Dropout, Gradients, Matrix, Total, add, add_in_place, backward, map_parts};
use crate::train::Settings;
use crate::train::optimizer::{Average, Optimizer, SHARDS};

/// A shard with fewer steps would spend its time on the weights.
const SHARD_STEPS: usize = 128;
/// The convolutions take one step for each round, so they take longer ones.
const SLOW_RATE: f32 = 2.0;

pub type Shard = (Examples, Dropout);

struct Network {
    encoder: Encoder,
    /// The encoder's matrices, which a model file holds as they are.
    encoder_matrices: Named,
    embedding: Matrix,
    bias: Matrix,
    convolutions: Convolutions,
    convolution_matrices: Named,
}

impl Network {
    /// `counts` are the learners of each item.
    fn new(config: &Config, counts: &[u32], weights: &mut Weights) -> Result<(Self, Named)> {
        let encoder = Encoder::new(config, weights)?;
        let encoder_matrices = weights.take();
        let convolutions = Convolutions::new(config, weights)?;
        let convolution_matrices = weights.take();
        // A course that nobody took is placed by the hypergraphs alone.
        let embedding =
            weights.get(EMBEDDING, (counts.len(), config.width), |random, item, _| {
                if counts[item] > 0 { random.random_range(-0.03..0.03) } else { 0.0 }
            })?;
        let popularity = popularity(counts);
        let bias = weights.get(BIAS, (counts.len(), 1), |_, item, _| popularity[item])?;
        let all = [encoder_matrices.clone(), convolution_matrices.clone(), weights.take()].concat();
        Ok((
            Self { encoder, encoder_matrices, embedding, bias, convolutions, convolution_matrices },
            all,
        ))
    }
}

/// The hypergraphs' outputs during one round. Meanwhile `context` is added to the embedding itself,
/// so that no step has to add two whole tables.
pub struct Round {
    context: Matrix,
    pool: Pool,
    /// The summed gradients of `context`, `pool.values` and `pool.weights`.
    sums: [Total; 3],
    /// The share of `context` that weight decay has left in the embedding.
    kept: f32,
}

pub struct Trainer<'a> {
    pub config: Config,
    settings: &'a Settings,
    dropout: f32,
    device: Device,
    counts: Vec<u32>,
    sampler: Sampler,
    relations: Option<Relations>,
    network: Network,
    fast: Optimizer,
    slow: Optimizer,
    average: Average,
}

impl<'a> Trainer<'a> {
    /// With a `start`, it goes on from there at that share of the learning rate.
    pub fn new(
        sequences: &[&[Step]],
        facts: &Facts,
        settings: &'a Settings,
        start: Option<(&Checkpoint, f32)>,
        random: &mut Random,
        device: &Device,
    ) -> Result<Self> {
        let mut counts = vec![0; facts.items()];
        for step in sequences.iter().flat_map(|sequence| window(sequence)) {
            counts[step.item as usize] += u32::from(step.target);
        }
        let relations = settings.hypergraphs.then(|| Relations::new(sequences, facts, device));
        let relations = relations.transpose()?;
        let config = Config {
            width: settings.width,
            state_width: settings.state_width.min(settings.width),
            relations: relations.iter().flat_map(|_| Relations::names_for(facts)).collect(),
        };
        let mut weights = match start {
            Some((start, _)) => Weights::resumed(&start.for_counts(&counts)?, device),
            None => Weights::seeded(random, device),
        };
        let (network, all) = Network::new(&config, &counts, &mut weights)?;
        let Network { embedding, bias, encoder_matrices, convolution_matrices, .. } = &network;
        let fast = encoder_matrices.iter().map(|named| &named.1).chain([embedding, bias]);
        let slow = convolution_matrices.iter().map(|named| &named.1).chain([embedding]);
        let (learning_rate, l2) =
            (settings.learning_rate * start.map_or(1.0, |s| s.1), settings.l2);
        Ok(Self {
            fast: Optimizer::new(fast, learning_rate, l2)?,
            slow: Optimizer::new(slow, SLOW_RATE * learning_rate, l2)?,
            average: Average::new(all),
            sampler: Sampler::new(&counts, settings.negatives),
            dropout: settings.dropout(super::targets(sequences)),
            device: device.clone(),
            config,
            settings,
            counts,
            relations,
            network,
        })
    }

    fn convolve(
        &self,
        network: &Network,
        learners: &[&[Step]],
        random: &mut Random,
    ) -> Result<Option<(Matrix, Pool)>> {
        let Some(relations) = &self.relations else { return Ok(None) };
        let graphs = relations.over(learners.iter().copied(), random)?;
        network.convolutions.forward(&network.embedding, &graphs).map(Some)
    }

    /// Convolves the hypergraphs over `learners`. They should not be those of the round's steps,
    /// whose targets would leak into the tables.
    pub fn start_round(&self, learners: &[&[Step]], random: &mut Random) -> Result<Option<Round>> {
        let Some((context, pool)) = self.convolve(&self.network, learners, random)? else {
            return Ok(None);
        };
        let sums =
            [Total::like(&context)?, Total::like(&pool.values)?, Total::like(&pool.weights)?];
        add_in_place(&self.network.embedding, 1.0, &context)?;
        Ok(Some(Round { context, pool, sums, kept: 1.0 }))
    }

    /// The shards of each batch of learners, for those batches that have anything to predict. Doing
    /// this for a round at once keeps the uploads from stalling a GPU between steps.
    pub fn prepare(&self, batches: &[&[&[Step]]], random: &mut Random) -> Result<Vec<Vec<Shard>>> {
        let sorted = map_parts(batches, |batch| {
            let mut batch: Vec<&[Step]> =
                batch.iter().filter(|steps| super::targets(&[steps]) > 0).copied().collect();
            batch.sort_by_key(|sequence| std::cmp::Reverse(inputs(sequence).len()));
            Ok(batch)
        })?;
        let most = if self.device.is_cuda() { 1 } else { SHARDS };
        let mut seeded = |shard| (shard, random.random::<u64>());
        let batches =
            sorted.iter().map(|batch| shards(batch, most).into_iter().map(&mut seeded).collect());
        let batches: Vec<Vec<_>> = batches.filter(|shards: &Vec<_>| !shards.is_empty()).collect();
        map_parts(&batches, |shards| {
            map_parts(shards, |&(shard, seed)| {
                let random = &mut Random::seed_from_u64(seed);
                let examples =
                    Examples::new(shard, self.settings, &self.sampler, random, &self.device)?;
                Ok((examples, Dropout { rate: self.dropout, seed: random.random() }))
            })
        })
    }

    /// One step of the optimiser.
    pub fn step(&mut self, round: Option<&mut Round>, batch: &[Shard]) -> Result<()> {
        let Network { encoder, embedding, bias, .. } = &self.network;
        let mut tables = Tables { vectors: embedding.clone(), bias: bias.clone(), pool: None };
        if let Some(Round { pool, .. }) = round.as_deref() {
            tables.pool = Some(Pool {
                values: pool.values.leaf(),
                weights: pool.weights.leaf(),
                ..pool.clone()
            });
        }
        let mut gradients = Gradients::of_parts(batch, |(examples, dropout)| {
            let learners = encoder.forward(&tables, &examples.histories, &mut { *dropout })?;
            backward(&[(&examples.losses(&learners, &tables)?, &examples.weights)])
        })?;
        if let (Some(Round { sums, kept, .. }), Some(pool)) = (round, &tables.pool) {
            for (sum, table) in sums.iter_mut().zip([embedding, &pool.values, &pool.weights]) {
                sum.add(&gradients, table)?;
            }
            *kept *= self.fast.keeps();
        }
        self.fast.step(&mut gradients)
    }

    pub fn end_round(&mut self, round: Option<Round>) -> Result<()> {
        if let Some(Round { context, pool, sums: [dcontext, dvalues, dweights], kept }) = round {
            add_in_place(&self.network.embedding, -kept, &context)?;
            let sums = [dcontext.finish()?, dvalues.finish()?, dweights.finish()?];
            let results = [&context, &pool.values, &pool.weights].into_iter().zip(&sums);
            let mut gradients = backward(&Vec::from_iter(results))?;
            drop((context, pool, sums));
            self.slow.step(&mut gradients)?;
        }
        self.average.update()
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint { parameters: self.average.matrices.clone(), counts: self.counts.clone() }
    }

    /// The matrices of a model file: the averaged network, with its hypergraphs over `learners`
    /// folded into the tables.
    pub fn fold(&self, learners: &[&[Step]], random: &mut Random) -> Result<Named> {
        let weights = &mut Weights::stored(&self.average.matrices, &self.device);
        let (network, _) = Network::new(&self.config, &self.counts, weights)?;
        let (vectors, pool) = match self.convolve(&network, learners, random)? {
            Some((context, pool)) => (add(&network.embedding, &context)?, Some(pool)),
            None => (network.embedding, None),
        };
        Ok([Tables { vectors, bias: network.bias, pool }.into_named(), network.encoder_matrices]
            .concat())
    }
}

/// Cuts a batch into at most `most` runs with about equal numbers of steps.
fn shards<'a, 'b>(mut batch: &'a [&'b [Step]], most: usize) -> Vec<&'a [&'b [Step]]> {
    let mut steps: usize = batch.iter().map(|sequence| inputs(sequence).len()).sum();
    let count = 1 << (steps / SHARD_STEPS).clamp(1, most).ilog2();
    let mut shards = Vec::new();
    for left in (1..=count).rev() {
        let (mut size, mut taken) = (0, 0);
        while size < batch.len() && taken * left < steps {
            taken += inputs(batch[size]).len();
            size += 1;
        }
        let shard;
        (shard, batch) = batch.split_at(size);
        steps -= taken;
        shards.extend((size > 0).then_some(shard));
    }
    shards
}
