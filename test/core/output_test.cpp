// Every operation with every way of taking its results.
#include "support/backends.h"

namespace core_test {
namespace {

using AnyOutput = OnBackend;
GPCL_RUN_ON_EVERY_BACKEND(AnyOutput);

TEST_P(AnyOutput, MayBeAskedForAlone) {
  const Cloud cloud = scan(xyzi16(), 700);
  for (const Operation &operation : every_operation()) {
    const Outcome all = attempt(operation, cloud);
    ASSERT_EQ(all.status, GPCL_OK) << all.error;
    for (const auto &array : all.arrays)
      EXPECT_TRUE(has_same_bits(attempt(operation, cloud, only(array.first)), all))
          << operation.name;
  }
}

TEST_P(AnyOutput, MayBeLent) {
  for (const size_t count : {700, 0})
    for (const Operation &operation : every_operation())
      check(operation, scan(velodyne22(), count), lent());
}

TEST_P(AnyOutput, MayHaveExactlyTheCapacityNeeded) {
  const Cloud cloud = scan(velodyne22(), 700);
  for (const Operation &operation : every_operation()) {
    Request request;
    request.capacity = attempt(operation, cloud).counts;
    check(operation, cloud, request);
  }
}

TEST_P(AnyOutput, ReportsTheNeedWhenOneElementShort) {
  const Cloud cloud = scan(xyzi16(), 700);
  for (const Operation &operation : every_operation())
    for (const auto &[name, need] : attempt(operation, cloud).counts) {
      if (name == "grid")
        continue;
      SCOPED_TRACE(operation.name + ": " + name);
      // In place, so that a result delivered before the failure would show in the input.
      Request request = in_place();
      request.capacity[name] = need - 1;
      const Outcome got = attempt(operation, cloud, request);
      EXPECT_EQ(got.status, GPCL_ERROR_CAPACITY);
      EXPECT_EQ(got.counts.at(name), need);
      EXPECT_TRUE(mentions(got.error, name));
    }
}

TEST_P(AnyOutput, MayOverwriteTheInput) {
  Cloud reordered = scan(velodyne22(), 700);
  reordered.indices = Random(1).permutation(700);
  for (const Cloud &cloud :
       {scan(xyzi16(), 2500), scan(xyzi32(), 700).in_padded_rows(70, 8), reordered})
    for (const Operation &operation : every_filter())
      check(operation, cloud, in_place());
}

TEST_P(AnyOutput, MayOverwriteALargeInput) {
  const Cloud cloud = scan(xyzi16(), kLarge);
  Request request = in_place();
  request.only = "points";
  for (const Operation &operation : {crop_box(box_between({-7, -7, -2}, {7, 7, 2})),
                                     chain({kPose, voxels(0.05, GPCL_POLICY_FIRST)})})
    EXPECT_TRUE(has_same_bits(attempt(operation, cloud, request),
                              attempt(operation, cloud, only("points"))));
}

TEST_P(AnyOutput, MayBeTheNextCallsInputWhenLent) {
  const bool has_cuda = is_usable(GPCL_BACKEND_CUDA);
  for (const gpcl_memory memory : kEveryMemory) {
    if (memory != GPCL_MEMORY_HOST && !has_cuda)
      continue;
    SCOPED_TRACE(memory_name(memory));
    const Context fresh = fresh_context();
    Cloud cloud = scan(velodyne22(), 3000);
    const Cloud original = cloud;
    gpcl_cloud view = original.view();
    // Each step reorders or moves points, and the later ones need more scratch than the first.
    for (const Step &step : std::vector<Step>{limits_on("z", -1, 2), voxels(0.01), kPose,
                                              voxels(0.5, GPCL_POLICY_UNIFORM), voxels(2)}) {
      gpcl_array points{};
      points.memory = memory;
      gpcl_outputs outputs{};
      outputs.points = &points;
      ASSERT_EQ(gpcl_run_chain(fresh.get(), &view, &step.step, 1, &outputs), GPCL_OK)
          << gpcl_last_error(fresh.get());
      cloud = Cloud(cloud.layout, attempt(chain({step}), cloud).arrays.at("points"));
      ASSERT_TRUE(read_memory(points.data, memory, points.count * view.stride) == cloud.bytes);
      view.data = points.data;
      view.count = points.count;
      view.memory = memory;
    }
  }
}

struct Container {
  static void *provide(void *owner, size_t count) {
    auto *self = static_cast<Container *>(owner);
    self->requests.push_back(count);
    self->bytes.resize(count * self->stride);
    return self->declines ? nullptr : self->bytes.data();
  }

  size_t stride;
  bool declines;
  Bytes bytes;
  std::vector<size_t> requests;
};

TEST_P(AnyOutput, GoesToTheMemoryThatItsOwnerProvides) {
  const Cloud cloud = scan(velodyne22(), 3000);
  const gpcl_cloud view = cloud.view();
  for (const Step &step :
       std::vector<Step>{limits_on("z", -1, 2), kPose, voxels(0.5), voxels(0.5, GPCL_POLICY_FIRST)})
    for (const bool declines : {false, true}) {
      const Bytes expected = attempt(chain({step}), cloud).arrays.at("points");
      Container container{view.stride, declines, {}, {}};
      gpcl_array points{};
      points.provide = Container::provide;
      points.owner = &container;
      gpcl_outputs outputs{};
      outputs.points = &points;
      ASSERT_EQ(gpcl_run_chain(context(), &view, &step.step, 1, &outputs), GPCL_OK);
      EXPECT_EQ(container.requests, std::vector<size_t>{expected.size() / view.stride});
      EXPECT_EQ(points.data == container.bytes.data(), !declines);
      EXPECT_TRUE(read_memory(points.data, points.memory, points.count * view.stride) == expected);
    }
}

TEST_P(AnyOutput, MayBeTheNextCallsIndicesWhenLent) {
  const Cloud cloud = scan(xyzi16(), 3000);
  const gpcl_limits limits = limits_on("z", -1, 1);
  const gpcl_voxel_options options = voxels(0.5, GPCL_POLICY_UNIFORM);
  const Indices expected = check(chain({limits, options}), cloud).get<int32_t>("indices");

  gpcl_cloud view = cloud.view();
  gpcl_array indices{};
  gpcl_outputs outputs{};
  outputs.indices = &indices;
  ASSERT_EQ(gpcl_pass_through(context(), &view, &limits, &outputs), GPCL_OK);
  view.indices = static_cast<const int32_t *>(indices.data);
  view.index_count = indices.count;
  ASSERT_EQ(gpcl_voxel_grid(context(), &view, &options, &outputs), GPCL_OK);
  const auto *got = static_cast<const int32_t *>(indices.data);
  EXPECT_EQ(Indices(got, got + indices.count), expected);
}

} // namespace
} // namespace core_test
