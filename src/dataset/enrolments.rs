//! What a learner's enrolment events add up to.

use foldhash::HashMap;

use super::{Contact, ItemNumbers};
use crate::record::{Action, Origin, Outcome};
use crate::store::Enrolment;

/// The learner's interests, each item once, and the items that they have withdrawn from.
/// `events` are in the order of [`Snapshot::enrolments`](crate::store::Snapshot::enrolments).
pub(super) fn contacts(events: &[Enrolment], items: &ItemNumbers) -> (Vec<Contact>, Vec<u32>) {
    let mut withdrawals = HashMap::default();
    for (place, event) in events.iter().enumerate() {
        if event.action == Action::Withdraw {
            withdrawals.insert(event.course, place);
        }
    }
    let mut contacts: Vec<Contact> = Vec::with_capacity(events.len());
    let mut places = HashMap::with_capacity_and_hasher(events.len(), Default::default());
    for (place, &Enrolment { course, action, origin, time, arrival }) in events.iter().enumerate() {
        // Only a later enrolment brings a course back.
        let back = |item| action == Action::Enrol || places.contains_key(&item);
        let Some(item) = items.get(course) else { continue };
        if withdrawals.get(&course).is_some_and(|&gone| place <= gone || !back(item)) {
            continue;
        }
        let first = *places.entry(item).or_insert_with(|| {
            let moment = contacts.last().map_or(0, |last| last.next_moment(time));
            let chosen = origin == Origin::Chosen;
            contacts.push(Contact { item, moment, time, arrival, chosen, ..Contact::VIEW });
            contacts.len() - 1
        });
        if action == Action::Complete {
            contacts[first].outcome = Outcome::Completed;
        }
    }
    let mut withdrawn = items.distinct(withdrawals.into_keys());
    withdrawn.retain(|item| !places.contains_key(item));
    (contacts, withdrawn)
}
