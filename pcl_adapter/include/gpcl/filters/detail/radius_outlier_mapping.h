// Maps a pcl::RadiusOutlierRemoval, whoever constructed it, to the C interface; runSelection() runs
// it.
#pragma once

#include <gpcl/filters/detail/selection.h>
#include <gpcl/gpcl.h>

#include <pcl/filters/radius_outlier_removal.h>

#include <cmath>
#include <cstdint>

namespace gpcl {
namespace detail {

template <typename PointT>
gpcl_radius_outlier_options radiusOutlierOptions(pcl::RadiusOutlierRemoval<PointT> &filter,
                                                 bool gives_indices) {
  // PCL's blob has a rule of its own for its cloud, and the typed form's for its indices.
  const bool is_blob_cloud = IsBlob<PointT>::value && !gives_indices;
  const int itself = is_blob_cloud ? 1 : 0;
  const int wanted = static_cast<int>(filter.getMinNeighborsInRadius());
  gpcl_radius_outlier_options options{};
  options.radius = std::abs(filter.getRadiusSearch()); // PCL only ever squares it
  options.min_neighbours = wanted > itself ? static_cast<std::uint32_t>(wanted - itself) : 0;
  options.strict = is_blob_cloud || !FilterAccess<PointT>::input(filter)->is_dense;
  options.negative = filter.getNegative();
  return options;
}

template <typename PointT>
void selectPoints(Workspace &workspace, pcl::RadiusOutlierRemoval<PointT> &filter,
                  const gpcl_cloud &cloud, const gpcl_outputs &outputs) {
  const auto options = radiusOutlierOptions(filter, outputs.indices != nullptr);
  workspace.check(gpcl_remove_radius_outliers(workspace.context, &cloud, &options, &outputs));
}

} // namespace detail
} // namespace gpcl
