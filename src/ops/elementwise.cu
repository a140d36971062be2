#include "warp.cuh"

enum Function { TANH, BOUNDED_EXP, RECIPROCAL, SQRT, SOFTPLUS, RELU };
constexpr float EXP_BOUND = 10.0f, TINY = 1e-12f;

KERNEL blend(float *y, float p, const float *a, float q, const float *b, unsigned count) {
  unsigned i = thread_index();
  if (i < count) y[i] = p * a[i] + q * b[i];
}

KERNEL map_forward(float *y, const float *xs, Function function, unsigned count) {
  unsigned i = thread_index();
  if (i >= count) return;
  float x = xs[i];
  switch (function) {
    case RELU: y[i] = fmaxf(x, 0.0f); break;
    case TANH: y[i] = tanhf(x); break;
    case BOUNDED_EXP: y[i] = expf(fminf(fmaxf(x, -EXP_BOUND), EXP_BOUND)); break;
    case RECIPROCAL: y[i] = 1.0f / (x + TINY); break;
    case SQRT: y[i] = sqrtf(x + TINY); break;
    case SOFTPLUS: y[i] = fmaxf(x, 0.0f) + log1pf(expf(-fabsf(x))); break;
  }
}

KERNEL map_backward(float *dx, const float *x, const float *y, const float *dy, Function function,
                    unsigned count) {
  unsigned i = thread_index();
  if (i >= count) return;
  switch (function) {
    case RELU: dx[i] = x[i] > 0 ? dy[i] : 0.0f; break;
    case TANH: dx[i] = dy[i] * (1.0f - y[i] * y[i]); break;
    case BOUNDED_EXP: dx[i] = fabsf(x[i]) < EXP_BOUND ? dy[i] * y[i] : 0.0f; break;
    case RECIPROCAL: dx[i] = -dy[i] * y[i] * y[i]; break;
    case SQRT: dx[i] = 0.5f * dy[i] / y[i]; break;
    case SOFTPLUS: dx[i] = dy[i] * sigmoid(x[i]); break;
  }
}
