#include "rivals.h"

#include <gpcl/filters/radius_outlier_removal.h>
#include <gpcl/filters/statistical_outlier_removal.h>

#include <pcl/filters/radius_outlier_removal.h>
#include <pcl/filters/statistical_outlier_removal.h>
#include <pcl/kdtree/kdtree_flann.h>
#include <pcl/point_types.h>

#ifdef GPCL_HAVE_NANOFLANN
#include <nanoflann.hpp>
#endif

namespace bench {
namespace {

using Cloud = pcl::PointCloud<pcl::PointXYZ>;

Cloud::Ptr toPcl(const Points &points) {
  Cloud::Ptr cloud(new Cloud);
  for (const Point &point : points)
    cloud->push_back({point.x, point.y, point.z});
  return cloud;
}

// The names are nanoflann's.
struct Dataset {
  std::size_t kdtree_get_point_count() const { return points.size(); }
  float kdtree_get_pt(std::size_t i, std::size_t axis) const {
    return axis == 0 ? points[i].x : axis == 1 ? points[i].y : points[i].z;
  }
  template <typename Box>
  bool kdtree_get_bbox(Box &) const {
    return false;
  }

  const Points &points;
};

// A new filter for each scan, and an output that is reused.
template <typename Filter, typename Configure>
Timing measureClass(const Cloud::ConstPtr &input, const Configure &configure) {
  Cloud output;
  return measure([&] {
    Filter filter;
    configure(filter);
    filter.setInputCloud(input);
    filter.filter(output);
    return output.size();
  });
}

template <template <typename> class Pcl, template <typename> class Gpcl, typename Configure>
void addClassRow(const std::string &name, const Cloud::ConstPtr &input,
                 const std::vector<gpcl_backend> &backends, const Configure &configure) {
  const Timing slow = measureClass<Pcl<pcl::PointXYZ>>(input, configure);
  Row row{name, number(slow.median)};
  for (const gpcl_backend backend : backends) {
    const Timing timing = measureClass<Gpcl<pcl::PointXYZ>>(input, [&](auto &filter) {
      configure(filter);
      filter.setBackend(backend);
    });
    requireSameCount(timing, slow);
    row.push_back(number(timing.median) + " (" + ratio(slow, timing) + ")");
  }
  printRow(row);
}

} // namespace

void timeClasses(const Points &points, const std::vector<gpcl_backend> &backends) {
  Row columns{"", "PCL"};
  for (const gpcl_backend backend : backends)
    columns.emplace_back(gpcl_backend_name(backend));
  printHeading("The classes, " + std::to_string(points.size()) + " points, microseconds", columns);
  const Cloud::ConstPtr input = toPcl(points);
  addClassRow<pcl::RadiusOutlierRemoval, gpcl::RadiusOutlierRemoval>(
      "RadiusOutlierRemoval, 0.5 m, 5", input, backends, [](auto &filter) {
        filter.setRadiusSearch(0.5);
        filter.setMinNeighborsInRadius(5);
      });
  addClassRow<pcl::StatisticalOutlierRemoval, gpcl::StatisticalOutlierRemoval>(
      "StatisticalOutlierRemoval, k 20", input, backends, [](auto &filter) {
        filter.setMeanK(20);
        filter.setStddevMulThresh(1);
      });
}

Call pclRadiusOutliers(const Points &points, double radius, int min_neighbours,
                       std::vector<int> &kept) {
  return [=, cloud = toPcl(points), &kept] {
    pcl::RadiusOutlierRemoval<pcl::PointXYZ> filter;
    filter.setInputCloud(cloud);
    filter.setRadiusSearch(radius);
    filter.setMinNeighborsInRadius(min_neighbours);
    filter.filter(kept);
    return kept.size();
  };
}

Call pclStatisticalOutliers(const Points &points, int k, double multiplier,
                            std::vector<int> &kept) {
  return [=, cloud = toPcl(points), &kept] {
    pcl::StatisticalOutlierRemoval<pcl::PointXYZ> filter;
    filter.setInputCloud(cloud);
    filter.setMeanK(k);
    filter.setStddevMulThresh(multiplier);
    filter.filter(kept);
    return kept.size();
  };
}

Call buildKdTreeFlann(const Points &points) {
  return [cloud = toPcl(points)] {
    pcl::KdTreeFLANN<pcl::PointXYZ> tree;
    tree.setInputCloud(cloud);
    return cloud->size();
  };
}

#ifdef GPCL_HAVE_NANOFLANN
Call nanoflannNearest(const Points &points, std::size_t k, std::vector<float> &squared_distances) {
  using Tree =
      nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<float, Dataset>, Dataset, 3>;
  squared_distances.resize(points.size() * k);
  const auto indices = std::make_shared<std::vector<std::uint32_t>>(points.size() * k);
  return [=, &points, &squared_distances] {
    const Dataset dataset{points};
    const Tree tree(3, dataset); // builds itself from version 1.4 on
    for (std::size_t i = 0; i < points.size(); ++i) {
      const float query[] = {points[i].x, points[i].y, points[i].z};
      tree.knnSearch(query, k, &(*indices)[i * k], &squared_distances[i * k]);
    }
    return squared_distances.size();
  };
}
#else
Call nanoflannNearest(const Points &, std::size_t, std::vector<float> &) {
  return {};
}
#endif

} // namespace bench
