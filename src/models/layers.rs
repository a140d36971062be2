//! Layers that more than one network has.

use candle_core::Result;

use super::Weights;
use crate::ops::{Matrix, layer_norm};

pub(super) struct Norm {
    gain: Matrix,
    shift: Matrix,
}

impl Norm {
    pub fn new(name: &str, width: usize, weights: &mut Weights) -> Result<Self> {
        let gain = weights.filled(&format!("{name}.gain"), (1, width), 1.0)?;
        Ok(Self { gain, shift: weights.filled(&format!("{name}.shift"), (1, width), 0.0)? })
    }

    pub fn forward(&self, x: &Matrix) -> Result<Matrix> {
        layer_norm(x, &self.gain, &self.shift)
    }
}
