#include "calls.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pointnet_test {
namespace {

constexpr uint8_t kPoison = 0xA5;

size_t total(const Ints &sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), 0);
}

} // namespace

Ints random_sizes(Random &random, size_t clouds, int32_t most) {
  Ints sizes(clouds);
  for (int32_t &size : sizes)
    size = static_cast<int32_t>(random.below(most + 1));
  return sizes;
}

Points random_rows(Random &random, const Ints &sizes, double half_width, size_t width,
                   double middle) {
  Points rows{Floats(total(sizes) * width), width, sizes};
  for (float &value : rows.values)
    value = static_cast<float>(middle + random.uniform(-half_width, half_width));
  return rows;
}

Points lattice_points(Random &random, const Ints &sizes, float step, int steps) {
  Points points = random_rows(random, sizes, steps);
  for (float &value : points.values)
    value = std::round(value) * step;
  return points;
}

Rows<int32_t> random_indices(Random &random, const Ints &centres, size_t nsample,
                             const Ints &points) {
  Rows<int32_t> indices{{}, nsample, centres};
  for (size_t cloud = 0; cloud < centres.size(); ++cloud)
    for (size_t slot = 0; slot < centres[cloud] * nsample; ++slot)
      indices.values.push_back(static_cast<int32_t>(random.below(std::max(points[cloud], 1))));
  return indices;
}

Points one_cloud(const Floats &positions) {
  return {positions, 3, {static_cast<int32_t>(positions.size() / 3)}};
}

void add_strays(Random &random, Points &points, size_t every) {
  constexpr float kStrays[] = {NAN, -NAN, INFINITY, -INFINITY, 1e30f, -3e38f, 3e38f, 1e9f};
  for (size_t row = 0; row < points.count(); row += every)
    points.values[row * points.width + random.below(3)] = kStrays[random.below(std::size(kStrays))];
}

Points real_scan() {
  const core_test::Cloud scan = core_test::kitti_scan();
  return {core_test::from_bytes<float>(scan.bytes), 4, {static_cast<int32_t>(scan.count)}};
}

void *Call::keep(const void *words, size_t count) {
  const auto *bytes = static_cast<const uint8_t *>(words);
  return inputs_.emplace_back(memory_, core_test::Bytes(bytes, bytes + 4 * count)).data();
}

const int32_t *Call::keep_sizes(const Ints &sizes) {
  const bool stacked =
      std::adjacent_find(sizes.begin(), sizes.end(), std::not_equal_to<>()) != sizes.end();
  return stacked ? static_cast<int32_t *>(keep(sizes.data(), sizes.size())) : nullptr;
}

template <typename Value>
gpcl_batch Call::keep(const Rows<Value> &rows) {
  return {keep(rows.values.data(), rows.values.size()),
          rows.count(),
          rows.width,
          rows.sizes.size(),
          keep_sizes(rows.sizes),
          memory_};
}

gpcl_array Call::add_result(size_t count) {
  void *data = results_.emplace_back(memory_, core_test::Bytes(4 * count, kPoison)).data();
  return core_test::make_array(data, count, memory_);
}

Call Call::ball_query(gpcl_memory memory, const Points &points, const Points &centres,
                      double radius, size_t nsample) {
  Call call(memory);
  const gpcl_batch of_points = call.keep(points), of_centres = call.keep(centres);
  gpcl_array indices = call.add_result(centres.count() * nsample);
  gpcl_array counts = call.add_result(centres.count());
  call.workspace_bytes = gpcl_ball_query_workspace(of_points.clouds, of_points.count);
  call.launch_ = [=](gpcl_context *context, gpcl_workspace workspace) mutable {
    const gpcl_ball_options options{radius, nsample, workspace};
    return gpcl_ball_query(context, &of_points, &of_centres, &options, &indices, &counts);
  };
  return call;
}

Call Call::sample(gpcl_memory memory, const Points &points, const Ints &samples,
                  gpcl_sampling_options options) {
  Call call(memory);
  const gpcl_batch of_points = call.keep(points);
  options.samples = total(samples);
  options.sizes = call.keep_sizes(samples);
  gpcl_array indices = call.add_result(options.samples);
  call.workspace_bytes = gpcl_sample_farthest_workspace(of_points.clouds, of_points.count);
  call.launch_ = [=](gpcl_context *context, gpcl_workspace workspace) mutable {
    options.workspace = workspace;
    return gpcl_sample_farthest(context, &of_points, &options, &indices);
  };
  return call;
}

Call Call::group(gpcl_memory memory, const Points &features, const Rows<int32_t> &indices,
                 gpcl_feature_layout layout) {
  Call call(memory);
  const gpcl_batch of_features = call.keep(features), of_indices = call.keep(indices);
  gpcl_array groups = call.add_result(indices.values.size() * features.width);
  call.workspace_bytes = gpcl_group_features_workspace(of_features.clouds);
  call.launch_ = [=](gpcl_context *context, gpcl_workspace workspace) mutable {
    const gpcl_group_options options{layout, workspace};
    return gpcl_group_features(context, &of_features, &of_indices, &options, &groups);
  };
  return call;
}

