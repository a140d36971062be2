#include "warp.cuh"

// A block of 8 warps shares each row, since a popular course has thousands of entries.
KERNEL sparse_product(float *y, const unsigned *starts, const unsigned *__restrict__ columns,
                      const float *__restrict__ x, int width) {
  __shared__ float parts[8][128];
  unsigned begin = starts[blockIdx.x], end = starts[blockIdx.x + 1], warp = threadIdx.x / 32;
  for (int first = 0; first < width; first += 128) {
    float sums[4] = {};
#pragma unroll 4
    for (unsigned entry = begin + warp; entry < end; entry += 8) {
      const float *row = x + size_t(columns[entry]) * width + first;
#pragma unroll
      for (int k = 0; k < 4; k++)
        if (first + 32 * k + lane() < width) sums[k] += row[32 * k + lane()];
    }
#pragma unroll
    for (int k = 0; k < 4; k++) parts[warp][32 * k + lane()] = sums[k];
    __syncthreads();
    if (threadIdx.x < 128 && first + threadIdx.x < width) {
      float sum = 0;
      for (int w = 0; w < 8; w++) sum += parts[w][threadIdx.x];
      y[size_t(blockIdx.x) * width + first + threadIdx.x] = sum;
    }
    __syncthreads();
  }
}
