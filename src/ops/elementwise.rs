//! Ops that treat each element alone.

use candle_core::Result;

use super::cpu::{exp, sigmoid, tanh, zip_with};
use super::gpu::{Grid, kernel};
use super::matrix::Output;
use super::{Matrix, require};

/// `a + b`.
pub fn add(a: &Matrix, b: &Matrix) -> Result<Matrix> {
    blend(1.0, a, 1.0, b)
}

/// `p * a + q * b`.
pub fn blend(p: f32, a: &Matrix, q: f32, b: &Matrix) -> Result<Matrix> {
    require!(a.shape() == b.shape());
    let mut y = Output::like(a)?;
    if a.is_cuda() {
        kernel!(blend, Grid::threads(a.len()), &y, p, a, q, b, a.len())?;
    } else {
        zip_with(y.host(), [&a.host()?, &b.host()?], move |_, a, b| p * a + q * b);
    }
    Ok(y.finish()?.derived([a, b], move |_, dy| {
        let scaled =
            |factor| if factor == 1.0 { Ok(dy.clone()) } else { blend(factor, dy, 0.0, dy) };
        Ok([scaled(p)?, scaled(q)?])
    }))
}

/// Adds `q * b` to `a` in place, for every clone of it. The two share no data.
pub fn add_in_place(a: &Matrix, q: f32, b: &Matrix) -> Result<()> {
    require!(a.shape() == b.shape());
    if a.is_cuda() {
        return kernel!(blend, Grid::threads(a.len()), a, 1.0_f32, a, q, b, a.len());
    }
    let b = &*b.host()?;
    a.modify(|a| a.iter_mut().zip(b).for_each(|(a, b)| *a += q * b))
}

/// A function of one number. The numbers are those of `elementwise.cu`.
#[derive(Clone, Copy, Debug)]
pub enum Function {
    Tanh = 0,
    /// `e^x` with `x` held to ±10, so that sums of attention weights neither vanish nor overflow.
    BoundedExp = 1,
    /// `1 / (x + 1e-12)`, for sums that may be empty.
    Reciprocal = 2,
    /// `sqrt(x + 1e-12)`.
    Sqrt = 3,
    /// `ln(1 + e^x)`, which is `-ln σ(-x)`.
    Softplus = 4,
    Relu = 5,
}

const EXP_BOUND: f32 = 10.0;
const TINY: f32 = 1e-12;

/// Applies a function to each element.
pub fn map(x: &Matrix, function: Function) -> Result<Matrix> {
    let mut y = Output::like(x)?;
    if x.is_cuda() {
        kernel!(map_forward, Grid::threads(x.len()), &y, x, function as u32, x.len())?;
    } else {
        let x = x.host()?;
        let (y, x) = (y.host(), [&*x, &*x]);
        match function {
            Function::Relu => zip_with(y, x, |_, x, _| x.max(0.0)),
            Function::Tanh => zip_with(y, x, |_, x, _| tanh(x)),
            Function::BoundedExp => zip_with(y, x, |_, x, _| exp(x.clamp(-EXP_BOUND, EXP_BOUND))),
            Function::Reciprocal => zip_with(y, x, |_, x, _| 1.0 / (x + TINY)),
            Function::Sqrt => zip_with(y, x, |_, x, _| (x + TINY).sqrt()),
            Function::Softplus => zip_with(y, x, |_, x, _| x.max(0.0) + exp(-x.abs()).ln_1p()),
        }
    }
    let y = y.finish()?;
    let result = y.clone();
    Ok(y.derived([x], move |[x], dy| Ok([map_backward(function, x, &result, dy)?])))
}

fn map_backward(function: Function, x: &Matrix, y: &Matrix, dy: &Matrix) -> Result<Matrix> {
    let mut dx = Output::like(x)?;
    if x.is_cuda() {
        kernel!(map_backward, Grid::threads(x.len()), &dx, x, y, dy, function as u32, x.len())?;
        return dx.finish();
    }
    let (x, y, dy) = (x.host()?, y.host()?, dy.host()?);
    let (out, of_x, of_y) = (dx.host(), [&*x, &*dy], [&*y, &*dy]);
    match function {
        Function::Relu => zip_with(out, of_x, |_, x, dy| if x > 0.0 { dy } else { 0.0 }),
        Function::Tanh => zip_with(out, of_y, |_, y, dy| dy * (1.0 - y * y)),
        Function::BoundedExp => {
            zip_with(out, of_x, |_, x, dy| if x.abs() < EXP_BOUND { dy * exp(x) } else { 0.0 });
        }
        Function::Reciprocal => zip_with(out, of_y, |_, y, dy| -dy * y * y),
        Function::Sqrt => zip_with(out, of_y, |_, y, dy| 0.5 * dy / y),
        Function::Softplus => zip_with(out, of_x, |_, x, dy| dy * sigmoid(x)),
    }
    dx.finish()
}
