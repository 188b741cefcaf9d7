// A cloud that owns its bytes and can have any layout that gpcl_cloud describes.
#pragma once

#include <gpcl/gpcl.h>

#include <array>
#include <cstring>
#include <limits>
#include <optional>
#include <string>
#include <vector>

namespace core_test {

using Bytes = std::vector<uint8_t>;
using Indices = std::vector<int32_t>;
using Position = std::array<double, 3>;
// Holds a value of any gpcl_type exactly.
using Number = long double;
static_assert(std::numeric_limits<Number>::digits >= 64, "a Number must hold a uint64");

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();

Number load(const uint8_t *at, gpcl_type type);
void store(uint8_t *at, gpcl_type type, Number value);
bool is_float(gpcl_type type);

template <typename T>
Bytes to_bytes(const std::vector<T> &values) {
  const auto *first = reinterpret_cast<const uint8_t *>(values.data());
  return Bytes(first, first + values.size() * sizeof(T));
}

template <typename T>
std::vector<T> from_bytes(const Bytes &bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  if (!values.empty())
    std::memcpy(values.data(), bytes.data(), values.size() * sizeof(T));
  return values;
}

gpcl_field field(const char *name, size_t offset, gpcl_type type, size_t count = 0,
                 gpcl_merge merge = GPCL_MERGE_MEAN);
size_t element_count(const gpcl_field &field);

struct Layout {
  std::string name;
  size_t stride;
  std::vector<gpcl_field> fields;
  size_t misalignment = 0; // bytes past an aligned address at which input and output start
};

struct Cloud {
  Cloud(Layout point_layout, size_t point_count);
  Cloud(const Layout &point_layout, const Bytes &points);

  uint8_t *point(size_t i) { return bytes.data() + offset_of(i); }
  const uint8_t *point(size_t i) const { return bytes.data() + offset_of(i); }
  const gpcl_field &field_named(const char *name) const;
  Number get(size_t i, const char *name, size_t element = 0) const;
  void set(size_t i, const char *name, Number value, size_t element = 0);
  Position position(size_t i) const;
  void set_position(size_t i, const Position &position);
  bool is_finite(size_t i) const;

  // The points that a filter reads, in its order: `indices`, or else every point.
  Indices input() const;
  size_t input_count() const { return indices ? indices->size() : count; }
  // A cloud of these points, with no row padding and no indices.
  Cloud gathered(const Indices &which) const;
  // The same points, with `padding` bytes between rows and none after the last point.
  Cloud in_padded_rows(size_t row_width, size_t padding) const;
  gpcl_cloud view() const;

  Layout layout;
  size_t count;
  Bytes bytes;
  std::array<gpcl_field, 3> axes{};
  size_t width = 0;
  size_t row_stride = 0;
  std::optional<Indices> indices;

private:
  size_t offset_of(size_t i) const {
    return width ? i / width * row_stride + i % width * layout.stride : i * layout.stride;
  }
};

} // namespace core_test
