// The table of changing scans: back to back, at a sensor's pace, and beside other GPU work.
#include "baseline.h"
#include "contenders.h"
#include "tables.h"

#include <atomic>
#include <chrono>
#include <thread>

namespace bench {
namespace {

// Filters the next of sixteen clouds on each call. Together they do not fit in a core's own caches.
Call changingScans(const Target *target, const Points &scan) {
  std::vector<Call> calls;
  for (std::size_t i = 0; i < 16; ++i) {
    const Points shorter = resize(scan, scan.size() - scan.size() * i / 200);
    calls.push_back(voxelGridClass(target, PointType::kXyz, shorter, kUsualLeaf));
    calls.back()();
  }
  return [calls, turn = std::size_t{0}]() mutable { return calls[turn++ % calls.size()](); };
}

Timing measureTenASecond(const Call &call) {
  return measure(call, isGpclOnly() ? 7 : 31,
                 [] { std::this_thread::sleep_for(std::chrono::milliseconds(100)); });
}

#ifdef GPCL_HAVE_BASELINE
void addRowOfBusyGpu(const Table &table, const Points &scan) {
  const Call call = changingScans(&kCuda, scan);
  std::atomic<bool> done{false};
  std::thread other_user([&done, load = makeGpuLoad()] {
    while (!done)
      load();
  });
  const Timing timing = measure(call);
  done = true;
  other_user.join();
  table.add({"CUDA, while other kernels fill the GPU"},
            {gpclTime(timing), {withDigits(timing.p99)}, {}, {}});
}
#endif

} // namespace

void printPace(const Input &input) {
  const Table table(
      "Ten scans a second", {""},
      {"Back to back", "Its 99th percentile", "Ten a second", "CPU time, ten a second"});
  Timing pcl_busy, pcl_paced;
  if (!isGpclOnly()) {
    const Call call = changingScans(nullptr, input.scan());
    pcl_busy = measure(call, 100, [] {});
    pcl_paced = measureTenASecond(call);
    table.add({"PCL"}, {rivalTime(pcl_busy),
                        {withDigits(pcl_busy.p99)},
                        rivalTime(pcl_paced),
                        {withDigits(pcl_paced.cpu)}});
  }
  for (const Target &target : {kCpuOneThread, kCpu, kCudaOneThread, kCuda}) {
    if (!isUsable(target))
      continue;
    const ClassThreads threads(target.threads);
    const Call call = changingScans(&target, input.scan());
    const Timing busy = measure(call, isGpclOnly() ? 64 : 1000, [] {});
    const Timing paced = measureTenASecond(call);
    table.add({target.name}, {gpclTime(busy, pcl_busy),
                              {withDigits(busy.p99)},
                              gpclTime(paced, pcl_paced),
                              {withDigits(paced.cpu), paced.cpu}});
  }
#ifdef GPCL_HAVE_BASELINE
  if (isUsable(kCuda))
    addRowOfBusyGpu(table, input.scan());
#endif
}

} // namespace bench
