// Times the outlier filters, the neighbour index and the octree beside PCL and nanoflann.
#include "tables.h"

int main(int argc, char **argv) {
  return bench::runProgram(argc, argv,
                           {{"scan", bench::printScan},
                            {"untidy", bench::printUntidyClouds},
                            {"octree", bench::printOctreeBuilds},
                            {"queries", bench::printQueries}});
}
