#include "contenders.h"

#include "baseline.h"
#include "c_calls.h"

namespace bench {
namespace {

Contender cFunction(const std::string &name, const Target &target, std::size_t averaged) {
  const auto time = [=](const Points &points, float leaf) {
    if (!isUsable(target))
      return Timing{};
    CFilter filter(target, points, averaged);
    return measure([&] { return filter.voxelGrid(leaf); });
  };
  return {name, time, true};
}

#ifdef GPCL_HAVE_BASELINE
Timing timeCub(bool with_copies, const Points &points, float leaf) {
  if (isGpclOnly() || !isUsable(kCuda))
    return {};
  Baseline baseline(&points[0].x, points.size());
  Points centroids(with_copies ? points.size() : 0);
  return measure([&] {
    return with_copies ? baseline.filterHostToHost(&points[0].x, leaf, &centroids[0].x)
                       : baseline.filterOnDevice(leaf);
  });
}
#else
Timing timeCub(bool /*with_copies*/, const Points & /*points*/, float /*leaf*/) {
  return {};
}
#endif

Contender cub(const std::string &name, bool with_copies) {
  return {name,
          [=](const Points &points, float leaf) { return timeCub(with_copies, points, leaf); },
          false};
}

} // namespace

Contender gpclClass(const Target &target, PointType type) {
  const auto time = [=](const Points &points, float leaf) {
    if (!isUsable(target))
      return Timing{};
    const ClassThreads threads(target.threads);
    return measure(voxelGridClass(&target, type, points, leaf));
  };
  return {target.name, time, true};
}

Contender gpclFunction(const Target &target) {
  return cFunction(target.name, target, 3);
}

Contender gpclOnDeviceWithIntensity() {
  return cFunction("On the device, with intensity", kCudaOnDevice, 4);
}

Contender cubOnDevice() {
  return cub("CUB, on the device", false);
}

Contender cubWithCopies() {
  return cub("CUB, with copies", true);
}

Timing timePcl(const Points &points, float leaf, PointType type) {
  // Converting a large cloud takes a while, so a run that skips PCL skips that too.
  return isGpclOnly() ? Timing{} : measure(voxelGridClass(nullptr, type, points, leaf));
}

Cell cellOf(const Contender &contender, const Timing &timing, const Timing &pcl) {
  requireSameCount(timing, pcl);
  return contender.is_gpcl ? gpclTime(timing, pcl) : rivalTime(timing, pcl);
}

std::vector<Cell> timeAll(const std::vector<Contender> &contenders, const Points &points,
                          float leaf, PointType type) {
  const Timing pcl = timePcl(points, leaf, type);
  std::vector<Cell> cells = {rivalTime(pcl)};
  for (const Contender &contender : contenders)
    cells.push_back(cellOf(contender, contender.time(points, leaf), pcl));
  return cells;
}

} // namespace bench
