// Under the swap, PCL's header includes gpcl's mappings, so it must not be reached from them first.
#pragma once
#pragma GCC system_header

#include <pcl/filters/statistical_outlier_removal.h>

#include_next <gpcl/filters/statistical_outlier_removal.h>
