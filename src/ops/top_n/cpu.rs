//! Scores are compared with each list's last place while still in registers, and never stored.

use candle_core::{Device, Result, Tensor};
use pulp::{Arch, Simd, WithSimd};

use super::NO_ITEM;
use crate::ops::cpu::for_chunks;
use crate::ops::panels::{Panels, TILE_ROWS, View, WIDEST_PANEL, for_tile_height, multiply_tile};
use crate::ops::product::ROW_BLOCK;
use crate::ops::sparse::marked;
use crate::ops::{Mask, Matrix};

pub(super) struct Items {
    vectors: Panels,
    /// Padded to whole panels with minus infinity.
    bias: Vec<f32>,
}

impl Items {
    pub fn new(vectors: &Matrix, bias: &Matrix) -> Result<Self> {
        let mut bias = bias.to_vec()?;
        bias.resize(bias.len().next_multiple_of(WIDEST_PANEL), f32::NEG_INFINITY);
        let vectors = Panels::new(View::new(&vectors.host()?, vectors.columns()).transposed());
        Ok(Self { vectors, bias })
    }

    pub fn top_n(
        &self,
        queries: &Matrix,
        skipped: &Mask,
        closed: &[u32],
        top: usize,
    ) -> Result<Tensor> {
        let mut bias = self.bias.clone();
        for &item in closed {
            bias[item as usize] = f32::NEG_INFINITY;
        }
        let values = queries.host()?;
        let all = View::new(&values, queries.columns());
        let (starts, columns) = (&*skipped.starts.host()?, &*skipped.columns.host()?);
        let mut entries = vec![[NO_ITEM, f32::NEG_INFINITY.to_bits()]; all.rows * top];
        for_chunks(&mut entries, ROW_BLOCK * top, |block, entries| {
            let first = block * ROW_BLOCK;
            let lists = entries.chunks_mut(top).zip(first..).map(|(entries, row)| {
                let mut skipped = marked(starts, columns, row).to_vec();
                skipped.sort_unstable_by(|a, b| b.cmp(a));
                List { entries, skipped, bar: f32::NEG_INFINITY }
            });
            let (queries, lists) = (all.rows_from(first, ROW_BLOCK), lists.collect());
            Arch::new().dispatch(Search { queries, vectors: &self.vectors, bias: &bias, lists });
        });
        Tensor::from_vec(entries.into_flattened(), (all.rows, 2 * top), &Device::Cpu)
    }
}

struct List<'a> {
    entries: &'a mut [[u32; 2]],
    /// Those not yet passed, largest first.
    skipped: Vec<u32>,
    /// The score in the last place.
    bar: f32,
}

impl List<'_> {
    /// Items must come in rising order.
    #[inline(always)]
    fn offer(&mut self, item: u32, score: f32) {
        while self.skipped.pop_if(|skipped| *skipped < item).is_some() {}
        if score <= self.bar || self.skipped.last() == Some(&item) {
            return;
        }
        let last = self.entries.len() - 1;
        let mut place = last;
        while place > 0 && f32::from_bits(self.entries[place - 1][1]) < score {
            self.entries[place] = self.entries[place - 1];
            place -= 1;
        }
        self.entries[place] = [item, score.to_bits()];
        self.bar = f32::from_bits(self.entries[last][1]);
    }
}

struct Search<'a> {
    queries: View<'a>,
    vectors: &'a Panels,
    bias: &'a [f32],
    lists: Vec<List<'a>>,
}

impl WithSimd for Search<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let biases: &[[S::f32s; 2]] = bytemuck::cast_slice(self.bias);
        for (p, (panel, &bias)) in self.vectors.iter::<S>().zip(biases).enumerate() {
            let first = (p * 2 * S::F32_LANES) as u32;
            for (t, lists) in self.lists.chunks_mut(TILE_ROWS).enumerate() {
                let queries = self.queries.rows_from(t * TILE_ROWS, TILE_ROWS);
                for_tile_height!(
                    lists.len(),
                    search_tile::<S>(simd, queries, panel, bias, first, lists)
                );
            }
        }
    }
}

#[inline(always)]
fn search_tile<S: Simd, const ROWS: usize>(
    simd: S,
    queries: View,
    panel: &[[S::f32s; 2]],
    bias: [S::f32s; 2],
    first_item: u32,
    lists: &mut [List],
) {
    let mut scores = [bias; ROWS];
    multiply_tile(simd, queries, panel, &mut scores);
    for (scores, list) in scores.iter().zip(lists) {
        let scores: &[f32] = bytemuck::cast_slice(scores);
        let mut better = 0_u32;
        for (lane, &score) in scores.iter().enumerate() {
            better |= u32::from(score > list.bar) << lane;
        }
        while better != 0 {
            let lane = better.trailing_zeros();
            list.offer(first_item + lane, scores[lane as usize]);
            better &= better - 1;
        }
    }
}
