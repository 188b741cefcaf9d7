#include "support/backends.h"

#include <cfloat>

namespace core_test {
namespace {

using FindGrid = OnBackend;
GPCL_RUN_ON_EVERY_BACKEND(FindGrid);

constexpr gpcl_anchor kAnchors[] = {GPCL_ANCHOR_ZERO, GPCL_ANCHOR_MINIMUM, GPCL_ANCHOR_GIVEN};

gpcl_grid_spec anchored(gpcl_anchor anchor) {
  return {{0.3, 0.7, 0.1}, anchor, {0.25, -100, 3.5}};
}

TEST_P(FindGrid, CountsCellsFromTheLowestToTheHighestOccupied) {
  const gpcl_grid grid =
      check(find_grid(cubes(0.5)), cloud_at({{-0.25, 1, 7}, {kNan, 90, 90}, {2, 1.25, 7}})).grid();
  EXPECT_EQ(std::vector(grid.min, grid.min + 3), (std::vector<double>{-0.25, 1, 7}));
  EXPECT_EQ(std::vector(grid.max, grid.max + 3), (std::vector<double>{2, 1.25, 7}));
  EXPECT_EQ(std::vector(grid.min_cell, grid.min_cell + 3), (std::vector<int64_t>{-1, 2, 14}));
  EXPECT_EQ(std::vector(grid.cells, grid.cells + 3), (std::vector<uint64_t>{6, 1, 1}));
}

TEST_P(FindGrid, PutsTheOriginAtEachAnchor) {
  for (const gpcl_anchor anchor : kAnchors) {
    check(find_grid(anchored(anchor)), scan(xyzi16(), 1000));
    check(find_grid(anchored(anchor)), scan(doubles32(), 1000, kUtm));
    check(find_grid(anchored(anchor)), scan(mixed24(), 1000, kUtm));
  }
}

TEST_P(FindGrid, IsZeroButForItsSpecWithNoFinitePoint) {
  for (const gpcl_anchor anchor : kAnchors)
    check(find_grid(anchored(anchor)), cloud_at({{kNan, 1, 1}, {1, kInfinity, 1}}));
}

TEST_P(FindGrid, GivesASpecThatNamesTheSameCellsForAnotherCloud) {
  const gpcl_grid first =
      check(find_grid(anchored(GPCL_ANCHOR_MINIMUM)), scan(xyzi16(), 500)).grid();
  const gpcl_grid second = check(find_grid(first.spec), scan(xyzi16(), 400, {50, 0, 0})).grid();
  for (size_t axis = 0; axis < 3; ++axis)
    EXPECT_EQ(second.spec.origin[axis], first.min[axis]);
}

TEST_P(FindGrid, CountsMoreCellsOnAnAxisThan32BitsHold) {
  const Cloud cloud = cloud_at({{-0x1p40, 0, 0}, {0x1p40, 0, 0}});
  EXPECT_EQ(check(find_grid(cubes(1)), cloud).grid().cells[0], (uint64_t{1} << 41) + 1);
}

TEST_P(FindGrid, BoundsTheWholeRangeOfItsType) {
  check(find_grid(cubes(0.1)), cloud_at({{-FLT_MAX, 0, 1e30}, {FLT_MAX, FLT_TRUE_MIN, 0}}));
  check(find_grid(cubes(0.1)), cloud_at({{-DBL_MAX, 0, 1e300}, {DBL_MAX, 1, 0}}, doubles32()));
}

TEST_P(FindGrid, GivesTheSameBitsWhicheverZeroComesFirst) {
  EXPECT_TRUE(has_same_bits(check(find_grid(cubes(1)), cloud_at({{0, 0, 0}, {-0.0, -0.0, -0.0}})),
                            check(find_grid(cubes(1)), cloud_at({{-0.0, -0.0, -0.0}, {0, 0, 0}}))));
}

} // namespace
} // namespace core_test
