// What one call borrows from the pool: a context, and host buffers that keep their capacity.
#pragma once

#include <gpcl/detail/shelf.h>
#include <gpcl/gpcl.h>

#include <atomic>
#include <cstdint>
#include <exception>
#include <memory>
#include <new>
#include <stdexcept>
#include <string>
#include <vector>

namespace gpcl {
namespace detail {

// Enough to keep scratch, copies and staging for two million 32-byte points between calls.
constexpr std::size_t kDefaultScratchCap = std::size_t{512} << 20;

GPCL_API inline std::atomic<std::size_t> &scratchCap() {
  static std::atomic<std::size_t> bytes{kDefaultScratchCap};
  return bytes;
}

struct GPCL_API Workspace {
  Workspace() {
    gpcl_context_options options{};
    options.scratch_cap = scratch_cap;
    context = gpcl_context_create(&options);
    if (!context)
      throw std::bad_alloc();
  }
  Workspace(const Workspace &) = delete;
  Workspace &operator=(const Workspace &) = delete;
  ~Workspace() { gpcl_context_destroy(context); }

  void check(gpcl_status status) const {
    if (status != GPCL_OK)
      throw std::runtime_error(gpcl_last_error(context));
  }

  const std::size_t scratch_cap = scratchCap().load();
  gpcl_context *context = nullptr;
  std::vector<gpcl_field> fields;
  std::vector<std::int32_t> indices;
  std::vector<std::uint8_t> bytes;
};

class Lease {
public:
  Lease() : workspace_(Shelf<Workspace>::take()) {
    if (!workspace_ || workspace_->scratch_cap != scratchCap().load())
      workspace_ = std::make_unique<Workspace>();
  }
  ~Lease() { Shelf<Workspace>::put(std::move(workspace_)); }

  Workspace &workspace() const { return *workspace_; }

private:
  std::unique_ptr<Workspace> workspace_;
};

// How a call went.
struct Report {
  void fail(const char *cause) {
    backend = GPCL_BACKEND_DEFAULT;
    fallback.clear();
    error = cause;
  }

  gpcl_backend backend = GPCL_BACKEND_DEFAULT;
  std::string fallback;
  std::string error;
};

// Runs `work(Workspace &)` on a pooled context. Work fails by throwing; no exception gets past
// here.
template <typename Work>
bool attempt(gpcl_backend backend, Report &report, const Work &work) {
  try {
    const Lease lease;
    Workspace &workspace = lease.workspace();
    workspace.check(gpcl_set_backend(workspace.context, backend));
    work(workspace);
    report.backend = gpcl_last_backend(workspace.context);
    report.fallback = gpcl_last_fallback(workspace.context);
    report.error.clear();
    return true;
  } catch (const std::bad_alloc &) {
    report.fail("out of memory");
  } catch (const std::exception &failure) {
    report.fail(failure.what());
  }
  return false;
}

} // namespace detail
} // namespace gpcl
