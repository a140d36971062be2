//! HHAOCR: "Attention-Based Hypergraph Neural Network: A Personalized Recommendation".
//!
//! Training folds the hypergraphs into [`Tables`] with a row for each course. A learner's vector is
//! computed from those tables and their history, so a trained model holds no learner and no graph.
//! docs/hhaocr.md says where and why this departs from the paper.

mod convolutions;
mod encoder;
pub mod hypergraph;
mod relations;

use candle_core::{Device, Result};
use serde::{Deserialize, Serialize};

pub use convolutions::{Convolutions, Pool};
pub use encoder::{Encoder, Histories};
pub use relations::{Relation, Relations};

use super::{Named, Weights};
use crate::dataset::{History, Step};
use crate::ops::{Dropout, ItemIndex, Jagged, Mask, Matrix};

/// The most recent courses that a learner's vector is computed from.
pub const WINDOW: usize = 50;

/// The last [`WINDOW`] steps.
pub fn window(steps: &[Step]) -> &[Step] {
    &steps[steps.len().saturating_sub(WINDOW)..]
}

/// The shape of a network.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Config {
    /// The length of a course's and of a learner's vector.
    pub width: usize,
    /// The hypergraphs that the data has.
    pub relations: Vec<Relation>,
}

impl Config {
    /// The width of each hypergraph whose vertices are learners.
    fn pool_width(&self) -> usize {
        self.width.div_ceil(4)
    }

    /// How many of those there are.
    fn pools(&self) -> usize {
        self.relations.iter().filter(|relation| relation.has_learner_vertices()).count()
    }
}

/// What the network knows of each course.
pub struct Tables {
    /// `[courses, d]`: the embedding plus the convolutions whose vertices are courses.
    pub vectors: Matrix,
    /// `[courses, 1]`
    pub bias: Matrix,
    pub pool: Option<Pool>,
}

impl Tables {
    const NAMES: [&str; 5] = ["vectors", "bias", "pool.values", "pool.weights", "pool.degrees"];

    pub fn into_named(self) -> Named {
        let pool = self.pool.into_iter().flat_map(|pool| [pool.values, pool.weights, pool.degrees]);
        Self::NAMES
            .map(String::from)
            .into_iter()
            .zip([self.vectors, self.bias].into_iter().chain(pool))
            .collect()
    }

    fn stored(config: &Config, items: usize, stored: &mut Weights) -> Result<Self> {
        let [vectors, bias, values, weights, degrees] = Self::NAMES;
        let mut get = |name, columns| stored.filled(name, (items, columns), 0.0);
        let pool = match config.pools() {
            0 => None,
            pools => Some(Pool {
                values: get(values, pools.saturating_mul(config.pool_width()))?,
                weights: get(weights, pools)?,
                degrees: get(degrees, pools)?,
            }),
        };
        Ok(Self { vectors: get(vectors, config.width)?, bias: get(bias, 1)?, pool })
    }
}

/// A trained network, resident on one device.
pub struct Hhaocr {
    tables: Tables,
    encoder: Encoder,
    index: ItemIndex,
}

impl Hhaocr {
    /// `matrices` holds the [`Tables`] and the [`Encoder`]'s weights.
    pub fn new(config: &Config, items: usize, matrices: &Named, device: &Device) -> Result<Self> {
        let mut weights = Weights::stored(matrices, device);
        let tables = Tables::stored(config, items, &mut weights)?;
        let index = ItemIndex::new(&tables.vectors, &tables.bias)?;
        Ok(Self { encoder: Encoder::new(config, &mut weights)?, tables, index })
    }

    /// Each learner's best items with their scores (Eq. 15), without those in `closed`. Uses the
    /// threads of the current rayon pool, if any.
    pub fn top_n(
        &self,
        learners: &[History],
        closed: &[u32],
        top: usize,
    ) -> Result<Vec<Vec<(u32, f32)>>> {
        let device = self.tables.vectors.device();
        let length = |&learner: &usize| window(&learners[learner].steps).len();
        let mut order: Vec<usize> = (0..learners.len()).collect();
        order.sort_by_key(|learner| std::cmp::Reverse(length(learner)));
        let (known, new) = order.split_at(order.partition_point(|learner| length(learner) > 0));
        // Few enough steps to stay in a core's cache, or enough to fill a GPU.
        let steps = if device.is_cuda() { 1 << 16 } else { 1 << 9 };
        let mut groups = Vec::new();
        for mut rest in [known, new] {
            while let Some(first) = rest.first() {
                let group;
                (group, rest) = rest.split_at((steps / length(first).max(1)).min(rest.len()));
                groups.push(group);
            }
        }
        let ranked = crate::ops::map_parts(&groups, |group| {
            let windows: Vec<&[Step]> =
                group.iter().map(|&learner| window(&learners[learner].steps)).collect();
            let queries = if windows[0].is_empty() {
                // Without a history the bias decides, which follows popularity.
                Matrix::zeros((group.len(), self.tables.vectors.columns()), device)?
            } else {
                let histories = Histories::at_their_end(&windows, device)?;
                self.encoder.forward(&self.tables, &histories, &mut Dropout::default())?
            };
            let excluded: Jagged =
                group.iter().map(|&learner| learners[learner].excluded.iter().copied()).collect();
            self.index.top_n(&queries, &Mask::new(excluded, device)?, closed, top)?.lists()
        })?;
        let mut lists = vec![Vec::new(); learners.len()];
        for (&learner, list) in order.iter().zip(ranked.into_iter().flatten()) {
            lists[learner] = list;
        }
        Ok(lists)
    }
}
