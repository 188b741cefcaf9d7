// Limits that only millions of points reach. Brute force is too slow there, so each cloud is made
// to have a known answer.
#include "support/backends.h"

namespace core_test {
namespace {

class ManyPoints : public OnBackend {};
GPCL_RUN_ON(, ManyPoints,
            (std::vector<Backend>{{"cpu", options_for(GPCL_BACKEND_CPU)},
                                  {"opencl", options_for(GPCL_BACKEND_OPENCL)},
                                  {"cuda", options_for(GPCL_BACKEND_CUDA)}}));

// Copies of a voxel's points have the same mean. Sums in doubles stop being exact near 2^22 points.
TEST_P(ManyPoints, GiveALargeVoxelTheMeanOfTheFewThatItRepeats) {
  const Cloud few =
      cloud_at({{1.9, -0.7, 1e-5}, {1.0000001, -1e-4, 0.999}, {1.3, -0.9, 3e-3}}, xyz12());
  const gpcl_voxel_options options = voxels(1);
  const Bytes expected = check(voxel_grid(options), few).arrays.at("points");
  for (const size_t copies : {(1u << 18) / 3, (1u << 18) / 3 + 1, (1u << 22) / 3 + 1}) {
    Bytes bytes(copies * few.bytes.size());
    for (size_t copy = 0; copy < copies; ++copy)
      std::memcpy(&bytes[copy * few.bytes.size()], few.bytes.data(), few.bytes.size());
    gpcl_cloud cloud = few.view();
    cloud.data = bytes.data();
    cloud.count = copies * few.count;
    gpcl_array points{};
    gpcl_outputs outputs{};
    outputs.points = &points;
    ASSERT_EQ(gpcl_voxel_grid(context(), &cloud, &options, &outputs), GPCL_OK);
    const auto *first = static_cast<const uint8_t *>(points.data);
    EXPECT_EQ(Bytes(first, first + points.count * cloud.stride), expected) << copies;
  }
}

// 48 MB of positions go to a GPU in three rounds, the last through the staging of the first.
TEST_P(ManyPoints, ArriveInOrderWhenTooLargeForTheStaging) {
  constexpr int32_t kCount = 4000000, kApart = 1009;
  std::vector<float> positions(3 * size_t{kCount}, 2.0f);
  Indices inside;
  for (int32_t i = 0; i < kCount; i += kApart) {
    std::fill_n(&positions[3 * static_cast<size_t>(i)], 3, 0.0f);
    inside.push_back(i);
  }
  const gpcl_cloud cloud = gpcl_float_cloud(positions.data(), kCount, 3);
  gpcl_box box{};
  std::fill_n(box.min, 3, -1);
  std::fill_n(box.max, 3, 1);
  gpcl_array indices{};
  gpcl_outputs outputs{};
  outputs.indices = &indices;
  ASSERT_EQ(gpcl_crop_box(context(), &cloud, &box, &outputs), GPCL_OK);
  const auto *first = static_cast<const int32_t *>(indices.data);
  EXPECT_TRUE(Indices(first, first + indices.count) == inside);
}

} // namespace
} // namespace core_test
