// The clouds that are timed.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace bench {

struct Point {
  float x, y, z, intensity;
};

using Points = std::vector<Point>;

// The finite points of a file with float positions. Intensity is made up if the file has none.
Points readPoints(const std::string &path);

// The scan's first `count` points. If it has too few, shifted copies of it follow, as in a map.
Points resize(const Points &scan, std::size_t count);

} // namespace bench
