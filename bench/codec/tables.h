// The tables and the plot of docs/benchmarks/codec.md.
#pragma once

#include "codecs.h"
#include "program.h"
#include "table.h"

#include <functional>

namespace bench {

constexpr double kFineStep = 0.001, kUsualStep = 0.01, kCoarseStep = 0.05;
constexpr double kSteps[] = {kFineStep, kUsualStep, kCoarseStep};

// A codec, and the settings to try in search of its smallest result.
struct Rival {
  std::string name;
  std::function<CodecPtr(const Positions &points, double step, int setting)> make;
  std::vector<int> settings;
};

// Draco comes first.
std::vector<Rival> rivals();
Rival gpccRival();

// Encodes the points with each setting, and returns the codec that gave the fewest bytes.
CodecPtr encodeSmallest(const Rival &rival, const Positions &points, double step);

std::string millimetres(double step);
// Then, in brackets, how much larger than `reference`.
Cell sizeBeside(std::size_t bytes, std::size_t reference);

struct Speed {
  Timing encode, decode;
};

// Encoding and decoding at each of kSteps.
Labels speedColumns();
Speed timeGpcl(const Target &target, const Positions &points, double step,
               gpcl_effort effort = GPCL_EFFORT_FAST);

// Also draws the plot, if the input asks for it.
void printSizes(const Input &input);
void printSpeeds(const Input &input);
void printSpeedsOfScans(const Input &input);
void printBestSizes(const Input &input);
void printBestSpeeds(const Input &input);
void printVoxelsByDensity(const Input &input);

// Size against error, as SVG.
void writeErrorPlot(const Scan &scan, const std::string &path);

} // namespace bench
