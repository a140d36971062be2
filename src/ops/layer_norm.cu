#include "warp.cuh"

// The mean of a row, and one over its standard deviation.
struct Moments {
  float mean, scale;

  __device__ Moments(const float *x, int width) {
    float sum = 0, squares = 0;
    for (int i = lane(); i < width; i += 32) sum += x[i];
    mean = warp_sum(sum) / width;
    for (int i = lane(); i < width; i += 32) squares += (x[i] - mean) * (x[i] - mean);
    scale = 1.0f / sqrtf(warp_sum(squares) / width + 1e-5f);
  }
  __device__ float unit(float x) const { return (x - mean) * scale; }
};

KERNEL layer_norm_forward(float *y, const float *x, const float *gain, const float *shift,
                          int width, unsigned rows) {
  if (warp_index() >= rows) return;
  size_t at = size_t(warp_index()) * width;
  Moments row(x + at, width);
  for (int i = lane(); i < width; i += 32) y[at + i] = row.unit(x[at + i]) * gain[i] + shift[i];
}

KERNEL layer_norm_backward(float *dx, float *by_row, const float *x, const float *gain,
                           const float *dy, int width, unsigned rows) {
  if (warp_index() >= rows) return;
  size_t at = size_t(warp_index()) * width;
  Moments row(x + at, width);
  float mean = warp_dot(dy + at, gain, width) / width, along = 0;
  for (int i = lane(); i < width; i += 32) along += dy[at + i] * gain[i] * row.unit(x[at + i]);
  along = warp_sum(along) / width;
  for (int i = lane(); i < width; i += 32) {
    float unit = row.unit(x[at + i]);
    dx[at + i] = row.scale * (dy[at + i] * gain[i] - mean - along * unit);
    by_row[at + i] = unit * dy[at + i];
  }
}
