//! HHAOCR: "Attention-Based Hypergraph Neural Network: A Personalized Recommendation".
//!
//! Training folds the hypergraphs into [`Tables`] with a row for each course. A learner's vector is
//! computed from those tables and their history, so a trained model holds no learner and no graph.
//! docs/architecture.md says where and why this departs from the paper.

mod convolutions;
mod encoder;
pub mod hypergraph;
mod relations;

use candle_core::Result;
use serde::{Deserialize, Serialize};

pub use convolutions::{Convolutions, Pool};
pub use encoder::{Encoder, Histories};
pub use relations::{Relation, Relations};

use super::{Named, Proposal, Query, Scorer, Weights};
use crate::dataset::{Step, Trail};
use crate::ops::{Dropout, Matrix, gpu, map_parts};

/// The most recent courses that a learner's vector is computed from.
pub const WINDOW: usize = 50;
/// The most rows of a network's width that a step holds while it is encoded.
const STEP_ROWS: usize = 16;

/// The last [`WINDOW`] steps.
pub fn window(steps: &[Step]) -> &[Step] {
    &steps[steps.len().saturating_sub(WINDOW)..]
}

/// The shape of a network.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Config {
    /// The length of a course's and of a learner's vector.
    pub width: usize,
    /// That of the LSTM's state.
    pub state_width: usize,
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
    pub scorer: Scorer,
}

impl Hhaocr {
    /// `weights` holds the [`Tables`] and the [`Encoder`]'s matrices.
    pub fn new(config: &Config, items: usize, weights: &mut Weights) -> Result<Self> {
        let tables = Tables::stored(config, items, weights)?;
        let scorer = Scorer::new(&tables.vectors, &tables.bias)?;
        Ok(Self { encoder: Encoder::new(config, weights)?, tables, scorer })
    }

    /// The best items (Eq. 15) for each query and its trail, without those in `closed`. An empty
    /// trail gets none. Uses the threads of the current rayon pool, if any.
    pub fn propose(
        &self,
        trails: &[Trail],
        queries: &[Query],
        closed: &[u32],
        top: usize,
    ) -> Result<Vec<Proposal>> {
        let device = self.tables.vectors.device();
        let steps = |&learner: &usize| window(&trails[learner].steps);
        let mut order: Vec<usize> = (0..trails.len()).filter(|i| !steps(i).is_empty()).collect();
        order.sort_by_key(|learner| std::cmp::Reverse(steps(learner).len()));
        // Few enough steps to stay in a core's cache, or enough to fill a GPU.
        let of_step = STEP_ROWS * size_of::<f32>() * self.tables.vectors.columns();
        let most = match device.is_cuda() {
            true => gpu::fitting(1 << 16, of_step + self.scorer.search_bytes(top))?.max(WINDOW),
            false => 1 << 9,
        };
        // In a large batch, each course stands at many steps.
        let Self { tables, encoder, .. } = self;
        let total: usize = order.iter().map(|learner| steps(learner).len()).sum();
        let of_courses = (total > 2 * tables.vectors.rows())
            .then(|| encoder.inputs(&tables.vectors, &mut Dropout::default()))
            .transpose()?;
        let (mut rest, mut groups) = (&order[..], Vec::new());
        while let Some(first) = rest.first() {
            let group;
            (group, rest) = rest.split_at((most / steps(first).len()).min(rest.len()));
            groups.push(group);
        }
        let found = map_parts(&groups, |group| {
            let windows: Vec<&[Step]> = group.iter().map(steps).collect();
            let histories = Histories::at_their_end(&windows, device)?;
            let whole = &mut Dropout::default();
            let vectors = match &of_courses {
                Some(all) => {
                    encoder.forward_from(all.of_steps(&histories)?, tables, &histories, whole)
                }
                None => encoder.forward(tables, &histories, whole),
            }?;
            let excluded = group.iter().map(|&learner| &queries[learner].excluded[..]);
            self.scorer.propose(&vectors, excluded, closed, top)
        })?;
        let mut proposals = vec![Proposal::default(); trails.len()];
        for (&learner, proposal) in order.iter().zip(found.into_iter().flatten()) {
            proposals[learner] = proposal;
        }
        Ok(proposals)
    }
}
