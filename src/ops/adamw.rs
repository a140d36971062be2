//! The `AdamW` optimiser, one pass over each parameter.

use candle_core::Result;

use super::cpu::{for_chunks, vectorized};
use super::gpu::{Grid, kernel};
use super::matrix::Output;
use super::{Matrix, require};

/// Also in `adamw.cu`.
const BETA_1: f32 = 0.9;
const BETA_2: f32 = 0.99;
const EPSILON: f32 = 1e-8;

/// The optimiser's memory of one parameter.
pub struct AdamW {
    parameter: Matrix,
    mean: Output,
    square: Output,
    steps: i32,
}

impl AdamW {
    pub fn new(parameter: &Matrix) -> Result<Self> {
        let zeros = || Output::zeros(parameter.shape(), parameter.device());
        Ok(Self { parameter: parameter.clone(), mean: zeros()?, square: zeros()?, steps: 0 })
    }

    pub fn parameter(&self) -> &Matrix {
        &self.parameter
    }

    /// Changes the parameter in place. `decay` is the L2 penalty, applied apart from the gradient.
    pub fn step(&mut self, gradient: &Matrix, rate: f32, decay: f32) -> Result<()> {
        const CHUNK: usize = 1 << 15;
        let Self { parameter, mean, square, steps } = self;
        require!(gradient.shape() == parameter.shape());
        *steps = steps.saturating_add(1);
        let (keep, size) = (1.0 - rate * decay, rate / (1.0 - BETA_1.powi(*steps)));
        let unbias = 1.0 / (1.0 - BETA_2.powi(*steps));
        if parameter.is_cuda() {
            let (grid, count) = (Grid::threads(parameter.len()), parameter.len());
            return kernel!(
                adamw,
                grid,
                &*parameter,
                &*mean,
                &*square,
                gradient,
                keep,
                size,
                unbias,
                count
            );
        }
        let gradient = &*gradient.host()?;
        parameter.modify(|values| {
            let moments = mean.host().chunks_mut(CHUNK).zip(square.host().chunks_mut(CHUNK));
            let mut parts: Vec<_> = values.chunks_mut(CHUNK).zip(moments).collect();
            for_chunks(&mut parts, 1, |part, parts| {
                let (values, (mean, square)) = &mut parts[0];
                let moments = mean.iter_mut().zip(square.iter_mut());
                let all = values.iter_mut().zip(moments).zip(&gradient[part * CHUNK..]);
                vectorized(
                    #[inline(always)]
                    move || {
                        for ((value, (mean, square)), gradient) in all {
                            *mean = normal(BETA_1 * *mean + (1.0 - BETA_1) * gradient);
                            *square =
                                normal(BETA_2 * *square + (1.0 - BETA_2) * gradient * gradient);
                            *value = keep * *value
                                - size * *mean / ((unbias * *square).sqrt() + EPSILON);
                        }
                    },
                );
            });
        })
    }
}

/// The moments of a row that gets no gradient decay towards subnormal numbers, which are slow.
#[inline(always)]
fn normal(x: f32) -> f32 {
    if x.abs() < 1e-30 { 0.0 } else { x }
}
