// The usual GPU voxel filter, for comparison: CUB's radix sort, then its reduce by key.
#pragma once

#include <cstddef>
#include <memory>

namespace bench {

// Takes points of four floats and averages all four, in floats. Throws if CUDA fails.
class Baseline {
public:
  // Uploads the points, and allocates all that a call needs.
  Baseline(const float *points, std::size_t count);
  ~Baseline();

  // Each returns the number of voxels, once the GPU has finished.
  std::size_t filterOnDevice(float leaf);
  std::size_t filterHostToHost(const float *points, float leaf, float *centroids);

  static std::size_t freeDeviceBytes();

private:
  struct Buffers;
  std::unique_ptr<Buffers> buffers_;
};

} // namespace bench
