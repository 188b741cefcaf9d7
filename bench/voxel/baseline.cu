// The baseline is written to be fast. A call allocates nothing, uses 32-bit keys, sorts only the
// bits that the grid needs, and gathers the points inside the reduction. The bounding box is copied
// to the host, which works out that number of bits.
#include "baseline.h"

#include <cub/cub.cuh>
#include <thrust/iterator/transform_iterator.h>

#include <cfloat>
#include <cmath>
#include <stdexcept>
#include <vector>

namespace bench {
namespace {

constexpr int kThreads = 256;

void check(cudaError_t error) {
  if (error != cudaSuccess)
    throw std::runtime_error(cudaGetErrorString(error));
}

struct Box {
  float3 low, high;
};

struct Sum {
  float x, y, z, w, count;
};

struct ToBox {
  __host__ __device__ Box operator()(const float4 &p) const {
    return {{p.x, p.y, p.z}, {p.x, p.y, p.z}};
  }
};

struct JoinBoxes {
  __host__ __device__ Box operator()(const Box &a, const Box &b) const {
    return {{fminf(a.low.x, b.low.x), fminf(a.low.y, b.low.y), fminf(a.low.z, b.low.z)},
            {fmaxf(a.high.x, b.high.x), fmaxf(a.high.y, b.high.y), fmaxf(a.high.z, b.high.z)}};
  }
};

struct ToSum {
  const float4 *points;
  __host__ __device__ Sum operator()(unsigned index) const {
    const float4 p = points[index];
    return {p.x, p.y, p.z, p.w, 1};
  }
};

struct AddSums {
  __host__ __device__ Sum operator()(const Sum &a, const Sum &b) const {
    return {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w, a.count + b.count};
  }
};

__host__ __device__ int3 cellOf(float3 p, float inverse) {
  return {(int)floorf(p.x * inverse), (int)floorf(p.y * inverse), (int)floorf(p.z * inverse)};
}

__global__ void findKeys(const float4 *points, int count, float inverse, int3 first, uint3 cells,
                         unsigned *keys, unsigned *indices) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  if (i >= count)
    return;
  const float4 p = points[i];
  const int3 cell = cellOf({p.x, p.y, p.z}, inverse);
  keys[i] = cell.x - first.x + cells.x * (cell.y - first.y + cells.y * (cell.z - first.z));
  indices[i] = i;
}

__global__ void divide(const Sum *sums, const int *count, float4 *centroids) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  if (i >= *count)
    return;
  const Sum s = sums[i];
  centroids[i] = {s.x / s.count, s.y / s.count, s.z / s.count, s.w / s.count};
}

__global__ void spin(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {
  }
}

} // namespace

struct Baseline::Buffers {
  template <typename T>
  T *allocate(std::size_t elements) {
    void *block;
    check(cudaMalloc(&block, elements * sizeof(T)));
    blocks.push_back(block);
    return static_cast<T *>(block);
  }

  explicit Buffers(int n) : count(n) { check(cudaMallocHost(&pinned, sizeof(Box))); }
  ~Buffers() {
    for (void *block : blocks)
      cudaFree(block);
    cudaFreeHost(pinned);
  }

  template <typename T>
  T readBack(const T *value) {
    check(cudaMemcpyAsync(pinned, value, sizeof(T), cudaMemcpyDeviceToHost));
    check(cudaStreamSynchronize(nullptr));
    return *static_cast<const T *>(pinned);
  }

  std::vector<void *> blocks;
  int count;
  void *pinned = nullptr;
  float4 *points = allocate<float4>(count), *centroids = allocate<float4>(count);
  cub::DoubleBuffer<unsigned> keys{allocate<unsigned>(count), allocate<unsigned>(count)};
  cub::DoubleBuffer<unsigned> indices{allocate<unsigned>(count), allocate<unsigned>(count)};
  Sum *sums = allocate<Sum>(count);
  Box *box = allocate<Box>(1);
  int *voxels = allocate<int>(1);
  // More than any of the three steps asks for; CUB fails if it is too little.
  std::size_t temporary_bytes = (std::size_t{4} << 20) + 4 * std::size_t(count);
  char *temporary = allocate<char>(temporary_bytes);
};

Baseline::Baseline(const float *points, std::size_t count) : buffers_(new Buffers((int)count)) {
  check(cudaMemcpy(buffers_->points, points, count * sizeof(float4), cudaMemcpyHostToDevice));
}

Baseline::~Baseline() = default;

std::size_t Baseline::filterOnDevice(float leaf) {
  Buffers &b = *buffers_;
  const Box nothing = {{FLT_MAX, FLT_MAX, FLT_MAX}, {-FLT_MAX, -FLT_MAX, -FLT_MAX}};
  check(cub::DeviceReduce::Reduce(b.temporary, b.temporary_bytes,
                                  thrust::make_transform_iterator(b.points, ToBox{}), b.box,
                                  b.count, JoinBoxes{}, nothing));
  const Box box = b.readBack(b.box);
  const float inverse = 1.0f / leaf;
  const int3 first = cellOf(box.low, inverse), last = cellOf(box.high, inverse);
  const uint3 cells = make_uint3(last.x - first.x + 1, last.y - first.y + 1, last.z - first.z + 1);
  const int bits = (int)std::ceil(std::log2((double)cells.x * cells.y * cells.z + 1));
  if (bits > 32)
    throw std::runtime_error("the grid is too large for the baseline's 32-bit keys");

  const int blocks = (b.count + kThreads - 1) / kThreads;
  findKeys<<<blocks, kThreads>>>(b.points, b.count, inverse, first, cells, b.keys.Current(),
                                 b.indices.Current());
  check(cub::DeviceRadixSort::SortPairs(b.temporary, b.temporary_bytes, b.keys, b.indices, b.count,
                                        0, bits));
  check(cub::DeviceReduce::ReduceByKey(
      b.temporary, b.temporary_bytes, b.keys.Current(), b.keys.Alternate(),
      thrust::make_transform_iterator(b.indices.Current(), ToSum{b.points}), b.sums, b.voxels,
      AddSums{}, b.count));
  divide<<<blocks, kThreads>>>(b.sums, b.voxels, b.centroids);
  return b.readBack(b.voxels);
}

std::size_t Baseline::filterHostToHost(const float *points, float leaf, float *centroids) {
  Buffers &b = *buffers_;
  check(cudaMemcpyAsync(b.points, points, b.count * sizeof(float4), cudaMemcpyHostToDevice));
  const std::size_t voxels = filterOnDevice(leaf);
  check(cudaMemcpy(centroids, b.centroids, voxels * sizeof(float4), cudaMemcpyDeviceToHost));
  return voxels;
}

std::size_t freeDeviceBytes() {
  std::size_t free = 0, total = 0;
  check(cudaMemGetInfo(&free, &total));
  return free;
}

std::function<void()> makeGpuLoad() {
  int multiprocessors;
  check(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
  cudaStream_t created;
  check(cudaStreamCreateWithFlags(&created, cudaStreamNonBlocking));
  const std::shared_ptr<CUstream_st> stream(created, cudaStreamDestroy);
  return [=] {
    for (int layer = 0; layer < 50; ++layer)
      spin<<<2 * multiprocessors, 1024, 0, stream.get()>>>(200000);
    check(cudaStreamSynchronize(stream.get()));
  };
}

} // namespace bench
