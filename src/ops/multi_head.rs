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
/// `softmax(q k' / sqrt(d / 8)) v` for each head, where a row sees its whole group. Each row of
/// `qkv` `[n, 3d]` holds a query, a key and a value; the result is `[n, d]`.
pub fn multi_head_attention(qkv: &Matrix, groups: &Groups) -> Result<Matrix> {
    require!(qkv.rows() == groups.rows() && qkv.columns().is_multiple_of(3 * HEADS));
    let (rows, width, longest) = (qkv.rows(), qkv.columns() / 3, groups.longest);
    let sizes = Sizes { depth: width / HEADS, longest };
    let mut y = Output::new((rows, width), qkv.device())?;
    // The weights that each row gives to the members of its group. Unless a backward pass needs
    // them, groups that take turns share their room.
    let shared = !(qkv.is_cuda() || qkv.learns());
    let mut weights =
        Output::new((if shared { longest } else { rows }, longest * HEADS), qkv.device())?;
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
                    let first = if shared { 0 } else { group.start * longest };
                    sizes.attend(group, qkv, y, &mut weights[first..]);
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
        queries.times(keys.transposed(), [count, depth, count], weights, longest);
        for weights in weights.chunks_mut(longest).take(count) {
            let (weights, mut top, mut total) =
                (&mut weights[..count], [f32::MIN; HEADS], [0.0; HEADS]);
            for scores in weights.iter() {
                top = each(|h| if scores[h] > top[h] { scores[h] } else { top[h] });
            }
            for weight in weights.iter_mut() {
                *weight = each(|h| (weight[h] - top[h]) * scale);
            }
            for weight in weights.as_flattened_mut() {
                *weight = exp(*weight);
            }
            for weight in weights.iter() {
                total = each(|h| total[h] + weight[h]);
            }
            let share = each(|h| total[h].recip());
            for weight in weights {
                *weight = each(|h| weight[h] * share[h]);
            }
        }
        Table::new(weights, longest).times(
            values,
            [count, count, depth],
            &mut y[group.start * depth..],
            depth,
        );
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
        let (weights, scale) = (&weights[group.start * longest..], (depth as f32).sqrt().recip());
        let dy = Table::new(&dy[group.start * depth..], depth);
        dy.times(values.transposed(), [count, depth, count], dscores, count);
        for (dscores, weights) in dscores.chunks_mut(count).zip(weights.chunks(longest)).take(count)
        {
            let mut mean = [0.0; HEADS];
            for (dweight, weight) in dscores.iter().zip(weights) {
                mean = each(|h| dweight[h].mul_add(weight[h], mean[h]));
            }
            for (dscore, weight) in dscores.iter_mut().zip(weights) {
                *dscore = each(|h| scale * weight[h] * (dscore[h] - mean[h]));
            }
        }
        let (dscores, weights) = (Table::new(dscores, count), Table::new(weights, longest));
        let products =
            [(dscores, keys), (dscores.transposed(), queries), (weights.transposed(), dy)];
        for (part, (left, right)) in products.into_iter().enumerate() {
            left.times(
                right,
                [count, count, depth],
                &mut dqkv[(3 * group.start + part) * depth..],
                3 * depth,
            );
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

    /// Writes `self * right` in rows `step` apart. The sizes are the rows, the depth and the columns.
    #[inline(always)]
    fn times(
        self,
        right: Table,
        [rows, depth, columns]: [usize; 3],
        result: &mut [Heads],
        step: usize,
    ) {
        // Tiles of 2 by 5 keep ten sums in registers. The last ones overlap instead of shrinking.
        if rows >= 2 && columns >= 5 {
            self.in_tiles::<2, 5>(right, [rows, depth, columns], result, step);
        } else if rows >= 2 && columns == 4 {
            self.in_tiles::<2, 4>(right, [rows, depth, columns], result, step);
        } else {
            self.in_tiles::<1, 1>(right, [rows, depth, columns], result, step);
        }
    }

    #[inline(always)]
    fn in_tiles<const ROWS: usize, const COLUMNS: usize>(
        self,
        right: Table,
        [rows, depth, columns]: [usize; 3],
        result: &mut [Heads],
        step: usize,
    ) {
        assert!(self.place(rows - 1, depth - 1) < self.cells.len());
        assert!(right.place(depth - 1, columns - 1) < right.cells.len());
        for column in (0..columns).step_by(COLUMNS).map(|column| column.min(columns - COLUMNS)) {
            for row in (0..rows).step_by(ROWS).map(|row| row.min(rows - ROWS)) {
                let mut sums = [[[0.0; HEADS]; COLUMNS]; ROWS];
                for k in 0..depth {
                    for (r, sums) in sums.iter_mut().enumerate() {
                        for (c, sum) in sums.iter_mut().enumerate() {
                            let (a, b) = (self.place(row + r, k), right.place(k, column + c));
                            // SAFETY: the largest places were checked above.
                            let (a, b) = unsafe {
                                (self.cells.get_unchecked(a), right.cells.get_unchecked(b))
                            };
                            *sum = each(|h| a[h].mul_add(b[h], sum[h]));
                        }
                    }
                }
                for (r, sums) in sums.iter().enumerate() {
                    result[(row + r) * step + column..][..COLUMNS].copy_from_slice(sums);
                }
            }
        }
    }

    #[inline(always)]
    fn place(self, row: usize, column: usize) -> usize {
        row * self.row_step + column * self.column_step
    }
}
