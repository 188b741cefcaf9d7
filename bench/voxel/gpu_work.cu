#include "gpu_work.h"

#include <algorithm>
#include <memory>
#include <stdexcept>

namespace bench {
namespace {

void check(cudaError_t error) {
  if (error != cudaSuccess)
    throw std::runtime_error(cudaGetErrorString(error));
}

std::shared_ptr<CUstream_st> makeStream() {
  cudaStream_t stream;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return {stream, cudaStreamDestroy};
}

__global__ void spin(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {
  }
}

} // namespace

Call copiesAndOneLaunch(std::size_t sent_bytes, std::size_t returned_bytes) {
  void *host, *device;
  check(cudaMallocHost(&host, std::max(sent_bytes, returned_bytes) + 1));
  const std::shared_ptr<void> pinned(host, cudaFreeHost);
  check(cudaMalloc(&device, std::max(sent_bytes, returned_bytes) + 1));
  const std::shared_ptr<void> memory(device, cudaFree);
  return [=, stream = makeStream()] {
    check(cudaMemcpyAsync(memory.get(), pinned.get(), sent_bytes, cudaMemcpyDefault, stream.get()));
    spin<<<1, 1, 0, stream.get()>>>(0);
    check(cudaMemcpyAsync(pinned.get(), memory.get(), returned_bytes, cudaMemcpyDefault,
                          stream.get()));
    check(cudaStreamSynchronize(stream.get()));
    return std::size_t{0};
  };
}

Call gpuLoad() {
  int multiprocessors;
  check(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
  return [=, stream = makeStream()] {
    for (int layer = 0; layer < 50; ++layer)
      spin<<<2 * multiprocessors, 1024, 0, stream.get()>>>(200000);
    check(cudaStreamSynchronize(stream.get()));
    return std::size_t{0};
  };
}

} // namespace bench
