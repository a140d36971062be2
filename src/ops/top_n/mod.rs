//! The best items for each query by dot product plus bias, in memory that does not grow with
//! queries times items.

mod cpu;
mod cuda;

use candle_core::{Result, Tensor};

use super::{Mask, Matrix, require};

/// The longest list: a warp's list has to fit in shared memory.
pub const MAX_TOP: usize = 1000;
/// In the place of an item, where fewer qualify than were asked for.
const NO_ITEM: u32 = u32::MAX;

/// Item vectors, prepared once for any number of searches on their device.
pub struct ItemIndex {
    items: usize,
    width: usize,
    prepared: Prepared,
}

enum Prepared {
    Cpu(cpu::Items),
    Cuda(cuda::Items),
}

impl ItemIndex {
    /// `vectors` is `[items, d]` and `bias` is `[items, 1]`, all finite.
    pub fn new(vectors: &Matrix, bias: &Matrix) -> Result<Self> {
        let (items, width) = vectors.shape();
        require!(items > 0 && bias.shape() == (items, 1));
        let prepared = if vectors.is_cuda() {
            Prepared::Cuda(cuda::Items::new(vectors, bias)?)
        } else {
            Prepared::Cpu(cpu::Items::new(vectors, bias)?)
        };
        Ok(Self { items, width, prepared })
    }

    /// The `top` items for each row of `queries`, without those that `skipped` marks for that row
    /// and those in `closed`. Equal scores go by item number.
    pub fn top_n(
        &self,
        queries: &Matrix,
        skipped: &Mask,
        closed: &[u32],
        top: usize,
    ) -> Result<Ranked> {
        require!((1..=MAX_TOP).contains(&top) && queries.columns() == self.width);
        require!(skipped.rows() == queries.rows() && skipped.columns.bound() <= self.items);
        require!(closed.iter().all(|&item| (item as usize) < self.items));
        Ok(Ranked(match &self.prepared {
            Prepared::Cpu(items) => items.top_n(queries, skipped, closed, top)?,
            Prepared::Cuda(items) => items.top_n(queries, skipped, closed, top)?,
        }))
    }
}

/// Lists that are still on their device: `[queries, 2 * top]`, an item and its score's bits in turn.
pub struct Ranked(Tensor);

impl Ranked {
    /// Each query's items and scores, best first.
    pub fn lists(&self) -> Result<Vec<Vec<(u32, f32)>>> {
        let words = self.0.flatten_all()?.to_vec1::<u32>()?;
        let list = |words: &[u32]| {
            let entries = words.chunks(2).take_while(|entry| entry[0] != NO_ITEM);
            entries.map(|entry| (entry[0], f32::from_bits(entry[1]))).collect()
        };
        Ok(words.chunks(self.0.dim(1)?).map(list).collect())
    }
}
