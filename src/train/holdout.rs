//! What a training run hides from its first stage, so that it can learn and measure without leakage.

use rand::RngExt;
use rand::seq::SliceRandom;

use super::Run;
use super::fit::Accuracy;
use crate::dataset::split::{at_time, cuts, every_cut, future, time_with_active};
use crate::dataset::{Dataset, Facts, Study, StudySoFar, Task, Trail};
use crate::error::Result;
use crate::metrics::Hits;
use crate::models::{Query, Random, Ranking, Scope};
use crate::ops::map_parts;
use crate::progress::Stage;

/// The most learners with anything held out, and the most of those who validate.
const MOST_LEARNERS: usize = 30_000;
const MOST_VALIDATING: usize = 5000;
/// The cases that are aimed at, and the most of one learner, which caps their weight.
const CASES: usize = 80_000;
const MOST_CASES_EACH: usize = 16;
/// The share of the learners who go on after a cut in time.
const ACTIVE: f64 = 0.4;
/// The weight of a target after the first moment. With the first at 1, the best place goes to what
/// comes next, and the others to what comes soon.
const LATER: f32 = 0.4;
const DECAY: f32 = 0.7;
/// The most targets of one case, and the most weight that they have together.
const MOST_TARGETS: usize = 64;
const MOST_WEIGHT: f32 = 5.0;
/// The share of the cases that ask for one course, and the most courses that are asked for.
const LIMITED: f64 = 0.25;
const MOST_COURSES: usize = 256;
/// Cases that are ranked between two reports.
const BLOCK: usize = 8192;

/// What is held out of a learner.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reach {
    /// For courses, what follows one time if times can split the data, and otherwise the last one.
    /// For concepts, a random part, since lists are wanted at every stage of a course.
    Latest,
    /// For `ttrkrec`: the second half of all moments, also those that bring nothing new. Its targets
    /// decay, and every case weighs the same.
    SecondHalf,
}

/// A learner at one point, and what they went on to.
pub(crate) struct Case<'a> {
    pub learner: usize,
    pub query: Query<'a>,
    /// The course that the request is limited to.
    pub course: Option<u32>,
    /// Earliest first, each with its weight.
    pub targets: Vec<(u32, f32)>,
    /// When the first of the events that follow arrived.
    pub arrival: i64,
}

impl Case<'_> {
    pub fn hits(&self, list: &Ranking) -> Hits {
        Hits::new(list, &self.targets.iter().map(|target| target.0).collect::<Vec<_>>())
    }
}

pub(crate) struct Holdout<'a> {
    /// Every learner without what is held out.
    pub earlier: Vec<StudySoFar<'a>>,
    /// Whether that is what follows one time.
    pub by_time: bool,
    /// The cases of two separate sets of learners.
    pub training: Vec<Case<'a>>,
    pub validation: Vec<Case<'a>>,
}

impl<'a> Holdout<'a> {
    /// A case's targets are those of its next `horizon` moments.
    pub fn new(
        data: &'a Dataset,
        reach: Reach,
        horizon: usize,
        random: &mut Random,
    ) -> candle_core::Result<Self> {
        let active = ACTIVE.min(MOST_LEARNERS as f64 / data.studies.len() as f64);
        let by_time = reach == Reach::Latest && data.task == Task::Course;
        let time = time_with_active(data, active).filter(|_| by_time);
        let drawn: Vec<(&Study, f32)> =
            data.studies.iter().map(|own| (own, random.random())).collect();
        let mut held = map_parts(&drawn, |&(study, draw)| {
            let mut cuts = match reach {
                Reach::Latest => cuts(study, &data.completable),
                Reach::SecondHalf => every_cut(study),
            };
            if let Some(first) = time.map(|time| at_time(study, time)) {
                cuts.retain(|&cut| cut >= first);
                return Ok(cuts);
            }
            let all = cuts.len();
            let count = match (reach, data.task) {
                (Reach::SecondHalf, _) => all.div_ceil(2),
                (Reach::Latest, Task::Course) => 1,
                // A third on average, and mostly less.
                (Reach::Latest, Task::Concept) => {
                    ((all as f32 * draw * draw) as usize).max((all / 3).clamp(1, 3))
                }
            };
            // The learner's first moment stays.
            cuts.drain(..all.saturating_sub(count));
            cuts.retain(|&cut| cut > 0);
            Ok(cuts)
        })?;
        let mut learners: Vec<usize> = (0..held.len()).filter(|&n| !held[n].is_empty()).collect();
        learners.shuffle(random);
        // Some stay whole, or the sources would never see how a path ends. A tensor stage that saw
        // that of a few would score it low for all the others, and teach its re-ranker the reverse.
        let whole = match data.task {
            _ if time.is_some() || reach == Reach::SecondHalf => 0,
            Task::Course => learners.len() / 3,
            Task::Concept => learners.len() / 10,
        };
        for learner in learners.split_off((learners.len() - whole).min(MOST_LEARNERS)) {
            held[learner].clear();
        }
        let earlier =
            data.studies.iter().zip(&held).map(|(study, held)| match (time, held.first()) {
                (Some(time), _) => study.before(at_time(study, time)),
                (_, Some(&cut)) => study.before(cut),
                _ => study.now(),
            });
        let each = CASES.div_ceil(learners.len().max(1)).min(MOST_CASES_EACH);
        let mut cases = |learners: &[usize]| -> candle_core::Result<Vec<Case<'a>>> {
            let mut points = Vec::new();
            for &learner in learners {
                for &cut in held[learner].iter().step_by(held[learner].len().div_ceil(each)) {
                    points.push((learner, cut, random.random_bool(LIMITED)));
                }
            }
            let cases = map_parts(&points, |&point| Ok(case(data, point, horizon, reach)))?;
            let mut cases: Vec<Case> = cases.into_iter().flatten().collect();
            cases.sort_by_key(|case| case.course);
            Ok(cases)
        };
        let validating = (learners.len() / 5).clamp(30, MOST_VALIDATING).min(learners.len() / 2);
        let (validating, training) = learners.split_at(validating);
        Ok(Self {
            validation: cases(validating)?,
            training: cases(training)?,
            earlier: earlier.collect(),
            by_time: time.is_some(),
        })
    }
}

