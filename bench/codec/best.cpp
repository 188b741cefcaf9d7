// The best effort beside G-PCC, and voxels that follow the density beside a uniform step.
#include "cells.h"
#include "gpcc.h"
#include "table.h"
#include "tables.h"

#include <cmath>

namespace bench {
namespace {

Timing timeGpcc(Gpcc &codec, std::size_t (Gpcc::*call)()) {
  std::vector<double> times(5);
  for (double &time : times) {
    (codec.*call)();
    time = codec.milliseconds();
  }
  return summarise(times, 0, 0);
}

// The mean of each leaf, in an octree that splits a node only if it has more than `most` points.
Positions meansOfLeaves(gpcl_context *context, const Positions &points, std::uint32_t most) {
  const gpcl_cloud cloud = gpcl_float_cloud(points[0].data(), points.size(), 3);
  gpcl_octree_options options{};
  options.depth = GPCL_MAX_OCTREE_DEPTH;
  options.max_leaf_points = most;
  gpcl_octree *octree = nullptr;
  Positions means(points.size());
  gpcl_array array = arrayOver(means);
  require(context, gpcl_octree_build(context, &cloud, &options, &octree));
  require(context, gpcl_octree_means(context, octree, nullptr, nullptr, &array));
  gpcl_octree_destroy(octree);
  means.resize(array.count);
  return means;
}

struct Outcome {
  std::size_t bytes;
  double error; // millimetres
};

Outcome resultOf(gpcl_context *context, const Positions &scan, const Positions &coded,
                 double step) {
  const Positions points = withoutDuplicates(coded, step);
  const CodecPtr codec = makeGpcl(context, points, step);
  const std::size_t bytes = codec->encode();
  codec->decode();
  return {bytes, 1000 * rmsError(scan, codec->decoded())};
}

// The uniform step that takes just under so many bytes, by bisection.
Outcome uniformWithin(gpcl_context *context, const Positions &scan, std::size_t bytes) {
  double fine = 1e-4, coarse = 1;
  for (int round = 0; round < 12; ++round) {
    const double step = std::sqrt(fine * coarse);
    const Positions points = withoutDuplicates(scan, step);
    (makeGpcl(context, points, step)->encode() > bytes ? fine : coarse) = step;
  }
  return resultOf(context, scan, scan, coarse);
}

} // namespace

void printBestSizes(const Input &input) {
  const Table table("Size at the best effort", {"Scan", "Step"}, {"Fast", "Best", "G-PCC"});
  const Context context = openContext(kCpu);
  for (const Scan &scan : input.scans) {
    for (const double step : kSteps) {
      const Positions points = withoutDuplicates(positionsOf(scan.points), step);
      const std::size_t fast = makeGpcl(context.get(), points, step)->encode();
      const std::size_t best = makeBestGpcl(context.get(), points, step)->encode();
      std::vector<Cell> cells = {
          sizeBeside(fast, best), {withCommas(best), static_cast<double>(best)}, {}};
      if (hasGpcc() && !isGpclOnly())
        cells.back() = sizeBeside(encodeSmallest(gpccRival(), points, step)->encode(), best);
      table.add({"`" + scan.name + "`", millimetres(step)}, cells);
    }
  }
}

void printBestSpeeds(const Input &input) {
  std::vector<Positions> clouds; // one for each step, as are G-PCC's speeds
  std::vector<Speed> gpcc(std::size(kSteps));
  std::vector<Cell> cells;
  for (const double step : kSteps) {
    Speed &speed = gpcc[clouds.size()];
    clouds.push_back(withoutDuplicates(positionsOf(input.scan()), step));
    if (hasGpcc() && !isGpclOnly()) {
      const CodecPtr smallest = encodeSmallest(gpccRival(), clouds.back(), step);
      auto &codec = dynamic_cast<Gpcc &>(*smallest);
      speed = {timeGpcc(codec, &Gpcc::encode), timeGpcc(codec, &Gpcc::decode)};
    }
    cells.insert(cells.end(), {rivalTime(speed.encode), rivalTime(speed.decode)});
  }
  const Table table("Speed at the best effort", {""}, speedColumns());
  table.add({"G-PCC"}, cells);
  for (const Target &target : {kCpuOneThread, kCpu, kOpenCl, kCuda}) {
    cells.clear();
    for (std::size_t i = 0; i < clouds.size(); ++i) {
      const Speed speed = timeGpcl(target, clouds[i], kSteps[i], GPCL_EFFORT_BEST);
      cells.insert(cells.end(), {gpclTime(speed.encode, gpcc[i].encode),
                                 gpclTime(speed.decode, gpcc[i].decode)});
    }
    table.add({std::string("gpcl, ") + target.name}, cells);
  }
}

void printVoxelsByDensity(const Input &input) {
  const Table table("Voxels that follow the density", {"Most points in a leaf", "Step"},
                    {"Bytes", "Error, mm", "A uniform step's error, mm"});
  const Context context = openContext(kCpu);
  const Positions scan = positionsOf(input.scan());
  for (const std::uint32_t most : {2, 4, 8}) {
    const Positions means = meansOfLeaves(context.get(), scan, most);
    for (const double step : {0.01, 0.05, 0.2}) {
      const Outcome result = resultOf(context.get(), scan, means, step);
      table.add({std::to_string(most), millimetres(step)},
                {{withCommas(result.bytes)},
                 {withDigits(result.error)},
                 {withDigits(uniformWithin(context.get(), scan, result.bytes).error)}});
    }
  }
}

} // namespace bench
