//! Where a network's matrices come from: a seeded start, or a trained model.

use candle_core::{DType, Device, Result};
use candle_nn::VarBuilder;
use rand::RngExt;

use crate::ops::{Matrix, stack};

/// The source of all randomness. Its sequence is fixed by its algorithm, not by a crate's version.
pub type Random = rand_xoshiro::Xoshiro256PlusPlus;

/// Matrices with their names.
pub type Named = Vec<(String, Matrix)>;

/// Hands out matrices by name, so that one constructor builds a network for training and serving.
pub struct Weights<'a> {
    source: Source<'a>,
    device: Device,
    taken: Named,
}

enum Source<'a> {
    Seeded(&'a mut Random),
    Stored { matrices: VarBuilder<'a>, learn: bool },
}

impl<'a> Weights<'a> {
    /// New matrices that learn.
    pub fn seeded(random: &'a mut Random, device: &Device) -> Self {
        Self { source: Source::Seeded(random), device: device.clone(), taken: Vec::new() }
    }

    /// Constants, moved to `device`. A missing name or a wrong shape is an error.
    pub fn stored(matrices: &Named, device: &Device) -> Self {
        Self::of(matrices, false, device)
    }

    /// Copies of stored matrices, which go on learning.
    pub fn resumed(matrices: &Named, device: &Device) -> Self {
        Self::of(matrices, true, device)
    }

    fn of(matrices: &Named, learn: bool, device: &Device) -> Self {
        let tensors = matrices.iter().map(|(name, matrix)| (name.clone(), matrix.tensor().clone()));
        let matrices = VarBuilder::from_tensors(tensors.collect(), DType::F32, device);
        let source = Source::Stored { matrices, learn };
        Self { source, device: device.clone(), taken: Vec::new() }
    }

    /// The matrices handed out since the last call.
    pub fn take(&mut self) -> Named {
        std::mem::take(&mut self.taken)
    }

    /// A matrix whose element at a row and a column starts as `start` says.
    pub fn get(
        &mut self,
        name: &str,
        (rows, columns): (usize, usize),
        start: impl Fn(&mut Random, usize, usize) -> f32,
    ) -> Result<Matrix> {
        let matrix = match &mut self.source {
            Source::Stored { matrices, learn } => {
                let matrix = Matrix::new(matrices.get((rows, columns), name)?)?;
                if *learn { stack(&[matrix])?.leaf() } else { matrix.fixed() }
            }
            Source::Seeded(random) => {
                let values = (0..rows * columns).map(|i| start(random, i / columns, i % columns));
                Matrix::from_vec(values.collect(), columns, &self.device)?.leaf()
            }
        };
        self.taken.push((name.into(), matrix.clone()));
        Ok(matrix)
    }

    pub fn filled(&mut self, name: &str, shape: (usize, usize), value: f32) -> Result<Matrix> {
        self.get(name, shape, |_, _, _| value)
    }

    /// A linear map from `shape.0` inputs, uniform within one over their square root.
    pub fn linear(&mut self, name: &str, shape: (usize, usize)) -> Result<Matrix> {
        let bound = (shape.0 as f32).sqrt().recip();
        self.get(name, shape, |random, _, _| random.random_range(-bound..bound))
    }
}
