// Saves what PCL's own filters make of the scans in data/. Uses no gpcl code.
// regression_test.cpp gives the command the same settings.
#define PCL_NO_PRECOMPILE
#include <pcl/filters/crop_box.h>
#include <pcl/filters/passthrough.h>
#include <pcl/filters/voxel_grid.h>
#include <pcl/io/pcd_io.h>
#include <pcl/point_types.h>

#include <iostream>

struct EIGEN_ALIGN16 ColoredPoint {
  PCL_ADD_POINT4D
  PCL_ADD_NORMAL4D
  PCL_ADD_RGB
  std::uint32_t label;
};

// clang-format off
POINT_CLOUD_REGISTER_POINT_STRUCT(ColoredPoint,
  (float, x, x)(float, y, y)(float, z, z)(float, rgb, rgb)
  (float, normal_x, normal_x)(float, normal_y, normal_y)(float, normal_z, normal_z)
  (std::uint32_t, label, label))
// clang-format on

namespace {

template <typename Cloud>
pcl::shared_ptr<Cloud> load(const std::string &scan) {
  auto cloud = pcl::make_shared<Cloud>();
  if (pcl::io::loadPCDFile("data/" + scan + ".pcd", *cloud) < 0)
    throw std::runtime_error("cannot read " + scan);
  return cloud;
}

void save(const std::string &name, const pcl::PCLPointCloud2 &cloud) {
  if (pcl::PCDWriter().writeBinaryCompressed("data/pcl/" + name + ".pcd", cloud) < 0)
    throw std::runtime_error("cannot write " + name);
}

template <typename Point>
typename pcl::PointCloud<Point>::Ptr run(pcl::Filter<Point> &filter) {
  auto cloud = pcl::make_shared<pcl::PointCloud<Point>>();
  filter.filter(*cloud);
  return cloud;
}

template <typename Point>
void save(const std::string &name, pcl::Filter<Point> &filter) {
  pcl::PCLPointCloud2 blob;
  pcl::toPCLPointCloud2(*run(filter), blob);
  save(name, blob);
}

void filter_driver_scan() {
  // No PCL voxel filter averages these mixed fields, so only x, y and z are a reference.
  pcl::VoxelGrid<pcl::PointXYZ> voxel;
  voxel.setInputCloud(load<pcl::PointCloud<pcl::PointXYZ>>("driver"));
  voxel.setLeafSize(0.5f, 0.5f, 0.5f);
  save("driver_voxel", voxel);

  pcl::CropBox<pcl::PCLPointCloud2> crop;
  crop.setInputCloud(load<pcl::PCLPointCloud2>("driver"));
  crop.setMin({-12, -6, -2, 1});
  crop.setMax({9, 8, 1, 1});
  crop.setTranslation({2, -1, 0.25f});
  crop.setRotation({0.05f, -0.02f, 0.6f});
  pcl::PCLPointCloud2 cropped;
  crop.filter(cropped);
  save("driver_crop", cropped);
}

void filter_organized_scan() {
  const auto scan = load<pcl::PointCloud<pcl::PointXYZI>>("organized");
  pcl::VoxelGrid<pcl::PointXYZI> voxel;
  voxel.setInputCloud(scan);
  voxel.setLeafSize(1, 1, 0.4f);
  voxel.setMinimumPointsNumberPerVoxel(2);
  voxel.setFilterFieldName("z");
  voxel.setFilterLimits(-1.7, 3);
  save("organized_voxel", voxel);

  Eigen::Affine3f transform = Eigen::Affine3f::Identity();
  transform.affine() << 0.8f, -0.6f, 0, 1, 0.6f, 0.8f, 0, -2, 0, 0, 1, 0.5f;
  pcl::CropBox<pcl::PointXYZI> crop;
  crop.setInputCloud(scan);
  crop.setMin({-15, -10, -3, 1});
  crop.setMax({15, 10, 1, 1});
  crop.setTransform(transform);
  crop.setNegative(true);
  save("organized_crop", crop);
}

void chain_organized_scan() {
  pcl::CropBox<pcl::PointXYZI> crop;
  crop.setInputCloud(load<pcl::PointCloud<pcl::PointXYZI>>("organized"));
  crop.setMin({-25, -25, -2, 1});
  crop.setMax({25, 25, 4, 1});
  pcl::PassThrough<pcl::PointXYZI> pass;
  pass.setInputCloud(run(crop));
  pass.setFilterFieldName("intensity");
  pass.setFilterLimits(0.15f, 0.6f);
  pcl::VoxelGrid<pcl::PointXYZI> voxel;
  voxel.setInputCloud(run(pass));
  voxel.setLeafSize(0.7f, 0.7f, 0.7f);
  save("organized_chain", voxel);
}

void filter_colored_scan() {
  const auto scan = load<pcl::PointCloud<ColoredPoint>>("colored");
  pcl::VoxelGrid<ColoredPoint> voxel;
  voxel.setInputCloud(scan);
  voxel.setLeafSize(1, 1, 1);
  save("colored_voxel", voxel);

  pcl::CropBox<ColoredPoint> crop;
  crop.setInputCloud(scan);
  crop.setMin({0, -8, -1.7f, 1});
  crop.setMax({30, 8, 2, 1});
  save("colored_crop", crop);
}

} // namespace

int main() {
  try {
    filter_driver_scan();
    filter_organized_scan();
    chain_organized_scan();
    filter_colored_scan();
  } catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
