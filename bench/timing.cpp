#include "timing.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <stdexcept>

namespace bench {
namespace {

double cpuMicroseconds() {
  timespec now{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) * 1e6 + static_cast<double>(now.tv_nsec) / 1e3;
}

} // namespace

double microsecondsOf(const Call &call) {
  const auto start = std::chrono::steady_clock::now();
  call();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
      .count();
}

Timing measure(const Call &call, std::size_t repeats, const std::function<void()> &prepare) {
  Timing timing;
  std::vector<double> times;
  const Call counted = [&] { return timing.points = call(); };
  for (std::size_t i = 0; i < repeats; ++i) {
    prepare();
    const double before = cpuMicroseconds();
    times.push_back(microsecondsOf(counted));
    timing.cpu += (cpuMicroseconds() - before) / static_cast<double>(repeats);
  }
  std::sort(times.begin(), times.end());
  timing.median = times[repeats / 2];
  timing.p99 = times[static_cast<std::size_t>(std::ceil(0.99 * static_cast<double>(repeats))) - 1];
  return timing;
}

Timing measure(const Call &call) {
  const double budget = 100e3;
  double once = microsecondsOf(call);
  if (once < budget)
    once = microsecondsOf(call);
  return measure(call, static_cast<std::size_t>(std::min(std::max(budget / once, 3.0), 2000.0)),
                 [] {});
}

void requireSameCount(const Timing &timing, const Timing &reference) {
  if (timing.points != reference.points)
    throw std::runtime_error("a filter gave " + std::to_string(timing.points) +
                             " points where the reference gave " +
                             std::to_string(reference.points));
}

void printHeading(const std::string &title, const Row &columns) {
  std::printf("\n### %s\n\n", title.c_str());
  printRow(columns);
  printRow(Row(columns.size(), "---"));
}

void printRow(const Row &cells) {
  for (const std::string &cell : cells)
    std::printf("| %s ", cell.c_str());
  std::printf("|\n");
  (void)std::fflush(stdout);
}

std::string number(double value, int decimals) {
  char text[64];
  (void)std::snprintf(text, sizeof text, "%.*f", decimals, value);
  return text;
}

std::string spread(const Timing &timing) {
  const int decimals = timing.median < 10 ? 1 : 0;
  return number(timing.median, decimals) + " (" + number(timing.p99, decimals) + ")";
}

std::string ratio(const Timing &slow, const Timing &fast) {
  const double times = slow.median / fast.median;
  return number(times, times < 2 ? 2 : times < 10 ? 1 : 0);
}

} // namespace bench
