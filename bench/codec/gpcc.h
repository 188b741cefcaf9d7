// MPEG's G-PCC, on gpcl's grid. It is measured if its program `tmc3` is on the PATH.
#pragma once

#include "cells.h"

#include <string>

namespace bench {

bool hasGpcc();

// The octree with and without planar coding, and the predictive tree in the input's order and by
// azimuth. None of them is told the angles of the sensor's lasers.
constexpr int kGpccSettings = 4;

class Gpcc : public Codec {
public:
  Gpcc(const Positions &points, double step, int setting);
  Gpcc(const Gpcc &) = delete;
  Gpcc &operator=(const Gpcc &) = delete;
  ~Gpcc() override;

  std::size_t encode() override;
  std::size_t decode() override;
  Positions decoded() const override;

  // Of the last of those calls, by the program's own clock.
  double milliseconds() const { return milliseconds_; }

private:
  Grid grid_;
  int setting_;
  std::string stem_; // of its files
  double milliseconds_ = 0;
};

} // namespace bench
