// The tables that time whole scans, each filtered again and again.
#include "c_calls.h"
#include "contenders.h"
#include "tables.h"

#include <algorithm>
#include <random>

namespace bench {

void printFirstCalls(const Input &input) {
  const Table table("First calls in a process", {"Step"}, {"Time"});
  const auto add = [&](const char *name, const Call &call) {
    table.add({name}, {gpclTime({millisecondsOf(call)})});
  };
  const auto filterOn = [&](const Target *target) {
    return voxelGridClass(target, PointType::kXyz, input.scan(), kUsualLeaf);
  };
  table.add({"PCL's first call"}, {rivalTime({millisecondsOf(filterOn(nullptr))})});

  const Call automatic = filterOn(&kAuto);
  add("gpcl's first call, on the CPU while CUDA starts", automatic);
  const double cuda_start = millisecondsOf([] { return isUsable(kCuda); });
  if (isUsable(kCuda)) {
    table.add({"The rest of CUDA's start, in the background"}, {gpclTime({cuda_start})});
    add("The first call on CUDA, which allocates", automatic);
    add("The second call on CUDA", automatic);
  }
  const double opencl_start = millisecondsOf([] { return isUsable(kOpenCl); });
  if (isUsable(kOpenCl)) {
    table.add({"Loading OpenCL's driver"}, {gpclTime({opencl_start})});
    add("The first call on OpenCL, which compiles its kernels", filterOn(&kOpenCl));
  }
}

void printLeaves(const Input &input) {
  const Table table("One scan", {""}, {"Leaf 0.1", "Leaf 0.2", "Leaf 1.0"});
  std::vector<Timing> pcl;
  std::vector<Cell> voxels, pcl_times;
  for (const float leaf : kLeaves) {
    pcl.push_back(timePcl(input.scan(), leaf));
    voxels.push_back({withCommas(pcl.back().count)});
    pcl_times.push_back(rivalTime(pcl.back()));
  }
  table.add({"Voxels"}, voxels);
  table.add({"PCL"}, pcl_times);
  for (const Contender &contender :
       {gpclClass(kCpuOneThread), gpclClass(kCpu), gpclClass(kOpenCl), gpclClass(kCudaOneThread),
        gpclClass(kCuda), gpclFunction(kCudaPinned), gpclFunction(kCudaOnDevice),
        gpclOnDeviceWithIntensity(), cubWithCopies(), cubOnDevice()}) {
    std::vector<Cell> cells;
    for (std::size_t i = 0; i < pcl.size(); ++i)
      cells.push_back(cellOf(contender, contender.time(input.scan(), kLeaves[i]), pcl[i]));
    table.add({contender.name}, cells);
  }
}

void printPointTypes(const Input &input) {
  const std::vector<Target> targets = {kCpuOneThread, kCpu, kOpenCl, kCuda};
  const std::pair<const char *, PointType> types[] = {
      {"`PointXYZI`", PointType::kXyzi},
      {"`PointXYZRGB`", PointType::kXyzRgb},
      {"`PCLPointCloud2` of 22-byte points", PointType::kMessage}};
  const Table table("Point types", {"Type"}, namesOf(targets, {"PCL"}));
  for (const auto &type : types) {
    std::vector<Contender> contenders;
    contenders.reserve(targets.size());
    for (const Target &target : targets)
      contenders.push_back(gpclClass(target, type.second));
    table.add({type.first}, timeAll(contenders, input.scan(), kUsualLeaf, type.second));
  }
}

void printCrops(const Input &input) {
  const std::vector<Target> targets = {kCpuOneThread, kCpu, kCuda, kCudaOnDevice};
  const Table table("Cropping", {""}, namesOf(targets, {"PCL"}));
  const Timing pcl = measureRival(cropBoxClass(nullptr, input.scan()));
  std::vector<Cell> crops = {rivalTime(pcl)}, chains(1);
  for (const Target &target : targets) {
    Timing crop, chain;
    if (isUsable(target)) {
      CFilter filter(target, input.scan(), 3);
      chain = measure([&] { return filter.cropAndVoxelGrid(kUsualLeaf); });
    }
    if (isUsable(target) && target.memory == GPCL_MEMORY_HOST) {
      const ClassThreads threads(target.threads);
      crop = measure(cropBoxClass(&target, input.scan()));
    }
    requireSameCount(crop, pcl);
    crops.push_back(gpclTime(crop, pcl));
    chains.push_back(gpclTime(chain));
  }
  table.add({"`CropBox`"}, crops);
  table.add({"Crop and voxel grid as one chain"}, chains);
}

void printExtraction(const Input &input) {
  const std::vector<Target> targets = {kCpuOneThread, kCpu};
  const Table table("Extracting indices", {""}, namesOf(targets, {"PCL"}));
  for (const bool negative : {false, true}) {
    const Timing pcl = measureRival(extractGroundClass(nullptr, input.scan(), negative));
    std::vector<Cell> cells = {rivalTime(pcl)};
    for (const Target &target : targets) {
      const ClassThreads threads(target.threads);
      const Timing timing = measure(extractGroundClass(&target, input.scan(), negative));
      requireSameCount(timing, pcl);
      cells.push_back(gpclTime(timing, pcl));
    }
    table.add({negative ? "All but the ground, with `setNegative`" : "The ground"}, cells);
  }
}

void printOtherScans(const Input &input) {
  const std::vector<Contender> contenders = {gpclClass(kCpuOneThread), gpclClass(kCuda),
                                             gpclFunction(kCudaOnDevice), cubOnDevice()};
  const Table table("Other scans", {"Scan", "Points"}, namesOf(contenders, {"PCL"}));
  for (const Scan &scan : input.scans)
    table.add({"`" + scan.name + "`", withCommas(scan.points.size())},
              timeAll(contenders, scan.points, kUsualLeaf));

  Points shuffled = input.scan();
  std::shuffle(shuffled.begin(), shuffled.end(), std::mt19937(1));
  table.add({"The first, shuffled", withCommas(shuffled.size())},
            timeAll(contenders, shuffled, kUsualLeaf));

  // PCL and the baseline cannot number the cells of so large a grid.
  Points with_stray = input.scan();
  with_stray.push_back({1e5f, 1e5f, 1e5f, 0});
  std::vector<Cell> cells(1);
  for (const Contender &contender : contenders)
    cells.push_back(contender.is_gpcl ? gpclTime(contender.time(with_stray, kUsualLeaf)) : Cell{});
  table.add({"The first, with a point 100 km away", withCommas(with_stray.size())}, cells);
}

} // namespace bench
