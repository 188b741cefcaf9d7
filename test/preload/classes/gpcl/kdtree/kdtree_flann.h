// A stand-in that only notes its cloud and indices. The other classes search their trees, so it
// leaves to PCL every tree but those marked with this epsilon.
#pragma once

#include "stand_in.h"

#include <pcl/kdtree/kdtree_flann.h>

#include <stdexcept>

namespace gpcl {
inline namespace GPCL_RELEASE {
namespace detail {

// Never constructed; derives from the tree to reach its protected members.
template <typename PointT, typename Dist>
struct Mapping<pcl::KdTreeFLANN<PointT, Dist>> : StandIn, pcl::KdTree<PointT> {
  using Tree = pcl::KdTreeFLANN<PointT, Dist>;
  using CloudPtr = typename Tree::PointCloudConstPtr;
  using IndicesPtr = typename Tree::IndicesConstPtr;

  static void run(Workspace &workspace, Tree &tree, const CloudPtr &cloud,
                  const IndicesPtr &indices) {
    if (tree.getEpsilon() != 0.25f)
      throw std::runtime_error("the tree is not marked");
    findGround(workspace, *cloud);
    tree.*&Mapping::input_ = cloud;
    tree.*&Mapping::indices_ = indices;
  }

  static void record(Workspace & /*workspace*/, Tree &tree, verify::Trial &trial,
                     gpcl_verify_result &result, const CloudPtr & /*cloud*/,
                     const IndicesPtr & /*indices*/) {
    result.indices = trial.listOf(*tree.getIndices());
  }
};

} // namespace detail
} // namespace GPCL_RELEASE
} // namespace gpcl
