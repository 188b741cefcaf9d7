// Calls to the C interface, and to the baseline.
#pragma once

#include "clouds.h"
#include "context.h"
#include "gpu_work.h"
#include "timing.h"

namespace bench {

bool hasGpu();
bool hasBaseline();

// A context, and a cloud and room for its result in one kind of memory. Failures throw.
class Case {
public:
  // `floats` is 3 to average x, y and z of the 16-byte points, or 4 for intensity too.
  Case(gpcl_backend backend, gpcl_memory memory, const Points &points, std::size_t floats);

  std::size_t voxelGrid(float leaf);
  std::size_t cropAndVoxelGrid(float leaf);
  // Reads each point once, and returns their number.
  std::size_t findBounds();

  // Later calls take `count` points, from number `first` on.
  void narrow(std::size_t first, std::size_t count);

  gpcl_memory_use memoryUse() const { return gpcl_get_memory_use(context_.get()); }

private:
  std::size_t run(const gpcl_box *box, float leaf);

  Context context_;
  Buffer input_;
  Buffer room_;
  gpcl_cloud cloud_;
  gpcl_array output_;
};

Call baselineOnDevice(const Points &points, float leaf);
Call baselineHostToHost(const Points &points, float leaf);

// 0 if it is not known.
std::size_t freeDeviceBytes();

} // namespace bench
