#include "point_rules.h"

#include <cmath>

namespace core_test {
namespace {

template <typename T>
using Vector = std::array<T, 3>;

bool has_float_position(const Cloud &cloud) {
  return cloud.axes[0].type == GPCL_FLOAT32 && cloud.axes[1].type == GPCL_FLOAT32 &&
         cloud.axes[2].type == GPCL_FLOAT32;
}

template <typename To, typename From>
Vector<To> as(const Vector<From> &v) {
  return {To(v[0]), To(v[1]), To(v[2])};
}

template <typename T>
T cell_on_axis(T x, T origin, T leaf) {
  return std::floor((x - origin) * (1 / leaf));
}

template <typename T>
T offset_from_centre(T x, T origin, T leaf) {
  return x - ((cell_on_axis(x, origin, leaf) + T(0.5)) * leaf + origin);
}

// Applies `rule` to each coordinate, in that coordinate's own type.
template <typename Rule>
Vector<double> on_each_axis(const Cloud &cloud, size_t i, const gpcl_grid_spec &spec, Rule rule) {
  Vector<double> v = cloud.position(i);
  for (size_t a = 0; a < 3; ++a)
    v[a] = cloud.axes[a].type == GPCL_FLOAT32
               ? rule(float(v[a]), float(spec.origin[a]), float(spec.leaf[a]))
               : rule(v[a], spec.origin[a], spec.leaf[a]);
  return v;
}

template <typename T>
T squared_length(const Vector<T> &v) {
  return (v[0] * v[0] + v[1] * v[1]) + v[2] * v[2];
}

template <typename T>
Vector<T> transformed(const Vector<T> &p, const double *matrix) {
  Vector<T> result;
  for (size_t row = 0; row < 3; ++row) {
    const double *m = matrix + 4 * row;
    result[row] = T(m[0]) * p[0] + (T(m[1]) * p[1] + (T(m[2]) * p[2] + T(m[3])));
  }
  return result;
}

// Only among floats is a matrix skipped for being near the identity.
template <typename T>
bool is_skipped(const double *matrix) {
  const double tolerance = sizeof(T) == sizeof(float) ? 1e-5 : 0;
  for (size_t i = 0; i < 12; ++i)
    if (std::fabs(matrix[i] - (i % 5 == 0 ? 1 : 0)) > tolerance)
      return false;
  return true;
}

// The transpose of Rz(yaw) Ry(pitch) Rx(roll).
std::array<double, 12> inverse_of(const double (&angles)[3]) {
  const double sr = std::sin(angles[0]), cr = std::cos(angles[0]);
  const double sp = std::sin(angles[1]), cp = std::cos(angles[1]);
  const double sy = std::sin(angles[2]), cy = std::cos(angles[2]);
  return {cy * cp,
          sy * cp,
          -sp,
          0,
          cy * sp * sr - sy * cr,
          sy * sp * sr + cy * cr,
          cp * sr,
          0,
          cy * sp * cr + sy * sr,
          sy * sp * cr - cy * sr,
          cp * cr,
          0};
}

template <typename T>
bool is_inside(Vector<T> p, const gpcl_box &box) {
  if (box.transform && !is_skipped<T>(box.transform))
    p = transformed(p, box.transform);
  for (size_t a = 0; a < 3; ++a)
    p[a] -= T(box.translation[a]);
  const std::array<double, 12> from_angles = inverse_of(box.rotation);
  const double *inverse = box.inverse_rotation ? box.inverse_rotation : from_angles.data();
  if (!is_skipped<T>(inverse))
    p = transformed(p, inverse);
  for (size_t a = 0; a < 3; ++a)
    if (p[a] < T(box.min[a]) || p[a] > T(box.max[a]))
      return false;
  return true;
}

template <typename T>
bool is_inside(const Vector<T> &p, const gpcl_range &range) {
  const T squared = squared_length(p);
  return T(range.min) * T(range.min) <= squared && squared <= T(range.max) * T(range.max);
}

template <typename Region>
bool passes_region(const Cloud &cloud, size_t i, const Region &region) {
  const Position p = cloud.position(i);
  const bool inside =
      has_float_position(cloud) ? is_inside(as<float>(p), region) : is_inside(p, region);
  return inside != region.negative;
}

} // namespace

Cell cell_of(const Cloud &cloud, size_t i, const gpcl_grid_spec &spec) {
  return on_each_axis(cloud, i, spec, [](auto... values) { return cell_on_axis(values...); });
}

double distance_to_centre(const Cloud &cloud, size_t i, const gpcl_grid_spec &spec,
                          gpcl_policy policy) {
  const Vector<double> offset =
      on_each_axis(cloud, i, spec, [](auto... values) { return offset_from_centre(values...); });
  const Vector<float> d = as<float>(offset);
  if (policy == GPCL_POLICY_UNIFORM)
    return (d[0] * d[0] + d[2] * d[2]) + (d[1] * d[1] + 1);
  return has_float_position(cloud) ? squared_length(d) : squared_length(offset);
}

void apply_transform(Cloud &cloud, size_t i, const double *matrix) {
  const Position p = cloud.position(i);
  cloud.set_position(i, has_float_position(cloud) ? as<double>(transformed(as<float>(p), matrix))
                                                  : transformed(p, matrix));
}

bool passes(const Cloud &cloud, size_t i, const gpcl_box &box) {
  return passes_region(cloud, i, box);
}

bool passes(const Cloud &cloud, size_t i, const gpcl_range &range) {
  return passes_region(cloud, i, range);
}

bool passes(const Cloud &cloud, size_t i, const gpcl_limits &limits) {
  if (!limits.field || !*limits.field)
    return true;
  const Number value = cloud.get(i, limits.field);
  if (!std::isfinite(value) && !limits.keep_non_finite)
    return false;
  if (std::isnan(value))
    return true;
  if (!limits.negative)
    return limits.min <= value && value <= limits.max;
  if (limits.negative_keeps_limits)
    return value <= limits.min || value >= limits.max;
  return value < limits.min || value > limits.max;
}

} // namespace core_test
