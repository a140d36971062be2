//! The CUDA device and the launching of kernels. A build without the `cuda` feature has the same
//! calls, which fail, so the ops need no conditional code.

#[cfg_attr(feature = "cuda", path = "driver.rs")]
#[cfg_attr(not(feature = "cuda"), path = "absent.rs")]
mod backend;

use candle_core::{DType, Device, Result, Tensor};

pub use backend::{device, release};
pub(super) use backend::{gemm, launch};

use super::matrix::Output;
use super::{Indices, Matrix};

/// Whether this build has the CUDA kernels.
pub const BUILT: bool = cfg!(feature = "cuda");

/// How many pieces of work, of `bytes` each and `most` at most, every thread of the current rayon pool
/// can have on the GPU at once within half of its free memory.
pub fn fitting(most: usize, bytes: usize) -> Result<usize> {
    let threads = rayon::current_thread_index().map_or(1, |_| rayon::current_num_threads());
    Ok((backend::free_bytes()? / 2 / threads / bytes.max(1)).clamp(1, most))
}

/// One parameter of a kernel: a pointer to a tensor's elements, or 32 bits.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "cuda"), expect(dead_code))]
pub(super) enum Argument<'a> {
    Pointer(&'a Tensor),
    Bits(u32),
}

macro_rules! arguments {
    ($($type:ty => |$value:ident| $argument:expr;)*) => {$(
        impl<'a> From<$type> for Argument<'a> {
            fn from($value: $type) -> Self {
                $argument
            }
        }
    )*};
}

arguments! {
    &'a Tensor => |tensor| Self::Pointer(tensor);
    &'a Matrix => |matrix| Self::Pointer(matrix.tensor());
    &'a Indices => |indices| Self::Pointer(indices.tensor());
    &'a Output => |output| match output {
        Output::Cuda(tensor) => Self::Pointer(tensor),
        Output::Cpu { .. } => unreachable!("a CUDA kernel was given a CPU output"),
    };
    u32 => |bits| Self::Bits(bits);
    // `Matrix::new` keeps every size within an int.
    usize => |size| Self::Bits(size as u32);
    f32 => |number| Self::Bits(number.to_bits());
}

/// `kernel!(name, grid, arguments...)` launches the `extern "C"` kernel of that name.
macro_rules! kernel {
    ($name:ident, $grid:expr, $($argument:expr),+ $(,)?) => {
        $crate::ops::gpu::launch(stringify!($name), $grid, &[$($argument.into()),+])
    };
}
pub(super) use kernel;

/// How many threads run a kernel.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "cuda"), expect(dead_code))]
pub(super) struct Grid {
    pub blocks: usize,
    pub threads: usize,
    /// Dynamic shared memory of each block.
    pub shared_bytes: usize,
}

impl Grid {
    pub fn blocks(blocks: usize, threads: usize) -> Self {
        Self { blocks, threads, shared_bytes: 0 }
    }

    /// A thread for each element; see `thread_index` in `warp.cuh`.
    pub fn threads(count: usize) -> Self {
        Self::blocks(count.div_ceil(256), 256)
    }

    /// A warp for each row; see `warp_index` in `warp.cuh`.
    pub fn warps(count: usize) -> Self {
        Self::blocks(count.div_ceil(4), 128)
    }
}

/// `result = left * right` on cuBLAS, in row-major terms.
#[cfg_attr(not(feature = "cuda"), expect(dead_code))]
pub(super) struct Gemm<'a> {
    /// Each operand as it is stored, and whether it is transposed first. Both are `f32` or `f16`,
    /// like the result; sums are in `f32`.
    pub left: (&'a Tensor, bool),
    pub right: (&'a Tensor, bool),
    pub result: Argument<'a>,
}

/// Device memory that a kernel fills before anything reads it.
pub(super) fn scratch(shape: (usize, usize), dtype: DType, device: &Device) -> Result<Tensor> {
    // SAFETY: the host never sees these bytes until a kernel has written them.
    unsafe { Tensor::empty(shape, dtype, device) }
}
