//! What models learn from: the cache's records as dense item numbers, sequences and signals.
//!
//! Both tasks have one shape: learners' contacts with items, and facts about those items.

mod enrolments;
mod facts;
mod items;
mod order;
mod reader;
pub mod signals;
pub mod split;
mod study;
mod trail;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

pub use facts::{CatalogueRows, Facts, Links, Place};
pub use items::{ItemName, ItemNumbers};
pub use order::after_prerequisites;
pub use reader::{Reader, Records};
pub use study::{Contact, Study, StudySoFar};
pub use trail::{COURSES_AT_ONCE, Step, Trail, Trails};

use crate::error::Result;
use crate::progress::{Report, Stage};
pub use crate::record::DAY;
use crate::record::{Outcome, Usage};
use crate::store::{LearnerRow, Snapshot};

/// What is recommended.
#[repr(u32)]
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    clap::ValueEnum,
    strum::FromRepr,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Task {
    /// The courses to take next
    #[default]
    Course = 1,
    /// The concepts to study next
    Concept = 2,
}

/// Everything that one task trains on.
#[derive(Clone)]
pub struct Dataset {
    pub task: Task,
    /// What each item number stands for.
    pub items: Vec<ItemName>,
    pub facts: Facts,
    /// Of each concept; see [`StudySoFar::done`]. A course is done once it has been taken.
    pub completable: Vec<bool>,
    /// Each learner who has any contacts, and whose records may be trained on.
    pub studies: Vec<Study>,
    /// Whether too few enrolments were chosen, so that assigned ones count as chosen.
    pub all_chosen: bool,
}

impl Dataset {
    pub fn read(cache: &Snapshot, task: Task, report: Report) -> Result<Self> {
        Self::of_learners(cache, (&cache.learners()?, usize::MAX), task, report)
    }

    /// Reads no further learner once it has `most` contacts.
    pub fn of_learners(
        cache: &Snapshot,
        (learners, most): (&[LearnerRow], usize),
        task: Task,
        report: Report,
    ) -> Result<Self> {
        let rows = CatalogueRows::read(cache, task)?;
        let mut items = ItemName::of(&rows.items);
        let reader = Reader::new(task, &rows, &items);
        let (mut studies, mut contacts) = (Vec::new(), 0);
        for (done, learner) in learners.iter().enumerate() {
            if done % 4096 == 0 {
                report(Stage::Reading.at(done, learners.len()))?;
            }
            if learner.usage == Usage::Normal && contacts < most {
                let study = reader.study(&Records::to_train_on(cache, task, learner)?);
                let study = Study { id: learner.id.clone(), ..study };
                contacts += study.contacts.len();
                studies.extend((!study.contacts.is_empty()).then_some(study));
            }
        }
        let listed = Facts::new(&rows, &reader, &items);
        let contacts = studies.iter().flat_map(|study| &study.contacts);
        let met_in: BTreeSet<(u32, u32)> = contacts
            .filter_map(|contact| Some((contact.item, contact.course?)))
            .filter(|&(item, _)| listed.places.row(item as usize).is_empty())
            .collect();
        let courses = ItemName::of(&rows.courses);
        for (item, course) in met_in {
            items[item as usize].courses.extend(courses[course as usize].ids.iter().cloned());
        }
        let facts = Facts::new(&rows, &reader, &items);
        let mut data =
            Self { task, items, facts, completable: Vec::new(), studies, all_chosen: false };
        data.mark_completable();
        data.settle_chosen();
        Ok(data)
    }

    pub fn contacts(&self) -> usize {
        self.studies.iter().map(|study| study.contacts.len()).sum()
    }

    /// The data as it was before each learner's contact at `cuts`.
    pub fn before(&self, cuts: &[usize]) -> Self {
        let mut data = self.clone();
        for (study, &cut) in data.studies.iter_mut().zip(cuts) {
            study.truncate(cut);
        }
        data.studies.retain(|study| !study.contacts.is_empty());
        data.mark_completable();
        data
    }

    fn mark_completable(&mut self) {
        self.items.iter_mut().for_each(|item| item.completable = false);
        for contact in self.studies.iter().flat_map(|study| &study.contacts) {
            self.items[contact.item as usize].completable |= contact.outcome == Outcome::Completed;
        }
        let concepts = self.items.iter().filter(|_| self.task == Task::Concept);
        self.completable = concepts.map(|item| item.completable).collect();
    }

    fn settle_chosen(&mut self) {
        /// With fewer chosen enrolments than this to predict, assigned ones are predicted too.
        const FEWEST_CHOSEN: usize = 50;
        let later = || self.studies.iter().flat_map(|study| &study.contacts[1..]);
        if later().filter(|contact| contact.chosen).count() < later().take(FEWEST_CHOSEN).count() {
            self.all_chosen = true;
            self.studies.iter_mut().for_each(Study::choose_all);
        }
    }

    /// Each item's place in its course, from 0: `ord` of TTRKRec's Eq. 6.
    pub fn order(&self) -> Vec<u32> {
        order::of(&self.facts, &self.studies)
    }
}

/// The data's own "now": a high quantile of the learners' latest times, so that neither the age of
/// an export nor a wrong date matters.
pub fn clock(learners: &[StudySoFar]) -> Option<i64> {
    quantile(learners.iter().filter_map(StudySoFar::last_time).collect(), 0.99)
}

/// The value below which `share` of the others lie.
fn quantile<T: Ord + Copy>(mut values: Vec<T>, share: f64) -> Option<T> {
    let place = (values.len().checked_sub(1)? as f64 * share) as usize;
    Some(*values.select_nth_unstable(place).1)
}
