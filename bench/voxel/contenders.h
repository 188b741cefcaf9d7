// The voxel filters that the tables compare with PCL's.
#pragma once

#include "classes.h"
#include "table.h"

namespace bench {

struct Contender {
  std::string name;
  // Gives an empty Timing if the contender cannot run here.
  std::function<Timing(const Points &points, float leaf)> time;
  bool is_gpcl;
};

// gpcl::VoxelGrid.
Contender gpclClass(const Target &target, PointType type = PointType::kXyz);

// gpcl_voxel_grid(), which can also take pinned and device memory.
Contender gpclFunction(const Target &target);
Contender gpclOnDeviceWithIntensity();

// The baseline of baseline.h, which always averages intensity.
Contender cubOnDevice();
Contender cubWithCopies();

Timing timePcl(const Points &points, float leaf, PointType type = PointType::kXyz);

// Throws unless the contender gave as many points as PCL.
Cell cellOf(const Contender &contender, const Timing &timing, const Timing &pcl);

// PCL's time, and then each contender's.
std::vector<Cell> timeAll(const std::vector<Contender> &contenders, const Points &points,
                          float leaf, PointType type = PointType::kXyz);

} // namespace bench
