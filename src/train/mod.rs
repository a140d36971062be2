//! The training loop: epochs of rounds of steps, until held-out courses stop improving.

mod examples;
mod hhaocr;
mod optimizer;
mod settings;
mod validation;

use std::time::Instant;

use candle_core::Device;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

pub use settings::{Loss, ModelChoice, Settings, TrainOptions};

use self::examples::inputs;
use self::hhaocr::Trainer;
use self::validation::{Accuracy, Patience, Validation};
use crate::compute::{Compute, DeviceKind};
use crate::dataset::{Dataset, Step};
use crate::error::{Result, Status};
use crate::models::hhaocr::Hhaocr;
use crate::models::{ModelFile, Named, Network, Random};
use crate::progress::{Progress, Report, Stage};

/// Batches shrink until an epoch has this many steps, but not below `FEWEST_IN_BATCH` learners.
const STEPS_IN_EPOCH: usize = 64;
const FEWEST_IN_BATCH: usize = 8;
const ROUNDS_IN_EPOCH: usize = 8;
const MOST_STEPS_IN_ROUND: usize = 64;
/// The most learners in a round's hypergraphs, and in those that are folded into the model.
const LEARNERS_IN_ROUND: usize = 8192;
const LEARNERS_IN_MODEL: usize = 32_768;
/// Epochs on a site too small to hold anything out.
const EPOCHS_WITHOUT_VALIDATION: u32 = 20;
/// With fewer chosen enrolments than this to predict, assigned ones are predicted too.
const FEWEST_CHOSEN: usize = 50;

/// What a training run did.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Training {
    pub model: String,
    pub seed: u64,
    pub settings: Settings,
    pub device: DeviceKind,
    /// The learners and items that it learned from.
    pub learners: usize,
    pub items: usize,
    /// The epochs run, and the one whose model was kept.
    pub epochs: u32,
    pub best_epoch: u32,
    /// How many learners' last course was held out, and NDCG@10 on those after each epoch.
    pub validation_learners: usize,
    pub validation_ndcg: Vec<f64>,
    pub seconds: f64,
    /// What the host should know about this run.
    pub notes: Vec<String>,
}

pub(crate) fn train(
    mut data: Dataset,
    options: &TrainOptions,
    device: &Device,
    compute: &Compute,
    report: Report,
) -> Result<(ModelFile, Training)> {
    let (start, settings) = (Instant::now(), &options.settings);
    let mut notes = Vec::from_iter(settle_targets(&mut data.sequences)?);
    let random = &mut Random::seed_from_u64(options.seed);
    let validation = Validation::hold_out(&mut data.sequences, random);
    let mut most_epochs = settings.max_epochs;
    if validation.is_none() {
        most_epochs = most_epochs.min(EPOCHS_WITHOUT_VALIDATION);
        notes.push(format!(
            "too few learners to hold any out, so training ran a fixed {most_epochs} epochs"
        ));
    }
    let mut trainer = compute.run(|| Trainer::new(&data, settings, random, device))?;
    let mut everyone: Vec<&[Step]> = data.sequences.iter().map(Vec::as_slice).collect();
    everyone.shuffle(random);
    let in_model = everyone[..everyone.len().min(LEARNERS_IN_MODEL)].to_vec();

    let mut best: Option<(u32, f64, Named)> = None;
    let (mut epochs, mut curve, mut patience) = (0, Vec::new(), Patience::default());
    while epochs < most_epochs {
        epochs += 1;
        let report = |progress| report(Progress { epoch: epochs, ..progress });
        run_epoch(&mut trainer, &mut everyone, settings, random, compute, &report)?;
        let Some(validation) = &validation else { continue };
        let (matrices, Accuracy { at_10, at_100 }) = compute.run(|| {
            let matrices = trainer.fold(&in_model, random)?;
            let accuracy = validation.score(&Hhaocr::new(
                &trainer.config,
                data.items.len(),
                &matrices,
                device,
            )?)?;
            Ok((matrices, accuracy))
        })?;
        curve.push(at_10);
        if best.as_ref().is_none_or(|best| at_100 > best.1) {
            best = Some((epochs, at_100, matrices));
        }
        if patience.is_exhausted(at_100) {
            break;
        }
    }
    let (best_epoch, matrices) = match best {
        Some((epoch, _, matrices)) => (epoch, matrices),
        None => (epochs, compute.run(|| trainer.fold(&in_model, random))?),
    };
    for (_, matrix) in &matrices {
        if !matrix.to_vec()?.iter().all(|value| value.is_finite()) {
            return Err(Status::InvalidArgument
                .error("training diverged; lower the setting `learning_rate`"));
        }
    }
    let network = Network::Hhaocr(trainer.config);
    let training = Training {
        model: <&str>::from(&network).into(),
        seed: options.seed,
        settings: settings.clone(),
        device: DeviceKind::of(device),
        learners: data.sequences.len(),
        items: data.items.len(),
        epochs,
        best_epoch,
        validation_learners: validation.map_or(0, |validation| validation.learners()),
        validation_ndcg: curve,
        seconds: start.elapsed().as_secs_f64(),
        notes,
    };
    Ok((ModelFile { task: options.task, network, items: data.items, matrices }, training))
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

fn run_epoch(
    trainer: &mut Trainer,
    learners: &mut [&[Step]],
    settings: &Settings,
    random: &mut Random,
    compute: &Compute,
    report: Report,
) -> Result<()> {
    learners.shuffle(random);
    let total = learners.len();
    let in_batch = (total / STEPS_IN_EPOCH).max(FEWEST_IN_BATCH).min(settings.batch);
    let in_round = in_batch * total.div_ceil(in_batch * ROUNDS_IN_EPOCH).min(MOST_STEPS_IN_ROUND);
    for (first, own) in (0..).step_by(in_round).zip(learners.chunks(in_round)) {
        let others = learners[first + own.len()..].iter().chain(&learners[..first]);
        let others: Vec<&[Step]> = others.take(LEARNERS_IN_ROUND).copied().collect();
        let mut round = compute.run(|| trainer.start_round(&others, random))?;
        for (done, batch) in (first..).step_by(in_batch).zip(own.chunks(in_batch)) {
            report(Stage::Training.at(done, total))?;
            let batch: Vec<&[Step]> =
                batch.iter().filter(|sequence| sequence.len() > 1).copied().collect();
            if !batch.is_empty() {
                compute.run(|| trainer.step(round.as_mut(), &batch, random))?;
            }
        }
        compute.run(|| trainer.end_round(round))?;
    }
    Ok(())
}
