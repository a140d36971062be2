//! The gate: a new model beside the simple baselines and the active model, on held-out items.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::holdout::{Case, for_cases};
use super::{ModelChoice, Run};
use crate::dataset::{CatalogueRows, Dataset, Facts, Reader};
use crate::error::Result;
use crate::metrics::Estimate;
use crate::models::ensemble::{Needs, Sources};
use crate::models::{Model, ModelFile, Query, Ranking, Renumbered, Scope};
use crate::store::Snapshot;

const TOP: usize = 10;

/// How models did on the items that were held out of one training run.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Validation {
    pub learners: usize,
    /// The new model first, then the baselines.
    pub scores: Vec<Score>,
    /// The model that was active, on those learners whose held-out events it had not seen.
    pub active: Option<ActiveScore>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Score {
    pub model: ModelChoice,
    /// NDCG@10, and how much higher it is than the new model's.
    pub ndcg: Estimate,
    pub lead: Estimate,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ActiveScore {
    pub version: i64,
    pub learners: usize,
    pub ndcg: Estimate,
    pub lead: Estimate,
}

impl Validation {
    /// The best of the baselines that beat the new model by more than noise.
    pub(super) fn better_baseline(&self) -> Option<&Score> {
        let better = self.scores.iter().filter(|score| score.lead.is_positive());
        better.max_by(|a, b| a.ndcg.mean.total_cmp(&b.ndcg.mean))
    }
}

/// The model that serves while a new one is trained.
pub(crate) struct Active {
    version: i64,
    /// The last event that it has seen.
    arrival: i64,
    model: Model,
    facts: Facts,
    /// Its number for each of the new run's items.
    numbers: Vec<Option<u32>>,
}

impl Active {
    pub fn new(
        (version, arrival, file): (i64, i64, &ModelFile),
        cache: &Snapshot,
        data: &Dataset,
    ) -> Result<Self> {
        let (rows, names) = (CatalogueRows::read(cache, data.task)?, file.items()?);
        let [old, new] = [&names, &data.items].map(|items| Reader::new(data.task, &rows, items));
        let mut numbers = vec![None; data.items.len()];
        for row in &rows.items {
            if let Some(item) = new.items.get(row.key) {
                numbers[item as usize] = numbers[item as usize].or(old.items.get(row.key));
            }
        }
        let (model, facts) =
            (file.on_device(&candle_core::Device::Cpu)?, Facts::new(&rows, &old, &names));
        Ok(Self { version, arrival, model, facts, numbers })
    }

    /// Lists for queries in the new run's numbers, and in those numbers.
    fn top_n(&self, queries: &[Query], scope: Scope) -> candle_core::Result<Vec<Ranking>> {
        let old = |item: u32| self.numbers[item as usize];
        let mut new = vec![None; self.facts.items()];
        (0..)
            .zip(&self.numbers)
            .for_each(|(item, old)| old.iter().for_each(|&n| new[n as usize] = Some(item)));
        let translated: Vec<_> = queries.iter().map(|query| Renumbered::new(query, old)).collect();
        let queries = translated.iter().map(Renumbered::query);
        let closed: Vec<u32> = scope.closed.iter().copied().filter_map(old).collect();
        let scope = Scope { facts: &self.facts, closed: &closed, ..scope };
        let mut lists = self.model.top_n(&queries.collect::<Vec<_>>(), scope, TOP)?;
        for list in &mut lists {
            *list = list.iter().filter_map(|&(n, score)| Some((new[n as usize]?, score))).collect();
        }
        Ok(lists)
    }
}

pub(super) struct Gate<'a> {
    pub cases: Vec<&'a Case<'a>>,
    pub data: &'a Dataset,
    pub run: &'a Run<'a>,
}

impl Gate<'_> {
    pub fn lists(
        &self,
        rank: impl Fn(&[Query], Scope, usize) -> candle_core::Result<Vec<Ranking>> + Sync,
    ) -> Result<Vec<Ranking>> {
        for_cases(&self.cases, &self.data.facts, self.run, |queries, scope| {
            rank(queries, scope, TOP)
        })
    }

    /// Compares the new model's `lists` with those of the baselines, whose `sources` have seen no
    /// more than it has. Also gives its NDCG@10 for each learner.
    pub fn judge(
        &self,
        model: ModelChoice,
        lists: &[Ranking],
        sources: &Sources,
    ) -> Result<(Validation, Vec<f64>)> {
        let ours = by_learner(self.cases.iter().copied().zip(lists));
        let score = |model, theirs: &[f64]| Score {
            model,
            ndcg: Estimate::of(theirs.iter().copied()),
            lead: Estimate::of_gain(theirs, &ours),
        };
        let mut scores = vec![score(model, &ours)];
        let baselines = ModelChoice::BASELINES.into_iter().filter(|&baseline| baseline != model);
        let baselines: Vec<_> =
            baselines.filter_map(|model| Some((model, model.voice()?))).collect();
        let voices: Vec<_> = baselines.iter().map(|baseline| (baseline.1, 1.0)).collect();
        let theirs = for_cases(&self.cases, &self.data.facts, self.run, |queries, scope| {
            sources.for_each(queries, scope, Needs { voices: &voices, top: TOP }, |tally| {
                Ok(Vec::from_iter(voices.iter().map(|&voice| tally.fused(&[voice], TOP))))
            })
        })?;
        for (n, &(baseline, _)) in baselines.iter().enumerate() {
            let lists = theirs.iter().map(|lists| &lists[n]);
            scores.push(score(baseline, &by_learner(self.cases.iter().copied().zip(lists))));
        }
        Ok((Validation { learners: ours.len(), scores, active: self.active(lists)? }, ours))
    }

    fn active(&self, lists: &[Ranking]) -> Result<Option<ActiveScore>> {
        let Some(active) = self.run.active else { return Ok(None) };
        let all = self.cases.iter().copied().zip(lists);
        let unseen: Vec<_> = all.filter(|(case, _)| case.arrival > active.arrival).collect();
        let cases: Vec<&Case> = unseen.iter().map(|pair| pair.0).collect();
        let rank = |queries: &[Query], scope: Scope| active.top_n(queries, scope);
        let theirs = for_cases(&cases, &self.data.facts, self.run, rank)?;
        let theirs = by_learner(cases.into_iter().zip(&theirs));
        Ok((!theirs.is_empty()).then(|| ActiveScore {
            version: active.version,
            learners: theirs.len(),
            lead: Estimate::of_gain(&theirs, &by_learner(unseen.into_iter())),
            ndcg: Estimate::of(theirs),
        }))
    }
}

/// Each learner's mean NDCG@10. One learner's cases overlap, so they are one observation.
fn by_learner<'a>(lists: impl Iterator<Item = (&'a Case<'a>, &'a Ranking)>) -> Vec<f64> {
    let mut learners: BTreeMap<usize, (f64, f64)> = BTreeMap::new();
    for (case, list) in lists {
        let (sum, count) = learners.entry(case.learner).or_default();
        (*sum, *count) = (*sum + case.hits(list).ndcg(TOP), *count + 1.0);
    }
    learners.into_values().map(|(sum, count)| sum / count).collect()
}
