//! Layer normalisation.

use candle_core::Result;

use super::cpu::{dot, for_rows, reduce, row, sum, vectorized};
use super::gpu::{Grid, kernel};
use super::matrix::Output;
use super::rowwise::column_sums;
use super::{Matrix, require};

/// Added to the variance. Also in `layer_norm.cu`.
const EPSILON: f32 = 1e-5;

/// Brings each row of `x` `[n, d]` to mean 0 and variance 1, then applies `gain` and `shift`
/// `[1, d]`.
pub fn layer_norm(x: &Matrix, gain: &Matrix, shift: &Matrix) -> Result<Matrix> {
    let (rows, width) = x.shape();
    require!(gain.shape() == (1, width) && shift.shape() == (1, width));
    let mut y = Output::like(x)?;
    if x.is_cuda() {
        kernel!(layer_norm_forward, Grid::warps(rows), &y, x, gain, shift, width, rows)?;
    } else {
        let (x, gain, shift) = (&*x.host()?, &*gain.host()?, &*shift.host()?);
        for_rows(
            y.host(),
            width,
            #[inline(always)]
            |r, y| {
                standardize(row(x, r, width), y);
                for ((y, gain), shift) in y.iter_mut().zip(gain).zip(shift) {
                    *y = y.mul_add(*gain, *shift);
                }
            },
        );
    }
    Ok(y.finish()?.derived([x, gain, shift], |[x, gain, _], dy| layer_norm_backward(x, gain, dy)))
}

/// Returns one over the standard deviation.
#[inline(always)]
fn standardize(x: &[f32], y: &mut [f32]) -> f32 {
    let mean = sum(x) / x.len() as f32;
    let squares = reduce([x, x], 0.0, |sum, x, _| (x - mean).mul_add(x - mean, sum), |a, b| a + b);
    let scale = 1.0 / (squares / x.len() as f32 + EPSILON).sqrt();
    for (y, x) in y.iter_mut().zip(x) {
        *y = (x - mean) * scale;
    }
    scale
}

fn layer_norm_backward(x: &Matrix, gain: &Matrix, dy: &Matrix) -> Result<[Matrix; 3]> {
    let (rows, width) = x.shape();
    // `by_row` holds each row's share of the gain's gradient.
    let (mut dx, mut by_row) = (Output::like(x)?, Output::like(x)?);
    if x.is_cuda() {
        kernel!(layer_norm_backward, Grid::warps(rows), &dx, &by_row, x, gain, dy, width, rows)?;
    } else {
        let (x, gain, dy) = (&*x.host()?, &gain.host()?[..width], &*dy.host()?);
        let outputs = dx.host().chunks_mut(width).zip(by_row.host().chunks_mut(width));
        vectorized(
            #[inline(always)]
            || {
                for (r, (dx, unit)) in outputs.enumerate() {
                    let (dx, unit, dy) = (&mut dx[..width], &mut unit[..width], row(dy, r, width));
                    let scale = standardize(row(x, r, width), unit);
                    for i in 0..width {
                        dx[i] = dy[i] * gain[i];
                    }
                    let (mean, along) = (sum(dx) / width as f32, dot(dx, unit) / width as f32);
                    for i in 0..width {
                        dx[i] = scale * (dx[i] - mean - along * unit[i]);
                        unit[i] *= dy[i];
                    }
                }
            },
        );
    }
    Ok([dx.finish()?, column_sums(&by_row.finish()?)?, column_sums(dy)?])
}
