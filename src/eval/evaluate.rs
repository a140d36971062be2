//! Training models on the earlier part of the data, and scoring their lists on the rest.

use foldhash::HashSet;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use serde::Deserialize;

use super::report::{Outcome, by_history, metrics};
use super::split::Division;
use super::{Evaluation, ModelEvaluation, ScoredList, Split};
use crate::dataset::split::future;
use crate::dataset::{Dataset, Study, Task};
use crate::error::{Result, Status};
use crate::metrics::Hits;
use crate::models::{Query, Random, Scope};
use crate::ops::MAX_TOP;
use crate::progress::Stage;
use crate::train::{Changes, ModelChoice, Recipe, Run, deadline, require_contacts};

/// Learners who are ranked between two reports.
const BLOCK: usize = 256;
/// The most held-out items of one learner that meet sampled negatives.
const MOST_SAMPLED: usize = 32;

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct EvaluateOptions {
    pub task: Task,
    /// By default, `auto` and the baselines.
    pub models: Vec<ModelChoice>,
    pub split: Option<Split>,
    /// How many items the split `last` holds out; by default 1. Tied ones count as one.
    pub last: Option<usize>,
    /// The lengths at which lists are scored; by default 10.
    pub k: Vec<usize>,
    /// Ranks each held-out item against this many sampled ones, and not the whole catalogue.
    pub negatives: Option<usize>,
    /// The most learners who are scored.
    pub learners: usize,
    /// Whether to report every list.
    pub lists: bool,
    /// These three are as in training, for each of the models.
    pub seed: u64,
    pub settings: Changes,
    pub budget: Option<f64>,
}

impl Default for EvaluateOptions {
    fn default() -> Self {
        Self {
            task: Task::default(),
            models: Vec::new(),
            split: None,
            last: None,
            k: Vec::new(),
            negatives: None,
            learners: 10_000,
            lists: false,
            seed: 0,
            settings: Changes::new(),
            budget: None,
        }
    }
}

impl EvaluateOptions {
    /// Each model with its recipe, once all options have been checked. `settings` gives a model's
    /// changes from its defaults.
    pub(crate) fn recipes(
        &self,
        settings: impl Fn(ModelChoice) -> Result<Changes>,
    ) -> Result<Vec<Recipe>> {
        let ks = self.k.iter().map(|&k| ("k", Some(k), MAX_TOP));
        let others = [("negatives", self.negatives, MAX_TOP - 1), ("last", self.last, MAX_TOP)];
        for (name, value, most) in
            ks.chain(others).chain([("learners", Some(self.learners), 1 << 30)])
        {
            if value.is_some_and(|value| !(1..=most).contains(&value)) {
                return Err(
                    Status::InvalidArgument.error(format!("`{name}` must be from 1 to {most}"))
                );
            }
        }
        deadline(self.budget)?;
        let usual = [&[ModelChoice::Auto][..], &ModelChoice::BASELINES].concat();
        let models = if self.models.is_empty() { &usual } else { &self.models };
        models
            .iter()
            .map(|&model| Recipe::new(self.task, model, self.seed, &settings(model)?))
            .collect()
    }
}

/// A learner at the cut.
struct Test<'a> {
    study: &'a Study,
    query: Query<'a>,
    /// Earliest first.
    held_out: Vec<u32>,
    seed: u64,
}

pub(crate) fn evaluate(
    data: &Dataset,
    recipes: &[Recipe],
    options: &EvaluateOptions,
    run: &Run,
) -> Result<Evaluation> {
    require_contacts(data)?;
    let Division { split, time, cuts } = Division::new(data, options.split, options.last)?;
    let earlier = data.before(&cuts);
    let tests = data.studies.iter().zip(cuts).zip(0..).filter_map(|((study, cut), n)| {
        let seed = options.seed.wrapping_add(n);
        let query = Query::new(study.before(cut), &earlier.completable);
        let held_out: Vec<u32> = future(study, cut, &query.done).flatten().collect();
        (!held_out.is_empty()).then_some(Test { study, query, held_out, seed })
    });
    let mut tests: Vec<Test> = tests.collect();
    if tests.is_empty() {
        return Err(Status::NotEnoughData.error("no learner has enough items to hold any out"));
    }
    tests.shuffle(&mut Random::seed_from_u64(options.seed));
    tests.truncate(options.learners);
    let models = recipes.iter().map(|recipe| score(recipe, &earlier, &tests, options, run));
    Ok(Evaluation {
        task: data.task,
        split,
        time,
        negatives: options.negatives,
        learners: tests.len(),
        items: data.items.len(),
        models: models.collect::<Result<_>>()?,
    })
}

