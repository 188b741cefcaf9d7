// A caller's own CUDA code: the primary context, a stream, and a gate that holds it back.
#pragma once

#include "backends.h"

#include <dlfcn.h>

#include <chrono>
#include <future>
#include <stdexcept>

namespace core_test {

// Calls a function of CUDA's driver API. Handles are pointers, and device addresses fit in one.
template <typename... Arguments>
void cu(const char *name, Arguments... arguments) {
  static void *const driver = dlopen("libcuda.so.1", RTLD_NOW);
  void *function = driver ? dlsym(driver, name) : nullptr;
  if (!function)
    throw std::runtime_error(std::string("the CUDA driver has no ") + name);
  if (const int error = reinterpret_cast<int (*)(Arguments...)>(function)(arguments...))
    throw std::runtime_error(std::string(name) + " gave error " + std::to_string(error));
}

// Holds back a stream's later work until it is opened, or for `patience` at most.
class Gate {
public:
  Gate(void *stream, std::chrono::milliseconds patience) : stream_(stream), patience_(patience) {
    cu("cuLaunchHostFunc", stream, &Gate::hold, static_cast<void *>(this));
  }

  // Waits for the stream. False if the gate had already given way.
  bool open() {
    opened_.set_value();
    cu("cuStreamSynchronize", stream_);
    return held_;
  }

private:
  static void hold(void *gate) {
    auto *self = static_cast<Gate *>(gate);
    self->held_ = self->signal_.wait_for(self->patience_) == std::future_status::ready;
  }

  void *stream_;
  std::chrono::milliseconds patience_;
  std::promise<void> opened_;
  std::future<void> signal_ = opened_.get_future();
  bool held_ = false;
};

class OnCudaStream : public OnBackend {
protected:
  void SetUp() override {
    if (!is_usable(GPCL_BACKEND_CUDA))
      GTEST_SKIP() << "no CUDA device";
    // The default stream does not wait for such a stream, so work in the wrong one runs early.
    constexpr unsigned kNonBlocking = 1;
    cu("cuInit", 0U);
    cu("cuDeviceGet", &device_, 0);
    cu("cuDevicePrimaryCtxRetain", &primary_, device_);
    cu("cuCtxSetCurrent", primary_);
    cu("cuStreamCreate", &stream_, kNonBlocking);
  }

  void TearDown() override {
    if (!primary_)
      return;
    cu("cuCtxSetCurrent", primary_);
    cu("cuStreamDestroy_v2", stream_);
    cu("cuCtxSetCurrent", static_cast<void *>(nullptr));
    cu("cuDevicePrimaryCtxRelease_v2", device_);
  }

  int device_ = 0;
  void *primary_ = nullptr;
  void *stream_ = nullptr;
};

inline std::vector<Backend> backends_of(const std::vector<gpcl_backend> &kinds) {
  std::vector<Backend> chosen;
  for (const gpcl_backend kind : kinds)
    for (const Backend &backend : every_backend())
      if (backend.options.backend == kind && backend.options.threads == 0)
        chosen.push_back(backend);
  return chosen;
}

} // namespace core_test
