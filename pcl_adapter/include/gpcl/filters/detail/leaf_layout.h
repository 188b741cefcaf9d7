// Fills the members behind pcl::VoxelGrid's grid and leaf layout getters.
#pragma once

#include <gpcl/detail/release.h>
#include <gpcl/gpcl.h>
#include <gpcl/verify/trial.h>

#include <pcl/console/print.h>
#include <pcl/filters/voxel_grid.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <vector>

namespace gpcl {
inline namespace GPCL_RELEASE {
namespace detail {

inline int saturateToInt(double value) {
  using Limits = std::numeric_limits<int>;
  return static_cast<int>(std::min<double>(std::max<double>(value, Limits::min()), Limits::max()));
}

// Whether PCL's getters, which compute in int, can address every cell.
inline bool fitsLeafLayout(const gpcl_grid &grid) {
  double cells = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const double first = grid.min_cell[axis];
    const double last = first + grid.cells[axis] - 1;
    if (saturateToInt(first) != first || saturateToInt(last) != last)
      return false;
    cells *= grid.cells[axis];
  }
  return saturateToInt(cells) == cells;
}

// Never constructed; see FilterAccess.
template <typename PointT>
struct LeafLayoutAccess : pcl::VoxelGrid<PointT> {
  using Target = pcl::VoxelGrid<PointT>;

  // `cells` holds each output point's cell if the filter saves its layout. An empty grid, or one
  // too large for a layout, gets multipliers of 0 and a layout of one empty leaf. PCL's getters do
  // not check their index, and this makes them all return -1.
  static void store(Target &filter, const gpcl_grid &grid, const gpcl_array &cells) {
    storeBox(filter, grid);
    const bool fits = fitsLeafLayout(grid);
    const Eigen::Vector3i counts = filter.getNrDivisions();
    const bool has_layout = fits && counts[0] > 0;
    filter.*&LeafLayoutAccess::divb_mul_ =
        has_layout ? Eigen::Vector4i(1, counts[0], counts[0] * counts[1], 0)
                   : Eigen::Vector4i(0, 0, 0, 0);
    if (!filter.getSaveLeafLayout())
      return;
    if (!fits)
      PCL_WARN("[gpcl::VoxelGrid::filter] The leaf layout is empty: it holds at most 2^31 - 1 "
               "cells. Use a larger leaf, or crop first.\n");
    std::vector<int> &layout = filter.*&LeafLayoutAccess::leaf_layout_;
    layout.assign(has_layout ? counts.prod() : 1, -1);
    if (has_layout)
      fill(grid, cells, layout);
  }

  static void preserve(Target &filter, verify::Trial &trial) {
    for (Eigen::Vector4i *getter : gridGetters(filter))
      trial.preserve(*getter);
    if (filter.getSaveLeafLayout())
      trial.preserve(filter.*&LeafLayoutAccess::leaf_layout_);
  }

  static void record(Target &filter, verify::Trial &trial, gpcl_verify_result &result) {
    const auto getters = gridGetters(filter);
    for (std::size_t i = 0; i < getters.size(); ++i)
      std::copy_n(getters[i]->data(), 3, result.grid[i]);
    if (filter.getSaveLeafLayout())
      result.leaf_layout = trial.listOf(filter.*&LeafLayoutAccess::leaf_layout_);
  }

private:
  static std::array<Eigen::Vector4i *, GPCL_VERIFY_GRID_GETTERS> gridGetters(Target &filter) {
    return {{&(filter.*&LeafLayoutAccess::min_b_), &(filter.*&LeafLayoutAccess::max_b_),
             &(filter.*&LeafLayoutAccess::div_b_), &(filter.*&LeafLayoutAccess::divb_mul_)}};
  }

  static void storeBox(Target &filter, const gpcl_grid &grid) {
    for (int axis = 0; axis < 3; ++axis) {
      const double first = grid.min_cell[axis];
      const double count = grid.cells[axis];
      (filter.*&LeafLayoutAccess::min_b_)[axis] = saturateToInt(first);
      (filter.*&LeafLayoutAccess::max_b_)[axis] = saturateToInt(first + std::max(count - 1, 0.0));
      (filter.*&LeafLayoutAccess::div_b_)[axis] = saturateToInt(count);
    }
  }

  static void fill(const gpcl_grid &grid, const gpcl_array &cells, std::vector<int> &layout) {
    const auto *cell = static_cast<const std::int64_t *>(cells.data);
    for (std::size_t point = 0; point < cells.count; ++point, cell += 3) {
      std::size_t leaf = 0;
      for (int axis = 2; axis >= 0; --axis)
        leaf = leaf * grid.cells[axis] + (cell[axis] - grid.min_cell[axis]);
      layout[leaf] = static_cast<int>(point);
    }
  }
};

} // namespace detail
} // namespace GPCL_RELEASE
} // namespace gpcl
