//! Sparse, pruned tables of weights.

use candle_core::Result;
use safetensors::Dtype;

use super::{Sums, best};
use crate::models::{Array, Parts};
use crate::ops::map_parts;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell {
    pub item: u32,
    pub weight: f32,
    /// How many learners it rests on.
    pub learners: u32,
}

/// For each row, a few items with their weights.
pub struct Table {
    ends: Array<u32>,
    items: Array<u32>,
    weights: Array<f32>,
    learners: Array<u32>,
}

/// One row while it is counted, learner by learner.
pub(super) struct Counter {
    sums: Sums,
    /// For each item: the learners so far, and the last of them.
    learners: Vec<(u32, u32)>,
}

impl Counter {
    pub fn add(&mut self, item: u32, weight: f32, learner: u32) {
        let (count, last) = &mut self.learners[item as usize];
        *count = if self.sums.get(item) == 0.0 { 1 } else { *count + u32::from(*last != learner) };
        *last = learner;
        self.sums.add(item, weight);
    }
}

impl Table {
    /// Keeps the `keep` largest rates of each row. `count` adds up a row's items, and gives what
    /// they are to be divided by. Uses the threads of the current rayon pool, if any.
    pub(super) fn of_rates(
        (rows, items): (usize, usize),
        keep: usize,
        count: impl Fn(usize, &mut Counter) -> f32 + Sync,
    ) -> Result<Self> {
        let all: Vec<usize> = (0..rows).collect();
        let blocks =
            map_parts(&all.chunks(rows.div_ceil(64).max(1)).collect::<Vec<_>>(), |block| {
                let mut counter = Counter { sums: Sums::new(items), learners: vec![(0, 0); items] };
                let rates = |&row: &usize| -> Vec<Cell> {
                    counter.sums.clear();
                    let total = count(row, &mut counter);
                    let cell = |(item, sum): (u32, f32)| Cell {
                        item,
                        weight: sum / total,
                        learners: counter.learners[item as usize].0,
                    };
                    best(counter.sums.iter(), keep).into_iter().map(cell).collect()
                };
                Ok(block.iter().map(rates).collect::<Vec<_>>())
            })?;
        Ok(Self::new(&blocks.into_iter().flatten().collect::<Vec<_>>()))
    }

    pub(super) fn new(rows: &[Vec<Cell>]) -> Self {
        let ends = rows.iter().scan(0, |end, row| {
            *end += row.len() as u32;
            Some(*end)
        });
        let cells = || rows.iter().flatten();
        Self {
            ends: ends.collect(),
            items: cells().map(|cell| cell.item).collect(),
            weights: cells().map(|cell| cell.weight).collect(),
            learners: cells().map(|cell| cell.learners).collect(),
        }
    }

    /// Empty past the last row.
    pub fn row(&self, row: usize) -> impl ExactSizeIterator<Item = Cell> {
        let ends = &*self.ends;
        let span = ends.get(row).map_or(0..0, |&end| {
            row.checked_sub(1).map_or(0, |before| ends[before] as usize)..end as usize
        });
        let cells = self.items[span.clone()]
            .iter()
            .zip(&self.weights[span.clone()])
            .zip(&self.learners[span]);
        cells.map(|((&item, &weight), &learners)| Cell { item, weight, learners })
    }

    pub(super) fn store(&self, name: &str, parts: &mut Parts) {
        parts.insert(&format!("{name}.ends"), Dtype::U32, &self.ends);
        parts.insert(&format!("{name}.items"), Dtype::U32, &self.items);
        parts.insert(&format!("{name}.weights"), Dtype::F32, &self.weights);
        parts.insert(&format!("{name}.learners"), Dtype::U32, &self.learners);
    }

    pub(super) fn stored(name: &str, parts: &Parts) -> Result<Self> {
        Ok(Self {
            ends: parts.array(&format!("{name}.ends"))?,
            items: parts.array(&format!("{name}.items"))?,
            weights: parts.array(&format!("{name}.weights"))?,
            learners: parts.array(&format!("{name}.learners"))?,
        })
    }

    pub(super) fn is_consistent(&self, items: usize) -> bool {
        let cells = self.ends.last().map_or(0, |&end| end as usize);
        self.ends.is_sorted()
            && [self.items.len(), self.weights.len(), self.learners.len()] == [cells; 3]
            && self.items.iter().all(|&item| (item as usize) < items)
    }
}
