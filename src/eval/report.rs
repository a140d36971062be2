//! What an evaluation reports.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Split;
use crate::dataset::Task;
use crate::metrics::{BANDS, Estimate, Hits};
use crate::train::ModelChoice;

#[derive(Clone, Debug, Serialize)]
pub struct Evaluation {
    pub task: Task,
    pub split: Split,
    /// The cut of the split `time`, in milliseconds since 1970.
    pub time: Option<i64>,
    /// If there are any, each held-out item was ranked against this many sampled ones.
    pub negatives: Option<usize>,
    /// Those who were scored, and the items in the catalogue.
    pub learners: usize,
    pub items: usize,
    pub models: Vec<ModelEvaluation>,
}

/// By name, such as `ndcg@10`.
pub type Metrics = BTreeMap<String, Estimate>;

#[derive(Clone, Debug, Serialize)]
pub struct ModelEvaluation {
    pub model: ModelChoice,
    /// The seconds that training took, and its notes.
    pub seconds: f64,
    pub notes: Vec<String>,
    pub metrics: Metrics,
    /// For each k, the share of the catalogue that is in anybody's first k.
    pub coverage: BTreeMap<usize, f64>,
    pub by_history: Vec<Band>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lists: Vec<ScoredList>,
}

/// The learners who had met from `least` to `most` items before the cut.
#[derive(Clone, Debug, Serialize)]
pub struct Band {
    pub least: usize,
    pub most: Option<usize>,
    pub learners: usize,
    pub metrics: Metrics,
}

/// A list as it was scored, up to the largest k.
#[derive(Clone, Debug, Serialize)]
pub struct ScoredList {
    pub learner: String,
    /// Earliest first.
    pub held_out: Vec<String>,
    pub items: Vec<String>,
}

/// The lists of one learner: one, or with sampled negatives one for each held-out item.
pub(super) struct Outcome {
    pub history: usize,
    /// Each with the number of items that were ranked.
    pub lists: Vec<(Hits, usize)>,
}

pub(super) fn metrics(outcomes: &[&Outcome], ks: &[usize]) -> Metrics {
    let estimate = |metric: &dyn Fn(&Hits, usize) -> Option<f64>| {
        Estimate::of(outcomes.iter().filter_map(|outcome| {
            let values = outcome.lists.iter().filter_map(|(hits, ranked)| metric(hits, *ranked));
            let values: Vec<f64> = values.collect();
            (!values.is_empty()).then(|| Estimate::of(values).mean)
        }))
    };
    let mut metrics = Metrics::from([
        ("mrr".into(), estimate(&|hits, _| Some(hits.mrr()))),
        ("auc".into(), estimate(&Hits::auc)),
    ]);
    let at_k = [Hits::ndcg, Hits::recall, Hits::precision, Hits::f1, Hits::next_mrr];
    for (name, metric) in ["ndcg", "recall", "precision", "f1", "next-mrr"].into_iter().zip(at_k) {
        for &k in ks {
            metrics.insert(format!("{name}@{k}"), estimate(&|hits, _| Some(metric(hits, k))));
        }
    }
    metrics
}

pub(super) fn by_history(outcomes: &[Outcome], ks: &[usize]) -> Vec<Band> {
    let band = |(n, &least): (usize, &usize)| {
        let most = BANDS.get(n + 1).map(|next| next - 1);
        let within = |own: &&Outcome| (least..=most.unwrap_or(usize::MAX)).contains(&own.history);
        let outcomes: Vec<&Outcome> = outcomes.iter().filter(within).collect();
        let learners = outcomes.len();
        (learners > 0).then(|| Band { least, most, learners, metrics: metrics(&outcomes, ks) })
    };
    BANDS.iter().enumerate().filter_map(band).collect()
}
