//! How good a list is, given the items that its learner went on to.

use serde::{Deserialize, Serialize};

/// The shortest history of each band by which scores are told apart.
pub const BANDS: [usize; 6] = [0, 1, 3, 6, 11, 31];
/// Standard errors in half of a 95% confidence interval.
const Z_95: f64 = 1.96;

/// Where one learner's held-out items stand in their list.
pub struct Hits {
    /// Of those that the list holds, from 0 and in order.
    places: Vec<usize>,
    /// The place of the item that came first in time.
    next: Option<usize>,
    wanted: usize,
    listed: usize,
}

fn gain(place: usize) -> f64 {
    1.0 / (place as f64 + 2.0).log2()
}

impl Hits {
    /// `wanted` is not empty, has no repeats, and starts with the earliest item.
    pub fn new(list: &[(u32, f32)], wanted: &[u32]) -> Self {
        let places = (0..list.len()).filter(|&place| wanted.contains(&list[place].0)).collect();
        let next = list.iter().position(|entry| entry.0 == wanted[0]);
        Self { places, next, wanted: wanted.len(), listed: list.len() }
    }

    fn within(&self, k: usize) -> &[usize] {
        &self.places[..self.places.partition_point(|&place| place < k)]
    }

    pub fn ndcg(&self, k: usize) -> f64 {
        let found = self.within(k).iter().fold(0.0, |sum, &place| sum + gain(place));
        found / (0..self.wanted.min(k)).map(gain).sum::<f64>()
    }

    pub fn recall(&self, k: usize) -> f64 {
        self.within(k).len() as f64 / self.wanted as f64
    }

    pub fn precision(&self, k: usize) -> f64 {
        self.within(k).len() as f64 / k as f64
    }

    pub fn f1(&self, k: usize) -> f64 {
        2.0 * self.within(k).len() as f64 / (k + self.wanted) as f64
    }

    /// One over the rank of the first hit.
    pub fn mrr(&self) -> f64 {
        self.places.first().map_or(0.0, |&place| 1.0 / (place + 1) as f64)
    }

    /// One over the rank of the very next item, if that is within `k`.
    pub fn next_mrr(&self, k: usize) -> f64 {
        self.next.filter(|&place| place < k).map_or(0.0, |place| 1.0 / (place + 1) as f64)
    }

    /// The chance that a wanted item stands above another of the `ranked` items. Those past the end
    /// of the list are tied. `None` if there is no other item.
    pub fn auc(&self, ranked: usize) -> Option<f64> {
        let others = ranked.checked_sub(self.wanted).filter(|&others| others > 0)?;
        let above_listed: usize = self.places.iter().zip(0..).map(|(place, n)| place - n).sum();
        let above_rest = (self.listed - self.places.len() + others) as f64 / 2.0;
        let above = above_listed as f64 + (self.wanted - self.places.len()) as f64 * above_rest;
        Some(1.0 - above / (self.wanted * others) as f64)
    }
}

/// A mean over learners.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    pub mean: f64,
    /// Half of its 95% confidence interval; `None` for fewer than two learners.
    pub margin: Option<f64>,
}

impl Estimate {
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let values: Vec<f64> = values.into_iter().collect();
        let count = values.len() as f64;
        let mean = values.iter().fold(0.0, |sum, value| sum + value) / count.max(1.0);
        let squares = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>();
        Self {
            mean,
            margin: (count > 1.0).then(|| Z_95 * (squares / (count - 1.0) / count).sqrt()),
        }
    }

    /// Of `ours` minus `theirs`, learner by learner.
    pub fn of_gain(ours: &[f64], theirs: &[f64]) -> Self {
        Self::of(ours.iter().zip(theirs).map(|(ours, theirs)| ours - theirs))
    }

    /// Whether it is above zero by more than noise: a one-sided test at 5%.
    pub fn is_positive(&self) -> bool {
        self.margin.is_some_and(|margin| self.mean > margin * 1.645 / Z_95)
    }
}
