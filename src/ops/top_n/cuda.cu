#include <cuda_fp16.h>

#include "../warp.cuh"

// Both vectors of a rough score have length at most 1. Rounding each of them, and their product,
// to half precision moves it by at most 2^-11 each time; the rest allows for the sum in f32.
constexpr float ROUGH_ERROR = 1.6e-3f;
constexpr int VECTOR = 8, MOST_WARPS = 8;
constexpr unsigned NO_ITEM = 0xffffffffu;

__device__ inline void halve(__half *y, const float *x, float last, float scale, int width,
                             int padded) {
  for (int i = lane(); i < padded; i += 32)
    y[i] = __float2half(scale * (i < width ? x[i] : i == width ? last : 0.0f));
}

KERNEL halve_items(__half *y, const float *x, const float *bias, float scale, int width, int padded,
                   unsigned rows) {
  size_t row = warp_index();
  if (row < rows) halve(y + row * padded, x + row * width, bias[row], scale, width, padded);
}

KERNEL halve_queries(__half *y, const float *x, int width, int padded, unsigned rows) {
  size_t row = warp_index();
  if (row >= rows) return;
  x += row * width;
  halve(y + row * padded, x, 1.0f, rsqrtf(warp_dot(x, x, width) + 1.0f), width, padded);
}

struct alignas(16) Scores {
  __half2 pairs[VECTOR / 2];

  __device__ float largest() const {
    float2 a = __half22float2(__hmax2(__hmax2(pairs[0], pairs[1]), __hmax2(pairs[2], pairs[3])));
    return fmaxf(a.x, a.y);
  }
  // A bit for each score that reaches the bar.
  __device__ unsigned reaching(float bar) const {
    unsigned bits = 0;
#pragma unroll
    for (int i = 0; i < VECTOR / 2; i++) {
      float2 pair = __half22float2(pairs[i]);
      bits |= unsigned(pair.x >= bar) << 2 * i | unsigned(pair.y >= bar) << (2 * i + 1);
    }
    return bits;
  }
};

// The value in the given place, counted from 0 and from the top, among one value for each lane.
__device__ inline float warp_place(float value, int place) {
#pragma unroll
  for (int size = 2; size <= 32; size *= 2) {
#pragma unroll
    for (int step = size / 2; step > 0; step /= 2) {
      float other = __shfl_xor_sync(ALL_LANES, value, step);
      bool larger = ((lane() & size) == 0) == ((lane() & step) == 0);
      value = larger ? fmaxf(value, other) : fminf(value, other);
    }
  }
  return __shfl_sync(ALL_LANES, value, place);
}

struct alignas(8) Entry {
  unsigned item;
  float score;

  __device__ bool beats(Entry other) const {
    return score > other.score || (score == other.score && item < other.item);
  }
};

// Puts an entry into its place in a sorted list. Entries that it beats move down, last first.
__device__ inline void insert(Entry *list, int top, Entry entry) {
  for (int first = (top - 1) / 32 * 32; first >= 0; first -= 32) {
    int place = first + lane();
    bool moves = place < top && entry.beats(list[place]);
    Entry value = moves && place > 0 && entry.beats(list[place - 1]) ? list[place - 1] : entry;
    __syncwarp();
    if (moves) list[place] = value;
    __syncwarp();
    if (!__any_sync(ALL_LANES, moves)) break;
  }
}

// A block makes one list. It finds a bar that at least `top` rough scores reach, lowers it by
// twice their error, and scores exactly whatever reaches that.
KERNEL select_top(Entry *lists, __half *rough, const float *__restrict__ queries,
                  const float *__restrict__ vectors, const float *__restrict__ bias,
                  const unsigned *starts, const unsigned *skipped, const unsigned *closed,
                  int closed_count, int items, int stride, int width, int top) {
  extern __shared__ Entry list[];
  __shared__ float largest[MOST_WARPS][32];
  __shared__ int busy;
  size_t row = blockIdx.x;
  int warps = blockDim.x / 32, count = stride / VECTOR;
  rough += row * stride;
  const __half OUT = __float2half(-INFINITY);
  for (unsigned e = starts[row] + threadIdx.x; e < starts[row + 1]; e += blockDim.x)
    rough[skipped[e]] = OUT;
  for (int e = threadIdx.x; e < closed_count; e += blockDim.x) rough[closed[e]] = OUT;
  if (items + threadIdx.x < stride) rough[items + threadIdx.x] = OUT;
  for (int place = threadIdx.x; place < top; place += blockDim.x) list[place] = {NO_ITEM, -INFINITY};
  if (threadIdx.x == 0) busy = 0;
  __syncthreads();

  // Each turn looks at its own share of the row, where the best of 32 lanes vouch for up to 16
  // items. `mine` is the largest score that this thread meets.
  const Scores *scores = reinterpret_cast<const Scores *>(rough);
  int turns = (top + 15) / 16, vouched = (top + turns - 1) / turns;
  float bar = INFINITY, mine = -INFINITY;
  for (int turn = 0; turn < turns; turn++) {
    float most = -INFINITY;
#pragma unroll 4
    for (int v = turn * blockDim.x + threadIdx.x; v < count; v += turns * blockDim.x)
      most = fmaxf(most, Scores(scores[v]).largest());
    mine = fmaxf(mine, most);
    if (warps > 1) {
      largest[threadIdx.x / 32][lane()] = most;
      __syncthreads();
      for (int w = 0; w < warps; w++) most = fmaxf(most, largest[w][lane()]);
      __syncthreads();
    }
    bar = fminf(bar, warp_place(most, vouched - 1));
  }
  // Real scores lie within -1..1, so no bar lets a skipped item in.
  bar = fmaxf(bar - 2 * ROUGH_ERROR, -2.0f);

  for (int first = threadIdx.x - lane(); first < count; first += 4 * blockDim.x) {
    unsigned bits = 0;
#pragma unroll
    for (int k = 0; k < 4; k++) {
      int v = first + k * blockDim.x + lane();
      if (mine >= bar && v < count) bits |= Scores(scores[v]).reaching(bar) << VECTOR * k;
    }
    for (unsigned lanes; (lanes = __ballot_sync(ALL_LANES, bits)) != 0;) {
      int owner = __ffs(lanes) - 1, bit = __ffs(__shfl_sync(ALL_LANES, bits, owner)) - 1;
      if (lane() == owner) bits &= bits - 1;
      unsigned item = (first + bit / VECTOR * blockDim.x + owner) * VECTOR + bit % VECTOR;
      float offset = bias[item];
      float score = warp_dot(queries + row * width, vectors + size_t(item) * width, width) + offset;
      if (warps > 1) {
        if (lane() == 0)
          while (atomicCAS(&busy, 0, 1) != 0) {}
        __threadfence_block();
        __syncwarp();
      }
      insert(list, top, {item, score});
      if (warps > 1) {
        __threadfence_block();
        __syncwarp();
        if (lane() == 0) atomicExch(&busy, 0);
      }
    }
  }
  __syncthreads();
  for (int place = threadIdx.x; place < top; place += blockDim.x)
    lists[row * top + place] = list[place];
}
