// The tables of time against the number of points.
#include "contenders.h"
#include "plot.h"
#include "tables.h"

#include <cstdlib>
#include <map>
#include <set>

namespace bench {
namespace {

// The median at each size, for each leaf.
struct Times {
  std::string name;
  std::map<float, std::map<std::size_t, double>> of_leaf;
};

void printGrowth(const std::vector<Times> &all, const std::vector<std::size_t> &sizes) {
  Row columns = {""};
  for (const std::size_t size : sizes)
    columns.push_back("from " + std::to_string(size / 10) + " points");
  printHeading("Time at ten times the points, over the leaves", columns);
  for (const Times &times : all) {
    Row row = {times.name};
    for (const std::size_t size : sizes) {
      std::set<double> growths;
      for (const auto &leaf : times.of_leaf)
        growths.insert(leaf.second.at(size) / leaf.second.at(size / 10));
      if (growths.size() > 1)
        row.push_back(number(*growths.begin(), 1) + " to " + number(*growths.rbegin(), 1));
      else
        row.push_back(growths.empty() ? "-" : number(*growths.begin(), 1));
    }
    printRow(row);
  }
}

void plotUsualLeaf(const char *path, const std::vector<Times> &all) {
  std::vector<Series> lines;
  for (const Times &times : all) {
    const auto usual = times.of_leaf.find(kUsualLeaf);
    if (usual != times.of_leaf.end())
      lines.push_back({times.name, {usual->second.begin(), usual->second.end()}});
  }
  writeLogPlot(path, "VoxelGrid at leaf 0.2", "points", "microseconds", lines);
}

} // namespace

void printSizes(const Points &scan) {
  const std::vector<Contender> contenders = {
      {"gpcl, CPU", dropIn(gpclOn(GPCL_BACKEND_CPU)), true},
      {"gpcl, CUDA with copies", dropIn(gpclOn(GPCL_BACKEND_CUDA)), hasGpu()},
      {"CUB, on the device", baselineOnDevice, hasBaseline()},
      {"gpcl, on the device", inMemory(GPCL_MEMORY_DEVICE, 3), hasGpu()},
      {"the same with intensity", inMemory(GPCL_MEMORY_DEVICE, 4), hasGpu()}};
  printHeading("Sizes", namesOf({"points", "leaf", "PCL"}, contenders));
  std::vector<Times> all = {{"PCL", {}}};
  for (const Contender &contender : contenders)
    all.push_back({contender.name, {}});
  Times reading = {"reading the points once, CPU", {}};
  const std::size_t copies = 17 * scan.size();
  for (const std::size_t count :
       {std::size_t{1000}, std::size_t{10000}, copies / 10, copies, copies * 10}) {
    const Points points = resize(scan, count);
    for (const float leaf : kLeaves) {
      const Timing pcl = measure(voxelGrid(kPcl, Kind::kXyz, points, leaf));
      Row row = {std::to_string(count), number(leaf, 1), spread(pcl)};
      all[0].of_leaf[leaf][count] = pcl.median;
      for (std::size_t i = 0; i < contenders.size(); ++i) {
        if (!contenders[i].runs) {
          row.emplace_back("-");
          continue;
        }
        const Timing timing = measure(contenders[i].subject(points, leaf));
        row.push_back(cellBeside(pcl, timing));
        all[i + 1].of_leaf[leaf][count] = timing.median;
      }
      printRow(row);
    }
    Case held(GPCL_BACKEND_CPU, GPCL_MEMORY_HOST, points, 3);
    reading.of_leaf[kUsualLeaf][count] = measure([&] { return held.findBounds(); }).median;
  }
  if (const char *path = std::getenv("GPCL_BENCH_PLOT"))
    plotUsualLeaf(path, all);
  all.push_back(reading);
  printGrowth(all, {10000, copies, copies * 10});
}

} // namespace bench
