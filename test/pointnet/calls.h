// Seeded batches, and the calls on them with all arrays in one kind of memory.
#pragma once

#include "reference.h"

#include "core/support/backends.h"

#include <functional>
#include <list>

namespace pointnet_test {

using core_test::every_backend;
using core_test::Random;

Ints random_sizes(Random &random, size_t clouds, int32_t most);
// Uniform in the cube from `middle - half_width` to `middle + half_width`.
Points random_rows(Random &random, const Ints &sizes, double half_width, size_t width = 3,
                   double middle = 0);
// On the multiples of `step` up to `steps` from zero: full of duplicates and of equal distances.
Points lattice_points(Random &random, const Ints &sizes, float step, int steps);
// Indices into clouds of `points`.
Rows<int32_t> random_indices(Random &random, const Ints &centres, size_t nsample,
                             const Ints &points);
Points one_cloud(const Floats &positions);
// Puts a NaN, an infinity or a huge number into one coordinate of one row in `every`.
void add_strays(Random &random, Points &points, size_t every);
// Empty without $GPCL_REAL_DATA.
Points real_scan();

// A call with its arrays, which can be launched any number of times.
class Call {
public:
  static Call ball_query(gpcl_memory memory, const Points &points, const Points &centres,
                         double radius, size_t nsample);
  static Call sample(gpcl_memory memory, const Points &points, const Ints &samples,
                     gpcl_sampling_options options = {});
  static Call group(gpcl_memory memory, const Points &features, const Rows<int32_t> &indices,
                    gpcl_feature_layout layout);
  static Call gradient(gpcl_memory memory, const Points &features, const Rows<int32_t> &indices,
                       gpcl_feature_layout layout, const Floats &of_groups);
  static Call three_nn(gpcl_memory memory, const Points &unknown, const Points &known,
                       bool index_whole_batch);
  // With `of_interpolated`, the gradient.
  static Call interpolate(gpcl_memory memory, const Points &features, const Rows<int32_t> &indices,
                          gpcl_feature_layout layout, const Floats &weights,
                          const Floats *of_interpolated = nullptr);
  static Call search(gpcl_memory memory, const Points &points, const Points *queries, size_t k);

  gpcl_status launch(gpcl_context *context, gpcl_workspace workspace = {}) {
    return launch_(context, workspace);
  }
  // The first result, or the call's `second`.
  Ints result(bool second = false) const;
  // Launches, expects success, and gives the first result.
  Ints run(gpcl_context *context);
  // Fills the results with a value that no call gives.
  void poison();

  size_t workspace_bytes = 0;

private:
  explicit Call(gpcl_memory memory) : memory_(memory) {}
  void *keep(const void *words, size_t count);
  const int32_t *keep_sizes(const Ints &sizes);
  template <typename Value>
  gpcl_batch keep(const Rows<Value> &rows);
  gpcl_array add_result(size_t count);

  gpcl_memory memory_;
  std::list<core_test::Buffer> inputs_, results_;
  std::function<gpcl_status(gpcl_context *, gpcl_workspace)> launch_;
};

// Names the first difference.
testing::AssertionResult same(const Ints &got, const Ints &expected);

class OnBackend : public core_test::OnBackend {
protected:
  // Runs the call, and checks that this back end gave the result.
  static Ints result_of(Call &call);
  static Ints result_of(Call &&call) { return result_of(call); }
};

} // namespace pointnet_test
