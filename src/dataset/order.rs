//! The order of concepts within their courses: `ord` of TTRKRec's Eq. 6.

use foldhash::{HashMap, HashSet};

use super::study::moments;
use super::{Facts, Study};

/// What the catalogue says of a concept.
#[derive(Clone, Copy, Default)]
struct Place {
    course: Option<u32>,
    position: Option<u32>,
}

pub(super) fn of(facts: &Facts, studies: &[Study]) -> Vec<u32> {
    let place = |places: &[super::Place]| {
        let first = places.iter().find(|place| place.rank.is_some()).or(places.first());
        Place { course: first.map(|place| place.course), position: first.and_then(|p| p.rank) }
    };
    let required = (0..).zip(facts.prerequisites.owners.iter());
    let pairs = required.flat_map(|(item, firsts)| firsts.iter().map(move |&first| (item, first)));
    let places: Vec<Place> = facts.places.iter().map(place).collect();
    concept_order(&places, &pairs.collect::<Vec<_>>(), &usual_places(studies, places.len()))
}

/// For each concept, how many others a learner has met before it, on average.
fn usual_places(studies: &[Study], items: usize) -> Vec<f64> {
    let mut sums = vec![(0.0, 0.0); items];
    for study in studies {
        let mut met = HashSet::default();
        for moment in moments(&study.contacts) {
            let before = met.len() as f64;
            for contact in moment.iter().filter(|contact| met.insert(contact.item)) {
                let (sum, count) = &mut sums[contact.item as usize];
                (*sum, *count) = (*sum + before, *count + 1.0);
            }
        }
    }
    sums.into_iter()
        .map(|(sum, count)| if count > 0.0 { sum / count } else { f64::INFINITY })
        .collect()
}

/// Each concept's place in its course, from 0. Syllabus positions come first, and equal ones stay
/// equal. Concepts without one follow, each after those that it requires, and otherwise in their
/// `usual` order. `prerequisites` pairs a concept with one that comes first.
fn concept_order(places: &[Place], prerequisites: &[(u32, u32)], usual: &[f64]) -> Vec<u32> {
    let mut concepts = after_prerequisites(prerequisites, usual);
    concepts.sort_by_key(|&concept| places[concept].position.map_or(u64::MAX, u64::from));
    let mut order = vec![0; places.len()];
    let mut last: HashMap<Option<u32>, usize> = HashMap::default();
    for concept in concepts {
        let Place { course, position } = places[concept];
        if let Some(before) = last.insert(course, concept) {
            order[concept] = order[before]
                + u32::from(position.is_none() || position != places[before].position);
        }
    }
    order
}

/// A depth-first topological order. It drops only those edges that close a cycle.
pub fn after_prerequisites(prerequisites: &[(u32, u32)], usual: &[f64]) -> Vec<usize> {
    let earlier = |a: &usize, b: &usize| usual[*a].total_cmp(&usual[*b]).then(a.cmp(b));
    let mut needs = vec![Vec::new(); usual.len()];
    for &(concept, first) in prerequisites {
        needs[concept as usize].push(first as usize);
    }
    needs.iter_mut().for_each(|needs| needs.sort_by(|a, b| earlier(b, a)));
    let mut roots: Vec<usize> = (0..usual.len()).collect();
    roots.sort_by(earlier);
    let (mut entered, mut order, mut path) = (vec![false; usual.len()], Vec::new(), Vec::new());
    for root in roots {
        let mut next = Some(root);
        loop {
            match next {
                Some(concept) if !std::mem::replace(&mut entered[concept], true) => {
                    path.push(concept)
                }
                Some(_) => {}
                None => order.extend(path.pop()),
            }
            let Some(&concept) = path.last() else { break };
            next = needs[concept].pop();
        }
    }
    order
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_count_within_each_course_and_come_first() {
        let places = [(0, Some(30)), (0, Some(10)), (1, Some(7)), (0, None), (0, Some(10))];
        let places = places.map(|(course, position)| Place { course: Some(course), position });
        assert_eq!(concept_order(&places, &[(1, 0)], &[0.0; 5]), [1, 0, 0, 2, 0]);
    }

    #[test]
    fn prerequisites_overrule_the_usual_order_and_a_cycle_loses_one_edge() {
        let (places, usual) = ([Place::default(); 5], [0.0, 1.0, 2.0, 4.0, 3.0]);
        assert_eq!(concept_order(&places, &[], &usual), [0, 1, 2, 4, 3]);
        // 0 needs 1, which is on a cycle with 2, which also needs 3 and itself.
        let prerequisites = [(0, 1), (1, 2), (2, 1), (2, 3), (2, 2)];
        assert_eq!(concept_order(&places, &prerequisites, &usual), [3, 2, 1, 0, 4]);
    }
}
