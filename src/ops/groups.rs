//! Consecutive rows that belong together, such as the candidates of one list.

use std::ops::Range;
use std::sync::Arc;

use candle_core::{Device, Result};

use super::cpu::{softmax, vectorized};
use super::gpu::{Grid, kernel};
use super::matrix::Output;
use super::{Indices, Matrix, gather, require};

#[derive(Clone)]
pub struct Groups {
    /// The first row of each group, then the number of rows.
    starts: Arc<[u32]>,
    pub(super) device_starts: Indices,
    /// The group of each row.
    pub owners: Indices,
    pub(super) longest: usize,
}

impl Groups {
    /// No group is empty.
    pub fn new(sizes: &[usize], device: &Device) -> Result<Self> {
        require!(!sizes.is_empty() && !sizes.contains(&0));
        let (mut starts, mut owners) = (vec![0], Vec::new());
        for (group, &size) in (0..).zip(sizes) {
            owners.resize(owners.len() + size, group);
            starts.push(owners.len() as u32);
        }
        Ok(Self {
            device_starts: Indices::new(starts.clone(), device)?,
            owners: Indices::new(owners, device)?,
            longest: sizes.iter().copied().max().unwrap_or_default(),
            starts: starts.into(),
        })
    }

    pub(super) fn rows(&self) -> usize {
        self.owners.len()
    }

    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = Range<usize>> {
        self.starts.windows(2).map(|pair| pair[0] as usize..pair[1] as usize)
    }
}

/// `ln Σ exp(score)` over each group of `scores` `[n, 1]`, repeated for each of its rows.
pub fn group_log_sum_exp(scores: &Matrix, groups: &Groups) -> Result<Matrix> {
    require!(scores.shape() == (groups.rows(), 1));
    let count = groups.iter().len();
    let (mut y, mut shares) = (Output::new((count, 1), scores.device())?, Output::like(scores)?);
    if scores.is_cuda() {
        kernel!(
            group_log_sum_exp,
            Grid::warps(count),
            &y,
            &shares,
            scores,
            &groups.device_starts,
            count
        )?;
    } else {
        let (y, shares) = (y.host(), shares.host());
        shares.copy_from_slice(&scores.host()?);
        vectorized(
            #[inline(always)]
            || {
                for (y, rows) in y.iter_mut().zip(groups.iter()) {
                    *y = softmax(&mut shares[rows]);
                }
            },
        );
    }
    let (shares, owners) = (shares.finish()?, groups.owners.clone());
    let y = y
        .finish()?
        .derived([scores], move |_, dy| Ok([super::scale_rows(&shares, &gather(dy, &owners)?)?]));
    gather(&y, &groups.owners)
}
