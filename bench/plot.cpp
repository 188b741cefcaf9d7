#include "plot.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <stdexcept>

namespace bench {
namespace {

struct Axis {
  void include(double value) {
    low = std::min(low, std::log10(value));
    high = std::max(high, std::log10(value));
  }

  long place(double value) const {
    return std::lround(from + (std::log10(value) - low) / (high - low) * (to - from));
  }

  std::vector<double> decades() const {
    std::vector<double> values;
    for (long power = std::lround(std::ceil(low)); power <= std::lround(std::floor(high)); ++power)
      values.push_back(std::pow(10.0, power));
    return values;
  }

  double from, to; // pixels
  double low = INFINITY, high = -INFINITY;
};

std::string shortly(double value) {
  const long whole = std::lround(value);
  return whole >= 1000000 ? std::to_string(whole / 1000000) + "M"
         : whole >= 1000  ? std::to_string(whole / 1000) + "k"
                          : std::to_string(whole);
}

void label(std::ostream &out, long x, long y, const char *anchor, const std::string &text,
           const char *colour = "#333") {
  out << "<text x='" << x << "' y='" << y << "' text-anchor='" << anchor << "' fill='" << colour
      << "'>" << text << "</text>\n";
}

} // namespace

void writeLogPlot(const std::string &path, const std::string &title, const std::string &x_name,
                  const std::string &y_name, const std::vector<Series> &lines) {
  const long left = 60, right = 540, top = 50, bottom = 370;
  Axis x{left, right}, y{bottom, top};
  for (const Series &line : lines)
    for (const auto &point : line.points) {
      x.include(point.first);
      y.include(point.second);
    }
  std::ofstream out(path);
  out << "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 720 420' font-family='sans-serif' "
         "font-size='13'>\n<rect width='720' height='420' fill='white'/>\n";
  label(out, left, 25, "start", title + ": " + y_name);
  label(out, (left + right) / 2, bottom + 40, "middle", x_name);
  for (const double value : x.decades()) {
    out << "<path stroke='#ddd' d='M" << x.place(value) << ' ' << top << 'V' << bottom << "'/>\n";
    label(out, x.place(value), bottom + 18, "middle", shortly(value));
  }
  for (const double value : y.decades()) {
    out << "<path stroke='#ddd' d='M" << left << ' ' << y.place(value) << 'H' << right << "'/>\n";
    label(out, left - 8, y.place(value) + 4, "end", shortly(value));
  }
  const char *const colours[] = {"#555555", "#009e73", "#0072b2", "#d55e00", "#9440a0"};
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const auto &points = lines[i].points;
    if (points.empty())
      continue;
    const char *colour = colours[i % (sizeof colours / sizeof *colours)];
    out << "<polyline fill='none' stroke-width='2' stroke='" << colour << "' points='";
    for (const auto &point : points)
      out << x.place(point.first) << ',' << y.place(point.second) << ' ';
    out << "'/>\n";
    label(out, x.place(points.back().first) + 8, y.place(points.back().second) + 4, "start",
          lines[i].name, colour);
  }
  if (!(out << "</svg>\n" << std::flush))
    throw std::runtime_error(path + ": cannot write the plot");
}

} // namespace bench
