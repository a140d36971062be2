//! An LSTM layer over packed sequences.

use candle_core::Result;

use super::cpu::{row, row_mut, sigmoid, tanh, vectorized};
use super::gpu::{Grid, kernel};
use super::matrix::Output;
use super::panels::{Panels, View};
use super::product::Operand::{Plain, Transposed};
use super::product::product;
use super::rowwise::column_sums;
use super::{Matrix, Packed, require};

/// The widest state whose block fits the shared memory of every card.
pub const MAX_LSTM_WIDTH: usize = 512;
/// Sequences that share a CUDA block, and so each read of the weights. Also in `lstm.cu`.
const GROUP: usize = 2;

/// Columns hold the input, forget, candidate and output gates, in that order.
pub struct LstmWeights {
    /// `[inputs, 4d]`
    pub input: Matrix,
    /// `[d, 4d]`
    pub recurrent: Matrix,
    /// `[1, 4d]`
    pub bias: Matrix,
}

/// The hidden state `[n, d]` after each step, starting from zeros.
pub fn lstm(x: &Matrix, weights: &LstmWeights, packed: &Packed) -> Result<Matrix> {
    let LstmWeights { input, recurrent, bias } = weights;
    let width = recurrent.rows();
    require!(x.rows() == packed.rows() && width <= MAX_LSTM_WIDTH && bias.rows() == 1);
    require!([input, recurrent, bias].iter().all(|weights| weights.columns() == 4 * width));
    let state = || Output::new((x.rows(), width), x.device());
    let (mut gates, mut cells, mut hidden) = (product(Plain(x), Plain(input))?, state()?, state()?);
    if x.is_cuda() {
        let (grid, starts, steps) = (grid(packed, width), &packed.device_starts, packed.steps());
        kernel!(
            lstm_forward,
            grid,
            &gates,
            &cells,
            &hidden,
            recurrent,
            bias,
            starts,
            steps,
            width
        )?;
    } else {
        let recurrent = recurrent.panels(false)?;
        let (bias, state) = (&*bias.host()?, [gates.host(), cells.host(), hidden.host()]);
        vectorized(
            #[inline(always)]
            || advance(packed, &recurrent, bias, state),
        );
    }
    let hidden = hidden.finish()?;
    let (gates, cells, packed) = (gates.finish()?, cells.finish()?, packed.clone());
    let pass = Pass { gates, cells, hidden: hidden.clone(), packed };
    Ok(hidden.derived([x, input, recurrent, bias], move |[x, input, recurrent, _], dy| {
        let (dgates, before) = pass.backward(recurrent, dy)?;
        Ok([
            product(Plain(&dgates), Transposed(input))?.finish()?,
            product(Transposed(x), Plain(&dgates))?.finish()?,
            product(Transposed(&before), Plain(&dgates))?.finish()?,
            column_sums(&dgates)?,
        ])
    }))
}

fn grid(packed: &Packed, width: usize) -> Grid {
    let shared_bytes = GROUP * 6 * width * size_of::<f32>();
    Grid { blocks: packed.lengths().len().div_ceil(GROUP), threads: 512, shared_bytes }
}

#[inline(always)]
fn quarters(gates: &mut [f32], width: usize) -> [&mut [f32]; 4] {
    let (input, rest) = gates.split_at_mut(width);
    let (forget, rest) = rest.split_at_mut(width);
    let (candidate, output) = rest.split_at_mut(width);
    [input, forget, candidate, &mut output[..width]]
}

/// The gates come in as the inputs' share, and leave activated.
#[inline(always)]
fn advance(packed: &Packed, recurrent: &Panels, bias: &[f32], state: [&mut [f32]; 3]) {
    let [gates, cells, hidden] = state;
    let width = bias.len() / 4;
    for step in 0..packed.steps() {
        let rows = packed.step(step);
        if step > 0 {
            let before = packed.row(step - 1, 0) * width;
            let before = before..before + rows.len() * width;
            let gates = &mut gates[rows.start * 4 * width..rows.end * 4 * width];
            recurrent.add_product(View::new(&hidden[before.clone()], width), gates);
            cells.copy_within(before, rows.start * width);
        }
        for r in rows {
            let gates = row_mut(gates, r, 4 * width);
            gates.iter_mut().zip(bias).for_each(|(gate, bias)| *gate += bias);
            let [input, forget, candidate, output] = quarters(gates, width);
            for sums in [&mut *input, &mut *forget, &mut *output] {
                for sum in sums {
                    *sum = sigmoid(*sum);
                }
            }
            let (cell, hidden) = (row_mut(cells, r, width), row_mut(hidden, r, width));
            // Within the next loop, this keeps the compiler from vectorising either.
            for sum in &mut *candidate {
                *sum = tanh(*sum);
            }
            for (((cell, forget), input), candidate) in
                cell.iter_mut().zip(&*forget).zip(&*input).zip(&*candidate)
            {
                *cell = forget.mul_add(*cell, input * candidate);
            }
            for i in 0..width {
                hidden[i] = output[i] * tanh(cell[i]);
            }
        }
    }
}

