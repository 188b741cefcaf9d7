// The tables of docs/pointnet.md.
#pragma once

#include "clouds.h"

namespace bench {

void printBallQuery(const Points &scan);
void printOtherClouds(const Points &scan);
void printSampling(const Points &scan);
void printGrouping(const Points &scan);
void printHostCalls(const Points &scan);

} // namespace bench
