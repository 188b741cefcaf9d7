// What one call borrows from the pool, and the report of how the call went.
#pragma once

#include <gpcl/detail/object_pool.h>
#include <gpcl/detail/release.h>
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
inline namespace GPCL_RELEASE {
namespace detail {

// Enough to keep scratch, copies and staging for two million 32-byte points between calls.
constexpr std::size_t kDefaultScratchCap = std::size_t{512} << 20;

GPCL_API inline std::atomic<std::size_t> &scratchCap() {
  static std::atomic<std::size_t> bytes{kDefaultScratchCap};
  return bytes;
}

// Owns a gpcl_context. Part of OctKD's layout; see release.h.
struct GPCL_API Context {
  Context() {
    gpcl_context_options options{};
    options.scratch_cap = scratch_cap;
    context = gpcl_context_create(&options);
    if (!context)
      throw std::bad_alloc();
  }
  Context(const Context &) = delete;
  Context &operator=(const Context &) = delete;
  ~Context() { gpcl_context_destroy(context); }

  // Turns the status of a C call into an exception.
  void check(gpcl_status status) const {
    if (status != GPCL_OK)
      throw std::runtime_error(gpcl_last_error(context));
  }

  const std::size_t scratch_cap = scratchCap().load();
  gpcl_context *context = nullptr;
};

// A context, with host buffers that keep their capacity from call to call.
struct GPCL_API Workspace : Context {
  std::vector<gpcl_field> fields;
  std::vector<std::int32_t> indices;
  std::vector<std::uint8_t> bytes;
};

// Borrows a workspace from the pool until the end of the scope.
class Lease {
public:
  Lease() : workspace_(ObjectPool<Workspace>::take()) {
    if (!workspace_ || workspace_->scratch_cap != scratchCap().load())
      workspace_ = std::make_unique<Workspace>();
  }
  explicit Lease(gpcl_backend backend) : Lease() {
    workspace_->check(gpcl_set_backend(workspace_->context, backend));
  }
  ~Lease() { ObjectPool<Workspace>::put(std::move(workspace_)); }

  Workspace &workspace() const { return *workspace_; }

private:
  std::unique_ptr<Workspace> workspace_;
};

// How a call went. Part of every public class's layout; see release.h.
struct Report {
  void succeed(const gpcl_context *context) {
    backend = gpcl_last_backend(context);
    fallback = gpcl_last_fallback(context);
    error.clear();
  }

  void fail(const std::exception &failure) {
    backend = GPCL_BACKEND_DEFAULT;
    fallback.clear();
    error = dynamic_cast<const std::bad_alloc *>(&failure) ? "out of memory" : failure.what();
  }

  gpcl_backend backend = GPCL_BACKEND_DEFAULT;
  std::string fallback;
  std::string error;
};

} // namespace detail
} // namespace GPCL_RELEASE
} // namespace gpcl
