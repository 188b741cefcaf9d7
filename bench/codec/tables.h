// The tables and the plot of docs/benchmarks/codec.md.
#pragma once

#include "codecs.h"
#include "program.h"

#include <functional>

namespace bench {

// A codec, and the settings to try in search of its smallest result.
struct Rival {
  std::string name;
  std::function<CodecPtr(const Positions &points, double step, int setting)> make;
  std::vector<int> settings;
};

// Draco comes first.
std::vector<Rival> rivals();

// Encodes the points with each setting, and returns the codec that gave the fewest bytes.
CodecPtr encodeSmallest(const Rival &rival, const Positions &points, double step);

// Also draws the plot, if the input asks for it.
void printSizes(const Input &input);
void printSpeeds(const Input &input);
void printSpeedsOfScans(const Input &input);

// Size against error, as SVG.
void writeErrorPlot(const Scan &scan, const std::string &path);

} // namespace bench
