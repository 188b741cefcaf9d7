// Names, devices and a context's options.
#include "support/backends.h"

namespace core_test {
namespace {

Outcome filter(const Context &context, size_t count = 500) {
  return filter_a_scan(context.get(), count);
}

TEST(Names, VersionIsTheHeaders) {
  EXPECT_EQ(gpcl_version(), std::to_string(GPCL_VERSION_MAJOR) + "." +
                                std::to_string(GPCL_VERSION_MINOR) + "." +
                                std::to_string(GPCL_VERSION_PATCH));
}

TEST(Names, StatusIsItsEnumerator) {
  const char *names[] = {
      "GPCL_OK",           "GPCL_ERROR_ARGUMENT",    "GPCL_ERROR_LIMIT",  "GPCL_ERROR_CAPACITY",
      "GPCL_ERROR_MEMORY", "GPCL_ERROR_UNAVAILABLE", "GPCL_ERROR_DEVICE", "GPCL_ERROR_FORMAT"};
  for (int status = GPCL_OK; status <= GPCL_ERROR_FORMAT; ++status)
    EXPECT_STREQ(gpcl_status_name(static_cast<gpcl_status>(status)), names[status]);
}

TEST(Names, BackendsParseInEitherCase) {
  const char *names[] = {"default", "auto", "cpu", "cuda", "opencl"};
  gpcl_backend parsed = GPCL_BACKEND_DEFAULT;
  for (int backend = GPCL_BACKEND_DEFAULT; backend <= GPCL_BACKEND_OPENCL; ++backend) {
    EXPECT_STREQ(gpcl_backend_name(static_cast<gpcl_backend>(backend)), names[backend]);
    EXPECT_EQ(gpcl_parse_backend(names[backend], &parsed), backend != GPCL_BACKEND_DEFAULT);
    EXPECT_EQ(parsed, backend);
  }
  EXPECT_TRUE(gpcl_parse_backend("CUDA", &parsed) && parsed == GPCL_BACKEND_CUDA);
  for (const char *other : {"", "gpu", "cpu ", "cud"})
    EXPECT_FALSE(gpcl_parse_backend(other, &parsed)) << other;
}

TEST(Types, HaveTheirSizes) {
  const size_t sizes[] = {0, 1, 1, 2, 2, 4, 4, 4, 8, 8, 8, 0};
  for (size_t type = 0; type < std::size(sizes); ++type)
    EXPECT_EQ(gpcl_type_size(static_cast<gpcl_type>(type)), sizes[type]) << type;
}

TEST(FloatCloud, HasAnIntensityFromFourFloatsUp) {
  const float floats[10] = {};
  for (const size_t per_point : {3, 4, 5}) {
    const gpcl_cloud cloud = gpcl_float_cloud(floats, 2, per_point);
    EXPECT_TRUE(cloud.data == floats && cloud.count == 2 && cloud.memory == GPCL_MEMORY_HOST);
    EXPECT_EQ(cloud.stride, per_point * sizeof(float));
    ASSERT_EQ(cloud.field_count, per_point == 3 ? 3U : 4U);
    for (size_t i = 0; i < cloud.field_count; ++i) {
      EXPECT_STREQ(cloud.fields[i].name, xyzi16().fields[i].name);
      EXPECT_TRUE(cloud.fields[i].offset == 4 * i && cloud.fields[i].type == GPCL_FLOAT32);
    }
  }
}

TEST(Devices, TheCpuIsTheOneAlwaysThere) {
  gpcl_device_info info{};
  ASSERT_TRUE(gpcl_describe_device(GPCL_BACKEND_CPU, 0, &info));
  EXPECT_TRUE(info.usable && !info.is_gpu);
  EXPECT_STRNE(info.name, "");
  EXPECT_FALSE(gpcl_describe_device(GPCL_BACKEND_CPU, 1, &info));
}

TEST(Devices, AGpuBackEndGivesDetailsOrAReason) {
  for (const gpcl_backend backend : {GPCL_BACKEND_CUDA, GPCL_BACKEND_OPENCL}) {
    gpcl_device_info info{};
    gpcl_describe_device(backend, 0, &info);
    EXPECT_STRNE(info.detail, "");
    EXPECT_FALSE(gpcl_describe_device(backend, 999, &info));
    EXPECT_FALSE(gpcl_describe_device(backend, -1, &info));
  }
}

TEST(Contexts, HaveNothingToReportWhenNew) {
  const Context context(gpcl_context_create(nullptr), gpcl_context_destroy);
  ASSERT_NE(context, nullptr);
  EXPECT_STREQ(gpcl_last_error(context.get()), "");
  EXPECT_STREQ(gpcl_last_fallback(context.get()), "");
  EXPECT_EQ(gpcl_last_backend(context.get()), GPCL_BACKEND_DEFAULT);
  EXPECT_EQ(gpcl_synchronize(context.get()), GPCL_OK);
  gpcl_context_destroy(nullptr);
}

TEST(Contexts, ReportABadOptionOnEachCall) {
  gpcl_context_options bad_device = options_for(GPCL_BACKEND_AUTO);
  bad_device.choose_device = true;
  bad_device.device = -1;
  const std::pair<gpcl_context_options, const char *> cases[] = {
      {options_for(GPCL_BACKEND_CPU, -1), "threads"},
      {options_for(static_cast<gpcl_backend>(7)), "back"},
      {bad_device, "device"}};
  for (const auto &[options, cause] : cases) {
    const Context context = make_context(options);
    ASSERT_NE(context, nullptr);
    for (int repeat = 0; repeat < 2; ++repeat) {
      const Outcome got = filter(context);
      EXPECT_EQ(got.status, GPCL_ERROR_ARGUMENT);
      EXPECT_TRUE(mentions(got.error, cause));
    }
  }
}

TEST(Contexts, SwitchBackEndAndKeepTheBits) {
  const Context context = make_context(GPCL_BACKEND_CPU);
  const Outcome first = filter(context);
  for (const gpcl_backend backend : {GPCL_BACKEND_CUDA, GPCL_BACKEND_OPENCL, GPCL_BACKEND_CPU}) {
    if (!is_usable(backend))
      continue;
    ASSERT_EQ(gpcl_set_backend(context.get(), backend), GPCL_OK);
    EXPECT_TRUE(has_same_bits(filter(context), first));
    EXPECT_EQ(gpcl_last_backend(context.get()), backend);
  }
  EXPECT_EQ(gpcl_set_backend(context.get(), static_cast<gpcl_backend>(7)), GPCL_ERROR_ARGUMENT);
}

TEST(Contexts, FailOnANamedBackEndWithoutThatDevice) {
  for (const gpcl_backend backend : {GPCL_BACKEND_CUDA, GPCL_BACKEND_OPENCL}) {
    gpcl_context_options options = options_for(backend);
    options.choose_device = true;
    options.device = 999;
    const Context context = make_context(options);
    EXPECT_EQ(gpcl_warm_up(context.get()), GPCL_ERROR_UNAVAILABLE);
    const Outcome got = filter(context);
    EXPECT_EQ(got.status, GPCL_ERROR_UNAVAILABLE);
    EXPECT_TRUE(mentions(got.error, gpcl_backend_name(backend)));
  }
}

TEST(Contexts, AllocateAndCopyPageableMemoryWithoutAGpu) {
  const Context context = make_context(GPCL_BACKEND_CPU);
  const char text[] = "points";
  void *block = nullptr;
  ASSERT_EQ(gpcl_allocate(context.get(), GPCL_MEMORY_HOST, sizeof text, &block), GPCL_OK);
  EXPECT_EQ(gpcl_copy(context.get(), block, GPCL_MEMORY_HOST, text, GPCL_MEMORY_HOST, sizeof text),
            GPCL_OK);
  EXPECT_STREQ(static_cast<char *>(block), text);
  gpcl_free(context.get(), GPCL_MEMORY_HOST, block);
}

TEST(Contexts, RefusePinnedAndDeviceMemoryWithoutAGpu) {
  if (is_usable(GPCL_BACKEND_CUDA))
    GTEST_SKIP() << "a CUDA device is present";
  const Context context = make_context(GPCL_BACKEND_AUTO);
  for (const gpcl_memory memory : {GPCL_MEMORY_PINNED, GPCL_MEMORY_DEVICE}) {
    void *block = nullptr;
    EXPECT_EQ(gpcl_allocate(context.get(), memory, 64, &block), GPCL_ERROR_UNAVAILABLE);
    EXPECT_TRUE(mentions(gpcl_last_error(context.get()), "cuda"));
  }
}

} // namespace
} // namespace core_test
