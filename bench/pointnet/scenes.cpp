#include "scenes.h"

#include <algorithm>
#include <cmath>
#include <random>

namespace bench {
namespace {

void appendCloud(const Points &scan, std::size_t count, Kind kind, std::mt19937 &random,
                 std::vector<float> &positions) {
  Points chosen;
  for (std::size_t i = 0; i < scan.size(); ++i)
    if (random() % (scan.size() - i) < count - chosen.size())
      chosen.push_back(scan[i]);
  if (kind == Kind::kShuffled)
    std::shuffle(chosen.begin(), chosen.end(), random);
  const float angle = static_cast<float>(random() % 628) / 100;
  const float cosine = std::cos(angle), sine = std::sin(angle);
  for (std::size_t i = 0; i < count; ++i) {
    const Point &point = chosen[i];
    float scale = kind == Kind::kHalfZeros && i >= count / 2 ? 0 : 1;
    if (kind == Kind::kStrays && i % 100 == 99)
      scale = std::pow(10.0f, static_cast<float>(random() % 29));
    positions.push_back(scale * (cosine * point.x - sine * point.y));
    positions.push_back(scale * (sine * point.x + cosine * point.y));
    positions.push_back(scale * point.z);
  }
}

std::vector<std::int32_t> chooseCentres(const Scene &scene, Kind kind, std::mt19937 &random) {
  std::vector<std::int32_t> chosen(scene.sizes.clouds * scene.sizes.centres);
  if (kind != Kind::kScan && kind != Kind::kShuffled) {
    for (std::int32_t &index : chosen)
      index = static_cast<std::int32_t>(random() % scene.sizes.points);
    return chosen;
  }
  const Context context = openContext(isUsable(kCuda) ? kCuda : kCpu);
  const gpcl_batch batch = hostBatch(scene.points, scene.sizes.clouds);
  gpcl_sampling_options options{};
  options.samples = chosen.size();
  gpcl_array indices = arrayOver(chosen);
  require(context.get(), gpcl_sample_farthest(context.get(), &batch, &options, &indices));
  return chosen;
}

} // namespace

gpcl_context *cuda() {
  // It lasts as long as the process.
  static gpcl_context *const context = openContext(kCuda).release();
  return context;
}

DeviceArray::DeviceArray(std::size_t count)
    : buffer_(cuda(), GPCL_MEMORY_DEVICE, count * sizeof(float)) {}

DeviceArray::DeviceArray(const std::vector<float> &values)
    : buffer_(cuda(), GPCL_MEMORY_DEVICE, values) {}

std::vector<std::int32_t> DeviceArray::bits() const {
  return readBack<std::int32_t>(cuda(), array_, array_.capacity);
}

gpcl_batch DeviceArray::batch(int clouds, int width) const {
  gpcl_batch batch{};
  batch.data = array_.data;
  batch.count = array_.capacity / width;
  batch.width = width;
  batch.clouds = clouds;
  batch.memory = GPCL_MEMORY_DEVICE;
  return batch;
}

gpcl_batch hostBatch(const std::vector<float> &positions, int clouds) {
  gpcl_batch batch{};
  batch.data = positions.data();
  batch.count = positions.size() / 3;
  batch.width = 3;
  batch.clouds = clouds;
  return batch;
}

Scene::Scene(const Points &scan, usual::Sizes wanted, Kind kind) : sizes(wanted) {
  sizes.points = std::min(sizes.points, static_cast<int>(scan.size()));
  std::mt19937 random(1);
  for (int cloud = 0; cloud < sizes.clouds; ++cloud)
    appendCloud(scan, sizes.points, kind, random, points);
  const std::vector<std::int32_t> chosen = chooseCentres(*this, kind, random);
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    const float *position = &points[3 * (i / sizes.centres * sizes.points + chosen[i])];
    centres.insert(centres.end(), position, position + 3);
  }
}

} // namespace bench
