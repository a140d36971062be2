//! TTRKRec's signals (Eq. 1 and 2, Table 2), and the bins that make tensor modes of them.

use serde::{Deserialize, Serialize};

use super::{Contact, StudySoFar};
use crate::store::Assessment;

/// α of Eq. 1, for frequency, duration and interruptions.
const WEIGHTS: [f32; 3] = [1.0, 5.0, 4.0];
/// Each of those is scaled by this quantile within its concept, since durations have huge outliers.
const ROBUST_MAXIMUM: f64 = 0.95;
/// The contacts that count for one learner: the latest ones.
const MOST_CONTACTS: usize = 5000;
const BINS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Signal {
    /// The cognitive level at the latest assessment.
    Level,
    /// The score of that assessment.
    Assessment,
    /// The latest score on the concept.
    Score,
    /// The seconds spent on the concept.
    Time,
    /// The number of sittings.
    Frequency,
    /// Learner-system interaction, Eq. 1.
    System,
    /// Learner-teacher interaction, Eq. 2.
    Teacher,
}

/// All that one learner did with one concept.
#[derive(Clone, Copy, Debug, Default)]
pub struct Totals {
    pub item: u32,
    sittings: f32,
    seconds: Option<f32>,
    interruptions: f32,
    score: Option<f32>,
    exchanges: f32,
    exchange_seconds: f32,
}

impl Totals {
    /// The totals of each concept met, by item number. A sitting that is known to be shorter than
    /// `min_seconds` is left out.
    pub fn of(contacts: &[Contact], min_seconds: f32) -> Vec<Self> {
        let long =
            |contact: &&Contact| contact.seconds.is_none_or(|seconds| seconds >= min_seconds);
        let mut recent: Vec<&Contact> =
            contacts[contacts.len().saturating_sub(MOST_CONTACTS)..].iter().filter(long).collect();
        recent.sort_by_key(|contact| contact.item);
        let total = |contacts: &[&Contact]| {
            let exchanges = contacts.iter().filter_map(|contact| contact.teacher_seconds);
            let is_sitting = |contact: &&&Contact| {
                contact.teacher_seconds.is_none() || contact.seconds.is_some()
            };
            Self {
                item: contacts[0].item,
                sittings: contacts.iter().filter(is_sitting).count() as f32,
                seconds: contacts.iter().filter_map(|contact| contact.seconds).reduce(|a, b| a + b),
                interruptions: contacts.iter().map(|contact| contact.interruptions).sum(),
                score: contacts.iter().rev().find_map(|contact| contact.score),
                exchanges: exchanges.clone().count() as f32,
                exchange_seconds: exchanges.sum(),
            }
        };
        recent.chunk_by(|a, b| a.item == b.item).map(total).collect()
    }

    fn amounts(&self) -> Scale {
        [self.sittings, self.seconds.unwrap_or(0.0), self.interruptions, self.exchange_seconds]
    }

    /// The signal's value, if it is about a concept and is known.
    pub fn value(&self, signal: Signal, scale: &Scale) -> Option<f32> {
        let amounts = self.amounts();
        let scaled =
            |i: usize| if amounts[i] > 0.0 { (amounts[i] / scale[i]).min(1.0) } else { 0.0 };
        match signal {
            Signal::Level | Signal::Assessment => None,
            Signal::Score => self.score,
            Signal::Time => self.seconds,
            Signal::Frequency => Some(self.sittings),
            Signal::System => Some((0..3).map(|i| WEIGHTS[i] * scaled(i)).sum()),
            Signal::Teacher => Some(scaled(3) * self.exchanges),
        }
    }
}

/// What counts as 1 within a concept: for the three terms of Eq. 1, and the maximum of Eq. 2.
pub type Scale = [f32; 4];

/// Quantile bins of one signal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bins {
    edges: Vec<f32>,
    /// The bin of an unknown value: its own if training met any, and otherwise the middle one.
    unknown: u32,
}

