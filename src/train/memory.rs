//! How much memory a training run takes, and how much of the data fits into less.

use crate::dataset::{Contact, Task};
use crate::error::{Result, Status};
use crate::store::Counts;

/// Bytes, fitted to the peaks of `auto` on the sites of docs/benchmarks.md and rounded up.
const FIXED: u64 = 100 << 20;
const OF_ITEM: u64 = 16_000;
const OF_LEARNER: u64 = 600;
const OF_CONTACT: u64 = 220;
/// The held-out cases with their candidates, which grow with the contacts up to a limit.
const OF_COURSE_CASE: u64 = 5000;
const OF_CONCEPT_CASE: u64 = 9000;
const MOST_CASES: u64 = 100_000;
/// With room for fewer, a model would not be worth having.
const FEWEST_CONTACTS: u64 = 10_000;

/// The size of one task's data.
#[derive(Clone, Copy)]
pub(crate) struct Demand {
    items: u64,
    learners: u64,
    of_case: u64,
    pub events: u64,
    /// How often the contacts are held.
    copies: u64,
}

impl Demand {
    pub fn of(task: Task, counts: &Counts, copies: u64) -> Self {
        let (items, events, of_case) = match task {
            Task::Course => (counts.courses, counts.enrolments, OF_COURSE_CASE),
            Task::Concept => (counts.concepts, counts.activity, OF_CONCEPT_CASE),
        };
        Self { items, learners: counts.learners, of_case, events, copies }
    }

    fn bytes_with(self, contacts: u64) -> u64 {
        let share = (contacts as f64 / self.events.max(1) as f64).min(1.0);
        let of_learners = (share * (self.learners * OF_LEARNER) as f64) as u64;
        let of_contact = OF_CONTACT + (self.copies - 1) * size_of::<Contact>() as u64;
        let of_contacts = contacts * of_contact + contacts.min(MOST_CASES) * self.of_case;
        FIXED + self.items * OF_ITEM + of_learners + of_contacts
    }

    pub fn bytes(self) -> u64 {
        self.bytes_with(self.events)
    }

    /// The most contacts that a run may read if it has this many bytes.
    pub fn contacts_within(self, allowed: u64) -> Result<usize> {
        let least = self.bytes_with(self.events.min(FEWEST_CONTACTS));
        if least > allowed {
            return Err(Status::OutOfMemory.error(format!(
                "training needs at least {} MB, and {} MB for all events, but may take only {} MB",
                least >> 20,
                self.bytes() >> 20,
                allowed >> 20
            )));
        }
        let bits = (0..32).rev().map(|bit| 1 << bit);
        let most = bits
            .fold(0, |most, bit| most | (bit * u64::from(self.bytes_with(most | bit) <= allowed)));
        Ok(most as usize)
    }
}
