// Batches made from one scan, and their copies on the device.
#pragma once

#include "baseline.h"
#include "clouds.h"
#include "context.h"

namespace bench {

// The context that times CUDA, and owns the device's memory.
gpcl_context *cuda();

// Floats or int32 in device memory.
class Words {
public:
  explicit Words(std::size_t count);
  explicit Words(const std::vector<float> &values);

  float *floats() const { return static_cast<float *>(array_.data); }
  std::int32_t *ints() const { return static_cast<std::int32_t *>(array_.data); }
  gpcl_array *array() { return &array_; }
  gpcl_batch batch(int clouds, int width) const;
  std::vector<std::int32_t> bits() const;

private:
  Buffer buffer_;
  gpcl_array array_ = buffer_.room(sizeof(float));
};

enum class Kind {
  kScan,         // in the scan's order; the centres are farthest point samples
  kShuffled,     // the same in random order, as training pipelines have it
  kDenseCentres, // the centres are random points, so most lie where the scan is densest
  kHalfZeros,    // the second half of each cloud is padding at the origin; random centres
  kStrays        // one point in 100 lies up to 1e30 away
};

// Each cloud is a random choice of the scan's points, turned about z by an angle of its own.
struct Scene {
  Scene(const Points &scan, usual::Sizes wanted, Kind kind);

  usual::Sizes sizes;
  std::vector<float> points;
  std::vector<float> centres;
};

} // namespace bench
