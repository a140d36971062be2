// A warp works on each row. A lane always serves head lane % 8, whether it steps through columns
// or through the 8 weights of each member of the group.
#include "warp.cuh"

constexpr int HEADS = 8;

struct Member {
  size_t row, first;
  int count, width, head;

  __device__ Member(const unsigned *starts, const unsigned *owners, int width)
      : row(warp_index()), first(starts[owners[row]]), count(starts[owners[row] + 1] - first),
        width(width), head(lane() % HEADS) {}

  __device__ float scale() const { return rsqrtf(width / HEADS); }
  // This lane's head of `a` times that of a row of `table`.
  __device__ float dot(const float *a, const float *table, int member) const {
    const float *b = table + (first + member) * 3 * width;
    float sum = 0;
#pragma unroll 5
    for (int i = head; i < width; i += HEADS) sum += a[i] * b[i];
    return sum;
  }
  // Sums the group's rows of `table`, each times its factor for the head.
  __device__ void combine(float *y, const float *factors, size_t factor_step, const float *table,
                          size_t table_step) const {
    for (int i = lane(); i < width; i += 32) {
      float sum = 0;
#pragma unroll 10
      for (int k = 0; k < count; k++)
        sum += factors[k * factor_step + head] * table[(first + k) * table_step + i];
      y[i] = sum;
    }
  }
};

__device__ inline float head_sum(float value) {
  value += __shfl_xor_sync(ALL_LANES, value, 8);
  return value + __shfl_xor_sync(ALL_LANES, value, 16);
}

KERNEL multi_head_forward(float *y, float *weights, const float *__restrict__ qkv,
                          const unsigned *starts, const unsigned *owners, int longest, int width,
                          unsigned rows) {
  if (warp_index() >= rows) return;
  Member m(starts, owners, width);
  weights += m.row * longest * HEADS;
  float top = NOTHING, total = 0;
  for (int e = lane(); e < m.count * HEADS; e += 32)
    top = fmaxf(top, weights[e] = m.scale() * m.dot(qkv + m.row * 3 * width, qkv + width, e / HEADS));
  top = fmaxf(top, __shfl_xor_sync(ALL_LANES, top, 8));
  top = fmaxf(top, __shfl_xor_sync(ALL_LANES, top, 16));
  for (int e = lane(); e < m.count * HEADS; e += 32) total += expf(weights[e] - top);
  total = head_sum(total);
  for (int e = lane(); e < m.count * HEADS; e += 32) weights[e] = expf(weights[e] - top) / total;
  __syncwarp();
  m.combine(y + m.row * width, weights, HEADS, qkv + 2 * width, 3 * width);
}

KERNEL multi_head_queries(float *dqkv, float *dscores, const float *__restrict__ weights,
                          const float *__restrict__ qkv, const float *__restrict__ dy,
                          const unsigned *starts, const unsigned *owners, int longest, int width,
                          unsigned rows) {
  if (warp_index() >= rows) return;
  Member m(starts, owners, width);
  weights += m.row * longest * HEADS;
  dscores += m.row * longest * HEADS;
  float mean = 0;
  for (int e = lane(); e < m.count * HEADS; e += 32)
    mean += weights[e] * (dscores[e] = m.dot(dy + m.row * width, qkv + 2 * width, e / HEADS));
  mean = head_sum(mean);
  for (int e = lane(); e < m.count * HEADS; e += 32)
    dscores[e] = m.scale() * weights[e] * (dscores[e] - mean);
  __syncwarp();
  m.combine(dqkv + m.row * 3 * width, dscores, HEADS, qkv + width, 3 * width);
}

// Collects a row's key and value gradients from the rows that saw it.
KERNEL multi_head_keys(float *dqkv, const float *__restrict__ dscores,
                       const float *__restrict__ weights, const float *__restrict__ qkv,
                       const float *__restrict__ dy, const unsigned *starts, const unsigned *owners,
                       int longest, int width, unsigned rows) {
  if (warp_index() >= rows) return;
  Member m(starts, owners, width);
  size_t step = size_t(longest) * HEADS, column = m.first * step + (m.row - m.first) * HEADS;
  m.combine(dqkv + (m.row * 3 + 1) * width, dscores + column, step, qkv, 3 * width);
  m.combine(dqkv + (m.row * 3 + 2) * width, weights + column, step, dy, width);
}
