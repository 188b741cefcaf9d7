// gpcl::Chain for pcl::PointCloud<PointT> and pcl::PCLPointCloud2.
#pragma once

#include <gpcl/chain.h>
#include <gpcl/detail/typed_layout.h>

#include <pcl/PCLPointCloud2.h>
