//! What models learn from: the cache's records as dense item numbers and sequences.

mod history;
mod items;

pub use history::{History, Step};
pub use items::{CourseItems, ItemName};

use crate::error::Result;
use crate::ops::Jagged;
use crate::progress::{Report, Stage};
use crate::record::Usage;
use crate::store::{CourseKey, Snapshot};

/// Everything that the course task trains on. It holds no learner's id.
pub struct Dataset {
    /// What each item number stands for.
    pub items: Vec<ItemName>,
    /// The courses of each learner whose records may be used, oldest first.
    pub sequences: Vec<Vec<Step>>,
    /// The items of each teacher, and of each topic.
    pub teachers: Jagged,
    pub topics: Jagged,
}

impl Dataset {
    pub fn of_courses(cache: &Snapshot, report: Report) -> Result<Self> {
        let courses = cache.courses()?;
        let items = ItemName::of_courses(&courses);
        let numbers = CourseItems::new(&items, &courses);
        let learners = cache.learners()?;
        let mut sequences = Vec::new();
        for (done, learner) in learners.iter().enumerate() {
            if done % 4096 == 0 {
                report(Stage::Reading.at(done, learners.len()))?;
            }
            if learner.usage == Usage::Normal {
                let steps = History::new(&cache.enrolments(learner.key)?, &[], &numbers).steps;
                sequences.extend((!steps.is_empty()).then_some(steps));
            }
        }
        let distinct = |courses: Vec<CourseKey>| {
            let mut items: Vec<u32> =
                courses.into_iter().filter_map(|key| numbers.get(key)).collect();
            items.sort_unstable();
            items.dedup();
            items
        };
        let teachers = cache.courses_by_teacher()?.into_iter().map(distinct).collect();
        let topics = cache.courses_by_topic()?.into_iter().map(distinct).collect();
        Ok(Self { items, sequences, teachers, topics })
    }
}
