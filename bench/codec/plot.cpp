// Size against error, on logarithmic error and linear size axes.
#include "cells.h"
#include "tables.h"
#include "timing.h"

#include <cmath>
#include <fstream>
#include <stdexcept>

namespace bench {
namespace {

constexpr double kSteps[] = {0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1};
constexpr double kLeaves[] = {0.01, 0.05};
constexpr double kWidth = 720, kHeight = 460;
constexpr double kLeft = 60, kRight = 700, kTop = 40, kBottom = 410;
constexpr double kLeastError = 0.3, kMostError = 70; // millimetres
constexpr int kMostBits = 30;
constexpr double kRawBits = 8 * sizeof(Position);
// Okabe and Ito's, which stay apart for readers who are colour-blind.
constexpr const char *kColors[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7"};

struct Result {
  double error; // millimetres
  double bits;  // for each point of the scan
};

Result measureResult(Codec &codec, const Positions &scan, double reach) {
  const double bytes = codec.encode();
  codec.decode();
  return {1000 * rmsError(scan, codec.decoded(), reach), 8 * bytes / scan.size()};
}

double xOf(double error) {
  return kLeft +
         (kRight - kLeft) * std::log(error / kLeastError) / std::log(kMostError / kLeastError);
}

double yOf(double bits) {
  return kBottom + (kTop - kBottom) * bits / kMostBits;
}

void drawText(std::ostream &svg, double x, double y, const std::string &text, const char *anchor,
              const char *color = "#222") {
  svg << "<text x='" << x << "' y='" << y << "' text-anchor='" << anchor << "' fill='" << color
      << "'>" << text << "</text>\n";
}

void drawAxes(std::ostream &svg, const std::string &title) {
  for (const double error : {0.5, 1.0, 2.0, 5.0, 10.0, 20.0, 50.0}) {
    svg << "<path d='M" << xOf(error) << ' ' << kTop << 'V' << kBottom << "' stroke='#ddd'/>\n";
    drawText(svg, xOf(error), kBottom + 18, number(error, error < 1), "middle");
  }
  for (int bits = 0; bits <= kMostBits; bits += 5) {
    svg << "<path d='M" << kLeft << ' ' << yOf(bits) << 'H' << kRight << "' stroke='#ddd'/>\n";
    drawText(svg, kLeft - 8, yOf(bits) + 4, number(bits), "end");
  }
  drawText(svg, kLeft, kTop - 16, title, "start");
  drawText(svg, (kLeft + kRight) / 2, kHeight - 10,
           "RMS distance to the nearest decoded point, mm (steps from 1 mm to 10 cm)", "middle");
  svg << "<g transform='rotate(-90)'>\n";
  drawText(svg, -(kTop + kBottom) / 2, 20, "Bits for each point of the scan", "middle");
  svg << "</g>\n";
}

void drawCurve(std::ostream &svg, const Rival &codec, const Positions &scan, int place) {
  std::vector<Result> results;
  for (const double step : kSteps) {
    const Positions points = withoutDuplicates(scan, step);
    results.push_back(measureResult(*atItsBest(codec, points, step), scan, 3 * step));
  }
  svg << "<polyline fill='none' stroke-width='2' stroke='" << kColors[place] << "' points='";
  for (const Result &result : results)
    svg << xOf(result.error) << ',' << yOf(result.bits) << ' ';
  svg << "'/>\n";
  for (const Result &result : results)
    svg << "<circle r='3' cx='" << xOf(result.error) << "' cy='" << yOf(result.bits) << "' fill='"
        << kColors[place] << "'/>\n";
  drawText(svg, kRight - 12, kTop + 22 + 18 * place, codec.name, "end", kColors[place]);
}

std::string escaped(const std::string &text) {
  std::string safe;
  for (const char c : text)
    safe += c == '<' ? "&lt;" : c == '&' ? "&amp;" : std::string(1, c);
  return safe;
}

} // namespace

void writePlot(const Scan &scan, const std::string &path) {
  const Context context = openBackend(GPCL_BACKEND_CPU);
  const Positions points = positionsOf(scan.points);
  std::vector<Rival> codecs = rivals();
  const auto gpcl = [&](const Positions &kept, double step, int /*setting*/) {
    return makeGpcl(context.get(), kept, step);
  };
  codecs.insert(codecs.begin(), {"gpcl", gpcl, {0}});

  std::ofstream svg(path);
  svg.precision(4);
  svg << "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 " << kWidth << ' ' << kHeight
      << "' font-family='sans-serif' font-size='13'>\n"
      << "<rect width='100%' height='100%' fill='white'/>\n";
  drawAxes(svg, escaped(scan.name) + ": " + number(points.size()) + " positions, 96 bits each");
  for (std::size_t i = 0; i < codecs.size(); ++i)
    drawCurve(svg, codecs[i], points, static_cast<int>(i));

  printHeading("With a voxel grid", {"Leaf", "Step", "RMS error, mm", "Bits a point", "Ratio"});
  for (const double leaf : kLeaves) {
    const Result result =
        measureResult(*makeGpcl(context.get(), points, 0, leaf), points, 3 * leaf);
    const std::string ratio = number(kRawBits / result.bits, 1);
    svg << "<circle r='5' cx='" << xOf(result.error) << "' cy='" << yOf(result.bits)
        << "' fill='white' stroke-width='2' stroke='" << kColors[0] << "'/>\n";
    const double label = yOf(result.bits + 6); // above the other curves
    svg << "<path d='M" << xOf(result.error) << ' ' << yOf(result.bits) - 5 << 'V' << label
        << "' stroke='" << kColors[0] << "'/>\n";
    drawText(svg, xOf(result.error) - 4, label - 5,
             "gpcl, leaf " + number(leaf, 2) + ": ratio " + ratio, "start", kColors[0]);
    printRow({number(leaf, 2), number(leaf / 10, 3), number(result.error, 2),
              number(result.bits, 2), ratio});
  }
  svg << "</svg>\n" << std::flush;
  if (!svg)
    throw std::runtime_error(path + ": could not be written");
}

} // namespace bench
