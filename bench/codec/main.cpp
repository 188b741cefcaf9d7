// Measures the codec's size and speed beside G-PCC, Draco, PCL's octree and zstd.
#include "tables.h"

int main(int argc, char **argv) {
  return bench::runProgram(argc, argv,
                           {{"size", bench::printSizes},
                            {"speed", bench::printSpeeds},
                            {"scans", bench::printSpeedsOfScans},
                            {"best-size", bench::printBestSizes},
                            {"best-speed", bench::printBestSpeeds},
                            {"density", bench::printVoxelsByDensity}});
}
