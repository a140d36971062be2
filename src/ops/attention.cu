// A warp works on each row. `weights` and `dscores` have `steps` entries for each row.
#include "warp.cuh"

enum Part { QUERY, KEY, VALUE };

struct Token {
  Packed packed;
  int width, step, sequence;
  size_t row;

  __device__ Token(const unsigned *starts, int steps, int width)
      : packed{starts, steps}, width(width), row(warp_index()) {
    step = exists() ? packed.step_of(row) : 0;
    sequence = row - starts[step];
  }
  __device__ bool exists() const { return row < packed.starts[packed.steps]; }
  // Where a third of another step of this sequence starts in qkv.
  __device__ size_t at(Part part, int other) const {
    return (3 * packed.row(other, sequence) + part) * width;
  }
  // Sums one part of the steps up to this one, each times its factor.
  __device__ void combine(float *y, const float *factors, const float *qkv, Part part) const {
    for (int i = lane(); i < width; i += 32) {
      float sum = 0;
#pragma unroll 4
      for (int seen = 0; seen <= step; seen++) sum += factors[seen] * qkv[at(part, seen) + i];
      y[i] = sum;
    }
  }
};

KERNEL attention_forward(float *y, float *weights, const float *__restrict__ qkv,
                         const unsigned *starts, int steps, int width) {
  Token token(starts, steps, width);
  if (!token.exists()) return;
  weights += token.row * steps;
  for (int seen = 0; seen <= token.step; seen++) {
    float score = warp_dot(qkv + token.at(QUERY, token.step), qkv + token.at(KEY, seen), width);
    if (lane() == 0) weights[seen] = score / sqrtf(width);
  }
  warp_softmax(weights, token.step + 1);
  token.combine(y + token.row * width, weights, qkv, VALUE);
}

KERNEL attention_queries(float *dqkv, float *dscores, const float *weights,
                         const float *__restrict__ qkv, const float *__restrict__ dy,
                         const unsigned *starts, int steps, int width) {
  Token token(starts, steps, width);
  if (!token.exists()) return;
  weights += token.row * steps;
  dscores += token.row * steps;
  float mean = 0;
  for (int seen = 0; seen <= token.step; seen++) {
    float dweight = warp_dot(dy + token.row * width, qkv + token.at(VALUE, seen), width);
    mean += weights[seen] * dweight;
    if (lane() == seen % 32) dscores[seen] = dweight;
  }
  for (int seen = lane(); seen <= token.step; seen += 32)
    dscores[seen] = weights[seen] * (dscores[seen] - mean) / sqrtf(width);
  __syncwarp();
  token.combine(dqkv + token.at(QUERY, token.step), dscores, qkv, KEY);
}

// Collects a row's key and value gradients from the steps that saw it.
KERNEL attention_keys(float *dqkv, const float *dscores, const float *weights, const float *qkv,
                      const float *dy, const unsigned *starts, int steps, int width) {
  Token token(starts, steps, width);
  if (!token.exists()) return;
  int length = token.step;
  while (token.sequence < token.packed.alive(length)) length++;
  for (int i = lane(); i < width; i += 32) {
    float dkey = 0, dvalue = 0;
#pragma unroll 4
    for (int later = token.step; later < length; later++) {
      size_t row = token.packed.row(later, token.sequence);
      dkey += dscores[row * steps + token.step] * qkv[token.at(QUERY, later) + i];
      dvalue += weights[row * steps + token.step] * dy[row * width + i];
    }
    dqkv[token.at(KEY, token.step) + i] = dkey;
    dqkv[token.at(VALUE, token.step) + i] = dvalue;
  }
}
