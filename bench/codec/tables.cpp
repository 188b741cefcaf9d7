#include "tables.h"

#include "cells.h"
#include "gpcc.h"

#include <algorithm>
#include <numeric>

namespace bench {
namespace {

constexpr int kBestDraco = 10;

void addSizeRow(const Table &table, const Scan &scan, double step) {
  const Context context = openContext(kCpu);
  const Positions points = withoutDuplicates(positionsOf(scan.points), step);
  const std::size_t bytes = makeGpcl(context.get(), points, step)->encode();
  const auto size = static_cast<double>(bytes);
  std::vector<Cell> cells = {{withDecimals(8 * size / static_cast<double>(points.size()), 1)},
                             {withCommas(bytes), size}};
  for (const Rival &rival : isGpclOnly() ? std::vector<Rival>{} : rivals())
    cells.push_back(sizeBeside(encodeSmallest(rival, points, step)->encode(), bytes));
  table.add({"`" + scan.name + "`", millimetres(step), withCommas(points.size())}, cells);
}

Speed timeRival(const CodecPtr &codec) {
  return {measureRival([&] { return codec->encode(); }),
          measureRival([&] { return codec->decode(); })};
}

// `toCell` is gpclTime or rivalTime.
void appendSpeed(std::vector<Cell> &cells, Cell (*toCell)(const Timing &, const Timing &),
                 const Speed &speed, const Speed &reference = {}) {
  requireSameCount(speed.decode, reference.decode);
  cells.push_back(toCell(speed.encode, reference.encode));
  cells.push_back(toCell(speed.decode, reference.decode));
}

} // namespace

std::string millimetres(double step) {
  return withDecimals(step * 1000, 0) + " mm";
}

Cell sizeBeside(std::size_t bytes, std::size_t reference) {
  const double percent = 100 * (static_cast<double>(bytes) / static_cast<double>(reference) - 1);
  return {withCommas(bytes) + (percent < 0 ? " (" : " (+") + withDecimals(percent, 0) + "%)"};
}

Labels speedColumns() {
  Labels columns;
  for (const double step : kSteps)
    for (const char *way : {"Encode, ", "Decode, "})
      columns.push_back(way + millimetres(step));
  return columns;
}

Speed timeGpcl(const Target &target, const Positions &points, double step, gpcl_effort effort) {
  if (!isUsable(target))
    return {};
  const Context context = openContext(target);
  const CodecPtr codec = effort == GPCL_EFFORT_BEST ? makeBestGpcl(context.get(), points, step)
                                                    : makeGpcl(context.get(), points, step);
  return {measure([&] { return codec->encode(); }), measure([&] { return codec->decode(); })};
}

Rival gpccRival() {
  Rival rival{"G-PCC",
              [](const Positions &points, double step, int setting) -> CodecPtr {
                return std::make_unique<Gpcc>(points, step, setting);
              },
              std::vector<int>(kGpccSettings)};
  std::iota(rival.settings.begin(), rival.settings.end(), 0);
  return rival;
}

std::vector<Rival> rivals() {
  return {{"Draco", makeDraco, {kBestDraco, 5, 3, 0}},
#ifdef GPCL_HAVE_PCL_OCTREE
          {"PCL octree",
           [](const Positions &points, double step, int /*setting*/) {
             return makePclOctree(points, step);
           },
           {0}},
#endif
          {"zstd", makeZstd, {19}}};
}

CodecPtr encodeSmallest(const Rival &rival, const Positions &points, double step) {
  CodecPtr best;
  std::size_t least = SIZE_MAX;
  for (const int setting : rival.settings) {
    CodecPtr codec = rival.make(points, step, setting);
    const std::size_t bytes = codec->encode();
    if (bytes < least)
      best = std::move(codec);
    least = std::min(least, bytes);
  }
  return best;
}

void printSizes(const Input &input) {
  const Table table("Size", {"Scan", "Step", "Points"},
                    namesOf(rivals(), {"gpcl, bits a point", "gpcl"}));
  for (const Scan &scan : input.scans)
    for (const double step : kSteps)
      if (step == kUsualStep || &scan == &input.scans.front())
        addSizeRow(table, scan, step);
  if (!input.plot_path.empty())
    writeErrorPlot(input.scans.front(), input.plot_path);
}

void printSpeeds(const Input &input) {
  std::vector<Positions> clouds; // one for each step, as are Draco's speeds
  std::vector<Speed> draco;
  std::vector<Cell> draco_cells;
  for (const double step : kSteps) {
    clouds.push_back(withoutDuplicates(positionsOf(input.scan()), step));
    draco.push_back(timeRival(makeDraco(clouds.back(), step, kBestDraco)));
    appendSpeed(draco_cells, rivalTime, draco.back());
  }
  const Table table("Speed", {""}, speedColumns());
  table.add({"Draco, level 10"}, draco_cells);

  const auto addRival = [&](const char *name, const auto &make, int level) {
    std::vector<Cell> cells;
    for (std::size_t i = 0; i < clouds.size(); ++i)
      appendSpeed(cells, rivalTime, timeRival(make(clouds[i], kSteps[i], level)), draco[i]);
    table.add({name}, cells);
  };
  addRival("Draco, level 0", makeDraco, 0);
  addRival("zstd, level 3", makeZstd, 3);

  for (const Target &target : {kCpuOneThread, kCpu, kOpenCl, kCuda}) {
    std::vector<Cell> cells;
    for (std::size_t i = 0; i < clouds.size(); ++i)
      appendSpeed(cells, gpclTime, timeGpcl(target, clouds[i], kSteps[i]), draco[i]);
    table.add({std::string("gpcl, ") + target.name}, cells);
  }
}

void printSpeedsOfScans(const Input &input) {
  const Table table("Speed on smaller and larger clouds", {"Cloud", "Points"},
                    {"Draco, encode", "Draco, decode", "CPU, encode", "CPU, decode", "CUDA, encode",
                     "CUDA, decode"});
  const auto add = [&](const std::string &name, const Points &cloud) {
    const Positions points = withoutDuplicates(positionsOf(cloud), kFineStep);
    const Speed draco = timeRival(makeDraco(points, kFineStep, kBestDraco));
    std::vector<Cell> cells;
    appendSpeed(cells, rivalTime, draco);
    for (const Target &target : {kCpu, kCuda})
      appendSpeed(cells, gpclTime, timeGpcl(target, points, kFineStep), draco);
    table.add({name, withCommas(points.size())}, cells);
  };
  for (std::size_t i = 1; i < input.scans.size(); ++i)
    add("`" + input.scans[i].name + "`", input.scans[i].points);
  add("A map made of the first scan", resize(input.scan(), 1500000));
}

} // namespace bench
