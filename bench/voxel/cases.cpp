#include "cases.h"

#include "baseline.h"
#include "filters.h"

#include <algorithm>

namespace bench {

bool hasGpu() {
  return isUsable(GPCL_BACKEND_CUDA);
}

Case::Case(gpcl_backend backend, gpcl_memory memory, const Points &points, std::size_t floats)
    : context_(openContext(backend)), input_(context_.get(), memory, points),
      room_(context_.get(), memory, points.size() * sizeof(Point)), cloud_(input_.cloud()),
      output_(room_.room(sizeof(Point))) {
  cloud_.field_count = floats;
}

std::size_t Case::run(const gpcl_box *box, float leaf) {
  gpcl_voxel_options voxel{};
  std::fill_n(voxel.grid.leaf, 3, leaf);
  gpcl_step steps[2] = {};
  steps[0].box = box;
  steps[1].voxel = &voxel;
  gpcl_outputs outputs{};
  outputs.points = &output_;
  gpcl_context *context = context_.get();
  require(context, box ? gpcl_run_chain(context, &cloud_, steps, 2, &outputs)
                       : gpcl_voxel_grid(context, &cloud_, &voxel, &outputs));
  return output_.count;
}

std::size_t Case::voxelGrid(float leaf) {
  return run(nullptr, leaf);
}

std::size_t Case::cropAndVoxelGrid(float leaf) {
  gpcl_box box{};
  std::copy_n(kBoxMin, 3, box.min);
  std::copy_n(kBoxMax, 3, box.max);
  return run(&box, leaf);
}

std::size_t Case::findBounds() {
  gpcl_grid_spec spec{};
  std::fill_n(spec.leaf, 3, 1);
  gpcl_grid grid;
  require(context_.get(), gpcl_find_grid(context_.get(), &cloud_, &spec, &grid, GPCL_MEMORY_HOST));
  return cloud_.count;
}

void Case::narrow(std::size_t first, std::size_t count) {
  cloud_.data = static_cast<const Point *>(input_.cloud().data) + first;
  cloud_.count = count;
}

#ifdef GPCL_HAVE_BASELINE

bool hasBaseline() {
  return hasGpu();
}

Call baselineOnDevice(const Points &points, float leaf) {
  const auto baseline = std::make_shared<Baseline>(&points[0].x, points.size());
  return [=] { return baseline->filterOnDevice(leaf); };
}

Call baselineHostToHost(const Points &points, float leaf) {
  const auto baseline = std::make_shared<Baseline>(&points[0].x, points.size());
  const auto centroids = std::make_shared<Points>(points.size());
  return
      [=, &points] { return baseline->filterHostToHost(&points[0].x, leaf, &(*centroids)[0].x); };
}

std::size_t freeDeviceBytes() {
  return hasGpu() ? Baseline::freeDeviceBytes() : 0;
}

#else

bool hasBaseline() {
  return false;
}
Call baselineOnDevice(const Points & /*points*/, float /*leaf*/) {
  return {};
}
Call baselineHostToHost(const Points & /*points*/, float /*leaf*/) {
  return {};
}
Call copiesAndOneLaunch(std::size_t /*sent_bytes*/, std::size_t /*returned_bytes*/) {
  return {};
}
Call gpuLoad() {
  return {};
}
std::size_t freeDeviceBytes() {
  return 0;
}

#endif

} // namespace bench
