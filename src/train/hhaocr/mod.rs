//! Training `hhaocr`: epochs of rounds of steps.

mod examples;
mod settings;
mod trainer;
mod validation;

use rand::seq::SliceRandom;

pub use settings::{Loss, Settings};

use self::examples::inputs;
use self::trainer::Trainer;
use self::validation::Validation;
use super::fit::{Accuracy, Learner, batch_size, fit};
use super::{Run, Trained};
use crate::dataset::{CourseData, Step};
use crate::error::{Result, Status};
use crate::models::hhaocr::Hhaocr;
use crate::models::{Named, Network, Random};
use crate::progress::{Report, Stage};

const ROUNDS_IN_EPOCH: usize = 8;
const MOST_STEPS_IN_ROUND: usize = 64;
/// The most learners in a round's hypergraphs, and in those that are folded into the model.
const LEARNERS_IN_ROUND: usize = 8192;
const LEARNERS_IN_MODEL: usize = 32_768;
/// With fewer chosen enrolments than this to predict, assigned ones are predicted too.
const FEWEST_CHOSEN: usize = 50;

pub(super) fn train(
    mut data: CourseData,
    settings: &Settings,
    run: &Run,
    random: &mut Random,
) -> Result<Trained> {
    let notes = Vec::from_iter(settle_targets(&mut data.sequences)?);
    let validation = Validation::hold_out(&mut data.sequences, random);
    let Run { compute, device, .. } = run;
    let trainer = compute.run(|| Trainer::new(&data, settings, random, device))?;
    let mut everyone: Vec<&[Step]> = data.sequences.iter().map(Vec::as_slice).collect();
    everyone.shuffle(random);
    let in_model = everyone[..everyone.len().min(LEARNERS_IN_MODEL)].to_vec();
    let mut epochs =
        Epochs { trainer, everyone, in_model, validation, items: data.items.len(), settings, run };
    let (matrices, curve) = fit(&mut epochs, settings.max_epochs, run, random)?;
    let (network, learners) = (Network::Hhaocr(epochs.trainer.config), data.sequences.len());
    Ok(Trained { network, items: data.items, matrices, learners, curve, notes })
}

/// Makes sure that there is something to predict, and says so if that takes assigned enrolments.
fn settle_targets(sequences: &mut [Vec<Step>]) -> Result<Option<String>> {
    let targets = || {
        sequences.iter().flat_map(|sequence| &sequence[sequence.len() - inputs(sequence).len()..])
    };
    let (all, chosen) = (targets().count(), targets().filter(|step| step.chosen).count());
    if all == 0 {
        return Err(Status::NotEnoughData.error(
            "no learner has two courses yet, so there is no next course to learn from; import or record more enrolments",
        ));
    }
    if chosen >= FEWEST_CHOSEN.min(all) {
        return Ok(None);
    }
    sequences.iter_mut().flatten().for_each(|step| step.chosen = true);
    Ok(Some(format!(
        "only {chosen} enrolments after a learner's first were chosen, so assigned ones were learned too"
    )))
}

struct Epochs<'a> {
    trainer: Trainer<'a>,
    everyone: Vec<&'a [Step]>,
    /// The learners whose hypergraphs are folded into the model.
    in_model: Vec<&'a [Step]>,
    validation: Option<Validation>,
    items: usize,
    settings: &'a Settings,
    run: &'a Run<'a>,
}

impl Learner for Epochs<'_> {
    fn validation_learners(&self) -> usize {
        self.validation.as_ref().map_or(0, Validation::learners)
    }

    fn epoch(&mut self, random: &mut Random, report: Report) -> Result<()> {
        let Self {
            trainer, everyone: learners, settings, run: Run { compute, device, .. }, ..
        } = self;
        learners.shuffle(random);
        let total = learners.len();
        // On a GPU the time of a step goes into launching kernels, whatever its size.
        let most = settings.batch.unwrap_or(if device.is_cuda() { 512 } else { 256 });
        let in_batch = batch_size(total, most);
        let in_round =
            in_batch * total.div_ceil(in_batch * ROUNDS_IN_EPOCH).min(MOST_STEPS_IN_ROUND);
        for (first, own) in (0..).step_by(in_round).zip(learners.chunks(in_round)) {
            let others = learners[first + own.len()..].iter().chain(&learners[..first]);
            let others: Vec<&[Step]> = others.take(LEARNERS_IN_ROUND).copied().collect();
            let mut round = compute.run(|| trainer.start_round(&others, random))?;
            let batches: Vec<_> = own.chunks(in_batch).collect();
            let batches = compute.run(|| trainer.prepare(&batches, random))?;
            for (done, batch) in (first..).step_by(in_batch).zip(batches) {
                report(Stage::Training.at(done, total))?;
                compute.run(|| trainer.step(round.as_mut(), &batch))?;
            }
            compute.run(|| trainer.end_round(round))?;
        }
        Ok(())
    }

    fn snapshot(&self, random: &mut Random) -> Result<(Named, Option<Accuracy>)> {
        let (compute, device) = (self.run.compute, &self.run.device);
        let Self { trainer, in_model, validation, items, .. } = self;
        compute.run(|| {
            let matrices = trainer.fold(in_model, random)?;
            let score = |validation: &Validation| {
                validation.score(&Hhaocr::new(&trainer.config, *items, &matrices, device)?)
            };
            let accuracy = validation.as_ref().map(score).transpose()?;
            Ok((matrices, accuracy))
        })
    }
}
