// Hard voxelisation against the loop that defines it.
#include "calls.h"

#include "core/support/faults.h"

#include <cmath>

namespace pointnet_test {
namespace {

using core_test::Buffer;
using core_test::from_bytes;
using core_test::to_bytes;

const gpcl_detector_options kSecond{{0.05, 0.05, 0.1}, {0, -40, -3, 70.4, 40, 1}, 5, 40000, false};
const gpcl_detector_options kPillars{
    {0.16, 0.16, 4}, {0, -39.68, -3, 69.12, 39.68, 1}, 32, 16000, true};
const gpcl_detector_options kSmall{{0.3, 0.25, 0.7}, {-1, -0.9, -1.1, 1, 1, 0.8}, 3, 40, true};

struct Way {
  gpcl_memory memory = GPCL_MEMORY_HOST;
  bool lent = false;
  int only = -1; // the one result to ask for
};

void expect_voxels(gpcl_context *context, const Points &points,
                   const gpcl_detector_options &options, const Voxels &expected, Way way = {}) {
  const size_t columns = options.batch_column ? 4 : 3;
  const size_t words[kResults] = {options.max_points * points.width, columns, 1, columns, 1, 1};
  const Buffer data(way.memory, to_bytes(points.values)), sizes(way.memory, to_bytes(points.sizes));
  const bool is_dense = points.sizes == Ints(points.sizes.size(), points.sizes.at(0));
  const gpcl_batch batch{data.data(),
                         points.count(),
                         points.width,
                         points.sizes.size(),
                         is_dense ? nullptr : static_cast<const int32_t *>(sizes.data()),
                         way.memory};
  const size_t most_voxels =
      std::min(points.count(), options.max_voxels ? batch.clouds * options.max_voxels : SIZE_MAX);
  std::list<Buffer> memory;
  gpcl_array arrays[kResults], *wanted[kResults] = {};
  for (int i = 0; i < kResults; ++i) {
    const size_t capacity = way.lent ? 0 : i <= kCounts ? most_voxels : points.count();
    memory.emplace_back(way.memory, core_test::Bytes(4 * capacity * words[i], 0xA5));
    arrays[i] = core_test::make_array(memory.back().data(), capacity, way.memory);
    const bool exists = options.max_points > 0 || (i != kVoxels && i != kSlotOfPoint);
    wanted[i] = exists && (way.only < 0 || way.only == i) ? &arrays[i] : nullptr;
  }
  const gpcl_detector_voxels outputs{wanted[0], wanted[1], wanted[2],
                                     wanted[3], wanted[4], wanted[5]};
  ASSERT_EQ(gpcl_hard_voxelize(context, &batch, &options, &outputs), GPCL_OK)
      << gpcl_last_error(context);
  for (int i = 0; i < kResults; ++i) {
    if (!wanted[i])
      continue;
    const auto bytes =
        core_test::read_memory(arrays[i].data, way.memory, 4 * arrays[i].count * words[i]);
    EXPECT_TRUE(same(from_bytes<int32_t>(bytes), expected[i])) << "result " << i;
  }
}

class Detector : public OnBackend {
protected:
  static Voxels check(const Points &points, const gpcl_detector_options &options, Way way = {}) {
    Voxels expected = expected_voxels(points, options);
    expect_voxels(context(), points, options, expected, way);
    EXPECT_EQ(gpcl_last_backend(context()), backend());
    return expected;
  }
};

TEST_P(Detector, KeepsTheFirstVoxelsAndTheFirstPointsOfEach) {
  const Points points =
      one_cloud({1.5, 0, 0, 0.5, 0, 1, 1.25, 0, 0, 0, 1, 0, 0.75, 0, 1, 1, 0, 0, 2, 0, 0});
  const Voxels results = check(points, {{1, 1, 1}, {0, 0, 0, 2, 2, 2}, 2, 2, false});
  EXPECT_EQ(results[kCoordinates], (Ints{0, 0, 1, 1, 0, 0}));
  EXPECT_EQ(results[kVoxelOfPoint], (Ints{0, 1, 0, -1, 1, 0, -1}));
  EXPECT_EQ(results[kSlotOfPoint], (Ints{0, 2, 1, -1, 3, -1, -1}));
}

TEST_P(Detector, MatchesTheLoopOnAnyBatchAndCaps) {
  Random random(1);
  for (int round = 0; round < 42; ++round) {
    SCOPED_TRACE(round);
    const size_t clouds = 1 + random.below(5);
    const Ints sizes =
        round % 4 ? random_sizes(random, clouds, 3 << round % 11) : Ints(clouds, 31 * round);
    Points points = random_rows(random, sizes, 1.2, 3 + random.below(6));
    add_strays(random, points, 17);
    gpcl_detector_options options = kSmall;
    options.max_points = static_cast<uint32_t>(random.below(round % 2 ? 4 : 40));
    options.max_voxels = static_cast<uint32_t>(random.below(round % 3 ? 3 : 300));
    options.batch_column = round % 5 > 0;
    check(points, options, {GPCL_MEMORY_HOST, round % 2 == 0});
    check(points, options, {GPCL_MEMORY_HOST, round % 2 == 1, round % kResults});
  }
}

// Within a few ulp of a face, only a correctly rounded division gives the right cell.
TEST_P(Detector, DividesExactlyAtEveryFace) {
  for (const gpcl_detector_options &options : {kSecond, kPillars}) {
    Floats positions;
    for (int axis = 0; axis < 3; ++axis) {
      const double size = options.voxel_size[axis], high = options.range[3 + axis] + size / 2;
      for (int face = 0; options.range[axis] + face * size < high; ++face) {
        float point[] = {1, 1, 0};
        point[axis] = static_cast<float>(options.range[axis] + face * size);
        point[axis] = std::nextafter(std::nextafter(point[axis], -100.0f), -100.0f);
        for (int step = 0; step < 5; ++step, point[axis] = std::nextafter(point[axis], 100.0f))
          positions.insert(positions.end(), point, point + 3);
      }
    }
    check(one_cloud(positions), options);
  }
}

// A negative quotient that rounds to zero is in cell 0, and one that stays a denormal is outside.
TEST_P(Detector, DividesExactlyAtEveryScale) {
  Random random(2);
  Points points = random_rows(random, {2800}, 1);
  for (size_t i = 0; i < points.count(); ++i) {
    float *point = &points.values[3 * i];
    point[0] = std::ldexp(point[0], static_cast<int>(i % 280) - 152);
    point[1] = point[2] = 0;
  }
  for (const double size : {1e-18, 0.3, 2.0, 4.0, 7e9, 1e32})
    check(points, {{size, 1, 1}, {0, 0, 0, size * 2e6, 1, 1}, 0, 0, false});
}

TEST_P(Detector, KeepsTheFirstOfManyPointsInOneCell) {
  Random random(3);
  check(random_rows(random, {3000, 5}, 0.01, 4),
        {{1, 1, 1}, {-0.5, -0.5, -0.5, 2, 2, 2}, 70, 9, true});
}

TEST_P(Detector, MatchesTheLoopOnARealScan) {
  const Points scan = real_scan();
  if (scan.values.empty())
    GTEST_SKIP() << "GPCL_REAL_DATA is not set";
  for (const gpcl_detector_options &options : {kSecond, kPillars})
    EXPECT_GT(check(scan, options)[kCounts].size(), 8000U);
}

// More points than an H100 has threads, so that each takes several.
TEST_P(Detector, TakesPinnedAndDeviceMemory) {
  if (!core_test::is_usable(GPCL_BACKEND_CUDA))
    GTEST_SKIP() << "no CUDA device";
  Random random(4);
  Points points = random_rows(random, {140000, 0, 7000}, 20, 4);
  const Voxels expected = expected_voxels(points, kPillars);
  for (const gpcl_memory memory : {GPCL_MEMORY_PINNED, GPCL_MEMORY_DEVICE})
    for (const bool lent : {false, true})
      expect_voxels(context(), points, kPillars, expected, {memory, lent});
  points.sizes[0]++;
  EXPECT_EQ(Call::search(GPCL_MEMORY_DEVICE, points, nullptr, 1).launch(context()),
            GPCL_ERROR_ARGUMENT);
}

TEST_P(Detector, AllocatesNothingOnceWarm) {
  Random random(5);
  const Points points = random_rows(random, {3000, 20}, 1);
  check(points, kSmall);
  check(points, kSmall);
  const uint64_t allocations = gpcl_get_memory_use(context()).allocations;
  check(points, kSmall);
  EXPECT_EQ(gpcl_get_memory_use(context()).allocations, allocations);
}

GPCL_RUN_ON_EVERY_BACKEND(Detector);

using DetectorFault = core_test::OnFailingGpu;

TEST_P(DetectorFault, IsFinishedOnTheCpuUnderAuto) {
  Random random(6);
  const Points points = random_rows(random, {300, 20}, 1);
  const Voxels expected = expected_voxels(points, kSmall);
  fail_each_call_of([&](gpcl_context *failing) {
    expect_voxels(failing, points, kSmall, expected);
    expect_cpu_only_after_a_fault(failing);
  });
}

GPCL_RUN_ON(, DetectorFault, core_test::gpu_backends());

TEST(DetectorRefusal, NamesTheCause) {
  const core_test::Context context = core_test::make_context(GPCL_BACKEND_CPU);
  const Floats floats = {0.5, 0, 0, 1.5, 0, 0};
  const gpcl_batch points{floats.data(), 2, 3, 1, nullptr, GPCL_MEMORY_HOST};
  float voxel[3];
  gpcl_array voxels = core_test::make_array(voxel, 1);
  gpcl_detector_voxels outputs{};
  outputs.voxels = &voxels;
  const auto expect = [&](const gpcl_detector_options &options, gpcl_status status,
                          const char *words) {
    EXPECT_EQ(gpcl_hard_voxelize(context.get(), &points, &options, &outputs), status) << words;
    EXPECT_TRUE(core_test::mentions(gpcl_last_error(context.get()), words));
  };
  const gpcl_status bad = GPCL_ERROR_ARGUMENT;
  for (const double size : {0.0, -1.0, 1e39, core_test::kNan})
    expect({{1, size, 1}, {0, 0, 0, 2, 2, 2}, 1, 1, false}, bad, "the voxel size in y is");
  for (const double high : {0.0, -1.0, core_test::kInfinity, core_test::kNan})
    expect({{1, 1, 1}, {0, 0, 0, 2, 2, high}, 1, 1, false}, bad, "the range in z is from 0 to");
  expect({{5, 1, 1}, {0, 0, 0, 2, 2, 2}, 1, 1, false}, bad, "less than half a voxel of 5");
  expect({{1e-9, 1, 1}, {0, 0, 0, 2, 2, 2}, 1, 1, false}, GPCL_ERROR_LIMIT, "cells in x are past");
  expect({{1, 1, 1}, {0, 0, 0, 2, 2, 2}, 0, 1, false}, bad, "max_points is 0");
  expect({{1, 1, 1}, {0, 0, 0, 2, 2, 2}, UINT32_MAX, 1, false}, GPCL_ERROR_LIMIT, "padded voxels");
  expect({{1, 1, 1}, {0, 0, 0, 2, 2, 2}, 1, 0, false}, GPCL_ERROR_CAPACITY, "room for 2 elements");
  EXPECT_EQ(gpcl_hard_voxelize(context.get(), nullptr, &kSecond, &outputs), bad);
  EXPECT_EQ(gpcl_hard_voxelize(context.get(), &points, nullptr, &outputs), bad);
  EXPECT_EQ(gpcl_hard_voxelize(context.get(), &points, &kSecond, nullptr), bad);
}

} // namespace
} // namespace pointnet_test
