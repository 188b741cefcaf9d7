#include "outcome.h"

#include <algorithm>
#include <cmath>

namespace core_test {
namespace {

testing::AssertionResult succeeded(const Outcome &outcome) {
  if (outcome.status != GPCL_OK)
    return testing::AssertionFailure() << gpcl_status_name(outcome.status) << ": " << outcome.error;
  if (outcome.arrays.empty())
    return testing::AssertionFailure() << "the case asked for no result";
  return testing::AssertionSuccess();
}

std::string where(const Outcome &outcome, const std::string &name, size_t offset) {
  const size_t size = outcome.arrays.at(name).size() / outcome.counts.at(name);
  return name + "[" + std::to_string(offset / size) + "], byte " + std::to_string(offset % size);
}

testing::AssertionResult same_bytes(const Outcome &outcome, const std::string &name,
                                    const Bytes &wanted) {
  const Bytes &got = outcome.arrays.at(name);
  if (got.size() != wanted.size())
    return testing::AssertionFailure()
           << name << " has " << outcome.counts.at(name) << " elements in " << got.size()
           << " bytes, not " << wanted.size() << " bytes";
  if (got == wanted)
    return testing::AssertionSuccess();
  const auto first = std::mismatch(got.begin(), got.end(), wanted.begin());
  return testing::AssertionFailure() << where(outcome, name, first.first - got.begin()) << " is "
                                     << int{*first.first} << ", not " << int{*first.second};
}

bool allows(const Approximation &range, Number value) {
  if (std::isinf(range.tolerance))
    return true;
  if (std::isnan(range.exact))
    return std::isnan(value);
  return value == range.exact || std::fabs(value - range.exact) <= range.tolerance;
}

} // namespace

void clear_grid_padding(Bytes &grid) {
  std::fill(&grid[offsetof(gpcl_grid, spec.anchor) + sizeof(gpcl_anchor)],
            &grid[offsetof(gpcl_grid, spec.origin)], 0);
}

testing::AssertionResult meets(const Outcome &outcome, const Expected &expected) {
  if (auto result = succeeded(outcome); !result)
    return result;
  for (const auto &[name, got] : outcome.arrays) {
    Bytes wanted = expected.arrays.at(name);
    const auto ranges = expected.approximations.find(name);
    if (ranges != expected.approximations.end() && got.size() == wanted.size())
      for (const Approximation &range : ranges->second) {
        const Number value = load(&got[range.offset], range.type);
        if (!allows(range, value))
          return testing::AssertionFailure()
                 << where(outcome, name, range.offset) << " is " << value << ", not within "
                 << range.tolerance << " of " << range.exact;
        std::memcpy(&wanted[range.offset], &got[range.offset], gpcl_type_size(range.type));
      }
    if (auto result = same_bytes(outcome, name, wanted); !result)
      return result;
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult has_same_bits(const Outcome &outcome, const Outcome &other) {
  for (const Outcome *each : {&outcome, &other})
    if (auto result = succeeded(*each); !result)
      return result;
  for (const auto &array : outcome.arrays)
    if (auto result = same_bytes(outcome, array.first, other.arrays.at(array.first)); !result)
      return result;
  return testing::AssertionSuccess();
}

testing::AssertionResult mentions(const std::string &message, const std::string &cause) {
  if (strcasestr(message.c_str(), cause.c_str()))
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << '"' << message << "\" does not mention \"" << cause << '"';
}

} // namespace core_test
