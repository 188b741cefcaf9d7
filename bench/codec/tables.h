// What the benchmark prints and draws.
#pragma once

#include "codecs.h"

#include <functional>

namespace bench {

struct Scan {
  std::string name;
  Points points;
};

// A codec, with the settings among which its smallest result is taken.
struct Rival {
  std::string name;
  std::function<CodecPtr(const Positions &points, double step, int setting)> make;
  std::vector<int> settings;
};

// Draco comes first.
std::vector<Rival> rivals();

// Has encoded the points already.
CodecPtr atItsBest(const Rival &rival, const Positions &points, double step);

void printSizes(const std::vector<Scan> &scans);
void printDesigns(const std::vector<Scan> &scans);
void printSpeeds(const std::vector<Scan> &scans);
void printStages(const std::vector<Scan> &scans);

// Size against error, as SVG.
void writeErrorPlot(const Scan &scan, const std::string &path);

} // namespace bench
