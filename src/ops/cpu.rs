//! What the CPU kernels share: threads, the choice of vector instructions, and arithmetic that
//! the compiler can vectorise.
//!
//! Kernels use other threads only when they are called inside a rayon pool, and each output
//! element is summed in one fixed order. So no result depends on the threads or on its batch.

use rayon::prelude::*;

/// Elements worth handing to another thread.
const TASK: usize = 1 << 15;
const LANES: usize = 16;

/// The vector instructions that the CPU kernels use on this machine.
pub fn instruction_set() -> &'static str {
    match pulp::Arch::new() {
        #[cfg(target_arch = "x86_64")]
        pulp::Arch::V4(_) => "avx512",
        #[cfg(target_arch = "x86_64")]
        pulp::Arch::V3(_) => "avx2",
        #[cfg(target_arch = "aarch64")]
        pulp::Arch::Neon(_) => "neon",
        _ => "scalar",
    }
}

/// Runs `work`, which must be `#[inline(always)]`, compiled for this machine's instructions.
#[inline(always)]
pub(super) fn vectorized<R>(work: impl FnOnce() -> R) -> R {
    pulp::Arch::new().dispatch(work)
}

/// Calls `work` with the number and the elements of each chunk.
pub(super) fn for_chunks<T: Send>(
    values: &mut [T],
    size: usize,
    work: impl Fn(usize, &mut [T]) + Sync,
) {
    if values.len() > size && rayon::current_thread_index().is_some() {
        values.par_chunks_mut(size).enumerate().for_each(|(i, chunk)| work(i, chunk));
    } else {
        values.chunks_mut(size).enumerate().for_each(|(i, chunk)| work(i, chunk));
    }
}

/// The result of `work` for each part, in order.
pub fn map_parts<T: Sync, R: Send>(
    parts: &[T],
    work: impl Fn(&T) -> candle_core::Result<R> + Sync,
) -> candle_core::Result<Vec<R>> {
    if rayon::current_thread_index().is_some() {
        parts.par_iter().map(&work).collect()
    } else {
        parts.iter().map(work).collect()
    }
}

/// Calls `work`, [`vectorized`], with the number and the elements of each row.
pub(super) fn for_rows(values: &mut [f32], width: usize, work: impl Fn(usize, &mut [f32]) + Sync) {
    let rows = TASK.div_ceil(width);
    for_chunks(values, rows * width, |block, values| {
        vectorized(
            #[inline(always)]
            || {
                for (i, values) in values.chunks_mut(width).enumerate() {
                    work(block * rows + i, values);
                }
            },
        );
    });
}

/// Sets each element to `formula` of its place and of the two inputs there, [`vectorized`].
pub(super) fn zip_with(
    y: &mut [f32],
    [a, b]: [&[f32]; 2],
    formula: impl Fn(u32, f32, f32) -> f32 + Sync,
) {
    for_rows(
        y,
        TASK,
        #[inline(always)]
        |block, y| {
            let start = block * TASK;
            let (a, b) = (&a[start..][..y.len()], &b[start..][..y.len()]);
            for i in 0..y.len() {
                y[i] = formula((start + i) as u32, a[i], b[i]);
            }
        },
    );
}

#[inline(always)]
pub(super) fn row(values: &[f32], index: usize, width: usize) -> &[f32] {
    &values[index * width..][..width]
}

#[inline(always)]
pub(super) fn row_mut(values: &mut [f32], index: usize, width: usize) -> &mut [f32] {
    &mut values[index * width..][..width]
}

/// Folds pairs of elements into independent lanes, then joins the lanes.
#[inline(always)]
pub(super) fn reduce(
    [a, b]: [&[f32]; 2],
    start: f32,
    step: impl Fn(f32, f32, f32) -> f32,
    join: impl Fn(f32, f32) -> f32,
) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut lanes = [start; LANES];
    for (a, b) in a.iter().zip(b) {
        for i in 0..LANES {
            lanes[i] = step(lanes[i], a[i], b[i]);
        }
    }
    // Without this the compiler narrows the loop above to suit the joins below.
    let lanes = std::hint::black_box(lanes);
    let eight: [f32; 8] = std::array::from_fn(|i| join(lanes[i], lanes[i + 8]));
    let four: [f32; 4] = std::array::from_fn(|i| join(eight[i], eight[i + 4]));
    let mut result = join(join(four[0], four[2]), join(four[1], four[3]));
    for (&a, &b) in a_rest.iter().zip(b_rest) {
        result = step(result, a, b);
    }
    result
}

