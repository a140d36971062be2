//! Tensor cores score everything in half precision, whose error has a known bound. Only the items
//! that could be in a list within that bound are scored again in `f32`, so the lists are exact.

use candle_core::{DType, Result, Tensor};

use crate::ops::gpu::{Gemm, Grid, gemm, kernel, scratch};
use crate::ops::{Indices, Mask, Matrix, row_dot};

/// The most rough scores held at once: 256 MB.
const ROUGH_SCORES: usize = 1 << 27;
/// Rough scores that a lane reads at once, and so the multiple that rows are padded to.
const VECTOR: usize = 8;

pub(super) struct Items {
    vectors: Matrix,
    bias: Matrix,
    /// Each vector followed by its bias, all scaled so that the longest has length 1.
    halves: Tensor,
}

impl Items {
    pub fn new(vectors: &Matrix, bias: &Matrix) -> Result<Self> {
        let (vectors, bias) = (vectors.constant(), bias.constant());
        let (items, width) = vectors.shape();
        let squares = row_dot(&vectors, &vectors)?.to_vec()?.into_iter().zip(bias.to_vec()?);
        let longest =
            squares.fold(1e-30_f32, |most, (square, bias)| most.max(square + bias * bias));
        let (rows, padded) = (items.next_multiple_of(VECTOR), (width + 1).next_multiple_of(VECTOR));
        let halves = Tensor::zeros((rows, padded), DType::F16, vectors.device())?;
        let scale = longest.sqrt().recip();
        kernel!(
            halve_items,
            Grid::warps(items),
            &halves,
            &vectors,
            &bias,
            scale,
            width,
            padded,
            items
        )?;
        Ok(Self { vectors, bias, halves })
    }

    pub fn top_n(
        &self,
        queries: &Matrix,
        skipped: &Mask,
        closed: &[u32],
        top: usize,
    ) -> Result<Tensor> {
        let Self { vectors, bias, halves } = self;
        let ((rows, width), device) = (queries.shape(), queries.device());
        let (stride, padded) = halves.dims2()?;
        let closed = Indices::new(closed.to_vec(), device)?;
        let lists = scratch((rows, 2 * top), DType::U32, device)?;
        let most = (ROUGH_SCORES / stride.max(padded)).max(1);
        let block = rows.div_ceil(rows.div_ceil(most).max(1)).max(1);
        for first in (0..rows).step_by(block) {
            let count = block.min(rows - first);
            let (queries, lists) =
                (queries.tensor().narrow(0, first, count)?, lists.narrow(0, first, count)?);
            let starts = skipped.starts.tensor().narrow(0, first, count + 1)?;
            let left = scratch((count, padded), DType::F16, device)?;
            kernel!(halve_queries, Grid::warps(count), &left, &queries, width, padded, count)?;
            let rough = scratch((count, stride), DType::F16, device)?;
            gemm(&Gemm { left: (&left, false), right: (halves, true), result: (&rough).into() })?;
            // Long rows come few to a block, so several warps share each.
            let warps = (stride / 8192).clamp(1, 8);
            let grid = Grid { blocks: count, threads: 32 * warps, shared_bytes: 8 * top };
            kernel!(
                select_top,
                grid,
                &lists,
                &rough,
                &queries,
                vectors,
                bias,
                &starts,
                &skipped.columns,
                &closed,
                closed.len(),
                vectors.rows(),
                stride,
                width,
                top,
            )?;
        }
        Ok(lists)
    }
}
