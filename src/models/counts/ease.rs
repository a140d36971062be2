//! EASE: "Embarrassingly Shallow Autoencoders for Sparse Data" (Steck, 2019).
//!
//! Its closed form inverts a matrix of items squared. Here that is done for blocks of items that
//! share learners, each with a halo of its closest outsiders, so time and memory grow only in step
//! with the catalogue. A catalogue that fits one block gets the exact solution.

use candle_core::{Error, Result};
use faer::linalg::solvers::DenseSolveCore;
use faer::{Mat, Side};

use super::{Cell, Sums, Table, best};
use crate::dataset::Trails;
use crate::ops::{Jagged, map_parts};

/// The most items that are solved together, and how many of them get their rows from that.
const BLOCK: usize = 1280;
const CORE: usize = BLOCK / 2;
/// The weights that a row keeps, by their size.
const KEEP: usize = 96;

/// Who chose what, both ways.
struct Choices<'a> {
    items: Jagged,
    learners: Jagged,
    weights: &'a [f32],
}

/// For each item, its weight in the score of each other one. `l2` is the paper's λ.
pub(super) fn fit(trails: &Trails, count: usize, l2: f32) -> Result<Table> {
    let chosen = trails.all.iter().map(|trail| trail.steps.iter().filter(|step| step.target));
    let items: Jagged = chosen.map(|steps| steps.map(|step| step.item)).collect();
    let choices = Choices { learners: items.transposed(count), items, weights: &trails.weights };
    let solved = map_parts(&choices.cores(), |core| choices.solve(core, l2))?;
    let mut rows = vec![Vec::new(); count];
    for (item, row) in solved.into_iter().flatten() {
        rows[item as usize] = row;
    }
    Ok(Table::new(&rows))
}

impl Choices<'_> {
    fn count(&self, item: u32) -> usize {
        self.learners.row(item as usize).len()
    }

    /// Each learner who chose any of `members`, with how many of them.
    fn learners_of(&self, members: &[u32]) -> Sums {
        let mut learners = Sums::new(self.items.rows());
        for &learner in members.iter().flat_map(|&item| self.learners.row(item as usize)) {
            learners.add(learner, 1.0);
        }
        learners
    }

    /// The `count` items outside `taken` that share the most learners with `members`, for their size.
    fn closest(&self, members: &[u32], taken: &[bool], count: usize) -> Vec<u32> {
        let mut shared = Sums::new(taken.len());
        for (learner, times) in self.learners_of(members).iter() {
            let weight = times * self.weights[learner as usize];
            self.items.row(learner as usize).iter().for_each(|&item| shared.add(item, weight));
        }
        let free = shared.iter().filter(|entry| !taken[entry.0 as usize]);
        let closeness = free.map(|(item, sum)| (item, sum / (self.count(item) as f32).sqrt()));
        best(closeness, count).into_iter().map(|entry| entry.0).collect()
    }

    /// Divides the items that anybody chose. Each part grows from the most popular item left.
    fn cores(&self) -> Vec<Vec<u32>> {
        let counts = (0..self.learners.rows() as u32).map(|item| (item, self.count(item) as f32));
        let seeds = best(counts.filter(|entry| entry.1 > 0.0), usize::MAX);
        if seeds.len() <= BLOCK {
            return vec![seeds.into_iter().map(|entry| entry.0).collect()];
        }
        let (mut taken, mut cores) = (vec![false; self.learners.rows()], vec![Vec::new()]);
        for (seed, _) in seeds {
            let mut added = Vec::from_iter((!taken[seed as usize]).then_some(seed));
            while let (false, Some(core)) = (added.is_empty(), cores.last_mut()) {
                added.iter().for_each(|&item| taken[item as usize] = true);
                core.extend(&added);
                if core.len() == CORE {
                    cores.push(Vec::new());
                    break;
                }
                added = self.closest(&added, &taken, (8 * added.len()).min(CORE - core.len()));
            }
        }
        cores
    }

    /// The rows of the items of `core`.
    fn solve(&self, core: &[u32], l2: f32) -> Result<Vec<(u32, Vec<Cell>)>> {
        let mut in_core = vec![false; self.learners.rows()];
        core.iter().for_each(|&item| in_core[item as usize] = true);
        let block = [core, &self.closest(core, &in_core, BLOCK - core.len())].concat();
        let mut places = vec![None; in_core.len()];
        (0..).zip(&block).for_each(|(place, &item)| places[item as usize] = Some(place));

        let mut gram = Mat::from_fn(block.len(), block.len(), |i, j| if i == j { l2 } else { 0.0 });
        let mut own: Vec<usize> = Vec::new();
        for (items, weight) in self.items.iter().zip(self.weights) {
            own.clear();
            own.extend(items.iter().filter_map(|&item| places[item as usize]));
            own.sort_unstable();
            for (first, &column) in own.iter().enumerate() {
                let column = gram.col_as_slice_mut(column);
                own[first..].iter().for_each(|&row| column[row] += weight);
            }
        }
        let inverse = gram.llt(Side::Lower).map_err(Error::wrap)?.inverse();
        let diagonal: Vec<f32> = inverse.diagonal().column_vector().iter().copied().collect();
        let row = |(i, &item): (usize, &u32)| {
            let column = inverse.col_as_slice(i);
            let weight = |j: u32| -column[j as usize] / diagonal[j as usize];
            let sizes = (0..block.len() as u32).map(|j| (j, weight(j).abs()));
            let kept = best(sizes.filter(|&(j, size)| j as usize != i && size > 1e-6), KEEP);
            // No learner weighs more than 1, so this never overstates them.
            let learners = |j: usize| gram[(i.max(j), i.min(j))] as u32;
            let cell = |(j, _)| Cell {
                item: block[j as usize],
                weight: weight(j),
                learners: learners(j as usize),
            };
            (item, kept.into_iter().map(cell).collect())
        };
        Ok(core.iter().enumerate().map(row).collect())
    }
}
