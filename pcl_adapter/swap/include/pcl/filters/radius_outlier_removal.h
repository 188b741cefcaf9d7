// See gpcl/swap.h.
#pragma once
#pragma GCC system_header

#include <gpcl/swap.h>
#include <pcl/filters/filter_indices.h>

#define applyFilter(parameter) GPCL_SWAP_DECLARE(parameter)
#include_next <pcl/filters/radius_outlier_removal.h>
#undef applyFilter

#include <pcl/filters/impl/radius_outlier_removal.hpp>
