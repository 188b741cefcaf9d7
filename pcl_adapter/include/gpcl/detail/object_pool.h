// A process-wide pool of idle objects that are expensive to make.
#pragma once

#include <gpcl/detail/release.h>
#include <gpcl/gpcl.h>

#include <atomic>
#include <memory>

#include <pthread.h>

namespace gpcl {
inline namespace GPCL_RELEASE {
namespace detail {

// Holds no lock that a fork could leave taken, and has no destructor, so filters work at any point
// of a process's start or exit. GPCL_API makes one pool serve all shared libraries that were built
// on this release, even those with hidden visibility.
template <typename T>
class GPCL_API ObjectPool {
public:
  // Null when the pool is empty. A lone thread gets the same, warm, object each time.
  static std::unique_ptr<T> take() {
    for (std::atomic<T *> &slot : slots_) {
      T *item = slot.load(std::memory_order_relaxed) ? slot.exchange(nullptr) : nullptr;
      if (item)
        return std::unique_ptr<T>(item);
    }
    return nullptr;
  }

  // Destroys the item when the pool is full.
  static void put(std::unique_ptr<T> item) {
    if (!watching_forks_.load(std::memory_order_relaxed) && !watching_forks_.exchange(true))
      pthread_atfork(nullptr, nullptr, abandon);
    for (std::atomic<T *> &slot : slots_) {
      T *empty = nullptr;
      if (slot.compare_exchange_strong(empty, item.get())) {
        item.release(); // NOLINT(bugprone-unused-return-value): the slot owns it now
        return;
      }
    }
  }

  static void clear() {
    for (std::atomic<T *> &slot : slots_)
      delete slot.exchange(nullptr);
  }

private:
  // A forked child has neither its parent's threads nor its GPU: it must not even free the objects.
  static void abandon() {
    for (std::atomic<T *> &slot : slots_)
      slot.store(nullptr);
  }

  // More threads than this may filter at once; the others then make a new object each time.
  static constexpr int kSlots = 64;
  static std::atomic<T *> slots_[kSlots];
  static std::atomic<bool> watching_forks_;
};

template <typename T>
std::atomic<T *> ObjectPool<T>::slots_[kSlots];
template <typename T>
std::atomic<bool> ObjectPool<T>::watching_forks_;

} // namespace detail
} // namespace GPCL_RELEASE
} // namespace gpcl
