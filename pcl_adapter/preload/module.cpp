// The preload library's C++ half: runs gpcl on the filter objects of the PCL that it is built for.
#include "call.h"

#include <gpcl/verify/crop_box.h>
#include <gpcl/verify/passthrough.h>
#include <gpcl/verify/radius_outlier_removal.h>
#include <gpcl/verify/statistical_outlier_removal.h>
#include <gpcl/verify/voxel_grid.h>

#include <algorithm>
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <typeinfo>
#include <utility>

namespace gpcl {
namespace detail {
namespace {

// As CloudOf, for the hooks whose output is indices.
template <typename PointT>
using IndicesOf = pcl::Indices;

template <typename PclFilter, typename Output>
void runGpcl(Workspace &workspace, PclFilter &filter, Output &output) {
  runSelection(workspace, filter, output);
}

template <typename PointT>
void runGpcl(Workspace &workspace, pcl::VoxelGrid<PointT> &filter, CloudOf<PointT> &output) {
  runVoxelGrid(workspace, filter, GPCL_POLICY_CENTROID, output);
}

inline void runGpcl(Workspace &workspace, pcl::CropBox<pcl::PCLPointCloud2> &filter,
                    pcl::PCLPointCloud2 &output) {
  if (typeid(filter) != typeid(pcl::CropBox<pcl::PCLPointCloud2>))
    throw std::runtime_error("a subclass may override the indices that PCL builds the cloud from");
  runSelection(workspace, filter, output);
}

template <typename Output>
void runGpcl(Workspace &workspace, pcl::StatisticalOutlierRemoval<pcl::PCLPointCloud2> &filter,
             Output &output) {
  if (typeid(filter) != typeid(pcl::StatisticalOutlierRemoval<pcl::PCLPointCloud2>))
    throw std::runtime_error("a subclass may override generateStatistics()");
  runSelection(workspace, filter, output);
}

template <typename PclFilter, typename Output>
void serve(Workspace &workspace, PclFilter &filter, Output &output, pcl_member *original) {
  verify::run(
      workspace, filter, output, [&](Output &to) { runGpcl(workspace, filter, to); },
      [&](Output &to) { original(&filter, &to); });
}

// Eigen allocates a typed cloud's points in one way under AVX and in another without, and to free
// them the wrong way corrupts the heap. Which way PCL uses depends on the program, whose templates
// may displace PCL's. So only PCL's code grows the caller's cloud, and only this module's its own.
template <typename PointT>
void deliver(const pcl::PointCloud<PointT> &result, pcl::PointCloud<PointT> &output,
             pcl::Indices &scratch) {
  if (result.size() > output.points.capacity()) {
    // It makes room for every point, and copies a dense cloud whole.
    pcl::removeNaNFromPointCloud(result, output, scratch);
    if (result.is_dense)
      return;
  }
  output = result;
}

template <typename PclFilter, typename PointT>
void serve(Workspace &workspace, PclFilter &filter, pcl::PointCloud<PointT> &output,
           pcl_member *original) {
  using Access = FilterAccess<PointT>;
  const std::size_t most = std::max(Access::input(filter)->size(), Access::indices(filter)->size());
  if (output.points.capacity() >= most && !verify::activeModule())
    return runGpcl(workspace, filter, output); // no result can make it grow
  using Own = pcl::PointCloud<PointT>;
  constexpr std::size_t kMostKeptBytes = std::size_t{64} << 20; // two million 32-byte points
  std::unique_ptr<Own> result = Shelf<Own>::take();
  if (!result)
    result = std::make_unique<Own>();
  result->clear();
  const auto run_pcl = [&](Own &to) {
    to.points.reserve(most);
    original(&filter, &to);
  };
  verify::run(
      workspace, filter, *result, [&](Own &to) { runGpcl(workspace, filter, to); }, run_pcl);
  deliver(*result, output, workspace.indices);
  if (result->points.capacity() * sizeof(PointT) <= kMostKeptBytes)
    Shelf<Own>::put(std::move(result));
}

using Work = void(Workspace &, const preload_call &);

template <template <typename> class PclFilter, typename PointT, typename Output>
void work(Workspace &workspace, const preload_call &call) {
  auto &filter = *static_cast<PclFilter<PointT> *>(call.filter);
  if (!FilterAccess<PointT>::input(filter) || !FilterAccess<PointT>::indices(filter))
    throw std::runtime_error("applyFilter() was called without filter()");
  serve(workspace, filter, *static_cast<Output *>(call.output), call.original);
}

bool handle(preload_call &call, Work *run) {
  if (verify::isRunningPcl())
    return false;
  Report report;
  const bool done =
      attempt(GPCL_BACKEND_DEFAULT, report, [&](Workspace &workspace) { run(workspace, call); });
  std::snprintf(call.outcome, sizeof call.outcome, "%s",
                done ? gpcl_backend_name(report.backend) : report.error.c_str());
  return done;
}

} // namespace

#define GPCL_HOOK(name, Filter, PointT, Output, is_inline)                                         \
  extern "C" bool gpcl##name(preload_call *call) {                                                 \
    return handle(*call, work<pcl::Filter, pcl::PointT, Output##Of<pcl::PointT>>);                 \
  }
#define GPCL_WATCH(name)
#include "hook_list.h"

} // namespace detail
} // namespace gpcl
