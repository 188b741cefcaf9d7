// The tables of time against the number of points.
#include "contenders.h"
#include "plot.h"
#include "tables.h"

#include <algorithm>

namespace bench {
namespace {

struct SmallCase {
  const char *clouds;
  std::size_t points;
  PointType type;
  bool changes; // each call gets another part of the scan
};

// With one small cloud again and again, the processor learns every branch of PCL's sort, which
// favours PCL as no node would. The table shows that case as well as changing clouds.
constexpr SmallCase kSmallCases[] = {{"Changing", 1, PointType::kXyz, true},
                                     {"Changing", 100, PointType::kXyz, true},
                                     {"Always the same", 100, PointType::kXyz, false},
                                     {"Always the same, `PointXYZI`", 100, PointType::kXyzi, false},
                                     {"Changing", 1000, PointType::kXyz, true},
                                     {"Changing", 3000, PointType::kXyz, true},
                                     {"Changing", 8000, PointType::kXyz, true},
                                     {"Changing", 16000, PointType::kXyz, true}};

Timing timeSmall(const Target *target, const SmallCase &small, const Points &scan) {
  const std::size_t most_clouds = 200;
  const Points points = resize(scan, std::max(scan.size(), small.points));
  const std::size_t parts = points.size() / small.points;
  const std::size_t clouds = small.changes ? std::min(parts, most_clouds) : 1;
  std::vector<Call> calls;
  for (std::size_t i = 0; i < clouds; ++i) {
    const Point *first = &points[i * parts / clouds * small.points];
    calls.push_back(
        voxelGridClass(target, small.type, Points(first, first + small.points), kUsualLeaf));
  }
  std::size_t voxels = 0, turn = 0;
  for (const Call &call : calls)
    voxels += call();
  Timing timing = measure([&] { return calls[turn++ % clouds](); });
  timing.count = voxels;
  return timing;
}

} // namespace

void printSmallClouds(const Input &input) {
  const std::vector<Target> targets = {kAuto, kCpu, kOpenCl, kCuda};
  const Table table("Small clouds", {"Points", "Clouds"}, namesOf(targets, {"PCL"}));
  for (const SmallCase &small : kSmallCases) {
    const Timing pcl = isGpclOnly() ? Timing{} : timeSmall(nullptr, small, input.scan());
    std::vector<Cell> cells = {rivalTime(pcl)};
    for (const Target &target : targets) {
      const Timing timing = isUsable(target) ? timeSmall(&target, small, input.scan()) : Timing{};
      requireSameCount(timing, pcl);
      cells.push_back(gpclTime(timing, pcl));
    }
    table.add({withCommas(small.points), small.clouds}, cells);
  }
}

void printGrowth(const Input &input) {
  const std::vector<Contender> contenders = {gpclClass(kCpu),
                                             gpclClass(kOpenCl),
                                             gpclClass(kCuda),
                                             gpclFunction(kCudaOnDevice),
                                             gpclOnDeviceWithIntensity(),
                                             cubOnDevice()};
  const Labels names = namesOf(contenders, {"PCL"});
  const Table table("Growth", {"Points", "Leaf"}, names);
  std::vector<Series> lines;
  for (const std::string &name : names)
    lines.push_back({name, {}});

  for (const std::size_t count : {2000, 20000, 200000, 2000000, 20000000}) {
    const Points points = resize(input.scan(), count);
    for (const float leaf : kLeaves) {
      if (leaf != kUsualLeaf && count != 2000000)
        continue;
      std::vector<Timing> timings = {timePcl(points, leaf)};
      std::vector<Cell> cells = {rivalTime(timings[0])};
      for (const Contender &contender : contenders) {
        timings.push_back(contender.time(points, leaf));
        cells.push_back(cellOf(contender, timings.back(), timings[0]));
      }
      table.add({withCommas(count), withDecimals(leaf, 1)}, cells);
      for (std::size_t i = 0; i < lines.size(); ++i)
        if (leaf == kUsualLeaf && timings[i].wasRun())
          lines[i].points.emplace_back(count, timings[i].median);
    }
  }
  if (!input.plot_path.empty())
    writeLogPlot(input.plot_path, "VoxelGrid at leaf 0.2", "points", "milliseconds", lines);
}

} // namespace bench
