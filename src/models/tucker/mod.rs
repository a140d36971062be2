//! The Tucker decomposition of TTRKRec: HOSVD (Eq. 3), then the regularised refinement (Eq. 4).
//!
//! A tensor's axes are its signals, then concepts, then learners. One choice of bins for all the
//! signals is a *context*, and a *fibre* is a context with a concept that occurs in it. All large
//! work is on matrices with a row for each learner, concept or fibre, and a column for each rank.

pub mod dense;
mod svd;
mod tensor;

use std::ops::Range;

use candle_core::{Device, Error, Result};
use ndarray::{Array2, ArrayD, ArrayView2};

pub use tensor::{Mode, SparseTensor};

use self::dense::{
    eigen, gram, mode_products, ridge_inverse, to_device, to_host, unfolded_product,
};
use super::Random;
use crate::ops::{
    Indices, Matrix, Sparse, add, blend, gather, matmul, sparse_product, stack, transposed_product,
};

/// Singular values lie close together at the cut, where plain steps would crawl.
const MOMENTUM: f32 = 0.7;

/// The number of a place's context. `modes` are those of the signals.
pub fn context(place: &[u32], modes: &[(Mode, usize)]) -> usize {
    modes.iter().zip(place).fold(0, |context, (mode, &bin)| context * mode.1 + bin as usize)
}

/// A tensor, arranged for products with the factors.
pub struct Fibres {
    /// `[learners, fibres]` and `[concepts, fibres]`.
    of_learners: Sparse,
    of_concepts: Sparse,
    concepts: Indices,
    /// The fibres of each context.
    contexts: Vec<Range<usize>>,
    bins: Vec<usize>,
    squared_norm: f64,
}

impl Fibres {
    pub fn new(tensor: &SparseTensor, device: &Device) -> Result<Self> {
        let concept_axis = tensor.modes.len() - 2;
        let signals = &tensor.modes[..concept_axis];
        let (of_learners, places) = tensor.unfold(concept_axis + 1, device)?;
        let bins: Vec<usize> = signals.iter().map(|mode| mode.1).collect();
        let start = |number| places.partition_point(|place| context(place, signals) < number);
        let concepts = places.iter().map(|place| place[concept_axis]);
        let owners = concepts.clone().map(|concept| [concept]).collect();
        Ok(Self {
            of_learners,
            of_concepts: Sparse::new(owners, tensor.modes[concept_axis].1, device)?.transposed(),
            concepts: Indices::new(concepts.collect(), device)?,
            contexts: (0..bins.iter().product())
                .map(|number| start(number)..start(number + 1))
                .collect(),
            squared_norm: tensor.squared_norm(),
            bins,
        })
    }

    /// The rows of `x` `[fibres, a]`, each times its context's `[a, b]` block of `blocks`.
    fn times_blocks(&self, x: &Matrix, blocks: &Matrix) -> Result<Matrix> {
        let block = |number: usize| blocks.slice(number * x.columns()..(number + 1) * x.columns());
        let parts = self
            .contexts
            .iter()
            .enumerate()
            .map(|(number, rows)| matmul(&x.slice(rows.clone())?, &block(number)?));
        stack(&parts.collect::<Result<Vec<_>>>()?)
    }

    /// The tensor times the transposed learner factor: `[fibres, learner rank]`.
    fn without_learners(&self, learners: &Matrix) -> Result<Matrix> {
        sparse_product(&self.of_learners.transposed(), learners)
    }

    /// That, times the transposed concept factor: `[bins..., concept rank, learner rank]`.
    fn without_concepts(&self, reduced: &Matrix, concepts: &Matrix) -> Result<ArrayD<f64>> {
        let rows = gather(concepts, &self.concepts)?;
        let block = |range: &Range<usize>| {
            transposed_product(&rows.slice(range.clone())?, &reduced.slice(range.clone())?)
        };
        let blocks =
            to_host(&stack(&self.contexts.iter().map(block).collect::<Result<Vec<_>>>()?)?)?;
        let shape = [&self.bins[..], &[concepts.columns(), reduced.columns()]].concat();
        blocks.into_shape_with_order(shape).map_err(Error::wrap)
    }
}

