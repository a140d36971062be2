//! What every model is asked, and what it answers.

use std::sync::Arc;

use candle_core::{Device, Result};
use parking_lot::Mutex;

use crate::dataset::{Contact, Facts, StudySoFar, Trail};
use crate::ops::{ItemIndex, Jagged, Mask, Matrix, dots_with_rows};

/// Items with their scores, best first.
pub type Ranking = Vec<(u32, f32)>;

/// A learner, and the items that their list must leave out.
#[derive(Clone, Default)]
pub struct Query<'a> {
    pub study: StudySoFar<'a>,
    /// Sorted.
    pub done: Vec<u32>,
    pub excluded: Vec<u32>,
    /// For concepts, the courses that the learner is in, whether or not they have begun them.
    pub courses: Vec<u32>,
}

impl<'a> Query<'a> {
    /// Leaves out what is done; see [`StudySoFar::done`].
    pub fn new(study: StudySoFar<'a>, completable: &[bool]) -> Self {
        let done = study.done(completable);
        Self { study, excluded: done.clone(), done, courses: Vec::new() }
    }

    pub fn has_done(&self, item: u32) -> bool {
        self.done.binary_search(&item).is_ok()
    }
}

/// A query in the numbers of a model that may not know all of its items.
pub struct Renumbered<'a> {
    contacts: Vec<Contact>,
    rest: Query<'a>,
}

impl<'a> Renumbered<'a> {
    pub fn new(query: &Query<'a>, number: impl Fn(u32) -> Option<u32>) -> Self {
        let all = |items: &[u32]| Vec::from_iter(items.iter().filter_map(|&item| number(item)));
        let (mut done, excluded) = (all(&query.done), all(&query.excluded));
        done.sort_unstable();
        let contacts = query.study.contacts.iter();
        let contacts = contacts.filter_map(|own| Some(Contact { item: number(own.item)?, ..*own }));
        let rest = Query { study: query.study, done, excluded, courses: query.courses.clone() };
        Self { contacts: contacts.collect(), rest }
    }

    pub fn query(&self) -> Query<'_> {
        Query {
            study: StudySoFar { contacts: &self.contacts, ..self.rest.study },
            ..self.rest.clone()
        }
    }
}

/// What the queries of one call share.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub facts: &'a Facts,
    /// The items that no list may hold.
    pub closed: &'a [u32],
    /// If there are any, only the contacts in these courses form a learner's sequence.
    pub courses: &'a [u32],
}

impl Scope<'_> {
    /// The recent history that a list is made from.
    pub fn trail(&self, query: &Query) -> Trail {
        const MOST_CONTACTS: usize = 256;
        Trail::new(query.study.contacts, self.facts, self.courses, MOST_CONTACTS)
    }
}

/// What a model of vectors finds for a learner.
#[derive(Clone, Default)]
pub struct Proposal {
    /// Scores any item through [`Scorer::scores`]. Empty for a learner without a history.
    pub vector: Vec<f32>,
    pub list: Ranking,
}

/// Item vectors and biases: searched on their device, and looked up on the host.
pub struct Scorer {
    /// The vectors and the biases on their device, and their index once a search has needed it.
    resident: [Matrix; 2],
    index: Mutex<Option<Arc<ItemIndex>>>,
    vectors: Matrix,
    bias: Vec<f32>,
}

impl Scorer {
    pub fn new(vectors: &Matrix, bias: &Matrix) -> Result<Self> {
        Ok(Self {
            resident: [vectors.constant(), bias.constant()],
            index: Mutex::default(),
            vectors: Matrix::new(vectors.tensor().to_device(&Device::Cpu)?)?,
            bias: bias.to_vec()?,
        })
    }

    fn index(&self) -> Result<Arc<ItemIndex>> {
        if let Some(index) = &*self.index.lock() {
            return Ok(index.clone());
        }
        // Not under the lock: while it waits for other threads, this one may take up another search.
        let index = ItemIndex::new(&self.resident[0], &self.resident[1])?;
        Ok(self.index.lock().get_or_insert(index.into()).clone())
    }

    /// What [`Self::propose`] takes of a GPU's memory for each learner.
    pub fn search_bytes(&self, top: usize) -> usize {
        if top == 0 { 0 } else { 2 * self.bias.len() + 8 * top }
    }

    /// The `top` items for each row of `learners`. For 0, nothing is searched.
    pub fn propose<'a>(
        &self,
        learners: &Matrix,
        excluded: impl Iterator<Item = &'a [u32]>,
        closed: &[u32],
        top: usize,
    ) -> Result<Vec<Proposal>> {
        let mut lists = vec![Vec::new(); learners.rows()];
        if top > 0 {
            let excluded: Jagged = excluded.map(|items| items.iter().copied()).collect();
            let excluded = Mask::new(excluded, learners.device())?;
            lists = self.index()?.top_n(learners, &excluded, closed, top)?.lists()?;
        }
        let vectors = learners.to_vec()?;
        let pairs = vectors.chunks(learners.columns()).zip(lists);
        Ok(pairs.map(|(vector, list)| Proposal { vector: vector.into(), list }).collect())
    }

    /// A proposal whose list is the `top` of these items.
    pub fn among(&self, proposal: &Proposal, items: &[u32], top: usize) -> Result<Proposal> {
        let mut list: Ranking = items.iter().copied().zip(self.scores(proposal, items)?).collect();
        let order = |a: &(u32, f32), b: &(u32, f32)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
        if list.len() > top {
            list.select_nth_unstable_by(top, order);
            list.truncate(top);
        }
        list.sort_unstable_by(order);
        Ok(Proposal { vector: proposal.vector.clone(), list })
    }

    pub fn scores(&self, proposal: &Proposal, items: &[u32]) -> Result<Vec<f32>> {
        let dots = dots_with_rows(&proposal.vector, &self.vectors, items)?.into_iter();
        Ok(dots.zip(items).map(|(dot, &item)| dot + self.bias[item as usize]).collect())
    }
}

/// Fills a list up to `top` items, with scores that go on falling.
pub fn continue_with(list: &mut Ranking, items: impl Iterator<Item = u32>, top: usize) {
    let last = list.last().map_or(0.0, |entry| entry.1);
    let rest = items.zip(1_u16..).take(top.saturating_sub(list.len()));
    list.extend(rest.map(|(item, place)| (item, last - 0.01 * f32::from(place))));
    list.truncate(top);
}
