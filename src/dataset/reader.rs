//! Reading one learner's records in a model's numbers.

use super::{CatalogueRows, Contact, ItemName, ItemNumbers, Study, Task, enrolments};
use crate::error::Result;
use crate::store::{Key, LearnerRow, Sitting, Snapshot};

pub struct Reader {
    task: Task,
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

    pub fn study(&self, cache: &Snapshot, learner: &LearnerRow) -> Result<Study> {
        let mut study =
            Study { id: learner.id.clone(), group: learner.group.clone(), ..Study::default() };
        match self.task {
            Task::Course => {
                (study.contacts, study.refused) =
                    enrolments::contacts(&cache.enrolments(learner)?, &self.items);
            }
            Task::Concept => {
                let activity = cache.activity(learner)?;
                study.contacts = self.contacts(&activity);
                study.assessments = cache.assessments(learner)?;
                study.courses = activity.iter().filter_map(|sitting| sitting.course).collect();
                study.courses.dedup();
            }
        }
        Ok(study)
    }

    /// Also reads what only a list needs: dismissals, and the courses that the learner is in.
    pub fn study_to_serve(&self, cache: &Snapshot, learner: &LearnerRow) -> Result<Study> {
        let (mut study, (courses, concepts)) =
            (self.study(cache, learner)?, cache.dismissed(learner)?);
        let dismissed: Vec<Key> = match self.task {
            Task::Course => courses,
            Task::Concept => {
                study.courses.extend(cache.enrolments(learner)?.iter().map(|event| event.course));
                concepts
            }
        };
        study.refused.extend(self.items.distinct(dismissed));
        Ok(study)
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
