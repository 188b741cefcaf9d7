// Loads the code that compares and reports, in a process that has GPCL_VERIFY set. Keeping it in a
// module spares every user's build from compiling it, and gives a process one report.
#pragma once

#include <gpcl/detail/release.h>
#include <gpcl/verify/call.h>
#include <gpcl/verify/load.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>

// For code that only GPCL_VERIFY reaches.
#define GPCL_VERIFY_ONLY __attribute__((cold, noinline))

namespace gpcl {
inline namespace GPCL_RELEASE {
namespace verify {

// True until the first call has looked at the environment.
inline std::atomic<bool> &mayBeOn() {
  static std::atomic<bool> flag{true};
  return flag;
}

inline const gpcl_verify_module *openModule() {
  const void *symbol = gpcl_load_module(GPCL_VERIFY_LIBRARY, GPCL_VERIFY_SYMBOL);
  if (!symbol)
    std::fprintf(stderr, "gpcl verify: NOTHING IS CHECKED: %s\n", dlerror());
  return static_cast<const gpcl_verify_module *>(symbol);
}

// Threads that race here get the same module. No lock is taken that a fork could leave held.
GPCL_VERIFY_ONLY inline const gpcl_verify_module *findModule() {
  static std::atomic<const gpcl_verify_module *> loaded{nullptr};
  const gpcl_verify_module *found = loaded.load();
  if (found)
    return found;
  const char *setting = std::getenv("GPCL_VERIFY");
  if (setting && *setting && std::strcmp(setting, "0") != 0)
    found = openModule();
  loaded.store(found);
  mayBeOn().store(found != nullptr);
  return found;
}

// Null unless GPCL_VERIFY is set. That case costs one load and one branch.
inline const gpcl_verify_module *activeModule() {
  return mayBeOn().load(std::memory_order_relaxed) ? findModule() : nullptr;
}

// Whether this thread is running PCL for a comparison. Any hook that PCL reaches meanwhile must
// run PCL's own code.
inline bool isRunningPcl() {
  const gpcl_verify_module *module = activeModule();
  return module && module->is_running_pcl();
}

} // namespace verify
} // namespace GPCL_RELEASE
} // namespace gpcl
