// Line plots, as SVG files.
#pragma once

#include <string>
#include <utility>
#include <vector>

namespace bench {

struct Series {
  std::string name;
  std::vector<std::pair<double, double>> points;
};

// Both axes are logarithmic, and each line is named at its last point. Throws if it cannot write.
void writeLogPlot(const std::string &path, const std::string &title, const std::string &x_name,
                  const std::string &y_name, const std::vector<Series> &lines);

} // namespace bench
