// The tables of memory use.
#include "baseline.h"
#include "c_calls.h"
#include "table.h"
#include "tables.h"

#include <unistd.h>

#include <fstream>
#include <random>
#include <stdexcept>

namespace bench {
namespace {

Cell megabytes(std::size_t bytes) {
  const double value = static_cast<double>(bytes) / 1e6;
  return {withDecimals(value, 1), value};
}

void addMemoryRow(const Table &table, const Target &target, const Points &points) {
  const std::size_t averaged = 4;
  CFilter filter(target, points, averaged);
  // The smallest leaf gives the largest result, so no later call should allocate.
  filter.voxelGrid(kLeaves[0]);
  const std::uint64_t allocations = filter.memoryUse().allocations;
  for (const float leaf : kLeaves)
    filter.voxelGrid(leaf);
  const gpcl_memory_use use = filter.memoryUse();
  table.add({target.name, withCommas(points.size())},
            {megabytes(use.scratch), megabytes(use.copies), megabytes(use.staging)});
  // The limit that docs/benchmarks.md states.
  const std::size_t most_scratch = 16000000 + points.size() * (48 + 12 * averaged);
  if (use.scratch > most_scratch || use.allocations != allocations)
    throw std::runtime_error("scratch is over its limit, or a warm call allocated");
}

struct ProcessMemory {
  std::size_t resident = 0;
  std::size_t free_on_device = 0;
};

ProcessMemory readProcessMemory() {
  ProcessMemory memory;
#ifdef GPCL_HAVE_BASELINE
  // This comes first: it starts the CUDA runtime, whose memory would otherwise look like a leak.
  if (isUsable(kCuda))
    memory.free_on_device = freeDeviceBytes();
#endif
  std::size_t all_pages = 0, resident_pages = 0;
  std::ifstream("/proc/self/statm") >> all_pages >> resident_pages;
  memory.resident = resident_pages * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  return memory;
}

} // namespace

void printMemory(const Input &input) {
  const Table table("Memory", {"Back end", "Points"}, {"Scratch", "Copies", "Staging"});
  for (const Target &target : {kCpu, kCuda})
    for (const std::size_t count : {input.scan().size(), std::size_t{2000000}})
      if (isUsable(target))
        addMemoryRow(table, target, resize(input.scan(), count));
}

void printLongRun(const Input &input) {
  if (isGpclOnly())
    return;
  const Table table("A long run", {"Scans so far"},
                    {"Resident memory", "Free device memory", "Allocations so far"});
  const Points &scan = input.scan();
  CFilter filter(kAuto, scan, 4);
  std::mt19937 random(1);
  std::size_t done = 0;
  const auto runUntil = [&](std::size_t scans) {
    for (; done < scans; ++done) {
      // The sizes lie on both sides of the threshold of `auto`, so both back ends are used.
      const std::size_t count = (random() % scan.size() >> random() % 6) + 1;
      filter.selectRange(random() % (scan.size() - count + 1), count);
      filter.voxelGrid(kLeaves[done % 3]);
    }
    const ProcessMemory memory = readProcessMemory();
    table.add({withCommas(done)}, {megabytes(memory.resident),
                                   megabytes(memory.free_on_device),
                                   {withCommas(filter.memoryUse().allocations)}});
    return memory;
  };
  readProcessMemory();
  const ProcessMemory early = runUntil(25000);
  const std::uint64_t early_allocations = filter.memoryUse().allocations;
  const ProcessMemory late = runUntil(100000);
  // A leak of 16 bytes for each scan would exceed this megabyte.
  if (late.resident > early.resident + 1000000 || late.free_on_device < early.free_on_device ||
      filter.memoryUse().allocations > early_allocations)
    throw std::runtime_error("memory grew during the long run");
}

} // namespace bench