Call Call::gradient(gpcl_memory memory, const Points &features, const Rows<int32_t> &indices,
                    gpcl_feature_layout layout, const Floats &of_groups) {
  Call call(memory);
  gpcl_batch shape = call.keep(features), of_indices = call.keep(indices);
  shape.data = nullptr;
  const auto *terms = static_cast<float *>(call.keep(of_groups.data(), of_groups.size()));
  gpcl_array sums = call.add_result(features.values.size());
  call.workspace_bytes =
      gpcl_group_gradient_workspace(shape.clouds, shape.count, indices.values.size(), shape.width);
  call.launch_ = [=](gpcl_context *context, gpcl_workspace workspace) mutable {
    const gpcl_group_options options{layout, workspace};
    return gpcl_group_gradient(context, &shape, &of_indices, &options, terms, &sums);
  };
  return call;
}

Call Call::three_nn(gpcl_memory memory, const Points &unknown, const Points &known,
                    bool index_whole_batch) {
  Call call(memory);
  const gpcl_batch of_unknown = call.keep(unknown), of_known = call.keep(known);
  gpcl_array distances = call.add_result(3 * unknown.count());
  gpcl_array indices = call.add_result(3 * unknown.count());
  call.workspace_bytes = gpcl_three_nn_workspace(of_known.clouds, of_known.count);
  call.launch_ = [=](gpcl_context *context, gpcl_workspace workspace) mutable {
    const gpcl_three_nn_options options{index_whole_batch, workspace};
    return gpcl_three_nn(context, &of_unknown, &of_known, &options, &distances, &indices);
  };
  return call;
}

Call Call::interpolate(gpcl_memory memory, const Points &features, const Rows<int32_t> &indices,
                       gpcl_feature_layout layout, const Floats &weights,
                       const Floats *of_interpolated) {
  Call call(memory);
  const gpcl_batch known = call.keep(features), slots = call.keep(indices);
  const auto *factors = static_cast<float *>(call.keep(weights.data(), weights.size()));
  const auto *terms = static_cast<float *>(
      of_interpolated ? call.keep(of_interpolated->data(), of_interpolated->size()) : nullptr);
  gpcl_array result = call.add_result((terms ? known.count : slots.count) * known.width);
  call.workspace_bytes =
      gpcl_group_gradient_workspace(known.clouds, known.count, indices.values.size(), known.width);
  call.launch_ = [=](gpcl_context *context, gpcl_workspace workspace) mutable {
    const gpcl_group_options options{layout, workspace};
    if (terms)
      return gpcl_interpolate_gradient(context, &known, &slots, factors, &options, terms, &result);
    return gpcl_three_interpolate(context, &known, &slots, factors, &options, &result);
  };
  return call;
}

Call Call::search(gpcl_memory memory, const Points &points, const Points *queries, size_t k) {
  Call call(memory);
  const gpcl_batch of_points = call.keep(points),
                   of_queries = queries ? call.keep(*queries) : of_points;
  gpcl_array indices = call.add_result(k * of_queries.count);
  gpcl_array distances = call.add_result(k * of_queries.count);
  call.launch_ = [=](gpcl_context *context, gpcl_workspace) mutable {
    const gpcl_batch_search_options options{k, false, false};
    return gpcl_batch_search(context, &of_points, queries ? &of_queries : nullptr, &options,
                             &indices, &distances);
  };
  return call;
}

Ints Call::result(bool second) const {
  return core_test::from_bytes<int32_t>((second ? results_.back() : results_.front()).read());
}

Ints Call::run(gpcl_context *context) {
  EXPECT_EQ(launch(context), GPCL_OK) << gpcl_last_error(context);
  EXPECT_EQ(gpcl_synchronize(context), GPCL_OK) << gpcl_last_error(context);
  return result();
}

void Call::poison() {
  for (core_test::Buffer &buffer : results_)
    buffer.write(core_test::Bytes(buffer.read().size(), kPoison));
}

testing::AssertionResult same(const Ints &got, const Ints &expected) {
  if (got.size() != expected.size())
    return testing::AssertionFailure() << got.size() << " elements, not " << expected.size();
  const auto at = std::mismatch(got.begin(), got.end(), expected.begin());
  if (at.first == got.end())
    return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << "element " << at.first - got.begin() << " is " << *at.first << ", not " << *at.second;
}

Ints OnBackend::result_of(Call &call) {
  Ints result = call.run(context());
  EXPECT_EQ(gpcl_last_backend(context()), backend());
  return result;
}

} // namespace pointnet_test
