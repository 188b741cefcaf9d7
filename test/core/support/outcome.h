// What a call gave, what it should have given, and their comparison.
#pragma once

#include "cloud.h"

#include <gtest/gtest.h>

#include <map>

namespace core_test {

// Results, under the names of their members in gpcl_outputs and gpcl_buckets.
using Arrays = std::map<std::string, Bytes>;

struct Outcome {
  template <typename T>
  std::vector<T> get(const std::string &name) const {
    return from_bytes<T>(arrays.at(name));
  }
  gpcl_grid grid() const { return get<gpcl_grid>("grid").at(0); }

  gpcl_status status = GPCL_OK;
  std::string error;
  Arrays arrays;                        // empty after a failure
  std::map<std::string, size_t> counts; // each array's `count`, also after a failure
};

// A value for which the contract gives a range and not the bits.
struct Approximation {
  size_t offset;
  gpcl_type type;
  Number exact;
  Number tolerance; // infinite: any bits will do
};

struct Expected {
  Arrays arrays;
  // These take precedence over the bytes in `arrays`.
  std::map<std::string, std::vector<Approximation>> approximations;
};

// Zeroes the bytes of a gpcl_grid that belong to no member.
void clear_grid_padding(Bytes &grid);

// Each compares the arrays that `outcome` has, and fails if the call did.
testing::AssertionResult meets(const Outcome &outcome, const Expected &expected);
testing::AssertionResult has_same_bits(const Outcome &outcome, const Outcome &other);

// Whether `message` contains `cause`, in either case.
testing::AssertionResult mentions(const std::string &message, const std::string &cause);

} // namespace core_test
