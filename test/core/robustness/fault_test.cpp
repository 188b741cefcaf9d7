// Fails each driver call and device allocation of each operation in turn.
#include "support/faults.h"

namespace core_test {
namespace {

struct Scenario {
  bool automatic; // or else the back end is asked for by name
  bool warm;
  Request request;
};

class Faults : public OnFailingGpu {
protected:
  static void fail_each_call(const std::vector<Operation> &operations, const Scenario &scenario) {
    const Cloud cloud = scan(xyzi16(), 300);
    for (const Operation &operation : operations) {
      const Outcome expected = check(operation, cloud, scenario.request);
      const long blocks = gpcl_test_live_blocks();
      Context context(nullptr, gpcl_context_destroy);
      long call = 1;
      for (; call < kEndless && !HasFailure(); ++call) {
        SCOPED_TRACE(operation.name + ", failing call " + std::to_string(call));
        if (!context || !scenario.warm)
          context = scenario.automatic ? auto_context() : fresh_context();
        if (scenario.warm && call == 1)
          run(context.get(), operation, cloud, scenario.request);
        if (!fail_one_call(context.get(), call, operation, cloud, scenario, expected))
          break;
      }
      context.reset();
      ASSERT_FALSE(HasFailure());
      EXPECT_TRUE(call > 1 && call < kEndless) << operation.name << " ended at call " << call;
      EXPECT_EQ(gpcl_test_live_blocks(), blocks) << operation.name << " leaked";
    }
  }

private:
  // False once the operation makes fewer calls than `call`.
  static bool fail_one_call(gpcl_context *context, long call, const Operation &operation,
                            const Cloud &cloud, const Scenario &scenario, const Outcome &expected) {
    gpcl_test_fail_gpu_call(context, call);
    const Outcome got = run(context, operation, cloud, scenario.request);
    if (gpcl_test_fault_pending(context)) {
      gpcl_test_fail_gpu_call(context, 0);
      EXPECT_TRUE(has_same_bits(got, expected));
      return false;
    }
    if (scenario.automatic) {
      EXPECT_TRUE(has_same_bits(got, expected));
      EXPECT_EQ(gpcl_last_backend(context), GPCL_BACKEND_CPU);
      EXPECT_STRNE(gpcl_last_fallback(context), "");
    } else {
      // run() has checked that there is a message and that the input is as it was.
      EXPECT_TRUE(got.status == GPCL_ERROR_DEVICE || got.status == GPCL_ERROR_MEMORY)
          << gpcl_status_name(got.status) << ": " << got.error;
    }
    EXPECT_TRUE(has_same_bits(run(context, operation, cloud, scenario.request), expected));
    EXPECT_EQ(gpcl_last_backend(context), backend()) << gpcl_last_fallback(context);
    EXPECT_STREQ(gpcl_last_fallback(context), "");
    return true;
  }
};
GPCL_RUN_ON(, Faults, gpu_backends());

TEST_P(Faults, AutoFinishesOnTheCpuFromAColdContext) {
  fail_each_call(every_operation(), {true, false, {}});
}

TEST_P(Faults, AutoFinishesOnTheCpuFromAWarmContext) {
  fail_each_call(every_operation(), {true, true, lent()});
}

TEST_P(Faults, AutoFinishesOnTheCpuInPlace) {
  fail_each_call(every_filter(), {true, true, in_place()});
}

TEST_P(Faults, AutoFinishesOnTheCpuWithDeviceMemory) {
  if (backend() != GPCL_BACKEND_CUDA)
    GTEST_SKIP() << "only CUDA works on device memory where it lies";
  fail_each_call({voxel_grid(voxels(0.7)), pass_through(limits_on("z", -1, 1))},
                 {true, true, in_memory(GPCL_MEMORY_DEVICE, GPCL_MEMORY_DEVICE)});
}

TEST_P(Faults, ANamedBackEndFailsAndLeavesTheInputFromAColdContext) {
  fail_each_call({voxel_grid(voxels(0.7)), pass_through(limits_on("z", -1, 1))},
                 {false, false, in_place()});
}

TEST_P(Faults, ANamedBackEndFailsAndLeavesTheInputFromAWarmContext) {
  fail_each_call(every_operation(), {false, true, in_place()});
}

} // namespace
} // namespace core_test
