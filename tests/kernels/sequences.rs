//! Ops on packed sequences, each against its formula for one sequence at a time.

use candle_core::{DType, Device, Result, Tensor};
use candle_nn::{LSTMConfig, RNN, VarBuilder};
use lmsrec::ops::{self, LstmWeights, Packed};

use crate::formula::check;

const LENGTHS: [&[usize]; 4] = [&[1], &[2, 1], &[5, 5, 4, 4, 3, 1, 1], &[37, 9, 2]];

/// Applies `formula` to the rows of each sequence, and packs the results again.
fn each(
    x: &Tensor,
    lengths: &[usize],
    formula: impl Fn(&Tensor) -> Result<Tensor>,
) -> Result<Tensor> {
    let mut places: Vec<(usize, usize)> = lengths
        .iter()
        .enumerate()
        .flat_map(|(s, &length)| (0..length).map(move |step| (step, s)))
        .collect();
    places.sort_unstable();
    let result = |s| {
        let rows: Vec<u32> =
            (0..).zip(&places).filter(|(_, place)| place.1 == s).map(|(row, _)| row).collect();
        formula(&x.index_select(&Tensor::new(rows, &Device::Cpu)?, 0)?)
    };
    let results = (0..lengths.len()).map(result).collect::<Result<Vec<_>>>()?;
    Tensor::stack(
        &places.iter().map(|&(step, s)| results[s].get(step)).collect::<Result<Vec<_>>>()?,
        0,
    )
}

fn cases() -> impl Iterator<Item = (&'static [usize], usize, usize)> {
    LENGTHS
        .into_iter()
        .flat_map(|lengths| [1, 19, 128].map(|width| (lengths, lengths.iter().sum(), width)))
}

fn up_to_now(x: &Tensor) -> Result<Tensor> {
    Tensor::tril2(x.dim(0)?, DType::F64, &Device::Cpu)
}

#[test]
fn prefix_sum() {
    for (lengths, rows, width) in cases() {
        check(
            &[(rows, width)],
            |x, device| ops::prefix_sum(&x[0], &Packed::new(lengths.into(), device)?),
            |x| each(&x[0], lengths, |x| up_to_now(x)?.matmul(x)),
        );
    }
}

#[test]
fn causal_attention() {
    for (lengths, rows, width) in cases() {
        let formula = |qkv: &Tensor| {
            let part = |i| qkv.narrow(1, i * width, width)?.contiguous();
            let scores = (part(0)?.matmul(&part(1)?.t()?)? / (width as f64).sqrt())?;
            let weights = (scores.exp()? * up_to_now(qkv)?)?;
            weights.broadcast_div(&weights.sum_keepdim(1)?)?.matmul(&part(2)?)
        };
        check(
            &[(rows, 3 * width)],
            |x, device| ops::causal_attention(&x[0], &Packed::new(lengths.into(), device)?),
            |x| each(&x[0], lengths, formula),
        );
    }
}

#[test]
fn lstm() {
    // Full-size random weights would make the recurrence chaotic, and magnify rounding.
    const SCALE: f32 = 0.125;
    for (lengths, rows, width) in cases().chain([(LENGTHS[1], 3, 141)]) {
        check(
            &[(rows, 7), (7, 4 * width), (width, 4 * width), (1, 4 * width)],
            |x, device| {
                let recurrent = ops::blend(SCALE, &x[2], 0.0, &x[2])?;
                let weights = LstmWeights { input: x[1].clone(), recurrent, bias: x[3].clone() };
                ops::lstm(&x[0], &weights, &Packed::new(lengths.into(), device)?)
            },
            |x| {
                let tensors = [
                    ("weight_ih_l0", x[1].t()?),
                    ("weight_hh_l0", (&x[2] * f64::from(SCALE))?.t()?),
                    ("bias_ih_l0", x[3].get(0)?),
                    ("bias_hh_l0", x[3].get(0)?.zeros_like()?),
                ];
                let tensors =
                    tensors.into_iter().map(|(name, tensor)| (name.into(), tensor)).collect();
                let weights = VarBuilder::from_tensors(tensors, DType::F64, &Device::Cpu);
                let layer = candle_nn::lstm(7, width, LSTMConfig::default(), weights)?;
                each(&x[0], lengths, |x| {
                    layer.states_to_tensor(&layer.seq(&x.unsqueeze(0)?)?)?.get(0)
                })
            },
        );
    }
}
