// Contexts that free themselves.
#pragma once

#include <gpcl/gpcl.h>

#include <memory>

namespace core_test {

using Context = std::unique_ptr<gpcl_context, decltype(&gpcl_context_destroy)>;

inline Context make_context(const gpcl_context_options &options) {
  return {gpcl_context_create(&options), gpcl_context_destroy};
}

inline gpcl_context_options options_for(gpcl_backend backend, int threads = 0) {
  gpcl_context_options options{};
  options.backend = backend;
  options.threads = threads;
  return options;
}

inline Context make_context(gpcl_backend backend, int threads = 0) {
  return make_context(options_for(backend, threads));
}

inline bool is_usable(gpcl_backend backend) {
  gpcl_device_info info{};
  return gpcl_describe_device(backend, 0, &info) && info.usable;
}

} // namespace core_test
