//! The learner, concept and interaction tensors of Table 2, joined and simplified (3.4).

use crate::dataset::StudySoFar;
use crate::dataset::signals::Signal::{self, *};
use crate::dataset::signals::{Scale, Signals, Totals};
use crate::models::tucker::{Mode, SparseTensor};

/// Learners whose joined tensor is held at once.
const BLOCK: usize = 512;

/// Turns any learners' activity into their slices of the tensor.
#[derive(Clone)]
pub struct Slicer {
    pub signals: Signals,
    pub scales: Vec<Scale>,
    /// The signals that the simplification keeps.
    pub kept: Vec<Signal>,
}

impl Slicer {
    /// Keeps those of `wanted` that the data has.
    pub fn fit(learners: &[StudySoFar], items: usize, wanted: &[Signal], min_seconds: f32) -> Self {
        let (signals, scales) = Signals::fit(learners, items, min_seconds);
        let kept = signals
            .bins
            .iter()
            .map(|bins| bins.0)
            .filter(|signal| wanted.contains(signal))
            .collect();
        Self { signals, scales, kept }
    }

    fn modes(&self, signals: &[Signal]) -> impl Iterator<Item = (Mode, usize)> {
        signals.iter().map(|&signal| (Mode::Signal(signal), self.signals.count(signal)))
    }

    /// The modes of the kept signals.
    pub fn kept_modes(&self) -> Vec<(Mode, usize)> {
        self.modes(&self.kept).collect()
    }

    /// SK: the kept signals, then concepts, then these learners.
    pub fn tensor(&self, learners: &[StudySoFar]) -> SparseTensor {
        let ids = [(Mode::Concept, self.scales.len()), (Mode::Learner, learners.len())];
        let mut all = SparseTensor::new(self.modes(&self.kept).chain(ids).collect());
        let kept: Vec<Mode> = all.modes.iter().map(|mode| mode.0).collect();
        for (first, block) in (0..).step_by(BLOCK).zip(learners.chunks(BLOCK)) {
            for (place, count) in self.joined(block).simplify(&kept).cells() {
                let (others, learner) = place.split_at(place.len() - 1);
                all.push(others.iter().copied().chain([first + learner[0]]), count);
            }
        }
        all
    }

    fn joined(&self, learners: &[StudySoFar]) -> SparseTensor {
        const OF_LEARNER: [Signal; 2] = [Assessment, Level];
        const OF_CONCEPT: [Signal; 3] = [Score, Time, Frequency];
        const OF_INTERACTION: [Signal; 2] = [System, Teacher];
        let ids = [(Mode::Learner, learners.len()), (Mode::Concept, self.scales.len())];
        let empty = |ids: &[_], signals| {
            SparseTensor::new(ids.iter().copied().chain(self.modes(signals)).collect())
        };
        let (mut learner_tensor, mut concept_tensor, mut interaction_tensor) =
            (empty(&ids[..1], &OF_LEARNER), empty(&ids, &OF_CONCEPT), empty(&ids, &OF_INTERACTION));
        for (learner, study) in (0..).zip(learners) {
            let bins = OF_LEARNER.map(|signal| self.signals.learner_bin(signal, study.assessment));
            learner_tensor.push([learner].into_iter().chain(bins), 1);
            for totals in Totals::of(study.contacts, self.signals.min_seconds) {
                let bin = |signal| {
                    self.signals.concept_bin(signal, &totals, &self.scales[totals.item as usize])
                };
                concept_tensor
                    .push([learner, totals.item].into_iter().chain(OF_CONCEPT.map(bin)), 1);
                interaction_tensor
                    .push([learner, totals.item].into_iter().chain(OF_INTERACTION.map(bin)), 1);
            }
        }
        concept_tensor.join(&interaction_tensor).join(&learner_tensor)
    }
}