/// What the backward pass needs of the forward one.
struct Pass {
    gates: Matrix,
    cells: Matrix,
    hidden: Matrix,
    packed: Packed,
}

impl Pass {
    /// The gradient of the gates before their activation, and the hidden state before each step.
    fn backward(&self, recurrent: &Matrix, dy: &Matrix) -> Result<(Matrix, Matrix)> {
        let Self { gates, cells, hidden, packed } = self;
        let width = recurrent.rows();
        let (mut dgates, mut before) = (Output::like(gates)?, Output::like(hidden)?);
        if dy.is_cuda() {
            let (grid, starts, steps) =
                (grid(packed, width), &packed.device_starts, packed.steps());
            kernel!(
                lstm_backward,
                grid,
                &dgates,
                &before,
                gates,
                cells,
                hidden,
                recurrent,
                dy,
                starts,
                steps,
                width,
            )?;
        } else {
            let recurrent = recurrent.panels(true)?;
            let saved = [&*gates.host()?, &*cells.host()?, &*hidden.host()?, &*dy.host()?];
            let (dgates, before) = (dgates.host(), before.host());
            vectorized(
                #[inline(always)]
                || retreat(packed, &recurrent, saved, dgates, before),
            );
        }
        Ok((dgates.finish()?, before.finish()?))
    }
}

#[inline(always)]
fn retreat(
    packed: &Packed,
    recurrent: &Panels,
    [gates, cells, hidden, dy]: [&[f32]; 4],
    dgates: &mut [f32],
    before: &mut [f32],
) {
    let width = recurrent.columns;
    let zeros = vec![0.0; width];
    // What the following step hands back, by sequence.
    let mut dcells = vec![0.0; packed.lengths().len() * width];
    let mut dhiddens = dcells.clone();
    for step in (0..packed.steps()).rev() {
        let rows = packed.step(step);
        for (s, r) in rows.clone().enumerate() {
            let mut old_cell = &zeros[..width];
            if step > 0 {
                old_cell = row(cells, packed.row(step - 1, s), width);
                row_mut(before, r, width).copy_from_slice(row(
                    hidden,
                    packed.row(step - 1, s),
                    width,
                ));
            }
            let gate = |index| row(gates, 4 * r + index, width);
            let (input, forget, candidate, output) = (gate(0), gate(1), gate(2), gate(3));
            let [dinput, dforget, dcandidate, doutput] =
                quarters(row_mut(dgates, r, 4 * width), width);
            let (dcell, dhidden) = (row_mut(&mut dcells, s, width), row(&dhiddens, s, width));
            let (cell, dy) = (row(cells, r, width), row(dy, r, width));
            for i in 0..width {
                let (squashed, dhidden) = (tanh(cell[i]), dhidden[i] + dy[i]);
                dcell[i] += dhidden * output[i] * (1.0 - squashed * squashed);
                doutput[i] = dhidden * squashed * output[i] * (1.0 - output[i]);
            }
            for i in 0..width {
                dinput[i] = dcell[i] * candidate[i] * input[i] * (1.0 - input[i]);
                dcandidate[i] = dcell[i] * input[i] * (1.0 - candidate[i] * candidate[i]);
            }
            for i in 0..width {
                dforget[i] = dcell[i] * old_cell[i] * forget[i] * (1.0 - forget[i]);
                dcell[i] *= forget[i];
            }
        }
        if step > 0 {
            let dhiddens = &mut dhiddens[..rows.len() * width];
            dhiddens.fill(0.0);
            let dgates = &dgates[rows.start * 4 * width..rows.end * 4 * width];
            recurrent.add_product(View::new(dgates, 4 * width), dhiddens);
        }
    }
}
