// What is particular to the voxel hash: its table, its groups, and its atomic sums.
#include "support/backends.h"

#include "common/testing.h"

namespace core_test {
namespace {

// More cells than the smallest table has slots, and than the first call's guess.
constexpr size_t kMany = 9000;

// `cells` cells of a leaf of 1, in an order in which neighbours are far apart.
Cloud scattered(size_t count, size_t cells, const Layout &layout = xyzi16()) {
  Random random(count + cells);
  std::vector<Position> positions;
  for (const int32_t place : random.permutation(count)) {
    const size_t cell = static_cast<size_t>(place) % cells, row = cell / 32, layer = row / 32;
    positions.push_back({static_cast<double>(cell % 32) + random.uniform(-15.9, -15.1),
                         static_cast<double>(row % 32) + random.uniform(-15.9, -15.1),
                         static_cast<double>(layer) + random.uniform(0.1, 0.9)});
  }
  return cloud_at(positions, layout);
}

class VoxelHash : public OnBackend {
protected:
  // Gives the number of voxels.
  static size_t filter(const Context &context, const Cloud &cloud,
                       const gpcl_voxel_options &options = voxels(1)) {
    const Operation operation = voxel_grid(options);
    const Outcome got = run(context.get(), operation, cloud);
    EXPECT_TRUE(meets(got, operation.reference(cloud)));
    EXPECT_TRUE(has_same_bits(got, run(make_context(GPCL_BACKEND_CPU).get(), operation, cloud)));
    return got.counts.at("points");
  }

  static uint32_t growths(const Context &context) { return gpcl_test_table_growths(context.get()); }
};
GPCL_RUN_ON(, VoxelHash, std::vector<Backend>({{"opencl", options_for(GPCL_BACKEND_OPENCL)}}));

TEST_P(VoxelHash, GrowsAFullTableAndDropsNoPoint) {
  for (const gpcl_anchor anchor : {GPCL_ANCHOR_ZERO, GPCL_ANCHOR_MINIMUM}) {
    gpcl_voxel_options options = voxels(1);
    options.grid.anchor = anchor;
    const Context fresh = fresh_context();
    EXPECT_GT(filter(fresh, scattered(kMany, kMany), options), kMany * 9 / 10);
    EXPECT_EQ(growths(fresh), 1U);
  }
}

TEST_P(VoxelHash, CountsNoPointTwiceAfterGrowingAndAllocatesNothing) {
  const Context fresh = fresh_context();
  EXPECT_EQ(filter(fresh, scattered(2 * kMany, 1)), 1U);
  EXPECT_EQ(growths(fresh), 0U);
  const size_t scratch = gpcl_get_memory_use(fresh.get()).scratch;
  EXPECT_EQ(filter(fresh, scattered(2 * kMany, kMany)), kMany);
  EXPECT_EQ(growths(fresh), 1U);
  EXPECT_EQ(gpcl_get_memory_use(fresh.get()).scratch, scratch);
}

TEST_P(VoxelHash, GrowsOnceForScansThatTakeTurns) {
  const Context fresh = fresh_context();
  const Cloud fine = scattered(kMany, kMany), coarse = scattered(kMany, 10);
  for (const Cloud *cloud : {&fine, &coarse, &coarse, &fine, &coarse, &fine})
    ASSERT_EQ(run(fresh.get(), voxel_grid(voxels(1)), *cloud, only("points")).status, GPCL_OK);
  EXPECT_EQ(growths(fresh), 1U);
}

TEST_P(VoxelHash, FindsEveryCellAroundTheSizeOfTheSmallestTable) {
  for (const size_t cells : {3600, 4095, 4096, 4097}) {
    const Context fresh = fresh_context();
    EXPECT_EQ(filter(fresh, scattered(5000, cells)), cells);
  }
}

TEST_P(VoxelHash, OrdersTheCellsOfALargeCloudOnEitherSideOfTheSortsShortCut) {
  constexpr size_t kMostInFewSpans = 48 * 1024;
  const Context cpu = make_context(GPCL_BACKEND_CPU);
  for (const size_t cells : {kMostInFewSpans, kMostInFewSpans + 1}) {
    const Cloud cloud = scattered(cells, cells, xyz12());
    EXPECT_TRUE(has_same_bits(attempt(voxel_grid(voxels(1)), cloud, only("points")),
                              run(cpu.get(), voxel_grid(voxels(1)), cloud, only("points"))));
  }
}

TEST_P(VoxelHash, TellsApartCellsThatDifferOnlyPastBit32) {
  std::vector<Position> positions;
  for (size_t i = 0; i < 600; ++i) {
    positions.push_back({0, 0, 0});
    const size_t step = i / 3 % 100;
    positions.back()[i % 3] = static_cast<double>(step + 1) * 0x1p32;
  }
  EXPECT_EQ(filter(fresh_context(), cloud_at(positions)), 300U);
}

TEST_P(VoxelHash, CarriesBetweenTheWordsOfSumsOfEveryType) {
  const Context fresh = fresh_context();
  for (const size_t cells : {1, 3, 200})
    EXPECT_EQ(filter(fresh, scattered(1500, cells, every_type())), cells);
}

TEST_P(VoxelHash, GivesTheBitsOfSortingOnSeededClouds) {
  gpcl_context_options options = GetParam().options;
  options.portable = true;
  const Context sorting = make_context(options);
  const Layout layouts[] = {xyz12(), velodyne22(), normal48(), every_type()};
  Random random(5);
  for (size_t round = 0; round < 24; ++round) {
    const Cloud cloud = scan(layouts[round % 4], 1 + random.below(3000));
    const Operation operation = voxel_grid(voxels(0.02 * static_cast<double>(1 << round % 11)));
    EXPECT_TRUE(has_same_bits(attempt(operation, cloud), run(sorting.get(), operation, cloud)))
        << "round " << round;
  }
}

} // namespace
} // namespace core_test
