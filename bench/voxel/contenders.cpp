#include "contenders.h"

#include <cstdlib>

namespace bench {

Subject dropIn(Maker maker, Kind kind, int threads) {
  return [=](const Points &points, float leaf) {
    useThreads(threads);
    return voxelGrid(maker, kind, points, leaf);
  };
}

Subject inMemory(gpcl_memory memory, std::size_t floats) {
  return [=](const Points &points, float leaf) -> Call {
    const auto held = std::make_shared<Case>(GPCL_BACKEND_CUDA, memory, points, floats);
    return [=] { return held->voxelGrid(leaf); };
  };
}

std::string cellBeside(const Timing &pcl, const Timing &timing) {
  requireSameCount(timing, pcl);
  return spread(timing) + " " + ratio(pcl, timing) + "x";
}

std::string timeBeside(const Timing &pcl, const Contender &contender, const Points &points,
                       float leaf) {
  return contender.runs ? cellBeside(pcl, measure(contender.subject(points, leaf))) : "-";
}

Row namesOf(Row first, const std::vector<Contender> &contenders) {
  for (const Contender &contender : contenders)
    first.push_back(contender.name);
  return first;
}

void printBesidePcl(Row row, const std::vector<Contender> &contenders, const Points &points,
                    float leaf, Kind kind) {
  const Timing pcl = measure(voxelGrid(kPcl, kind, points, leaf));
  row.push_back(spread(pcl));
  for (const Contender &contender : contenders)
    row.push_back(timeBeside(pcl, contender, points, leaf));
  printRow(row);
}

std::vector<NamedScan> otherScans() {
  std::vector<NamedScan> scans;
  if (const char *folder = std::getenv("GPCL_REAL_DATA"))
    for (const char *name : {"kitti_hdl64_seq_0.bin", "vls128_dense_xyz.pcd", "lidar_scan.ply",
                             "vlp16_driver_fields.pcd", "rgbd_office_organized.pcd"})
      scans.push_back({name, readPoints(std::string(folder) + "/" + name)});
  return scans;
}

Maker fastest() {
  return gpclOn(hasGpu() ? GPCL_BACKEND_CUDA : GPCL_BACKEND_CPU);
}

} // namespace bench
