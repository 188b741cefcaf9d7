// The tables of docs/opencl.md.
#include "context.h"
#include "filters.h"
#include "tables.h"

#include <cstdio>

namespace bench {
namespace {

Maker openCl() {
  return gpclOn(GPCL_BACKEND_OPENCL);
}

void printCase(const Points &points, float leaf, Kind kind, const char *type) {
  const Timing pcl = measure(voxelGrid(kPcl, kind, points, leaf));
  Row row = {std::to_string(points.size()), type, number(leaf, 1), std::to_string(pcl.points),
             spread(pcl)};
  for (const int threads : {0, 1}) {
    useThreads(threads);
    const Timing timing = measure(voxelGrid(openCl(), kind, points, leaf));
    requireSameCount(timing, pcl);
    row.push_back(spread(timing) + " " + ratio(pcl, timing) + "x");
  }
  printRow(row);
}

bool hasOpenCl() {
  gpcl_device_info info{};
  gpcl_describe_device(GPCL_BACKEND_OPENCL, 0, &info);
  std::printf("\nOpenCL: %s, %s\n", info.usable ? info.name : "none", info.detail);
  return info.usable;
}

} // namespace

void printOpenClStart(const Points &scan) {
  bool usable = false;
  const double load = microsecondsOf([&] { return usable = hasOpenCl(); });
  if (!usable)
    return;
  const Call call = voxelGrid(openCl(), Kind::kXyz, scan, kUsualLeaf);
  printHeading("OpenCL's first calls in a process", {"step", "microseconds"});
  printRow({"loading the driver", number(load)});
  printRow({"the first voxel filter, with its kernels", number(microsecondsOf(call))});
  printRow({"the second", number(microsecondsOf(call))});
  const Context context = openContext(GPCL_BACKEND_OPENCL);
  printRow(
      {"all other kernels", number(microsecondsOf([&] { return gpcl_warm_up(context.get()); }))});
}

void printOpenCl(const Points &scan) {
  if (!hasOpenCl())
    return;
  printHeading("`VoxelGrid` on OpenCL, copies included",
               {"points", "type", "leaf", "voxels", "PCL", "OpenCL", "OpenCL, one thread"});
  const Points map = resize(scan, 2000000);
  for (const float leaf : kLeaves)
    printCase(map, leaf, Kind::kXyz, "XYZ");
  printCase(map, kUsualLeaf, Kind::kXyzi, "XYZI");
  printCase(scan, kUsualLeaf, Kind::kXyz, "XYZ");
}

void printOpenClCrossover(const Points &scan) {
  if (!hasOpenCl())
    return;
  printHeading("Where OpenCL overtakes the CPU, leaf 0.2", {"points", "CPU", "OpenCL"});
  useThreads(0);
  for (const std::size_t count : {8000, 16000, 32000, 64000}) {
    const Points points = resize(scan, count);
    const Timing cpu = measure(voxelGrid(gpclOn(GPCL_BACKEND_CPU), Kind::kXyz, points, kUsualLeaf));
    const Timing opencl = measure(voxelGrid(openCl(), Kind::kXyz, points, kUsualLeaf));
    requireSameCount(opencl, cpu);
    printRow({std::to_string(count), spread(cpu), spread(opencl)});
  }
}

} // namespace bench
