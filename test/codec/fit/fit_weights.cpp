// Prints cuda_core/codec/best/weights.inc. It fits the networks of docs/gpc-best.md to simulated
// scans by stochastic gradient descent, so every real scan in the benchmarks is new to them.
//
// The weights are part of the format: stored frames need the very same. Other weights would need a
// new layout. Another compiler may round differently, and print others that are as good.
#include "../plain_neighbours.h"
#include "scans.h"

#include <cmath>
#include <cstdio>
#include <random>

namespace {

using namespace plain;
using Cell = std::array<int64_t, 3>;
using Row = std::array<float, kUnits>;

constexpr unsigned kScans = 108;
constexpr size_t kSteps = 60'000'000;
constexpr float kFirstRate = 0.015F, kOutputRate = 0.1F; // the second is a share of the first
// The integers' scales. Their product makes 4096 units of an output stand for 0.4 of a logit.
constexpr float kInputScale = 64, kOutputScale = 160;
constexpr float kLargestInput = 8; // so that the 56 rows of a sum stay within 16 bits

struct Example {
  uint32_t first_row;
  uint8_t rows, network, halves;
};

struct Examples {
  std::vector<Example> all;
  std::vector<uint16_t> rows;
};

// Moves the cells so that they start at 0, and gives the bits of each axis.
Cell count_from_zero(std::vector<Cell> &cells) {
  Cell bits{};
  for (int axis = 0; axis < 3; ++axis) {
    int64_t first = INT64_MAX;
    for (const Cell &cell : cells)
      first = std::min(first, cell[axis]);
    for (Cell &cell : cells)
      for (cell[axis] -= first; cell[axis] >> bits[axis];)
        ++bits[axis];
  }
  return bits;
}

void add_scan(unsigned number, Examples &examples) {
  std::vector<Cell> cells(MOST_SCAN_POINTS);
  Cell shift;
  cells.resize(make_scan(number, cells[0].data(), shift.data()));
  ++shift[2]; // as the encoder does
  Level level;
  std::vector<size_t> node_of(cells.size());
  for (const Split &split : list_splits(count_from_zero(cells), shift)) {
    const auto is_high = [&](size_t point) { return cells[point][split.axis] >> split.bit & 1; };
    for (size_t point = 0; point < cells.size(); ++point)
      level.nodes[node_of[point]].halves |= is_high(point) ? kHigh : kLow;
    std::vector<size_t> first_child = {0};
    for (const Node &node : level.nodes)
      first_child.push_back(first_child.back() + 1 + (node.halves == kBoth));
    level.begin(split.axis, first_child.back() - level.nodes.size(), cells.size() / 1024 + 1);
    for (size_t i = 0; i < level.nodes.size(); ++i) {
      const std::vector<int> rows = level.inputs(i);
      examples.all.push_back(
          {static_cast<uint32_t>(examples.rows.size()), static_cast<uint8_t>(rows.size()),
           static_cast<uint8_t>(level.network()), static_cast<uint8_t>(level.nodes[i].halves)});
      examples.rows.insert(examples.rows.end(), rows.begin(), rows.end());
    }
    for (size_t point = 0; point < cells.size(); ++point) {
      const size_t node = node_of[point];
      node_of[point] = first_child[node] + (level.nodes[node].halves == kBoth && is_high(point));
    }
    level.descend();
  }
}

// One step down the gradient of the example's cost in bits.
void learn(const Example &example, const uint16_t *rows, float rate, Row *network) {
  Row units{}, change{};
  for (int i = 0; i < example.rows; ++i)
    for (int unit = 0; unit < kUnits; ++unit)
      units[unit] += network[rows[i]][unit];
  const auto learn_output = [&](Row &weights, bool answer) {
    float logit = 0;
    for (int unit = 0; unit < kUnits; ++unit)
      logit += std::max(units[unit], 0.0F) * weights[unit];
    const float error = rate * (static_cast<float>(answer) - 1 / (1 + std::exp(-logit)));
    for (int unit = 0; unit < kUnits; ++unit) {
      change[unit] += units[unit] > 0 ? error * weights[unit] : 0;
      weights[unit] += kOutputRate * error * std::max(units[unit], 0.0F);
    }
  };
  learn_output(network[kBothRow], example.halves == kBoth);
  if (example.halves != kBoth)
    learn_output(network[kHighRow], example.halves == kHigh);
  for (int i = 0; i < example.rows; ++i)
    for (int unit = 0; unit < kUnits; ++unit)
      network[rows[i]][unit] += change[unit];
}

} // namespace

int main() {
  Examples examples;
  for (unsigned scan = 1; scan <= kScans; ++scan)
    add_scan(scan, examples);
  std::mt19937 random; // NOLINT(cert-msc32-c,cert-msc51-cpp): the same weights on every run
  std::vector<Row> weights(size_t{kNetworks} * kRows);
  const auto is_output = [](size_t row) { return row % kRows >= kBothRow; };
  for (size_t row = 0; row < weights.size(); ++row)
    for (float &weight : weights[row])
      weight = (static_cast<float>(random()) * 0x1p-31F - 1) * (is_output(row) ? 0.8F : 0.08F);
  for (size_t step = 0; step < kSteps; ++step) {
    const Example &example = examples.all[random() % examples.all.size()];
    learn(example, &examples.rows[example.first_row],
          kFirstRate * static_cast<float>(kSteps - step) / kSteps,
          &weights[size_t{kRows} * example.network]);
  }
  std::puts("/* Printed by test/codec/fit, and part of the format: see docs/gpc-best.md. */");
  for (size_t row = 0; row < weights.size(); ++row) {
    for (const float weight : weights[row])
      std::printf("%ld,", is_output(row)
                              ? std::lround(weight * kOutputScale)
                              : std::lround(std::clamp(weight, -kLargestInput, kLargestInput) *
                                            kInputScale));
    std::puts("");
  }
}
