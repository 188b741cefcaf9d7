#include "tables.h"

#include "cells.h"
#include "codec/stages.h"
#include "timing.h"

#include <algorithm>

namespace bench {
namespace {

constexpr double kSteps[] = {0.001, 0.01, 0.05};
constexpr int kBestDraco = 10;

struct Backend {
  std::string name;
  Context context;
};

// OpenCL on a CPU is left out.
std::vector<Backend> usableBackends() {
  std::vector<Backend> all;
  all.push_back({"CPU, 1 thread", openContext(GPCL_BACKEND_CPU, 1)});
  all.push_back({"CPU", openContext(GPCL_BACKEND_CPU)});
  if (isUsable(GPCL_BACKEND_CUDA))
    all.push_back({"CUDA", openContext(GPCL_BACKEND_CUDA)});
  gpcl_device_info opencl{};
  if (gpcl_describe_device(GPCL_BACKEND_OPENCL, 0, &opencl) && opencl.usable && opencl.is_gpu)
    all.push_back({"OpenCL", openContext(GPCL_BACKEND_OPENCL)});
  return all;
}

std::string millimetres(double step) {
  return number(step * 1000) + " mm";
}

std::string against(double bytes, double reference) {
  const double percent = 100 * (bytes / reference - 1);
  return number(bytes) + (percent < 0 ? " (" : " (+") + number(percent, 1) + "%)";
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

struct Contestant {
  std::string name;
  CodecPtr codec;
  std::vector<double> times[2]; // to encode and to decode
};

// They take turns, so that a machine whose pace drifts treats all alike. A turn lasts long enough
// for a fast one to be timed warm, as it is in a stream of scans.
void race(std::vector<Contestant> &field) {
  const int rounds = 5;
  const double turn = 5e3;
  for (int round = 0; round < rounds; ++round) {
    for (Contestant &each : field) {
      const Call calls[] = {[&] { return each.codec->encode(); },
                            [&] { return each.codec->decode(); }};
      for (int way = 0; way < 2; ++way)
        for (double spent = 0; spent < turn; spent += each.times[way].back())
          each.times[way].push_back(microsecondsOf(calls[way]));
    }
  }
}

void printRace(const Scan &scan, double step, const std::vector<Backend> &backends) {
  const Positions points = withoutDuplicates(positionsOf(scan.points), step);
  std::vector<Contestant> field;
  field.push_back({"Draco, level 10", makeDraco(points, step, kBestDraco), {}});
  field.push_back({"Draco, level 0", makeDraco(points, step, 0), {}});
#ifdef GPCL_HAVE_PCL_OCTREE
  field.push_back({"PCL octree", makePclOctree(points, step), {}});
#endif
  field.push_back({"zstd, level 3", makeZstd(points, step, 3), {}});
  for (const Backend &backend : backends)
    field.push_back({"gpcl, " + backend.name, makeGpcl(backend.context.get(), points, step), {}});
  race(field);
  for (const Contestant &each : field) {
    Row row = {scan.name, millimetres(step), each.name, number(each.codec->encode())};
    for (int way = 0; way < 2; ++way) {
      const double time = median(each.times[way]);
      row.push_back(number(time / 1000, 2));
      row.push_back(number(median(field[0].times[way]) / time, 1));
    }
    printRow(row);
  }
}

using StagedCall = std::function<gpcl_status(gpcl_stages *stages)>;

void printShares(const Row &labels, gpcl_context *context, const StagedCall &call) {
  const int repeats = 5;
  const Timing whole = measure(
      [&] {
        require(context, call(nullptr));
        return 0;
      },
      repeats, [] {});
  gpcl_stages stages{};
  std::vector<double> seconds[GPCL_MOST_STAGES];
  for (int i = 0; i < repeats; ++i) {
    require(context, call(&stages));
    for (std::size_t stage = 0; stage < stages.count; ++stage)
      seconds[stage].push_back(stages.seconds[stage]);
  }
  double total = 0;
  for (std::size_t stage = 0; stage < stages.count; ++stage)
    total += median(seconds[stage]);
  std::string shares;
  for (std::size_t stage = 0; stage < stages.count; ++stage)
    shares += std::string(stage ? "; " : "") + stages.names[stage] + " " +
              number(100 * median(seconds[stage]) / total) + "%";
  Row row = labels;
  row.insert(row.end(), {number(whole.median / 1000, 2), shares});
  printRow(row);
}

void printStagesOf(const Points &points, double leaf, const Backend &backend) {
  gpcl_context *context = backend.context.get();
  const gpcl_cloud cloud = gpcl_float_cloud(&points[0].x, points.size(), 4);
  gpcl_encode_options options{};
  options.leaf = leaf;
  options.step = leaf > 0 ? 0 : 0.01;
  std::vector<char> bytes(gpcl_encode_bound(&cloud, &options));
  Points decoded(points.size());
  gpcl_array frame = roomIn(bytes);
  gpcl_array out = roomIn(decoded);
  const std::string setting = leaf > 0 ? "leaf " + number(leaf, 2) : "step 0.01";
  printShares({number(points.size()), setting, backend.name, "encode"}, context,
              [&](gpcl_stages *stages) {
                return gpcl_test_time_encode(context, &cloud, &options, &frame, stages);
              });
  printShares({number(points.size()), setting, backend.name, "decode"}, context,
              [&](gpcl_stages *stages) {
                return gpcl_test_time_decode(context, frame.data, frame.count, &out, stages);
              });
}

} // namespace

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

CodecPtr atItsBest(const Rival &rival, const Positions &points, double step) {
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

void printSizes(const std::vector<Scan> &scans) {
  const Context context = openContext(GPCL_BACKEND_CPU);
  Row columns = {"Scan", "Step", "Points", "Bits a point", "gpcl"};
  for (const Rival &rival : rivals())
    columns.push_back(rival.name);
  printHeading("Bytes for the positions, duplicates merged (gpcl against Draco)", columns);
  for (const Scan &scan : scans) {
    for (const double step : kSteps) {
      const Positions points = withoutDuplicates(positionsOf(scan.points), step);
      const double bytes = makeGpcl(context.get(), points, step)->encode();
      std::vector<double> others;
      for (const Rival &rival : rivals())
        others.push_back(atItsBest(rival, points, step)->encode());
      Row row = {scan.name, millimetres(step), number(points.size()),
                 number(8 * bytes / points.size(), 2), against(bytes, others[0])};
      for (const double other : others)
        row.push_back(number(other));
      printRow(row);
    }
  }
}

void printDesigns(const std::vector<Scan> &scans) {
  const Context context = openContext(GPCL_BACKEND_CPU);
  printHeading("Bytes by design (against Morton differences)",
               {"Scan", "Step", "Morton differences", "Occupancy bytes", ".gpc"});
  for (const Scan &scan : scans) {
    for (const double step : kSteps) {
      const Positions points = withoutDuplicates(positionsOf(scan.points), step);
      const double delta = idealDeltaBytes(points, step);
      printRow({scan.name, millimetres(step), number(delta),
                against(idealOccupancyBytes(points, step), delta),
                against(makeGpcl(context.get(), points, step)->encode(), delta)});
    }
  }
}

void printSpeeds(const std::vector<Scan> &scans) {
  const std::vector<Backend> backends = usableBackends();
  printHeading("Milliseconds from pageable memory to pageable memory, and times Draco's speed",
               {"Scan", "Step", "Codec", "Bytes", "Encode", "x", "Decode", "x"});
  for (const Scan &scan : scans)
    for (const double step : kSteps)
      printRace(scan, step, backends);
}

void printStages(const std::vector<Scan> &scans) {
  const Points &scan = scans[0].points, large = resize(scan, 1500000);
  printHeading("Stages, for x, y, z and intensity in pageable memory",
               {"Points", "Setting", "Back end", "Way", "ms", "Shares"});
  for (const Backend &backend : usableBackends()) {
    printStagesOf(scan, 0, backend);
    for (const double leaf : {0.0, 0.01, 0.05})
      if (gpcl_last_backend(backend.context.get()) != GPCL_BACKEND_CPU)
        printStagesOf(large, leaf, backend);
  }
}

} // namespace bench
