// The tables of times.
#include "cases.h"
#include "filters.h"
#include "tables.h"

#include <chrono>
#include <thread>

namespace bench {
namespace {

// Makes its call only when it is timed, so that one case at a time holds memory.
using Subject = std::function<Call(const Points &, float leaf)>;

Subject dropIn(Maker maker, Kind kind = Kind::kXyz, int threads = 0) {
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

struct Contender {
  std::string name;
  Subject subject;
  bool runs;
};

std::string timeBeside(const Timing &pcl, const Contender &contender, const Points &points,
                       float leaf) {
  if (!contender.runs)
    return "-";
  const Timing timing = measure(contender.subject(points, leaf));
  requireSameCount(timing, pcl);
  return spread(timing) + " " + ratio(pcl, timing) + "x";
}

Row namesOf(Row first, const std::vector<Contender> &contenders) {
  for (const Contender &contender : contenders)
    first.push_back(contender.name);
  return first;
}

void printBesidePcl(Row row, const std::vector<Contender> &contenders, const Points &points,
                    float leaf, Kind kind = Kind::kXyz) {
  const Timing pcl = measure(voxelGrid(kPcl, kind, points, leaf));
  row.push_back(spread(pcl));
  for (const Contender &contender : contenders)
    row.push_back(timeBeside(pcl, contender, points, leaf));
  printRow(row);
}

Maker fastest() {
  return gpclOn(hasGpu() ? GPCL_BACKEND_CUDA : GPCL_BACKEND_CPU);
}

} // namespace

void printFirstCall(const Points &scan) {
  printHeading("First calls in a process", {"call", "microseconds"});
  const Call pcl = voxelGrid(kPcl, Kind::kXyz, scan, kUsualLeaf);
  const Call automatic = voxelGrid(gpclOn(GPCL_BACKEND_AUTO), Kind::kXyz, scan, kUsualLeaf);
  printRow({"PCL's first", number(microsecondsOf(pcl))});
  printRow({"gpcl's first, on the CPU while the driver starts", number(microsecondsOf(automatic))});
  const double wait = microsecondsOf([] { return hasGpu(); });
  if (!hasGpu())
    return;
  printRow({"the rest of the driver's start, in the background", number(wait)});
  printRow({"the first on the GPU, which allocates", number(microsecondsOf(automatic))});
  printRow({"the second on the GPU", number(microsecondsOf(automatic))});
}

void printLeaves(const Points &scan) {
  const std::vector<Contender> contenders = {
      {"`gpcl::VoxelGrid`, CUDA, copies included", dropIn(gpclOn(GPCL_BACKEND_CUDA)), hasGpu()},
      {"the same, one thread", dropIn(gpclOn(GPCL_BACKEND_CUDA), Kind::kXyz, 1), hasGpu()},
      {"CUB baseline, copies included", baselineHostToHost, hasBaseline()},
      {"C, pinned memory", inMemory(GPCL_MEMORY_PINNED, 3), hasGpu()},
      {"C, on the device", inMemory(GPCL_MEMORY_DEVICE, 3), hasGpu()},
      {"the same with intensity", inMemory(GPCL_MEMORY_DEVICE, 4), hasGpu()},
      {"CUB baseline with intensity, on the device", baselineOnDevice, hasBaseline()},
      {"`gpcl::VoxelGrid`, CPU", dropIn(gpclOn(GPCL_BACKEND_CPU)), true},
      {"the same, one thread", dropIn(gpclOn(GPCL_BACKEND_CPU), Kind::kXyz, 1), true}};
  printHeading("One scan of " + std::to_string(scan.size()) + " `PointXYZ`",
               {"", "leaf 0.1", "leaf 0.2", "leaf 1.0"});
  std::vector<Timing> pcl;
  Row voxels = {"voxels"}, reference = {"`pcl::VoxelGrid`"};
  for (const float leaf : kLeaves) {
    pcl.push_back(measure(voxelGrid(kPcl, Kind::kXyz, scan, leaf)));
    voxels.push_back(std::to_string(pcl.back().points));
    reference.push_back(spread(pcl.back()));
  }
  printRow(voxels);
  printRow(reference);
  for (const Contender &contender : contenders) {
    Row row = {contender.name};
    for (std::size_t i = 0; i < pcl.size(); ++i)
      row.push_back(timeBeside(pcl[i], contender, scan, kLeaves[i]));
    printRow(row);
  }
}

void printPointTypes(const Points &scan) {
  printHeading("Point types, leaf 0.2, copies included", {"type", "PCL", "CUDA", "CPU"});
  const std::pair<const char *, Kind> kinds[] = {{"`PointXYZI`", Kind::kXyzi},
                                                 {"`PointXYZRGB`", Kind::kXyzRgb},
                                                 {"22-byte `PCLPointCloud2`", Kind::kMessage}};
  for (const auto &kind : kinds)
    printBesidePcl({kind.first},
                   {{"", dropIn(gpclOn(GPCL_BACKEND_CUDA), kind.second), hasGpu()},
                    {"", dropIn(gpclOn(GPCL_BACKEND_CPU), kind.second), true}},
                   scan, kUsualLeaf, kind.second);
}

void printSizes(const Points &scan) {
  const std::vector<Contender> contenders = {
      {"CUDA, copies included", dropIn(gpclOn(GPCL_BACKEND_CUDA)), hasGpu()},
      {"on the device", inMemory(GPCL_MEMORY_DEVICE, 3), hasGpu()},
      {"CUB, on the device", baselineOnDevice, hasBaseline()},
      {"CPU", dropIn(gpclOn(GPCL_BACKEND_CPU)), true}};
  printHeading("Sizes", namesOf({"points", "leaf", "PCL"}, contenders));
  for (const std::size_t count : {1000, 10000, 200000, 2000000, 20000000}) {
    const Points points = resize(scan, count);
    for (const float leaf : kLeaves)
      printBesidePcl({std::to_string(count), number(leaf, 1)}, contenders, points, leaf);
  }
}

void printSmallClouds(const Points &scan) {
  const std::vector<Contender> contenders = {{"`auto`", dropIn(gpclOn(GPCL_BACKEND_AUTO)), true},
                                             {"CPU", dropIn(gpclOn(GPCL_BACKEND_CPU)), true},
                                             {"CUDA", dropIn(gpclOn(GPCL_BACKEND_CUDA)), hasGpu()}};
  printHeading("Small clouds, leaf 0.2, copies included", namesOf({"points", "PCL"}, contenders));
  for (const std::size_t count : {100, 300, 1800, 3000, 4000, 6000})
    printBesidePcl({std::to_string(count)}, contenders, resize(scan, count), kUsualLeaf);
}

void printCrops(const Points &scan) {
  printHeading("CropBox on host data", {"PCL", "`auto`", "one CPU thread", "CUDA"});
  const Timing pcl = measure(cropBox(kPcl, scan));
  const auto timeOn = [&](gpcl_backend backend, int threads, bool runs) {
    useThreads(threads);
    const Subject crop = [=](const Points &points, float) {
      return cropBox(gpclOn(backend), points);
    };
    return timeBeside(pcl, {"", crop, runs}, scan, 0);
  };
  printRow({spread(pcl), timeOn(GPCL_BACKEND_AUTO, 0, true), timeOn(GPCL_BACKEND_CPU, 1, true),
            timeOn(GPCL_BACKEND_CUDA, 0, hasGpu())});

  useThreads(0);
  printHeading("Crop and voxel grid as one chain, leaf 0.2", {"", "voxel grid", "chain", "ratio"});
  const auto printChain = [&](const char *name, gpcl_backend backend, gpcl_memory memory) {
    Case held(backend, memory, scan, 3);
    const Timing alone = measure([&] { return held.voxelGrid(kUsualLeaf); });
    const Timing chain = measure([&] { return held.cropAndVoxelGrid(kUsualLeaf); });
    printRow({name, spread(alone), spread(chain), ratio(chain, alone)});
  };
  if (hasGpu()) {
    printChain("CUDA, copies included", GPCL_BACKEND_CUDA, GPCL_MEMORY_HOST);
    printChain("CUDA, on the device", GPCL_BACKEND_CUDA, GPCL_MEMORY_DEVICE);
  }
  printChain("CPU", GPCL_BACKEND_CPU, GPCL_MEMORY_HOST);
}

void printPace(const Points &scan) {
  printHeading("Changing scans, leaf 0.2, copies included",
               {"", "pace", "scans", "wall time", "mean CPU time"});
  const auto printAt = [&](const char *name, Maker maker, int threads, int pause, int repeats) {
    useThreads(threads);
    // Sixteen clouds, each a little shorter than the last, do not stay in a core's own caches.
    std::vector<Call> calls;
    for (std::size_t i = 0; i < 16; ++i)
      calls.push_back(
          voxelGrid(maker, Kind::kXyz, resize(scan, scan.size() * (200 - i) / 200), kUsualLeaf));
    calls[0]();
    std::size_t turn = 0;
    const Timing timing =
        measure([&] { return calls[turn++ % calls.size()](); }, repeats,
                [&] { std::this_thread::sleep_for(std::chrono::milliseconds(pause)); });
    printRow({name, pause ? "10 a second" : "back to back", std::to_string(repeats), spread(timing),
              number(timing.cpu)});
  };
  printAt("PCL", kPcl, 0, 0, 100);
  printAt("gpcl", fastest(), 0, 0, hasGpu() ? 10000 : 1000);
  printAt("gpcl, one thread", fastest(), 1, 0, hasGpu() ? 10000 : 1000);
  printAt("PCL", kPcl, 0, 100, 15);
  printAt("gpcl", fastest(), 0, 100, 30);
  printAt("gpcl, one thread", fastest(), 1, 100, 30);
}

} // namespace bench
