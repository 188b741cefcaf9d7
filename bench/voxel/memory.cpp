// The tables of memory. Each throws if its promise does not hold.
#include "cases.h"
#include "filters.h"
#include "tables.h"

#include <unistd.h>

#include <fstream>
#include <random>
#include <stdexcept>

namespace bench {
namespace {

std::string megabytes(std::size_t bytes) {
  return number(static_cast<double>(bytes) / 1e6, 1);
}

std::size_t residentBytes() {
  std::size_t size = 0, resident = 0;
  std::ifstream("/proc/self/statm") >> size >> resident;
  return resident * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

void printMemoryOf(const std::string &name, gpcl_backend backend, const Points &points,
                   std::size_t floats) {
  Case held(backend, GPCL_MEMORY_HOST, points, floats);
  // A context is warm once it has seen its largest input and its largest result.
  held.voxelGrid(kLeaves[0]);
  const std::uint64_t once_warm = held.memoryUse().allocations;
  for (const float leaf : kLeaves)
    held.voxelGrid(leaf);
  const gpcl_memory_use use = held.memoryUse();
  const std::size_t allowed = 16000000 + points.size() * (48 + 12 * floats);
  printRow({name, gpcl_backend_name(backend), std::to_string(points.size()), megabytes(use.scratch),
            megabytes(allowed), megabytes(use.copies), megabytes(use.staging),
            std::to_string(use.allocations - once_warm)});
  if (use.scratch > allowed || use.allocations != once_warm)
    throw std::runtime_error("scratch is over its bound, or a warm call allocated");
}

} // namespace

void printMemory(const Points &scan) {
  printHeading("Memory in MB", {"cloud", "back end", "points", "scratch", "bound", "copies",
                                "staging", "allocations once warm"});
  Points with_stray = scan;
  with_stray.push_back({1e5f, 1e5f, 1e5f, 0});
  const Points large = resize(scan, 20000000);
  for (const gpcl_backend backend : {GPCL_BACKEND_CUDA, GPCL_BACKEND_CPU}) {
    if (backend == GPCL_BACKEND_CUDA && !hasGpu())
      continue;
    printMemoryOf("xyz", backend, scan, 3);
    printMemoryOf("xyz, one point 100 km out", backend, with_stray, 3);
    printMemoryOf("xyz and intensity", backend, resize(scan, large.size() / 10), 4);
    printMemoryOf("xyz and intensity", backend, large, 4);
  }
}

void printLongRun(const Points &scan) {
  printHeading("100,000 scans of changing size",
               {"scans", "resident MB", "free device MB", "allocations"});
  Case held(GPCL_BACKEND_AUTO, GPCL_MEMORY_HOST, scan, 4);
  const std::size_t scans = 100000, report_every = scans / 4;
  std::mt19937 random(1);
  std::size_t settled_resident = 0, settled_free = 0;
  std::uint64_t settled_allocations = 0;
  (void)freeDeviceBytes(); // starts the CUDA runtime, whose memory is not gpcl's
  for (std::size_t done = 1; done <= scans; ++done) {
    // Sizes on both sides of the threshold of `auto`, so that both back ends take turns.
    const std::size_t count = (random() % scan.size() >> random() % 6) + 1;
    held.narrow(random() % (scan.size() - count + 1), count);
    held.voxelGrid(kLeaves[done % 3]);
    if (done % report_every != 0)
      continue;
    const std::size_t resident = residentBytes();
    const std::uint64_t allocations = held.memoryUse().allocations;
    printRow({std::to_string(done), megabytes(resident), megabytes(freeDeviceBytes()),
              std::to_string(allocations)});
    if (done == report_every) {
      settled_free = freeDeviceBytes();
      settled_resident = resident;
      settled_allocations = allocations;
    }
    // A leak of 16 bytes a scan would pass this megabyte.
    if (resident > settled_resident + 1000000 || allocations > settled_allocations ||
        freeDeviceBytes() < settled_free)
      throw std::runtime_error("memory grew after the first quarter");
  }
}

} // namespace bench