/// The settings of Eq. 4.
#[derive(Clone, Copy)]
pub struct Refinement {
    pub rate: f64,
    /// λ1 and λ2.
    pub core_l2: f64,
    pub factor_l2: f64,
}

pub struct Tucker {
    /// `[signal ranks..., concept rank, learner rank]`
    pub core: ArrayD<f64>,
    /// The factors, each `[size, rank]`.
    pub signals: Vec<Array2<f64>>,
    pub concepts: Matrix,
    pub learners: Matrix,
    /// The last steps of those two.
    velocities: [Matrix; 2],
}

impl Tucker {
    /// Eq. 3, truncated to `ranks`. `fibres` are those of `tensor`.
    pub fn hosvd(
        tensor: &SparseTensor,
        fibres: &Fibres,
        ranks: &[usize],
        random: &mut Random,
        device: &Device,
    ) -> Result<Self> {
        let concept_axis = ranks.len() - 2;
        let learners =
            svd::leading_vectors(&fibres.of_learners, ranks[concept_axis + 1], random, device)?;
        let mut factor = |axis: usize| {
            svd::leading_vectors(&tensor.unfold(axis, device)?.0, ranks[axis], random, device)
        };
        let signals: Vec<_> =
            (0..concept_axis).map(|axis| to_host(&factor(axis)?)).collect::<Result<_>>()?;
        let concepts = factor(concept_axis)?;
        let reduced = fibres.without_concepts(&fibres.without_learners(&learners)?, &concepts)?;
        let core = mode_products(&reduced, transposes(&signals));
        let velocities =
            [Matrix::zeros(concepts.shape(), device)?, Matrix::zeros(learners.shape(), device)?];
        Ok(Self { core, signals, concepts, learners, velocities })
    }

    fn grams(&self) -> Result<Vec<Array2<f64>>> {
        let signals = self.signals.iter().map(|factor| factor.t().dot(factor));
        Ok(signals.chain([gram(&self.concepts)?, gram(&self.learners)?]).collect())
    }

    /// The core for each context: `[contexts, concept rank, learner rank]`.
    pub fn context_cores(&self) -> ndarray::Array3<f64> {
        let cores =
            mode_products(&self.core, self.signals.iter().map(ArrayView2::from).enumerate());
        let (concept_rank, learner_rank) = (self.concepts.columns(), self.learners.columns());
        let shape = (cores.len() / (concept_rank * learner_rank), concept_rank, learner_rank);
        cores.into_shape_with_order(shape).expect("the sizes agree")
    }

    /// The inverse of Eq. 4's second derivative in a row of one factor. It sums over all cells,
    /// zeros included, through the other factors' Gram matrices.
    fn inverse_curvature(
        &self,
        grams: &[Array2<f64>],
        axis: usize,
        l2: f64,
    ) -> Result<Array2<f64>> {
        let others = grams.iter().map(ArrayView2::from).enumerate().filter(|other| other.0 != axis);
        ridge_inverse(unfolded_product(&mode_products(&self.core, others), &self.core, axis), l2)
    }

    /// What gives the best row of the learner factor for any slice: the sum of the concept factor's
    /// rows in each context, side by side, times this `[contexts * concept rank, learner rank]`.
    pub fn projection(&self, l2: f64) -> Result<Matrix> {
        self.projection_with(&self.grams()?, l2)
    }

    fn projection_with(&self, grams: &[Array2<f64>], l2: f64) -> Result<Matrix> {
        let inverse = self.inverse_curvature(grams, self.core.ndim() - 1, l2)?;
        to_device(rows_of(self.context_cores().view()).dot(&inverse).view(), self.learners.device())
    }

    fn best_learners(&self, fibres: &Fibres, grams: &[Array2<f64>], l2: f64) -> Result<Matrix> {
        let rows = gather(&self.concepts, &fibres.concepts)?;
        sparse_product(
            &fibres.of_learners,
            &fibres.times_blocks(&rows, &self.projection_with(grams, l2)?)?,
        )
    }

    /// The linear map that best turns the rows which this gives the learners of `fibres` into `wanted`.
    pub fn alignment(&self, fibres: &Fibres, wanted: &Matrix, l2: f64) -> Result<Matrix> {
        let rows = self.best_learners(fibres, &self.grams()?, l2)?;
        let map =
            ridge_inverse(gram(&rows)?, 0.0)?.dot(&to_host(&transposed_product(&rows, wanted)?)?);
        to_device(map.view(), wanted.device())
    }

