// The tables of times for one scan.
#include "contenders.h"
#include "tables.h"

namespace bench {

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

void printPointTypes(const Points &given) {
  const std::vector<NamedScan> others = otherScans();
  const Points &scan = others.empty() ? given : others.front().points;
  printHeading("Point types, " + std::to_string(scan.size()) + " points, leaf 0.2, copies included",
               {"type", "PCL", "CUDA", "CPU", "one CPU thread"});
  const std::pair<const char *, Kind> kinds[] = {{"`PointXYZI`", Kind::kXyzi},
                                                 {"`PointXYZRGB`", Kind::kXyzRgb},
                                                 {"22-byte `PCLPointCloud2`", Kind::kMessage}};
  for (const auto &kind : kinds)
    printBesidePcl({kind.first},
                   {{"", dropIn(gpclOn(GPCL_BACKEND_CUDA), kind.second), hasGpu()},
                    {"", dropIn(gpclOn(GPCL_BACKEND_CPU), kind.second), true},
                    {"", dropIn(gpclOn(GPCL_BACKEND_CPU), kind.second, 1), true}},
                   scan, kUsualLeaf, kind.second);
}

void printOtherScans(const Points & /*scan*/) {
  const std::vector<Contender> contenders = {
      {"CUDA, copies included", dropIn(gpclOn(GPCL_BACKEND_CUDA)), hasGpu()},
      {"on the device", inMemory(GPCL_MEMORY_DEVICE, 3), hasGpu()},
      {"CUB, on the device", baselineOnDevice, hasBaseline()},
      {"one CPU thread", dropIn(gpclOn(GPCL_BACKEND_CPU), Kind::kXyz, 1), true}};
  printHeading("Other scans", namesOf({"scan", "points", "leaf", "PCL"}, contenders));
  for (const NamedScan &scan : otherScans()) {
    const Points &points = scan.points;
    for (const float leaf : kLeaves) {
      const Row row = {scan.name, std::to_string(points.size()), number(leaf, 1)};
      if (fitsPclsGrid(points, leaf))
        printBesidePcl(row, contenders, points, leaf);
      else
        printRow({row[0], row[1], row[2], "past its 2^31 cells", "-", "-", "-", "-"});
    }
  }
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

void printFloors(const Points &scan) {
  if (!hasBaseline())
    return;
  printHeading("Distance from the floor, leaf 0.2", {"case", "points", "gpcl", "floor", "ratio"});
  const auto print = [](const char *name, const Points &points, const Subject &subject,
                        std::size_t sent, std::size_t returned) {
    const Timing ours = measure(subject(points, kUsualLeaf));
    const Timing floor = measure(copiesAndOneLaunch(points.size() * sent, ours.points * returned));
    printRow(
        {name, std::to_string(points.size()), spread(ours), spread(floor), ratio(ours, floor)});
  };
  for (const Points &points : {scan, resize(scan, 17 * scan.size())}) {
    print("`PointXYZ`", points, dropIn(fastest()), 12, 16);
    print("`PointXYZRGB`", points, dropIn(fastest(), Kind::kXyzRgb), 16, 32);
    print("22-byte `PCLPointCloud2`", points, dropIn(fastest(), Kind::kMessage), 22, 22);
    print("pinned memory", points, inMemory(GPCL_MEMORY_PINNED, 3), 16, 16);
    print("on the device", points, inMemory(GPCL_MEMORY_DEVICE, 3), 0, 0);
  }
}

} // namespace bench
