//! The normaliser of a softmax over items: the costly half of the softmax loss.

use candle_core::Result;

use super::cpu::{add_scaled, softmax, vectorized};
use super::gpu::{Grid, kernel};
use super::matrix::Output;
use super::product::Operand::{Plain, Transposed};
use super::product::product;
use super::sparse::marked;
use super::{Mask, Matrix, require, scale_rows};

/// For each row of `queries` `[n, d]`, `ln Σ exp(query · item + bias)` over the rows of `items`
/// `[m, d]` that `skipped` does not mark for it. `bias` is `[m, 1]` and the result `[n, 1]`.
/// An empty sum gives -1e30 and no gradient.
pub fn log_sum_exp(
    queries: &Matrix,
    items: &Matrix,
    bias: &Matrix,
    skipped: &Mask,
) -> Result<Matrix> {
    let (rows, count) = (queries.rows(), items.rows());
    require!(count > 0 && bias.shape() == (count, 1));
    require!(skipped.rows() == rows && skipped.columns.bound() <= count);
    let mut shares = product(Plain(queries), Transposed(items))?;
    let mut y = Output::new((rows, 1), queries.device())?;
    let Mask { starts, columns } = skipped;
    if queries.is_cuda() {
        kernel!(log_sum_exp, Grid::warps(rows), &y, &shares, bias, starts, columns, count, rows)?;
    } else {
        let (bias, starts, columns) = (&*bias.host()?, &*starts.host()?, &*columns.host()?);
        let outputs = y.host().iter_mut().zip(shares.host().chunks_mut(count));
        vectorized(
            #[inline(always)]
            || {
                for (r, (y, scores)) in outputs.enumerate() {
                    add_scaled(scores, 1.0, bias);
                    for &column in marked(starts, columns, r) {
                        scores[column as usize] = f32::NEG_INFINITY;
                    }
                    *y = softmax(scores);
                }
            },
        );
    }
    let shares = shares.finish()?;
    // `dy` scales the narrow operands, which spares a pass over the wide `shares`.
    Ok(y.finish()?.derived([queries, items, bias], move |[queries, items, _], dy| {
        Ok([
            scale_rows(&product(Plain(&shares), Plain(items))?.finish()?, dy)?,
            product(Transposed(&shares), Plain(&scale_rows(queries, dy)?))?.finish()?,
            product(Transposed(&shares), Plain(dy))?.finish()?,
        ])
    }))
}