impl Bins {
    /// Cuts between distinct values, as near to equal shares as their ties allow.
    fn fit(values: impl Iterator<Item = Option<f32>>) -> Self {
        let mut any_unknown = false;
        let mut known: Vec<f32> =
            values.inspect(|value| any_unknown |= value.is_none()).flatten().collect();
        known.sort_by(f32::total_cmp);
        let mut cuts: Vec<usize> = (1..known.len()).filter(|&i| known[i - 1] < known[i]).collect();
        if cuts.len() >= BINS {
            let nearest = |bin| {
                cuts.iter().copied().min_by_key(|cut| (cut * BINS).abs_diff(bin * known.len()))
            };
            cuts = (1..BINS).filter_map(nearest).collect();
            cuts.dedup();
        }
        let own_bin = any_unknown && !known.is_empty();
        let unknown = if own_bin { cuts.len() + 1 } else { cuts.len() / 2 };
        Self {
            edges: cuts.iter().map(|&cut| known[cut - 1].midpoint(known[cut])).collect(),
            unknown: unknown as u32,
        }
    }

    pub fn count(&self) -> usize {
        self.edges.len().max(self.unknown as usize) + 1
    }

    fn of(&self, value: Option<f32>) -> u32 {
        value.map_or(self.unknown, |value| {
            self.edges.iter().filter(|&&edge| edge < value).count() as u32
        })
    }
}

/// How a model turns activity into bins.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Signals {
    pub min_seconds: f32,
    /// The thirds of the assessment scores, which give a level where the host gives none.
    thirds: Bins,
    /// The signals that vary in the data.
    pub bins: Vec<(Signal, Bins)>,
}

impl Signals {
    /// Also gives the scale of each of `items` concepts.
    pub fn fit(learners: &[StudySoFar], items: usize, min_seconds: f32) -> (Self, Vec<Scale>) {
        use Signal::*;
        let totals: Vec<Totals> =
            learners.iter().flat_map(|learner| Totals::of(learner.contacts, min_seconds)).collect();
        let mut amounts = vec![Vec::new(); items];
        totals.iter().for_each(|totals| amounts[totals.item as usize].push(totals.amounts()));
        let scale = |amounts: Vec<Scale>| {
            std::array::from_fn(|i| {
                let mut positive: Vec<f32> =
                    amounts.iter().map(|a| a[i]).filter(|&a| a > 0.0).collect();
                positive.sort_by(f32::total_cmp);
                let quantile = if i < WEIGHTS.len() { ROBUST_MAXIMUM } else { 1.0 };
                positive
                    .get((positive.len().saturating_sub(1) as f64 * quantile) as usize)
                    .copied()
                    .unwrap_or(0.0)
            })
        };
        let scales: Vec<Scale> = amounts.into_iter().map(scale).collect();

        let assessments = || learners.iter().map(|learner| learner.assessment);
        let thirds = Bins::fit(assessments().flatten().map(|assessment| Some(assessment.score)));
        let mut signals = Self { min_seconds, thirds, bins: Vec::new() };
        for signal in [Level, Assessment, Score, Time, Frequency, System, Teacher] {
            let bins = if signal.is_about_the_learner() {
                Bins::fit(assessments().map(|assessment| signals.learner_value(signal, assessment)))
            } else {
                Bins::fit(
                    totals.iter().map(|totals| totals.value(signal, &scales[totals.item as usize])),
                )
            };
            signals.bins.extend((bins.count() > 1).then_some((signal, bins)));
        }
        (signals, scales)
    }

    fn learner_value(&self, signal: Signal, assessment: Option<Assessment>) -> Option<f32> {
        let Assessment { score, level, .. } = assessment?;
        let level = level.map_or_else(|| self.thirds.of(Some(score)), |level| level as u32 - 1);
        Some(if signal == Signal::Level { level as f32 } else { score })
    }

    fn bins_of(&self, signal: Signal) -> Option<&Bins> {
        self.bins.iter().find(|bins| bins.0 == signal).map(|bins| &bins.1)
    }

    /// The number of bins: 1 for a signal that the data lacks.
    pub fn count(&self, signal: Signal) -> usize {
        self.bins_of(signal).map_or(1, Bins::count)
    }

    pub fn learner_bin(&self, signal: Signal, assessment: Option<Assessment>) -> u32 {
        self.bins_of(signal).map_or(0, |bins| bins.of(self.learner_value(signal, assessment)))
    }

    pub fn concept_bin(&self, signal: Signal, totals: &Totals, scale: &Scale) -> u32 {
        self.bins_of(signal).map_or(0, |bins| bins.of(totals.value(signal, scale)))
    }
}

impl Signal {
    fn is_about_the_learner(self) -> bool {
        matches!(self, Self::Level | Self::Assessment)
    }
}
