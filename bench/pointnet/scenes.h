// Batches made from one scan, and their copies on the device.
#pragma once

#include "baseline.h"
#include "clouds.h"
#include "context.h"

namespace bench {

// The CUDA context that is timed, and that allocates the device memory.
gpcl_context *cuda();

// An array of floats or int32 in device memory.
class DeviceArray {
public:
  explicit DeviceArray(std::size_t count);
  explicit DeviceArray(const std::vector<float> &values);

  float *floats() const { return static_cast<float *>(array_.data); }
  std::int32_t *ints() const { return static_cast<std::int32_t *>(array_.data); }
  gpcl_array *array() { return &array_; }
  gpcl_batch batch(int clouds, int width) const;
  std::vector<std::int32_t> bits() const;

private:
  Buffer buffer_;
  gpcl_array array_ = buffer_.array(sizeof(float));
};

gpcl_batch hostBatch(const std::vector<float> &positions, int clouds);

enum class Kind {
  kScan,      // in the scan's order; the centres are farthest point samples
  kShuffled,  // the same in random order, as in a training pipeline
  kHalfZeros, // the second half of each cloud is padding at the origin; random centres
  kStrays     // one point in 100 lies up to 1e30 away; random centres
};

// Each cloud is a random choice of the scan's points, turned about z by an angle of its own.
struct Scene {
  Scene(const Points &scan, usual::Sizes wanted, Kind kind);

  usual::Sizes sizes;
  std::vector<float> points;
  std::vector<float> centres;
};

} // namespace bench
