// Reaches what every PCL filter keeps protected, so that the mappings can be free functions over
// PCL's own classes, whoever constructed them.
#pragma once

#include <gpcl/filters/detail/typed_layout.h>
#include <gpcl/gpcl.h>

#include <pcl/PCLPointCloud2.h>
#include <pcl/filters/filter.h>

#include <cstdint>
#include <string>
#include <type_traits>

namespace gpcl {
namespace detail {

static_assert(std::is_same<pcl::Indices::value_type, std::int32_t>::value,
              "gpcl needs a PCL built with its default, signed 32-bit, indices");

// PCL calls the PCLPointCloud2 form of a filter "blob".
template <typename PointT>
using IsBlob = std::is_same<PointT, pcl::PCLPointCloud2>;

template <typename PointT>
using CloudOf =
    std::conditional_t<IsBlob<PointT>::value, pcl::PCLPointCloud2, pcl::PointCloud<PointT>>;

// Never constructed: a derived class may name a protected member, and the pointer to it then
// applies to any object of the base.
template <typename PointT>
struct FilterAccess : pcl::Filter<PointT> {
  using Target = pcl::Filter<PointT>;

  static const CloudOf<PointT> *input(const Target &f) { return (f.*&FilterAccess::input_).get(); }
  static pcl::IndicesPtr &indices(Target &f) { return f.*&FilterAccess::indices_; }
  static bool &indicesAreFake(Target &f) { return f.*&FilterAccess::fake_indices_; }
  static pcl::Indices &removed(Target &f) { return *(f.*&FilterAccess::removed_indices_); }
  static bool extractsRemoved(const Target &f) {
    return f.*&FilterAccess::extract_removed_indices_;
  }
  static const std::string &name(const Target &f) { return f.*&FilterAccess::filter_name_; }

  // Filter::filter() without its temporary cloud.
  static void applyDirectly(Target &f, CloudOf<PointT> &output) {
    if ((f.*&FilterAccess::initCompute)())
      (f.*&FilterAccess::applyFilter)(output);
  }
};

// The filter's input cloud and indices.
template <typename PointT>
gpcl_cloud viewInput(Workspace &workspace, pcl::Filter<PointT> &filter, Merged merged) {
  using Access = FilterAccess<PointT>;
  gpcl_cloud cloud = Layout<CloudOf<PointT>>::view(*Access::input(filter), merged, workspace);
  const pcl::IndicesPtr &indices = Access::indices(filter);
  if (indices && !Access::indicesAreFake(filter)) {
    // An empty vector's data may be null, which would mean the whole cloud.
    static const std::int32_t no_index = 0;
    cloud.indices = indices->empty() ? &no_index : indices->data();
    cloud.index_count = indices->size();
  }
  return cloud;
}

inline void assignIndices(const gpcl_array &from, pcl::Indices &to) {
  const auto *first = static_cast<const std::int32_t *>(from.data);
  to.assign(first, first + from.count);
}

} // namespace detail
} // namespace gpcl
