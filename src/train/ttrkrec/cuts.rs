//! Where a learner's activity is cut into a past and a future for the re-ranker.

use foldhash::HashSet;

use crate::dataset::{Contact, Study};

/// The share of a learner's moments that the tensor stage may see at first.
const SEEN: f64 = 0.5;
/// The most cuts of one learner, which caps their weight.
const MOST_CUTS: usize = 16;
/// The future is this many moments that bring something new, each weighing less than the last.
const HORIZON: usize = 10;
const DECAY: f32 = 0.7;

fn moments(contacts: &[Contact]) -> impl Iterator<Item = &[Contact]> {
    contacts.chunk_by(|a, b| a.moment == b.moment)
}

/// Numbers of contacts, in order, each at the start of a moment. The tensor stage sees only what
/// lies before the first. `study` has some contacts.
pub(super) fn cuts(study: &Study) -> Vec<usize> {
    let starts = moments(&study.contacts)
        .scan(0, |next, moment| Some(std::mem::replace(next, *next + moment.len())));
    let starts: Vec<usize> = starts.collect();
    let later = &starts[(starts.len() as f64 * SEEN) as usize..];
    later.iter().copied().step_by(later.len().div_ceil(MOST_CUTS)).collect()
}

/// The concepts that follow a cut and are not `done` there, with weights that add up to 1.
pub(super) fn targets(study: &Study, cut: usize, done: &[u32]) -> Vec<(u32, f32)> {
    let mut met: HashSet<u32> = done.iter().copied().collect();
    let new = moments(&study.contacts[cut..]).map(|moment| {
        moment
            .iter()
            .map(|contact| contact.item)
            .filter(|&item| met.insert(item))
            .collect::<Vec<_>>()
    });
    let weighed = new.filter(|items| !items.is_empty()).take(HORIZON).zip(0..);
    let targets: Vec<_> = weighed
        .flat_map(|(items, step)| items.into_iter().map(move |item| (item, DECAY.powi(step))))
        .collect();
    let total: f32 = targets.iter().map(|target| target.1).sum();
    targets.into_iter().map(|(item, weight)| (item, weight / total)).collect()
}
