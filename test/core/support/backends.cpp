#include "backends.h"

#include <cstdlib>

namespace core_test {
namespace {

// PoCL would compile each kernel three times: for small launches, large ones, and any.
[[maybe_unused]] const int kPoclCompilesOnce = setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 0);

gpcl_context_options portable(gpcl_backend backend) {
  gpcl_context_options options = options_for(backend);
  options.portable = true;
  return options;
}

std::map<std::string, Context> &shared_contexts() {
  static std::map<std::string, Context> contexts;
  return contexts;
}

gpcl_context *shared_context(const std::string &name, const gpcl_context_options &options) {
  auto &contexts = shared_contexts();
  if (contexts.count(name) == 0)
    contexts.emplace(name, make_context(options));
  return contexts.at(name).get();
}

bool lacks_doubles(gpcl_backend backend) {
  gpcl_device_info info{};
  return gpcl_describe_device(backend, 0, &info) && mentions(info.detail, "no doubles");
}

bool has_double_positions(const Cloud &cloud) {
  return cloud.axes[0].type == GPCL_FLOAT64 || cloud.axes[1].type == GPCL_FLOAT64 ||
         cloud.axes[2].type == GPCL_FLOAT64;
}

} // namespace

std::ostream &operator<<(std::ostream &stream, const Backend &backend) {
  return stream << backend.name;
}

std::vector<Backend> gpu_backends() {
  return {{"opencl", options_for(GPCL_BACKEND_OPENCL)},
          {"cuda", options_for(GPCL_BACKEND_CUDA)},
          {"cuda_portable", portable(GPCL_BACKEND_CUDA)}};
}

std::vector<Backend> every_backend() {
  std::vector<Backend> all = {{"cpu", options_for(GPCL_BACKEND_CPU)},
                              {"cpu_1_thread", options_for(GPCL_BACKEND_CPU, 1)},
                              {"cpu_5_threads", options_for(GPCL_BACKEND_CPU, 5)},
                              {"cpu_portable", portable(GPCL_BACKEND_CPU)}};
  const std::vector<Backend> gpus = gpu_backends();
  all.insert(all.end(), gpus.begin(), gpus.end());
  return all;
}

void OnBackend::TearDownTestSuite() {
  shared_contexts().clear();
}

void OnBackend::SetUp() {
  gpcl_device_info info{};
  if (!gpcl_describe_device(backend(), 0, &info) || !info.usable)
    GTEST_SKIP() << info.detail;
}

gpcl_context *OnBackend::context() {
  return shared_context(GetParam().name, GetParam().options);
}

Outcome OnBackend::attempt(const Operation &operation, const Cloud &cloud, const Request &request) {
  Outcome outcome = run(context(), operation, cloud, request);
  if (outcome.status == GPCL_ERROR_UNAVAILABLE && has_double_positions(cloud) &&
      lacks_doubles(backend())) {
    EXPECT_TRUE(mentions(outcome.error, "no doubles"));
    return run(shared_context("baseline", options_for(GPCL_BACKEND_CPU, 1)), operation, cloud,
               request);
  }
  if (outcome.status == GPCL_OK) {
    EXPECT_EQ(gpcl_last_backend(context()), backend());
  }
  return outcome;
}

Outcome OnBackend::check(const Operation &operation, const Cloud &cloud, const Request &request) {
  SCOPED_TRACE(operation.name + " on " + std::to_string(cloud.count) + " x " + cloud.layout.name);
  Outcome outcome = attempt(operation, cloud, request);
  EXPECT_TRUE(meets(outcome, operation.reference(cloud)));

  gpcl_context *one_thread = shared_context("baseline", options_for(GPCL_BACKEND_CPU, 1));
  const Outcome baseline = run(one_thread, operation, cloud);
  EXPECT_TRUE(has_same_bits(outcome, baseline));
  if (request.only.empty() && !operation.main_result.empty()) {
    Request alone = request;
    alone.only = operation.main_result;
    EXPECT_TRUE(has_same_bits(attempt(operation, cloud, alone), baseline)) << "asked for alone";
  }
  return outcome;
}

} // namespace core_test
