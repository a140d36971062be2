//! What comes next: the model's list, a newcomer's list, and the items that the model has not met.

use candle_core::Result;

use super::ReasonCode;
use super::call::Call;
use super::offers::Keys;
use super::reasons::{Pick, Why, explain};
use crate::dataset::COURSES_AT_ONCE;
use crate::models::ensemble::{Needs, Voice};
use crate::models::{Query, Ranking, Renumbered, Scope, continue_with};
use crate::ops::map_parts;

/// The voices of a list for a learner without a history.
const STARTER: [(Voice, f32); 3] =
    [(Voice::Group, 1.0), (Voice::Syllabus, 1.0), (Voice::Popular, 0.3)];
/// The voices that need only the catalogue, and how far they are searched for new items.
const BY_CATALOGUE: [(Voice, f32); 2] = [(Voice::Syllabus, 1.0), (Voice::Content, 1.0)];
const DEPTH: usize = 40;

impl Call<'_> {
    pub fn next(&self, queries: &[Query], top: usize) -> Result<Vec<Vec<Pick>>> {
        let trails = map_parts(queries, |query| Ok(self.scope().trail(query)))?;
        let those = |new| {
            let alike =
                queries.iter().zip(&trails).filter(|(_, trail)| trail.steps.is_empty() == new);
            Vec::from_iter(alike.map(|(query, _)| query.clone()))
        };
        let interests = self.interests();
        let mut started = self.starters(&those(true), &interests, top)?.into_iter();
        let mut ranked = self.by_model(&those(false), top)?.into_iter();
        let lists = queries.iter().zip(&trails).filter_map(|(query, trail)| {
            Some((
                if trail.steps.is_empty() { &mut started } else { &mut ranked }.next()?,
                query,
                trail,
            ))
        });
        map_parts(&lists.collect::<Vec<_>>(), |(list, query, trail)| {
            if !trail.steps.is_empty() {
                return Ok(explain(list, query, trail, self.model.voices(), self));
            }
            let mut picks = explain(list, query, trail, &STARTER, self);
            for pick in &mut picks {
                if let Some(&subject @ Some(_)) = interests.get(pick.item as usize) {
                    pick.why = Why { code: ReasonCode::Interest, item: None, subject };
                }
            }
            Ok(picks)
        })
    }

    fn by_model(&self, queries: &[Query], top: usize) -> Result<Vec<Ranking>> {
        let (known, scope) = (self.catalogue.known() as u32, self.scope());
        if known as usize == scope.facts.items() {
            return self.model.top_n(queries, scope, top);
        }
        let renumbered = |query| Renumbered::new(query, |item| (item < known).then_some(item));
        let renumbered: Vec<Renumbered> = queries.iter().map(renumbered).collect();
        let closed = &scope.closed[..scope.closed.partition_point(|&item| item < known)];
        let within = Scope { facts: self.catalogue.known_facts(), closed, ..scope };
        let mut lists = self.model.top_n(
            &Vec::from_iter(renumbered.iter().map(Renumbered::query)),
            within,
            top,
        )?;

        // A new item takes the place that the syllabus gives it, or the one after its place by
        // teachers and topics. The others come last.
        let needs = Needs { voices: &BY_CATALOGUE, top };
        let new = self.model.sources().for_each(queries, scope, needs, |tally| {
            let by = |voice, after: usize| tally.list(voice, DEPTH).into_iter().zip(after..);
            let placed = by(Voice::Syllabus, 0).chain(by(Voice::Content, 1));
            let placed =
                placed.map(|((item, _), place)| (place, item)).filter(|own| own.1 >= known);
            let rest = (known..scope.facts.items() as u32).filter(|&item| tally.qualifies(item));
            let mut new: Vec<_> =
                placed.chain(rest.take(top).map(|item| (usize::MAX, item))).collect();
            new.sort_unstable();
            Ok(new)
        })?;
        for (list, new) in lists.iter_mut().zip(new) {
            insert(list, &new, top);
        }
        Ok(lists)
    }

    /// What the learner's group takes, where their courses start, and what is trending: first within
    /// the request's interests, and then outside them.
    fn starters(
        &self,
        queries: &[Query],
        interests: &[Option<u32>],
        top: usize,
    ) -> Result<Vec<Ranking>> {
        if queries.is_empty() {
            return Ok(Vec::new());
        }
        let scope = self.scope();
        let is_open = |item: u32| scope.closed.binary_search(&item).is_err();
        let ranked = |closed: &[u32]| {
            let usual = self.usual_courses(closed);
            let own = queries.iter().map(|query| {
                let courses = if query.courses.is_empty() { &usual } else { &query.courses };
                Query { courses: courses.clone(), ..query.clone() }
            });
            let queries: Vec<Query> = own.collect();
            self.model.sources().fused(
                &queries,
                Scope { closed, ..scope },
                Needs { voices: &STARTER, top },
            )
        };
        if interests.is_empty() {
            return ranked(scope.closed);
        }
        let closed = |wanted: bool| {
            let other =
                |&item: &u32| !is_open(item) || interests[item as usize].is_some() != wanted;
            Vec::from_iter((0..interests.len() as u32).filter(other))
        };
        let mut lists = ranked(&closed(true))?;
        for (list, rest) in lists.iter_mut().zip(ranked(&closed(false))?) {
            continue_with(list, rest.into_iter().map(|entry| entry.0), top);
        }
        Ok(lists)
    }

    /// For each item, the first of the request's interests that it has. Empty without interests.
    fn interests(&self) -> Vec<Option<u32>> {
        let (catalogue, everyone) = (self.catalogue, Keys::default());
        let topics = self.request.interests.iter().rev().filter_map(|id| catalogue.topics.find(id));
        let courses = topics.flat_map(|topic| {
            catalogue
                .courses_of_topics
                .row(topic as usize)
                .iter()
                .map(move |&course| (course, topic))
        });
        let courses: foldhash::HashMap<_, _> = courses.collect();
        let of_item = |item| {
            self.offers
                .runs(item, &everyone)
                .find_map(|run| courses.get(&catalogue.course_of(run)?).copied())
        };
        (0..if courses.is_empty() { 0 } else { catalogue.runs.rows() as u32 })
            .map(of_item)
            .collect()
    }

    /// The courses of the most popular concepts that are not `closed`.
    fn usual_courses(&self, closed: &[u32]) -> Vec<u32> {
        let (facts, mut courses) = (&self.catalogue.facts, Vec::new());
        let trending = self.model.sources().counts.trending.iter().copied();
        let items = trending.chain(self.catalogue.known() as u32..facts.items() as u32);
        let open = items.filter(|item| closed.binary_search(item).is_err());
        for place in open.filter_map(|item| facts.places.row(item as usize).first()) {
            courses.extend((!courses.contains(&place.course)).then_some(place.course));
            if courses.len() == COURSES_AT_ONCE {
                break;
            }
        }
        courses
    }
}

/// Puts items at their places, which are in order, but none before the one put in last. Each takes
/// the score of the item that it displaces.
fn insert(list: &mut Ranking, items: &[(usize, u32)], top: usize) {
    let (mut met, mut free) = (foldhash::HashSet::default(), 0);
    for &(place, item) in items.iter().filter(|own| met.insert(own.1)) {
        let place = place.max(free).min(list.len());
        let last = || list.last().map_or(0.0, |entry| entry.1) - 0.01;
        list.insert(place, (item, list.get(place).map_or_else(last, |entry| entry.1)));
        free = place + 1;
    }
    list.truncate(top);
}
