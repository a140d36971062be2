//! How long calls report where they are, and learn that they should stop.

use crate::error::Result;

/// Where a long call is.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    pub stage: Stage,
    pub done: u64,
    pub total: u64,
    /// While training, the pass over the data, from 1. Otherwise 0.
    pub epoch: u32,
}

/// A part of a long call.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Reading files, counted in bytes.
    Importing = 1,
    /// Reading histories from the cache, counted in learners.
    Reading = 2,
    /// One pass over the data, counted in examples. Early stopping decides how many there are.
    Training = 3,
    /// Making lists, counted in learners.
    Recommending = 4,
    /// Refining a tensor decomposition, counted in steps. A training run has up to two.
    Decomposing = 5,
    /// Copying the cache to or from a backup, counted in pages.
    Copying = 6,
    /// Waiting for an import, an erasure or another training run to end. Nothing is counted.
    Waiting = 7,
}

impl Stage {
    pub(crate) fn at(self, done: usize, total: usize) -> Progress {
        Progress { stage: self, done: done as u64, total: total as u64, epoch: 0 }
    }
}

/// Takes reports on the calling thread, and fails once the call has been cancelled.
pub type Report<'a> = &'a dyn Fn(Progress) -> Result<()>;
