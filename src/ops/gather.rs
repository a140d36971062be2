//! Row look-ups and their gradient.

use candle_core::{Device, Result, Tensor};

use super::autograd::Gradient;
use super::cpu::{add_scaled, for_rows, row, row_mut, vectorized};
use super::gpu::{Grid, kernel};
use super::matrix::{Host, Output};
use super::{Matrix, require};

/// Row numbers on a device. Their range is known on the host, because an index out of range in a
/// kernel would ruin the process's CUDA context.
#[derive(Clone)]
pub struct Indices {
    values: Tensor,
    /// One more than the largest.
    bound: usize,
}

impl Indices {
    pub fn new(values: Vec<u32>, device: &Device) -> Result<Self> {
        let bound = values.iter().max().map_or(0, |&largest| largest as usize + 1);
        let count = values.len();
        Ok(Self { values: Tensor::from_vec(values, count, device)?, bound })
    }

    pub(super) fn len(&self) -> usize {
        self.values.elem_count()
    }

    pub(super) fn bound(&self) -> usize {
        self.bound
    }

    pub(super) fn tensor(&self) -> &Tensor {
        &self.values
    }

    pub(super) fn host(&self) -> Result<Host<'_, u32>> {
        Host::of(&self.values)
    }
}

/// The named rows of `table`, in order.
pub fn gather(table: &Matrix, rows: &Indices) -> Result<Matrix> {
    require!(rows.bound() <= table.rows());
    let width = table.columns();
    let mut y = Output::new((rows.len(), width), table.device())?;
    if table.is_cuda() {
        let count = rows.len() * width;
        kernel!(gather, Grid::threads(count), &y, table, rows, width, count)?;
    } else {
        let (table, rows) = (&*table.host()?, &*rows.host()?);
        for_rows(y.host(), width, |r, y| y.copy_from_slice(row(table, rows[r] as usize, width)));
    }
    let rows = rows.clone();
    Ok(y.finish()?.derived([table], move |_, dy| Ok([Gradient::Rows(rows.clone(), dy.clone())])))
}

/// The rows of all the parts, in order, as a constant.
pub fn stack(parts: &[Matrix]) -> Result<Matrix> {
    require!(!parts.is_empty() && parts.iter().all(|part| part.columns() == parts[0].columns()));
    let shape = (parts.iter().map(Matrix::rows).sum(), parts[0].columns());
    let (mut y, mut first) = (Output::new(shape, parts[0].device())?, 0);
    for part in parts {
        if part.is_cuda() {
            kernel!(place, Grid::threads(part.len()), &y, part, first, part.len())?;
        } else {
            y.host()[first..][..part.len()].copy_from_slice(&part.host()?);
        }
        first += part.len();
    }
    y.finish()
}

/// Adds each row of `values` to its named row of `sum`, which has the gathered table's shape.
pub(super) fn scatter_add(sum: &mut Output, rows: &Indices, values: &Matrix) -> Result<()> {
    let (width, count) = (values.columns(), values.len());
    if values.is_cuda() {
        return kernel!(scatter_add, Grid::threads(count), &*sum, values, rows, width, count);
    }
    let (sum, rows, values) = (sum.host(), &*rows.host()?, &*values.host()?);
    vectorized(
        #[inline(always)]
        || {
            for (&r, values) in rows.iter().zip(values.chunks(width)) {
                add_scaled(row_mut(sum, r as usize, width), 1.0, values);
            }
        },
    );
    Ok(())
}
