#include "context.h"

#include <new>
#include <stdexcept>

namespace bench {

bool isUsable(gpcl_backend backend) {
  gpcl_device_info info{};
  return gpcl_describe_device(backend, 0, &info) && info.usable;
}

Context openContext(gpcl_backend backend, int threads) {
  gpcl_context_options options{};
  options.backend = backend;
  options.threads = threads;
  Context context(gpcl_context_create(&options), gpcl_context_destroy);
  if (!context)
    throw std::bad_alloc();
  return context;
}

void require(gpcl_context *context, gpcl_status status) {
  if (status != GPCL_OK)
    throw std::runtime_error(gpcl_last_error(context));
}

Buffer::Buffer(gpcl_context *context, gpcl_memory memory, std::size_t bytes)
    : context_(context), memory_(memory), bytes_(bytes) {
  require(context, gpcl_allocate(context, memory, bytes, &data_));
}

gpcl_array Buffer::room(std::size_t size) const {
  gpcl_array array{};
  array.data = data_;
  array.capacity = bytes_ / size;
  array.memory = memory_;
  return array;
}

gpcl_cloud Buffer::cloud() const {
  const std::size_t floats = 4;
  gpcl_cloud cloud =
      gpcl_float_cloud(static_cast<const float *>(data_), bytes_ / sizeof(float) / floats, floats);
  cloud.memory = memory_;
  return cloud;
}

} // namespace bench
