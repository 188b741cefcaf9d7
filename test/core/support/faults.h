// The fixture that fails each of a GPU's driver calls in turn.
#pragma once

#include "backends.h"

#include "cuda_core/common/testing.h"

namespace core_test {

// Far more driver calls than any operation makes.
constexpr long kEndless = 5000;

class OnFailingGpu : public OnBackend {
protected:
  // Takes this back end for any size.
  static Context auto_context() {
    gpcl_context_options options = GetParam().options;
    options.backend = GPCL_BACKEND_AUTO;
    Context context = make_context(options);
    gpcl_test_auto_picks(context.get(), backend());
    return context;
  }

  // Gives `work` such a context: once to warm it, and then once for each driver call that it makes,
  // with that one failing. `work` checks its own results, and this that nothing leaks.
  static void fail_each_call_of(const std::function<void(gpcl_context *)> &work) {
    const Context context = auto_context();
    const long blocks = gpcl_test_live_blocks();
    gpcl_test_fail_gpu_call(context.get(), kEndless);
    work(context.get());
    long call = 0;
    do {
      gpcl_test_fail_gpu_call(context.get(), ++call);
      SCOPED_TRACE("failing call " + std::to_string(call));
      work(context.get());
    } while (!gpcl_test_fault_pending(context.get()) && !HasFailure());
    EXPECT_GT(call, 5);
    gpcl_test_fail_gpu_call(context.get(), 0);
    gpcl_trim(context.get());
    EXPECT_EQ(gpcl_test_live_blocks(), blocks);
  }

  // For work that is one operation.
  static void expect_cpu_only_after_a_fault(const gpcl_context *context) {
    EXPECT_EQ(gpcl_last_backend(context),
              gpcl_test_fault_pending(context) ? backend() : GPCL_BACKEND_CPU);
  }
};

} // namespace core_test
