//! `AdamW` over named parameters, and their running average.

use candle_core::Result;

use crate::models::Named;
use crate::ops::{AdamW, Gradients, Matrix, blend};

/// On the CPU a batch is cut into shards that threads take through the whole network. Their number
/// does not depend on the machine, so neither does the model.
pub(super) const SHARDS: usize = 4;

pub(super) struct Optimizer {
    parameters: Vec<AdamW>,
    rate: f32,
    l2: f32,
}

impl Optimizer {
    pub fn new<'a>(
        parameters: impl Iterator<Item = &'a Matrix>,
        rate: f32,
        l2: f32,
    ) -> Result<Self> {
        let parameters = parameters.map(AdamW::new).collect::<Result<_>>()?;
        Ok(Self { parameters, rate, l2 })
    }

    /// The share of a matrix that one step's decay leaves.
    pub fn keeps(&self) -> f32 {
        1.0 - self.rate * self.l2
    }

    /// Every parameter must have a gradient: one without would stay at its start unnoticed.
    pub fn step(&mut self, gradients: &mut Gradients) -> Result<()> {
        for adam in &mut self.parameters {
            let Some(gradient) = gradients.take(adam.parameter())? else {
                candle_core::bail!(
                    "a parameter of shape {:?} got no gradient",
                    adam.parameter().shape()
                )
            };
            // Biases and gains do not decay.
            let (rows, columns) = gradient.shape();
            adam.step(&gradient, self.rate, if rows > 1 && columns > 1 { self.l2 } else { 0.0 })?;
        }
        Ok(())
    }
}

/// A moving average of the parameters. It removes the noise of the last steps, as a decaying
/// learning rate would, without knowing when training will stop.
pub(super) struct Average {
    parameters: Named,
    pub matrices: Named,
    updates: f32,
}

impl Average {
    /// The least weight of the newest parameters.
    const WEIGHT: f32 = 0.1;

    pub fn new(parameters: Named) -> Self {
        Self { matrices: parameters.clone(), parameters, updates: 0.0 }
    }

    pub fn update(&mut self) -> Result<()> {
        // The first updates count more, so that the random start is soon forgotten.
        let weight = (3.0 / (self.updates + 3.0)).max(Self::WEIGHT);
        self.updates += 1.0;
        for ((_, average), (_, parameter)) in self.matrices.iter_mut().zip(&self.parameters) {
            *average = blend(1.0 - weight, &average.constant(), weight, &parameter.constant())?;
        }
        Ok(())
    }
}
