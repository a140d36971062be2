//! Dense matrix products.

use candle_core::Result;

use super::cpu::for_chunks;
use super::gpu::{Gemm, gemm};
use super::matrix::Output;
use super::panels::{TILE_ROWS, View};
use super::{Matrix, require};

/// Rows of the left side that stay in the second-level cache while the panels pass by.
pub(super) const ROW_BLOCK: usize = 16 * TILE_ROWS;

/// How an operand is read.
#[derive(Clone, Copy)]
pub(super) enum Operand<'a> {
    Plain(&'a Matrix),
    Transposed(&'a Matrix),
}
use Operand::{Plain, Transposed};

impl<'a> Operand<'a> {
    fn parts(self) -> (&'a Matrix, bool, (usize, usize)) {
        match self {
            Plain(matrix) => (matrix, false, matrix.shape()),
            Transposed(matrix) => (matrix, true, (matrix.columns(), matrix.rows())),
        }
    }
}

/// `x * weights`.
pub fn matmul(x: &Matrix, weights: &Matrix) -> Result<Matrix> {
    Ok(product(Plain(x), Plain(weights))?.finish()?.derived([x, weights], |[x, weights], dy| {
        let dx = product(Plain(dy), Transposed(weights))?.finish()?;
        Ok([dx, product(Transposed(x), Plain(dy))?.finish()?])
    }))
}

/// `a' * b`, as a constant.
pub fn transposed_product(a: &Matrix, b: &Matrix) -> Result<Matrix> {
    product(Transposed(a), Plain(b))?.finish()
}

pub(super) fn product(left: Operand, right: Operand) -> Result<Output> {
    let (a, a_transposed, (rows, depth)) = left.parts();
    let (b, b_transposed, (b_rows, columns)) = right.parts();
    require!(depth == b_rows);
    if rows * depth * columns == 0 {
        return Output::zeros((rows, columns), a.device());
    }
    let mut y = Output::new((rows, columns), a.device())?;
    if a.is_cuda() {
        let (left, right) = ((a.tensor(), a_transposed), (b.tensor(), b_transposed));
        gemm(&Gemm { left, right, result: (&y).into() })?;
        return Ok(y);
    }
    let (values, right) = (a.host()?, b.panels(b_transposed)?);
    let left = View::new(&values, a.columns()).turned(a_transposed);
    for_chunks(y.host(), ROW_BLOCK * columns, |block, y| {
        right.add_product(left.rows_from(block * ROW_BLOCK, ROW_BLOCK), y);
    });
    Ok(y)
}
