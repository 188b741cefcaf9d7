// A node that uses five of PCL's other classes. It prints a line of results for each.
#include <pcl/features/normal_3d.h>
#include <pcl/kdtree/kdtree_flann.h>
#include <pcl/point_types.h>
#include <pcl/registration/icp.h>
#include <pcl/segmentation/extract_clusters.h>
#include <pcl/segmentation/sac_segmentation.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <vector>

// The one type for which PCL's library has an ICP.
using Point = pcl::PointXYZRGBA;
using Cloud = pcl::PointCloud<Point>;

#if !__has_include(<gpcl/swap.h>)
extern template void
pcl::IterativeClosestPoint<Point, Point>::computeTransformation(Cloud &, const Eigen::Matrix4f &);
#endif

namespace {

// 100 points on the ground, 0.1 apart, and 3 stray ones above it.
Cloud::Ptr makeScene() {
  Cloud::Ptr cloud(new Cloud);
  cloud->resize(103);
  for (int i = 0; i < 103; ++i) {
    const int row = i / 10, column = i % 10, height = std::max(i - 99, 0);
    (*cloud)[i].getVector3fMap() << 0.1f * column, 0.1f * row, 1.0f * height;
  }
  return cloud;
}

void buildTree(const Cloud::Ptr &scene) {
  pcl::KdTreeFLANN<Point> tree;
  tree.setEpsilon(0.25f);
  tree.setInputCloud(scene, pcl::IndicesPtr(new std::vector<int>{4, 5, 6}));
  std::printf("tree %zu %zu\n", tree.getInputCloud()->size(), tree.getIndices()->size());
}

void findClusters(const Cloud::Ptr &scene) {
  pcl::EuclideanClusterExtraction<Point> extraction;
  extraction.setInputCloud(scene);
  extraction.setClusterTolerance(0.15);
  extraction.setMinClusterSize(10);
  std::vector<pcl::PointIndices> clusters(1); // PCL appends
  extraction.extract(clusters);
  std::printf("clusters %zu %zu\n", clusters.size(),
              clusters[0].indices.size() + clusters.back().indices.size());
}

void fitModel(pcl::SACSegmentation<Point> &segmentation, const Cloud::Ptr &scene, int model_type) {
  segmentation.setInputCloud(scene);
  segmentation.setModelType(model_type);
  segmentation.setMethodType(pcl::SAC_RANSAC);
  segmentation.setDistanceThreshold(0.01);
  segmentation.setAxis({0, 0, 1});
  segmentation.setEpsAngle(0.1);
  pcl::PointIndices inliers;
  pcl::ModelCoefficients model;
  segmentation.segment(inliers, model);
  std::printf("plane %zu %.2f\n", inliers.indices.size(), std::abs(model.values.at(2)));
}

void findNormals(const Cloud::Ptr &scene) {
  pcl::NormalEstimation<Point, pcl::Normal> estimation;
  estimation.setInputCloud(scene);
  estimation.setRadiusSearch(0.15);
  estimation.setViewPoint(0, 0, 10);
  pcl::PointCloud<pcl::Normal> normals;
  estimation.compute(normals);
  const auto is_upright = [](const pcl::Normal &normal) { return normal.normal_z > 0.99f; };
  std::printf("normals %td\n", std::count_if(normals.begin(), normals.end(), is_upright));
}

void align(const Cloud::Ptr &scene) {
  pcl::IterativeClosestPoint<Point, Point> icp;
  icp.setInputSource(scene);
  icp.setInputTarget(scene);
  Cloud aligned;
  icp.align(aligned, Eigen::Affine3f(Eigen::Translation3f(0.02f, 0, 0)).matrix());
  std::printf("pose %.2f\n", std::abs(icp.getFinalTransformation()(0, 3)));
}

} // namespace

int main(int count,
         char ** /*words*/) { // NOLINT(bugprone-exception-escape): a crash fails the test
  const Cloud::Ptr scene = makeScene();
  const auto models = {pcl::SACMODEL_PLANE, pcl::SACMODEL_PERPENDICULAR_PLANE};
  if (count > 1) { // with any argument, the swapped node tries the gpcl:: class instead
#if __has_include(<gpcl/swap.h>)
    gpcl::SACSegmentation<Point> segmentation;
    for (const int model : models) {
      fitModel(segmentation, scene, model);
      std::printf("%s '%s' '%s'\n", gpcl_backend_name(segmentation.getLastBackend()),
                  segmentation.getLastFallback().c_str(), segmentation.getLastError().c_str());
    }
#endif
    return 0;
  }
  buildTree(scene);
  findClusters(scene);
  pcl::SACSegmentation<Point> segmentation;
  for (const int model : models)
    fitModel(segmentation, scene, model);
  findNormals(scene);
  align(scene);
}
