#include "support/backends.h"

#include <cmath>

namespace core_test {
namespace {

class CropBox : public OnBackend {
protected:
  static Indices kept(const gpcl_box &box, const Cloud &cloud) {
    return check(crop_box(box), cloud).get<int32_t>("indices");
  }
};
GPCL_RUN_ON_EVERY_BACKEND(CropBox);

gpcl_box some_box() {
  return box_between({-5, -3, -1}, {4, 6, 1.5});
}

// Points that kPose takes to within rounding of the plane x = `face`.
Cloud points_moved_onto(double face, const Layout &layout) {
  Cloud cloud = finite_scan(layout, 2000);
  for (size_t i = 0; i < cloud.count; ++i) {
    const Position p = cloud.position(i);
    cloud.set(i, "x", (face - kPose[1] * p[1] - kPose[2] * p[2] - kPose[3]) / kPose[0]);
  }
  return cloud;
}

TEST_P(CropBox, KeepsPointsOnAFaceAndNotOneFloatBeyond) {
  const gpcl_box box = box_between({-0.3, -0.2, -0.1}, {0.7, 0.1, 0.1});
  const Cloud cloud = cloud_at({{0.7, 0.1, 0.1},
                                {0, std::nextafter(0.1F, 1.0F), 0},
                                {-0.3, -0.2, -0.1},
                                {std::nextafter(-0.3F, -1.0F), 0, 0}});
  EXPECT_EQ(kept(box, cloud), (Indices{0, 2}));
  check(crop_box(box), points_on_faces(0.1, 2000));
}

TEST_P(CropBox, NeitherKeepsNorListsPointsThatAreNotFinite) {
  const Cloud cloud = cloud_at({{0, 0, 0}, {kNan, 0, 0}, {9, 0, 0}, {0, 0, -kInfinity}});
  gpcl_box box = some_box();
  EXPECT_EQ(check(crop_box(box), cloud).get<int32_t>("removed"), Indices{2});
  box.negative = true;
  EXPECT_EQ(kept(box, cloud), Indices{2});
}

TEST_P(CropBox, KeepsTheOutsideWhenNegative) {
  gpcl_box box = some_box();
  box.negative = true;
  check(crop_box(box), scan(xyzi16(), 2000));
}

TEST_P(CropBox, AcceptsInfiniteBounds) {
  const gpcl_box box = box_between({-kInfinity, -kInfinity, 0}, {kInfinity, 1e300, kInfinity});
  const Cloud cloud = cloud_at({{-3e38, 3e38, 1}, {0, 0, -1}, {kInfinity, 0, 1}});
  EXPECT_EQ(kept(box, cloud), Indices{0});
}

TEST_P(CropBox, KeepsNothingWhenMinExceedsMax) {
  EXPECT_EQ(kept(box_between({1, -9, -9}, {-1, 9, 9}), scan(xyzi16(), 500)), Indices{});
}

TEST_P(CropBox, SubtractsTheTranslation) {
  gpcl_box box = box_between({-1, -1, -1}, {1, 1, 1});
  box.translation[0] = 10;
  EXPECT_EQ(kept(box, cloud_at({{-10, 0, 0}, {0, 0, 0}, {10, 0, 0}})), Indices{2});
}

TEST_P(CropBox, TurnsTheBoxByTheRotation) {
  gpcl_box box = box_between({1, -0.1, -0.1}, {2, 0.1, 0.1});
  box.rotation[2] = M_PI / 2;
  EXPECT_EQ(kept(box, cloud_at({{1.5, 0, 0}, {0, 1.5, 0}, {0, -1.5, 0}})), Indices{1});
}

TEST_P(CropBox, AppliesTransformThenTranslationThenRotation) {
  gpcl_box box = some_box();
  box.transform = kPose.data();
  for (size_t axis = 0; axis < 3; ++axis) {
    box.translation[axis] = Position{1.1, -0.6, 0.3}[axis];
    box.rotation[axis] = Position{0.2, -0.4, 2.1}[axis];
  }
  check(crop_box(box), scan(xyzi16(), 2000));
  check(crop_box(box), scan(doubles32(), 2000));
}

TEST_P(CropBox, PrefersTheInverseRotationMatrixToTheAngles) {
  gpcl_box box = some_box();
  box.rotation[0] = 1;
  Matrix turn = kPose;
  turn[3] = turn[7] = turn[11] = 0;
  box.inverse_rotation = turn.data();
  check(crop_box(box), scan(xyzi16(), 2000));
}

TEST_P(CropBox, SumsTheTransformFromTheRightWithoutFusing) {
  gpcl_box box = box_between({-99, -99, -99}, {0.375, 99, 99});
  box.transform = kPose.data();
  for (const Layout &layout : {xyzi16(), velodyne22(), doubles32()}) {
    const size_t count = kept(box, points_moved_onto(0.375, layout)).size();
    EXPECT_TRUE(count > 200 && count < 1800) << "rounding should decide, but kept " << count;
  }
}

TEST_P(CropBox, SkipsAMatrixCloseToTheIdentityForFloatsOnly) {
  const Cloud on_face = cloud_at({{4, 0, 0}});
  gpcl_box box = some_box();
  Matrix stretch = {1 + 4e-6, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0};
  box.transform = box.inverse_rotation = stretch.data();
  EXPECT_EQ(kept(box, on_face), Indices{0});
  EXPECT_EQ(kept(box, cloud_at({{4, 0, 0}}, doubles32())), Indices{});
  stretch[0] = 1 + 4e-5;
  EXPECT_EQ(kept(box, on_face), Indices{});
}

TEST_P(CropBox, ResolvesMillimetresInDoubleCoordinates) {
  const gpcl_box box = box_between({683412.001, 5336107.001, 0}, {683412.003, 5336107.003, 1});
  for (const Layout &layout : {doubles32(), mixed24()}) {
    const Cloud cloud = cloud_at({{683412.002, 5336107.004, 0.5},
                                  {683412.003, 5336107.001, 0.5},
                                  {683412.000, 5336107.002, 0.5}},
                                 layout);
    EXPECT_EQ(kept(box, cloud), Indices{1});
  }
}

} // namespace
} // namespace core_test
