// The table of changing scans: back to back, at a sensor's pace, and beside other work.
#include "contenders.h"
#include "tables.h"

#include <atomic>
#include <chrono>
#include <thread>

namespace bench {
namespace {

void printAt(const Points &scan, const char *name, Maker maker, int threads, int pause,
             int repeats) {
  useThreads(threads);
  // Sixteen clouds, each a little shorter than the last, do not stay in a core's own caches.
  std::vector<Call> calls;
  for (std::size_t i = 0; i < 16; ++i)
    calls.push_back(
        voxelGrid(maker, Kind::kXyz, resize(scan, scan.size() * (200 - i) / 200), kUsualLeaf));
  for (const Call &call : calls)
    call();
  std::size_t turn = 0;
  const Timing timing =
      measure([&] { return calls[turn++ % calls.size()](); }, repeats,
              [&] { std::this_thread::sleep_for(std::chrono::milliseconds(pause)); });
  printRow({name, pause ? "10 a second" : "back to back", std::to_string(repeats), spread(timing),
            number(timing.cpu)});
}

} // namespace

void printPace(const Points &scan) {
  printHeading("Changing scans, leaf 0.2, copies included",
               {"", "pace", "scans", "wall time", "mean CPU time"});
  const int many = hasGpu() ? 10000 : 1000;
  printAt(scan, "PCL", kPcl, 0, 0, 100);
  printAt(scan, "gpcl", fastest(), 0, 0, many);
  printAt(scan, "gpcl, two threads", fastest(), 2, 0, many / 4);
  printAt(scan, "gpcl, one thread", fastest(), 1, 0, many / 4);
  printAt(scan, "PCL", kPcl, 0, 100, 15);
  printAt(scan, "gpcl", fastest(), 0, 100, 30);
  printAt(scan, "gpcl, one thread", fastest(), 1, 100, 30);
  if (!hasBaseline())
    return;
  std::atomic<bool> done{false};
  std::thread rival([&done, load = gpuLoad()] {
    while (!done)
      load();
  });
  printAt(scan, "gpcl, with the GPU kept full (the CPU time includes that thread)", fastest(), 0, 0,
          2000);
  done = true;
  rival.join();
}

} // namespace bench
