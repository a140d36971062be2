//! Dropout from a hash of a seed and the element's place: the same on both devices, with no mask
//! to store.

use candle_core::Result;

use super::Matrix;
use super::cpu::zip_with;
use super::gpu::{Grid, kernel};
use super::matrix::Output;

/// The dropout of one forward pass. The default drops nothing.
#[derive(Clone, Copy, Default)]
pub struct Dropout {
    /// The share of elements that are zeroed, below 1.
    pub rate: f32,
    pub seed: u32,
}

impl Dropout {
    /// Zeroes some elements and scales the rest to keep the mean. Each call draws a new mask.
    pub fn apply(&mut self, x: &Matrix) -> Result<Matrix> {
        if self.rate == 0.0 {
            return Ok(x.clone());
        }
        self.seed = scramble(self.seed.wrapping_add(1));
        let mask = *self;
        Ok(mask.multiply(x)?.derived([x], move |_, dy| Ok([mask.multiply(dy)?])))
    }

    fn multiply(self, x: &Matrix) -> Result<Matrix> {
        let cut = (f64::from(self.rate) * f64::from(u32::MAX)) as u32;
        let (scale, seed) = (1.0 / (1.0 - self.rate), self.seed);
        let mut y = Output::like(x)?;
        if x.is_cuda() {
            kernel!(dropout, Grid::threads(x.len()), &y, x, seed, cut, scale, x.len())?;
        } else {
            let x = x.host()?;
            zip_with(y.host(), [&x, &x], move |i, x, _| {
                if scramble(i.wrapping_add(seed)) < cut { 0.0 } else { x * scale }
            });
        }
        y.finish()
    }
}

/// The final mix of `MurmurHash3`.
#[inline(always)]
fn scramble(x: u32) -> u32 {
    let x = (x ^ (x >> 16)).wrapping_mul(0x85eb_ca6b);
    let x = (x ^ (x >> 13)).wrapping_mul(0xc2b2_ae35);
    x ^ (x >> 16)
}
