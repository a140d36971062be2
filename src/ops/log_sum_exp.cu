#include "warp.cuh"

// `scores` come in as dot products and leave as probabilities.
KERNEL log_sum_exp(float *y, float *scores, const float *bias, const unsigned *starts,
                   const unsigned *skipped, int count, unsigned rows) {
  size_t row = warp_index();
  if (row >= rows) return;
  scores += row * count;
  for (int i = lane(); i < count; i += 32) scores[i] += bias[i];
  __syncwarp();
  for (unsigned entry = starts[row] + lane(); entry < starts[row + 1]; entry += 32)
    scores[skipped[entry]] = -INFINITY;
  float result = warp_softmax(scores, count);
  if (lane() == 0) y[row] = result;
}
