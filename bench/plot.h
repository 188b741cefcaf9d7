// Line plots, as SVG files.
#pragma once

#include <sstream>
#include <string>
#include <utility>
#include <vector>

namespace bench {

using PlotPoint = std::pair<double, double>;

struct Series {
  std::string name;
  std::vector<PlotPoint> points;
};

struct Axis {
  std::string name;
  bool is_logarithmic;
  double low, high;
  std::vector<double> ticks;
};

// Colours are numbered from 0.
class Plot {
public:
  Plot(const std::string &title, Axis x, Axis y);

  // Named at its last point.
  void addLine(const Series &line, std::size_t colour);
  // Named in a legend, for lines that end close together.
  void addListedLine(const Series &line, std::size_t colour);
  // A ring, with a stem that leads to its name at the height `name_at`.
  void addMark(PlotPoint point, const std::string &name, double name_at, std::size_t colour);

  // Throws if it cannot.
  void write(const std::string &path) const;

private:
  long across(double x) const;
  long down(double y) const;
  void drawLine(const Series &line, const char *colour);
  void drawText(long x, long y, const char *anchor, const std::string &text,
                const char *colour = "#333");

  Axis x_, y_;
  std::ostringstream svg_;
  long listed_ = 0;
};

// Both axes are logarithmic and span the lines, each of which is named at its last point.
void writeLogPlot(const std::string &path, const std::string &title, const std::string &x_name,
                  const std::string &y_name, const std::vector<Series> &lines);

} // namespace bench
