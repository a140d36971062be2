//! Everything that the concept task trains on.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::order::{Place, concept_order};
use super::{ItemName, ItemNumbers, Study, read_learners};
use crate::error::Result;
use crate::progress::Report;
use crate::record::Outcome;
use crate::store::{Key, Snapshot};

pub struct ConceptData {
    /// What each item number stands for.
    pub items: Vec<ItemName>,
    /// The activity of each learner who has any.
    pub studies: Vec<Study>,
    /// Whether anybody has completed each concept. If not, viewing it is enough.
    pub completable: Vec<bool>,
    /// Each concept's place in its course, from 0.
    pub order: Vec<u32>,
}

impl ConceptData {
    pub fn read(cache: &Snapshot, report: Report) -> Result<Self> {
        let (concepts, courses) = (cache.concepts()?, cache.courses()?);
        let mut items = ItemName::of(&concepts);
        let numbers = ItemNumbers::new(&items, &concepts, &cache.resources()?);
        let course_numbers: HashMap<Key, usize> =
            courses.iter().map(|row| row.key).zip(0..).collect();

        let mut places = vec![Place::default(); items.len()];
        for row in &concepts {
            if let Some(place) = numbers.get(row.key).map(|item| &mut places[item as usize]) {
                let course = row.course.and_then(|key| course_numbers.get(&key).copied());
                // The first row that says the most.
                if (row.position.is_some(), course.is_some())
                    > (place.position.is_some(), place.course.is_some())
                {
                    *place = Place { course, position: row.position };
                }
            }
        }
        let mut met_in = BTreeSet::new();
        let studies = read_learners(cache, report, |learner| {
            let activity = cache.activity(learner)?;
            for sitting in &activity {
                let Some(&course) = sitting.course.and_then(|key| course_numbers.get(&key)) else {
                    continue;
                };
                let homeless = numbers
                    .taught_in(sitting)
                    .filter(|&item| places[item as usize].course.is_none());
                met_in.extend(homeless.map(|item| (item as usize, course)));
            }
            let study = Study::new(&activity, cache.assessments(learner)?, &numbers);
            Ok((!study.contacts.is_empty()).then_some(study))
        })?;
        for (item, course) in met_in {
            items[item].courses.push(courses[course].id.clone());
            places[item].course.get_or_insert(course);
        }

        let mut completable = vec![false; items.len()];
        for contact in studies.iter().flat_map(|study| &study.contacts) {
            completable[contact.item as usize] |= contact.outcome == Outcome::Completed;
        }
        let pair = |(concept, first)| Some((numbers.get(concept)?, numbers.get(first)?));
        let prerequisites: Vec<_> =
            cache.concept_prerequisites()?.into_iter().filter_map(pair).collect();
        let order = concept_order(&places, &prerequisites, &usual_places(&studies, items.len()));
        Ok(Self { items, studies, completable, order })
    }
}

/// For each concept, how many others a learner has met before it, on average.
fn usual_places(studies: &[Study], items: usize) -> Vec<f64> {
    let mut sums = vec![(0.0, 0.0); items];
    for study in studies {
        let mut met = foldhash::HashSet::default();
        for moment in study.contacts.chunk_by(|a, b| a.moment == b.moment) {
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
