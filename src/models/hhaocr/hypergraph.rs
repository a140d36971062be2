//! Convolution and attention on one hypergraph: Eq. 4-6 and 12-14.

use candle_core::{Device, Result};

use crate::models::Weights;
use crate::ops::Function::{BoundedExp, Reciprocal, Sqrt, Tanh};
use crate::ops::{
    Indices, Jagged, Matrix, Sparse, add, gather, map, matmul, row_dot, scale_rows, sparse_product,
};

/// The weights of one convolution.
pub struct Layer {
    /// P of Eq. 6.
    pub projection: Matrix,
    /// The two halves of p in Eq. 12, each `[width, 1]`. The hyperedge's half cancels in a softmax
    /// over its vertices, and the vertex's half in a softmax over its hyperedges. At zero, where
    /// they start, attention is the plain mean of Eq. 6.
    pub vertex_attention: Matrix,
    pub edge_attention: Matrix,
}

impl Layer {
    pub fn new(name: &str, projection: Matrix, weights: &mut Weights) -> Result<Self> {
        let shape = (projection.columns(), 1);
        let vertex_attention = weights.filled(&format!("{name}.vertex_attention"), shape, 0.0)?;
        let edge_attention = weights.filled(&format!("{name}.edge_attention"), shape, 0.0)?;
        Ok(Self { projection, vertex_attention, edge_attention })
    }
}

/// The incidence matrix H of Eq. 1, `[vertices, hyperedges]`. It may be a product of sparse
/// factors, which is never multiplied out.
pub struct Hypergraph {
    factors: Vec<Sparse>,
    /// N^1/2 of Eq. 4, `[vertices, 1]`.
    root_degrees: Matrix,
}

impl Hypergraph {
    pub fn new(factors: Vec<Sparse>, device: &Device) -> Result<Self> {
        let edges = factors.last().map_or(0, Sparse::columns);
        let degrees =
            multiply(factors.iter().rev(), Matrix::from_vec(vec![1.0; edges], 1, device)?)?;
        let roots = degrees.to_vec()?.into_iter().map(|degree| degree.max(1.0).sqrt());
        Ok(Self { factors, root_degrees: Matrix::from_vec(roots.collect(), 1, device)? })
    }

    /// The feature of each hyperedge: S^-1 H' N^-1/2 XP of Eq. 6, with the attention of Eq. 12 in
    /// the place of S^-1. `projected` is XP.
    pub fn edges(&self, projected: &Matrix, layer: &Layer) -> Result<Matrix> {
        let vertices = scale_rows(projected, &map(&self.root_degrees, Reciprocal)?)?;
        let transposed: Vec<Sparse> = self.factors.iter().map(Sparse::transposed).collect();
        let (sums, weights) = attend(transposed.iter(), &vertices, &layer.vertex_attention)?;
        scale_rows(&sums, &map(&weights, Reciprocal)?)
    }

    /// Eq. 6 for `x` `[vertices, d]`. With `neighbours`, the hyperedges attend to each other first.
    pub fn convolve(
        &self,
        x: &Matrix,
        layer: &Layer,
        neighbours: Option<&Neighbours>,
    ) -> Result<Matrix> {
        let mut edges = self.edges(&matmul(x, &layer.projection)?, layer)?;
        if let Some(neighbours) = neighbours {
            edges = neighbours.mix(&edges)?;
        }
        let (sums, weights) = attend(self.factors.iter().rev(), &edges, &layer.edge_attention)?;
        activate(&sums, &weights, &self.root_degrees)
    }
}

fn multiply<'a>(mut factors: impl Iterator<Item = &'a Sparse>, x: Matrix) -> Result<Matrix> {
    factors.try_fold(x, |x, factor| sparse_product(factor, &x))
}

/// The numerator and the denominator of an attention-weighted mean (Eq. 12) over each row of the
/// sparse product, whose factors come innermost first.
pub fn attend<'a>(
    factors: impl Iterator<Item = &'a Sparse> + Clone,
    members: &Matrix,
    attention: &Matrix,
) -> Result<(Matrix, Matrix)> {
    let weights = map(&matmul(members, attention)?, BoundedExp)?;
    Ok((multiply(factors.clone(), scale_rows(members, &weights)?)?, multiply(factors, weights)?))
}

/// The end of Eq. 6. A vertex's sum over its N hyperedges, times N^-1/2, is their mean times N^1/2.
pub fn activate(sums: &Matrix, weights: &Matrix, root_degrees: &Matrix) -> Result<Matrix> {
    map(&scale_rows(sums, &scale_rows(&map(weights, Reciprocal)?, root_degrees)?)?, Tanh)
}

/// For each hyperedge, a few others that share a vertex with it.
pub struct Neighbours {
    /// For each draw: every hyperedge's neighbour, and one over the larger of their two sizes.
    draws: Vec<(Indices, Matrix)>,
}

impl Neighbours {
    /// Each draw names one neighbour for each of `edges`. A hyperedge that names itself has none.
    pub fn new(edges: &Jagged, draws: Vec<Vec<u32>>, device: &Device) -> Result<Self> {
        let draws = draws.into_iter().map(|others| {
            let factors = others.iter().enumerate().map(|(edge, &other)| {
                let larger = edges.row(edge).len().max(edges.row(other as usize).len());
                if edge == other as usize { 0.0 } else { 1.0 / larger as f32 }
            });
            let factors = Matrix::from_vec(factors.collect(), 1, device)?;
            Ok((Indices::new(others, device)?, factors))
        });
        Ok(Self { draws: draws.collect::<Result<_>>()? })
    }

    /// Adds to each hyperedge its neighbours, weighted by their cosine (Eq. 13) over the larger
    /// size (Eq. 14).
    pub fn mix(&self, edges: &Matrix) -> Result<Matrix> {
        let inverse_norms = map(&map(&row_dot(edges, edges)?, Sqrt)?, Reciprocal)?;
        self.draws.iter().try_fold(edges.clone(), |mixed, (others, factors)| {
            let neighbours = gather(edges, others)?;
            let scales = scale_rows(&inverse_norms, &gather(&inverse_norms, others)?)?;
            let cosines = scale_rows(&row_dot(edges, &neighbours)?, &scales)?;
            add(&mixed, &scale_rows(&neighbours, &scale_rows(&cosines, factors)?)?)
        })
    }
}
