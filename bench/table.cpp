#include "table.h"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <iostream>
#include <sstream>

namespace bench {
namespace {

void printRow(const Labels &cells) {
  for (const std::string &cell : cells)
    std::cout << "| " << cell << ' ';
  std::cout << "|\n" << std::flush;
}

} // namespace

Cell rivalTime(const Timing &timing, const Timing &reference) {
  Cell cell;
  if (timing.wasRun())
    cell.text = withDigits(timing.median);
  if (timing.wasRun() && reference.wasRun())
    cell.text += " (" + withDigits(reference.median / timing.median, 2) + "x)";
  return cell;
}

Cell gpclTime(const Timing &timing, const Timing &reference) {
  return {rivalTime(timing, reference).text, timing.median};
}

Table::Table(const std::string &title, const Labels &label_columns, Labels result_columns)
    : result_columns_(std::move(result_columns)) {
  if (isGpclOnly())
    return;
  Labels columns = label_columns, alignments(label_columns.size(), "---");
  for (const std::string &column : result_columns_) {
    columns.push_back(column);
    alignments.emplace_back("--:");
  }
  std::cout << "\n## " << title << "\n\n";
  printRow(columns);
  printRow(alignments);
}

void Table::add(const Labels &labels, const std::vector<Cell> &results) const {
  if (!isGpclOnly()) {
    Labels row = labels;
    for (const Cell &cell : results)
      row.push_back(cell.text);
    printRow(row);
    return;
  }
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (results[i].gpcl_figure == 0)
      continue;
    for (const std::string &label : labels)
      std::cout << label << " | ";
    std::cout << result_columns_.at(i) << '\t' << results[i].gpcl_figure << '\n';
  }
}

std::string withDecimals(double value, int decimals) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(decimals) << value;
  return text.str();
}

std::string withDigits(double value, int digits) {
  const int whole_digits = value > 0 ? static_cast<int>(std::floor(std::log10(value))) + 1 : digits;
  return withDecimals(value, std::max(digits - whole_digits, 0));
}

std::string withCommas(std::size_t value) {
  std::string text = std::to_string(value);
  for (std::size_t end = text.size(); end > 3; end -= 3)
    text.insert(end - 3, ",");
  return text;
}

} // namespace bench
