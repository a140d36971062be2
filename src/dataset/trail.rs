//! A learner's contacts as the sequence that models read.
//!
//! Courses run side by side, so the contacts of each course are put together, and the course that
//! was touched last comes last. A learner who alternates then looks like one who does not.

use candle_core::Result;
use foldhash::{HashMap, HashSet};

use super::{Contact, Facts, StudySoFar, quantile};
use crate::ops::map_parts;

/// The latest assigned enrolments that lead a sequence.
const ASSIGNED_STEPS: usize = 2;
/// The most assigned enrolments that count at all.
const MOST_ASSIGNED: usize = 50;
/// The moments that count as recent. Each counts this much of the one after it.
const RECENT: usize = 8;
const RECENT_DECAY: f32 = 0.6;
/// The choices that count as the whole history.
const WHOLE: usize = 64;
/// The courses that a learner may be in the middle of.
pub const COURSES_AT_ONCE: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    pub item: u32,
    /// Whether it is the learner's first contact with the item, and their own choice.
    pub target: bool,
    /// Rises by one with each step that is not tied with the one before.
    pub moment: u32,
    /// The course in which a concept was met, and its rank there.
    pub course: Option<u32>,
    pub rank: Option<u32>,
    pub time: Option<i64>,
    pub score: Option<f32>,
}

#[derive(Default)]
pub struct Trail {
    pub steps: Vec<Step>,
    /// The items of assigned enrolments, oldest first.
    pub assigned: Vec<u32>,
}

impl Trail {
    /// Of the latest `most` contacts. If there are any `courses`, only those in them count.
    pub fn new(contacts: &[Contact], facts: &Facts, courses: &[u32], most: usize) -> Self {
        let within = |contact: &&Contact| {
            courses.is_empty() || facts.courses_of(contact).any(|own| courses.contains(&own))
        };
        let latest = |chosen, most| {
            let latest = contacts.iter().rev().filter(|contact| contact.chosen == chosen);
            let mut latest: Vec<&Contact> = latest.filter(within).take(most).collect();
            latest.reverse();
            latest
        };
        let (assigned, chosen) = (latest(false, MOST_ASSIGNED), latest(true, most));
        let leading = &assigned[assigned.len().saturating_sub(ASSIGNED_STEPS)..];
        let steps = [placed(leading, facts, courses), placed(&chosen, facts, courses)].concat();
        Self {
            steps: collapsed(&steps),
            assigned: assigned.iter().map(|contact| contact.item).collect(),
        }
    }

    /// The steps of each moment, latest first.
    pub fn latest_moments(&self) -> impl Iterator<Item = &[Step]> {
        self.steps.chunk_by(|a, b| a.moment == b.moment).rev()
    }

    /// The steps in each course, latest first.
    pub fn latest_courses(&self) -> impl Iterator<Item = &[Step]> {
        self.steps.chunk_by(|a, b| a.course == b.course).rev()
    }

    /// The last step in each of the latest courses.
    pub fn open_courses(&self) -> impl Iterator<Item = &Step> {
        self.latest_courses().take(COURSES_AT_ONCE).filter_map(<[Step]>::last)
    }

    /// The items of the moment that lies `back` from the last, which share a weight of 1.
    pub fn moment(&self, back: usize) -> impl Iterator<Item = (u32, f32)> {
        shared(self.latest_moments().nth(back).unwrap_or_default(), 1.0)
    }

    /// The items of the last few moments, latest first, with decaying weights.
    pub fn recent(&self) -> Vec<(u32, f32)> {
        let moments = self.latest_moments().take(RECENT).zip(0..);
        moments.flat_map(|(steps, back)| shared(steps, RECENT_DECAY.powi(back))).collect()
    }

    /// The chosen items, latest first, each with a weight of 1.
    pub fn whole(&self) -> Vec<(u32, f32)> {
        let chosen = self.steps.iter().rev().filter(|step| step.target);
        chosen.take(WHOLE).map(|step| (step.item, 1.0)).collect()
    }
}

fn shared(tied: &[Step], weight: f32) -> impl Iterator<Item = (u32, f32)> {
    let tied = &tied[tied.len().saturating_sub(RECENT)..];
    tied.iter().map(move |step| (step.item, weight / tied.len() as f32))
}

/// Steps course by course. A concept of several courses was met in the one that explains the most
/// contacts.
fn placed(contacts: &[&Contact], facts: &Facts, courses: &[u32]) -> Vec<Step> {
    let options = |contact| {
        facts.courses_of(contact).filter(|own| courses.is_empty() || courses.contains(own))
    };
    let mut votes: HashMap<u32, u32> = HashMap::default();
    for course in contacts.iter().flat_map(|contact| options(contact)) {
        *votes.entry(course).or_default() += 1;
    }
    let step = |contact @ &&Contact { item, chosen, moment, time, score, .. }| {
        let course = options(contact).max_by_key(|course| votes[course]);
        let rank = course.and_then(|course| facts.place(item, course)?.rank);
        Step { item, target: chosen, moment, course, rank, time, score }
    };
    let mut steps: Vec<Step> = contacts.iter().map(step).collect();
    let last: HashMap<_, _> = steps.iter().map(|step| (step.course, step.moment)).collect();
    // What is still tied goes by a hash, and so not by id.
    let shuffled = |step: &Step| {
        let mixed =
            u64::from(step.item).wrapping_add(step.time.unwrap_or(step.moment.into()) as u64);
        xxhash_rust::xxh3::xxh3_64(&mixed.to_le_bytes())
    };
    steps.sort_by(|a, b| {
        let key = |step: &Step| (last[&step.course], step.course, step.moment, step.rank);
        key(a).cmp(&key(b)).then_with(|| shuffled(a).cmp(&shuffled(b)))
    });
    steps
}

/// Leaves out the moments that only repeat the one before, and numbers the others.
fn collapsed(steps: &[Step]) -> Vec<Step> {
    let mut kept: Vec<Step> = Vec::with_capacity(steps.len());
    let mut met = HashSet::with_capacity_and_hasher(steps.len(), Default::default());
    let (mut previous, mut moment) = (0, 0);
    for tied in steps.chunk_by(|a, b| (a.moment, a.course) == (b.moment, b.course)) {
        let repeats = |step: &Step| kept[previous..].iter().any(|before| before.item == step.item);
        if tied.iter().all(repeats) {
            continue;
        }
        previous = kept.len();
        for step in tied {
            kept.push(Step { target: met.insert(step.item) && step.target, moment, ..*step });
        }
        moment += 1;
    }
    kept
}

/// The trails that a model is fitted to.
pub struct Trails {
    pub all: Vec<Trail>,
    /// Of each learner in counts: 1, or less for one with far more contacts than is usual.
    pub weights: Vec<f32>,
}

impl Trails {
    /// Uses the threads of the current rayon pool, if any.
    pub fn new(learners: &[StudySoFar], facts: &Facts) -> Result<Self> {
        let chosen = |learner: &StudySoFar| learner.contacts.iter().filter(|c| c.chosen).count();
        let lengths: Vec<usize> = learners.iter().map(chosen).collect();
        let usual = quantile(lengths.clone(), 0.98).unwrap_or(0).clamp(50, 1000);
        let weight = |&length: &usize| (2.0 * usual as f32 / length as f32).min(1.0).powi(2);
        Ok(Self {
            all: map_parts(learners, |own| Ok(Trail::new(own.contacts, facts, &[], 2 * usual)))?,
            weights: lengths.iter().map(weight).collect(),
        })
    }
}
