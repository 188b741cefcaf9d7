#include "plot.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <stdexcept>

namespace bench {
namespace {

// The frame, in pixels. To its right is room for the lines' names.
constexpr long kLeft = 60, kRight = 540, kTop = 50, kBottom = 370;

const char *colourOf(std::size_t number) {
  const char *const colours[] = {"#555555", "#009e73", "#0072b2", "#d55e00", "#9440a0"};
  return colours[number % (sizeof colours / sizeof *colours)];
}

long place(const Axis &axis, double value, long from, long to) {
  const auto scaled = [&](double each) { return axis.is_logarithmic ? std::log10(each) : each; };
  const double share = (scaled(value) - scaled(axis.low)) / (scaled(axis.high) - scaled(axis.low));
  return std::lround(static_cast<double>(from) + share * static_cast<double>(to - from));
}

std::string shortly(double value) {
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

// Spans one coordinate of the lines, with a tick at each power of ten.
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
  svg_ << "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 720 420' font-family='sans-serif' "
          "font-size='13'>\n<rect width='720' height='420' fill='white'/>\n";
  drawText(kLeft, 25, "start", title + ": " + y_.name);
  drawText((kLeft + kRight) / 2, kBottom + 40, "middle", x_.name);
  for (const double tick : x_.ticks) {
    svg_ << "<path stroke='#ddd' d='M" << across(tick) << ' ' << kTop << 'V' << kBottom << "'/>\n";
    drawText(across(tick), kBottom + 18, "middle", shortly(tick));
  }
  for (const double tick : y_.ticks) {
    svg_ << "<path stroke='#ddd' d='M" << kLeft << ' ' << down(tick) << 'H' << kRight << "'/>\n";
    drawText(kLeft - 8, down(tick) + 4, "end", shortly(tick));
  }
}

void Plot::addLine(const Series &line, std::size_t colour) {
  if (line.points.empty())
    return;
  drawLine(line, colourOf(colour));
  const PlotPoint last = line.points.back();
  drawText(across(last.first) + 8, down(last.second) + 4, "start", line.name, colourOf(colour));
}

void Plot::addListedLine(const Series &line, std::size_t colour) {
  drawLine(line, colourOf(colour));
  drawText(kRight + 16, kTop + 4 + 18 * listed_++, "start", line.name, colourOf(colour));
}

void Plot::addMark(PlotPoint point, const std::string &name, double name_at, std::size_t colour) {
  const long x = across(point.first), y = down(point.second);
  svg_ << "<g stroke='" << colourOf(colour) << "'><path d='M" << x << ' ' << y << 'V'
       << down(name_at) << "'/><circle r='5' cx='" << x << "' cy='" << y
       << "' fill='white' stroke-width='2'/></g>\n";
  drawText(x - 4, down(name_at) - 5, "start", name, colourOf(colour));
}

void Plot::write(const std::string &path) const {
  if (!(std::ofstream(path) << svg_.str() << "</svg>\n" << std::flush))
    throw std::runtime_error(path + ": cannot write the plot");
}

long Plot::across(double x) const {
  return place(x_, x, kLeft, kRight);
}

long Plot::down(double y) const {
  return place(y_, y, kBottom, kTop);
}

void Plot::drawLine(const Series &line, const char *colour) {
  svg_ << "<polyline fill='none' stroke-width='2' stroke='" << colour << "' points='";
  for (const PlotPoint &point : line.points)
    svg_ << across(point.first) << ',' << down(point.second) << ' ';
  svg_ << "'/>\n";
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
  for (std::size_t i = 0; i < lines.size(); ++i)
    plot.addLine(lines[i], i);
  plot.write(path);
}

} // namespace bench
