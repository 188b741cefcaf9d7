// Each codec's size against its error.
#include "cells.h"
#include "gpcc.h"
#include "plot.h"
#include "table.h"
#include "tables.h"

namespace bench {
namespace {

constexpr double kPlottedSteps[] = {0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1};
constexpr double kLeaves[] = {0.01, 0.05};
constexpr double kRawBits = 8 * sizeof(Position);

struct Result {
  double error; // millimetres
  double bits;  // for each point of the scan
};

Result measureResult(Codec &codec, const Positions &scan) {
  const double bytes = codec.encode();
  codec.decode();
  return {1000 * rmsError(scan, codec.decoded()), 8 * bytes / scan.size()};
}

Series curveOf(const Rival &codec, const Positions &scan) {
  Series curve{codec.name, {}};
  for (const double step : kPlottedSteps) {
    const Positions points = withoutDuplicates(scan, step);
    const Result result = measureResult(*encodeSmallest(codec, points, step), scan);
    curve.points.emplace_back(result.error, result.bits);
  }
  return curve;
}

} // namespace

void writeErrorPlot(const Scan &scan, const std::string &path) {
  const Context context = openContext(kCpu);
  const Positions points = positionsOf(scan.points);
  std::vector<Rival> codecs = rivals();
  const auto gpcl = [&](const Positions &kept, double step, int /*setting*/) {
    return makeGpcl(context.get(), kept, step);
  };
  const auto best = [&](const Positions &kept, double step, int /*setting*/) {
    return makeBestGpcl(context.get(), kept, step);
  };
  if (hasGpcc())
    codecs.insert(codecs.begin(), gpccRival());
  codecs.insert(codecs.begin(), {{"gpcl", gpcl, {0}}, {"gpcl, best effort", best, {0}}});

  const char *const error = "RMS distance to the nearest decoded point, mm (steps of 1 to 100 mm)";
  Plot plot(scan.name + ", " + withCommas(points.size()) + " positions of 96 bits",
            {error, true, 0.3, 70, {0.5, 1, 2, 5, 10, 20, 50}},
            {"bits for each point", false, 0, 30, {0, 5, 10, 15, 20, 25, 30}});
  for (const Rival &codec : codecs)
    plot.addLine(curveOf(codec, points));

  for (const double leaf : kLeaves) {
    const Result result = measureResult(*makeGpcl(context.get(), points, 0, leaf), points);
    const std::string ratio = withDecimals(kRawBits / result.bits, 1);
    const double above_the_curves = result.bits + 8;
    plot.addMark({result.error, result.bits},
                 "gpcl, leaf " + withDecimals(leaf, 2) + ": ratio " + ratio, above_the_curves);
  }
  plot.write(path);
}

} // namespace bench
