//! A study path: a target's unmet prerequisites, each after its own.

use foldhash::HashMap;

use super::ReasonCode;
use super::call::Call;
use super::reasons::{Pick, Why};
use crate::dataset::after_prerequisites;
use crate::models::Query;

/// What a met prerequisite needs is not needed again. An item that the filters leave out is not
/// listed, but its own prerequisites are.
pub(super) fn to(target: u32, query: &Query, call: &Call) -> Vec<Pick> {
    let (facts, passed) = (&call.catalogue.facts, call.passed(query));
    let unmet = |item: &&u32| call.request.include_done || passed.binary_search(item).is_err();
    let (mut items, mut pairs) = (vec![target], Vec::new());
    let mut numbers: HashMap<u32, u32> = HashMap::from_iter([(target, 0)]);
    for next in 0.. {
        let Some(&item) = items.get(next as usize) else { break };
        for &first in facts.prerequisites.owners.row(item as usize).iter().filter(unmet) {
            let number = *numbers.entry(first).or_insert_with(|| {
                items.push(first);
                items.len() as u32 - 1
            });
            // A cycle through the target is cut there.
            pairs.extend((first != target).then_some((next, number)));
        }
    }
    // Where prerequisites leave a choice, the syllabus decides.
    let rank = |&item: &u32| facts.places.row(item as usize).iter().find_map(|place| place.rank);
    let usual: Vec<f64> =
        items.iter().map(|item| rank(item).map_or(f64::INFINITY, f64::from)).collect();
    let qualifies = call.qualifies(query);
    let ordered = after_prerequisites(&pairs, &usual).into_iter().map(|number| items[number]);
    let open = ordered.filter(|&item| qualifies(item));
    let why = Why::of(ReasonCode::Required, target);
    open.zip(1_u32..).map(|(item, place)| Pick { item, score: -(place as f32), why }).collect()
}
