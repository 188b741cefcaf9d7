// Clouds and arrays that stay with a back end between calls.
#include "support/faults.h"

#include <deque>

namespace core_test {
namespace {

using Buffers = OnBackend;
GPCL_RUN_ON_EVERY_BACKEND(Buffers);

constexpr gpcl_memory kHost = GPCL_MEMORY_HOST, kBuffer = GPCL_MEMORY_BUFFER;

// An output that grows as needed.
class Output {
public:
  explicit Output(gpcl_context *context, gpcl_memory memory = kBuffer)
      : context_(context), buffer_(gpcl_buffer_create(context), gpcl_buffer_destroy),
        array(make_array(memory == kBuffer ? buffer_.get() : nullptr, 0, memory)) {}

  gpcl_buffer *buffer() const { return buffer_.get(); }
  Bytes read(size_t element_size) const {
    return read_memory(array.data, array.memory, array.count * element_size, context_);
  }

private:
  gpcl_context *context_;
  std::unique_ptr<gpcl_buffer, decltype(&gpcl_buffer_destroy)> buffer_;

public:
  gpcl_array array;
};

gpcl_status run_step(gpcl_context *context, const gpcl_cloud &cloud, const Step &step,
                     gpcl_array *points) {
  gpcl_outputs outputs{};
  outputs.points = points;
  return gpcl_run_chain(context, &cloud, &step.step, 1, &outputs);
}

// Each step reads and writes the one buffer.
std::vector<Step> several_steps() {
  return {voxels(0.05), limits_on("z", -1, 2), kPose, voxels(0.5, GPCL_POLICY_UNIFORM), voxels(2)};
}

void filter_in_one_buffer(gpcl_context *context, const Cloud &cloud, Output &points) {
  gpcl_cloud view = cloud.view();
  for (const Step &step : several_steps()) {
    EXPECT_EQ(run_step(context, view, step, &points.array), GPCL_OK) << gpcl_last_error(context);
    view = gpcl_result_cloud(&view, &points.array);
  }
}

TEST_P(Buffers, MayBeAnyInputOrOutput) {
  Cloud reordered = scan(velodyne22(), 700);
  reordered.indices = Random(1).permutation(700);
  for (const Cloud &cloud : {scan(xyzi16(), 2500), scan(xyzi32(), 700).in_padded_rows(70, 8),
                             reordered, scan(xyzi16(), 0)})
    for (const Operation &operation : every_operation())
      for (const Request &request :
           {in_memory(kBuffer, kBuffer), in_memory(kBuffer, kHost), in_memory(kHost, kBuffer)})
        check(operation, cloud, request);
}

TEST_P(Buffers, MixWithDeviceMemory) {
  if (!is_usable(GPCL_BACKEND_CUDA))
    GTEST_SKIP() << "device memory needs CUDA";
  const Cloud cloud = scan(velodyne22(), 700);
  for (const Operation &operation : every_operation()) {
    check(operation, cloud, in_memory(kBuffer, GPCL_MEMORY_DEVICE));
    check(operation, cloud, in_memory(GPCL_MEMORY_DEVICE, kBuffer));
  }
  const Buffer from(GPCL_MEMORY_DEVICE, cloud.bytes),
      to(GPCL_MEMORY_DEVICE, Bytes(cloud.bytes.size()));
  const Output between(context());
  const size_t size = cloud.bytes.size();
  ASSERT_EQ(gpcl_copy(context(), between.buffer(), kBuffer, from.data(), GPCL_MEMORY_DEVICE, size),
            GPCL_OK);
  ASSERT_EQ(gpcl_copy(context(), to.data(), GPCL_MEMORY_DEVICE, between.buffer(), kBuffer, size),
            GPCL_OK);
  EXPECT_TRUE(to.read() == cloud.bytes);
}

TEST_P(Buffers, CarryACloudFromCallToCallAndAllocateNothingOnceWarm) {
  const Cloud cloud = scan(velodyne22(), 3000);
  const Context fresh = fresh_context();
  Output points(fresh.get());
  for (int round = 0; round < 2; round++)
    filter_in_one_buffer(fresh.get(), cloud, points);
  const long blocks = gpcl_test_live_blocks();
  filter_in_one_buffer(fresh.get(), cloud, points);
  EXPECT_EQ(gpcl_test_live_blocks(), blocks);
  gpcl_trim(fresh.get());
  EXPECT_EQ(gpcl_buffer_backend(points.buffer()), backend());
  EXPECT_TRUE(points.read(cloud.layout.stride) ==
              attempt(chain(several_steps()), cloud, only("points")).arrays.at("points"));
}

TEST_P(Buffers, KeepMemoryForTheResultNotForTheInput) {
  const Cloud cloud = scan(xyzi16(), 50000);
  const Context fresh = fresh_context();
  Output points(fresh.get());
  ASSERT_EQ(run_step(fresh.get(), cloud.view(), voxels(100), &points.array), GPCL_OK);
  const size_t for_one_result = gpcl_buffer_memory_use(points.buffer());
  EXPECT_GE(for_one_result, gpcl_buffer_size(points.buffer()));
  EXPECT_LT(for_one_result, cloud.bytes.size() / 10);
  ASSERT_EQ(run_step(fresh.get(), cloud.view(), voxels(100), &points.array), GPCL_OK);
  gpcl_trim(fresh.get());
  EXPECT_EQ(gpcl_buffer_memory_use(points.buffer()), for_one_result);
}

// A map may keep each of its keyframes in one.
TEST_P(Buffers, MayNumberInTheThousands) {
  const Context fresh = fresh_context();
  std::deque<Buffer> keyframes;
  for (int32_t i = 0; i < 2100; i++)
    keyframes.emplace_back(kBuffer, to_bytes(Indices{i}), 0, fresh.get());
  Output points(fresh.get());
  EXPECT_EQ(run_step(fresh.get(), scan(xyzi16(), 700).view(), voxels(1), &points.array), GPCL_OK);
  EXPECT_EQ(keyframes.back().read(), to_bytes(Indices{2099}));
}

TEST_P(Buffers, KeepTheirContentsWhenACallFails) {
  const Cloud cloud = scan(xyzi16(), 700);
  Output points(context());
  ASSERT_EQ(run_step(context(), cloud.view(), voxels(2), &points.array), GPCL_OK);
  const Bytes before = points.read(cloud.layout.stride);
  gpcl_array limited = make_array(points.buffer(), points.array.count, kBuffer);
  EXPECT_EQ(run_step(context(), cloud.view(), voxels(0.1), &limited), GPCL_ERROR_CAPACITY);
  EXPECT_EQ(gpcl_buffer_size(points.buffer()), before.size());
  EXPECT_TRUE(points.read(cloud.layout.stride) == before);
}

TEST_P(Buffers, FollowTheContextToAnotherBackEnd) {
  const Cloud cloud = scan(xyzi16(), 3000);
  const Context fresh = fresh_context();
  Output points(fresh.get());
  gpcl_cloud view = cloud.view();
  bool on_cpu = false;
  for (const Step &step : several_steps()) {
    ASSERT_EQ(gpcl_set_backend(fresh.get(), on_cpu ? GPCL_BACKEND_CPU : backend()), GPCL_OK);
    ASSERT_EQ(run_step(fresh.get(), view, step, &points.array), GPCL_OK);
    view = gpcl_result_cloud(&view, &points.array);
    on_cpu = !on_cpu;
  }
  EXPECT_TRUE(points.read(view.stride) ==
              attempt(chain(several_steps()), cloud, only("points")).arrays.at("points"));
}

TEST_P(Buffers, AreCopiedWholeOrInPart) {
  const Bytes bytes = scan(xyzi16(), 100).bytes;
  const Buffer original(kBuffer, bytes, 0, context());
  const Output copy(context());
  ASSERT_EQ(gpcl_copy(context(), copy.buffer(), kBuffer, original.data(), kBuffer, 40), GPCL_OK);
  EXPECT_EQ(gpcl_buffer_size(copy.buffer()), 40U);
  EXPECT_EQ(read_memory(copy.buffer(), kBuffer, 40, context()),
            Bytes(bytes.begin(), bytes.begin() + 40));
  ASSERT_EQ(gpcl_copy(context(), copy.buffer(), kBuffer, nullptr, kHost, 0), GPCL_OK);
  EXPECT_EQ(gpcl_buffer_size(copy.buffer()), 0U);
}

// The results of the calls that every_operation() leaves out, with all arrays in one kind of
// memory.
std::vector<Bytes> search_sample_and_compress(gpcl_context *context, gpcl_memory memory) {
  const Cloud cloud = finite_scan(xyzi16(), 600);
  const Buffer points(memory, cloud.bytes, 0, context);
  const Buffer sizes(memory, to_bytes(Indices{250, 350}), 0, context);
  gpcl_cloud view = cloud.view();
  view.data = points.data();
  view.memory = memory;
  Output output(context, memory);
  std::vector<Bytes> results;
  const auto record = [&](gpcl_status status, size_t element_size) {
    EXPECT_EQ(status, GPCL_OK) << gpcl_last_error(context);
    EXPECT_GT(output.array.count, 0U);
    results.push_back(output.read(element_size));
  };

  gpcl_index *index = nullptr;
  EXPECT_EQ(gpcl_index_build(context, &view, &index), GPCL_OK);
  const gpcl_neighbours found = {&output.array, nullptr, nullptr, nullptr};
  const gpcl_radius_options radius = {0.5, false, 0};
  record(gpcl_nearest_search(context, index, &view, 3, &found), 4);
  record(gpcl_radius_search(context, index, &view, &radius, &found), 4);
  gpcl_index_destroy(index);

  gpcl_octree *octree = nullptr;
  EXPECT_EQ(gpcl_octree_build(context, &view, nullptr, &octree), GPCL_OK);
  record(gpcl_octree_means(context, octree, &view, &view.fields[3], &output.array), 4);
  record(gpcl_octree_locate(context, octree, &view, &output.array, nullptr), 4);
  gpcl_octree_destroy(octree);

  gpcl_outputs outputs{};
  outputs.points = &output.array;
  const gpcl_radius_outlier_options outliers = {0.5, 2, false, false};
  record(gpcl_remove_radius_outliers(context, &view, &outliers, &outputs), view.stride);

  const gpcl_batch batch = {view.data, view.count, 4, 2, static_cast<const int32_t *>(sizes.data()),
                            memory};
  const gpcl_ball_options ball = {0.5, 4, {}};
  record(gpcl_ball_query(context, &batch, &batch, &ball, &output.array, nullptr), 4);
  const Buffer slots(memory, results.back(), 0, context);
  const gpcl_batch indices = {slots.data(), view.count, 4, 2, batch.sizes, memory};
  const gpcl_group_options group = {GPCL_POINTS_FIRST, {}};
  record(gpcl_group_features(context, &batch, &indices, &group, &output.array), 4);

  gpcl_encode_options encode{};
  encode.step = 0.01;
  gpcl_array frame{};
  EXPECT_EQ(gpcl_encode(context, &view, &encode, &frame, nullptr), GPCL_OK);
  record(gpcl_decode(context, frame.data, frame.count, nullptr, &output.array), view.stride);
  return results;
}

TEST_P(Buffers, ServeSearchesOctreesPointNetAndTheCodec) {
  EXPECT_TRUE(search_sample_and_compress(context(), kBuffer) ==
              search_sample_and_compress(context(), kHost));
}

TEST_P(Buffers, RefuseAnIndexOutOfRange) {
  Cloud cloud = scan(xyzi16(), 10);
  cloud.indices = Indices{3, 10};
  const Outcome got = attempt(voxel_grid(voxels(1)), cloud, in_memory(kBuffer, kBuffer));
  EXPECT_EQ(got.status, GPCL_ERROR_ARGUMENT);
  EXPECT_TRUE(mentions(got.error, "index 10"));
}

TEST_P(Buffers, MayOutliveTheirContext) {
  const long blocks = gpcl_test_live_blocks();
  Context fresh = fresh_context();
  Output first(fresh.get()), second(fresh.get());
  ASSERT_EQ(run_step(fresh.get(), scan(xyzi16(), 700).view(), voxels(1), &first.array), GPCL_OK);
  fresh.reset();
  EXPECT_EQ(gpcl_buffer_size(first.buffer()), 0U);
  EXPECT_EQ(gpcl_test_live_blocks(), blocks);
}

TEST(Buffer, MisuseIsRefusedWithItsCause) {
  const Context owner = make_context(GPCL_BACKEND_CPU), stranger = make_context(GPCL_BACKEND_CPU);
  gpcl_context *context = owner.get();
  const auto expect_refusal = [&](gpcl_status status, const char *cause) {
    EXPECT_EQ(status, GPCL_ERROR_ARGUMENT) << cause;
    EXPECT_TRUE(mentions(gpcl_last_error(context), cause));
  };
  const Cloud cloud = scan(xyzi16(), 10);
  const Buffer input(kBuffer, cloud.bytes, 0, context);
  Output output(context), foreign(stranger.get());
  gpcl_cloud view = cloud.view();
  expect_refusal(run_step(context, view, voxels(1), &foreign.array),
                 "no gpcl_buffer of this context");
  view.memory = kBuffer;
  expect_refusal(run_step(context, view, voxels(1), &output.array),
                 "the cloud has GPCL_MEMORY_BUFFER");
  view.data = input.data();
  view.count = 11;
  expect_refusal(run_step(context, view, voxels(1), &output.array),
                 "176 bytes, but its buffer holds 160");
  view.count = 10;

  const gpcl_limits limits = limits_on("z", 0, 1);
  gpcl_array again = output.array;
  gpcl_outputs outputs{};
  outputs.points = &output.array;
  outputs.indices = &again;
  expect_refusal(gpcl_pass_through(context, &view, &limits, &outputs), "the same buffer");
  gpcl_encode_options encode{};
  encode.step = 1;
  expect_refusal(gpcl_encode(context, &view, &encode, &output.array, nullptr), "host or pinned");
  const int32_t on_host[] = {0};
  view.indices = on_host;
  view.index_count = 1;
  expect_refusal(run_step(context, view, voxels(1), &output.array), "list of indices");
  void *data = nullptr;
  expect_refusal(gpcl_allocate(context, kBuffer, 16, &data), "gpcl_buffer_create");
  Bytes bytes(161);
  expect_refusal(gpcl_copy(context, bytes.data(), kHost, input.data(), kBuffer, 161), "holds 160");
  EXPECT_EQ(gpcl_buffer_create(nullptr), nullptr);
}

using BuffersOnAGpu = OnFailingGpu;
GPCL_RUN_ON(, BuffersOnAGpu, gpu_backends());

TEST_P(BuffersOnAGpu, DrawEvenASmallCallToItUnderAuto) {
  const Cloud cloud = scan(xyzi16(), 100);
  const Context fresh = fresh_context();
  Output points(fresh.get());
  const gpcl_cloud view = cloud.view();
  ASSERT_EQ(run_step(fresh.get(), view, voxels(0.1), &points.array), GPCL_OK);
  ASSERT_EQ(gpcl_set_backend(fresh.get(), GPCL_BACKEND_AUTO), GPCL_OK);
  const Step limits = limits_on("z", -1, 1);
  ASSERT_EQ(run_step(fresh.get(), gpcl_result_cloud(&view, &points.array), limits, &points.array),
            GPCL_OK);
  EXPECT_EQ(gpcl_last_backend(fresh.get()), backend());
  ASSERT_EQ(run_step(fresh.get(), view, limits, &points.array), GPCL_OK);
  EXPECT_EQ(gpcl_last_backend(fresh.get()), GPCL_BACKEND_CPU);
}

TEST_P(BuffersOnAGpu, AreReadWithoutItOnceTheHostHasACopy) {
  const Cloud cloud = scan(xyzi16(), 100);
  const Context fresh = fresh_context();
  const Buffer buffer(kBuffer, cloud.bytes, 0, fresh.get());
  gpcl_cloud view = cloud.view();
  view.data = buffer.data();
  view.memory = kBuffer;
  Output on_host(fresh.get(), kHost);
  ASSERT_EQ(gpcl_set_backend(fresh.get(), GPCL_BACKEND_CPU), GPCL_OK);
  ASSERT_EQ(run_step(fresh.get(), view, voxels(1), &on_host.array), GPCL_OK);
  gpcl_test_fail_gpu_call(fresh.get(), 1);
  EXPECT_TRUE(buffer.read() == cloud.bytes);
  EXPECT_TRUE(gpcl_test_fault_pending(fresh.get()));
  gpcl_test_fail_gpu_call(fresh.get(), 0);
}

TEST_P(BuffersOnAGpu, SurviveTheFailureOfAnyDriverCall) {
  const Cloud cloud = scan(xyzi16(), 300);
  const Bytes expected = attempt(chain(several_steps()), cloud, only("points")).arrays.at("points");
  fail_each_call_of([&](gpcl_context *context) {
    Output points(context);
    filter_in_one_buffer(context, cloud, points);
    const gpcl_cloud view = cloud.view(), result = gpcl_result_cloud(&view, &points.array);
    // Unlike gpcl_copy(), a filter finishes on the CPU.
    Output on_host(context, kHost);
    ASSERT_EQ(run_step(context, result, limits_on("z", -kInfinity, kInfinity), &on_host.array),
              GPCL_OK);
    EXPECT_TRUE(on_host.read(view.stride) == expected);
  });
}

} // namespace
} // namespace core_test
