// A stand-in: the ground is the only cluster.
#pragma once

#include "stand_in.h"

#include <pcl/segmentation/extract_clusters.h>

namespace gpcl {
inline namespace GPCL_RELEASE {
namespace detail {

template <typename PointT>
struct Mapping<pcl::EuclideanClusterExtraction<PointT>> : StandIn {
  using Extraction = pcl::EuclideanClusterExtraction<PointT>;

  static void run(Workspace &workspace, Extraction &extraction,
                  std::vector<pcl::PointIndices> &clusters) {
    pcl::PointIndices ground;
    ground.indices = findGround(workspace, *extraction.getInputCloud());
    clusters.push_back(ground);
  }

  static void record(Workspace & /*workspace*/, Extraction & /*extraction*/, verify::Trial &trial,
                     gpcl_verify_result &result, const std::vector<pcl::PointIndices> &clusters) {
    std::vector<int> clustered;
    for (const pcl::PointIndices &cluster : clusters)
      clustered.insert(clustered.end(), cluster.indices.begin(), cluster.indices.end());
    result.indices = trial.listOf(clustered);
  }
};

} // namespace detail
} // namespace GPCL_RELEASE
} // namespace gpcl
