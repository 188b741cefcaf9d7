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

class Plot {
public:
  Plot(const std::string &title, Axis x, Axis y);

  // Each line gets a colour of its own and an entry in the legend. An empty line is left out.
  void addLine(const Series &line);
  // Circles a point in the first line's colour, and joins it to its name at y = `name_at`.
  void addMark(PlotPoint point, const std::string &name, double name_at);

  // Throws if the file cannot be written.
  void write(const std::string &path) const;

private:
  long pixelX(double x) const;
  long pixelY(double y) const;
  void drawText(long x, long y, const char *anchor, const std::string &text,
                const char *colour = "#333");

  Axis x_, y_;
  std::ostringstream svg_;
  long lines_ = 0;
};

// Both axes are logarithmic and span the lines.
void writeLogPlot(const std::string &path, const std::string &title, const std::string &x_name,
                  const std::string &y_name, const std::vector<Series> &lines);

} // namespace bench
