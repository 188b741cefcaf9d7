// The tables of time against the number of points.
#include "contenders.h"
#include "plot.h"
#include "tables.h"

#include <cstdlib>

namespace bench {

void printSizes(const Points &scan) {
  const std::vector<Contender> contenders = {
      {"gpcl, CPU", dropIn(gpclOn(GPCL_BACKEND_CPU)), true},
      {"gpcl, CUDA with copies", dropIn(gpclOn(GPCL_BACKEND_CUDA)), hasGpu()},
      {"CUB, on the device", baselineOnDevice, hasBaseline()},
      {"gpcl, on the device", inMemory(GPCL_MEMORY_DEVICE, 3), hasGpu()}};
  printHeading("Sizes", namesOf({"points", "leaf", "PCL"}, contenders));
  std::vector<Series> lines = {{"PCL", {}}};
  for (const Contender &contender : contenders)
    lines.push_back({contender.name, {}});
  const std::size_t copies = 17 * scan.size();
  for (const std::size_t count :
       {std::size_t{1000}, std::size_t{10000}, copies / 10, copies, copies * 10}) {
    const Points points = resize(scan, count);
    for (const float leaf : kLeaves) {
      const Timing pcl = measure(voxelGrid(kPcl, Kind::kXyz, points, leaf));
      const auto plot = [&](Series &line, const Timing &timing) {
        if (leaf == kUsualLeaf)
          line.points.emplace_back(count, timing.median);
      };
      Row row = {std::to_string(count), number(leaf, 1), spread(pcl)};
      plot(lines[0], pcl);
      for (std::size_t i = 0; i < contenders.size(); ++i) {
        if (!contenders[i].runs) {
          row.emplace_back("-");
          continue;
        }
        const Timing timing = measure(contenders[i].subject(points, leaf));
        row.push_back(cellBeside(pcl, timing));
        plot(lines[i + 1], timing);
      }
      printRow(row);
    }
  }
  if (const char *path = std::getenv("GPCL_BENCH_PLOT"))
    writeLogPlot(path, "VoxelGrid at leaf 0.2", "points", "microseconds", lines);
}

void printSmallClouds(const Points &scan) {
  printHeading("Small clouds, leaf 0.2, copies included",
               {"points", "clouds", "PCL", "`auto`", "CPU", "CUDA"});
  useThreads(0);
  // With one cloud again and again, the processor learns every branch of PCL's sort.
  for (const std::size_t count : {100, 300, 1000, 1800, 3000, 6000})
    for (const std::size_t clouds : {std::size_t{1}, scan.size() / count}) {
      const auto time = [&](Maker maker) {
        std::vector<Call> calls;
        for (std::size_t i = 0; i < clouds; ++i)
          calls.push_back(voxelGrid(
              maker, Kind::kXyz, Points(&scan[i * count], &scan[i * count] + count), kUsualLeaf));
        std::size_t turn = 0;
        const Call next = [&] { return calls[turn++ % clouds](); };
        measure(next, clouds, [] {});
        return measure(next, 1000, [] {});
      };
      const Timing pcl = time(kPcl);
      Row row = {std::to_string(count), std::to_string(clouds), spread(pcl)};
      for (const gpcl_backend backend : {GPCL_BACKEND_AUTO, GPCL_BACKEND_CPU, GPCL_BACKEND_CUDA}) {
        const bool runs = backend != GPCL_BACKEND_CUDA || hasGpu();
        row.push_back(runs ? cellBeside(pcl, time(gpclOn(backend))) : "-");
      }
      printRow(row);
    }
}

} // namespace bench
