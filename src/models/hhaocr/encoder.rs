//! From a history to a learner's vector: the attention and LSTM branch of section 3.1, fused with
//! the hypergraphs whose vertices are learners.

use candle_core::{Device, Result};

use super::hypergraph::activate;
use super::{Config, Tables};
use crate::dataset::Step;
use crate::models::Weights;
use crate::models::layers::Norm;
use crate::ops::Function::Sqrt;
use crate::ops::{
    Dropout, Indices, LstmWeights, Matrix, Packed, add, causal_attention, gather, lstm, map,
    matmul, prefix_sum, scale_rows,
};

/// A batch of histories, and the steps after which a vector is wanted.
pub struct Histories {
    pub packed: Packed,
    items: Indices,
    /// The wanted rows, unless all are.
    wanted: Option<Indices>,
    /// For each wanted row, one over the number of steps so far.
    shares: Matrix,
}

impl Histories {
    /// For a vector after every step. `histories` come longest first, and none is empty.
    pub fn at_every_step(histories: &[&[Step]], device: &Device) -> Result<Self> {
        Self::new(histories, device, |packed| {
            (None, packed.places().map(|(step, _)| step + 1).collect())
        })
    }

    /// For one vector for each history.
    pub fn at_their_end(histories: &[&[Step]], device: &Device) -> Result<Self> {
        Self::new(histories, device, |packed| {
            let ends = packed
                .lengths()
                .iter()
                .enumerate()
                .map(|(s, length)| packed.row(length - 1, s) as u32);
            (Some(ends.collect()), packed.lengths().to_vec())
        })
    }

    fn new(
        histories: &[&[Step]],
        device: &Device,
        rows_and_lengths: impl Fn(&Packed) -> (Option<Vec<u32>>, Vec<usize>),
    ) -> Result<Self> {
        let packed = Packed::new(histories.iter().map(|history| history.len()).collect(), device)?;
        let items = packed.places().map(|(step, s)| histories[s][step].item).collect();
        let (wanted, lengths) = rows_and_lengths(&packed);
        Ok(Self {
            items: Indices::new(items, device)?,
            wanted: wanted.map(|rows| Indices::new(rows, device)).transpose()?,
            shares: Matrix::from_vec(lengths.iter().map(|&n| 1.0 / n as f32).collect(), 1, device)?,
            packed,
        })
    }

    fn select(&self, x: &Matrix) -> Result<Matrix> {
        self.wanted.as_ref().map_or_else(|| Ok(x.clone()), |rows| gather(x, rows))
    }

    /// For each wanted row, the sum of `x` over the history so far.
    fn totals(&self, x: &Matrix) -> Result<Matrix> {
        self.select(&prefix_sum(x, &self.packed)?)
    }
}

/// What some courses bring to a history, wherever they stand in it.
pub struct Inputs {
    /// Their normalised vectors, and their queries, keys and values.
    courses: Matrix,
    qkv: Matrix,
}

impl Inputs {
    /// From those of every course, those of each step.
    pub fn of_steps(&self, histories: &Histories) -> Result<Self> {
        let of_steps = |table| gather(table, &histories.items);
        Ok(Self { courses: of_steps(&self.courses)?, qkv: of_steps(&self.qkv)? })
    }
}

pub struct Encoder {
    input_norm: Norm,
    /// Queries, keys and values: `[d, 3d]`.
    attention: Matrix,
    lstm: LstmWeights,
    /// The fusion concatenates and projects, which is a sum of one projection for each part.
    fuse_lstm: Matrix,
    fuse_mean: Matrix,
    fuse_pool: Option<Matrix>,
    output_norm: Norm,
}

impl Encoder {
    pub fn new(config: &Config, weights: &mut Weights) -> Result<Self> {
        let (d, pooled) = (config.width, config.pools() * config.pool_width());
        let (state, gates) = (config.state_width, config.state_width.saturating_mul(4));
        Ok(Self {
            input_norm: Norm::new("input_norm", d, weights)?,
            attention: weights.linear("attention", (d, 3 * d))?,
            lstm: LstmWeights {
                input: weights.linear("lstm.input", (d, gates))?,
                recurrent: weights.linear("lstm.recurrent", (state, gates))?,
                bias: weights.filled("lstm.bias", (1, gates), 0.0)?,
            },
            fuse_lstm: weights.linear("fuse.lstm", (state, d))?,
            fuse_mean: weights.linear("fuse.mean", (d, d))?,
            fuse_pool: (pooled > 0)
                .then(|| weights.linear("fuse.pool", (pooled, d)))
                .transpose()?,
            output_norm: Norm::new("output_norm", d, weights)?,
        })
    }

    pub fn inputs(&self, vectors: &Matrix, dropout: &mut Dropout) -> Result<Inputs> {
        let courses = dropout.apply(&self.input_norm.forward(vectors)?)?;
        Ok(Inputs { qkv: matmul(&courses, &self.attention)?, courses })
    }

    /// `e_s` of Eq. 15 for each wanted step: `[wanted, d]`.
    pub fn forward(
        &self,
        tables: &Tables,
        histories: &Histories,
        dropout: &mut Dropout,
    ) -> Result<Matrix> {
        let inputs = self.inputs(&gather(&tables.vectors, &histories.items)?, dropout)?;
        self.forward_from(inputs, tables, histories, dropout)
    }

    /// As [`Self::forward`], given the inputs of each step.
    pub fn forward_from(
        &self,
        Inputs { courses, qkv }: Inputs,
        tables: &Tables,
        histories: &Histories,
        dropout: &mut Dropout,
    ) -> Result<Matrix> {
        let Histories { packed, items, shares, .. } = histories;
        let attended = add(&courses, &dropout.apply(&causal_attention(&qkv, packed)?)?)?;
        drop(qkv);
        let states = histories.select(&lstm(&attended, &self.lstm, packed)?)?;
        let mean = scale_rows(&histories.totals(&courses)?, shares)?;
        let mut fused = add(&matmul(&states, &self.fuse_lstm)?, &matmul(&mean, &self.fuse_mean)?)?;
        if let (Some(pool), Some(projection)) = (&tables.pool, &self.fuse_pool) {
            // The last step of Eq. 8-10, with a row for each learner and hypergraph.
            let total = |table: &Matrix| {
                histories
                    .totals(&gather(table, items)?)?
                    .reshape(table.columns() / pool.weights.columns())
            };
            let root_degrees = map(&total(&pool.degrees)?, Sqrt)?;
            let learners = activate(&total(&pool.values)?, &total(&pool.weights)?, &root_degrees)?;
            fused = add(&fused, &matmul(&learners.reshape(pool.values.columns())?, projection)?)?;
        }
        self.output_norm.forward(&add(&histories.select(&attended)?, &dropout.apply(&fused)?)?)
    }
}
