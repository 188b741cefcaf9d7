#include "buffer.h"

#include "context.h"

#include <algorithm>
#include <cstdlib>
#include <stdexcept>

namespace core_test {
namespace {

// Keeps the buffers' copies out of the counts and faults of the context under test. Pageable
// buffers do without it, so any thread may make them.
gpcl_context *cuda() {
  static const Context context = make_context(GPCL_BACKEND_CUDA, 1);
  return context.get();
}

void require(gpcl_status status, const gpcl_context *context) {
  if (status != GPCL_OK)
    throw std::runtime_error(std::string("a test buffer: ") + gpcl_last_error(context));
}

void copy(void *to, gpcl_memory to_memory, const void *from, gpcl_memory from_memory, size_t size,
          gpcl_context *owner) {
  if (to_memory == GPCL_MEMORY_BUFFER || from_memory == GPCL_MEMORY_BUFFER) {
    require(gpcl_copy(owner, to, to_memory, from, from_memory, size), owner);
    return;
  }
  if (size == 0)
    return;
  if (to_memory != GPCL_MEMORY_DEVICE && from_memory != GPCL_MEMORY_DEVICE) {
    std::memcpy(to, from, size);
    return;
  }
  require(gpcl_copy(cuda(), to, to_memory, from, from_memory, size), cuda());
}

} // namespace

const char *memory_name(gpcl_memory memory) {
  constexpr const char *kNames[] = {"pageable", "pinned", "device", "buffer"};
  return kNames[memory];
}

Bytes read_memory(const void *data, gpcl_memory memory, size_t size, gpcl_context *owner) {
  Bytes bytes(size);
  copy(bytes.data(), GPCL_MEMORY_HOST, data, memory, size, owner);
  return bytes;
}

Buffer::Buffer(gpcl_memory memory, const Bytes &contents, size_t misalignment, gpcl_context *owner)
    : memory_(memory), size_(contents.size()),
      misalignment_(memory == GPCL_MEMORY_BUFFER ? 0 : misalignment), owner_(owner) {
  const size_t bytes = std::max<size_t>(misalignment + size_, 1);
  if (memory == GPCL_MEMORY_HOST)
    block_ = std::malloc(bytes);
  else if (memory == GPCL_MEMORY_BUFFER)
    block_ = gpcl_buffer_create(owner);
  else
    require(gpcl_allocate(cuda(), memory, bytes, &block_), cuda());
  write(contents);
}

Buffer::~Buffer() {
  if (memory_ == GPCL_MEMORY_HOST)
    std::free(block_);
  else if (memory_ == GPCL_MEMORY_BUFFER)
    gpcl_buffer_destroy(static_cast<gpcl_buffer *>(block_));
  else
    gpcl_free(cuda(), memory_, block_);
}

void Buffer::write(const Bytes &contents) {
  copy(data(), memory_, contents.data(), GPCL_MEMORY_HOST, size_, owner_);
}

} // namespace core_test
