// The tables of time against the number of points.
#include "contenders.h"
#include "plot.h"
#include "tables.h"

#include <cstdlib>
#include <map>
#include <set>

namespace bench {
namespace {

using OfSize = std::map<std::size_t, double>; // medians

struct Times {
  std::string name;
  std::map<float, OfSize> of_leaf;
};

std::string rangeOf(const Times &times, const std::function<double(const OfSize &)> &figure) {
  std::set<double> figures;
  for (const auto &leaf : times.of_leaf)
    figures.insert(figure(leaf.second));
  if (figures.empty())
    return "-";
  const std::string least = number(*figures.begin(), 1), most = number(*figures.rbegin(), 1);
  return least == most ? least : least + " to " + most;
}

void printGrowth(const std::vector<Times> &all, const std::vector<std::size_t> &sizes) {
  Row columns = {""};
  for (const std::size_t size : sizes)
    columns.push_back("from " + std::to_string(size / 10) + " points");
  columns.push_back("milliseconds at " + std::to_string(sizes.back()));
  printHeading("Time at ten times the points, over the leaves", columns);
  for (const Times &times : all) {
    Row row = {times.name};
    for (const std::size_t size : sizes)
      row.push_back(
          rangeOf(times, [&](const OfSize &at) { return at.at(size) / at.at(size / 10); }));
    row.push_back(rangeOf(times, [&](const OfSize &at) { return at.at(sizes.back()) / 1000; }));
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
