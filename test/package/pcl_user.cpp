// Prints what examples/voxel_minimal.c does.
#include <gpcl/filters/voxel_grid.h>

#include <cstdio>

int main() { // NOLINT(bugprone-exception-escape): a crash fails the check, as it should
  const pcl::PointCloud<pcl::PointXYZ>::Ptr cloud(new pcl::PointCloud<pcl::PointXYZ>);
  for (const pcl::PointXYZ &point :
       {pcl::PointXYZ(0.1f, 0, 0), {0.3f, 0, 0}, {5.2f, 1, 0}, {5.4f, 1, 0}})
    cloud->push_back(point);

  gpcl::VoxelGrid<pcl::PointXYZ> voxel;
  voxel.setInputCloud(cloud);
  voxel.setLeafSize(1, 1, 1);
  voxel.filter(*cloud);

  for (const pcl::PointXYZ &point : *cloud)
    std::printf("%g %g %g\n", point.x, point.y, point.z);
  return voxel.getLastBackend() == GPCL_BACKEND_DEFAULT ? 1 : 0;
}
