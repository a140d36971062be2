//! Times each hot CPU kernel on one core, beside that core's measured ceilings.
//!
//!     cargo bench --bench kernels
//!
//! The shapes are those of the default model. Arithmetic counts the multiplications and additions
//! of a kernel's products alone, and memory the bytes that it has to read and write.

use std::hint::black_box;
use std::time::{Duration, Instant};

use candle_core::{Device, Result};
use lmsrec::models::{Random, Weights};
use lmsrec::ops::{self, AdamW, Groups, ItemIndex, Jagged, LstmWeights, Mask, Packed, Sparse};
use pulp::{Arch, Simd, WithSimd};
use rand::{RngExt, SeedableRng};

const CPU: &Device = &Device::Cpu;
const WIDTH: usize = 128;
/// A batch of histories.
const LEARNERS: usize = 48;
const STEPS: usize = 11;
const ROWS: usize = LEARNERS * STEPS;
/// The rows of a table that is far larger than any cache.
const LARGE: usize = 400_000;

/// The median over half a second of calls.
fn seconds<T>(mut work: impl FnMut() -> Result<T>) -> Result<f64> {
    let (begun, mut all) = (Instant::now(), Vec::new());
    while all.len() < 5 || begun.elapsed() < Duration::from_millis(500) {
        let start = Instant::now();
        black_box(work()?);
        all.push(start.elapsed());
    }
    all.sort_unstable();
    Ok(all[all.len() / 2].as_secs_f64())
}

/// Independent multiply-adds on registers alone. Gives the number of operations.
struct Registers;

impl WithSimd for Registers {
    type Output = usize;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> usize {
        const ROUNDS: usize = 1 << 20;
        let half = simd.splat_f32s(black_box(0.5));
        let mut sums = black_box([half; 12]);
        for _ in 0..ROUNDS {
            for sum in &mut sums {
                *sum = simd.mul_add_e_f32s(half, half, *sum);
            }
        }
        2 * ROUNDS * black_box(sums).len() * S::F32_LANES
    }
}

/// Operations or bytes a second.
struct Ceiling(f64, &'static str);

impl Ceiling {
    fn new(amount: usize, seconds: f64, unit: &'static str) -> Self {
        let rate = amount as f64 / seconds;
        println!("Ceiling: {:.1} {unit}", rate / 1e9);
        Self(rate, unit)
    }

    fn time<T>(&self, name: &str, amount: usize, work: impl FnMut() -> Result<T>) -> Result<()> {
        let rate = amount as f64 / seconds(work)?;
        println!("  {name}: {:.1} {}, {:.0}%", rate / 1e9, self.1, 100.0 * rate / self.0);
        Ok(())
    }
}

fn arithmetic(weights: &mut Weights) -> Result<()> {
    let run = || Ok(Arch::new().dispatch(Registers));
    let ceiling = Ceiling::new(run()?, seconds(run)?, "GFLOP/s");
    let mut matrix =
        |rows, columns| Ok::<_, candle_core::Error>(weights.linear("", (rows, columns))?.fixed());
    let (x, packed) = (matrix(ROWS, WIDTH)?, Packed::new(vec![STEPS; LEARNERS], CPU)?);
    let (input, recurrent) = (matrix(WIDTH, 4 * WIDTH)?, matrix(WIDTH, 4 * WIDTH)?);
    let of_row = 2 * WIDTH * 4 * WIDTH;
    ceiling.time("product", ROWS * of_row, || ops::matmul(&x, &input))?;
    let dy = matrix(ROWS, 4 * WIDTH)?;
    ceiling.time("a weight's gradient", ROWS * of_row, || ops::transposed_product(&x, &dy))?;
    let lstm = LstmWeights { input, recurrent, bias: matrix(1, 4 * WIDTH)? };
    ceiling.time("LSTM", (2 * ROWS - LEARNERS) * of_row, || ops::lstm(&x, &lstm, &packed))?;

    let none = Mask::new((0..ROWS).map(|_| []).collect(), CPU)?;
    let (items, bias) = (matrix(768, WIDTH)?, matrix(768, 1)?);
    let softmax = || ops::log_sum_exp(&x, &items, &bias, &none);
    ceiling.time("sampled softmax", 2 * ROWS * WIDTH * 768, softmax)?;
    let index = ItemIndex::new(&matrix(3321, WIDTH)?, &matrix(3321, 1)?)?;
    for top in [10, 40] {
        let search = || index.top_n(&x, &none, &[], top);
        ceiling.time(&format!("Top-{top}"), 2 * ROWS * WIDTH * 3321, search)?;
    }

    let qkv = matrix(ROWS, 3 * WIDTH)?;
    let causal = || ops::causal_attention(&qkv, &packed);
    ceiling.time("causal attention", 2 * ROWS * (STEPS + 1) * WIDTH, causal)?;
    let (qkv, groups) = (matrix(8 * 40, 3 * 32)?, Groups::new(&[40; 8], CPU)?);
    let heads = || ops::multi_head_attention(&qkv, &groups);
    ceiling.time("multi-head attention", 4 * 8 * 40 * 40 * 32, heads)
}

fn memory(weights: &mut Weights, random: &mut Random) -> Result<()> {
    let bytes = LARGE * WIDTH * size_of::<f32>();
    let (from, mut to) = (vec![1_u8; bytes], vec![2_u8; bytes]);
    let copy = || {
        black_box(&mut to).copy_from_slice(&from);
        Ok(())
    };
    let ceiling = Ceiling::new(2 * bytes, seconds(copy)?, "GB/s");
    let table = weights.linear("", (LARGE, WIDTH))?.constant();
    let (gradient, mut adam) = (weights.linear("", (LARGE, WIDTH))?, AdamW::new(&table)?);
    ceiling.time("AdamW", 7 * bytes, || adam.step(&gradient, 0.001, 0.01))?;
    let mut row = |_| [(); 100].map(|()| random.random_range(0..LARGE as u32));
    let sparse = Sparse::new(Jagged::from_iter((0..LARGE / 100).map(&mut row)), LARGE, CPU)?;
    ceiling.time("sparse product", bytes, || ops::sparse_product(&sparse, &table))
}

fn main() -> Result<()> {
    let [mut start, mut random] = [0, 1].map(Random::seed_from_u64);
    let weights = &mut Weights::seeded(&mut start, CPU);
    println!("Instructions: {}", ops::instruction_set());
    arithmetic(weights)?;
    memory(weights, &mut random)
}
