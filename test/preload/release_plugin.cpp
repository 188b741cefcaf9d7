// A plugin that uses each kind of gpcl class. releases_test.py loads two builds of it, under
// different names for the release, into one process. It is compiled with -fno-access-control.
#include <gpcl/compression/point_cloud_compression.h>
#include <gpcl/filters/chain.h>
#include <gpcl/filters/crop_box.h>
#include <gpcl/filters/voxel_grid.h>
#include <gpcl/search/octkd.h>

#include <pcl/search/impl/search.hpp>

#include <cstddef>
#include <cstdio>
#include <memory>
#include <sstream>
#include <tuple>

// A program may declare the classes of release 0.1 itself.
namespace gpcl {
class BackendControl;
class Chain;
class Codec;
struct Box;
template <typename PointT>
class VoxelGrid;
template <typename PointT>
class CropBox;
namespace search {
template <typename PointT>
class OctKD;
} // namespace search
} // namespace gpcl

namespace {

using Point = pcl::PointXYZ;
using Cloud = pcl::PointCloud<Point>;

// The layout of release 0.1, with 64-bit pointers and libstdc++. See gpcl/detail/release.h.
// clang-tidy runs without -fno-access-control.
#if defined(__LP64__) && _GLIBCXX_USE_CXX11_ABI && !defined(__clang_analyzer__)
template <typename PclFilter, typename... More>
struct ReleasedFilter : PclFilter, gpcl::BackendControl {
  std::tuple<const void *, More...> members;
};
using Tree = decltype(gpcl::search::OctKD<Point>::tree_)::element_type;

static_assert(sizeof(gpcl::BackendControl) == 80, "");
static_assert(offsetof(gpcl::BackendControl, report_.error) == 48, "");
static_assert(sizeof(gpcl::VoxelGrid<Point>) ==
                  sizeof(ReleasedFilter<pcl::VoxelGrid<Point>, gpcl_policy>),
              "");
static_assert(sizeof(gpcl::CropBox<Point>) == sizeof(ReleasedFilter<pcl::CropBox<Point>>), "");
static_assert(sizeof(gpcl::Box) == 272, "");
static_assert(sizeof(gpcl::Chain) == 128, "");
static_assert(sizeof(gpcl::Chain::Step) == 736 && offsetof(gpcl::Chain::Step, field) == 400, "");
static_assert(sizeof(gpcl::Codec) == 440, "");
static_assert(sizeof(gpcl::search::OctKD<Point>) - sizeof(pcl::search::Search<Point>) == 144, "");
static_assert(offsetof(Tree, context) == 8 && offsetof(Tree, octree) == 88, "");
#endif

// Eight points, in pairs that share a voxel of size 1.
Cloud::Ptr makeScan() {
  Cloud::Ptr cloud(new Cloud);
  for (int i = 0; i < 8; ++i)
    cloud->push_back({0.5f * i + 0.25f, 0, 0});
  return cloud;
}

std::size_t countOf(pcl::Filter<Point> &filter) {
  Cloud output;
  filter.setInputCloud(makeScan());
  filter.filter(output);
  return output.size();
}

bool isPoolWarm() {
  return gpcl_get_memory_use(gpcl::detail::Lease().workspace().context).allocations > 0;
}

void useEachClass() {
  const Cloud::Ptr scan = makeScan();
  Cloud direct, chained;
  const auto voxel = std::make_shared<gpcl::VoxelGrid<Point>>();
  voxel->setLeafSize(1, 1, 1);
  voxel->setInputCloud(scan);
  voxel->filter(direct);
  const bool has_warmed_pool = isPoolWarm();
  gpcl::CropBox<Point> crop;

  const auto chain = std::make_unique<gpcl::Chain>();
  gpcl::Chain(chain->passThrough("x", 0, 3).voxelGrid(1)).filter(*scan, chained);

  gpcl::PointCloudCompression<Point> codec(0.01);
  std::stringstream stream;
  Cloud::Ptr decoded;
  codec.encodePointCloud(scan, stream);
  codec.decodePointCloud(stream, decoded);

  gpcl::search::OctKD<Point> tree;
  tree.setInputCloud(scan);
  pcl::Indices found;
  std::vector<float> distances;
  static_cast<pcl::search::Search<Point> &>(tree).nearestKSearch({2.2f, 0, 0}, 1, found, distances);

  std::printf("%d %zu %zu %zu %zu %zu %d\n", has_warmed_pool, direct.size(), countOf(*voxel),
              countOf(crop), chained.size(), decoded->size(), found.at(0));
}

} // namespace

// Prints the state that the plugin finds, changes that state, and prints the classes' results.
int main() { // NOLINT(bugprone-exception-escape): a crash fails the test
  const bool has_default_cap = gpcl::detail::scratchCap() == gpcl::detail::kDefaultScratchCap;
  std::printf("%s cap, %s pool: ", has_default_cap ? "default" : "set",
              isPoolWarm() ? "warm" : "cold");
  gpcl::setScratchCap(1 << 24);
  useEachClass();
  return 0;
}
