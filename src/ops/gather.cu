#include "warp.cuh"

KERNEL gather(float *y, const float *table, const unsigned *rows, unsigned width, unsigned count) {
  unsigned i = thread_index();
  if (i < count) y[i] = table[size_t(rows[i / width]) * width + i % width];
}

KERNEL scatter_add(float *sum, const float *values, const unsigned *rows, unsigned width,
                   unsigned count) {
  unsigned i = thread_index();
  if (i < count) atomicAdd(sum + size_t(rows[i / width]) * width + i % width, values[i]);
}

KERNEL place(float *y, const float *part, unsigned first, unsigned count) {
  unsigned i = thread_index();
  if (i < count) y[first + i] = part[i];
}
