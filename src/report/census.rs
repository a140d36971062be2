//! One pass over all learners, for what the report counts. Staff and those who have opted out are
//! left out.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::FEWEST;
use crate::dataset::{CatalogueRows, Facts, ItemName, Reader, Records, Task};
use crate::error::Result;
use crate::progress::{Report, Stage};
use crate::record::{DAY, Usage};
use crate::store::{LearnerRow, Snapshot};

#[derive(Default)]
pub(super) struct Day {
    pub events: u64,
    /// The first few, which is enough to tell whether there are too few.
    pub learners: Vec<usize>,
}

pub(super) struct Census {
    pub learners: Vec<LearnerRow>,
    pub without_history: usize,
    /// By the number of the day.
    pub days: BTreeMap<i64, Day>,
    pub untimed: u64,
    /// The concepts' catalogue, and for each of its courses the places of those who study there.
    pub rows: CatalogueRows,
    pub reader: Reader,
    pub students: Vec<Vec<usize>>,
}

impl Census {
    pub fn take(cache: &Snapshot, report: Report) -> Result<Self> {
        let rows = CatalogueRows::read(cache, Task::Concept)?;
        let items = ItemName::of(&rows.items);
        let reader = Reader::new(Task::Concept, &rows, &items);
        let (facts, mut learners) = (Facts::new(&rows, &reader, &items), cache.learners()?);
        learners.retain(|learner| learner.usage == Usage::Normal);
        let (mut days, mut students) =
            (BTreeMap::<i64, Day>::new(), vec![Vec::new(); rows.courses.len()]);
        let (mut without_history, mut untimed) = (0, 0);
        for (place, learner) in learners.iter().enumerate() {
            if place % 4096 == 0 {
                report(Stage::Reading.at(place, learners.len()))?;
            }
            let (enrolments, activity) = (cache.enrolments(learner)?, cache.activity(learner)?);
            without_history += usize::from(enrolments.is_empty() && activity.is_empty());
            for time in
                enrolments.iter().map(|own| own.time).chain(activity.iter().map(|own| own.time))
            {
                let Some(time) = time else {
                    untimed += 1;
                    continue;
                };
                let day = days.entry(time.div_euclid(DAY)).or_default();
                day.events += 1;
                if day.learners.len() < FEWEST && day.learners.last() != Some(&place) {
                    day.learners.push(place);
                }
            }
            let study = reader.study(&Records { activity, ..Records::default() });
            let courses: HashSet<u32> =
                study.contacts.iter().flat_map(|own| facts.courses_of(own)).collect();
            courses.into_iter().for_each(|course| students[course as usize].push(place));
        }
        Ok(Self { learners, without_history, days, untimed, rows, reader, students })
    }
}
