#include "warp.cuh"

KERNEL scale_rows(float *y, const float *x, const float *factors, unsigned width, unsigned count) {
  unsigned i = thread_index();
  if (i < count) y[i] = x[i] * factors[i / width];
}

KERNEL add_to_rows(float *y, const float *x, const float *bias, unsigned width, unsigned count) {
  unsigned i = thread_index();
  if (i < count) y[i] = x[i] + bias[i % width];
}

KERNEL row_dot(float *y, const float *a, const float *b, int width, unsigned rows) {
  size_t row = warp_index();
  if (row >= rows) return;
  float sum = warp_dot(a + row * width, b + row * width, width);
  if (lane() == 0) y[row] = sum;
}

// A block of 32 warps sums 32 columns.
KERNEL column_sums(float *y, const float *__restrict__ x, int width, int rows) {
  __shared__ float parts[32][33];
  int warp = threadIdx.x / 32, first = blockIdx.x * 32;
  float sum = 0;
  if (first + lane() < width) {
#pragma unroll 8
    for (int row = warp; row < rows; row += 32) sum += x[size_t(row) * width + first + lane()];
  }
  parts[warp][lane()] = sum;
  __syncthreads();
  sum = warp_sum(parts[lane()][warp]);
  if (lane() == 0 && first + warp < width) y[first + warp] = sum;
}
