//! Held-out courses.

use rand::seq::SliceRandom;

use crate::dataset::{History, Step};
use crate::models::Random;
use crate::models::hhaocr::Hhaocr;
use crate::train::fit::{Accuracy, validation_size};

pub(super) struct Validation {
    histories: Vec<History>,
    targets: Vec<Vec<u32>>,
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
        let count = validation_size(candidates.len())?;
        let (mut histories, mut targets) = (Vec::new(), Vec::new());
        for (cut, sequence) in candidates.partial_shuffle(random, count).0 {
            targets.push(vec![sequence[*cut].item]);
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
        Ok(Accuracy::of(&model.top_n(&self.histories, &[], Accuracy::DEPTH)?, &self.targets))
    }
}
