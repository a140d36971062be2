//! Multi-head self-attention within groups of rows.
//!
//! Head h owns the columns h, h + 8, h + 16 and so on. To a learned projection that is as good as
//! consecutive columns, and it puts the eight heads into the eight lanes of a vector, so that short
//! heads need no sums across lanes.

use std::ops::Range;

use candle_core::Result;

use super::cpu::{exp, vectorized};
use super::gpu::{Grid, kernel};
use super::matrix::Output;
use super::{Groups, Matrix, require};

/// Also in `multi_head.cu`.
pub const HEADS: usize = 8;
/// One number for each head.
type Heads = [f32; HEADS];
/// Independent sums that hide the latency of an addition.
const BLOCK: usize = 5;

/// `softmax(q k' / sqrt(d / 8)) v` for each head, where a row sees its whole group. Each row of
/// `qkv` `[n, 3d]` holds a query, a key and a value; the result is `[n, d]`.
pub fn multi_head_attention(qkv: &Matrix, groups: &Groups) -> Result<Matrix> {
    require!(qkv.rows() == groups.rows() && qkv.columns().is_multiple_of(3 * HEADS));
    let (rows, width, longest) = (qkv.rows(), qkv.columns() / 3, groups.longest);
    let sizes = Sizes { depth: width / HEADS, longest };
    let mut y = Output::new((rows, width), qkv.device())?;
    // The weights that each row gives to the members of its group.
    let mut weights = Output::new((rows, longest * HEADS), qkv.device())?;
    let (starts, owners, grid) =
        (groups.device_starts.clone(), groups.owners.clone(), Grid::warps(rows));
    if qkv.is_cuda() {
        kernel!(
            multi_head_forward,
            grid,
            &y,
            &weights,
            qkv,
            &starts,
            &owners,
            longest,
            width,
            rows
        )?;
    } else {
        let qkv = qkv.host()?;
        let (qkv, y, weights) =
            (qkv.as_chunks().0, y.host().as_chunks_mut().0, weights.host().as_chunks_mut().0);
        vectorized(
            #[inline(always)]
            || {
                for group in groups.iter() {
                    sizes.attend(group, qkv, y, weights);
                }
            },
        );
    }
    let (groups, weights) = (groups.clone(), weights.finish()?);
    Ok(y.finish()?.derived([qkv], move |[qkv], dy| {
        let mut dqkv = Output::like(qkv)?;
        if qkv.is_cuda() {
            let dscores = Output::like(&weights)?;
            kernel!(
                multi_head_queries,
                grid,
                &dqkv,
                &dscores,
                &weights,
                qkv,
                dy,
                &starts,
                &owners,
                longest,
                width,
                rows
            )?;
            kernel!(
                multi_head_keys,
                grid,
                &dqkv,
                &dscores,
                &weights,
                qkv,
                dy,
                &starts,
                &owners,
                longest,
                width,
                rows
            )?;
        } else {
            let saved = [qkv.host()?, weights.host()?, dy.host()?];
            let (saved, dqkv) = (
                saved.each_ref().map(|values| values.as_chunks().0),
                dqkv.host().as_chunks_mut().0,
            );
            let dscores = &mut vec![[0.0; HEADS]; longest * longest];
            vectorized(
                #[inline(always)]
                || {
                    for group in groups.iter() {
                        sizes.attend_backward(group, saved, dscores, dqkv);
                    }
                },
            );
        }
        Ok([dqkv.finish()?])
    }))
}

#[derive(Clone, Copy)]
struct Sizes {
    /// The columns of one head.
    depth: usize,
    longest: usize,
}

