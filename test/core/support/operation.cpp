#include "operation.h"

#include "reference.h"
#include "scenes.h"

#include <algorithm>

namespace core_test {
namespace {

using Steps = std::vector<gpcl_step>;
using FilterCall = gpcl_status (*)(gpcl_context *, const gpcl_cloud *, const Steps &,
                                   const gpcl_outputs *);

template <typename T>
const T *keep_copy(const T &value, std::shared_ptr<const void> &owner) {
  const auto copy = std::make_shared<T>(value);
  owner = copy;
  return copy.get();
}

Steps unwrap(const std::vector<Step> &steps) {
  Steps plain(steps.size());
  std::transform(steps.begin(), steps.end(), plain.begin(), [](const Step &s) { return s.step; });
  return plain;
}

gpcl_outputs filter_outputs(Call &call, const Cloud &cloud, const gpcl_voxel_options *voxel) {
  gpcl_outputs outputs{};
  outputs.points = call.output("points", cloud.layout.stride);
  outputs.device_count = call.device_count();
  if (!voxel || voxel->policy != GPCL_POLICY_CENTROID)
    outputs.indices = call.output("indices", sizeof(int32_t));
  if (voxel) {
    outputs.points_per_voxel = call.output("points_per_voxel", sizeof(uint32_t));
    outputs.voxel_cells = call.output("voxel_cells", 3 * sizeof(int64_t));
    outputs.voxel_of_point = call.output("voxel_of_point", sizeof(int32_t));
    outputs.grid = call.grid(GPCL_MEMORY_HOST);
  } else if (!outputs.device_count) { // which would leave the list's length unknown
    outputs.removed = call.output("removed", sizeof(int32_t));
  }
  return outputs;
}

Operation filter(const std::string &name, const std::vector<Step> &steps, FilterCall function) {
  const auto prepare = [=](Call &call, const Cloud &cloud) -> Launch {
    const gpcl_cloud *input = call.input(cloud);
    const gpcl_outputs outputs = filter_outputs(call, cloud, steps.back().step.voxel);
    return [=, &call] { return function(call.context(), input, unwrap(steps), &outputs); };
  };
  return {name, "points", prepare,
          [=](const Cloud &cloud) { return reference_chain(cloud, unwrap(steps)); }};
}

} // namespace

const Matrix kPose = {0.8799,  -0.3720, 0.2955,  0.7,  //
                      0.4357,  0.8798,  -0.1898, -1.3, //
                      -0.1894, 0.2958,  0.9363,  0.1};

Outcome run(gpcl_context *context, const Operation &operation, const Cloud &cloud,
            const Request &request) {
  Call call(context, request);
  return call.finish(operation.prepare(call, cloud)());
}

gpcl_grid_spec cubes(double leaf) {
  return {{leaf, leaf, leaf}, GPCL_ANCHOR_ZERO, {}};
}

gpcl_voxel_options voxels(double leaf, gpcl_policy policy) {
  gpcl_voxel_options options{};
  options.grid = cubes(leaf);
  options.policy = policy;
  return options;
}

gpcl_box box_between(const Position &min, const Position &max) {
  gpcl_box box{};
  std::copy(min.begin(), min.end(), box.min);
  std::copy(max.begin(), max.end(), box.max);
  return box;
}

gpcl_limits limits_on(const char *field_name, double min, double max) {
  return {field_name, min, max, false, false, false};
}

Step::Step(const Matrix &transform) {
  step.transform = keep_copy(transform, parameters)->data();
}
Step::Step(const gpcl_range &range) {
  step.range = keep_copy(range, parameters);
}
Step::Step(const gpcl_box &box) {
  step.box = keep_copy(box, parameters);
}
Step::Step(const gpcl_limits &limits) {
  step.limits = keep_copy(limits, parameters);
}
Step::Step(const gpcl_voxel_options &voxel) {
  step.voxel = keep_copy(voxel, parameters);
}

Operation find_grid(const gpcl_grid_spec &spec) {
  const auto prepare = [=](Call &call, const Cloud &cloud) -> Launch {
    const gpcl_cloud *input = call.input(cloud);
    const gpcl_memory memory = call.request().output;
    gpcl_grid *grid = call.grid(memory);
    return [=, &call] { return gpcl_find_grid(call.context(), input, &spec, grid, memory); };
  };
  return {"find_grid", "", prepare,
          [=](const Cloud &cloud) { return reference_grid(cloud, spec); }};
}

Operation hash_buckets(const gpcl_grid_spec &spec) {
  const auto prepare = [=](Call &call, const Cloud &cloud) -> Launch {
    const gpcl_cloud *input = call.input(cloud);
    const gpcl_buckets buckets = {
        call.output("bucket_of_point", sizeof(int32_t)), call.output("order", sizeof(int32_t)),
        call.output("begin", sizeof(uint32_t)), call.output("end", sizeof(uint32_t)),
        call.output("count", sizeof(uint32_t))};
    return [=, &call] { return gpcl_hash_buckets(call.context(), input, &spec, &buckets); };
  };
  return {"hash_buckets", "bucket_of_point", prepare,
          [=](const Cloud &cloud) { return reference_buckets(cloud, spec); }};
}

Operation voxel_grid(const gpcl_voxel_options &options) {
  constexpr const char *kPolicies[] = {"centroid", "first", "nearest", "uniform"};
  return filter(std::string("voxel_grid, ") + kPolicies[options.policy] + ", leaf " +
                    testing::PrintToString(options.grid.leaf[0]),
                {options}, [](auto context, auto cloud, const Steps &steps, auto outputs) {
                  return gpcl_voxel_grid(context, cloud, steps[0].voxel, outputs);
                });
}

Operation crop_box(const gpcl_box &box) {
  return filter("crop_box", {box}, [](auto context, auto cloud, const Steps &steps, auto outputs) {
    return gpcl_crop_box(context, cloud, steps[0].box, outputs);
  });
}

Operation pass_through(const gpcl_limits &limits) {
  return filter("pass_through", {limits},
                [](auto context, auto cloud, const Steps &steps, auto outputs) {
                  return gpcl_pass_through(context, cloud, steps[0].limits, outputs);
                });
}

Operation chain(const std::vector<Step> &steps) {
  return filter("run_chain", steps, [](auto context, auto cloud, const Steps &all, auto outputs) {
    return gpcl_run_chain(context, cloud, all.data(), all.size(), outputs);
  });
}

Operation mark_first(const std::function<Indices(const Cloud &)> &bucket_of_point) {
  const auto prepare = [=](Call &call, const Cloud &cloud) -> Launch {
    const Indices buckets = bucket_of_point(cloud);
    const gpcl_array *input = call.input(to_bytes(buckets), buckets.size());
    gpcl_array *markers = call.output("markers", 1);
    return [=, &call] { return gpcl_mark_first_in_bucket(call.context(), input, markers); };
  };
  return {"mark_first_in_bucket", "", prepare,
          [=](const Cloud &cloud) { return reference_markers(bucket_of_point(cloud)); }};
}

Operation compact(const std::function<Bytes(const Cloud &)> &markers) {
  const auto prepare = [=](Call &call, const Cloud &cloud) -> Launch {
    const gpcl_cloud *input = call.input(cloud);
    const Bytes flags = markers(cloud);
    const gpcl_array *placed = call.input(flags, flags.size());
    const gpcl_outputs outputs = filter_outputs(call, cloud, nullptr);
    return [=, &call] { return gpcl_compact(call.context(), input, placed, &outputs); };
  };
  return {"compact", "points", prepare,
          [=](const Cloud &cloud) { return reference_compact(cloud, markers(cloud)); }};
}

Indices random_buckets(const Cloud &cloud) {
  Random random(cloud.count);
  Indices buckets(cloud.input_count());
  for (int32_t &bucket : buckets)
    bucket = static_cast<int32_t>(random.below(buckets.size() / 4 + 2)) - 1;
  return buckets;
}

Bytes random_markers(const Cloud &cloud) {
  Random random(cloud.count);
  Bytes markers(cloud.input_count());
  for (uint8_t &marker : markers)
    marker = random.below(2) ? static_cast<uint8_t>(random.bits()) : 0;
  return markers;
}

Outcome filter_a_scan(gpcl_context *context, size_t count) {
  return run(context, voxel_grid(voxels(0.3)), scan(xyzi16(), count), only("points"));
}

std::vector<Operation> every_filter() {
  // Gives a scan some 10^12 cells: too many for any table of cells.
  constexpr double kSparseLeaf = 0.001;
  const gpcl_box box = box_between({-5, -6, -1}, {6, 4, 1.5});
  return {voxel_grid(voxels(0.7)),
          voxel_grid(voxels(kSparseLeaf)),
          voxel_grid(voxels(0.7, GPCL_POLICY_FIRST)),
          voxel_grid(voxels(0.7, GPCL_POLICY_NEAREST)),
          voxel_grid(voxels(0.7, GPCL_POLICY_UNIFORM)),
          crop_box(box),
          pass_through(limits_on("z", -1, 0.5)),
          chain({kPose, box, voxels(0.7)}),
          compact(random_markers)};
}

std::vector<Operation> every_operation() {
  std::vector<Operation> all = every_filter();
  all.insert(all.end(),
             {find_grid(cubes(0.7)), hash_buckets(cubes(0.7)), mark_first(random_buckets)});
  return all;
}

} // namespace core_test
