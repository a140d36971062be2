//! The training loop: epochs, until held-out items stop improving or time is up.

use serde::{Deserialize, Serialize};

use super::Run;
use crate::error::Result;
use crate::metrics::Hits;
use crate::models::Random;
use crate::progress::{Progress, Report};

/// Epochs on a site too small to validate.
const EPOCHS_WITHOUT_VALIDATION: u32 = 20;
/// Fewer cases than these would only measure noise.
pub(super) const FEWEST_CASES: usize = 30;

/// On a small site batches shrink, down to 8 examples, until an epoch has 64 steps.
pub(super) fn batch_size(examples: usize, most: usize) -> usize {
    (examples / 64).max(8).min(most)
}

/// A network in training.
pub(super) trait Learner {
    /// What is kept of its best epoch.
    type Snapshot;

    fn validates(&self) -> bool;

    /// One pass over the data, or as much of one as there is time for.
    fn epoch(&mut self, random: &mut Random, report: Report) -> Result<()>;

    /// The network as it is now and, if it validates, its accuracy.
    fn snapshot(&self, random: &mut Random) -> Result<(Self::Snapshot, Option<Accuracy>)>;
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
    pub const DEPTH: usize = 50;

    pub fn of(lists: impl ExactSizeIterator<Item = Hits>) -> Self {
        let count = lists.len().max(1) as f64;
        lists.fold(Self { at_10: 0.0, deep: 0.0 }, |Self { at_10, deep }, hits| Self {
            at_10: at_10 + hits.ndcg(10) / count,
            deep: deep + hits.ndcg(Self::DEPTH) / count,
        })
    }
}

/// Training ends after `patience` epochs without the relative gain `gain`.
#[derive(Clone, Copy)]
pub(super) struct Stopping {
    pub max_epochs: u32,
    pub patience: u32,
    pub gain: f64,
}

/// How the epochs of one network went.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct LearningCurve {
    /// The epochs run, and the one that was kept.
    pub epochs: u32,
    pub best_epoch: u32,
    /// NDCG@10 on held-out items after each epoch. Empty on a site too small to validate.
    pub validation_ndcg: Vec<f64>,
    /// Of all epochs, without their validation.
    pub seconds: f64,
}

/// Gives the snapshot of the best epoch.
pub(super) fn fit<L: Learner>(
    learner: &mut L,
    Stopping { max_epochs, patience, gain }: Stopping,
    run: &Run,
    random: &mut Random,
) -> Result<(L::Snapshot, LearningCurve)> {
    let (mut curve, validates) = (LearningCurve::default(), learner.validates());
    let most = if validates { max_epochs } else { max_epochs.min(EPOCHS_WITHOUT_VALIDATION) };
    // The best score with its snapshot, and the last clear gain with its epoch.
    let (mut best, mut mark) = (None, (0.0, 0));
    loop {
        curve.epochs += 1;
        let epoch = curve.epochs;
        let start = std::time::Instant::now();
        learner.epoch(random, &|progress| (run.report)(Progress { epoch, ..progress }))?;
        curve.seconds += start.elapsed().as_secs_f64();
        let last = epoch >= most || run.is_over();
        if !validates && !last {
            continue;
        }
        let (snapshot, accuracy) = learner.snapshot(random)?;
        curve.validation_ndcg.extend(accuracy.map(|accuracy| accuracy.at_10));
        let score = accuracy.map_or(0.0, |accuracy| accuracy.deep);
        let kept = best.take().filter(|best: &(f64, _)| best.0 >= score).unwrap_or_else(|| {
            curve.best_epoch = epoch;
            (score, snapshot)
        });
        if score > mark.0 * (1.0 + gain) {
            mark = (score, epoch);
        }
        if last || epoch - mark.1 >= patience {
            return Ok((kept.1, curve));
        }
        best = Some(kept);
    }
}