fn score(
    recipe: &Recipe,
    data: &Dataset,
    tests: &[Test],
    options: &EvaluateOptions,
    run: &Run,
) -> Result<ModelEvaluation> {
    let (file, training) =
        recipe.train(data, &Run { deadline: deadline(options.budget)?, ..run.clone() })?;
    let (model, items) = (file.on_device(&run.device)?, data.items.len());
    let scope = Scope { facts: &data.facts, closed: &[], courses: &[] };
    let ks = if options.k.is_empty() { &[10][..] } else { &options.k };
    let (deepest, top) =
        (ks.iter().copied().max().unwrap_or(0), options.negatives.map_or(MAX_TOP, |n| n + 1));
    let id = |item: u32| data.items[item as usize].ids[0].clone();
    let (mut outcomes, mut lists, mut best_places) =
        (Vec::new(), Vec::new(), vec![usize::MAX; items]);
    for block in tests.chunks(if options.negatives.is_some() { BLOCK / 8 } else { BLOCK }) {
        (run.report)(Stage::Recommending.at(outcomes.len(), tests.len()))?;
        let asked: Vec<_> =
            block.iter().map(|test| test.questions(options.negatives, items)).collect();
        let queries: Vec<Query> =
            asked.iter().flatten().map(|question| question.0.clone()).collect();
        let mut ranked =
            run.compute.run(|| model.top_n(&queries, scope, top.min(items)))?.into_iter();
        for (test, questions) in block.iter().zip(asked) {
            let met: HashSet<u32> =
                test.query.study.contacts.iter().map(|contact| contact.item).collect();
            let mut outcome = Outcome { history: met.len(), lists: Vec::new() };
            for ((query, wanted), list) in questions.into_iter().zip(&mut ranked) {
                outcome.lists.push((Hits::new(&list, wanted), items - query.excluded.len()));
                let shown = list.iter().take(deepest).map(|entry| entry.0);
                for (place, item) in shown.clone().enumerate() {
                    best_places[item as usize] = best_places[item as usize].min(place);
                }
                lists.extend(options.lists.then(|| ScoredList {
                    learner: test.study.id.clone(),
                    held_out: wanted.iter().copied().map(id).collect(),
                    items: shown.map(id).collect(),
                }));
            }
            outcomes.push(outcome);
        }
    }
    let shown = |k: usize| best_places.iter().filter(|&&place| place < k).count();
    Ok(ModelEvaluation {
        model: training.model,
        seconds: training.seconds,
        notes: training.findings.notes,
        metrics: metrics(&outcomes.iter().collect::<Vec<_>>(), ks),
        coverage: ks.iter().map(|&k| (k, shown(k) as f64 / items as f64)).collect(),
        by_history: by_history(&outcomes, ks),
        lists,
    })
}

impl Test<'_> {
    /// The lists to ask for, each with the items that it should hold. Negatives are drawn from
    /// those of all `items` that the learner never meets.
    fn questions(&self, negatives: Option<usize>, items: usize) -> Vec<(Query<'_>, &[u32])> {
        let Some(negatives) = negatives else { return vec![(self.query.clone(), &self.held_out)] };
        let met: HashSet<u32> = self.study.contacts.iter().map(|contact| contact.item).collect();
        let mut others: Vec<u32> = (0..items as u32).filter(|item| !met.contains(item)).collect();
        let random = &mut Random::seed_from_u64(self.seed);
        let question = |wanted| {
            let (_, undrawn) = others.partial_shuffle(random, negatives);
            let known = met.iter().filter(|item| !<[u32]>::contains(wanted, item));
            let excluded = undrawn.iter().chain(known).copied().collect();
            (Query { excluded, ..self.query.clone() }, wanted)
        };
        self.held_out.chunks(1).take(MOST_SAMPLED).map(question).collect()
    }
}
