//! Causal self-attention within packed sequences.

use candle_core::Result;

use super::cpu::{add_scaled, dot, row, row_mut, softmax, vectorized};
use super::gpu::{Grid, kernel};
use super::matrix::Output;
use super::{Matrix, Packed, require};

/// `softmax(q k' / sqrt(d)) v`, where a step sees itself and the steps before it. Each row of
/// `qkv` `[n, 3d]` holds a query, a key and a value; the result is `[n, d]`.
pub fn causal_attention(qkv: &Matrix, packed: &Packed) -> Result<Matrix> {
    require!(qkv.rows() == packed.rows() && qkv.columns().is_multiple_of(3));
    let (rows, width, steps) = (qkv.rows(), qkv.columns() / 3, packed.steps());
    let mut y = Output::new((rows, width), qkv.device())?;
    // Row r holds the weight that it gives to each step up to its own; the rest is not read.
    let mut weights = Output::new((rows, steps), qkv.device())?;
    if qkv.is_cuda() {
        let starts = &packed.device_starts;
        kernel!(attention_forward, Grid::warps(rows), &y, &weights, qkv, starts, steps, width)?;
    } else {
        let (qkv, y, weights) = (&*qkv.host()?, y.host(), weights.host());
        vectorized(
            #[inline(always)]
            || attend(Parts { packed, width }, qkv, y, weights),
        );
    }
    let (packed, weights) = (packed.clone(), weights.finish()?);
    Ok(y.finish()?.derived([qkv], move |[qkv], dy| {
        let mut dqkv = Output::like(qkv)?;
        if qkv.is_cuda() {
            let (scores, starts) = (Output::like(&weights)?, &packed.device_starts);
            let grid = Grid::warps(rows);
            kernel!(
                attention_queries,
                grid,
                &dqkv,
                &scores,
                &weights,
                qkv,
                dy,
                starts,
                steps,
                width
            )?;
            kernel!(attention_keys, grid, &dqkv, &scores, &weights, qkv, dy, starts, steps, width)?;
        } else {
            let (qkv, weights, dy, dqkv) =
                (&*qkv.host()?, &*weights.host()?, &*dy.host()?, dqkv.host());
            vectorized(
                #[inline(always)]
                || attend_backward(Parts { packed: &packed, width }, qkv, weights, dy, dqkv),
            );
        }
        Ok([dqkv.finish()?])
    }))
}

const QUERY: usize = 0;
const KEY: usize = 1;
const VALUE: usize = 2;

/// Finds the thirds of a row of `qkv`.
#[derive(Clone, Copy)]
struct Parts<'a> {
    packed: &'a Packed,
    width: usize,
}

impl Parts<'_> {
    #[inline(always)]
    fn at(self, part: usize, step: usize, sequence: usize) -> std::ops::Range<usize> {
        let start = (3 * self.packed.row(step, sequence) + part) * self.width;
        start..start + self.width
    }
}

#[inline(always)]
fn attend(parts: Parts, qkv: &[f32], y: &mut [f32], weights: &mut [f32]) {
    let Parts { packed, width } = parts;
    let scale = (width as f32).sqrt().recip();
    for (s, &length) in packed.lengths().iter().enumerate() {
        for step in 0..length {
            let (r, query) = (packed.row(step, s), &qkv[parts.at(QUERY, step, s)]);
            let weights = &mut row_mut(weights, r, packed.steps())[..=step];
            for (seen, weight) in weights.iter_mut().enumerate() {
                *weight = scale * dot(query, &qkv[parts.at(KEY, seen, s)]);
            }
            softmax(weights);
            for (seen, &weight) in weights.iter().enumerate() {
                add_scaled(row_mut(y, r, width), weight, &qkv[parts.at(VALUE, seen, s)]);
            }
        }
    }
}

#[inline(always)]
fn attend_backward(parts: Parts, qkv: &[f32], weights: &[f32], dy: &[f32], dqkv: &mut [f32]) {
    let Parts { packed, width } = parts;
    let scale = (width as f32).sqrt().recip();
    let mut dweights = vec![0.0; packed.steps()];
    for (s, &length) in packed.lengths().iter().enumerate() {
        for step in 0..length {
            let r = packed.row(step, s);
            let (weights, dy) = (&row(weights, r, packed.steps())[..=step], row(dy, r, width));
            for (seen, dweight) in dweights[..=step].iter_mut().enumerate() {
                *dweight = dot(dy, &qkv[parts.at(VALUE, seen, s)]);
            }
            let mean = dot(weights, &dweights[..=step]);
            for (seen, &weight) in weights.iter().enumerate() {
                let dscore = scale * weight * (dweights[seen] - mean);
                let (query, key) = (parts.at(QUERY, step, s), parts.at(KEY, seen, s));
                add_scaled(&mut dqkv[query.clone()], dscore, &qkv[key.clone()]);
                add_scaled(&mut dqkv[key], dscore, &qkv[query]);
                add_scaled(&mut dqkv[parts.at(VALUE, seen, s)], weight, dy);
            }
        }
    }
}
