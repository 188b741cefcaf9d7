// What gpcl is timed against, each on one thread.
#pragma once

#include "clouds.h"
#include "timing.h"

namespace bench {

// These fill `kept`, which must outlive the call.
Call pclRadiusOutliers(const Points &points, double radius, int min_neighbours,
                       std::vector<int> &kept);
Call pclStatisticalOutliers(const Points &points, int k, double multiplier, std::vector<int> &kept);

// Builds the k-d tree that PCL searches with.
Call buildKdTreeFlann(const Points &points);

// Builds a tree and finds the k nearest of every point. Empty in a build without nanoflann.
Call nanoflannNearest(const Points &points, std::size_t k, std::vector<float> &squared_distances);

} // namespace bench
