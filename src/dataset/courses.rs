//! Everything that the course task trains on.

use super::{History, ItemName, ItemNumbers, Step, read_learners};
use crate::error::Result;
use crate::ops::Jagged;
use crate::progress::Report;
use crate::store::{Key, Snapshot};

pub struct CourseData {
    /// What each item number stands for.
    pub items: Vec<ItemName>,
    /// The courses of each learner, oldest first.
    pub sequences: Vec<Vec<Step>>,
    /// The items of each teacher, and of each topic.
    pub teachers: Jagged,
    pub topics: Jagged,
}

impl CourseData {
    pub fn read(cache: &Snapshot, report: Report) -> Result<Self> {
        let courses = cache.courses()?;
        let items = ItemName::of(&courses);
        let numbers = ItemNumbers::new(&items, &courses, &[]);
        let sequences = read_learners(cache, report, |learner| {
            let steps = History::new(&cache.enrolments(learner)?, &[], &numbers).steps;
            Ok((!steps.is_empty()).then_some(steps))
        })?;
        let distinct = |courses: Vec<Key>| numbers.distinct(courses);
        let teachers = cache.courses_by_teacher()?.into_iter().map(distinct).collect();
        let topics = cache.courses_by_topic()?.into_iter().map(distinct).collect();
        Ok(Self { items, sequences, teachers, topics })
    }
}
