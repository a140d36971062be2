//! Training HHAOCR: epochs of rounds of steps.

mod checkpoint;
mod examples;
mod trainer;

use rand::seq::SliceRandom;

pub use checkpoint::Checkpoint;
pub use trainer::Trainer;

use self::examples::inputs;
use super::fit::{Accuracy, FEWEST_CASES, Learner, LearningCurve, Stopping, batch_size, fit};
use super::holdout::{Case, accuracy, for_cases};
use super::{Run, Settings};
use crate::dataset::{Facts, Step, Trail};
use crate::error::Result;
use crate::models::hhaocr::{Config, Hhaocr, Relations, WINDOW};
use crate::models::{Named, Random, Weights};
use crate::ops::map_parts;
use crate::progress::{Report, Stage};

const ROUNDS_IN_EPOCH: usize = 8;
const MOST_STEPS_IN_ROUND: usize = 64;
/// The most sequences in an epoch, in a round's hypergraphs, and in those that the model holds.
const IN_EPOCH: usize = 1 << 17;
const IN_ROUND: usize = 8192;
const IN_MODEL: usize = 32_768;
/// The share of the learning rate at which a model is brought up to date.
const UPDATE_RATE: f32 = 0.5;
/// The growth in targets from which that takes a second epoch.
const MUCH_NEW: f64 = 1.06;
/// The share of an epoch that brings the active model up to date, at least.
const REFRESH: usize = 4;

/// A trained sequence model.
pub(super) struct Sequence {
    pub config: Config,
    /// Those of a model file.
    pub matrices: Named,
    pub checkpoint: Checkpoint,
    /// The [`targets`] that it was trained on.
    targets: usize,
}

/// The parts of these trails that are trained on. Each ends a window before the next one does.
pub fn sequences<'a>(trails: impl IntoIterator<Item = &'a Trail>) -> Vec<&'a [Step]> {
    let parts = trails.into_iter().flat_map(|trail| {
        (1..=trail.steps.len()).rev().step_by(WINDOW).map(|end| &trail.steps[..end])
    });
    parts.collect()
}

/// How many of the steps in these sequences can be predicted.
pub(super) fn targets(sequences: &[&[Step]]) -> usize {
    let later = sequences.iter().flat_map(|steps| &steps[steps.len() - inputs(steps).len()..]);
    later.filter(|step| step.target).count()
}

pub(super) struct Job<'a> {
    pub facts: &'a Facts,
    pub settings: &'a Settings,
    pub run: &'a Run<'a>,
}

impl<'a> Job<'a> {
    /// `sequences` have some [`targets`].
    pub fn train(
        &'a self,
        sequences: Vec<&'a [Step]>,
        cases: Vec<&'a Case<'a>>,
        stopping: Stopping,
        random: &mut Random,
    ) -> Result<(Sequence, LearningCurve)> {
        let mut epochs = self.epochs(sequences, None, random)?;
        epochs.cases = cases;
        fit(&mut epochs, stopping, self.run, random)
    }

    /// Goes on from `start` for an epoch, or for two if much of `sequences` is new to it.
    pub fn update(
        &'a self,
        start: Sequence,
        sequences: Vec<&'a [Step]>,
        random: &mut Random,
    ) -> Result<Sequence> {
        let passes =
            if targets(&sequences) as f64 > MUCH_NEW * start.targets as f64 { 2 } else { 1 };
        let mut epochs = self.epochs(sequences, Some((&start.checkpoint, UPDATE_RATE)), random)?;
        drop(start);
        for _ in 0..passes {
            epochs.epoch(random, self.run.report)?;
        }
        Ok(epochs.snapshot(random)?.0)
    }

