#include "warp.cuh"

KERNEL group_log_sum_exp(float *y, float *shares, const float *scores, const unsigned *starts,
                         unsigned groups) {
  unsigned group = warp_index();
  if (group >= groups) return;
  unsigned first = starts[group], count = starts[group + 1] - first;
  for (unsigned i = lane(); i < count; i += 32) shares[first + i] = scores[first + i];
  float result = warp_softmax(shares + first, count);
  if (lane() == 0) y[group] = result;
}
