#include "tables.h"

#include "scenes.h"
#include "timing.h"

#include <algorithm>
#include <stdexcept>

namespace bench {
namespace {

constexpr int kScanPoints = 120000, kCentres = 4096, kNsample = 32;

// From the call to the end of the GPU's work. Repeats for some 10 ms: from 3 to 200 times.
Timing timeOf(const std::function<void()> &queue) {
  const Call call = [&] {
    queue();
    usual::finish();
    return 0;
  };
  const double budget = 10e3;
  double once = microsecondsOf(call);
  if (once < budget)
    once = microsecondsOf(call);
  const double repeats = std::min(std::max(budget / once, 3.0), 200.0);
  return measure(call, static_cast<std::size_t>(repeats), [] {});
}

// A wrong answer has no speed.
void requireEqual(const Words &ours, const Words &theirs) {
  if (ours.bits() != theirs.bits())
    throw std::runtime_error("gpcl and the usual kernel disagree");
}

Row operator+(Row row, const Row &more) {
  row.insert(row.end(), more.begin(), more.end());
  return row;
}

Row sizesOf(const Scene &scene) {
  return {number(scene.sizes.clouds), number(scene.sizes.points), number(scene.sizes.centres)};
}

std::string compare(const Timing &theirs, const Timing &ours) {
  return number(ours.median) + " / " + number(theirs.median) + " (" + ratio(theirs, ours) + "x)";
}

std::string timeBallQuery(const Scene &scene, float radius) {
  const usual::Sizes sizes = scene.sizes;
  const Words points(scene.points), centres(scene.centres);
  const std::size_t slots = sizes.clouds * sizes.centres * sizes.nsample;
  Words ours(slots), theirs(slots);
  const gpcl_batch of_points = points.batch(sizes.clouds, 3);
  const gpcl_batch of_centres = centres.batch(sizes.clouds, 3);
  const gpcl_ball_options options{radius, static_cast<std::size_t>(sizes.nsample), {}};
  std::string cell =
      compare(timeOf([&] {
                usual::ballQuery(sizes, radius, points.floats(), centres.floats(), theirs.ints());
              }),
              timeOf([&] {
                require(cuda(), gpcl_ball_query(cuda(), &of_points, &of_centres, &options,
                                                ours.array(), nullptr));
              }));
  requireEqual(ours, theirs);
  return cell;
}

std::string timeSampling(const Scene &scene) {
  const usual::Sizes sizes = scene.sizes;
  const Words points(scene.points), nearest(scene.points.size() / 3);
  const gpcl_batch batch = points.batch(sizes.clouds, 3);
  gpcl_sampling_options options{};
  options.samples = sizes.clouds * sizes.centres;
  Words ours(options.samples), theirs(options.samples);
  std::string cell =
      compare(timeOf([&] {
                usual::sampleFarthest(sizes, points.floats(), nearest.floats(), theirs.ints());
              }),
              timeOf([&] {
                require(cuda(), gpcl_sample_farthest(cuda(), &batch, &options, ours.array()));
              }));
  requireEqual(ours, theirs);
  return cell;
}

// The features are small integers, whose sums are the same in any order.
Row timeGrouping(const Scene &scene, float radius) {
  const usual::Sizes sizes = scene.sizes;
  const Words points(scene.points), centres(scene.centres);
  const std::size_t slots = sizes.clouds * sizes.centres * sizes.nsample;
  std::vector<float> values(sizes.clouds * sizes.points * sizes.channels);
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = static_cast<float>(i % 61);
  const Words features(values), indices(slots);
  usual::ballQuery(sizes, radius, points.floats(), centres.floats(), indices.ints());
  const gpcl_batch of_features = features.batch(sizes.clouds, sizes.channels);
  const gpcl_batch of_indices = indices.batch(sizes.clouds, sizes.nsample);
  const gpcl_group_options options{};
  Words groups(slots * sizes.channels), ours(values.size()), theirs(values.size());
  const Timing usual_forward =
      timeOf([&] { usual::group(sizes, features.floats(), indices.ints(), groups.floats()); });
  const Timing usual_backward = timeOf(
      [&] { usual::groupGradient(sizes, groups.floats(), indices.ints(), theirs.floats()); });
  const Timing forward = timeOf([&] {
    require(cuda(),
            gpcl_group_features(cuda(), &of_features, &of_indices, &options, groups.array()));
  });
  const Timing backward = timeOf([&] {
    require(cuda(), gpcl_group_gradient(cuda(), &of_features, &of_indices, &options,
                                        groups.floats(), ours.array()));
  });
  requireEqual(ours, theirs);
  return {compare(usual_forward, forward), compare(usual_backward, backward)};
}

Row timeFromHost(const Scene &scene, gpcl_backend backend, int threads) {
  const Context context = openContext(backend, threads);
  if (gpcl_warm_up(context.get()) != GPCL_OK)
    return {"absent", "absent"};
  const gpcl_batch points{scene.points.data(), scene.points.size() / 3, 3, 1, nullptr, {}};
  const gpcl_batch centres{scene.centres.data(), scene.centres.size() / 3, 3, 1, nullptr, {}};
  const gpcl_ball_options ball{0.4, kNsample, {}};
  gpcl_sampling_options sampling{};
  sampling.samples = centres.count;
  gpcl_array indices{};
  const Timing query = timeOf([&] {
    require(context.get(),
            gpcl_ball_query(context.get(), &points, &centres, &ball, &indices, nullptr));
  });
  const Timing samples = timeOf([&] {
    require(context.get(), gpcl_sample_farthest(context.get(), &points, &sampling, &indices));
  });
  return {number(query.median), number(samples.median)};
}

} // namespace

void printBallQuery(const Points &scan) {
  printHeading("Ball query", {"B", "N", "M", "radius 0.2", "radius 0.4", "radius 0.8"});
  for (const int points : {1024, 16384, kScanPoints}) {
    for (const int clouds : {1, 8, 32}) {
      const Scene scene(scan, {clouds, points, std::min(points / 2, kCentres), kNsample, 0},
                        Kind::kScan);
      printRow(sizesOf(scene) + Row{timeBallQuery(scene, 0.2f), timeBallQuery(scene, 0.4f),
                                    timeBallQuery(scene, 0.8f)});
    }
  }
}

void printOtherClouds(const Points &scan) {
  const std::pair<const char *, Kind> kinds[] = {{"shuffled", Kind::kShuffled},
                                                 {"random centres", Kind::kDenseCentres},
                                                 {"half zeros", Kind::kHalfZeros},
                                                 {"far strays", Kind::kStrays}};
  printHeading("Other clouds",
               {"cloud", "N", "radius 0.2", "radius 0.8", "radius 20", "radius 1000", "sampling"});
  for (const auto &kind : kinds) {
    for (const int points : {16384, kScanPoints}) {
      const Scene scene(scan, {1, points, kCentres, kNsample, 0}, kind.second);
      printRow({kind.first, number(scene.sizes.points), timeBallQuery(scene, 0.2f),
                timeBallQuery(scene, 0.8f), timeBallQuery(scene, 20), timeBallQuery(scene, 1000),
                timeSampling(scene)});
    }
  }
}

void printSampling(const Points &scan) {
  printHeading("Farthest point sampling", {"B", "N", "M", "time"});
  for (const int points : {1024, 4096, 16384, kScanPoints}) {
    for (const int clouds : {1, 32}) {
      const Scene scene(scan, {clouds, points, std::min(points / 2, kCentres), 0, 0}, Kind::kScan);
      printRow(sizesOf(scene) + Row{timeSampling(scene)});
    }
  }
}

void printGrouping(const Points &scan) {
  printHeading("Grouping, radius 0.8", {"B", "N", "M", "C", "forward", "gradient"});
  for (const usual::Sizes sizes : {usual::Sizes{1, 16384, kCentres, kNsample, 64},
                                   usual::Sizes{8, 16384, kCentres, kNsample, 64},
                                   usual::Sizes{32, 1024, 512, kNsample, 128}}) {
    const Scene scene(scan, sizes, Kind::kScan);
    printRow(sizesOf(scene) + Row{number(sizes.channels)} + timeGrouping(scene, 0.8f));
  }
}

void printHostCalls(const Points &scan) {
  printHeading("From host memory to host memory", {"back end", "N", "ball query", "sampling"});
  for (const int points : {16384, kScanPoints}) {
    const Scene scene(scan, {1, points, kCentres, kNsample, 0}, Kind::kScan);
    const std::string size = number(scene.sizes.points);
    printRow(Row{"CPU, 1 thread", size} + timeFromHost(scene, GPCL_BACKEND_CPU, 1));
    printRow(Row{"CPU, 8 threads", size} + timeFromHost(scene, GPCL_BACKEND_CPU, 8));
    printRow(Row{"CUDA", size} + timeFromHost(scene, GPCL_BACKEND_CUDA, 0));
    printRow(Row{"OpenCL", size} + timeFromHost(scene, GPCL_BACKEND_OPENCL, 0));
  }
}

} // namespace bench
