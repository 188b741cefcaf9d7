// pointnet_bench SCAN [TABLE...]: prints the tables of docs/pointnet.md for one scan.
#include "tables.h"

#include <gpcl/gpcl.h>

#include <cstdio>
#include <exception>
#include <map>

int main(int argc, char **argv) try {
  const std::map<std::string, void (*)(const bench::Points &)> tables = {
      {"ball", bench::printBallQuery},
      {"grouping", bench::printGrouping},
      {"host", bench::printHostCalls},
      {"other", bench::printOtherClouds},
      {"sampling", bench::printSampling}};
  bool understood = argc > 1 && argv[1][0] != '-';
  for (int i = 2; i < argc; ++i)
    understood &= tables.count(argv[i]) > 0;
  if (!understood) {
    (void)std::fprintf(stderr,
                       "usage: pointnet_bench SCAN [ball|grouping|host|other|sampling]...\n");
    return 2;
  }
  const bench::Points scan = bench::readPoints(argv[1]);
  gpcl_device_info gpu;
  gpcl_describe_device(GPCL_BACKEND_CUDA, 0, &gpu);
  std::printf(
      "Median microseconds: gpcl / the usual kernel (how many times as fast).\nGPU: %s, %s\n",
      gpu.usable ? gpu.name : "none", gpu.detail);
  for (int i = 2; i < argc; ++i)
    tables.at(argv[i])(scan);
  if (argc == 2)
    for (const auto &table : tables)
      table.second(scan);
  return 0;
} catch (const std::exception &failure) {
  (void)std::fprintf(stderr, "pointnet_bench: %s\n", failure.what());
  return 1;
}
