// Clouds in the orders that drivers write. They need no trigonometry, so they have the same bits
// with every C library.
#pragma once

#include "core/support/scenes.h"

#include <cmath>
#include <utility>

namespace codec_test {

using namespace core_test;

enum class NoReturn { kNan, kZeros, kLeftOut };

struct Lidar {
  Layout layout; // may have `ring`, `intensity` and `time`
  size_t beams, firings;
  NoReturn no_return;
  Position sensor{};
};

// Firing by firing, a quarter of a degree apart. The beams fire out of order, and one ray in eleven
// does not return.
inline Cloud spin(const Lidar &lidar) {
  Cloud cloud(lidar.layout, lidar.beams * lidar.firings);
  std::fill(cloud.bytes.begin(), cloud.bytes.end(), 0);
  Random random(lidar.beams);
  Indices kept;
  const double turn = 0.004, norm = std::sqrt(1 + turn * turn);
  double x = 0.8, y = 0.6;
  for (size_t i = 0; i < cloud.count; ++i) {
    const size_t firing = i / lidar.beams, ring = i * 5 % lidar.beams;
    if (i % lidar.beams == 0)
      x = (x - turn * std::exchange(y, (y + turn * x) / norm)) / norm;
    const auto beam = static_cast<double>(ring);
    const double range = 4 + beam + static_cast<double>(firing / 50 % 3) + random.uniform(0, 0.02);
    const Position ray = {range * x, range * y, range * (0.02 * beam - 0.2)};
    const bool returns = random.below(11) != 0;
    Position position{};
    for (int axis = 0; axis < 3; ++axis)
      position[axis] = returns                             ? lidar.sensor[axis] + ray[axis]
                       : lidar.no_return == NoReturn::kNan ? kNan
                                                           : 0;
    cloud.set_position(i, position);
    for (const gpcl_field &each : lidar.layout.fields) {
      const std::string name = each.name;
      if (name == "ring")
        cloud.set(i, each.name, beam);
      else if (name == "intensity")
        cloud.set(i, each.name, returns ? static_cast<float>(9 * ring + random.below(8)) / 100 : 0);
      else if (name == "time")
        cloud.set(i, each.name, 1 + static_cast<double>(i) / 0x1p20);
    }
    if (returns || lidar.no_return != NoReturn::kLeftOut)
      kept.push_back(static_cast<int32_t>(i));
  }
  return cloud.gathered(kept);
}

// A depth camera's image, with a hole of NaNs. `stripe` is noise that only a column predicts.
inline Cloud depth_image(size_t width, size_t height) {
  Layout layout = xyz12();
  layout.fields.push_back(field("rgb", 12, GPCL_UINT32));
  layout.fields.push_back(field("stripe", 16, GPCL_INT16));
  layout.stride = 18;
  Cloud cloud(layout, width * height);
  Random random(width);
  for (size_t i = 0; i < cloud.count; ++i) {
    const size_t column = i % width, row = i / width;
    const double z = column / 8 == 2 && row > 3 ? kNan : 2 + random.uniform(0, 0.1);
    cloud.set_position(i, {z * (static_cast<double>(column) / 20 - 1.3),
                           z * (static_cast<double>(row) / 20 - 1), z});
    cloud.set(i, "rgb", 0x010101 * (column + random.below(9)) + row);
    cloud.set(i, "stripe", static_cast<double>(Random(column).below(60000)) - 30000);
  }
  return cloud;
}

// A rough, sloping field around `centre`, seen from above: `count` points, about one to a square of
// `spacing`.
inline Cloud ground(const Layout &layout, size_t count, double spacing,
                    const Position &centre = {}) {
  Random random(count);
  const double reach = spacing * std::sqrt(static_cast<double>(count)) / 2;
  std::vector<Position> positions(count);
  for (Position &position : positions) {
    const double x = random.uniform(-reach, reach), y = random.uniform(-reach, reach);
    const double z = x / 7 + x * y / (4 * reach) + random.uniform(0, spacing / 2);
    position = {centre[0] + x, centre[1] + y, centre[2] + z};
  }
  return cloud_at(positions, layout);
}

} // namespace codec_test
