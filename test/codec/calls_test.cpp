// Arguments, memory, and failures of the device.
#include "support.h"

#include "core/support/faults.h"
#include "sensors.h"

#include <pthread.h>

namespace codec_test {
namespace {

void expect_refused(const gpcl_cloud &cloud, const gpcl_encode_options &options,
                    const std::string &words, gpcl_status status = GPCL_ERROR_ARGUMENT) {
  gpcl_array frame{};
  EXPECT_EQ(gpcl_encode(one_cpu_thread(), &cloud, &options, &frame, nullptr), status) << words;
  const std::string message = gpcl_last_error(one_cpu_thread());
  EXPECT_NE(message.find(words), std::string::npos) << message;
  EXPECT_EQ(gpcl_encode_bound(&cloud, &options), 0u) << words;
}

struct Example {
  Cloud cloud;
  gpcl_encode_options options;
  gpcl_frame_layout layout;
};

std::vector<Example> one_of_each_layout() {
  const Cloud rings = spin({velodyne22(), 8, 200, NoReturn::kZeros});
  return {{rings, at_step(0.01), GPCL_FRAME_TREE},
          {rings, in_order(0.002), GPCL_FRAME_ORDERED},
          {ground(xyzi16(), 1200, 0.1), at_best(0.1), GPCL_FRAME_BEST_TREE},
          {rings, at_best(0.002), GPCL_FRAME_TOUR}};
}

TEST(CodecArguments, NameWhatIsWrongWithTheOptions) {
  const Cloud cloud = scan(velodyne22(), 10);
  const gpcl_cloud view = cloud.view();
  for (const double step : {0.0, -1.0, 1e-19, 1e19, kNan, kInfinity})
    expect_refused(view, at_step(step), "the step is");
  expect_refused(view, at_step(1, {{"colour", 0}}), "no field \"colour\"");
  expect_refused(view, at_step(1, {{nullptr, 0}}), "name is NULL");
  expect_refused(view, at_step(1, {{"ring", 0}, {"ring", 2}}), "listed twice");
  expect_refused(view, at_step(1, {{"ring", 0.5}}), "a whole number");
  expect_refused(view, at_step(1, {{"intensity", -1}}), "from 1e-18 to 1e18");
  expect_refused(view, at_step(1, {{"z", 2}}), "the position's step");
  gpcl_encode_options options = at_step(1);
  options.leaf = -1;
  expect_refused(view, options, "leaf");
  options = at_step(1);
  options.viewpoint[4] = kNan;
  expect_refused(view, options, "viewpoint");
}

TEST(CodecArguments, StateTheLimitsOnFields) {
  Cloud cloud = scan(xyz12(), 10);
  const std::string longest(GPCL_MAX_FIELD_NAME, 'a'), too_long = longest + "a";
  cloud.layout.fields.resize(GPCL_MAX_FRAME_FIELDS, field(longest.c_str(), 0, GPCL_UINT8));
  EXPECT_EQ(decode(one_cpu_thread(), encode(one_cpu_thread(), cloud.view(), at_step(1)).bytes)
                .layout.fields.size(),
            size_t{GPCL_MAX_FRAME_FIELDS});
  cloud.layout.fields.back().name = too_long.c_str();
  expect_refused(cloud.view(), at_step(1), "past 255 bytes", GPCL_ERROR_LIMIT);
  cloud.layout.fields.insert(cloud.layout.fields.begin(), field("more", 0, GPCL_UINT8));
  expect_refused(cloud.view(), at_step(1), "at most 128 fields", GPCL_ERROR_LIMIT);
}

TEST(CodecArguments, AreRefusedWhenNull) {
  gpcl_context *context = one_cpu_thread();
  const Cloud cloud = scan(xyz12(), 10);
  const gpcl_cloud view = cloud.view();
  const gpcl_encode_options options = at_step(1);
  const Bytes frame = encode(context, view, options).bytes;
  gpcl_array array{}, on_device = make_array(nullptr, 0, GPCL_MEMORY_DEVICE);
  for (const gpcl_status status :
       {gpcl_encode(nullptr, &view, &options, &array, nullptr),
        gpcl_encode(context, nullptr, &options, &array, nullptr),
        gpcl_encode(context, &view, nullptr, &array, nullptr),
        gpcl_encode(context, &view, &options, nullptr, nullptr),
        gpcl_encode(context, &view, &options, &on_device, nullptr),
        gpcl_decode(nullptr, frame.data(), frame.size(), nullptr, &array),
        gpcl_decode(context, nullptr, frame.size(), nullptr, &array),
        gpcl_decode(context, frame.data(), frame.size(), nullptr, nullptr),
        gpcl_read_frame_header(context, frame.data(), frame.size(), nullptr)})
    EXPECT_EQ(status, GPCL_ERROR_ARGUMENT);
  EXPECT_EQ(gpcl_encode_bound(nullptr, &options) + gpcl_encode_bound(&view, nullptr), 0u);
}

TEST_P(Codec, SaysWhatCapacityIsNeeded) {
  const Cloud cloud = finite_scan(xyzi16(), 300);
  const gpcl_cloud view = cloud.view();
  const gpcl_encode_options options = at_step(0.01);
  const Bytes expected = encode(context(), view, options).bytes;
  Bytes bytes(expected.size());
  gpcl_array frame = make_array(bytes.data(), bytes.size() - 1);
  EXPECT_EQ(gpcl_encode(context(), &view, &options, &frame, nullptr), GPCL_ERROR_CAPACITY);
  ASSERT_EQ(frame.capacity = frame.count, expected.size());
  EXPECT_EQ(gpcl_encode(context(), &view, &options, &frame, nullptr), GPCL_OK);
  EXPECT_EQ(bytes, expected);

  Bytes one(16);
  gpcl_array points = make_array(one.data(), 1);
  EXPECT_EQ(gpcl_decode(context(), bytes.data(), bytes.size(), nullptr, &points),
            GPCL_ERROR_CAPACITY);
  EXPECT_EQ(points.count, cloud.count);
}

TEST(CodecBound, IsThePlainTreesAtTheBestEffort) {
  const Cloud cloud = scan(xyz12(), 10);
  const gpcl_cloud view = cloud.view();
  const gpcl_encode_options fast = at_step(1), best = at_best(1);
  EXPECT_EQ(gpcl_encode_bound(&view, &best), gpcl_encode_bound(&view, &fast));
}

TEST_P(Codec, WorksInPlaceAndOnItsOwnLentResults) {
  for (auto &[cloud, options, layout] : one_of_each_layout()) {
    const gpcl_cloud view = cloud.view();
    const Frame coded = encode(context(), view, options);
    ASSERT_EQ(coded.header().layout, layout);
    const Bytes expected = decode(context(), coded.bytes).bytes;

    gpcl_array frame{}, points{};
    ASSERT_EQ(gpcl_encode(context(), &view, &options, &frame, nullptr), GPCL_OK);
    ASSERT_EQ(gpcl_decode(context(), frame.data, frame.count, nullptr, &points), GPCL_OK);
    EXPECT_TRUE(read_memory(points.data, points.memory, expected.size()) == expected) << layout;

    frame = make_array(cloud.bytes.data(), cloud.bytes.size());
    points = make_array(cloud.bytes.data(), cloud.count);
    ASSERT_EQ(gpcl_encode(context(), &view, &options, &frame, nullptr), GPCL_OK);
    ASSERT_EQ(gpcl_decode(context(), frame.data, frame.count, nullptr, &points), GPCL_OK);
    EXPECT_TRUE(cloud.bytes == expected) << layout;
  }
}

TEST_P(Codec, AllocatesNothingOnceWarm) {
  for (const auto &[cloud, options, layout] : one_of_each_layout()) {
    const Context own = fresh_context();
    uint64_t warm = 0;
    for (int round = 0; round < 6; ++round) {
      decode(own.get(), encode(own.get(), cloud.view(), options).bytes);
      warm = round < 3 ? gpcl_get_memory_use(own.get()).allocations : warm;
    }
    EXPECT_EQ(gpcl_get_memory_use(own.get()).allocations, warm) << layout;
  }
}

TEST(CodecStack, OfAMuslThreadIsEnoughForEveryLayout) {
#ifndef GPCL_PLAIN_RELEASE
  GTEST_SKIP() << "sanitizers and builds for debugging need a larger stack";
#endif
  const auto code_all = [](void * /*unused*/) -> void * {
    for (const auto &[cloud, options, layout] : one_of_each_layout()) {
      const Frame frame = encode(one_cpu_thread(), cloud.view(), options);
      EXPECT_EQ(decode(one_cpu_thread(), frame.bytes).count, cloud.count) << layout;
    }
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_t thread;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, size_t{128} << 10);
  pthread_attr_setguardsize(&attributes, size_t{1} << 20); // so that no frame can jump over it
  ASSERT_EQ(pthread_create(&thread, &attributes, code_all, nullptr), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

TEST_P(Codec, TakesAndGivesPointsInEveryKindOfMemory) {
  if (!is_usable(GPCL_BACKEND_CUDA))
    GTEST_SKIP() << "pinned and device memory need CUDA";
  for (const auto &[cloud, options, layout] : one_of_each_layout()) {
    const Bytes expected = encode(context(), cloud.view(), options).bytes;
    const Cloud decoded = decode(context(), expected);
    for (const gpcl_memory memory : kEveryMemory) {
      const Buffer input(memory, cloud.bytes, 1), output(memory, Bytes(decoded.bytes.size()), 1);
      gpcl_cloud view = cloud.view();
      view.data = input.data();
      view.memory = memory;
      gpcl_array frame = make_array(nullptr, 0, GPCL_MEMORY_PINNED);
      ASSERT_EQ(gpcl_encode(context(), &view, &options, &frame, nullptr), GPCL_OK);
      EXPECT_TRUE(read_memory(frame.data, frame.memory, frame.count) == expected) << layout;
      gpcl_array points = make_array(output.data(), decoded.count, memory);
      ASSERT_EQ(gpcl_decode(context(), frame.data, frame.count, nullptr, &points), GPCL_OK);
      EXPECT_TRUE(output.read() == decoded.bytes) << memory_name(memory) << ", " << layout;
    }
  }
}

// The cloud is empty, so a check that covered only one element for each point would see nothing.
TEST_P(Codec, RefusesAFrameThatIsNotInThePinnedMemoryThatItClaims) {
  if (backend() != GPCL_BACKEND_CUDA)
    GTEST_SKIP() << "only CUDA writes to pinned memory";
  const gpcl_cloud empty = gpcl_float_cloud(nullptr, 0, 3);
  const gpcl_encode_options options = at_step(1);
  Bytes pageable(gpcl_encode_bound(&empty, &options));
  gpcl_array frame = make_array(pageable.data(), pageable.size(), GPCL_MEMORY_PINNED);
  EXPECT_EQ(gpcl_encode(context(), &empty, &options, &frame, nullptr), GPCL_ERROR_ARGUMENT);
  EXPECT_TRUE(mentions(gpcl_last_error(context()), "the frame does not lie wholly in pinned"));
}

using CodecFaults = OnFailingGpu;
GPCL_RUN_ON(, CodecFaults, gpu_backends());

TEST_P(CodecFaults, AutoFinishesOnTheCpuWhicheverDriverCallFails) {
  const Cloud cloud = scan(xyzi16(), 200);
  gpcl_encode_options options = at_step(0.1);
  options.merge = true;
  const Bytes frame = encode(context(), cloud.view(), options).bytes;
  const Bytes points = decode(context(), frame).bytes;
  fail_each_call_of([&](gpcl_context *failing) {
    EXPECT_TRUE(encode(failing, cloud.view(), options).bytes == frame);
    expect_cpu_only_after_a_fault(failing);
  });
  fail_each_call_of([&](gpcl_context *failing) {
    EXPECT_TRUE(decode(failing, frame).bytes == points);
    expect_cpu_only_after_a_fault(failing);
  });
}

} // namespace
} // namespace codec_test
