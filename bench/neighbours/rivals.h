// What gpcl is timed against, each on one thread.
#pragma once

#include "clouds.h"
#include "timing.h"

#include <gpcl/gpcl.h>

namespace bench {

// These fill `kept`, which must outlive the call.
Call pclRadiusOutliers(const Points &points, double radius, int min_neighbours,
                       std::vector<int> &kept);
Call pclStatisticalOutliers(const Points &points, int k, double multiplier, std::vector<int> &kept);

// Prints a table of gpcl's classes beside PCL's, as a node calls them: from cloud to cloud.
void timeClasses(const Points &points, const std::vector<gpcl_backend> &backends);

// Builds the k-d tree that PCL searches with.
Call buildKdTreeFlann(const Points &points);

// Builds a tree and finds the k nearest of every point. Empty in a build without nanoflann.
Call nanoflannNearest(const Points &points, std::size_t k, std::vector<float> &squared_distances);

} // namespace bench
