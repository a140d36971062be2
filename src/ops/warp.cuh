// What the CUDA kernels share. They need compute capability 7.5.
#pragma once

#define KERNEL extern "C" __global__ void

constexpr unsigned ALL_LANES = 0xffffffffu;
// Stands for the log of an empty sum, as in cpu.rs.
constexpr float NOTHING = -1e30f;

__device__ inline int lane() { return threadIdx.x % 32; }
__device__ inline unsigned thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ inline unsigned warp_index() { return blockIdx.x * (blockDim.x / 32) + threadIdx.x / 32; }

__device__ inline float warp_sum(float value) {
  for (int step = 16; step > 0; step /= 2) value += __shfl_xor_sync(ALL_LANES, value, step);
  return value;
}

__device__ inline float warp_max(float value) {
  for (int step = 16; step > 0; step /= 2)
    value = fmaxf(value, __shfl_xor_sync(ALL_LANES, value, step));
  return value;
}

__device__ inline float warp_dot(const float *a, const float *b, int width) {
  float sum = 0;
#pragma unroll 4
  for (int i = lane(); i < width; i += 32) sum += a[i] * b[i];
  return warp_sum(sum);
}

// Turns scores into probabilities and returns the log of their normaliser.
__device__ inline float warp_softmax(float *scores, int count) {
  __syncwarp();
  float top = NOTHING, total = 0;
  for (int i = lane(); i < count; i += 32) top = fmaxf(top, scores[i]);
  top = warp_max(top);
  for (int i = lane(); i < count; i += 32) total += expf(scores[i] - top);
  total = fmaxf(warp_sum(total), 1.0f);
  for (int i = lane(); i < count; i += 32) scores[i] = expf(scores[i] - top) / total;
  __syncwarp();
  return top + logf(total);
}

__device__ inline float sigmoid(float x) { return 1.0f / (1.0f + expf(-x)); }

// The rows of sequences in the layout of packed.rs.
struct Packed {
  const unsigned *starts;
  int steps;

  __device__ int alive(int step) const { return step < steps ? starts[step + 1] - starts[step] : 0; }
  __device__ size_t row(int step, int sequence) const { return starts[step] + sequence; }
  __device__ int step_of(unsigned row) const {
    int step = 0;
    while (starts[step + 1] <= row) step++;
    return step;
  }
};
