//! What every model is asked, and what it answers.

use candle_core::Result;

use crate::dataset::{Facts, StudySoFar, Trail};
use crate::ops::{ItemIndex, Jagged, Mask, Matrix, dot_product};

/// Items with their scores, best first.
pub type Ranking = Vec<(u32, f32)>;

/// A learner, and the items that their list must leave out.
#[derive(Clone)]
pub struct Query<'a> {
    pub study: StudySoFar<'a>,
    pub excluded: Vec<u32>,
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
    /// Scores any item through [`Scorer::score`]. Empty for a learner without a history.
    pub vector: Vec<f32>,
    pub list: Ranking,
}

/// Item vectors and biases: searched on their device, and looked up on the host.
pub struct Scorer {
    index: ItemIndex,
    vectors: Vec<f32>,
    bias: Vec<f32>,
}

impl Scorer {
    pub fn new(vectors: &Matrix, bias: &Matrix) -> Result<Self> {
        let index = ItemIndex::new(vectors, bias)?;
        Ok(Self { index, vectors: vectors.to_vec()?, bias: bias.to_vec()? })
    }

    /// The `top` items for each row of `learners`.
    pub fn propose<'a>(
        &self,
        learners: &Matrix,
        excluded: impl Iterator<Item = &'a [u32]>,
        closed: &[u32],
        top: usize,
    ) -> Result<Vec<Proposal>> {
        let excluded: Jagged = excluded.map(|items| items.iter().copied()).collect();
        let device = learners.device();
        let lists = self.index.top_n(learners, &Mask::new(excluded, device)?, closed, top)?;
        let (lists, vectors) = (lists.lists()?, learners.to_vec()?);
        let pairs = vectors.chunks(learners.columns()).zip(lists);
        Ok(pairs.map(|(vector, list)| Proposal { vector: vector.into(), list }).collect())
    }

    pub fn score(&self, proposal: &Proposal, item: u32) -> f32 {
        let (item, width) = (item as usize, proposal.vector.len());
        dot_product(&proposal.vector, &self.vectors[item * width..][..width]) + self.bias[item]
    }
}

/// Fills a list up to `top` items, with scores that go on falling.
pub(super) fn continue_with(list: &mut Ranking, items: impl Iterator<Item = u32>, top: usize) {
    let last = list.last().map_or(0.0, |entry| entry.1);
    let rest = items.zip(1_u16..).take(top.saturating_sub(list.len()));
    list.extend(rest.map(|(item, place)| (item, last - 0.01 * f32::from(place))));
    list.truncate(top);
}
