#include "parameter.h"

#include <array>
#include <cmath>
#include <optional>
#include <sstream>
#include <stdexcept>

namespace gpcl_ros {
namespace {

// In the order of Value's alternatives.
constexpr std::array<const char *, std::variant_size_v<Value>> kTypeNames{
    "true or false", "an integer", "a number with a decimal point", "a string",
    "a list of strings"};

std::optional<double> numberOf(const Value &value) {
  if (const auto *integer = std::get_if<std::int64_t>(&value))
    return static_cast<double>(*integer);
  if (const auto *real = std::get_if<double>(&value))
    return *real;
  return std::nullopt;
}

std::string textOf(double number) {
  std::ostringstream text;
  text << number;
  return text.str();
}

void checkChoice(const Parameter &parameter, const std::string &text) {
  std::string listed;
  for (const std::string &choice : parameter.choices) {
    if (choice == text)
      return;
    listed += (listed.empty() ? "" : " or ") + choice;
  }
  if (!listed.empty())
    throw std::invalid_argument(parameter.name + " is \"" + text + "\"; it must be " + listed);
}

} // namespace

std::string describeRange(const Parameter &parameter) {
  const Range &range = parameter.range;
  if (std::isinf(range.min) && std::isinf(range.max))
    return "";
  return "from " + textOf(range.min) + " to " + textOf(range.max);
}

void checkValue(const Parameter &parameter, const Value &value) {
  if (value.index() != parameter.initial.index())
    throw std::invalid_argument(parameter.name + " must be " +
                                kTypeNames.at(parameter.initial.index()));
  if (const auto *text = std::get_if<std::string>(&value))
    checkChoice(parameter, *text);
  const std::optional<double> number = numberOf(value);
  if (!number || (*number >= parameter.range.min && *number <= parameter.range.max))
    return;
  throw std::invalid_argument(parameter.name + " is " + textOf(*number) + "; it must be " +
                              (std::isnan(*number) ? "a number" : describeRange(parameter)));
}

} // namespace gpcl_ros
