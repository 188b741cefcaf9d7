// The fixture that runs one list of cases on every back end.
#pragma once

#include "context.h"
#include "operation.h"
#include "scenes.h"

namespace core_test {

struct Backend {
  const char *name; // starts with the back end's own name, for --gtest_filter='*cuda*'
  gpcl_context_options options;
};

std::ostream &operator<<(std::ostream &stream, const Backend &backend);

std::vector<Backend> every_backend();
std::vector<Backend> gpu_backends();

// Skips where the back end is not usable. The cases of a suite share a context, so each also meets
// the scratch memory that others left behind.
class OnBackend : public testing::TestWithParam<Backend> {
public:
  static void TearDownTestSuite();

protected:
  void SetUp() override;

  static gpcl_backend backend() { return GetParam().options.backend; }
  static gpcl_context *context();
  static Context fresh_context() { return make_context(GetParam().options); }

  // Runs the operation, and checks that this back end gave the result. A device without doubles
  // must refuse float64 positions and say why; the case then goes on with the CPU's result.
  static Outcome attempt(const Operation &operation, const Cloud &cloud,
                         const Request &request = {});
  // Also checks the result against the reference, and its bits against one CPU thread's. Unless
  // the request names one result, asks for all of them and then for the main one alone.
  static Outcome check(const Operation &operation, const Cloud &cloud, const Request &request = {});
};

} // namespace core_test

#define GPCL_RUN_ON(prefix, suite, backends)                                                       \
  INSTANTIATE_TEST_SUITE_P(prefix, suite, testing::ValuesIn(backends),                             \
                           testing::PrintToStringParamName())
#define GPCL_RUN_ON_EVERY_BACKEND(suite) GPCL_RUN_ON(, suite, every_backend())
