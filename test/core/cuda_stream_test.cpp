// Working beside a caller's own CUDA code: its streams and its current context.
#include "support/cuda_caller.h"

namespace core_test {
namespace {

void *current_cuda_context() {
  void *current = nullptr;
  cu("cuCtxGetCurrent", &current);
  return current;
}

class CudaCaller : public OnCudaStream {
protected:
  // Runs the operation on device input that only arrives once `stream` gets past a gate. Gives
  // whether the call returned while the gate still held.
  static bool check_behind_gate(gpcl_context *context, void *stream, const Operation &operation,
                                const Request &request, std::chrono::milliseconds patience) {
    SCOPED_TRACE(operation.name);
    const Cloud cloud = scan(xyzi16(), 2500);
    // Twice, since loading a kernel and regrowing scratch each wait for the device.
    run(context, operation, scan(xyzi16(), 2500, {0, 0, 0.25}), request);
    run(context, operation, scan(xyzi16(), 2500, {0, 0, 0.25}), request);

    Call call(context, request);
    const Launch launch = operation.prepare(call, cloud);
    const Buffer late_input(GPCL_MEMORY_DEVICE, cloud.bytes);
    call.first_input().write(Bytes(cloud.bytes.size(), 0));
    Gate gate(stream, patience);
    cu("cuMemcpyDtoDAsync_v2", call.first_input().data(), late_input.data(), cloud.bytes.size(),
       stream);
    const gpcl_status status = launch();
    const bool returned_early = gate.open();
    EXPECT_TRUE(meets(call.finish(status), operation.reference(cloud)));
    EXPECT_EQ(gpcl_last_backend(context), backend());
    return returned_early;
  }
};

using CudaQueue = CudaCaller;

// Long enough for work in the wrong stream to finish first. A right result does not depend on it.
constexpr std::chrono::milliseconds kHeadStart(20);
// Only reached by a call that waits when it should not.
constexpr std::chrono::milliseconds kDeadlock(2000);

TEST_P(CudaCaller, HasItsStreamsEarlierWorkAwaited) {
  const Context fresh = fresh_context();
  ASSERT_EQ(gpcl_set_stream(fresh.get(), stream_), GPCL_OK);
  for (const gpcl_memory output : {GPCL_MEMORY_HOST, GPCL_MEMORY_DEVICE})
    for (const Operation &operation : every_filter())
      check_behind_gate(fresh.get(), stream_, operation, in_memory(GPCL_MEMORY_DEVICE, output),
                        kHeadStart);
}

TEST_P(CudaCaller, HasTheDefaultStreamAwaitedOnceItsOwnIsUnset) {
  const Context fresh = fresh_context();
  ASSERT_EQ(gpcl_set_stream(fresh.get(), stream_), GPCL_OK);
  ASSERT_EQ(gpcl_set_stream(fresh.get(), nullptr), GPCL_OK);
  check_behind_gate(fresh.get(), nullptr, voxel_grid(voxels(0.5)),
                    in_memory(GPCL_MEMORY_DEVICE, GPCL_MEMORY_HOST), kHeadStart);
}

TEST_P(CudaCaller, GetsHostResultsOnItsStream) {
  const Context fresh = fresh_context();
  ASSERT_EQ(gpcl_set_stream(fresh.get(), stream_), GPCL_OK);
  const Cloud cloud = scan(xyzi16(), 2500);
  for (const Operation &operation : every_operation())
    EXPECT_TRUE(meets(run(fresh.get(), operation, cloud), operation.reference(cloud)))
        << operation.name;
}

TEST_P(CudaCaller, KeepsItsCurrentContext) {
  void *own = nullptr;
  cu("cuCtxCreate_v2", &own, 0U, device_);
  cu("cuCtxPopCurrent_v2", &own);
  for (void *current : {own, static_cast<void *>(nullptr), primary_}) {
    cu("cuCtxSetCurrent", current);
    Context fresh = fresh_context();
    for (const gpcl_memory memory : kEveryMemory)
      for (const double leaf : {0.5, -1.0}) {
        const Outcome got = run(fresh.get(), voxel_grid(voxels(leaf)), scan(xyzi16(), 500),
                                in_memory(memory, memory));
        EXPECT_EQ(got.status, leaf > 0 ? GPCL_OK : GPCL_ERROR_ARGUMENT) << got.error;
        EXPECT_EQ(current_cuda_context(), current);
      }
    gpcl_trim(fresh.get());
    fresh.reset();
    EXPECT_EQ(current_cuda_context(), current);
  }
  cu("cuCtxDestroy_v2", own);
}

// Fails under a tool that makes launches wait, such as compute-sanitizer or CUDA_LAUNCH_BLOCKING.
TEST_P(CudaQueue, ReturnsWithoutWaitingWhenTheCountStaysOnTheDevice) {
  if (GetParam().options.portable)
    GTEST_SKIP() << "the portable voxel grid waits for the cloud's bounds";
  const Context fresh = fresh_context();
  ASSERT_EQ(gpcl_set_stream(fresh.get(), stream_), GPCL_OK);
  Request request = in_memory(GPCL_MEMORY_DEVICE, GPCL_MEMORY_DEVICE);
  request.device_count = true;
  for (const Operation &operation : every_filter())
    EXPECT_TRUE(check_behind_gate(fresh.get(), stream_, operation, request, kDeadlock))
        << operation.name << " waited for the stream";
}

GPCL_RUN_ON(cuda, CudaCaller, backends_of({GPCL_BACKEND_CUDA, GPCL_BACKEND_CPU}));
GPCL_RUN_ON(cuda, CudaQueue, backends_of({GPCL_BACKEND_CUDA}));

} // namespace
} // namespace core_test
