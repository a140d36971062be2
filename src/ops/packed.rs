//! Sequences of different lengths in one matrix, without padding.

use std::ops::Range;
use std::sync::Arc;

use candle_core::{Device, Result};

use super::gpu::{Grid, kernel};
use super::matrix::Output;
use super::{Indices, Matrix, require};

/// Where each step of each sequence lies. The rows hold the first step of every sequence, then
/// the second step of those that have one, and so on. Sequences come longest first, so each keeps
/// its place within a step.
#[derive(Clone)]
pub struct Packed {
    lengths: Arc<[usize]>,
    /// The first row of each step, then the number of rows.
    starts: Arc<[u32]>,
    pub(super) device_starts: Indices,
}

impl Packed {
    pub fn new(lengths: Vec<usize>, device: &Device) -> Result<Self> {
        require!(
            lengths.is_sorted_by(|a, b| a >= b) && lengths.last().is_some_and(|&last| last > 0)
        );
        let mut starts = vec![0];
        for step in 0..lengths[0] {
            starts.push(starts[step] + lengths.partition_point(|&length| length > step) as u32);
        }
        let device_starts = Indices::new(starts.clone(), device)?;
        Ok(Self { lengths: lengths.into(), starts: starts.into(), device_starts })
    }

    pub fn rows(&self) -> usize {
        self.starts[self.steps()] as usize
    }

    pub fn lengths(&self) -> &[usize] {
        &self.lengths
    }

    /// The length of the longest sequence.
    pub fn steps(&self) -> usize {
        self.lengths[0]
    }

    #[inline(always)]
    pub fn row(&self, step: usize, sequence: usize) -> usize {
        self.starts[step] as usize + sequence
    }

    /// The step and the sequence of each row, in order.
    pub fn places(&self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.steps()).flat_map(|step| (0..self.step(step).len()).map(move |s| (step, s)))
    }

    /// The rows of one step.
    pub(super) fn step(&self, step: usize) -> Range<usize> {
        self.starts[step] as usize..self.starts[step + 1] as usize
    }
}

/// For each step of each sequence, the sum of its rows up to and including that step.
pub fn prefix_sum(x: &Matrix, packed: &Packed) -> Result<Matrix> {
    let y = running_sum(x, packed, false)?;
    let packed = packed.clone();
    Ok(y.derived([x], move |_, dy| Ok([running_sum(dy, &packed, true)?])))
}

fn running_sum(x: &Matrix, packed: &Packed, from_end: bool) -> Result<Matrix> {
    require!(x.rows() == packed.rows());
    let (width, steps) = (x.columns(), packed.steps());
    if x.is_cuda() {
        let (y, starts) = (Output::like(x)?, &packed.device_starts);
        let grid = Grid::threads(packed.lengths().len() * width);
        kernel!(running_sum, grid, &y, x, starts, steps, width, u32::from(from_end))?;
        return y.finish();
    }
    let mut y = x.host()?.to_vec();
    for i in 1..steps {
        let step = if from_end { steps - i } else { i };
        let (earlier, later) = y.split_at_mut(packed.row(step, 0) * width);
        let earlier = &mut earlier[packed.row(step - 1, 0) * width..];
        let later = &mut later[..packed.step(step).len() * width];
        let (sums, terms) = if from_end { (earlier, later) } else { (later, earlier) };
        sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += *term);
    }
    Matrix::from_vec(y, width, x.device())
}
