//! The leading left singular vectors of a sparse matrix, by subspace iteration.

use candle_core::{Device, Result};
use ndarray::{Array1, Array2, s};
use rand::RngExt;

use super::dense::{eigen, gram, to_device, to_host};
use crate::models::Random;
use crate::ops::{Matrix, Sparse, matmul, sparse_product, transposed_product};

/// Extra directions, which let the last wanted ones converge.
const SPARE: usize = 16;
const ITERATIONS: usize = 6;

/// `[rows, rank]`. Exact where the matrix has at most `rank + 16` rows. Otherwise a direction in
/// which the matrix has nothing may come out as zeros.
pub(super) fn leading_vectors(
    matrix: &Sparse,
    rank: usize,
    random: &mut Random,
    device: &Device,
) -> Result<Matrix> {
    let transposed = matrix.transposed();
    let (rows, width) = (transposed.columns(), rank + SPARE);
    let (mut basis, mut iterations) = (to_device(Array2::eye(rows.min(width)).view(), device)?, 0);
    if rows > width {
        let start = (0..rows * width).map(|_| random.random_range(-1.0..1.0)).collect();
        (basis, iterations) = (orthonormal(&Matrix::from_vec(start, width, device)?)?, ITERATIONS);
    }
    loop {
        let image = sparse_product(matrix, &sparse_product(&transposed, &basis)?)?;
        let (values, vectors) = eigen(&to_host(&transposed_product(&basis, &image)?)?)?;
        if iterations == 0 {
            return matmul(&basis, &to_device(vectors.slice(s![.., ..rank]), device)?);
        }
        iterations -= 1;
        // Rotating and scaling first leaves the columns nearly orthonormal, which f32 needs.
        basis = orthonormal(&matmul(
            &image,
            &to_device((vectors * inverse_powers(&values, 1.0)).view(), device)?,
        )?)?;
    }
}

fn orthonormal(x: &Matrix) -> Result<Matrix> {
    let (values, vectors) = eigen(&gram(x)?)?;
    matmul(x, &to_device((vectors * inverse_powers(&values, 0.5)).view(), x.device())?)
}

/// Zero for an eigenvalue that is lost in the rounding of the largest.
fn inverse_powers(values: &Array1<f64>, power: f64) -> Array1<f64> {
    values.mapv(|value| if value > 1e-6 * values[0] { value.powf(-power) } else { 0.0 })
}
