// Timing a call, and printing Markdown tables.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace bench {

// Runs a filter to its end, and returns the number of points that it gave.
using Call = std::function<std::size_t()>;

// In microseconds.
struct Timing {
  double median = 0;
  double p99 = 0;
  double cpu = 0; // the mean over all threads of the process
  std::size_t points = 0;
};

// Warms up, then repeats for 0.1 s: from 3 to 2,000 times.
Timing measure(const Call &call);

// Exactly `repeats` times, each after `prepare`, which is not timed.
Timing measure(const Call &call, std::size_t repeats, const std::function<void()> &prepare);

double microsecondsOf(const Call &call);

// Throws unless both gave as many points: a wrong answer has no speed.
void requireSameCount(const Timing &timing, const Timing &reference);

using Row = std::vector<std::string>;

void printHeading(const std::string &title, const Row &columns);
void printRow(const Row &cells);

std::string number(double value, int decimals = 0);
// "median (99th percentile)".
std::string spread(const Timing &timing);
std::string ratio(const Timing &slow, const Timing &fast);

} // namespace bench
