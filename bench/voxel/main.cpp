// voxel_bench SCAN [TABLE...]: prints the tables of docs/benchmarks.md for one scan.
#include "tables.h"

#include <gpcl/gpcl.h>

#include <algorithm>
#include <cstdio>
#include <exception>
#include <fstream>

namespace {

struct Table {
  const char *name;
  void (*print)(const bench::Points &scan);
};

constexpr Table kTables[] = {
    {"first", bench::printFirstCall},   {"leaves", bench::printLeaves},
    {"types", bench::printPointTypes},  {"sizes", bench::printSizes},
    {"small", bench::printSmallClouds}, {"crop", bench::printCrops},
    {"pace", bench::printPace},         {"memory", bench::printMemory},
    {"scans", bench::printOtherScans},  {"floors", bench::printFloors},
    {"long", bench::printLongRun},      {"opencl-first", bench::printOpenClStart},
    {"opencl", bench::printOpenCl},     {"opencl-small", bench::printOpenClCrossover}};

bool isTable(const std::string &name) {
  return std::any_of(std::begin(kTables), std::end(kTables),
                     [&](const Table &table) { return name == table.name; });
}

int printUsage() {
  (void)std::fprintf(stderr, "usage: voxel_bench SCAN [TABLE...]\ntables, all by default:");
  for (const Table &table : kTables)
    (void)std::fprintf(stderr, " %s", table.name);
  (void)std::fprintf(stderr, "\n");
  return 2;
}

void printHardware() {
  std::ifstream cpus("/proc/cpuinfo");
  std::string line;
  while (std::getline(cpus, line) && line.rfind("model name", 0) != 0) {
  }
  gpcl_device_info cpu, gpu;
  gpcl_describe_device(GPCL_BACKEND_CPU, 0, &cpu);
  gpcl_describe_device(GPCL_BACKEND_CUDA, 0, &gpu);
  std::printf("\nCPU%s, %s\nGPU: %s, %s\n",
              line.substr(std::min(line.find(':'), line.size())).c_str(), cpu.detail,
              gpu.usable ? gpu.name : "none", gpu.detail);
}

} // namespace

int main(int argc, char **argv) try {
  const std::vector<std::string> wanted(argv + std::min(argc, 2), argv + argc);
  if (argc < 2 || argv[1][0] == '-' || !std::all_of(wanted.begin(), wanted.end(), isTable))
    return printUsage();
  const bench::Points scan = bench::readPoints(argv[1]);
  std::printf("Microseconds: median (99th percentile), then how many times PCL's speed.\n");
  for (const Table &table : kTables)
    if (wanted.empty() || std::count(wanted.begin(), wanted.end(), table.name) > 0)
      table.print(scan);
  printHardware();
  return 0;
} catch (const std::exception &failure) {
  (void)std::fprintf(stderr, "voxel_bench: %s\n", failure.what());
  return 1;
}
