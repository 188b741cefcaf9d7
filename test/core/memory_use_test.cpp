#include "support/backends.h"

namespace core_test {
namespace {

using MemoryUse = OnBackend;
GPCL_RUN_ON_EVERY_BACKEND(MemoryUse);

uint64_t allocations(const Context &context) {
  return gpcl_get_memory_use(context.get()).allocations;
}

size_t bytes_held(const Context &context) {
  const gpcl_memory_use use = gpcl_get_memory_use(context.get());
  return use.scratch + use.copies + use.staging;
}

gpcl_status filter(const Context &context, const Cloud &cloud, double leaf = 0.2) {
  return run(context.get(), voxel_grid(voxels(leaf)), cloud, only("points")).status;
}

TEST_P(MemoryUse, StopsGrowingOnceWarm) {
  const Context fresh = fresh_context();
  const auto run_each_operation = [&](size_t count) {
    for (const Request &request : {Request(), lent()})
      for (const Operation &operation : every_operation())
        EXPECT_EQ(run(fresh.get(), operation, scan(xyzi16(), count), request).status, GPCL_OK);
  };
  run_each_operation(3000);
  run_each_operation(3000);
  const uint64_t warm = allocations(fresh);
  EXPECT_GT(warm, 0U);
  for (const size_t count : {3000, 100, 2900})
    run_each_operation(count);
  EXPECT_EQ(allocations(fresh), warm);
}

TEST_P(MemoryUse, IsWarmAfterALargeScanWhateverItsGrid) {
  const Cloud clean = finite_scan(xyzi16(), 60000);
  Cloud spoilt = clean;
  spoilt.set_position(7, {1e5, 1e5, 1e5});
  const Operation operation = voxel_grid(voxels(0.2));
  const Context context = fresh_context();
  ASSERT_EQ(run(context.get(), operation, spoilt, only("points")).status, GPCL_OK);
  const uint64_t allocations = gpcl_get_memory_use(context.get()).allocations;
  ASSERT_EQ(run(context.get(), operation, clean, only("points")).status, GPCL_OK);
  EXPECT_EQ(gpcl_get_memory_use(context.get()).allocations, allocations);
}

TEST_P(MemoryUse, GrowsInFewStepsForScansThatGrowSlowly) {
  const Context fresh = fresh_context();
  ASSERT_EQ(filter(fresh, scan(xyzi16(), 10000)), GPCL_OK);
  size_t scans_that_allocated = 0;
  for (size_t count = 10010; count < 10300; count += 10) {
    const uint64_t before = allocations(fresh);
    ASSERT_EQ(filter(fresh, scan(xyzi16(), count)), GPCL_OK);
    scans_that_allocated += allocations(fresh) != before;
  }
  EXPECT_LE(scans_that_allocated, 5U);
}

TEST_P(MemoryUse, FollowsTheNumberOfPointsInALargeBox) {
  // The promise: 16 MB, plus 48 bytes for each point and 12 for each of its averaged values.
  constexpr size_t kBudget = 16000000 + kLarge * (48 + 4 * 12);
  Cloud cloud = scan(xyzi16(), kLarge);
  for (const double far : {0.0, 1e5}) {
    const Context fresh = fresh_context();
    cloud.set_position(0, {far, far, far});
    ASSERT_EQ(filter(fresh, cloud, 0.02), GPCL_OK);
    EXPECT_LE(gpcl_get_memory_use(fresh.get()).scratch, kBudget) << far;
  }
}

TEST_P(MemoryUse, NeedsNoAllocationAfterAReserve) {
  const Cloud cloud = scan(xyzi16(), 20000);
  const Context rehearsal = fresh_context();
  ASSERT_EQ(filter(rehearsal, cloud), GPCL_OK);
  const gpcl_memory_use use = gpcl_get_memory_use(rehearsal.get());

  const Context fresh = fresh_context();
  ASSERT_EQ(gpcl_reserve(fresh.get(), &use), GPCL_OK) << gpcl_last_error(fresh.get());
  const uint64_t reserved = allocations(fresh);
  ASSERT_EQ(filter(fresh, cloud), GPCL_OK);
  EXPECT_EQ(allocations(fresh), reserved);
}

TEST_P(MemoryUse, SurvivesAReserveThatCannotBeMet) {
  const Context fresh = fresh_context();
  gpcl_memory_use use{};
  use.scratch = SIZE_MAX - 1;
  EXPECT_EQ(gpcl_reserve(fresh.get(), &use), GPCL_ERROR_MEMORY);
  EXPECT_TRUE(mentions(gpcl_last_error(fresh.get()), std::to_string(use.scratch)));
  EXPECT_EQ(filter(fresh, scan(xyzi16(), 100)), GPCL_OK);
}

TEST_P(MemoryUse, IsZeroWhenNewAndAfterATrim) {
  const Context fresh = fresh_context();
  EXPECT_EQ(bytes_held(fresh), 0U);
  const Cloud cloud = scan(xyzi16(), 3000);
  const Outcome before = run(fresh.get(), voxel_grid(voxels(0.2)), cloud, lent());
  EXPECT_GT(bytes_held(fresh), 0U);
  gpcl_trim(fresh.get());
  EXPECT_EQ(bytes_held(fresh), 0U);
  EXPECT_TRUE(has_same_bits(run(fresh.get(), voxel_grid(voxels(0.2)), cloud, lent()), before));
}

TEST_P(MemoryUse, StaysUnderTheCapBetweenCalls) {
  gpcl_context_options options = GetParam().options;
  options.scratch_cap = 50000;
  const Context capped = make_context(options);
  const Cloud cloud = scan(xyzi16(), 20000);
  const Operation operation = voxel_grid(voxels(0.2));
  const Outcome uncapped = attempt(operation, cloud);
  for (int repeat = 0; repeat < 2; ++repeat) {
    EXPECT_TRUE(has_same_bits(run(capped.get(), operation, cloud), uncapped));
    EXPECT_LE(bytes_held(capped), options.scratch_cap);
  }
  EXPECT_TRUE(has_same_bits(run(capped.get(), operation, cloud, lent()), uncapped))
      << "the cap must spare lent results";
}

} // namespace
} // namespace core_test
