//! The register kernel behind every dense product on the CPU.
//!
//! A general BLAS packs its operands on each call and picks its order of summation by shape. Here
//! a right-hand side is packed once for all the steps of an LSTM or all the learners of a batch,
//! Top-N reads scores while they are still in registers, and a row's result is the same alone as
//! in any batch.

use aligned_vec::{AVec, CACHELINE_ALIGN};
use pulp::{Arch, Simd, WithSimd};

/// Rows of a tile. With two vectors of columns it fills 12 of AVX2's 16 registers.
pub(super) const TILE_ROWS: usize = 6;
/// The most floats in two vectors.
pub(super) const WIDEST_PANEL: usize = 32;
/// The part of a panel that stays in the first-level cache while the rows pass by.
const DEPTH_BLOCK: usize = 256;

/// A row-major matrix, or its transpose.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    values: &'a [f32],
    pub rows: usize,
    pub columns: usize,
    row_step: usize,
    column_step: usize,
}

impl<'a> View<'a> {
    pub fn new(values: &'a [f32], columns: usize) -> Self {
        Self { values, rows: values.len() / columns, columns, row_step: columns, column_step: 1 }
    }

    pub fn transposed(self) -> Self {
        let Self { values, rows, columns, row_step, column_step } = self;
        Self { values, rows: columns, columns: rows, row_step: column_step, column_step: row_step }
    }

    pub fn turned(self, transposed: bool) -> Self {
        if transposed { self.transposed() } else { self }
    }

    /// At most `count` rows from `first`.
    #[inline(always)]
    pub fn rows_from(self, first: usize, count: usize) -> Self {
        let values = &self.values[first * self.row_step..];
        Self { values, rows: count.min(self.rows - first), ..self }
    }

    #[inline(always)]
    fn columns_from(self, first: usize, count: usize) -> Self {
        self.transposed().rows_from(first, count).transposed()
    }

    /// Copies the elements column by column, each column padded to `height`.
    #[inline(always)]
    fn copy_by_column(self, height: usize, copy: &mut [f32]) {
        for (c, copy) in copy.chunks_exact_mut(height).take(self.columns).enumerate() {
            let column = &self.values[c * self.column_step..];
            if self.row_step == 1 && self.rows == height {
                copy.copy_from_slice(&column[..height]);
            } else {
                for (r, copy) in copy[..self.rows].iter_mut().enumerate() {
                    *copy = column[r * self.row_step];
                }
            }
        }
    }
}

/// A right-hand side `[depth, columns]`, cut into strips two vectors wide, each contiguous.
pub(super) struct Panels {
    values: AVec<f32>,
    depth: usize,
    pub columns: usize,
}

impl Panels {
    pub fn new(matrix: View) -> Self {
        struct Pack<'a>(View<'a>);
        impl WithSimd for Pack<'_> {
            type Output = AVec<f32>;

            #[inline(always)]
            fn with_simd<S: Simd>(self, _: S) -> AVec<f32> {
                let (matrix, width) = (self.0, 2 * S::F32_LANES);
                let size = matrix.rows * matrix.columns.next_multiple_of(width);
                let mut values = AVec::from_iter(CACHELINE_ALIGN, std::iter::repeat_n(0.0, size));
                for (p, panel) in values.chunks_mut((matrix.rows * width).max(1)).enumerate() {
                    matrix.transposed().rows_from(p * width, width).copy_by_column(width, panel);
                }
                values
            }
        }
        let values = Arch::new().dispatch(Pack(matrix));
        Self { values, depth: matrix.rows, columns: matrix.columns }
    }

    /// Each panel, as its rows of two vectors. The last is padded with zeros.
    #[inline(always)]
    pub fn iter<S: Simd>(&self) -> impl Iterator<Item = &[[S::f32s; 2]]> {
        bytemuck::cast_slice(&self.values).chunks(self.depth.max(1))
    }

    /// `result += left * self`, on this thread.
    pub fn add_product(&self, left: View, result: &mut [f32]) {
        assert!(left.columns == self.depth && result.len() == left.rows * self.columns);
        Arch::new().dispatch(AddProduct { left, right: self, result });
    }
}

