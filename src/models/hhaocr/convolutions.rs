//! The convolutions of Eq. 7-11, folded into tables with a row for each course.

use candle_core::Result;

use super::hypergraph::{Layer, attend};
use super::relations::Graphs;
use super::{Config, Relation};
use crate::models::Weights;
use crate::ops::{Jagged, Matrix, Sparse, add, matmul, scale_rows, sparse_product};

/// Eq. 8-10 up to their last step, a sum over a learner's hyperedges. Each course holds its part of
/// that sum, so any history can finish it. The hypergraphs lie side by side in each matrix.
#[derive(Clone)]
pub struct Pool {
    /// `[courses, hypergraphs * pool width]`: the hyperedges' features times their attention weights.
    pub values: Matrix,
    /// `[courses, hypergraphs]`: those weights.
    pub weights: Matrix,
    /// `[courses, hypergraphs]`: the number of hyperedges.
    pub degrees: Matrix,
}

pub struct Convolutions {
    layers: Vec<(Relation, Layer)>,
}

impl Convolutions {
    pub fn new(config: &Config, weights: &mut Weights) -> Result<Self> {
        /// Starting from a multiple of the identity, a course with no enrolments of its own lies
        /// among those that share its teachers and topics.
        const IDENTITY: f32 = 0.5;
        let layers = config.relations.iter().map(|&relation| {
            let name: &str = relation.into();
            let projection = if relation.has_learner_vertices() {
                weights.linear(name, (config.width, config.pool_width()))?
            } else {
                let diagonal = |_: &mut _, row, column| if row == column { IDENTITY } else { 0.0 };
                weights.get(name, (config.width, config.width), diagonal)?
            };
            Ok((relation, Layer::new(name, projection, weights)?))
        });
        Ok(Self { layers: layers.collect::<Result<_>>()? })
    }

    /// What the hypergraphs add to each course's `embedding`, and their [`Pool`].
    pub fn forward(&self, embedding: &Matrix, graphs: &Graphs) -> Result<(Matrix, Pool)> {
        let mut context = Matrix::zeros(embedding.shape(), embedding.device())?;
        let (mut values, mut weights, mut degrees) = (Vec::new(), Vec::new(), Vec::new());
        for (relation, layer) in &self.layers {
            let hypergraph = graphs.hypergraph(*relation)?;
            if !relation.has_learner_vertices() {
                let neighbours =
                    (*relation == Relation::CoursesOfLearner).then_some(&graphs.neighbours);
                context = add(&context, &hypergraph.convolve(embedding, layer, neighbours)?)?;
                continue;
            }
            // A learner's input is the mean of their courses.
            let sums = sparse_product(&graphs.enrolments, &matmul(embedding, &layer.projection)?)?;
            let edges = hypergraph.edges(&scale_rows(&sums, &graphs.shares)?, layer)?;
            let link = graphs.link(*relation);
            let (value, weight) = attend([&link].into_iter(), &edges, &layer.edge_attention)?;
            let ones = Matrix::from_vec(vec![1.0; link.columns()], 1, embedding.device())?;
            values.push(value);
            weights.push(weight);
            degrees.push(sparse_product(&link, &ones)?);
        }
        let (values, weights) = (side_by_side(&values)?, side_by_side(&weights)?);
        Ok((context, Pool { values, weights, degrees: side_by_side(&degrees)? }))
    }
}

/// Joins the columns of equal matrices, by interleaving their rows.
fn side_by_side(parts: &[Matrix]) -> Result<Matrix> {
    let ((rows, columns), device) = (parts[0].shape(), parts[0].device());
    let mut joined = Matrix::zeros((rows * parts.len(), columns), device)?;
    for (place, part) in parts.iter().enumerate() {
        let targets: Jagged = (0..rows).map(|row| [(row * parts.len() + place) as u32]).collect();
        let spread = Sparse::new(targets, joined.rows(), device)?.transposed();
        joined = add(&joined, &sparse_product(&spread, part)?)?;
    }
    joined.reshape(parts.len() * columns)
}