fn case(
    data: &Dataset,
    (learner, cut, limited): (usize, usize, bool),
    horizon: usize,
    reach: Reach,
) -> Option<Case<'_>> {
    let (study, facts) = (&data.studies[learner], &data.facts);
    let course = limited.then(|| course_at(study, cut, facts)).flatten();
    let query = Query::new(study.before(cut), &data.completable);
    let moments = future(study, cut, &query.done).map(|mut items| {
        items.retain(|&item| course.is_none_or(|course| facts.place(item, course).is_some()));
        items
    });
    let weights = (0..).map(|step| match (reach, step) {
        (Reach::SecondHalf, _) => DECAY.powi(step),
        (_, 0) => 1.0,
        _ => LATER,
    });
    let weighed = moments.filter(|items| !items.is_empty()).take(horizon).zip(weights);
    let weighed =
        weighed.flat_map(|(items, weight)| items.into_iter().map(move |item| (item, weight)));
    let mut targets: Vec<(u32, f32)> = weighed.take(MOST_TARGETS).collect();
    let total: f32 = targets.iter().map(|target| target.1).sum();
    let excess = if reach == Reach::SecondHalf { total } else { (total / MOST_WEIGHT).max(1.0) };
    targets.iter_mut().for_each(|target| target.1 /= excess);
    let arrival = study.contacts[cut..].iter().map(|contact| contact.arrival).min()?;
    (!targets.is_empty()).then_some(Case { learner, query, course, targets, arrival })
}

/// The course of the contact at `cut`, if it is one of those that cases ask for.
fn course_at(study: &Study, cut: usize, facts: &Facts) -> Option<u32> {
    let courses = facts.syllabi.rows();
    let trail = (courses > 1).then(|| Trail::new(&study.contacts[..=cut], facts, &[], 32))?;
    let asked = |course: &u32| (*course as usize).is_multiple_of(courses.div_ceil(MOST_COURSES));
    trail.steps.last()?.course.filter(asked)
}

/// What `work` gives for each case. Cases of one course are next to each other.
pub(super) fn for_cases<T: Send>(
    cases: &[&Case],
    facts: &Facts,
    run: &Run,
    work: impl Fn(&[Query], Scope) -> candle_core::Result<Vec<T>> + Sync,
) -> Result<Vec<T>> {
    let mut results = Vec::with_capacity(cases.len());
    for block in cases.chunks(BLOCK) {
        (run.report)(Stage::Recommending.at(results.len(), cases.len()))?;
        let alike: Vec<_> = block.chunk_by(|a, b| a.course == b.course).collect();
        let done = run.compute.run(|| {
            map_parts(&alike, |cases| {
                let courses = cases[0].course.as_slice();
                let closed = if courses.is_empty() { Vec::new() } else { facts.outside(courses) };
                let queries: Vec<Query> = cases.iter().map(|case| case.query.clone()).collect();
                work(&queries, Scope { facts, closed: &closed, courses })
            })
        })?;
        results.extend(done.into_iter().flatten());
    }
    Ok(results)
}

/// At most `most` of the cases, evenly spread.
pub(super) fn sample<'a, 'b>(cases: &'a [Case<'b>], most: usize) -> Vec<&'a Case<'b>> {
    cases.iter().step_by(cases.len().div_ceil(most).max(1)).collect()
}

pub(super) fn accuracy(cases: &[&Case], lists: &[Ranking]) -> Accuracy {
    Accuracy::of(cases.iter().zip(lists).map(|(case, list)| case.hits(list)))
}
