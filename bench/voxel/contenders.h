// The filters that a table sets beside PCL.
#pragma once

#include "cases.h"
#include "filters.h"

namespace bench {

// Makes its call only when it is timed, so that one case at a time holds memory.
using Subject = std::function<Call(const Points &, float leaf)>;

Subject dropIn(Maker maker, Kind kind = Kind::kXyz, int threads = 0);
Subject inMemory(gpcl_memory memory, std::size_t floats);

struct Contender {
  std::string name;
  Subject subject;
  bool runs;
};

// The time, and how many times PCL's speed that is. Throws unless both gave as many points.
std::string cellBeside(const Timing &pcl, const Timing &timing);

// The same for a contender; "-" if it cannot run here.
std::string timeBeside(const Timing &pcl, const Contender &contender, const Points &points,
                       float leaf);

Row namesOf(Row first, const std::vector<Contender> &contenders);

// Ends the row with PCL's time and each contender's.
void printBesidePcl(Row row, const std::vector<Contender> &contenders, const Points &points,
                    float leaf, Kind kind = Kind::kXyz);

struct NamedScan {
  std::string name;
  Points points;
};

// The real scans in $GPCL_REAL_DATA, KITTI's first; none without it.
std::vector<NamedScan> otherScans();

// CUDA if there is a GPU, else the CPU.
Maker fastest();

} // namespace bench
