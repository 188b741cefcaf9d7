// The C interface with owners and exceptions.
#pragma once

#include <gpcl/gpcl.h>

#include <memory>
#include <vector>

namespace bench {

using Context = std::unique_ptr<gpcl_context, decltype(&gpcl_context_destroy)>;

bool isUsable(gpcl_backend backend);

// With 0 threads, as many as gpcl chooses.
Context openContext(gpcl_backend backend, int threads = 0);

// Throws the context's message on a failure.
void require(gpcl_context *context, gpcl_status status);

template <typename T>
gpcl_array roomIn(std::vector<T> &elements) {
  gpcl_array array{};
  array.data = elements.data();
  array.capacity = elements.size();
  return array;
}

// The first `count` values that the array holds, in whatever memory.
template <typename T>
std::vector<T> readBack(gpcl_context *context, const gpcl_array &array, std::size_t count) {
  std::vector<T> values(count);
  require(context, gpcl_copy(context, values.data(), GPCL_MEMORY_HOST, array.data, array.memory,
                             count * sizeof(T)));
  return values;
}

// Memory of any kind. The context must outlive it.
class Buffer {
public:
  Buffer(gpcl_context *context, gpcl_memory memory, std::size_t bytes);

  template <typename T>
  Buffer(gpcl_context *context, gpcl_memory memory, const std::vector<T> &values)
      : Buffer(context, memory, values.size() * sizeof(T)) {
    require(context, gpcl_copy(context, data_, memory, values.data(), GPCL_MEMORY_HOST, bytes_));
  }

  Buffer(const Buffer &) = delete;
  Buffer &operator=(const Buffer &) = delete;
  ~Buffer() { gpcl_free(context_, memory_, data_); }

  // As room for elements of `size` bytes.
  gpcl_array room(std::size_t size) const;
  // As points of x, y, z and intensity.
  gpcl_cloud cloud() const;

private:
  gpcl_context *context_;
  gpcl_memory memory_;
  std::size_t bytes_;
  void *data_ = nullptr;
};

} // namespace bench
