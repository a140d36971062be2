//! Held-out courses, and when to stop training.

use rand::seq::SliceRandom;

use crate::dataset::{History, Step};
use crate::models::Random;
use crate::models::hhaocr::Hhaocr;

/// The share of learners whose last course is held out, and the most of them.
const SHARE: usize = 10;
const MOST: usize = 5000;
/// Fewer than this would only measure noise.
const FEWEST: usize = 30;

pub(super) struct Validation {
    histories: Vec<History>,
    targets: Vec<u32>,
}

/// Mean NDCG of the held-out courses.
#[derive(Clone, Copy)]
pub(super) struct Accuracy {
    pub at_10: f64,
    /// Counts more learners, and so moves more smoothly between epochs.
    pub at_100: f64,
}

impl Validation {
    /// Ends some sequences before their last chosen course, unless that is tied in time.
    pub fn hold_out(sequences: &mut [Vec<Step>], random: &mut Random) -> Option<Self> {
        let cut = |sequence: &[Step]| {
            let last = sequence.iter().rposition(|step| step.chosen)?;
            let (before, time) = (sequence[..last].last()?, sequence[last].time);
            (time.is_none() || time != before.time).then_some(last)
        };
        let candidates =
            sequences.iter_mut().filter_map(|sequence| Some((cut(sequence)?, sequence)));
        let mut candidates: Vec<_> = candidates.collect();
        let count = (candidates.len() / SHARE).min(MOST);
        if count < FEWEST {
            return None;
        }
        let (mut histories, mut targets) = (Vec::new(), Vec::new());
        for (cut, sequence) in candidates.partial_shuffle(random, count).0 {
            targets.push(sequence[*cut].item);
            sequence.truncate(*cut);
            let excluded = sequence.iter().map(|step| step.item).collect();
            histories.push(History { steps: sequence.clone(), excluded });
        }
        Some(Self { histories, targets })
    }

    pub fn learners(&self) -> usize {
        self.targets.len()
    }

    pub fn score(&self, model: &Hhaocr) -> candle_core::Result<Accuracy> {
        let lists = model.top_n(&self.histories, &[], 100)?;
        let place = |(list, target): (&Vec<(u32, f32)>, &u32)| {
            list.iter().position(|entry| entry.0 == *target)
        };
        let places: Vec<usize> = lists.iter().zip(&self.targets).filter_map(place).collect();
        let ndcg = |top| {
            let gains = places
                .iter()
                .filter(|&&place| place < top)
                .map(|&place| 1.0 / (place as f64 + 2.0).log2());
            gains.fold(0.0, |sum, gain| sum + gain) / self.learners() as f64
        };
        Ok(Accuracy { at_10: ndcg(10), at_100: ndcg(100) })
    }
}

/// Early stopping.
#[derive(Default)]
pub(super) struct Patience {
    /// The score to beat, and the epochs since it was set.
    mark: f64,
    idle_epochs: u32,
}

impl Patience {
    const EPOCHS: u32 = 2;
    /// The relative gain that is worth more epochs.
    const GAIN: f64 = 0.003;

    pub fn is_exhausted(&mut self, score: f64) -> bool {
        self.idle_epochs += 1;
        if score > self.mark * (1.0 + Self::GAIN) {
            *self = Self { mark: score, idle_epochs: 0 };
        }
        self.idle_epochs >= Self::EPOCHS
    }
}
