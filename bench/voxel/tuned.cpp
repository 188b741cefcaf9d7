// The table of what the tuned code gains over the portable kernels.
#include "context.h"
#include "table.h"
#include "tables.h"

#include <algorithm>
#include <cstring>

namespace bench {
namespace {

struct Case {
  const char *name;
  bool builds_buckets; // gpcl_hash_buckets() instead of the voxel grid
  bool portable;
  std::size_t floats;       // in a point
  std::size_t misalignment; // of the first point, in bytes
};

// CUDA has a special kernel for aligned points of up to four floats, and a general one.
constexpr Case kCases[] = {{"Voxel grid", false, false, 4, 0},
                           {"Voxel grid, portable", false, true, 4, 0},
                           {"Voxel grid, misaligned points", false, false, 4, 2},
                           {"Voxel grid, a fifth float field", false, false, 5, 0},
                           {"`gpcl_hash_buckets`", true, false, 4, 0},
                           {"`gpcl_hash_buckets`, portable", true, true, 4, 0}};

constexpr gpcl_field kFields[] = {{"x", 0, GPCL_FLOAT32, 1, GPCL_MERGE_MEAN},
                                  {"y", 4, GPCL_FLOAT32, 1, GPCL_MERGE_MEAN},
                                  {"z", 8, GPCL_FLOAT32, 1, GPCL_MERGE_MEAN},
                                  {"intensity", 12, GPCL_FLOAT32, 1, GPCL_MERGE_MEAN},
                                  {"time", 16, GPCL_FLOAT32, 1, GPCL_MERGE_MEAN}};

Timing timeCase(const Case &which, const Target &target, const Points &scan) {
  const std::size_t stride = which.floats * sizeof(float);
  std::vector<char> bytes(which.misalignment + scan.size() * stride);
  for (std::size_t i = 0; i < scan.size(); ++i) {
    const Point &point = scan[i];
    const float values[] = {point.x, point.y, point.z, point.intensity, static_cast<float>(i)};
    std::memcpy(&bytes[which.misalignment + i * stride], values, stride);
  }
  const Context owner = openContext(target, which.portable);
  gpcl_context *context = owner.get();
  const Buffer input(context, target.memory, bytes);
  gpcl_cloud cloud = input.cloud();
  cloud.data = static_cast<const char *>(cloud.data) + which.misalignment;
  cloud.count = scan.size();
  cloud.stride = stride;
  cloud.fields = kFields;
  cloud.field_count = which.floats;

  gpcl_voxel_options voxel{};
  std::fill_n(voxel.grid.leaf, 3, kUsualLeaf);
  gpcl_array voxels{}; // one element for each occupied cell, from either call
  voxels.memory = target.memory;
  gpcl_array bucket_of_point = voxels, order = voxels, begin = voxels, end = voxels;
  const gpcl_buckets buckets{&bucket_of_point, &order, &begin, &end, &voxels};
  gpcl_outputs outputs{};
  outputs.points = &voxels;
  return measure([&] {
    require(context, which.builds_buckets
                         ? gpcl_hash_buckets(context, &cloud, &voxel.grid, &buckets)
                         : gpcl_voxel_grid(context, &cloud, &voxel, &outputs));
    return voxels.count;
  });
}

} // namespace

void printTunedPaths(const Input &input) {
  const std::vector<Target> targets = {kCpuOneThread, kOpenCl, kCudaOnDevice};
  const Table table("What the tuned code gains", {""}, namesOf(targets));
  Timing first;
  for (const Case &which : kCases) {
    std::vector<Cell> cells;
    for (const Target &target : targets) {
      const Timing timing = isUsable(target) ? timeCase(which, target, input.scan()) : Timing{};
      if (!first.wasRun())
        first = timing;
      requireSameCount(timing, first);
      cells.push_back(gpclTime(timing));
    }
    table.add({which.name}, cells);
  }
}

} // namespace bench
