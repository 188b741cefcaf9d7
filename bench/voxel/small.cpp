// The tables of small clouds, where a call's fixed cost counts.
#include "contenders.h"
#include "tables.h"

#include <algorithm>

namespace bench {
namespace {

constexpr std::size_t kMostClouds = 2000;

// Takes the scan's first `clouds` parts of `count` points in turn. With one cloud again and again,
// the processor learns every branch of PCL's sort.
Timing timeParts(Maker maker, Kind kind, const Points &scan, std::size_t count,
                 std::size_t clouds) {
  std::vector<Call> calls;
  for (std::size_t i = 0; i < clouds; ++i)
    calls.push_back(
        voxelGrid(maker, kind, Points(&scan[i * count], &scan[i * count] + count), kUsualLeaf));
  std::size_t turn = 0;
  const Call next = [&] { return calls[turn++ % clouds](); };
  measure(next, clouds, [] {});
  return measure(next, 2000, [] {});
}

void printSmallest(const std::vector<NamedScan> &scans) {
  const std::size_t count = 100;
  printHeading("100 points under `auto`, times PCL's speed",
               {"scan", "`PointXYZ`, changing", "one cloud", "`PointXYZI`, changing", "one cloud"});
  for (const NamedScan &scan : scans) {
    Row row = {scan.name};
    for (const Kind kind : {Kind::kXyz, Kind::kXyzi})
      for (const std::size_t clouds : {scan.points.size() / count, std::size_t{1}}) {
        const Timing pcl = timeParts(kPcl, kind, scan.points, count, clouds);
        const Timing ours = timeParts(gpclOn(GPCL_BACKEND_AUTO), kind, scan.points, count, clouds);
        requireSameCount(ours, pcl);
        row.push_back(ratio(pcl, ours));
      }
    printRow(row);
  }
}

} // namespace

void printSmallClouds(const Points &scan) {
  printHeading("Small clouds, leaf 0.2, copies included",
               {"points", "clouds", "PCL", "`auto`", "CPU", "CUDA"});
  useThreads(0);
  for (const std::size_t count : {1, 100, 300, 1000, 1800, 3000, 6000})
    for (const std::size_t clouds : {std::size_t{1}, std::min(scan.size() / count, kMostClouds)}) {
      const Timing pcl = timeParts(kPcl, Kind::kXyz, scan, count, clouds);
      Row row = {std::to_string(count), std::to_string(clouds), spread(pcl)};
      for (const gpcl_backend backend : {GPCL_BACKEND_AUTO, GPCL_BACKEND_CPU, GPCL_BACKEND_CUDA})
        row.push_back(
            backend != GPCL_BACKEND_CUDA || hasGpu()
                ? cellBeside(pcl, timeParts(gpclOn(backend), Kind::kXyz, scan, count, clouds))
                : "-");
      printRow(row);
    }
  printSmallest(otherScans());
}

} // namespace bench
