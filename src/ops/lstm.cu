// A block carries GROUP sequences through all their steps, so a batch is one launch each way.
// Shared memory holds, for each of them, a hidden state, a cell and four gates.
#include "warp.cuh"

constexpr int GROUP = 2;

struct Group {
  Packed packed;
  int first;
  float *hidden, *cell, *gates;

  __device__ Group(const unsigned *starts, int steps, int width)
      : packed{starts, steps}, first(blockIdx.x * GROUP) {
    extern __shared__ float memory[];
    hidden = memory;
    cell = hidden + GROUP * width;
    gates = cell + GROUP * width;
    for (int i = threadIdx.x; i < GROUP * 6 * width; i += blockDim.x) memory[i] = 0;
    __syncthreads();
  }
  __device__ int alive(int step) const { return min(GROUP, packed.alive(step) - first); }
  __device__ size_t row(int step, int member) const { return packed.row(step, first + member); }
};

KERNEL lstm_forward(float *gates, float *cells, float *hidden, const float *__restrict__ recurrent,
                    const float *bias, const unsigned *starts, int steps, int width) {
  Group group(starts, steps, width);
  for (int step = 0, alive; (alive = group.alive(step)) > 0; step++) {
    for (int j = threadIdx.x; j < 4 * width; j += blockDim.x) {
      float sums[GROUP] = {};
      if (step > 0) {
#pragma unroll 32
        for (int k = 0; k < width; k++) {
          float weight = recurrent[k * 4 * width + j];
#pragma unroll
          for (int m = 0; m < GROUP; m++) sums[m] += group.hidden[m * width + k] * weight;
        }
      }
#pragma unroll
      for (int m = 0; m < GROUP; m++) {
        if (m >= alive) break;
        float &gate = gates[group.row(step, m) * 4 * width + j];
        float sum = gate + sums[m] + bias[j];
        group.gates[m * 4 * width + j] = gate = j / width == 2 ? tanhf(sum) : sigmoid(sum);
      }
    }
    __syncthreads();
    for (int e = threadIdx.x; e < alive * width; e += blockDim.x) {
      int m = e / width, i = e % width;
      const float *gate = group.gates + m * 4 * width + i;
      size_t at = group.row(step, m) * width + i;
      cells[at] = group.cell[e] = gate[width] * group.cell[e] + gate[0] * gate[2 * width];
      hidden[at] = group.hidden[e] = gate[3 * width] * tanhf(group.cell[e]);
    }
    __syncthreads();
  }
}

// Here the group's shared memory holds gradients.
KERNEL lstm_backward(float *dgates, float *before, const float *gates, const float *cells,
                     const float *hidden, const float *__restrict__ recurrent, const float *dy,
                     const unsigned *starts, int steps, int width) {
  Group group(starts, steps, width);
  int length = 0;
  while (group.alive(length) > 0) length++;
  for (int step = length - 1; step >= 0; step--) {
    for (int e = threadIdx.x; e < group.alive(step) * width; e += blockDim.x) {
      int m = e / width, i = e % width;
      size_t row = group.row(step, m), at = row * width + i;
      size_t old = step > 0 ? group.row(step - 1, m) * width + i : 0;
      const float *gate = gates + row * 4 * width + i;
      float input = gate[0], forget = gate[width], candidate = gate[2 * width];
      float output = gate[3 * width], squashed = tanhf(cells[at]);
      float dhidden = group.hidden[e] + dy[at];
      float dcell = group.cell[e] + dhidden * output * (1 - squashed * squashed);
      float d[4] = {dcell * candidate * input * (1 - input),
                    step > 0 ? dcell * cells[old] * forget * (1 - forget) : 0.0f,
                    dcell * input * (1 - candidate * candidate),
                    dhidden * squashed * output * (1 - output)};
#pragma unroll
      for (int g = 0; g < 4; g++)
        dgates[(row * 4 + g) * width + i] = group.gates[(m * 4 + g) * width + i] = d[g];
      group.cell[e] = dcell * forget;
      before[at] = step > 0 ? hidden[old] : 0.0f;
    }
    if (step == 0) break;
    __syncthreads();
#pragma unroll 2
    for (int k = threadIdx.x / 32; k < width; k += blockDim.x / 32) {
      float sums[GROUP] = {};
#pragma unroll 16
      for (int j = lane(); j < 4 * width; j += 32) {
        float weight = recurrent[k * 4 * width + j];
#pragma unroll
        for (int m = 0; m < GROUP; m++) sums[m] += group.gates[m * 4 * width + j] * weight;
      }
#pragma unroll
      for (int m = 0; m < GROUP; m++) {
        float sum = warp_sum(sums[m]);
        if (lane() == 0) group.hidden[m * width + k] = sum;
      }
    }
    __syncthreads();
  }
}
