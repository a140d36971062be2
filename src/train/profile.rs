//! What one model's lists for the held-out cases look like, beyond their mean score.

use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use super::holdout::Case;
use crate::metrics::{BANDS, Estimate};
use crate::models::Ranking;
use crate::models::counts::{Counts, best};

/// The lengths of list at which the ROC curve has a point.
const CUTS: [usize; 10] = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000];
pub(super) const DEPTH: usize = CUTS[CUTS.len() - 1];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Profile {
    pub by_history: Vec<BandScore>,
    /// The share of the catalogue that is in anybody's first ten.
    pub coverage: f32,
    /// The share of those places that goes to the most popular tenth of the catalogue, and the same
    /// share of what the learners really went on to.
    pub popular_share: f32,
    pub popular_share_chosen: f32,
    /// The false and the true positive rate, for lists of growing length.
    pub roc: Vec<[f32; 2]>,
}

/// NDCG@10 of the learners who had met at least `least` items, and fewer than those of the next band.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BandScore {
    pub least: usize,
    pub learners: usize,
    pub ndcg: Estimate,
}

type Lists<'a> = [(&'a Case<'a>, &'a Ranking)];

impl Profile {
    /// `short` are lists of ten for all cases, and `long` those of [`DEPTH`] for some.
    pub(super) fn new(short: &Lists, long: &Lists, counts: &Counts) -> Self {
        let overall = (0..).zip(counts.popularity.iter().map(|own| own.overall));
        let popular = best(overall, counts.items().div_ceil(10));
        let popular: HashSet<u32> = popular.into_iter().map(|entry| entry.0).collect();
        let share = |lists: &mut dyn Iterator<Item = &Ranking>| {
            let is_popular = lists.flatten().map(|entry| f64::from(popular.contains(&entry.0)));
            Estimate::of(is_popular).mean as f32
        };
        let shown: HashSet<u32> = short.iter().flat_map(|own| own.1).map(|entry| entry.0).collect();
        Self {
            by_history: by_history(short),
            coverage: shown.len() as f32 / counts.items() as f32,
            popular_share: share(&mut short.iter().map(|own| own.1)),
            popular_share_chosen: share(&mut short.iter().map(|own| &own.0.targets)),
            roc: roc(long, counts.items()),
        }
    }
}

fn by_history(lists: &Lists) -> Vec<BandScore> {
    let band_of = |case: &Case| {
        let met: HashSet<u32> = case.query.study.contacts.iter().map(|own| own.item).collect();
        BANDS[BANDS.partition_point(|&least| least <= met.len()) - 1]
    };
    let bands: Vec<usize> = lists.iter().map(|own| band_of(own.0)).collect();
    let band = |least: usize| {
        let within = lists.iter().zip(&bands).filter(|own| *own.1 == least).map(|own| *own.0);
        let scores = super::gate::by_learner(within);
        (!scores.is_empty()).then(|| BandScore {
            least,
            learners: scores.len(),
            ndcg: Estimate::of(scores),
        })
    };
    BANDS.into_iter().filter_map(band).collect()
}

fn roc(lists: &Lists, items: usize) -> Vec<[f32; 2]> {
    let hits: Vec<_> = lists.iter().map(|(case, list)| case.hits(list)).collect();
    let point = |k: usize| {
        let false_rates = lists.iter().zip(&hits).map(|((case, list), hits)| {
            let others = items.saturating_sub(case.query.excluded.len() + case.targets.len());
            (k.min(list.len()) as f64 - hits.precision(k) * k as f64) / others.max(1) as f64
        });
        let rates =
            [Estimate::of(false_rates), Estimate::of(hits.iter().map(|hits| hits.recall(k)))];
        rates.map(|rate| rate.mean.clamp(0.0, 1.0) as f32)
    };
    CUTS.into_iter().filter(|&k| k < items && !lists.is_empty()).map(point).collect()
}