    /// One step down Eq. 4 for each factor, and then the best core for them. Each gradient is scaled
    /// by the inverse curvature, so a rate of 1 would reach that factor's minimum.
    pub fn refine(
        &mut self,
        fibres: &Fibres,
        Refinement { rate, core_l2, factor_l2 }: Refinement,
    ) -> Result<()> {
        let (concept_axis, device) = (self.signals.len(), &self.learners.device().clone());
        let step = |factor: &mut Matrix, velocity: &mut Matrix, best: Matrix| -> Result<()> {
            *velocity = blend(MOMENTUM, velocity, rate as f32, &blend(1.0, &best, -1.0, factor)?)?;
            *factor = add(factor, velocity)?;
            Ok(())
        };
        let mut grams = self.grams()?;

        let best = self.best_learners(fibres, &grams, factor_l2)?;
        step(&mut self.learners, &mut self.velocities[1], best)?;
        grams[concept_axis + 1] = gram(&self.learners)?;

        let reduced = fibres.without_learners(&self.learners)?;
        let inverse = self.inverse_curvature(&grams, concept_axis, factor_l2)?;
        let blocks = rows_of(self.context_cores().permuted_axes([0, 2, 1]).view()).dot(&inverse);
        let projected = fibres.times_blocks(&reduced, &to_device(blocks.view(), device)?)?;
        step(
            &mut self.concepts,
            &mut self.velocities[0],
            sparse_product(&fibres.of_concepts, &projected)?,
        )?;
        grams[concept_axis] = gram(&self.concepts)?;

        let reduced = fibres.without_concepts(&reduced, &self.concepts)?;
        for axis in 0..concept_axis {
            let others =
                mode_products(&reduced, transposes(&self.signals).filter(|other| other.0 != axis));
            let best = unfolded_product(&others, &self.core, axis)
                .dot(&self.inverse_curvature(&grams, axis, factor_l2)?);
            self.signals[axis] = (1.0 - rate) * &self.signals[axis] + rate * best;
            grams[axis] = self.signals[axis].t().dot(&self.signals[axis]);
        }

        // In the Gram matrices' eigenvectors, the core's curvature is diagonal.
        let (values, vectors): (Vec<_>, Vec<_>) = grams.iter().map(eigen).collect::<Result<_>>()?;
        let mut best = mode_products(
            &mode_products(&reduced, transposes(&self.signals)),
            transposes(&vectors),
        );
        let curvatures = values.iter().fold(vec![1.0], |outer, values| {
            outer.iter().flat_map(|outer| values.iter().map(move |value| outer * value)).collect()
        });
        best.iter_mut().zip(curvatures).for_each(|(cell, curvature)| *cell /= curvature + core_l2);
        self.core = mode_products(&best, vectors.iter().map(ArrayView2::from).enumerate());
        Ok(())
    }

    /// `|T - T~| / |T|`, over all cells.
    pub fn relative_error(&self, fibres: &Fibres) -> Result<f64> {
        let reduced =
            fibres.without_concepts(&fibres.without_learners(&self.learners)?, &self.concepts)?;
        let shared = (mode_products(&reduced, transposes(&self.signals)) * &self.core).sum();
        let own =
            (mode_products(&self.core, self.grams()?.iter().map(ArrayView2::from).enumerate())
                * &self.core)
                .sum();
        Ok((1.0 + (own - 2.0 * shared) / fibres.squared_norm).max(0.0).sqrt())
    }
}

fn transposes(factors: &[Array2<f64>]) -> impl Iterator<Item = (usize, ArrayView2<'_, f64>)> {
    factors.iter().map(|factor| factor.t()).enumerate()
}

/// The blocks of a tensor, one below the other.
fn rows_of(blocks: ndarray::ArrayView3<f64>) -> Array2<f64> {
    let (count, rows, columns) = blocks.dim();
    blocks
        .as_standard_layout()
        .into_owned()
        .into_shape_with_order((count * rows, columns))
        .expect("it is contiguous")
}
