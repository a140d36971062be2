//! Small dense algebra in `f64` on the host: all that has the size of the ranks.

use candle_core::{Device, Error, Result};
use faer::linalg::solvers::DenseSolveCore;
use faer::{Mat, Side};
use ndarray::linalg::general_mat_mul;
use ndarray::{Array1, Array2, ArrayD, ArrayView2, ArrayView3, Axis};

use crate::ops::{Matrix, transposed_product};

pub(super) fn to_host(matrix: &Matrix) -> Result<Array2<f64>> {
    let values = matrix.to_vec()?.into_iter().map(f64::from).collect();
    Array2::from_shape_vec(matrix.shape(), values).map_err(Error::wrap)
}

pub fn to_device(array: ArrayView2<f64>, device: &Device) -> Result<Matrix> {
    Matrix::from_vec(array.iter().map(|&value| value as f32).collect(), array.ncols(), device)
}

/// `x' x`.
pub(super) fn gram(x: &Matrix) -> Result<Array2<f64>> {
    to_host(&transposed_product(x, x)?)
}

fn to_faer(array: &Array2<f64>) -> Mat<f64> {
    Mat::from_fn(array.nrows(), array.ncols(), |i, j| array[[i, j]])
}

/// The eigenvalues of a positive semi-definite matrix, largest first, and their vectors as columns.
pub(super) fn eigen(symmetric: &Array2<f64>) -> Result<(Array1<f64>, Array2<f64>)> {
    let eigen = to_faer(symmetric).self_adjoint_eigen(Side::Lower).map_err(Error::debug)?;
    let (size, values, vectors) = (symmetric.nrows(), eigen.S().column_vector(), eigen.U());
    Ok((
        Array1::from_shape_fn(size, |j| values[size - 1 - j].max(0.0)),
        Array2::from_shape_fn((size, size), |(i, j)| vectors[(i, size - 1 - j)]),
    ))
}

/// The inverse of a positive semi-definite matrix plus `ridge` on its diagonal.
pub(super) fn ridge_inverse(mut matrix: Array2<f64>, ridge: f64) -> Result<Array2<f64>> {
    // It was summed in f32, so it may be indefinite by that much.
    let rounding = 1e-6 * matrix.diag().fold(1e-6, |most: f64, &value| most.max(value));
    matrix.diag_mut().mapv_inplace(|value| value + ridge.max(rounding));
    let Ok(factors) = to_faer(&matrix).llt(Side::Lower) else {
        // Thousands of equal rows all round the same way, and so by more than that.
        let (values, vectors) = eigen(&matrix)?;
        return Ok((&vectors / &values.mapv(|value| value.max(rounding))).dot(&vectors.t()));
    };
    let inverse = factors.inverse();
    Ok(Array2::from_shape_fn(matrix.dim(), |(i, j)| inverse[(i, j)]))
}

/// A tensor as the axes before `axis`, that axis, and those after it.
fn around(x: &ArrayD<f64>, axis: usize) -> ArrayView3<'_, f64> {
    let size = |axes: &[usize]| axes.iter().product::<usize>();
    let shape = (size(&x.shape()[..axis]), x.shape()[axis], size(&x.shape()[axis + 1..]));
    x.view().into_shape_with_order(shape).expect("tensors are contiguous")
}

/// The mode-n product of Eq. 3 with each of the given matrices, `[new size, old size]`.
pub fn mode_products<'a>(
    x: &ArrayD<f64>,
    by: impl IntoIterator<Item = (usize, ArrayView2<'a, f64>)>,
) -> ArrayD<f64> {
    by.into_iter().fold(x.clone(), |x, (axis, matrix)| {
        let old = around(&x, axis);
        let mut new = ndarray::Array3::zeros((old.dim().0, matrix.nrows(), old.dim().2));
        if old.dim().2 == 1 {
            let mut rows = new.index_axis_mut(Axis(2), 0);
            general_mat_mul(1.0, &old.index_axis(Axis(2), 0), &matrix.t(), 0.0, &mut rows);
        } else {
            for (old, mut new) in old.outer_iter().zip(new.outer_iter_mut()) {
                general_mat_mul(1.0, &matrix, &old, 0.0, &mut new);
            }
        }
        let mut shape = x.shape().to_vec();
        shape[axis] = matrix.nrows();
        new.into_shape_with_order(shape).expect("the sizes agree")
    })
}

/// The unfolding of `a` along `axis` times the transpose of that of `b`.
pub(super) fn unfolded_product(a: &ArrayD<f64>, b: &ArrayD<f64>, axis: usize) -> Array2<f64> {
    let (a, b) = (around(a, axis), around(b, axis));
    if a.dim().2 == 1 {
        return a.index_axis(Axis(2), 0).t().dot(&b.index_axis(Axis(2), 0));
    }
    let mut sum = Array2::zeros((a.dim().1, b.dim().1));
    for (a, b) in a.outer_iter().zip(b.outer_iter()) {
        general_mat_mul(1.0, &a, &b.t(), 1.0, &mut sum);
    }
    sum
}