    /// Goes on from an earlier run's `start`, over all of the `new` sequences and some `old` ones.
    /// `None` if the data now has other hypergraphs than that run's `config`.
    pub fn refresh(
        &'a self,
        start: &Checkpoint,
        config: &Config,
        [mut new, mut old]: [Vec<&'a [Step]>; 2],
        random: &mut Random,
    ) -> Result<Option<Sequence>> {
        if self.settings.hypergraphs && config.relations != Relations::names_for(self.facts) {
            return Ok(None);
        }
        let all = new.len() + old.len();
        let count = (2 * new.len()).max(all.min(IN_EPOCH) / REFRESH).min(all.min(IN_EPOCH));
        new.shuffle(random);
        old.shuffle(random);
        new.extend(old);
        new[..count].shuffle(random);
        let mut epochs = self.epochs(new, Some((start, UPDATE_RATE)), random)?;
        epochs.pass(count, random, self.run.report)?;
        epochs.sequences.shuffle(random);
        Ok(Some(epochs.snapshot(random)?.0))
    }

    fn epochs(
        &'a self,
        sequences: Vec<&'a [Step]>,
        start: Option<(&Checkpoint, f32)>,
        random: &mut Random,
    ) -> Result<Epochs<'a>> {
        let Self { facts, settings, run: Run { compute, device, .. } } = *self;
        let trainer =
            compute.run(|| Trainer::new(&sequences, facts, settings, start, random, device))?;
        Ok(Epochs { job: self, trainer, sequences, cases: Vec::new() })
    }
}

struct Epochs<'a> {
    job: &'a Job<'a>,
    trainer: Trainer<'a>,
    /// In a random order.
    sequences: Vec<&'a [Step]>,
    cases: Vec<&'a Case<'a>>,
}

impl Epochs<'_> {
    /// Trains on the first `total` sequences.
    fn pass(&mut self, total: usize, random: &mut Random, report: Report) -> Result<()> {
        let Self { job: Job { settings, run, .. }, trainer, sequences, .. } = self;
        let compute = run.compute;
        // On a GPU the time of a step goes into launching kernels, whatever its size.
        let most = settings.batch.unwrap_or(if run.device.is_cuda() { 512 } else { 256 });
        let in_batch = batch_size(total, most);
        let steps = total.div_ceil(in_batch * ROUNDS_IN_EPOCH).clamp(1, MOST_STEPS_IN_ROUND);
        let rounds =
            (0..).step_by(in_batch * steps).zip(sequences[..total].chunks(in_batch * steps));
        for (first, own) in rounds.take_while(|_| !run.is_over()) {
            // The parts of one trail start at one address.
            let own_trails: foldhash::HashSet<_> = own.iter().map(|steps| steps.as_ptr()).collect();
            let others = sequences[first + own.len()..].iter().chain(&sequences[..first]);
            let others = others.filter(|steps| !own_trails.contains(&steps.as_ptr()));
            let others: Vec<&[Step]> = others.take(IN_ROUND).copied().collect();
            let mut round = compute.run(|| trainer.start_round(&others, random))?;
            let batches: Vec<_> = own.chunks(in_batch).collect();
            let batches = compute.run(|| trainer.prepare(&batches, random))?;
            for (done, batch) in
                (first..).step_by(in_batch).zip(batches).take_while(|_| !run.is_over())
            {
                report(Stage::Training.at(done, total))?;
                compute.run(|| trainer.step(round.as_mut(), &batch))?;
            }
            compute.run(|| trainer.end_round(round))?;
        }
        Ok(())
    }
}

impl Learner for Epochs<'_> {
    type Snapshot = Sequence;

    fn validates(&self) -> bool {
        self.cases.len() >= FEWEST_CASES
    }

    fn epoch(&mut self, random: &mut Random, report: Report) -> Result<()> {
        self.sequences.shuffle(random);
        self.pass(self.sequences.len().min(IN_EPOCH), random, report)
    }

    fn snapshot(&self, random: &mut Random) -> Result<(Sequence, Option<Accuracy>)> {
        let Self { job: Job { facts, run, .. }, trainer, sequences, cases, .. } = self;
        let matrices = run
            .compute
            .run(|| trainer.fold(&sequences[..sequences.len().min(IN_MODEL)], random))?;
        let (config, checkpoint) = (trainer.config.clone(), trainer.checkpoint());
        let model =
            Hhaocr::new(&config, facts.items(), &mut Weights::stored(&matrices, &run.device))?;
        let lists = for_cases(cases, facts, run, |queries, scope| {
            let trails = map_parts(queries, |query| Ok(scope.trail(query)))?;
            let proposals = model.propose(&trails, queries, scope.closed, Accuracy::DEPTH)?;
            Ok(proposals.into_iter().map(|proposal| proposal.list).collect())
        })?;
        let accuracy = self.validates().then(|| accuracy(cases, &lists));
        Ok((Sequence { config, matrices, checkpoint, targets: targets(sequences) }, accuracy))
    }
}
