// A crop box that owns its matrices.
#pragma once

#include <gpcl/detail/release.h>
#include <gpcl/gpcl.h>

#include <algorithm>
#include <array>

namespace gpcl {

using Vector3 = std::array<double, 3>;
using Matrix3x4 = std::array<double, 12>; // row by row

constexpr Matrix3x4 kIdentity{{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0}};

inline namespace GPCL_RELEASE {

// Reads anything indexed as matrix(row, column), such as Eigen::Affine3f or Eigen::Matrix4d.
template <typename Matrix>
Matrix3x4 rowsOf(const Matrix &matrix) {
  Matrix3x4 rows{};
  for (int i = 0; i < 12; ++i)
    rows[i] = matrix(i / 4, i % 4);
  return rows;
}

} // namespace GPCL_RELEASE

// The members mean what they do in gpcl_box.
struct Box {
  // Valid for as long as this box is.
  gpcl_box view() const {
    gpcl_box box{};
    std::copy(min.begin(), min.end(), box.min);
    std::copy(max.begin(), max.end(), box.max);
    box.transform = transform.data();
    std::copy(translation.begin(), translation.end(), box.translation);
    box.inverse_rotation = inverse_rotation.data();
    box.negative = negative;
    return box;
  }

  Vector3 min{};
  Vector3 max{};
  bool negative = false;
  Matrix3x4 transform = kIdentity;
  Vector3 translation{};
  Matrix3x4 inverse_rotation = kIdentity;
};

} // namespace gpcl
