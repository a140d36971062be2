#include "warp.cuh"

// A thread sums one column of one sequence.
KERNEL running_sum(float *__restrict__ y, const float *__restrict__ x, const unsigned *starts,
                   int steps, unsigned width, unsigned from_end) {
  Packed packed{starts, steps};
  int sequence = thread_index() / width, length = 0;
  while (sequence < packed.alive(length)) length++;
  float sum = 0;
#pragma unroll 4
  for (int i = 0; i < length; i++) {
    size_t at = packed.row(from_end ? length - 1 - i : i, sequence) * width + thread_index() % width;
    y[at] = sum += x[at];
  }
}
