// Pinned and device memory, which every back end takes where there is a CUDA device.
#include "support/backends.h"

namespace core_test {
namespace {

std::vector<Backend> one_cpu_and_the_gpus() {
  std::vector<Backend> backends = gpu_backends();
  backends.push_back(every_backend().front());
  return backends;
}

class CudaMemory : public OnBackend {
protected:
  void SetUp() override {
    if (!is_usable(GPCL_BACKEND_CUDA))
      GTEST_SKIP() << "no CUDA device";
    OnBackend::SetUp();
  }

  static void check_each(const std::vector<Operation> &operations, const Cloud &cloud,
                         const Request &request) {
    SCOPED_TRACE(std::string(memory_name(request.input)) + " to " + memory_name(request.output));
    for (const Operation &operation : operations)
      check(operation, cloud, request);
  }
};
GPCL_RUN_ON(cuda, CudaMemory, one_cpu_and_the_gpus());

Request on_device() {
  return in_memory(GPCL_MEMORY_DEVICE, GPCL_MEMORY_DEVICE);
}

Request counted_on_device() {
  Request request = on_device();
  request.device_count = true;
  return request;
}

Cloud indices_into_padded_rows() {
  Cloud cloud = scan(velodyne22(), 600).in_padded_rows(50, 3);
  cloud.indices = Random(1).permutation(cloud.count);
  cloud.indices->resize(700, 4);
  return cloud;
}

TEST_P(CudaMemory, AnyKindServesAsInputWithAnyKindAsOutput) {
  for (const gpcl_memory input : kEveryMemory)
    for (const gpcl_memory output : kEveryMemory)
      check_each(every_operation(), scan(xyzi16(), 2500), in_memory(input, output));
}

TEST_P(CudaMemory, HoldsAnyLayout) {
  const std::vector<Operation> operations = {voxel_grid(voxels(0.7)),
                                             chain({kPose, voxels(0.7, GPCL_POLICY_NEAREST)}),
                                             pass_through(limits_on("z", -1, 1))};
  for (const gpcl_memory memory : {GPCL_MEMORY_PINNED, GPCL_MEMORY_DEVICE})
    for (const Layout &layout : every_layout())
      check_each(operations, scan(layout, 601), in_memory(memory, memory));
}

TEST_P(CudaMemory, HoldsIndicesAndPaddedRows) {
  for (const gpcl_memory memory : {GPCL_MEMORY_PINNED, GPCL_MEMORY_DEVICE})
    check_each(every_operation(), indices_into_padded_rows(), in_memory(memory, memory));
}

TEST_P(CudaMemory, HoldsAnEmptyCloud) {
  check_each(every_operation(), cloud_at({}), on_device());
}

TEST_P(CudaMemory, HoldsALargeCloud) {
  for (const gpcl_memory memory : {GPCL_MEMORY_PINNED, GPCL_MEMORY_DEVICE})
    check_each({voxel_grid(voxels(0.2)), pass_through(limits_on("z", -1, 1))},
               scan(xyzi32(), kLarge), in_memory(memory, memory));
}

TEST_P(CudaMemory, IsLent) {
  for (const gpcl_memory memory : {GPCL_MEMORY_PINNED, GPCL_MEMORY_DEVICE}) {
    Request request = in_memory(GPCL_MEMORY_HOST, memory);
    request.lent = true;
    check_each(every_operation(), scan(velodyne22(), 700), request);
  }
}

TEST_P(CudaMemory, IsFilteredInPlace) {
  for (Request request :
       {in_memory(GPCL_MEMORY_PINNED, GPCL_MEMORY_PINNED), on_device(), counted_on_device()}) {
    request.in_place = true;
    check_each(every_filter(), scan(xyzi16(), 5000), request);
  }
}

TEST_P(CudaMemory, IsNotWrittenPastATooSmallCapacity) {
  const Cloud cloud = scan(xyzi16(), 2500);
  for (const Operation &operation : every_filter()) {
    const size_t need = attempt(operation, cloud).counts.at("points");
    for (Request request : {in_memory(GPCL_MEMORY_PINNED, GPCL_MEMORY_PINNED), on_device()})
      for (const bool in_place : {false, true}) {
        request.only = "points";
        request.in_place = in_place;
        request.capacity["points"] = need - 1;
        const Outcome got = attempt(operation, cloud, request);
        EXPECT_EQ(got.status, GPCL_ERROR_CAPACITY) << operation.name;
        EXPECT_EQ(got.counts.at("points"), need) << operation.name;
      }
  }
}

TEST_P(CudaMemory, HasItsIndicesCheckedBeforeUse) {
  Cloud cloud = scan(xyzi16(), 100);
  for (const int32_t bad : {100, -1, INT32_MAX}) {
    cloud.indices = {0, 1, bad, 2};
    for (const Request &request : {on_device(), counted_on_device()})
      for (const Operation &operation : every_filter()) {
        const Outcome got = attempt(operation, cloud, request);
        EXPECT_EQ(got.status, GPCL_ERROR_ARGUMENT) << operation.name;
        EXPECT_TRUE(mentions(got.error, "ind"));
      }
  }
}

TEST_P(CudaMemory, HasItsBucketsCheckedBeforeUse) {
  for (const int32_t bad : {3, -2, INT32_MAX}) {
    const Operation operation = mark_first([=](const Cloud &) { return Indices{0, bad, 1}; });
    EXPECT_EQ(attempt(operation, cloud_at({}), on_device()).status, GPCL_ERROR_ARGUMENT) << bad;
  }
}

TEST_P(CudaMemory, TakesTheCount) {
  Cloud with_stray = scan(normal48(), 700);
  with_stray.set_position(1, {1e30, -1e5, 1e5});
  for (const Cloud &cloud : {scan(xyzi16(), 2500), with_stray, indices_into_padded_rows(),
                             cloud_at({{kNan, 0, 0}}), cloud_at({})})
    check_each(every_filter(), cloud, counted_on_device());
}

TEST_P(CudaMemory, TakesTheCountOnlyWithEverythingOnTheDeviceAndRoomForAll) {
  const Operation operation = voxel_grid(voxels(100));
  const Cloud cloud = scan(xyzi16(), 100);
  Request request = counted_on_device();
  request.output = GPCL_MEMORY_HOST;
  EXPECT_EQ(attempt(operation, cloud, request).status, GPCL_ERROR_ARGUMENT);

  request = counted_on_device();
  request.capacity["points"] = 99;
  const Outcome got = attempt(operation, cloud, request);
  EXPECT_EQ(got.status, GPCL_ERROR_CAPACITY);
  EXPECT_EQ(got.counts.at("points"), 100U);
}

TEST_P(CudaMemory, NeedsNoAllocationOnceWarm) {
  const Context fresh = fresh_context();
  const Cloud cloud = scan(xyzi16(), 2500);
  uint64_t allocations[3];
  for (uint64_t &so_far : allocations) {
    for (const Request &request : {on_device(), counted_on_device()})
      EXPECT_EQ(run(fresh.get(), voxel_grid(voxels(0.2)), cloud, request).status, GPCL_OK);
    so_far = gpcl_get_memory_use(fresh.get()).allocations;
  }
  EXPECT_EQ(allocations[2], allocations[1]);
}

} // namespace
} // namespace core_test
