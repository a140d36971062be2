//! Ops between the rows of a matrix and one number for each row or column.

use candle_core::Result;

use super::cpu::{add_scaled, dot, for_rows, row, vectorized};
use super::gpu::{Grid, kernel};
use super::matrix::Output;
use super::{Matrix, require};

/// Multiplies each row of `x` `[n, d]` by its entry in `factors` `[n, 1]`.
pub fn scale_rows(x: &Matrix, factors: &Matrix) -> Result<Matrix> {
    require!(factors.shape() == (x.rows(), 1));
    let width = x.columns();
    let mut y = Output::like(x)?;
    if x.is_cuda() {
        kernel!(scale_rows, Grid::threads(x.len()), &y, x, factors, width, x.len())?;
    } else {
        let (x, factors) = (&*x.host()?, &*factors.host()?);
        for_rows(
            y.host(),
            width,
            #[inline(always)]
            |r, y| add_scaled(y, factors[r], row(x, r, width)),
        );
    }
    if !factors.learns() {
        let factors = factors.clone();
        return Ok(y.finish()?.derived([x], move |_, dy| Ok([scale_rows(dy, &factors)?])));
    }
    Ok(y.finish()?
        .derived([x, factors], |[x, factors], dy| Ok([scale_rows(dy, factors)?, row_dot(dy, x)?])))
}

/// The dot product of each row of `a` with the same row of `b`: `[n, 1]`.
pub fn row_dot(a: &Matrix, b: &Matrix) -> Result<Matrix> {
    require!(a.shape() == b.shape());
    let (rows, width) = a.shape();
    let mut y = Output::new((rows, 1), a.device())?;
    if a.is_cuda() {
        kernel!(row_dot, Grid::warps(rows), &y, a, b, width, rows)?;
    } else {
        let (a, b) = (&*a.host()?, &*b.host()?);
        for_rows(
            y.host(),
            1,
            #[inline(always)]
            |r, y| y[0] = dot(row(a, r, width), row(b, r, width)),
        );
    }
    Ok(y.finish()?.derived([a, b], |[a, b], dy| Ok([scale_rows(b, dy)?, scale_rows(a, dy)?])))
}

/// Adds `bias` `[1, d]` to each row of `x` `[n, d]`.
pub fn add_to_rows(x: &Matrix, bias: &Matrix) -> Result<Matrix> {
    let width = x.columns();
    require!(bias.shape() == (1, width));
    let mut y = Output::like(x)?;
    if x.is_cuda() {
        kernel!(add_to_rows, Grid::threads(x.len()), &y, x, bias, width, x.len())?;
    } else {
        let (x, bias) = (&*x.host()?, &*bias.host()?);
        for_rows(
            y.host(),
            width,
            #[inline(always)]
            |r, y| y.iter_mut().zip(row(x, r, width)).zip(bias).for_each(|((y, x), b)| *y = x + b),
        );
    }
    Ok(y.finish()?.derived([x, bias], |_, dy| Ok([dy.clone(), column_sums(dy)?])))
}

/// The sum of the rows, `[1, d]`: the gradient of a bias.
pub(super) fn column_sums(x: &Matrix) -> Result<Matrix> {
    let (rows, width) = x.shape();
    let mut y = Output::new((1, width), x.device())?;
    if x.is_cuda() {
        kernel!(column_sums, Grid::blocks(width.div_ceil(32), 1024), &y, x, width, rows)?;
    } else {
        let (x, y) = (&*x.host()?, y.host());
        vectorized(
            #[inline(always)]
            || {
                for x in x.chunks(width) {
                    add_scaled(y, 1.0, x);
                }
            },
        );
    }
    y.finish()
}

/// The dot product of `vector` with each of these rows of a `table` on the CPU.
pub fn dots_with_rows(vector: &[f32], table: &Matrix, rows: &[u32]) -> Result<Vec<f32>> {
    require!(vector.len() == table.columns() && rows.iter().all(|&r| (r as usize) < table.rows()));
    let (table, mut dots) = (&*table.host()?, vec![0.0; rows.len()]);
    super::cpu::vectorized(
        #[inline(always)]
        || {
            for (y, &r) in dots.iter_mut().zip(rows) {
                *y = dot(vector, row(table, r as usize, vector.len()));
            }
        },
    );
    Ok(dots)
}
