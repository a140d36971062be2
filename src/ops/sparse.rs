//! Sparse matrices of ones, and their product with a dense matrix.

use candle_core::{Device, Result};
use serde::{Deserialize, Serialize};

use super::cpu::{add_scaled, for_rows, row};
use super::gpu::{Grid, kernel};
use super::matrix::Output;
use super::{Indices, Matrix, require};

/// Lists, stored end to end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Jagged<T = u32> {
    starts: Vec<u32>,
    values: Vec<T>,
}

impl<T> Default for Jagged<T> {
    fn default() -> Self {
        Self { starts: vec![0], values: Vec::new() }
    }
}

impl<T> Jagged<T> {
    pub fn push(&mut self, list: impl IntoIterator<Item = T>) {
        self.values.extend(list);
        self.starts.push(self.values.len() as u32);
    }

    pub fn rows(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn row(&self, index: usize) -> &[T] {
        &self.values[self.starts[index] as usize..self.starts[index + 1] as usize]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[T]> {
        (0..self.rows()).map(|index| self.row(index))
    }
}

impl Jagged {
    /// One more than the largest number in any list.
    pub fn bound(&self) -> usize {
        self.values.iter().max().map_or(0, |&largest| largest as usize + 1)
    }

    /// For each number below `columns`, the lists that hold it.
    pub fn transposed(&self, columns: usize) -> Self {
        let mut starts = vec![0; columns + 1];
        for &value in &self.values {
            starts[value as usize + 1] += 1;
        }
        for column in 0..columns {
            starts[column + 1] += starts[column];
        }
        let (mut next, mut values) = (starts.clone(), vec![0; self.values.len()]);
        for (index, list) in self.iter().enumerate() {
            for &value in list {
                values[next[value as usize] as usize] = index as u32;
                next[value as usize] += 1;
            }
        }
        Self { starts, values }
    }
}

impl<L: IntoIterator> FromIterator<L> for Jagged<L::Item> {
    fn from_iter<I: IntoIterator<Item = L>>(lists: I) -> Self {
        let mut jagged = Self::default();
        lists.into_iter().for_each(|list| jagged.push(list));
        jagged
    }
}

/// The marked columns of each row, on a device.
#[derive(Clone)]
pub struct Mask {
    pub(super) starts: Indices,
    pub(super) columns: Indices,
}

impl Mask {
    pub fn new(lists: Jagged, device: &Device) -> Result<Self> {
        let starts = Indices::new(lists.starts, device)?;
        Ok(Self { starts, columns: Indices::new(lists.values, device)? })
    }

    pub(super) fn rows(&self) -> usize {
        self.starts.len() - 1
    }
}

/// The columns of one row, from a [`Mask`]'s two arrays.
#[inline(always)]
pub(super) fn marked<'a>(starts: &[u32], columns: &'a [u32], row: usize) -> &'a [u32] {
    &columns[starts[row] as usize..starts[row + 1] as usize]
}

/// A matrix whose entry is the number of times that its row names its column. It is kept by rows
/// and by columns, so neither the product nor its gradient needs atomic additions.
#[derive(Clone)]
pub struct Sparse {
    by_row: Mask,
    by_column: Mask,
}

impl Sparse {
    pub fn new(rows: Jagged, columns: usize, device: &Device) -> Result<Self> {
        require!(rows.bound() <= columns);
        let by_column = Mask::new(rows.transposed(columns), device)?;
        Ok(Self { by_row: Mask::new(rows, device)?, by_column })
    }

    pub fn transposed(&self) -> Self {
        Self { by_row: self.by_column.clone(), by_column: self.by_row.clone() }
    }

    pub fn columns(&self) -> usize {
        self.by_column.rows()
    }
}

/// `a * x`.
pub fn sparse_product(a: &Sparse, x: &Matrix) -> Result<Matrix> {
    require!(a.columns() == x.rows());
    let Mask { starts, columns } = &a.by_row;
    let (rows, width) = (a.by_row.rows(), x.columns());
    let mut y = Output::new((rows, width), x.device())?;
    if x.is_cuda() {
        kernel!(sparse_product, Grid::blocks(rows, 256), &y, starts, columns, x, width)?;
    } else {
        let (starts, columns, x) = (&*starts.host()?, &*columns.host()?, &*x.host()?);
        for_rows(
            y.host(),
            width,
            #[inline(always)]
            |r, y| sum_rows(y, marked(starts, columns, r), x),
        );
    }
    let transposed = a.transposed();
    Ok(y.finish()?.derived([x], move |_, dy| Ok([sparse_product(&transposed, dy)?])))
}

#[inline(always)]
fn sum_rows(y: &mut [f32], rows: &[u32], x: &[f32]) {
    if let [y] = y {
        *y = rows.iter().map(|&r| x[r as usize]).sum();
        return;
    }
    let width = y.len();
    let of = |r: u32| row(x, r as usize, width);
    // Four rows at a time keep four cache misses in flight.
    let (fours, rest) = rows.as_chunks::<4>();
    for four in fours {
        let (a, b, c, d) = (of(four[0]), of(four[1]), of(four[2]), of(four[3]));
        for i in 0..width {
            y[i] += (a[i] + b[i]) + (c[i] + d[i]);
        }
    }
    for &r in rest {
        add_scaled(y, 1.0, of(r));
    }
}
