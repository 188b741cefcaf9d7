// Printing results as Markdown tables, ready to paste into the manual.
#pragma once

#include "timing.h"

#include <string>
#include <vector>

namespace bench {

struct Cell {
  std::string text = "-";
  double gpcl_figure = 0; // a time or size of gpcl's, to compare builds by; 0 in any other cell
};

// Milliseconds; then, in brackets, how many times as fast as `reference`, if that was run.
Cell gpclTime(const Timing &timing, const Timing &reference = {});
Cell rivalTime(const Timing &timing, const Timing &reference = {});

using Labels = std::vector<std::string>;

// Prints each row as it is added. Under --gpcl-only it prints a line for each of gpcl's figures
// instead: the name of the case, a tab, and the figure.
class Table {
public:
  // The first columns hold labels that say what a row is, and the others hold results.
  Table(const std::string &title, const Labels &label_columns, Labels result_columns);

  void add(const Labels &labels, const std::vector<Cell> &results) const;

private:
  Labels result_columns_;
};

// The `name` of each element.
template <typename Named>
Labels namesOf(const std::vector<Named> &elements, Labels before = {}) {
  for (const Named &element : elements)
    before.emplace_back(element.name);
  return before;
}

std::string withDecimals(double value, int decimals);
// At least so many significant digits, and no exponent.
std::string withDigits(double value, int digits = 3);
std::string withCommas(std::size_t value);

} // namespace bench
