//! What the sequence model's training can go on from, within one run or in a later one.

use candle_core::{Device, Result};

use crate::models::{Named, Parts, RESUME};
use crate::ops::{Matrix, add};

pub(super) const EMBEDDING: &str = "embedding";
pub(super) const BIAS: &str = "bias";
const COUNTS: &str = "counts";

pub struct Checkpoint {
    pub(super) parameters: Named,
    /// The learners of each item.
    pub(super) counts: Vec<u32>,
}

/// The bias that each item starts from.
pub(super) fn popularity(counts: &[u32]) -> Vec<f32> {
    let mean = counts.iter().map(|&count| count as f32).sum::<f32>() / counts.len() as f32;
    counts.iter().map(|&count| ((count as f32 + 1.0) / (mean + 1.0)).ln()).collect()
}

impl Checkpoint {
    /// The parameters, with each bias moved as far as its item's popularity has.
    pub(super) fn for_counts(&self, counts: &[u32]) -> Result<Named> {
        let moves = popularity(counts).into_iter().zip(popularity(&self.counts));
        let moves: Vec<f32> = moves.map(|(now, then)| now - then).collect();
        let mut parameters = self.parameters.clone();
        for (_, bias) in parameters.iter_mut().filter(|named| named.0 == BIAS) {
            *bias = add(&bias.constant(), &Matrix::from_vec(moves.clone(), 1, bias.device())?)?;
        }
        Ok(parameters)
    }

    /// Its matrices in a model file.
    pub fn into_named(self) -> Result<Named> {
        let counts = self.counts.iter().map(|&count| count as f32).collect();
        let counts = (COUNTS.into(), Matrix::from_vec(counts, 1, &Device::Cpu)?);
        let all = self.parameters.into_iter().chain([counts]);
        Ok(all.map(|(name, matrix)| (format!("{RESUME}{name}"), matrix)).collect())
    }

    /// That of a model file, if it has one, for items that have these `numbers` there. Another item
    /// starts as one that nobody took.
    pub fn stored(parts: &Parts, numbers: &[Option<u32>]) -> Result<Option<Self>> {
        let mut parameters = parts.to_resume()?;
        let Some(place) = parameters.iter().position(|named| named.0 == COUNTS) else {
            return Ok(None);
        };
        let old = parameters.remove(place).1.to_vec()?;
        let count = |number: &Option<u32>| {
            number.and_then(|n| old.get(n as usize)).map_or(0, |&n| n as u32)
        };
        let counts: Vec<u32> = numbers.iter().map(count).collect();
        let popularity = popularity(&counts);
        for (name, table) in
            parameters.iter_mut().filter(|own| [EMBEDDING, BIAS].contains(&&*own.0))
        {
            let (width, old) = (table.columns(), table.to_vec()?);
            let mut rows = Vec::with_capacity(numbers.len() * width);
            for (number, &bias) in numbers.iter().zip(&popularity) {
                match number.and_then(|number| old.chunks(width).nth(number as usize)) {
                    Some(row) => rows.extend(row),
                    None => rows.resize(rows.len() + width, if name == BIAS { bias } else { 0.0 }),
                }
            }
            *table = Matrix::from_vec(rows, width, &Device::Cpu)?;
        }
        Ok(Some(Self { parameters, counts }))
    }
}
