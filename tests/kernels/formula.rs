//! Compares an op, forward and backward, with its formula in plain `f64` candle tensors.

use candle_core::{DType, Device, Result, Tensor, Var};
use lmsrec::models::Random;
use lmsrec::ops::{Jagged, Matrix, backward, gpu};
use rand::{RngExt, SeedableRng};

pub fn devices() -> Vec<Device> {
    let cuda = gpu::device();
    if std::env::var_os("LMSREC_REQUIRE_CUDA").is_some() {
        cuda.as_ref().unwrap();
    }
    [Device::Cpu].into_iter().chain(cuda).collect()
}

pub fn random_values(count: usize, random: &mut Random) -> Vec<f32> {
    (0..count).map(|_| random.random_range(-1.0..1.0)).collect()
}

/// `rows` lists of up to `most` numbers below `bound`, with repeats and empty lists.
pub fn random_lists(rows: usize, most: usize, bound: usize, random: &mut Random) -> Jagged {
    let mut list = |_| {
        let count = random.random_range(0..=most);
        (0..count).map(|_| random.random_range(0..bound as u32)).collect::<Vec<_>>()
    };
    (0..rows).map(&mut list).collect()
}

/// How often each list names each column.
pub fn counts(lists: &Jagged, columns: usize) -> Tensor {
    let mut counts = vec![0.0_f64; lists.rows() * columns];
    for (row, list) in lists.iter().enumerate() {
        list.iter().for_each(|&column| counts[row * columns + column as usize] += 1.0);
    }
    Tensor::from_vec(counts, (lists.rows(), columns), &Device::Cpu).unwrap()
}

pub fn precise(matrix: &Matrix) -> Tensor {
    matrix.tensor().to_device(&Device::Cpu).unwrap().to_dtype(DType::F64).unwrap()
}

#[track_caller]
pub fn assert_close(actual: &Matrix, expected: &Tensor, what: &str) {
    assert_eq!(actual.tensor().dims(), expected.dims(), "{what}");
    let expected: Vec<f64> = expected.flatten_all().unwrap().to_vec1().unwrap();
    let tolerance = 5e-5 * expected.iter().fold(1.0_f64, |most, value| most.max(value.abs()));
    for (i, (a, e)) in actual.to_vec().unwrap().into_iter().zip(expected).enumerate() {
        let device = actual.device();
        assert!(
            (f64::from(a) - e).abs() <= tolerance,
            "{what} on {device:?}, element {i}: {a} for {e}"
        );
    }
}

/// Gives both versions random inputs of these shapes, and their results a random gradient.
#[track_caller]
pub fn check(
    shapes: &[(usize, usize)],
    op: impl Fn(&[Matrix], &Device) -> Result<Matrix>,
    formula: impl Fn(&[Tensor]) -> Result<Tensor>,
) {
    for device in devices() {
        let random = &mut Random::seed_from_u64(shapes.iter().map(|s| (s.0 * s.1) as u64).sum());
        let mut matrix = |(rows, columns)| {
            Matrix::from_vec(random_values(rows * columns, random), columns, &device).unwrap()
        };
        let inputs: Vec<Matrix> = shapes.iter().map(|&shape| matrix(shape).leaf()).collect();
        let variables: Vec<Tensor> = inputs
            .iter()
            .map(|input| Var::from_tensor(&precise(input)).unwrap().into_inner())
            .collect();
        let (actual, expected) = (op(&inputs, &device).unwrap(), formula(&variables).unwrap());
        assert_close(&actual, &expected, &format!("the result for {shapes:?}"));

        let upstream = matrix(actual.shape());
        let mut gradients = backward(&[(&actual, &upstream)]).unwrap();
        let plain = (expected * precise(&upstream)).unwrap().sum_all().unwrap().backward().unwrap();
        for (i, (input, variable)) in inputs.iter().zip(&variables).enumerate() {
            let gradient = gradients.take(input).unwrap().unwrap();
            assert_close(
                &gradient,
                plain.get(variable).unwrap(),
                &format!("gradient {i} for {shapes:?}"),
            );
        }
    }
}
