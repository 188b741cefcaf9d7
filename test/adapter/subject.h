// Runs a filter of PCL or gpcl on one point type. The interface needs none of PCL's headers, which
// are slow to compile, so the test cases are compiled without them.
#pragma once

#include "message.h"

#include <gpcl/box.h>
#include <gpcl/gpcl.h>

#include <array>
#include <cfloat>
#include <cmath>
#include <string>
#include <vector>

namespace adapter_test {

enum class Filter {
  kVoxelGrid,
  kCropBox,
  kPassThrough,
  kUniformSampling,
  kRadiusOutliers,
  kStatisticalOutliers
};
enum class Library { kPcl, kGpcl };

// A filter's settings. Each filter takes those that it has a setter for.
struct Job {
  explicit Job(Filter kind) : filter(kind) {}

  Filter filter;
  gpcl_backend backend = GPCL_BACKEND_DEFAULT;
  bool in_place = false;
  bool through_base = false; // calls pcl::Filter::filter()
  bool as_indices = false;   // calls filter(indices)
  bool use_indices = false;
  std::vector<int> indices;

  bool extract_removed = false;
  bool negative = false;
  bool keep_organized = false;
  float user_value = NAN;
  std::string field;
  double min = -FLT_MAX;
  double max = FLT_MAX;

  Position leaf{{0.7f, 0.7f, 0.7f}};
  gpcl_policy policy = GPCL_POLICY_CENTROID;
  unsigned min_points = 0;
  bool all_data = true;
  bool save_layout = false;

  Position box_min{{-1.5f, -2, -1}};
  Position box_max{{2, 1.25f, 2.5f}};
  Position translation{};
  Position rotation{};
  gpcl::Matrix3x4 transform = gpcl::kIdentity;

  double radius = 0.4;
  int neighbours = 3; // the minimum, or the mean k
  double multiplier = 0.5;
};

struct Outcome {
  Message cloud;
  std::vector<int> indices;
  std::vector<int> removed;
  std::vector<int> grid; // minimum, maximum, divisions and multipliers: three numbers each
  std::vector<int> layout;
  std::vector<int> neighbors; // getNeighborCentroidIndices() around the origin
  gpcl_backend backend = GPCL_BACKEND_DEFAULT;
  std::string error;
};

struct Subject {
  using Run = Outcome (*)(Library, const Job &, const Message &);
  using Runs = std::array<Run, 6>; // by Filter

  bool has(Filter filter) const { return runs[static_cast<int>(filter)] != nullptr; }
  Outcome run(Library library, const Job &job, const Message &input) const {
    return runs[static_cast<int>(job.filter)](library, job, input);
  }

  std::string name;
  Message prototype;
  bool is_blob;
  Runs runs;
};

// These have every filter, except that a blob has no UniformSampling, and that a user's type has no
// outlier filters: those need FLANN compiled, which the swap's test does.
const Subject &xyzi();
const Subject &lidarPoint(); // a user's type: uint8 intensity, uint16 ring, double time
const Subject &blob();       // 22 bytes: x, y, z, intensity, uint16 ring, time

// Every point type of PCL that has a position, with VoxelGrid and CropBox.
const std::vector<Subject> &pclPointTypes();
const Subject &pclPointType(const char *name);

// Of the PCL in use, such as 101300 for 1.13.0.
int pclVersion();

} // namespace adapter_test
