//! What a learner's enrolment events add up to.

use foldhash::HashMap;

use super::ItemNumbers;
use crate::record::{Action, Origin};
use crate::store::{Enrolment, Key};

/// A learner's first contact with an item.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    pub item: u32,
    /// Whether the learner chose it, so that a model may learn to predict it.
    pub chosen: bool,
    pub time: Option<i64>,
}

#[derive(Default)]
pub struct History {
    /// The learner's interests, oldest first, each item once.
    pub steps: Vec<Step>,
    /// Items that are not offered: those above, withdrawals and dismissals.
    pub excluded: Vec<u32>,
}

impl History {
    /// `events` are in the order of [`Snapshot::enrolments`](crate::store::Snapshot::enrolments).
    pub fn new(events: &[Enrolment], dismissed: &[Key], items: &ItemNumbers) -> Self {
        let mut withdrawals = HashMap::default();
        for (place, event) in events.iter().enumerate() {
            if event.action == Action::Withdraw {
                withdrawals.insert(event.course, place);
            }
        }
        let mut steps = Vec::with_capacity(events.len());
        for (place, event) in events.iter().enumerate() {
            if let Some(&withdrawn) = withdrawals.get(&event.course) {
                // Only a later enrolment brings the course back.
                if place <= withdrawn || event.action != Action::Enrol {
                    continue;
                }
            }
            let (chosen, time) = (event.origin == Origin::Chosen, event.time);
            steps.extend(items.get(event.course).map(|item| Step { item, chosen, time }));
        }
        let mut met = foldhash::HashSet::with_capacity_and_hasher(steps.len(), Default::default());
        steps.retain(|step| met.insert(step.item));
        let others = withdrawals.keys().chain(dismissed).filter_map(|&course| items.get(course));
        Self { excluded: steps.iter().map(|step| step.item).chain(others).collect(), steps }
    }
}
