// Calls to the filters of the C interface.
#pragma once

#include "clouds.h"
#include "context.h"

namespace bench {

// A context, with an input cloud and an output array in the target's memory. Failures throw.
class CFilter {
public:
  // `averaged` is 3 to average x, y and z of the 16-byte points, or 4 for intensity too.
  CFilter(const Target &target, const Points &points, std::size_t averaged);

  // Each returns the number of voxels.
  std::size_t voxelGrid(float leaf) { return run(nullptr, leaf); }
  std::size_t cropAndVoxelGrid(float leaf);

  // Makes later calls filter only `count` points, starting at index `first`.
  void selectRange(std::size_t first, std::size_t count);

  gpcl_memory_use memoryUse() const { return gpcl_get_memory_use(context_.get()); }

private:
  std::size_t run(const gpcl_box *box, float leaf);

  Context context_;
  Buffer input_memory_, output_memory_;
  gpcl_cloud cloud_;
  gpcl_array output_;
};

} // namespace bench