impl Sizes {
    /// The queries, keys and values of a group, each as a table with a row for each member.
    #[inline(always)]
    fn parts<'a>(self, qkv: &'a [Heads], group: &Range<usize>) -> [Table<'a>; 3] {
        let part = |part| Table::new(&qkv[(3 * group.start + part) * self.depth..], 3 * self.depth);
        [part(0), part(1), part(2)]
    }

    #[inline(always)]
    fn attend(self, group: Range<usize>, qkv: &[Heads], y: &mut [Heads], weights: &mut [Heads]) {
        let (Self { depth, longest }, count) = (self, group.len());
        let [queries, keys, values] = self.parts(qkv, &group);
        let scale = (depth as f32).sqrt().recip();
        for (i, row) in group.enumerate() {
            let weights = &mut weights[row * longest..][..count];
            queries.row(i).times(keys.transposed(), depth, weights);
            let (mut top, mut total) = ([f32::MIN; HEADS], [0.0; HEADS]);
            for scores in weights.iter() {
                top = each(|h| if scores[h] > top[h] { scores[h] } else { top[h] });
            }
            for weight in weights.iter_mut() {
                *weight = each(
                    #[inline(always)]
                    |h| exp((weight[h] - top[h]) * scale),
                );
                total = each(|h| total[h] + weight[h]);
            }
            let share = each(|h| total[h].recip());
            for weight in weights.iter_mut() {
                *weight = each(|h| weight[h] * share[h]);
            }
            Table::new(weights, 0).times(values, count, &mut y[row * depth..][..depth]);
        }
    }

    #[inline(always)]
    fn attend_backward(
        self,
        group: Range<usize>,
        saved: [&[Heads]; 3],
        dscores: &mut [Heads],
        dqkv: &mut [Heads],
    ) {
        let (Self { depth, longest }, [qkv, weights, dy], count) = (self, saved, group.len());
        let [queries, keys, values] = self.parts(qkv, &group);
        let (weights, dy) =
            (&weights[group.start * longest..], Table::new(&dy[group.start * depth..], depth));
        let scale = (depth as f32).sqrt().recip();
        for (i, dscores) in dscores.chunks_mut(count).take(count).enumerate() {
            let (weights, mut mean) = (&weights[i * longest..][..count], [0.0; HEADS]);
            dy.row(i).times(values.transposed(), depth, dscores);
            for (dweight, weight) in dscores.iter().zip(weights) {
                mean = each(|h| dweight[h].mul_add(weight[h], mean[h]));
            }
            for (dscore, weight) in dscores.iter_mut().zip(weights) {
                *dscore = each(|h| scale * weight[h] * (dscore[h] - mean[h]));
            }
        }
        let (dscores, weights) = (Table::new(dscores, count), Table::new(weights, longest));
        for (i, row) in group.enumerate() {
            let dqkv = &mut dqkv[3 * row * depth..][..3 * depth];
            dscores.row(i).times(keys, count, &mut dqkv[..depth]);
            dscores.transposed().row(i).times(queries, count, &mut dqkv[depth..2 * depth]);
            weights.transposed().row(i).times(dy, count, &mut dqkv[2 * depth..]);
        }
    }
}

#[inline(always)]
fn each(value: impl Fn(usize) -> f32) -> Heads {
    let mut heads = [0.0; HEADS];
    for (h, head) in heads.iter_mut().enumerate() {
        *head = value(h);
    }
    heads
}

/// A matrix for each head at once.
#[derive(Clone, Copy)]
struct Table<'a> {
    cells: &'a [Heads],
    row_step: usize,
    column_step: usize,
}

impl<'a> Table<'a> {
    #[inline(always)]
    fn new(cells: &'a [Heads], row_step: usize) -> Self {
        Self { cells, row_step, column_step: 1 }
    }

    #[inline(always)]
    fn transposed(self) -> Self {
        Self { row_step: self.column_step, column_step: self.row_step, ..self }
    }

    #[inline(always)]
    fn row(self, row: usize) -> Self {
        Self { cells: &self.cells[row * self.row_step..], ..self }
    }

    /// `result` = the first row of this, `count` long, times `right`.
    #[inline(always)]
    fn times(self, right: Table, count: usize, result: &mut [Heads]) {
        let (blocks, rest) = result.as_chunks_mut::<BLOCK>();
        for (b, block) in blocks.iter_mut().enumerate() {
            *block = self.times_block(right, count, b * BLOCK);
        }
        for (column, cell) in (blocks.len() * BLOCK..).zip(rest) {
            [*cell] = self.times_block(right, count, column);
        }
    }

    #[inline(always)]
    fn times_block<const N: usize>(self, right: Table, count: usize, first: usize) -> [Heads; N] {
        assert!(count > 0 && (count - 1) * self.column_step < self.cells.len());
        assert!(
            (count - 1) * right.row_step + (first + N - 1) * right.column_step < right.cells.len()
        );
        let mut sums = [[0.0; HEADS]; N];
        for k in 0..count {
            for (n, sum) in sums.iter_mut().enumerate() {
                let place = k * right.row_step + (first + n) * right.column_step;
                // SAFETY: the largest indices were checked above.
                let (a, b) = unsafe {
                    (
                        self.cells.get_unchecked(k * self.column_step),
                        right.cells.get_unchecked(place),
                    )
                };
                *sum = each(|h| a[h].mul_add(b[h], sum[h]));
            }
        }
        sums
    }
}
