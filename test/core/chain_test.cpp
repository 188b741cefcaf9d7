#include "support/backends.h"

namespace core_test {
namespace {

class Chain : public OnBackend {
protected:
  static void check_against_single_steps(const std::vector<Step> &steps, const Cloud &cloud) {
    Cloud current = cloud;
    Outcome last;
    for (const Step &step : steps) {
      last = attempt(alone(step), current, only("points"));
      current = Cloud(cloud.layout, last.arrays.at("points"));
    }
    EXPECT_GT(current.count, 0U);
    EXPECT_TRUE(has_same_bits(last, check(chain(steps), cloud)));
  }

private:
  static Operation alone(const Step &step) {
    if (step.step.voxel)
      return voxel_grid(*step.step.voxel);
    if (step.step.box)
      return crop_box(*step.step.box);
    return step.step.limits ? pass_through(*step.step.limits) : chain({step});
  }
};
GPCL_RUN_ON_EVERY_BACKEND(Chain);

constexpr gpcl_range kRing = {1.5, 8, false};

gpcl_box some_box() {
  return box_between({-6, -5, -2}, {5, 7, 2});
}

TEST_P(Chain, MovesThePositionAndNoOtherByte) {
  for (const Layout &layout : {xyz12(), velodyne22(), normal48(), doubles32()})
    check(chain({kPose}), finite_scan(layout, 700));
}

TEST_P(Chain, AppliesATransformHoweverCloseToTheIdentity) {
  const Matrix nudge = {1, 0, 0, 0x1p-20, 0, 1, 0, 0, 0, 0, 1, 0};
  const Outcome got = check(chain({nudge}), cloud_at({{1, 2, 3}}, xyz12()));
  EXPECT_EQ(got.get<float>("points"), (std::vector<float>{1 + 0x1p-20F, 2, 3}));
}

TEST_P(Chain, KeepsPointsOnTheEdgeOfARange) {
  for (const Layout &layout : {xyzi16(), doubles32()}) {
    const Cloud cloud =
        cloud_at({{0, 0, 0}, {3, 4, 0}, {0, 6, 6}, {3, 4, 12}, {3, 4, 12.001}}, layout);
    EXPECT_EQ(check(chain({gpcl_range{5, 13, false}}), cloud).get<int32_t>("indices"),
              (Indices{1, 2, 3}));
    EXPECT_EQ(check(chain({gpcl_range{5, 13, true}}), cloud).get<int32_t>("indices"),
              (Indices{0, 4}));
  }
}

TEST_P(Chain, ListsAPointThatIsNotFiniteAsRemovedUnlessABoxMeetsItFirst) {
  const Cloud cloud = cloud_at({{2, 0, 0}, {kNan, 0, 0}, {0, 0, 0}});
  EXPECT_EQ(check(chain({kRing, some_box()}), cloud).get<int32_t>("removed"), (Indices{1, 2}));
  EXPECT_EQ(check(chain({some_box(), kRing}), cloud).get<int32_t>("removed"), Indices{2});
}

TEST_P(Chain, EqualsItsCropsOneAfterAnother) {
  gpcl_box ego = box_between({-2, -1, -9}, {3, 1, 9});
  ego.negative = true;
  ego.transform = kPose.data();
  for (const Layout &layout : {xyzi16(), velodyne22(), doubles32()})
    check_against_single_steps(
        {kRing, kPose, some_box(), ego, limits_on("z", -1, 2), kPose, limits_on("x", -4, 9)},
        finite_scan(layout, 2000));
}

TEST_P(Chain, EqualsItsStepsOneAfterAnotherWithEachPolicy) {
  for (const gpcl_policy policy :
       {GPCL_POLICY_CENTROID, GPCL_POLICY_FIRST, GPCL_POLICY_NEAREST, GPCL_POLICY_UNIFORM}) {
    gpcl_voxel_options options = voxels(0.6, policy);
    options.limits = limits_on("y", -4, 9);
    check_against_single_steps({kRing, kPose, some_box(), limits_on("intensity", 0, 200), options},
                               scan(xyzi32(), 2000));
    check_against_single_steps({some_box(), options}, scan(xyzi16(), 2000));
  }
}

TEST_P(Chain, AnchorsTheGridAtTheMinimumOfThePointsThatReachIt) {
  gpcl_voxel_options options = voxels(0.6);
  options.grid.anchor = GPCL_ANCHOR_MINIMUM;
  check_against_single_steps({kPose, some_box(), options}, scan(xyzi16(), 2000));
}

TEST_P(Chain, RunsFortySteps) {
  std::vector<Step> steps;
  for (int i = 0; i < 20; ++i)
    steps.insert(steps.end(), {kPose, limits_on("x", -12, 12)});
  check(chain(steps), finite_scan(xyzi16(), 500));
}

TEST_P(Chain, DropsAPointThatATransformTakesPastTheLargestFloat) {
  const Matrix stretch = {1e10, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0};
  const Outcome got = check(chain({stretch, voxels(1)}), cloud_at({{1e30, 0, 0}, {0, 0, 0}}));
  EXPECT_EQ(got.get<int32_t>("voxel_of_point"), (Indices{-1, 0}));
}

TEST_P(Chain, GivesNothingWhenAnEarlyStepDropsEveryPoint) {
  const Outcome got = check(chain({limits_on("z", 50, 60), voxels(1)}), scan(xyzi16(), 500));
  EXPECT_EQ(got.counts.at("points"), 0U);
}

} // namespace
} // namespace core_test
