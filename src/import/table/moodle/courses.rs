//! The course of each activity, which no row of a log states.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

/// An activity is likely in the course whose page the learner opened this long before, at most.
const SITTING: i64 = 30 * 60 * 1000;
const MOST_WAITING: usize = 64;
/// The learners of an activity whose courses are compared: at least, and at most.
const WITNESSES: (usize, usize) = (5, 32);
/// The site's front page is a course too.
const SITE: u64 = 1;

#[derive(Default)]
struct Visitor {
    /// The time and the course of their last row that entered one.
    entered: Option<(i64, u64)>,
    /// The times and modules of their activity in the rows since.
    waiting: Vec<(i64, u64)>,
    /// All that they are enrolled in, or have entered.
    courses: HashSet<u64>,
}

#[derive(Default)]
struct Module {
    /// By course.
    votes: HashMap<u64, u32>,
    learners: Vec<u64>,
}

#[derive(Default)]
pub(super) struct Courses {
    named: HashSet<u64>,
    visitors: HashMap<u64, Visitor>,
    modules: BTreeMap<u64, Module>,
}

impl Courses {
    pub fn name(&mut self, learner: u64, course: u64) {
        self.named.insert(course);
        self.visitors.entry(learner).or_default().courses.insert(course);
    }

    pub fn activity(&mut self, learner: u64, time: i64, module: u64) {
        let learners = &mut self.modules.entry(module).or_default().learners;
        learners.extend(
            (learners.len() < WITNESSES.1 && !learners.contains(&learner)).then_some(learner),
        );
        let waiting = &mut self.visitors.entry(learner).or_default().waiting;
        waiting.extend((waiting.len() < MOST_WAITING).then_some((time, module)));
    }

    /// Rows may come newest or oldest first: activity lies between two entries, and belongs to the
    /// earlier one.
    pub fn enter(&mut self, learner: u64, time: i64, course: u64) {
        self.name(learner, course);
        self.settle(learner, Some((time, course)));
    }

    fn settle(&mut self, learner: u64, next: Option<(i64, u64)>) {
        let Visitor { entered, waiting, .. } = self.visitors.entry(learner).or_default();
        // Of two at one time the later row is the earlier one, as in a download.
        let earlier =
            [next, std::mem::replace(entered, next)].into_iter().flatten().min_by_key(|own| own.0);
        for (time, module) in waiting.drain(..) {
            if let Some((_, course)) = earlier.filter(|own| (0..=SITTING).contains(&(time - own.0)))
            {
                *self.modules.entry(module).or_default().votes.entry(course).or_default() += 1;
            }
        }
    }

    /// Each module with its course: the log's only one, or else the one that two thirds of at least
    /// two visits came from, or else the only one that all of its learners are in.
    pub fn of_modules(mut self) -> impl Iterator<Item = (u64, u64)> {
        Vec::from_iter(self.visitors.keys().copied())
            .into_iter()
            .for_each(|own| self.settle(own, None));
        // A log of the whole site has its front page too.
        let only = self.named.iter().copied().next().filter(|_| self.named.len() == 1);
        self.modules.into_iter().filter_map(move |(module, Module { votes, learners })| {
            let all: u32 = votes.values().sum();
            let clear = votes.into_iter().find(|own| own.1 >= 2 && 3 * own.1 >= 2 * all);
            let known = learners.iter().map(|learner| &self.visitors[learner].courses);
            let known: Vec<_> = known.filter(|courses| !courses.is_empty()).collect();
            let is_common =
                |course: &&u64| **course != SITE && known.iter().all(|own| own.contains(course));
            let common =
                known.first().filter(|_| known.len() >= WITNESSES.0).into_iter().copied().flatten();
            let common =
                <[u64; 1]>::try_from(Vec::from_iter(common.filter(is_common).copied())).ok();
            let course = only.or(clear.map(|own| own.0)).or(common.map(|[course]| course));
            Some((module, course.filter(|&course| course != SITE)?))
        })
    }
}
