//! The training loop: epochs, until held-out items stop improving.

use serde::{Deserialize, Serialize};

use super::Run;
use crate::error::Result;
use crate::models::{Named, Random};
use crate::progress::{Progress, Report};

/// Epochs on a site too small to hold anything out.
pub(super) const EPOCHS_WITHOUT_VALIDATION: u32 = 20;
/// Training stops after this many epochs without this relative gain.
const PATIENCE: u32 = 2;
const GAIN: f64 = 0.003;

/// How many of these learners to hold out: a tenth, unless that would only measure noise.
pub(super) fn validation_size(learners: usize) -> Option<usize> {
    Some((learners / 10).min(5000)).filter(|&size| size >= 30)
}

/// On a small site batches shrink, down to 8 examples, until an epoch has 64 steps.
pub(super) fn batch_size(examples: usize, most: usize) -> usize {
    (examples / 64).max(8).min(most)
}

/// A network in training.
pub(super) trait Learner {
    fn validation_learners(&self) -> usize;

    /// One pass over the data.
    fn epoch(&mut self, random: &mut Random, report: Report) -> Result<()>;

    /// The matrices of the model as it is now and, if anything is held out, its accuracy.
    fn snapshot(&self, random: &mut Random) -> Result<(Named, Option<Accuracy>)>;
}

/// Mean NDCG of the held-out items.
#[derive(Clone, Copy)]
pub(super) struct Accuracy {
    at_10: f64,
    /// Counts more hits, and so moves more smoothly between epochs.
    deep: f64,
}

impl Accuracy {
    /// The longest list that counts.
    pub const DEPTH: usize = 100;

    /// Each list has some targets.
    pub fn of(lists: &[Vec<(u32, f32)>], targets: &[Vec<u32>]) -> Self {
        let gain = |place: usize| 1.0 / (place as f64 + 2.0).log2();
        let mean = |top: usize| {
            let ndcg = |(list, targets): (&Vec<(u32, f32)>, &Vec<u32>)| {
                let hits = list
                    .iter()
                    .take(top)
                    .enumerate()
                    .filter(|(_, entry)| targets.contains(&entry.0));
                hits.fold(0.0, |sum, hit| sum + gain(hit.0))
                    / (0..targets.len().min(top)).map(gain).sum::<f64>()
            };
            lists.iter().zip(targets).map(ndcg).sum::<f64>() / lists.len().max(1) as f64
        };
        Self { at_10: mean(10), deep: mean(Self::DEPTH) }
    }
}

/// How the epochs went.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct LearningCurve {
    /// The epochs run, and the one whose model was kept.
    pub epochs: u32,
    pub best_epoch: u32,
    /// How many learners had items held out, and NDCG@10 on those after each epoch.
    pub validation_learners: usize,
    pub validation_ndcg: Vec<f64>,
}

/// Gives the matrices of the best epoch.
pub(super) fn fit(
    learner: &mut impl Learner,
    max_epochs: u32,
    run: &Run,
    random: &mut Random,
) -> Result<(Named, LearningCurve)> {
    let mut curve = LearningCurve {
        validation_learners: learner.validation_learners(),
        ..LearningCurve::default()
    };
    let validates = curve.validation_learners > 0;
    let last = if validates { max_epochs } else { max_epochs.min(EPOCHS_WITHOUT_VALIDATION) };
    // The best score with its matrices, and the last clear gain with its epoch.
    let (mut best, mut mark) = ((f64::MIN, Named::new()), (0.0, 0));
    for epoch in 1..=last {
        learner.epoch(random, &|progress| (run.report)(Progress { epoch, ..progress }))?;
        curve.epochs = epoch;
        if !validates && epoch < last {
            continue;
        }
        let (matrices, accuracy) = learner.snapshot(random)?;
        curve.validation_ndcg.extend(accuracy.map(|accuracy| accuracy.at_10));
        let score = accuracy.map_or(0.0, |accuracy| accuracy.deep);
        if score > best.0 {
            (best, curve.best_epoch) = ((score, matrices), epoch);
        }
        if score > mark.0 * (1.0 + GAIN) {
            mark = (score, epoch);
        } else if epoch - mark.1 >= PATIENCE {
            break;
        }
    }
    Ok((best.1, curve))
}
