//! What a learner's enrolment events add up to.

use foldhash::{HashMap, HashSet};

use super::{Contact, ItemNumbers};
use crate::record::{Action, Origin};
use crate::store::Enrolment;

/// The learner's interests, each item once, and the items that they have ever withdrawn from.
/// `events` are in the order of [`Snapshot::enrolments`](crate::store::Snapshot::enrolments).
pub(super) fn contacts(events: &[Enrolment], items: &ItemNumbers) -> (Vec<Contact>, Vec<u32>) {
    let mut withdrawals = HashMap::default();
    for (place, event) in events.iter().enumerate() {
        if event.action == Action::Withdraw {
            withdrawals.insert(event.course, place);
        }
    }
    let mut contacts: Vec<Contact> = Vec::with_capacity(events.len());
    let mut met = HashSet::with_capacity_and_hasher(events.len(), Default::default());
    for (place, &Enrolment { course, action, origin, time, arrival }) in events.iter().enumerate() {
        // Only a later enrolment brings a course back.
        if withdrawals.get(&course).is_some_and(|&gone| place <= gone || action != Action::Enrol) {
            continue;
        }
        let Some(item) = items.get(course).filter(|&item| met.insert(item)) else { continue };
        let moment = contacts.last().map_or(0, |last| last.next_moment(time));
        let chosen = origin == Origin::Chosen;
        contacts.push(Contact { item, moment, time, arrival, chosen, ..Contact::VIEW });
    }
    (contacts, items.distinct(withdrawals.into_keys()))
}
