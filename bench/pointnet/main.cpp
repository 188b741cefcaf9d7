// Times the PointNet++ operations beside the usual kernels, for docs/benchmarks/pointnet.md.
#include "program.h"
#include "scenes.h"
#include "table.h"

#include <algorithm>
#include <stdexcept>

namespace bench {
namespace {

constexpr int kScanPoints = 120000, kCentres = 4096, kNsample = 32;

using QueueWork = std::function<void()>;

// Times each from the call to the end of the GPU's work. Throws unless their results are equal.
Cell compare(const QueueWork &gpcl, const DeviceArray &gpcl_result, const QueueWork &usual,
             const DeviceArray &usual_result) {
  const auto toItsEnd = [](const QueueWork &queue) -> Call {
    return [&queue] { return queue(), usual::finish(), 0; };
  };
  const Timing theirs = measureRival(toItsEnd(usual)), ours = measure(toItsEnd(gpcl));
  if (theirs.wasRun() && gpcl_result.bits() != usual_result.bits())
    throw std::runtime_error("gpcl and the usual kernel disagree");
  return gpclTime(ours, theirs);
}

Cell timeBallQuery(const Scene &scene, float radius) {
  const usual::Sizes sizes = scene.sizes;
  const DeviceArray points(scene.points), centres(scene.centres);
  const std::size_t slots = sizes.clouds * sizes.centres * sizes.nsample;
  DeviceArray ours(slots), theirs(slots);
  const gpcl_batch of_points = points.batch(sizes.clouds, 3);
  const gpcl_batch of_centres = centres.batch(sizes.clouds, 3);
  const gpcl_ball_options options{radius, static_cast<std::size_t>(sizes.nsample), {}};
  const auto gpcl = [&] {
    require(cuda(),
            gpcl_ball_query(cuda(), &of_points, &of_centres, &options, ours.array(), nullptr));
  };
  const auto usual = [&] {
    usual::ballQuery(sizes, radius, points.floats(), centres.floats(), theirs.ints());
  };
  return compare(gpcl, ours, usual, theirs);
}

Cell timeSampling(const Scene &scene) {
  const usual::Sizes sizes = scene.sizes;
  const DeviceArray points(scene.points), nearest(scene.points.size() / 3);
  const gpcl_batch batch = points.batch(sizes.clouds, 3);
  gpcl_sampling_options options{};
  options.samples = sizes.clouds * sizes.centres;
  DeviceArray ours(options.samples), theirs(options.samples);
  const auto gpcl = [&] {
    require(cuda(), gpcl_sample_farthest(cuda(), &batch, &options, ours.array()));
  };
  const auto usual = [&] {
    usual::sampleFarthest(sizes, points.floats(), nearest.floats(), theirs.ints());
  };
  return compare(gpcl, ours, usual, theirs);
}

// The features are small integers, whose sums are the same in any order.
std::vector<Cell> timeGrouping(const Scene &scene, float radius) {
  const usual::Sizes sizes = scene.sizes;
  const DeviceArray points(scene.points), centres(scene.centres);
  const std::size_t slots = sizes.clouds * sizes.centres * sizes.nsample;
  std::vector<float> values(sizes.clouds * sizes.points * sizes.channels);
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = static_cast<float>(i % 61);
  const DeviceArray features(values), indices(slots);
  usual::ballQuery(sizes, radius, points.floats(), centres.floats(), indices.ints());
  const gpcl_batch of_features = features.batch(sizes.clouds, sizes.channels);
  const gpcl_batch of_indices = indices.batch(sizes.clouds, sizes.nsample);
  const gpcl_group_options options{};
  DeviceArray our_groups(slots * sizes.channels), their_groups(slots * sizes.channels);
  DeviceArray our_gradient(values.size()), their_gradient(values.size());

  const auto gpcl_forward = [&] {
    require(cuda(),
            gpcl_group_features(cuda(), &of_features, &of_indices, &options, our_groups.array()));
  };
  const auto usual_forward = [&] {
    usual::group(sizes, features.floats(), indices.ints(), their_groups.floats());
  };
  const auto gpcl_backward = [&] {
    require(cuda(), gpcl_group_gradient(cuda(), &of_features, &of_indices, &options,
                                        our_groups.floats(), our_gradient.array()));
  };
  const auto usual_backward = [&] {
    usual::groupGradient(sizes, their_groups.floats(), indices.ints(), their_gradient.floats());
  };
  return {compare(gpcl_forward, our_groups, usual_forward, their_groups),
          compare(gpcl_backward, our_gradient, usual_backward, their_gradient)};
}

Labels labelsOf(const Scene &scene) {
  return {withCommas(scene.sizes.clouds), withCommas(scene.sizes.points),
          withCommas(scene.sizes.centres)};
}

void printBatches(const Input &input) {
  if (!isUsable(kCuda))
    return;
  const Table table("Ball query and sampling", {"Clouds", "Points", "Centres"},
                    {"Ball query, radius 0.2", "Ball query, radius 0.8", "Sampling"});
  for (const int points : {1024, 16384, kScanPoints}) {
    for (const int clouds : {1, 32}) {
      const Scene scene(input.scan(), {clouds, points, std::min(points / 2, kCentres), kNsample, 0},
                        Kind::kScan);
      table.add(labelsOf(scene),
                {timeBallQuery(scene, 0.2f), timeBallQuery(scene, 0.8f), timeSampling(scene)});
    }
  }
}

void printUntidyClouds(const Input &input) {
  if (!isUsable(kCuda))
    return;
  const std::pair<const char *, Kind> kinds[] = {
      {"Shuffled", Kind::kShuffled},
      {"Half is padding at the origin", Kind::kHalfZeros},
      {"One point in 100 is far away", Kind::kStrays}};
  const Table table("Untidy clouds", {"Cloud"},
                    {"Ball query, radius 0.8", "Ball query, radius 1000", "Sampling"});
  for (const auto &kind : kinds) {
    const Scene scene(input.scan(), {1, kScanPoints, kCentres, kNsample, 0}, kind.second);
    table.add({kind.first},
              {timeBallQuery(scene, 0.8f), timeBallQuery(scene, 1000), timeSampling(scene)});
  }
}

void printGrouping(const Input &input) {
  if (!isUsable(kCuda))
    return;
  const Table table("Grouping", {"Clouds", "Points", "Centres", "Channels"},
                    {"Forward", "Gradient"});
  for (const usual::Sizes sizes : {usual::Sizes{1, 16384, kCentres, kNsample, 64},
                                   usual::Sizes{8, 16384, kCentres, kNsample, 64},
                                   usual::Sizes{32, 1024, 512, kNsample, 128}}) {
    const Scene scene(input.scan(), sizes, Kind::kScan);
    Labels labels = labelsOf(scene);
    labels.push_back(withCommas(sizes.channels));
    table.add(labels, timeGrouping(scene, 0.8f));
  }
}

void printHostCalls(const Input &input) {
  const std::vector<Target> targets = {kCpuOneThread, kCpu, kOpenCl, kCuda};
  const Table table("From host memory", {"", "Points"}, namesOf(targets));
  for (const int count : {16384, kScanPoints}) {
    const Scene scene(input.scan(), {1, count, kCentres, kNsample, 0}, Kind::kScan);
    const gpcl_batch points = hostBatch(scene.points, 1), centres = hostBatch(scene.centres, 1);
    const gpcl_ball_options ball{0.4, kNsample, {}};
    gpcl_sampling_options sampling{};
    sampling.samples = centres.count;
    std::vector<Cell> queries(targets.size()), samples(targets.size());
    for (std::size_t i = 0; i < targets.size(); ++i) {
      if (!isUsable(targets[i]))
        continue;
      const Context owner = openContext(targets[i]);
      gpcl_context *context = owner.get();
      gpcl_array indices{};
      queries[i] = gpclTime(measure([&] {
        require(context, gpcl_ball_query(context, &points, &centres, &ball, &indices, nullptr));
        return indices.count;
      }));
      samples[i] = gpclTime(measure([&] {
        require(context, gpcl_sample_farthest(context, &points, &sampling, &indices));
        return indices.count;
      }));
    }
    table.add({"Ball query, radius 0.4", withCommas(points.count)}, queries);
    table.add({"Sampling", withCommas(points.count)}, samples);
  }
}

} // namespace
} // namespace bench

int main(int argc, char **argv) {
  return bench::runProgram(argc, argv,
                           {{"batches", bench::printBatches},
                            {"grouping", bench::printGrouping},
                            {"untidy", bench::printUntidyClouds},
                            {"host", bench::printHostCalls}});
}
