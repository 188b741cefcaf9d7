// gpcl::search::OctKD in the place of pcl::search::KdTree.
#include <gpcl/search/octkd.h>

#include <gtest/gtest.h>
#include <pcl/features/normal_3d_omp.h>
#include <pcl/search/kdtree.h>
#include <pcl/segmentation/extract_clusters.h>

#include <random>

namespace {

using Point = pcl::PointXYZ;
using Cloud = pcl::PointCloud<Point>;
using Search = pcl::search::Search<Point>::Ptr;
using OctKD = gpcl::search::OctKD<Point>;

// Five wavy surfaces, well apart.
Cloud::Ptr wavySurfaces() {
  std::mt19937 random(1); // NOLINT(cert-msc32-c,cert-msc51-cpp): the same cloud on every run
  std::uniform_real_distribution<float> unit(0, 1);
  Cloud::Ptr cloud(new Cloud);
  for (int i = 0; i < 3000; ++i) {
    const float x = unit(random), y = unit(random);
    cloud->push_back({x + static_cast<float>(i % 5 * 3), y, 2 + 0.1f * std::sin(5 * x + y)});
  }
  return cloud;
}

Search kdTree() {
  return pcl::make_shared<pcl::search::KdTree<Point>>();
}

TEST(OctKD, GivesKdTreesNormalsOnSeveralThreads) {
  for (const int k : {0, 15}) {
    const auto normals_with = [k](const Search &search) {
      pcl::NormalEstimationOMP<Point, pcl::Normal> estimation(4);
      estimation.setInputCloud(wavySurfaces());
      estimation.setSearchMethod(search);
      estimation.setKSearch(k);
      estimation.setRadiusSearch(k ? 0 : 0.2);
      pcl::PointCloud<pcl::Normal> normals;
      estimation.compute(normals);
      std::vector<float> values;
      for (const pcl::Normal &normal : normals)
        values.insert(values.end(),
                      {normal.normal_x, normal.normal_y, normal.normal_z, normal.curvature});
      return values;
    };
    const std::vector<float> expected = normals_with(kdTree());
    ASSERT_EQ(expected.size(), 4 * 3000u);
    EXPECT_EQ(normals_with(pcl::make_shared<OctKD>()), expected);
  }
}

TEST(OctKD, IsSetAsTheManualShows) {
  pcl::NormalEstimationOMP<Point, pcl::Normal> estimation;
#include "octree_1.inc"
  EXPECT_NE(dynamic_cast<OctKD *>(estimation.getSearchMethod().get()), nullptr);
}

TEST(OctKD, GivesKdTreesClusters) {
  const auto clusters_with = [](const Search &search) {
    pcl::EuclideanClusterExtraction<Point> extraction;
    extraction.setInputCloud(wavySurfaces());
    extraction.setSearchMethod(search);
    extraction.setClusterTolerance(0.05);
    std::vector<pcl::PointIndices> found;
    extraction.extract(found);
    std::vector<pcl::Indices> clusters(found.size());
    std::transform(found.begin(), found.end(), clusters.begin(),
                   [](const pcl::PointIndices &each) { return each.indices; });
    std::sort(clusters.begin(), clusters.end());
    return clusters;
  };
  const std::vector<pcl::Indices> expected = clusters_with(kdTree());
  ASSERT_GE(expected.size(), 5u);
  EXPECT_EQ(clusters_with(pcl::make_shared<OctKD>()), expected);
  EXPECT_EQ(clusters_with(pcl::make_shared<OctKD>(false)), expected);
}

TEST(OctKD, FollowsIndicesAndLimitsAndSkipsNans) {
  const Cloud::Ptr cloud = wavySurfaces();
  (*cloud)[10].x = NAN;
  cloud->is_dense = false;
  const auto chosen = pcl::make_shared<pcl::Indices>(pcl::Indices{45, 10, 5, 20, 1, 30});
  const Search ours = pcl::make_shared<OctKD>(), theirs = kdTree();
  pcl::Indices indices, expected;
  std::vector<float> distances, expected_distances;
  ours->setInputCloud(cloud, chosen);
  theirs->setInputCloud(cloud, chosen);
  EXPECT_EQ(ours->nearestKSearch((*cloud)[0], 9, indices, distances),
            theirs->nearestKSearch((*cloud)[0], 9, expected, expected_distances));
  EXPECT_EQ(indices, expected);
  EXPECT_EQ(distances, expected_distances);
  EXPECT_EQ(ours->radiusSearch((*cloud)[0], 2, indices, distances, 3), 3);
  theirs->radiusSearch((*cloud)[0], 2, expected, expected_distances, 3);
  EXPECT_EQ(indices, expected);
  EXPECT_EQ(ours->nearestKSearch((*cloud)[10], 2, indices, distances), 0);
}

TEST(OctKD, FindsNothingAfterABadDepth) {
  OctKD search;
  search.setDepth(40);
  search.setInputCloud(wavySurfaces());
  EXPECT_NE(search.getLastError().find("depth is 40"), std::string::npos);
  pcl::Indices indices{1};
  std::vector<float> distances;
  EXPECT_EQ(search.radiusSearch(Point(0, 0, 2), 9, indices, distances), 0);
  EXPECT_TRUE(indices.empty());
}

} // namespace
