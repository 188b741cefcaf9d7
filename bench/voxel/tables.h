// The benchmark's tables. Each prints itself, and leaves out the cases that need a missing GPU.
#pragma once

#include "clouds.h"

namespace bench {

// Must come before anything else that wakes the GPU.
void printFirstCall(const Points &scan);

void printLeaves(const Points &scan);
void printPointTypes(const Points &scan);
void printSizes(const Points &scan);
void printSmallClouds(const Points &scan);
void printOtherScans(const Points &scan); // those in $GPCL_REAL_DATA
void printFloors(const Points &scan);
void printCrops(const Points &scan);
void printPace(const Points &scan);

void printMemory(const Points &scan);
void printLongRun(const Points &scan);

void printOpenClStart(const Points &scan);
void printOpenCl(const Points &scan);
void printOpenClCrossover(const Points &scan);

constexpr float kLeaves[] = {0.1f, 0.2f, 1.0f};
constexpr float kUsualLeaf = 0.2f;

} // namespace bench
