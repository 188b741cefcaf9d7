// Each function of the interface that gives a result, beside its reference, in one shape.
#pragma once

#include "call.h"

#include <functional>

namespace core_test {

using Launch = std::function<gpcl_status()>;

struct Operation {
  std::string name;
  // The result that most callers ask for alone, which a back end may reach by another path.
  std::string main_result;
  // Places the arguments; the library is not called until the launch.
  std::function<Launch(Call &, const Cloud &)> prepare;
  std::function<Expected(const Cloud &)> reference;
};

Outcome run(gpcl_context *context, const Operation &operation, const Cloud &cloud,
            const Request &request = {});

using Matrix = std::array<double, 12>;
// A turn about all three axes and a shift, with no entry that a float holds exactly.
extern const Matrix kPose;

gpcl_grid_spec cubes(double leaf);
gpcl_voxel_options voxels(double leaf, gpcl_policy policy = GPCL_POLICY_CENTROID);
gpcl_box box_between(const Position &min, const Position &max);
gpcl_limits limits_on(const char *field_name, double min, double max);

// A step of a chain, which keeps its parameters alive.
struct Step {
  Step(const Matrix &transform);
  Step(const gpcl_range &range);
  Step(const gpcl_box &box);
  Step(const gpcl_limits &limits);
  Step(const gpcl_voxel_options &voxel);

  gpcl_step step{};
  std::shared_ptr<const void> parameters;
};

Operation find_grid(const gpcl_grid_spec &spec);
Operation hash_buckets(const gpcl_grid_spec &spec);
Operation voxel_grid(const gpcl_voxel_options &options);
Operation crop_box(const gpcl_box &box);
Operation pass_through(const gpcl_limits &limits);
Operation chain(const std::vector<Step> &steps);
// These two take an array that is made to suit the cloud.
Operation mark_first(const std::function<Indices(const Cloud &)> &bucket_of_point);
Operation compact(const std::function<Bytes(const Cloud &)> &markers);

// Seeded arrays with an element for each input point.
Indices random_buckets(const Cloud &cloud);
Bytes random_markers(const Cloud &cloud);

// The centroids of a scan(), for cases in which the operation does not matter.
Outcome filter_a_scan(gpcl_context *context, size_t count);

// One call down each main path. On a scan(), each keeps some points and drops some.
std::vector<Operation> every_filter();
std::vector<Operation> every_operation();

} // namespace core_test
