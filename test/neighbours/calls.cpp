#include "calls.h"

namespace core_test {
namespace {

template <typename T>
std::vector<T> read_array(const gpcl_array &array) {
  return from_bytes<T>(read_memory(array.data, array.memory, array.count * sizeof(T)));
}

template <typename T>
testing::AssertionResult same_array(const char *name, const std::vector<T> &values,
                                    const std::vector<T> &expected) {
  if (values.size() != expected.size())
    return testing::AssertionFailure()
           << name << " has " << values.size() << " elements, not " << expected.size();
  if (to_bytes(values) == to_bytes(expected))
    return testing::AssertionSuccess();
  size_t i = 0;
  while (i + 1 < values.size() && values[i] == expected[i])
    ++i;
  return testing::AssertionFailure()
         << name << "[" << i << "] is " << values[i] << ", not " << expected[i];
}

using Filter = std::function<gpcl_status(gpcl_context *, const gpcl_cloud *, const gpcl_outputs *)>;

Operation selecting(const char *name, const Filter &filter, bool indices, bool removed) {
  Operation operation;
  operation.name = name;
  operation.main_result = "points";
  operation.prepare = [=](Call &call, const Cloud &cloud) -> Launch {
    const gpcl_cloud *input = call.input(cloud);
    gpcl_outputs outputs{};
    outputs.points = call.output("points", cloud.layout.stride);
    outputs.indices = indices ? call.output("indices", sizeof(int32_t)) : nullptr;
    outputs.removed = removed ? call.output("removed", sizeof(int32_t)) : nullptr;
    outputs.device_count = call.device_count();
    return [=, context = call.context()] { return filter(context, input, &outputs); };
  };
  return operation;
}

template <typename Options, typename Function>
Operation outlier_filter(const char *name, Function function, const Options &options) {
  Operation operation = selecting(
      name,
      [=](gpcl_context *context, const gpcl_cloud *cloud, const gpcl_outputs *outputs) {
        return function(context, cloud, &options, outputs);
      },
      true, true);
  operation.reference = [=](const Cloud &cloud) {
    const Verdict verdict = brute_outliers(cloud, options);
    Expected expected;
    expected.arrays["points"] = cloud.gathered(verdict.kept).bytes;
    expected.arrays["indices"] = to_bytes(verdict.kept);
    expected.arrays["removed"] = to_bytes(verdict.removed);
    return expected;
  };
  return operation;
}

} // namespace

Index::Index(gpcl_context *context, const Cloud &cloud, gpcl_memory memory)
    : context_(context), cloud_(cloud), memory_(memory) {
  EXPECT_EQ(rebuild(cloud), GPCL_OK) << gpcl_last_error(context);
}

gpcl_status Index::rebuild(const Cloud &cloud) {
  cloud_ = cloud;
  Call call(context_, in_memory(memory_, memory_));
  return gpcl_index_build(context_, call.input(cloud), &index_);
}

Rows Index::search(const Cloud *queries, const std::string &only, const Search &call) const {
  gpcl_array indices{};
  indices.memory = memory_;
  gpcl_array distances = indices, counts = indices, begin = indices;
  const auto if_wanted = [&](const char *name, gpcl_array &array) {
    return only.empty() || only == name ? &array : nullptr;
  };
  const gpcl_neighbours outputs{if_wanted("indices", indices), if_wanted("distances", distances),
                                if_wanted("counts", counts), if_wanted("begin", begin)};
  Call placed(context_, in_memory(memory_, memory_));
  EXPECT_EQ(call(queries ? placed.input(*queries) : nullptr, &outputs), GPCL_OK)
      << gpcl_last_error(context_);
  Rows rows{
      read_array<int32_t>(indices), {}, read_array<uint32_t>(counts), read_array<uint32_t>(begin)};
  if (gpcl_describe_index(index_).type == GPCL_FLOAT64) {
    rows.distances = read_array<double>(distances);
  } else {
    const std::vector<float> floats = read_array<float>(distances);
    rows.distances.assign(floats.begin(), floats.end());
  }
  return rows;
}

Rows Index::nearest(const Cloud *queries, size_t k, const std::string &only) const {
  return search(queries, only, [&](const gpcl_cloud *from, const gpcl_neighbours *outputs) {
    return gpcl_nearest_search(context_, index_, from, k, outputs);
  });
}

Rows Index::within(const Cloud *queries, const gpcl_radius_options &options,
                   const std::string &only) const {
  return search(queries, only, [&](const gpcl_cloud *from, const gpcl_neighbours *outputs) {
    return gpcl_radius_search(context_, index_, from, &options, outputs);
  });
}

void Index::check_nearest(const Cloud *queries, size_t k) const {
  EXPECT_TRUE(same_rows(nearest(queries, k), brute_nearest(cloud_, queries ? *queries : cloud_, k)))
      << "k " << k << " in " << cloud_.count << " x " << cloud_.layout.name
      << (queries ? ", with queries" : "");
}

void Index::check_within(const Cloud *queries, const gpcl_radius_options &options) const {
  EXPECT_TRUE(same_rows(within(queries, options),
                        brute_radius(cloud_, queries ? *queries : cloud_, options)))
      << "radius " << options.radius << " in " << cloud_.count << " x " << cloud_.layout.name
      << (queries ? ", with queries" : "");
}

testing::AssertionResult same_rows(const Rows &rows, const Rows &expected) {
  for (const testing::AssertionResult &result :
       {same_array("counts", rows.counts, expected.counts),
        same_array("begin", rows.begin, expected.begin),
        same_array("distances", rows.distances, expected.distances),
        same_array("indices", rows.indices, expected.indices)})
    if (!result)
      return result;
  return testing::AssertionSuccess();
}

Operation radius_outliers(const gpcl_radius_outlier_options &options) {
  return outlier_filter("radius outliers", gpcl_remove_radius_outliers, options);
}

Operation statistical_outliers(const gpcl_statistical_outlier_options &options) {
  return outlier_filter("statistical outliers", gpcl_remove_statistical_outliers, options);
}

Operation steps_of(const std::vector<gpcl_step> &steps, bool indices, bool removed) {
  return selecting(
      "chain",
      [=](gpcl_context *context, const gpcl_cloud *cloud, const gpcl_outputs *outputs) {
        return gpcl_run_chain(context, cloud, steps.data(), steps.size(), outputs);
      },
      indices, removed);
}

Cloud lattice(const Layout &layout) {
  Random random(7);
  std::vector<Position> positions(kTwoLevels);
  for (Position &position : positions)
    for (double &coordinate : position)
      coordinate = static_cast<double>(random.below(12)) - 5;
  return cloud_at(positions, layout);
}

Cloud scan_with_strays() {
  Cloud cloud = scan(xyzi16(), kTwoLevels);
  for (size_t i = 0; i < cloud.count; i += 4)
    cloud.set_position(i, {0, i % 3 ? 0.0 : -0.0, 0});
  const double strays[] = {1e-45, -3e-39, 1e-20, 300, -1e4, 1e9, 1e19, 1e30, -3.4e38, 3.4e38};
  size_t i = 1;
  for (const double stray : strays) {
    cloud.set_position(i += 28, {stray, 0, 0});
    cloud.set_position(i += 28, {1, stray, -stray});
  }
  return cloud;
}

} // namespace core_test
