//! The operations that models are written in. Each has a CPU kernel, a CUDA kernel (in the `.cu`
//! file beside it) and, where a model learns through it, a backward pass.
//!
//! Data lives in candle tensors, but gradients flow through [`backward`] and not through candle's
//! autograd. That one fills and adds a zero tensor for every gradient, and on the CPU sends each
//! large addition to a process-wide pool of spinning threads, which a host can neither cap nor
//! fork.

mod adamw;
mod attention;
mod autograd;
mod cpu;
mod dropout;
mod elementwise;
mod gather;
pub mod gpu;
mod groups;
mod layer_norm;
mod log_sum_exp;
mod lstm;
mod matrix;
mod multi_head;
mod packed;
mod panels;
mod product;
mod rowwise;
mod sparse;
mod top_n;

pub use adamw::AdamW;
pub use attention::causal_attention;
pub use autograd::{Gradients, Total, backward};
pub use cpu::{instruction_set, map_parts, signed_logs};
pub use dropout::Dropout;
pub use elementwise::{Function, add, add_in_place, blend, map};
pub use gather::{Indices, gather, stack};
pub use groups::{Groups, group_log_sum_exp};
pub use layer_norm::layer_norm;
pub use log_sum_exp::log_sum_exp;
pub use lstm::{LstmWeights, MAX_LSTM_WIDTH, lstm};
pub use matrix::Matrix;
pub use multi_head::{HEADS, multi_head_attention};
pub use packed::{Packed, prefix_sum};
pub use product::{matmul, transposed_product};
pub use rowwise::{add_to_rows, dots_with_rows, row_dot, scale_rows};
pub use sparse::{Jagged, Mask, Sparse, sparse_product};
pub use top_n::{ItemIndex, MAX_TOP, Ranked};

/// Fails the op unless its arguments fit each other. Kernels rely on these checks for their bounds.
macro_rules! require {
    ($condition:expr) => {
        if !$condition {
            candle_core::bail!("{}: needs {}", module_path!(), stringify!($condition))
        }
    };
}
use require;
