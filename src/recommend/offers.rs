//! The filters: which run of each item a request may be offered, if any.

use foldhash::HashSet;

use super::catalogue::{Catalogue, Run};
use super::{Filter, Request};
use crate::error::{Result, Status};
use crate::record::excerpt;
use crate::store::Key;

/// A [`Filter`] in keys.
#[derive(Default)]
pub(super) struct Keys {
    allow: Option<HashSet<Key>>,
    deny: HashSet<Key>,
}

impl Keys {
    pub fn new(filter: &Filter, catalogue: &Catalogue) -> Self {
        let keys = |ids: &[&str]| ids.iter().filter_map(|id| catalogue.ids.key(id)).collect();
        Self { allow: filter.allow.map(keys), deny: keys(filter.deny) }
    }

    fn admit(&self, run: &Run) -> bool {
        self.allow.as_ref().is_none_or(|allow| allow.contains(&run.key))
            && !self.deny.contains(&run.key)
    }
}

pub(super) struct Offers<'a> {
    catalogue: &'a Catalogue,
    pub as_of: i64,
    keys: Keys,
    /// A run's course must be in each of these sets.
    within: Vec<HashSet<Key>>,
    /// The numbers of the request's courses.
    pub courses: Vec<u32>,
}

impl<'a> Offers<'a> {
    pub fn new(request: &Request, catalogue: &'a Catalogue) -> Result<Self> {
        let unknown =
            |id| Status::InvalidArgument.error(format!("there is no course `{}`", excerpt(id)));
        let courses =
            request.courses.iter().map(|id| catalogue.courses.key(id).ok_or_else(|| unknown(id)));
        let courses: HashSet<Key> = courses.collect::<Result<_>>()?;
        let topics = request.topics.iter().filter_map(|id| catalogue.topics.find(id));
        let of_topics = topics.flat_map(|topic| catalogue.courses_of_topics.row(topic as usize));
        let of_topics = (!request.topics.is_empty()).then(|| of_topics.copied().collect());
        Ok(Self {
            catalogue,
            as_of: request.as_of.unwrap_or_else(|| jiff::Timestamp::now().as_millisecond()),
            keys: Keys::new(&request.filter, catalogue),
            courses: catalogue.reader.courses.distinct(courses.iter().copied()),
            within: (!courses.is_empty()).then_some(courses).into_iter().chain(of_topics).collect(),
        })
    }

    pub fn without_filter(&self) -> Self {
        Self {
            keys: Keys::default(),
            within: self.within.clone(),
            courses: self.courses.clone(),
            ..*self
        }
    }

    /// The runs of an item that pass the request's filters and a learner's `own`, best first.
    pub fn runs(&self, item: u32, own: &Keys) -> impl Iterator<Item = &'a Run> + Clone {
        self.catalogue.runs.row(item as usize).iter().filter(move |run| {
            let course = || self.catalogue.course_of(run);
            !run.retired
                && run.opens.is_none_or(|time| time <= self.as_of)
                && run.closes.is_none_or(|time| self.as_of < time)
                && self
                    .within
                    .iter()
                    .all(|set| course().is_some_and(|course| set.contains(&course)))
                && self.keys.admit(run)
                && own.admit(run)
        })
    }

    /// The items for which nobody is offered anything.
    pub fn closed(&self) -> Vec<u32> {
        let (Catalogue { facts, limited, reader, runs, .. }, anybody) =
            (self.catalogue, &Keys::default());
        if let Some(allow) = &self.keys.allow {
            return self.all_but(reader.items.distinct(allow.iter().copied()), anybody);
        }
        if !self.courses.is_empty() {
            let members = self.courses.iter().flat_map(|&own| facts.topics.items.row(own as usize));
            return self.all_but(members.copied(), anybody);
        }
        if !self.within.is_empty() {
            return self.without_runs(0..runs.rows() as u32, anybody);
        }
        let mut doubtful =
            [&limited[..], &reader.items.distinct(self.keys.deny.iter().copied())].concat();
        doubtful.sort();
        doubtful.dedup();
        self.without_runs(doubtful, anybody)
    }

    /// Those that a learner's own filter closes, perhaps among others.
    pub fn closed_by(&self, own: &Keys) -> Vec<u32> {
        let items =
            |keys: &HashSet<Key>| self.catalogue.reader.items.distinct(keys.iter().copied());
        match &own.allow {
            Some(allow) => self.all_but(items(allow), own),
            None => self.without_runs(items(&own.deny), own),
        }
    }

    /// All items, but for those of these that have a run to offer.
    fn all_but(&self, items: impl IntoIterator<Item = u32>, own: &Keys) -> Vec<u32> {
        let mut open =
            Vec::from_iter(items.into_iter().filter(|&item| self.runs(item, own).next().is_some()));
        open.sort_unstable();
        let (mut closed, mut next) = (Vec::with_capacity(self.catalogue.runs.rows()), 0);
        for item in open.into_iter().chain([self.catalogue.runs.rows() as u32]) {
            closed.extend(next..item);
            next = item + 1;
        }
        closed
    }

    fn without_runs(&self, items: impl IntoIterator<Item = u32>, own: &Keys) -> Vec<u32> {
        items.into_iter().filter(|&item| self.runs(item, own).next().is_none()).collect()
    }
}
