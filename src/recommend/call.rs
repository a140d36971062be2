//! One call's request in a model's numbers, and the steps from learners' records to their lists.

use candle_core::Result;

use super::catalogue::Catalogue;
use super::offers::{Keys, Offers};
use super::reasons::{Pick, explain};
use super::{ListKind, Request, path, review, variety};
use crate::dataset::{Contact, Records, Study, StudySoFar, Task};
use crate::error::Status;
use crate::models::ensemble::{Needs, Voice};
use crate::models::{Model, Query, Scope};
use crate::ops::map_parts;
use crate::record::excerpt;

/// What likeness is made of: who took both, what they share, and what stands near.
const ALIKE: [(Voice, f32); 4] =
    [(Voice::Ease, 1.0), (Voice::Content, 0.6), (Voice::Soon, 0.5), (Voice::Syllabus, 0.3)];

pub(super) struct Call<'a> {
    pub request: &'a Request<'a>,
    pub model: &'a Model,
    pub catalogue: &'a Catalogue,
    pub offers: Offers<'a>,
    pub closed: Vec<u32>,
    pub target: Option<u32>,
    /// See [`Description::all_chosen`](crate::models::Description::all_chosen).
    all_chosen: bool,
}

impl<'a> Call<'a> {
    pub fn new(
        request: &'a Request,
        (model, all_chosen): (&'a Model, bool),
        catalogue: &'a Catalogue,
    ) -> crate::Result<Self> {
        let target = request.target.map(|id| {
            let (task, item) = (<&str>::from(request.task), catalogue.ids.key(id));
            let unknown =
                || Status::InvalidArgument.error(format!("there is no {task} `{}`", excerpt(id)));
            item.and_then(|key| catalogue.reader.items.get(key)).ok_or_else(unknown)
        });
        let (offers, target) = (Offers::new(request, catalogue)?, target.transpose()?);
        Ok(Self { request, model, catalogue, closed: offers.closed(), offers, target, all_chosen })
    }

    /// The same call without its allow and deny lists.
    pub fn without_filter(&self) -> Self {
        let offers = self.offers.without_filter();
        Self { closed: offers.closed(), offers, ..*self }
    }

    /// Over the whole catalogue, of which the model may know only a part.
    pub fn scope(&self) -> Scope<'_> {
        Scope { facts: &self.catalogue.facts, closed: &self.closed, courses: &self.offers.courses }
    }

    /// The items that count as met prerequisites, sorted. Unlike [`Query::done`], that takes the
    /// completion of a course that anybody completes.
    pub fn passed(&self, query: &Query) -> Vec<u32> {
        query.study.done(&self.catalogue.completable)
    }

    /// Tells whether a query's list may hold an item.
    pub fn qualifies(&self, query: &Query) -> impl Fn(u32) -> bool {
        let excluded: foldhash::HashSet<u32> = query.excluded.iter().copied().collect();
        move |item| !excluded.contains(&item) && self.closed.binary_search(&item).is_err()
    }

    /// Uses the threads of the current rayon pool, if any.
    pub fn picks(&self, learners: &[(Records, Keys)]) -> Result<Vec<Vec<Pick>>> {
        let studies = map_parts(learners, |(records, _)| Ok(self.study(records)))?;
        let both: Vec<_> = studies.iter().zip(learners).collect();
        let queries =
            map_parts(&both, |((study, courses), (_, keys))| Ok(self.query(study, courses, keys)))?;
        let Request { kind, top, variety, .. } = *self.request;
        let depth = if variety > 0.0 { top.max(variety::POOL) } else { top };
        let mut lists = match (kind, self.target) {
            (ListKind::Path, Some(target)) => {
                map_parts(&queries, |query| Ok(path::to(target, query, self)))?
            }
            (ListKind::Similar, Some(target)) => self.similar(target, &queries, depth)?,
            (ListKind::Review, _) => review::lists(&queries, self)?,
            _ => self.next(&queries, depth)?,
        };
        for list in &mut lists {
            variety::spread(list, variety as f32, &self.catalogue.facts);
            list.truncate(top);
        }
        Ok(lists)
    }

    /// With the courses that the learner is in, if the task is concepts.
    fn study(&self, records: &Records) -> (Study, Vec<u32>) {
        let Catalogue { reader, facts, .. } = self.catalogue;
        let mut study = reader.study(records);
        if self.all_chosen {
            study.choose_all();
        }
        if self.request.task == Task::Course {
            return (study, Vec::new());
        }
        // The concepts of a course that they have left stay done, but are no interest.
        let (courses, mut left) = reader.courses_of(records);
        left.retain(|course| !self.offers.courses.contains(course));
        let is_left = |item: u32| {
            let places = facts.places.row(item as usize);
            !places.is_empty() && places.iter().all(|place| left.contains(&place.course))
        };
        for &course in &left {
            let concepts = facts.topics.items.row(course as usize).iter().copied();
            study.refused.extend(concepts.filter(|&item| is_left(item)));
        }
        for contact in study.contacts.iter_mut().filter(|_| !left.is_empty()) {
            contact.chosen &= !is_left(contact.item);
        }
        (study, courses)
    }

    fn query<'q>(&self, study: &'q Study, courses: &[u32], keys: &Keys) -> Query<'q> {
        let (Self { request, catalogue, .. }, now) = (self, study.now());
        let done =
            now.done(if request.task == Task::Concept { &catalogue.completable } else { &[] });
        let excluded = self.offers.closed_by(keys);
        let mut query = Query { study: now, done, excluded, courses: courses.into() };
        // What a target needs is needed, whatever the learner thinks of it.
        if request.kind != ListKind::Path {
            query.excluded.extend(&study.refused);
        }
        if !request.include_done && matches!(request.kind, ListKind::Next | ListKind::Similar) {
            query.excluded.extend(&query.done);
        }
        if request.require_prerequisites {
            let (passed, required) = (self.passed(&query), &catalogue.facts.prerequisites.owners);
            let unmet =
                |firsts: &[u32]| firsts.iter().any(|first| passed.binary_search(first).is_err());
            query
                .excluded
                .extend((0..).zip(required.iter()).filter(|own| unmet(own.1)).map(|own| own.0));
        }
        query.excluded.extend(self.target);
        query
    }

    /// The lists of someone who has met nothing but the target.
    fn similar(&self, target: u32, queries: &[Query], top: usize) -> Result<Vec<Vec<Pick>>> {
        let contacts = [Contact { item: target, ..Contact::VIEW }];
        let study = StudySoFar { contacts: &contacts, ..Default::default() };
        let alone =
            |query: &Query| Query { excluded: query.excluded.clone(), ..Query::new(study, &[]) };
        let queries: Vec<Query> = queries.iter().map(alone).collect();
        let scope = Scope { courses: &[], ..self.scope() };
        let lists = self.model.sources().fused(&queries, scope, Needs { voices: &ALIKE, top })?;
        let explained =
            |(query, list): (&Query, _)| explain(&list, query, &scope.trail(query), &ALIKE, self);
        Ok(queries.iter().zip(lists).map(explained).collect())
    }
}
