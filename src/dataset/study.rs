//! A learner's activity as contacts with concepts.

use super::ItemNumbers;
use crate::record::Outcome;
use crate::store::{Assessment, Sitting};

/// One sitting's share in one concept.
#[derive(Clone, Copy, Debug)]
pub struct Contact {
    pub item: u32,
    /// Counts the learner's sittings. Those at one time share a moment, and are never split.
    pub moment: u32,
    pub time: Option<i64>,
    pub outcome: Outcome,
    pub seconds: Option<f32>,
    /// Pauses and seeks.
    pub interruptions: f32,
    pub score: Option<f32>,
    pub teacher_seconds: Option<f32>,
}

/// Both lists are oldest first.
#[derive(Default)]
pub struct Study {
    pub contacts: Vec<Contact>,
    pub assessments: Vec<Assessment>,
}

/// What was known of a learner at some point.
#[derive(Clone, Copy)]
pub struct StudySoFar<'a> {
    pub contacts: &'a [Contact],
    /// The latest one.
    pub assessment: Option<Assessment>,
}

impl Study {
    /// Activity on a resource counts for each concept that it teaches.
    pub fn new(activity: &[Sitting], assessments: Vec<Assessment>, items: &ItemNumbers) -> Self {
        let mut contacts = Vec::with_capacity(activity.len());
        let moments = activity.chunk_by(|a, b| a.time.is_some() && a.time == b.time);
        for (moment, sittings) in (0..).zip(moments) {
            for sitting @ &Sitting {
                time,
                outcome,
                seconds,
                interruptions,
                score,
                teacher_seconds,
                ..
            } in sittings
            {
                let contact = |item| Contact {
                    item,
                    moment,
                    time,
                    outcome,
                    seconds,
                    interruptions,
                    score,
                    teacher_seconds,
                };
                contacts.extend(items.taught_in(sitting).map(contact));
            }
        }
        Self { contacts, assessments }
    }

    pub fn now(&self) -> StudySoFar<'_> {
        self.before(self.contacts.len())
    }

    /// The study before the contact at `cut`. An untimed assessment counts from the start.
    pub fn before(&self, cut: usize) -> StudySoFar<'_> {
        let next = self.contacts.get(cut).map(|contact| contact.time);
        let known = |assessment: &&Assessment| {
            assessment.time.is_none() || next.is_none_or(|next| assessment.time < next)
        };
        StudySoFar {
            contacts: &self.contacts[..cut],
            assessment: self.assessments.iter().rfind(known).copied(),
        }
    }
}

impl StudySoFar<'_> {
    /// The concepts that are done: completed or, where nobody completes them, viewed. Sorted.
    pub fn done(&self, completable: &[bool]) -> Vec<u32> {
        let finishes = |contact: &&Contact| match contact.outcome {
            Outcome::Completed => true,
            Outcome::Viewed => !completable[contact.item as usize],
            Outcome::Failed => false,
        };
        let mut done: Vec<u32> =
            self.contacts.iter().filter(finishes).map(|contact| contact.item).collect();
        done.sort_unstable();
        done.dedup();
        done
    }
}
