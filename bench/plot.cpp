#include "plot.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <stdexcept>

namespace bench {
namespace {

// The plotting area, in pixels. The legend goes to its right.
constexpr long kLeft = 60, kRight = 540, kTop = 50, kBottom = 370;

const char *colourOf(std::size_t number) {
  const char *const colours[] = {"#555555", "#009e73", "#0072b2", "#d55e00",
                                 "#9440a0", "#c2185b", "#a07800"};
  return colours[number % (sizeof colours / sizeof *colours)];
}

long pixelOf(const Axis &axis, double value, long from, long to) {
  const auto scaled = [&](double each) { return axis.is_logarithmic ? std::log10(each) : each; };
  const double share = (scaled(value) - scaled(axis.low)) / (scaled(axis.high) - scaled(axis.low));
  return std::lround(static_cast<double>(from) + share * static_cast<double>(to - from));
}

std::string tickLabel(double value) {
  std::ostringstream text;
  if (value >= 1e6)
    text << value / 1e6 << 'M';
  else if (value >= 1e3)
    text << value / 1e3 << 'k';
  else
    text << value;
  return text.str();
}

std::string escaped(const std::string &text) {
  std::string safe;
  for (const char c : text)
    safe += c == '<' ? "&lt;" : c == '&' ? "&amp;" : std::string(1, c);
  return safe;
}

// A logarithmic axis that spans one coordinate of all the lines, with a tick at each power of ten.
Axis decadesOf(const std::string &name, const std::vector<Series> &lines,
               double PlotPoint::*coordinate) {
  Axis axis{name, true, INFINITY, 0, {}};
  for (const Series &line : lines)
    for (const PlotPoint &point : line.points) {
      axis.low = std::min(axis.low, point.*coordinate);
      axis.high = std::max(axis.high, point.*coordinate);
    }
  for (double power = std::ceil(std::log10(axis.low)); power <= std::log10(axis.high); ++power)
    axis.ticks.push_back(std::pow(10.0, power));
  return axis;
}

} // namespace

Plot::Plot(const std::string &title, Axis x, Axis y) : x_(std::move(x)), y_(std::move(y)) {
  svg_ << "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 760 420' font-family='sans-serif' "
          "font-size='13'>\n<rect width='760' height='420' fill='white'/>\n";
  drawText(kLeft, 25, "start", title + ": " + y_.name);
  drawText((kLeft + kRight) / 2, kBottom + 40, "middle", x_.name);
  for (const double tick : x_.ticks) {
    svg_ << "<path stroke='#ddd' d='M" << pixelX(tick) << ' ' << kTop << 'V' << kBottom << "'/>\n";
    drawText(pixelX(tick), kBottom + 18, "middle", tickLabel(tick));
  }
  for (const double tick : y_.ticks) {
    svg_ << "<path stroke='#ddd' d='M" << kLeft << ' ' << pixelY(tick) << 'H' << kRight << "'/>\n";
    drawText(kLeft - 8, pixelY(tick) + 4, "end", tickLabel(tick));
  }
}

void Plot::addLine(const Series &line) {
  if (line.points.empty())
    return;
  const char *colour = colourOf(lines_);
  svg_ << "<polyline fill='none' stroke-width='2' stroke='" << colour << "' points='";
  for (const PlotPoint &point : line.points)
    svg_ << pixelX(point.first) << ',' << pixelY(point.second) << ' ';
  svg_ << "'/>\n";
  drawText(kRight + 16, kTop + 4 + 18 * lines_++, "start", line.name, colour);
}

void Plot::addMark(PlotPoint point, const std::string &name, double name_at) {
  const long x = pixelX(point.first), y = pixelY(point.second);
  svg_ << "<g stroke='" << colourOf(0) << "'><path d='M" << x << ' ' << y << 'V' << pixelY(name_at)
       << "'/><circle r='5' cx='" << x << "' cy='" << y
       << "' fill='white' stroke-width='2'/></g>\n";
  drawText(x - 4, pixelY(name_at) - 5, "start", name, colourOf(0));
}

void Plot::write(const std::string &path) const {
  if (!(std::ofstream(path) << svg_.str() << "</svg>\n" << std::flush))
    throw std::runtime_error(path + ": cannot write the plot");
}

long Plot::pixelX(double x) const {
  return pixelOf(x_, x, kLeft, kRight);
}

long Plot::pixelY(double y) const {
  return pixelOf(y_, y, kBottom, kTop);
}

void Plot::drawText(long x, long y, const char *anchor, const std::string &text,
                    const char *colour) {
  svg_ << "<text x='" << x << "' y='" << y << "' text-anchor='" << anchor << "' fill='" << colour
       << "'>" << escaped(text) << "</text>\n";
}

void writeLogPlot(const std::string &path, const std::string &title, const std::string &x_name,
                  const std::string &y_name, const std::vector<Series> &lines) {
  Plot plot(title, decadesOf(x_name, lines, &PlotPoint::first),
            decadesOf(y_name, lines, &PlotPoint::second));
  for (const Series &line : lines)
    plot.addLine(line);
  plot.write(path);
}

} // namespace bench