struct AddProduct<'a> {
    left: View<'a>,
    right: &'a Panels,
    result: &'a mut [f32],
}

impl WithSimd for AddProduct<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { left, right, result } = self;
        let (width, columns) = (2 * S::F32_LANES, right.columns);
        // A transposed left side would touch a new cache line at each step, so it is copied.
        let tiles = left.rows.div_ceil(TILE_ROWS);
        let copied = left.column_step != 1;
        let mut copy = vec![0.0; if copied { tiles * TILE_ROWS * DEPTH_BLOCK } else { 0 }];
        for start in (0..right.depth).step_by(DEPTH_BLOCK) {
            let left = left.columns_from(start, DEPTH_BLOCK);
            for (t, copy) in copy.chunks_mut(TILE_ROWS * DEPTH_BLOCK).enumerate() {
                left.rows_from(t * TILE_ROWS, TILE_ROWS).copy_by_column(TILE_ROWS, copy);
            }
            for (p, panel) in right.iter::<S>().enumerate() {
                let panel = &panel[start..][..left.columns];
                let filled = width.min(columns - p * width);
                for t in 0..tiles {
                    let mut rows = left.rows_from(t * TILE_ROWS, TILE_ROWS);
                    if copied {
                        let values = &copy[t * TILE_ROWS * DEPTH_BLOCK..];
                        rows = View { values, row_step: 1, column_step: TILE_ROWS, ..rows };
                    }
                    let result = &mut result[t * TILE_ROWS * columns + p * width..];
                    for_tile_height!(
                        rows.rows,
                        add_tile::<S>(simd, rows, panel, result, columns, filled)
                    );
                }
            }
        }
    }
}

/// Calls a function whose last generic parameter is the number of rows in a tile.
macro_rules! for_tile_height {
    ($rows:expr, $function:ident::<$simd:ty>($($argument:expr),*)) => {
        match $rows {
            1 => $function::<$simd, 1>($($argument),*),
            2 => $function::<$simd, 2>($($argument),*),
            3 => $function::<$simd, 3>($($argument),*),
            4 => $function::<$simd, 4>($($argument),*),
            5 => $function::<$simd, 5>($($argument),*),
            _ => $function::<$simd, 6>($($argument),*),
        }
    };
}
pub(super) use for_tile_height;

#[inline(always)]
fn add_tile<S: Simd, const ROWS: usize>(
    simd: S,
    left: View,
    panel: &[[S::f32s; 2]],
    result: &mut [f32],
    stride: usize,
    filled: usize,
) {
    let width = 2 * S::F32_LANES;
    let mut sums = [[simd.splat_f32s(0.0); 2]; ROWS];
    multiply_tile(simd, left, panel, &mut sums);
    for (r, sums) in sums.into_iter().enumerate() {
        let result = &mut result[r * stride..];
        if filled == width {
            let result: &mut [S::f32s] = bytemuck::cast_slice_mut(&mut result[..width]);
            result[0] = simd.add_f32s(result[0], sums[0]);
            result[1] = simd.add_f32s(result[1], sums[1]);
        } else {
            let sums = std::hint::black_box(sums);
            for (result, sum) in
                result[..filled].iter_mut().zip(bytemuck::cast_slice::<_, f32>(&sums))
            {
                *result += sum;
            }
        }
    }
}

/// `sums += left * panel`, for a left side of `ROWS` rows.
#[inline(always)]
pub(super) fn multiply_tile<S: Simd, const ROWS: usize>(
    simd: S,
    left: View,
    panel: &[[S::f32s; 2]],
    sums: &mut [[S::f32s; 2]; ROWS],
) {
    let View { values, row_step, column_step, .. } = left;
    assert!((ROWS - 1) * row_step + panel.len().saturating_sub(1) * column_step < values.len());
    for (k, right) in panel.iter().enumerate() {
        for (r, sums) in sums.iter_mut().enumerate() {
            // SAFETY: the largest index was checked above.
            let left =
                simd.splat_f32s(unsafe { *values.get_unchecked(r * row_step + k * column_step) });
            sums[0] = simd.mul_add_e_f32s(left, right[0], sums[0]);
            sums[1] = simd.mul_add_e_f32s(left, right[1], sums[1]);
        }
    }
}
