// What `auto` picks.
#include "support/backends.h"

namespace core_test {
namespace {

TEST(Auto, FiltersASmallCloudOnTheCpuAndCallsItNoFallback) {
  const Context context = make_context(GPCL_BACKEND_AUTO);
  ASSERT_EQ(gpcl_warm_up(context.get()), GPCL_OK);
  EXPECT_EQ(filter_a_scan(context.get(), 100).status, GPCL_OK);
  EXPECT_EQ(gpcl_last_backend(context.get()), GPCL_BACKEND_CPU);
  EXPECT_STREQ(gpcl_last_fallback(context.get()), "");
}

TEST(Auto, SaysWhyALargeCloudRanOnTheCpuWhenTheGpuIsMissing) {
  gpcl_context_options options = options_for(GPCL_BACKEND_AUTO);
  options.choose_device = true;
  options.device = 999;
  const Context context = make_context(options);
  ASSERT_EQ(gpcl_warm_up(context.get()), GPCL_OK);
  EXPECT_EQ(gpcl_last_backend(context.get()), GPCL_BACKEND_CPU);
  EXPECT_STRNE(gpcl_last_fallback(context.get()), "");
  EXPECT_EQ(filter_a_scan(context.get(), kLarge).status, GPCL_OK);
  EXPECT_EQ(gpcl_last_backend(context.get()), GPCL_BACKEND_CPU);
  EXPECT_STRNE(gpcl_last_fallback(context.get()), "");
}

class AutoWithGpu : public OnBackend {
protected:
  static gpcl_backend picked(const Context &context, size_t count, const Request &request = {}) {
    const Operation operation = voxel_grid(voxels(0.5));
    const Cloud cloud = scan(xyzi16(), count);
    EXPECT_TRUE(meets(run(context.get(), operation, cloud, request), operation.reference(cloud)));
    return gpcl_last_backend(context.get());
  }
};
GPCL_RUN_ON(, AutoWithGpu, std::vector<Backend>({{"cuda", options_for(GPCL_BACKEND_CUDA)}}));

TEST_P(AutoWithGpu, SendsALargeCloudToItOnceWarm) {
  const Context context = make_context(GPCL_BACKEND_AUTO);
  ASSERT_EQ(gpcl_warm_up(context.get()), GPCL_OK);
  EXPECT_EQ(gpcl_last_backend(context.get()), backend());
  EXPECT_EQ(picked(context, kLarge), backend());
  EXPECT_STREQ(gpcl_last_fallback(context.get()), "");
}

TEST_P(AutoWithGpu, FiltersEvenASmallDeviceCloudWhereItIs) {
  gpcl_context_options options = options_for(GPCL_BACKEND_AUTO);
  options.stay_cold = true;
  EXPECT_EQ(picked(make_context(options), 100, in_memory(GPCL_MEMORY_DEVICE, GPCL_MEMORY_DEVICE)),
            backend());
}

} // namespace
} // namespace core_test
