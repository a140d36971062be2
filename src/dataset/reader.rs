//! Reading one learner's records in a model's numbers.

use serde::{Deserialize, Serialize};

use super::{CatalogueRows, Contact, ItemName, ItemNumbers, Study, Task, enrolments};
use crate::error::Result;
use crate::store::{Assessment, Enrolment, Key, LearnerRow, Sitting, Snapshot};

/// One learner's events for one task, oldest first.
#[derive(Default)]
pub struct Records {
    pub group: Option<String>,
    pub enrolments: Vec<Enrolment>,
    pub activity: Vec<Sitting>,
    pub assessments: Vec<Assessment>,
    pub dismissed: Vec<Key>,
}

impl Records {
    pub fn to_train_on(cache: &Snapshot, task: Task, learner: &LearnerRow) -> Result<Self> {
        let records = Self { group: learner.group.clone(), ..Self::default() };
        Ok(match task {
            Task::Course => Self { enrolments: cache.enrolments(learner)?, ..records },
            Task::Concept => Self {
                activity: cache.activity(learner)?,
                assessments: cache.assessments(learner)?,
                ..records
            },
        })
    }

    /// Also reads what only a list needs: dismissals, and the courses that the learner is in.
    pub fn to_serve(cache: &Snapshot, task: Task, learner: &LearnerRow) -> Result<Self> {
        let (records, (courses, concepts)) =
            (Self::to_train_on(cache, task, learner)?, cache.dismissed(learner)?);
        Ok(match task {
            Task::Course => Self { dismissed: courses, ..records },
            Task::Concept => {
                Self { dismissed: concepts, enrolments: cache.enrolments(learner)?, ..records }
            }
        })
    }
}

#[derive(Serialize, Deserialize)]
pub struct Reader {
    pub task: Task,
    pub items: ItemNumbers,
    /// For concepts, the numbers of their courses.
    pub courses: ItemNumbers,
}

impl Reader {
    pub fn new(task: Task, rows: &CatalogueRows, items: &[ItemName]) -> Self {
        Self {
            task,
            items: ItemNumbers::new(items, &rows.items, &rows.resources),
            courses: ItemNumbers::new(&ItemName::of(&rows.courses), &rows.courses, &[]),
        }
    }

    pub fn study(&self, records: &Records) -> Study {
        let (contacts, mut refused) = match self.task {
            Task::Course => enrolments::contacts(&records.enrolments, &self.items),
            Task::Concept => (self.contacts(&records.activity), Vec::new()),
        };
        refused.extend(self.items.distinct(records.dismissed.iter().copied()));
        let (group, assessments) = (records.group.clone(), records.assessments.clone());
        Study { id: String::new(), group, contacts, assessments, refused }
    }

    /// For concepts: the courses that a learner is in, the latest enrolment first, and those that
    /// they have withdrawn from.
    pub fn courses_of(&self, records: &Records) -> (Vec<u32>, Vec<u32>) {
        let (enrolled, withdrawn) = enrolments::contacts(&records.enrolments, &self.courses);
        (enrolled.iter().rev().map(|contact| contact.item).collect(), withdrawn)
    }

    /// Activity on a resource counts for each concept that it teaches.
    fn contacts(&self, activity: &[Sitting]) -> Vec<Contact> {
        let mut contacts: Vec<Contact> = Vec::with_capacity(activity.len());
        for sitting in activity {
            let contact = Contact {
                moment: contacts.last().map_or(0, |last| last.next_moment(sitting.time)),
                course: sitting.course.and_then(|course| self.courses.get(course)),
                time: sitting.time,
                arrival: sitting.arrival,
                outcome: sitting.outcome,
                seconds: sitting.seconds,
                interruptions: sitting.interruptions,
                score: sitting.score,
                teacher_seconds: sitting.teacher_seconds,
                ..Contact::VIEW
            };
            contacts.extend(self.items.taught_in(sitting).map(|item| Contact { item, ..contact }));
        }
        contacts
    }
}
