#include "baseline.h"

#include <cuda_runtime.h>

#include <stdexcept>

namespace bench {
namespace usual {
namespace {

constexpr int kThreads = 256;
constexpr int kSamplingThreads = 1024;

int blocksFor(int items) {
  return (items + kThreads - 1) / kThreads;
}

__device__ float3 positionOf(const float *__restrict__ rows, int row) {
  return {rows[3 * row], rows[3 * row + 1], rows[3 * row + 2]};
}

__device__ float squaredDistance(float3 a, float3 b) {
  return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y) + (a.z - b.z) * (a.z - b.z);
}

__global__ void scanForEachCentre(Sizes sizes, float squared_radius,
                                  const float *__restrict__ points,
                                  const float *__restrict__ centres, int *__restrict__ indices) {
  const int own = blockIdx.x * kThreads + threadIdx.x, row = blockIdx.y * sizes.centres + own;
  if (own >= sizes.centres)
    return;
  const float *cloud = points + 3 * blockIdx.y * sizes.points;
  const float3 centre = positionOf(centres, row);
  int *slots = indices + row * sizes.nsample, hits = 0;
  for (int i = 0; i < sizes.points; ++i) {
    if (squaredDistance(centre, positionOf(cloud, i)) < squared_radius) {
      slots[hits++] = i;
      if (hits == sizes.nsample)
        return;
    }
  }
  const int filler = hits > 0 ? slots[0] : 0;
  for (; hits < sizes.nsample; ++hits)
    slots[hits] = filler;
}

// Ties go to the lowest index, so that the result can be compared with gpcl's.
__global__ void __launch_bounds__(kSamplingThreads)
    sampleEachCloud(Sizes sizes, const float *__restrict__ points, float *__restrict__ nearest,
                    int *__restrict__ indices) {
  __shared__ unsigned long long ranks[kSamplingThreads];
  const int thread = threadIdx.x;
  points += 3 * blockIdx.x * sizes.points;
  nearest += blockIdx.x * sizes.points;
  for (int i = thread; i < sizes.points; i += kSamplingThreads)
    nearest[i] = INFINITY;
  for (int sample = 0, last = 0; sample < sizes.centres; ++sample) {
    if (thread == 0)
      indices[blockIdx.x * sizes.centres + sample] = last;
    const float3 taken = positionOf(points, last);
    float farthest = 0;
    unsigned index = 0;
    for (int i = thread; i < sizes.points; i += kSamplingThreads) {
      const float distance = fminf(nearest[i], squaredDistance(positionOf(points, i), taken));
      nearest[i] = distance;
      index = distance > farthest ? i : index;
      farthest = fmaxf(distance, farthest);
    }
    ranks[thread] = static_cast<unsigned long long>(__float_as_uint(farthest)) << 32 | ~index;
    __syncthreads();
#pragma unroll
    for (int half = kSamplingThreads / 2; half > 0; half /= 2) {
      if (thread < half)
        ranks[thread] = max(ranks[thread], ranks[thread + half]);
      __syncthreads();
    }
    last = ~static_cast<unsigned>(ranks[0]);
    __syncthreads();
  }
}

template <bool kGradient>
__global__ void moveEachElement(Sizes sizes, const float *__restrict__ from,
                                const int *__restrict__ indices, float *__restrict__ to) {
  const int slots = sizes.centres * sizes.nsample, slot = blockIdx.x * kThreads + threadIdx.x;
  if (slot >= slots)
    return;
  const int plane = blockIdx.z * sizes.channels + blockIdx.y;
  const int feature = plane * sizes.points + indices[blockIdx.z * slots + slot];
  if (kGradient)
    atomicAdd(&to[feature], from[plane * slots + slot]);
  else
    to[plane * slots + slot] = from[feature];
}

dim3 gridOfGroups(Sizes sizes) {
  return dim3(blocksFor(sizes.centres * sizes.nsample), sizes.channels, sizes.clouds);
}

} // namespace

void ballQuery(Sizes sizes, float radius, const float *points, const float *centres,
               std::int32_t *indices) {
  scanForEachCentre<<<dim3(blocksFor(sizes.centres), sizes.clouds), kThreads>>>(
      sizes, radius * radius, points, centres, indices);
}

void sampleFarthest(Sizes sizes, const float *points, float *nearest, std::int32_t *indices) {
  sampleEachCloud<<<sizes.clouds, kSamplingThreads>>>(sizes, points, nearest, indices);
}

void group(Sizes sizes, const float *features, const std::int32_t *indices, float *groups) {
  moveEachElement<false><<<gridOfGroups(sizes), kThreads>>>(sizes, features, indices, groups);
}

void groupGradient(Sizes sizes, const float *of_groups, const std::int32_t *indices,
                   float *of_features) {
  cudaMemsetAsync(of_features, 0, sizeof(float) * sizes.clouds * sizes.channels * sizes.points);
  moveEachElement<true><<<gridOfGroups(sizes), kThreads>>>(sizes, of_groups, indices, of_features);
}

void finish() {
  cudaStreamSynchronize(nullptr);
  const cudaError_t error = cudaGetLastError();
  if (error != cudaSuccess)
    throw std::runtime_error(cudaGetErrorString(error));
}

} // namespace usual
} // namespace bench
