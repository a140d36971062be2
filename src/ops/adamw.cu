#include "warp.cuh"

KERNEL adamw(float *values, float *mean, float *square, const float *gradient, float keep,
             float size, float unbias, unsigned count) {
  constexpr float BETA_1 = 0.9f, BETA_2 = 0.99f, EPSILON = 1e-8f;
  unsigned i = thread_index();
  if (i >= count) return;
  float m = mean[i] = BETA_1 * mean[i] + (1 - BETA_1) * gradient[i];
  float s = square[i] = BETA_2 * square[i] + (1 - BETA_2) * gradient[i] * gradient[i];
  values[i] = keep * values[i] - size * m / (sqrtf(unbias * s) + EPSILON);
}
