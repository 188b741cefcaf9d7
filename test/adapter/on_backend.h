// Runs a suite once on each back end.
#pragma once

#include <gpcl/gpcl.h>

#include <gtest/gtest.h>

#include <string>

namespace adapter_test {

class OnBackend : public testing::TestWithParam<gpcl_backend> {
protected:
  void SetUp() override {
    gpcl_device_info device{};
    if (!gpcl_describe_device(GetParam(), 0, &device) || !device.usable)
      GTEST_SKIP() << device.detail;
  }
};

inline std::string backendName(const testing::TestParamInfo<gpcl_backend> &info) {
  return gpcl_backend_name(info.param);
}

} // namespace adapter_test

#define GPCL_ON_EVERY_BACKEND(suite)                                                               \
  INSTANTIATE_TEST_SUITE_P(                                                                        \
      , suite, testing::Values(GPCL_BACKEND_CPU, GPCL_BACKEND_CUDA, GPCL_BACKEND_OPENCL),          \
      adapter_test::backendName)
