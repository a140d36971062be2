//! Sparse tensors of counts, with TTRKRec's join and simplification.

use candle_core::{Device, Result};

use crate::dataset::signals::Signal;
use crate::ops::{Jagged, Sparse};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Learner,
    Concept,
    Signal(Signal),
}

/// The cells that are not zero. The papers' tensors are Boolean, so their joins and sums are counts.
#[derive(Clone, Debug)]
pub struct SparseTensor {
    /// Each mode and its size.
    pub modes: Vec<(Mode, usize)>,
    /// Each cell's place in every mode, and then its count.
    cells: Vec<u32>,
}

impl SparseTensor {
    pub fn new(modes: Vec<(Mode, usize)>) -> Self {
        Self { modes, cells: Vec::new() }
    }

    /// Adds a cell, which must be within the shape and not there yet.
    pub fn push(&mut self, place: impl IntoIterator<Item = u32>, count: u32) {
        self.cells.extend(place.into_iter().chain([count]));
    }

    /// Each cell's place and count.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = (&[u32], u32)> {
        self.cells
            .chunks(self.modes.len() + 1)
            .map(|cell| (&cell[..self.modes.len()], cell[self.modes.len()]))
    }

    fn cell(&self, index: u32) -> (&[u32], u32) {
        let (place, count) =
            self.cells[index as usize * (self.modes.len() + 1)..].split_at(self.modes.len());
        (place, count[0])
    }

    fn axis(&self, mode: Mode) -> Option<usize> {
        self.modes.iter().position(|own| own.0 == mode)
    }

    /// A cell's place in some axes.
    fn key<'a>(&'a self, index: u32, axes: &'a [usize]) -> impl Iterator<Item = u32> {
        let place = self.cell(index).0;
        axes.iter().map(|&axis| place[axis])
    }

    /// Calls `visit` with the cells of each place in `axes`, in order.
    fn for_groups(&self, axes: &[usize], visit: impl FnMut(&[u32])) {
        self.sorted_by(axes)
            .chunk_by(|&a, &b| self.key(a, axes).eq(self.key(b, axes)))
            .for_each(visit);
    }

    /// A stable sort by each axis in turn, last first.
    fn sorted_by(&self, axes: &[usize]) -> Vec<u32> {
        axes.iter().rev().fold(
            (0..self.cells().len() as u32).collect(),
            |order: Vec<u32>, &axis| {
                let places: Jagged =
                    order.iter().map(|&index| [self.cell(index).0[axis]]).collect();
                places
                    .transposed(self.modes[axis].1)
                    .iter()
                    .flatten()
                    .map(|&i| order[i as usize])
                    .collect()
            },
        )
    }

    /// Definition 1: the products of the cells that agree in the common modes. The result has this
    /// tensor's modes, and then the other's own.
    pub fn join(&self, other: &Self) -> Self {
        let (common, own): (Vec<usize>, Vec<usize>) =
            (0..other.modes.len()).partition(|&axis| self.axis(other.modes[axis].0).is_some());
        let here: Vec<usize> =
            common.iter().filter_map(|&axis| self.axis(other.modes[axis].0)).collect();
        let mut joined = Self::new(
            self.modes.iter().copied().chain(own.iter().map(|&axis| other.modes[axis])).collect(),
        );
        let others = other.sorted_by(&common);
        let mut others = &others[..];
        self.for_groups(&here, |cells| {
            let compare = |index: &&u32| other.key(**index, &common).cmp(self.key(cells[0], &here));
            others = &others[others.iter().take_while(|index| compare(index).is_lt()).count()..];
            for &index in others.iter().take_while(|index| compare(index).is_eq()) {
                for (place, count) in cells.iter().map(|&cell| self.cell(cell)) {
                    joined.push(
                        place.iter().copied().chain(other.key(index, &own)),
                        count * other.cell(index).1,
                    );
                }
            }
        });
        joined
    }

    /// Definition 2: the sum over all but the `kept` modes, which come out in that order.
    pub fn simplify(&self, kept: &[Mode]) -> Self {
        let axes: Vec<usize> = kept.iter().filter_map(|&mode| self.axis(mode)).collect();
        let mut sums = Self::new(axes.iter().map(|&axis| self.modes[axis]).collect());
        self.for_groups(&axes, |cells| {
            sums.push(self.key(cells[0], &axes), cells.iter().map(|&c| self.cell(c).1).sum())
        });
        sums
    }

    /// The unfolding along an axis without its empty columns, and the place of a cell in each of
    /// the others. Columns are in the order of their places.
    pub(super) fn unfold(&self, axis: usize, device: &Device) -> Result<(Sparse, Vec<&[u32]>)> {
        let others: Vec<usize> = (0..self.modes.len()).filter(|&other| other != axis).collect();
        let (mut columns, mut places) = (Jagged::default(), Vec::new());
        self.for_groups(&others, |cells| {
            let cells = cells.iter().map(|&cell| self.cell(cell));
            places.extend(cells.clone().next().map(|cell| cell.0));
            columns.push(
                cells.flat_map(|(place, count)| std::iter::repeat_n(place[axis], count as usize)),
            );
        });
        Ok((Sparse::new(columns, self.modes[axis].1, device)?.transposed(), places))
    }

    pub fn squared_norm(&self) -> f64 {
        self.cells().map(|(_, count)| f64::from(count).powi(2)).sum()
    }
}
