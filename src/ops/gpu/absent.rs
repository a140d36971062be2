//! What a build without the `cuda` feature answers.

use candle_core::{Device, Error, Result};

use super::{Argument, Gemm, Grid};

/// The CUDA device, or why there is none.
pub fn device() -> std::result::Result<Device, String> {
    Err("this build has no CUDA support; build with `--features cuda`".into())
}

pub fn release() -> Result<bool> {
    Ok(true)
}

pub(super) fn free_bytes() -> Result<usize> {
    Err(Error::NotCompiledWithCudaSupport)
}

pub(in crate::ops) fn launch(_: &'static str, _: Grid, _: &[Argument]) -> Result<()> {
    Err(Error::NotCompiledWithCudaSupport)
}

pub(in crate::ops) fn gemm(_: &Gemm) -> Result<()> {
    Err(Error::NotCompiledWithCudaSupport)
}
