// Bytes in pageable, pinned or device memory, or in a gpcl_buffer.
#pragma once

#include "cloud.h"

namespace core_test {

constexpr gpcl_memory kEveryMemory[] = {GPCL_MEMORY_HOST, GPCL_MEMORY_PINNED, GPCL_MEMORY_DEVICE};

const char *memory_name(gpcl_memory memory);

// `owner` is the context that a gpcl_buffer belongs to.
Bytes read_memory(const void *data, gpcl_memory memory, size_t size, gpcl_context *owner = nullptr);

inline gpcl_array make_array(void *data, size_t capacity, gpcl_memory memory = GPCL_MEMORY_HOST,
                             size_t count = 0) {
  gpcl_array array{};
  array.data = data;
  array.capacity = capacity;
  array.memory = memory;
  array.count = count;
  return array;
}

// Ends where its allocation does, so that a sanitizer sees any access past it.
class Buffer {
public:
  Buffer(gpcl_memory memory, const Bytes &contents, size_t misalignment = 0,
         gpcl_context *owner = nullptr);
  Buffer(const Buffer &) = delete;
  Buffer &operator=(const Buffer &) = delete;
  ~Buffer();

  void *data() const { return static_cast<uint8_t *>(block_) + misalignment_; }
  Bytes read() const { return read_memory(data(), memory_, size_, owner_); }
  void write(const Bytes &contents);

private:
  gpcl_memory memory_;
  size_t size_;
  size_t misalignment_;
  gpcl_context *owner_;
  void *block_ = nullptr;
};

} // namespace core_test
