// Calls to PCL's filter classes and to gpcl's, on the same clouds.
#pragma once

#include "clouds.h"
#include "timing.h"

#include <gpcl/gpcl.h>

namespace bench {

enum class Kind { kXyz, kXyzi, kXyzRgb, kMessage };

// PCL's class, or gpcl's on that back end.
struct Maker {
  bool is_pcl;
  gpcl_backend backend;
};

constexpr Maker kPcl{true, GPCL_BACKEND_DEFAULT};

inline Maker gpclOn(gpcl_backend backend) {
  return {false, backend};
}

// Each call constructs its filter, as many nodes do, and reuses the output cloud. A back end asked
// for by name is the one that runs, or the call throws.
Call voxelGrid(Maker maker, Kind kind, const Points &points, float leaf);

// A box 60 m wide and 5 m high around the sensor.
constexpr double kBoxMin[3] = {-30, -30, -2.5}, kBoxMax[3] = {30, 30, 2.5};
Call cropBox(Maker maker, const Points &points);

// Gives gpcl's classes new contexts with this many threads; 0 for the default.
void useThreads(int threads);

} // namespace bench
