// See gpcl/swap.h.
#pragma once
#pragma GCC system_header

#include <gpcl/swap.h>
#include <pcl/filters/filter.h>

#define applyFilter(parameter) GPCL_SWAP_DECLARE(parameter)
#include_next <pcl/filters/voxel_grid.h>
#undef applyFilter

#include <pcl/filters/impl/voxel_grid.hpp>