#[inline(always)]
pub(super) fn dot(a: &[f32], b: &[f32]) -> f32 {
    reduce([a, b], 0.0, |sum, a, b| a.mul_add(b, sum), |a, b| a + b)
}

#[inline(always)]
pub(super) fn sum(a: &[f32]) -> f32 {
    reduce([a, a], 0.0, |sum, a, _| sum + a, |a, b| a + b)
}

/// `y += factor * x`.
#[inline(always)]
pub(super) fn add_scaled(y: &mut [f32], factor: f32, x: &[f32]) {
    for (y, x) in y.iter_mut().zip(x) {
        *y = factor.mul_add(*x, *y);
    }
}

/// Turns scores into probabilities and returns the log of their normaliser. Scores of minus
/// infinity get none; if all are, the result is [`NOTHING`].
#[inline(always)]
pub(super) fn softmax(scores: &mut [f32]) -> f32 {
    let larger = |a: f32, b: f32| if b > a { b } else { a };
    let top = reduce([scores, scores], NOTHING, |top, a, _| larger(top, a), larger);
    for score in scores.iter_mut() {
        *score = exp(*score - top);
    }
    let total = sum(scores).max(1.0);
    for score in scores.iter_mut() {
        *score *= 1.0 / total;
    }
    top + total.ln()
}

/// Stands for the log of an empty sum. Also in `warp.cuh`.
const NOTHING: f32 = -1e30;

/// `e^x` to within two units in the last place; exactly 0 below -60, so that products of the
/// result stay clear of the slow subnormal range.
#[inline(always)]
pub(super) fn exp(x: f32) -> f32 {
    // Adding 1.5 * 2^23 leaves the nearest integer in the low bits.
    const ROUND: f32 = 12_582_912.0;
    const LN_2_HIGH: f32 = 0.693_359_4;
    const LN_2_LOW: f32 = -2.121_944_4e-4;
    let bounded = x.clamp(-60.0, 88.0);
    let shifted = bounded.mul_add(std::f32::consts::LOG2_E, ROUND);
    let power = shifted - ROUND;
    let r = power.mul_add(-LN_2_LOW, power.mul_add(-LN_2_HIGH, bounded));
    // In pairs, since one long chain of products would leave the core waiting.
    let square = r * r;
    let high = square.mul_add(1.0 / 720.0, r.mul_add(1.0 / 120.0, 1.0 / 24.0));
    let series = square.mul_add(square.mul_add(high, r.mul_add(1.0 / 6.0, 0.5)), 1.0 + r);
    let scale = f32::from_bits(shifted.to_bits().wrapping_add(127) << 23);
    if x < -60.0 { 0.0 } else { series * scale }
}

/// Replaces each `x` by `ln(1 + |x|)` with the sign of `x`.
pub fn signed_logs(values: &mut [f32]) {
    vectorized(
        #[inline(always)]
        || {
            for x in values {
                *x = ln(1.0 + x.abs()).copysign(*x);
            }
        },
    );
}

/// For an `x` of at least 1.
#[inline(always)]
fn ln(x: f32) -> f32 {
    // x is 2^power * m, with m within a factor of the root of 2 from 1.
    let power = x.to_bits().wrapping_sub(std::f32::consts::FRAC_1_SQRT_2.to_bits()) >> 23;
    let m = f32::from_bits(x.to_bits().wrapping_sub(power << 23));
    let s = (m - 1.0) / (m + 1.0);
    let mut series = 2.0_f32 / 9.0;
    for term in [2.0 / 7.0, 2.0 / 5.0, 2.0 / 3.0, 2.0] {
        series = series.mul_add(s * s, term);
    }
    (power as i32 as f32).mul_add(std::f32::consts::LN_2, series * s)
}

#[inline(always)]
pub(super) fn sigmoid(x: f32) -> f32 {
    1.0 / (1.0 + exp((-x).min(60.0)))
}

#[inline(always)]
pub(super) fn tanh(x: f32) -> f32 {
    sigmoid(2.0 * x).mul_add(2.0, -1.0)
}
