//! Where a learner's contacts can be cut into a past and a future. A cut is a number of contacts,
//! and never falls within a moment.

use foldhash::HashSet;

use super::study::moments;
use super::{Dataset, Study, quantile};

/// Where each moment starts.
pub fn every_cut(study: &Study) -> Vec<usize> {
    let sizes = moments(&study.contacts).map(<[_]>::len);
    sizes.scan(0, |next, size| Some(std::mem::replace(next, *next + size))).collect()
}

/// Where each moment starts that has something to predict: a chosen item that is not done yet.
pub fn cuts(study: &Study, completable: &[bool]) -> Vec<usize> {
    let (mut done, mut cuts, mut start) = (HashSet::default(), Vec::new(), 0);
    for moment in moments(&study.contacts) {
        if moment.iter().any(|contact| contact.chosen && !done.contains(&contact.item)) {
            cuts.push(start);
        }
        done.extend(moment.iter().filter(|c| c.finishes(completable)).map(|contact| contact.item));
        start += moment.len();
    }
    cuts
}

/// The chosen items that follow a cut and are not `done` there, each once, moment by moment.
pub fn future<'a>(
    study: &'a Study,
    cut: usize,
    done: &[u32],
) -> impl Iterator<Item = Vec<u32>> + use<'a> {
    let mut met: HashSet<u32> = done.iter().copied().collect();
    let new = moments(&study.contacts[cut..]).map(move |moment| -> Vec<u32> {
        moment.iter().filter(|c| met.insert(c.item) && c.chosen).map(|c| c.item).collect()
    });
    new.filter(|items| !items.is_empty())
}

/// The cut before the first contact after `time`.
pub fn at_time(study: &Study, time: i64) -> usize {
    study.contacts.partition_point(|contact| contact.time <= Some(time))
}

/// A time after which about `share` of the learners still do something, unless times cannot split
/// this data: most learners have none, or too many end at one instant.
pub fn time_with_active(data: &Dataset, share: f64) -> Option<i64> {
    let last: Vec<i64> = data.studies.iter().filter_map(|study| study.now().last_time()).collect();
    let time = quantile(last.clone(), 1.0 - share)?;
    let spans = |study: &&Study| study.now().last_time() > Some(time) && at_time(study, time) > 0;
    // Learners who start after the cut show nothing of what a history is worth.
    let spanning = data.studies.iter().filter(spans).count();
    (last.len() * 2 > data.studies.len() && spanning as f64 > 0.1 * share * last.len() as f64)
        .then_some(time)
}
