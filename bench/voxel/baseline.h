// The benchmark's own CUDA code. Call it only if GPCL_HAVE_BASELINE is defined and there is a GPU.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace bench {

// The usual GPU voxel filter, for comparison: CUB's radix sort, then its reduce by key. It takes
// points of four floats and averages all four, in float arithmetic. Throws if CUDA fails.
class Baseline {
public:
  // Uploads the points, and allocates all that a call needs.
  Baseline(const float *points, std::size_t count);
  ~Baseline();

  // Each returns the number of voxels, once the GPU has finished.
  std::size_t filterOnDevice(float leaf);
  std::size_t filterHostToHost(const float *points, float leaf, float *centroids);

private:
  struct Buffers;
  std::unique_ptr<Buffers> buffers_;
};

std::size_t freeDeviceBytes();

// Gives a function that keeps every multiprocessor busy for 50 kernels of about 0.1 ms each, on a
// stream of its own, as a neural network's layers would.
std::function<void()> makeGpuLoad();

} // namespace bench
