#include "warp.cuh"

KERNEL dropout(float *y, const float *x, unsigned seed, unsigned cut, float scale, unsigned count) {
  unsigned i = thread_index();
  if (i >= count) return;
  unsigned hash = i + seed;
  hash = (hash ^ (hash >> 16)) * 0x85ebca6bu;
  hash = (hash ^ (hash >> 13)) * 0xc2b2ae35u;
  y[i] = (hash ^ (hash >> 16)) < cut ? 0.0f : x[i] * scale;
}
