#include "cases.h"

#include "baseline.h"
#include "filters.h"

#include <algorithm>
#include <stdexcept>

namespace bench {

bool hasGpu() {
  gpcl_device_info info;
  return gpcl_describe_device(GPCL_BACKEND_CUDA, 0, &info) && info.usable;
}

Case::Case(gpcl_backend backend, gpcl_memory memory, const Points &points, std::size_t floats) {
  gpcl_context_options options{};
  options.backend = backend;
  context_ = gpcl_context_create(&options);
  const std::size_t bytes = points.size() * sizeof(Point);
  output_.memory = memory;
  output_.capacity = points.size();
  check(gpcl_allocate(context_, memory, bytes, &input_));
  check(gpcl_allocate(context_, memory, bytes, &output_.data));
  check(gpcl_copy(context_, input_, memory, points.data(), GPCL_MEMORY_HOST, bytes));
  cloud_ = gpcl_float_cloud(static_cast<const float *>(input_), points.size(), 4);
  cloud_.field_count = floats;
  cloud_.memory = memory;
}

Case::~Case() {
  gpcl_free(context_, output_.memory, input_);
  gpcl_free(context_, output_.memory, output_.data);
  gpcl_context_destroy(context_);
}

void Case::check(gpcl_status status) const {
  if (status != GPCL_OK)
    throw std::runtime_error(gpcl_last_error(context_));
}

std::size_t Case::run(const gpcl_box *box, float leaf) {
  gpcl_voxel_options voxel{};
  std::fill_n(voxel.grid.leaf, 3, leaf);
  gpcl_step steps[2] = {};
  steps[0].box = box;
  steps[1].voxel = &voxel;
  gpcl_outputs outputs{};
  outputs.points = &output_;
  check(box ? gpcl_run_chain(context_, &cloud_, steps, 2, &outputs)
            : gpcl_voxel_grid(context_, &cloud_, &voxel, &outputs));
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

void Case::narrow(std::size_t first, std::size_t count) {
  cloud_.data = static_cast<const Point *>(input_) + first;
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
