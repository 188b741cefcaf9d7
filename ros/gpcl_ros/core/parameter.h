// A node's parameters, described without ROS.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <variant>
#include <vector>

namespace gpcl_ros {

using Names = std::vector<std::string>;
using Value = std::variant<bool, std::int64_t, double, std::string, Names>;
using Values = std::map<std::string, Value>;

// The numbers that a parameter takes, both ends included. NaN is in no range.
struct Range {
  double min = -std::numeric_limits<double>::infinity();
  double max = std::numeric_limits<double>::infinity();
};

struct Parameter {
  std::string name;
  Value initial; // also gives the type
  std::string help;
  Range range{};
  bool read_only = false;
  Names choices{}; // if not empty, the only values that a string takes
};

using Parameters = std::vector<Parameter>;

// Such as "from 2 to 100". Empty if the parameter takes any value of its type.
std::string describeRange(const Parameter &parameter);

// Throws std::invalid_argument, with the reason, unless the parameter takes the value.
void checkValue(const Parameter &parameter, const Value &value);

// Reads the values whose names start with a prefix, such as "voxel_grid.".
struct Scope {
  template <typename T>
  const T &get(const std::string &name) const {
    return std::get<T>(values.at(prefix + name));
  }

  const Values &values;
  std::string prefix;
};

} // namespace gpcl_ros
