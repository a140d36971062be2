//! The gate: a new model beside the simple baselines and the active model, on held-out items.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::holdout::{Case, for_cases};
use super::profile::{self, Profile};
use super::{ModelChoice, Run, Training};
use crate::dataset::{CatalogueRows, Dataset, Facts, Reader};
use crate::error::Result;
use crate::metrics::Estimate;
use crate::models::ensemble::{Needs, Sources};
use crate::models::{Model, ModelFile, Query, Ranking, Renumbered, Scope};
use crate::store::Snapshot;

const TOP: usize = 10;
/// The cases whose lists are followed far down.
const LONG_CASES: usize = 1000;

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
    pub profile: Profile,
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
    pub(super) version: i64,
    /// The last event that it has seen.
    pub(super) arrival: i64,
    pub(super) file: ModelFile,
    pub(super) training: Training,
    /// Whether a new model may go on from it.
    pub may_update: bool,
    facts: Facts,
    /// Its number for each of the new run's items.
    pub(super) numbers: Vec<Option<u32>>,
}

impl Active {
    pub fn new(
        (version, arrival): (i64, i64),
        (file, training): (ModelFile, Training),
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
        let facts = Facts::new(&rows, &old, &names);
        Ok(Self { version, arrival, file, training, may_update: false, facts, numbers })
    }

    /// Lists of its `model` for queries in the new run's numbers, and in those numbers.
    fn top_n(
        &self,
        model: &Model,
        queries: &[Query],
        scope: Scope,
    ) -> candle_core::Result<Vec<Ranking>> {
        let old = |item: u32| self.numbers[item as usize];
        let mut new = vec![None; self.facts.items()];
        (0..)
            .zip(&self.numbers)
            .for_each(|(item, old)| old.iter().for_each(|&n| new[n as usize] = Some(item)));
        let translated: Vec<_> = queries.iter().map(|query| Renumbered::new(query, old)).collect();
        let queries = translated.iter().map(Renumbered::query);
        let closed: Vec<u32> = scope.closed.iter().copied().filter_map(old).collect();
        let scope = Scope { facts: &self.facts, closed: &closed, ..scope };
        let mut lists = model.top_n(&queries.collect::<Vec<_>>(), scope, TOP)?;
        for list in &mut lists {
            *list = list.iter().filter_map(|&(n, score)| Some((new[n as usize]?, score))).collect();
        }
        Ok(lists)
    }
}

type Rank<'a> = &'a (dyn Fn(&[Query], Scope, usize) -> candle_core::Result<Vec<Ranking>> + Sync);

pub(super) struct Gate<'a> {
    pub cases: Vec<&'a Case<'a>>,
    pub data: &'a Dataset,
    pub run: &'a Run<'a>,
}

impl Gate<'_> {
    /// Compares the lists that the new model's `rank` makes with those of the baselines, whose
    /// `sources` have seen no more than it has. Also gives its NDCG@10 for each learner.
    pub fn judge(
        &self,
        model: ModelChoice,
        rank: impl Fn(&[Query], Scope, usize) -> candle_core::Result<Vec<Ranking>> + Sync,
        sources: &Sources,
    ) -> Result<(Validation, Vec<f64>)> {
        let (lists, profile) = self.examine(&rank, sources)?;
        let ours = by_learner(self.cases.iter().copied().zip(&lists));
        let score = |model, theirs: &[f64], profile| Score {
            model,
            ndcg: Estimate::of(theirs.iter().copied()),
            lead: Estimate::of_gain(theirs, &ours),
            profile,
        };
        let mut scores = vec![score(model, &ours, profile)];
        for baseline in ModelChoice::BASELINES.into_iter().filter(|&baseline| baseline != model) {
            let voices = Vec::from_iter(baseline.voice().map(|voice| (voice, 1.0)));
            let rank = |queries: &[Query], scope: Scope, top| {
                sources.fused(queries, scope, Needs { voices: &voices, top })
            };
            let (lists, profile) = self.examine(&rank, sources)?;
            scores.push(score(
                baseline,
                &by_learner(self.cases.iter().copied().zip(&lists)),
                profile,
            ));
        }
        Ok((Validation { learners: ours.len(), scores, active: self.active(&lists)? }, ours))
    }

    fn examine(&self, rank: Rank, sources: &Sources) -> Result<(Vec<Ranking>, Profile)> {
        let lists = |cases: &[&Case], top| {
            for_cases(cases, &self.data.facts, self.run, |queries, scope| rank(queries, scope, top))
        };
        let whole = self.cases.iter().copied().filter(|case| case.course.is_none());
        let some = Vec::from_iter(whole.step_by(self.cases.len().div_ceil(LONG_CASES).max(1)));
        let (short, long) = (lists(&self.cases, TOP)?, lists(&some, profile::DEPTH)?);
        let profile = Profile::new(
            &Vec::from_iter(self.cases.iter().copied().zip(&short)),
            &Vec::from_iter(some.into_iter().zip(&long)),
            &sources.counts,
        );
        Ok((short, profile))
    }

    fn active(&self, lists: &[Ranking]) -> Result<Option<ActiveScore>> {
        let Some(active) = self.run.active else { return Ok(None) };
        let all = self.cases.iter().copied().zip(lists);
        let unseen: Vec<_> = all.filter(|(case, _)| case.arrival > active.arrival).collect();
        let cases: Vec<&Case> = unseen.iter().map(|pair| pair.0).collect();
        let Ok(model) = active.file.on_device(&candle_core::Device::Cpu) else { return Ok(None) };
        let rank = |queries: &[Query], scope: Scope| active.top_n(&model, queries, scope);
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
pub(super) fn by_learner<'a>(lists: impl Iterator<Item = (&'a Case<'a>, &'a Ranking)>) -> Vec<f64> {
    let mut learners: BTreeMap<usize, (f64, f64)> = BTreeMap::new();
    for (case, list) in lists {
        let (sum, count) = learners.entry(case.learner).or_default();
        (*sum, *count) = (*sum + case.hits(list).ndcg(TOP), *count + 1.0);
    }
    learners.into_values().map(|(sum, count)| sum / count).collect()
}
