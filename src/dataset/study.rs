//! A learner's records as contacts with items.

use crate::record::Outcome;
use crate::store::Assessment;

/// An enrolment in a course, or one sitting's share in one concept.
#[derive(Clone, Copy, Debug)]
pub struct Contact {
    pub item: u32,
    /// Counts the learner's events. Those at one time share a moment, and are never split.
    pub moment: u32,
    pub time: Option<i64>,
    /// Counts the cache's events as they arrive.
    pub arrival: i64,
    /// False for an assigned enrolment, which no model learns to predict.
    pub chosen: bool,
    /// The course that a sitting names.
    pub course: Option<u32>,
    pub outcome: Outcome,
    pub seconds: Option<f32>,
    /// Pauses and seeks.
    pub interruptions: f32,
    pub score: Option<f32>,
    pub teacher_seconds: Option<f32>,
}

impl Contact {
    /// A contact of which nothing else is known.
    pub const VIEW: Self = Self {
        item: 0,
        moment: 0,
        time: None,
        arrival: 0,
        chosen: true,
        course: None,
        outcome: Outcome::Viewed,
        seconds: None,
        interruptions: 0.0,
        score: None,
        teacher_seconds: None,
    };

    /// The moment of the event after this one.
    pub(super) fn next_moment(&self, time: Option<i64>) -> u32 {
        self.moment + u32::from(time.is_none() || time != self.time)
    }

    /// An item is done once it is completed or, where nobody completes it, once it is viewed.
    pub(super) fn finishes(&self, completable: &[bool]) -> bool {
        match self.outcome {
            Outcome::Completed => true,
            Outcome::Viewed => completable.get(self.item as usize) != Some(&true),
            Outcome::Failed => false,
        }
    }
}

/// One learner's records. Contacts and assessments are oldest first.
#[derive(Clone, Default)]
pub struct Study {
    pub id: String,
    pub group: Option<String>,
    pub contacts: Vec<Contact>,
    pub assessments: Vec<Assessment>,
    /// The items that they have withdrawn from or dismissed.
    pub refused: Vec<u32>,
}

/// What was known of a learner at some point.
#[derive(Clone, Copy, Default)]
pub struct StudySoFar<'a> {
    pub contacts: &'a [Contact],
    /// The latest one.
    pub assessment: Option<Assessment>,
    pub group: Option<&'a str>,
}

impl Study {
    pub fn now(&self) -> StudySoFar<'_> {
        self.before(self.contacts.len())
    }

    /// The study before the contact at `cut`.
    pub fn before(&self, cut: usize) -> StudySoFar<'_> {
        StudySoFar {
            contacts: &self.contacts[..cut],
            assessment: self.assessments[..self.assessments_before(cut)].last().copied(),
            group: self.group.as_deref(),
        }
    }

    pub(super) fn truncate(&mut self, cut: usize) {
        self.assessments.truncate(self.assessments_before(cut));
        self.contacts.truncate(cut);
    }

    /// An untimed assessment counts from the start.
    fn assessments_before(&self, cut: usize) -> usize {
        let next = self.contacts.get(cut).map(|contact| contact.time);
        self.assessments.partition_point(|assessment| {
            assessment.time.is_none() || next.is_none_or(|next| assessment.time < next)
        })
    }

    /// Makes assigned enrolments count as chosen.
    pub fn choose_all(&mut self) {
        self.contacts.iter_mut().for_each(|contact| contact.chosen = true);
    }
}

impl StudySoFar<'_> {
    /// The items that are done, sorted. Those that are `completable` must have been completed.
    pub fn done(&self, completable: &[bool]) -> Vec<u32> {
        let finishing = self.contacts.iter().filter(|contact| contact.finishes(completable));
        let mut done: Vec<u32> = finishing.map(|contact| contact.item).collect();
        done.sort_unstable();
        done.dedup();
        done
    }

    /// When the learner last did anything of their own accord.
    pub fn last_time(&self) -> Option<i64> {
        self.contacts.iter().rfind(|contact| contact.chosen)?.time
    }
}

/// The contacts of each moment.
pub(super) fn moments(contacts: &[Contact]) -> impl Iterator<Item = &[Contact]> {
    contacts.chunk_by(|a, b| a.moment == b.moment)
}
