// The typed filters as libpcl_filters has them, for linking with -Bsymbolic-functions.
#include <pcl/point_types.h>

#include <pcl/filters/impl/crop_box.hpp>
#include <pcl/filters/impl/passthrough.hpp>
#include <pcl/filters/impl/voxel_grid.hpp>

template class pcl::CropBox<pcl::PointXYZI>;
template class pcl::PassThrough<pcl::PointXYZI>;
template class pcl::VoxelGrid<pcl::PointXYZI>;
