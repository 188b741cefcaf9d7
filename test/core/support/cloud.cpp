#include "cloud.h"

#include <strings.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

namespace core_test {
namespace {

// Calls `use` with a zero of the C++ type that `type` stands for.
template <typename Use>
void with_type(gpcl_type type, Use use) {
  switch (type) {
  case GPCL_INT8:
    return use(int8_t{0});
  case GPCL_UINT8:
    return use(uint8_t{0});
  case GPCL_INT16:
    return use(int16_t{0});
  case GPCL_UINT16:
    return use(uint16_t{0});
  case GPCL_INT32:
    return use(int32_t{0});
  case GPCL_UINT32:
    return use(uint32_t{0});
  case GPCL_FLOAT32:
    return use(0.0F);
  case GPCL_FLOAT64:
    return use(0.0);
  case GPCL_INT64:
    return use(int64_t{0});
  case GPCL_UINT64:
    return use(uint64_t{0});
  }
}

} // namespace

Number load(const uint8_t *at, gpcl_type type) {
  Number number = 0;
  with_type(type, [&](auto value) {
    std::memcpy(&value, at, sizeof value);
    number = static_cast<Number>(value);
  });
  return number;
}

void store(uint8_t *at, gpcl_type type, Number value) {
  with_type(type, [&](auto zero) {
    const auto typed = static_cast<decltype(zero)>(value);
    std::memcpy(at, &typed, sizeof typed);
  });
}

bool is_float(gpcl_type type) {
  return type == GPCL_FLOAT32 || type == GPCL_FLOAT64;
}

gpcl_field field(const char *name, size_t offset, gpcl_type type, size_t count, gpcl_merge merge) {
  return {name, offset, type, count, merge};
}

size_t element_count(const gpcl_field &field) {
  return std::max<size_t>(field.count, 1);
}

Cloud::Cloud(Layout point_layout, size_t point_count)
    : layout(std::move(point_layout)), count(point_count), bytes(count * layout.stride) {
  if (!layout.fields.empty())
    axes = {field_named("x"), field_named("y"), field_named("z")};
}

Cloud::Cloud(const Layout &point_layout, const Bytes &points)
    : Cloud(point_layout, points.size() / point_layout.stride) {
  bytes = points;
}

const gpcl_field &Cloud::field_named(const char *name) const {
  for (const gpcl_field &candidate : layout.fields)
    if (strcasecmp(candidate.name, name) == 0)
      return candidate;
  throw std::invalid_argument(layout.name + " has no field " + name);
}

Number Cloud::get(size_t i, const char *name, size_t element) const {
  const gpcl_field &found = field_named(name);
  return load(point(i) + found.offset + element * gpcl_type_size(found.type), found.type);
}

void Cloud::set(size_t i, const char *name, Number value, size_t element) {
  const gpcl_field &found = field_named(name);
  store(point(i) + found.offset + element * gpcl_type_size(found.type), found.type, value);
}

Position Cloud::position(size_t i) const {
  Position result;
  for (size_t axis = 0; axis < 3; ++axis)
    result[axis] = static_cast<double>(load(point(i) + axes[axis].offset, axes[axis].type));
  return result;
}

void Cloud::set_position(size_t i, const Position &position) {
  for (size_t axis = 0; axis < 3; ++axis)
    store(point(i) + axes[axis].offset, axes[axis].type, position[axis]);
}

bool Cloud::is_finite(size_t i) const {
  const Position p = position(i);
  return std::isfinite(p[0]) && std::isfinite(p[1]) && std::isfinite(p[2]);
}

Indices Cloud::input() const {
  if (indices)
    return *indices;
  Indices all(count);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

Cloud Cloud::gathered(const Indices &which) const {
  Cloud result(layout, which.size());
  for (size_t i = 0; i < which.size(); ++i)
    std::memcpy(result.point(i), point(which[i]), layout.stride);
  return result;
}

Cloud Cloud::in_padded_rows(size_t row_width, size_t padding) const {
  // Read as a float, the padding is 0.74: a filter that takes it for a point keeps it.
  constexpr uint8_t kPadding = 0x3f;
  Cloud result = *this;
  result.width = row_width;
  result.row_stride = row_width * layout.stride + padding;
  result.bytes.assign(result.offset_of(count - 1) + layout.stride, kPadding);
  for (size_t i = 0; i < count; ++i)
    std::memcpy(result.point(i), point(i), layout.stride);
  return result;
}

gpcl_cloud Cloud::view() const {
  gpcl_cloud cloud{};
  cloud.data = bytes.data();
  cloud.count = count;
  cloud.stride = layout.stride;
  cloud.fields = layout.fields.data();
  cloud.field_count = layout.fields.size();
  cloud.width = width;
  cloud.row_stride = row_stride;
  if (indices) {
    cloud.indices = indices->data();
    cloud.index_count = indices->size();
  }
  return cloud;
}

} // namespace core_test
