#include "kdtree_flann.h"

#include <pcl/kdtree/kdtree_flann.h>
#include <pcl/point_types.h>

namespace bench {

Call buildKdTreeFlann(const Points &points) {
  const pcl::PointCloud<pcl::PointXYZ>::Ptr cloud(new pcl::PointCloud<pcl::PointXYZ>);
  for (const Point &point : points)
    cloud->push_back({point.x, point.y, point.z});
  return [cloud] {
    pcl::KdTreeFLANN<pcl::PointXYZ> tree;
    tree.setInputCloud(cloud);
    return cloud->size();
  };
}

} // namespace bench
