// The point layouts and seeded clouds that the cases share.
#pragma once

#include "cloud.h"

namespace core_test {

// Enough points for worker threads and for paths of several tiles. A case that uses this many has
// "Large" in its name, so that a run under compute-sanitizer can leave it out.
constexpr size_t kLarge = 200003;
// One under, on and over a warp, two block sizes and a tile.
constexpr size_t kBoundarySizes[] = {2, 31, 32, 33, 255, 256, 257, 511, 512, 513, 2047, 2048, 2049};
// A place in UTM coordinates, where a float's step is half a metre.
constexpr Position kUtm = {683412.37, 5336107.81, 512.5};

// SplitMix64: unlike <random>'s distributions, the same numbers with every standard library.
class Random {
public:
  explicit Random(uint64_t seed) : state_(seed) {}
  uint64_t bits();
  size_t below(size_t bound) { return bits() % bound; }
  double uniform(double low, double high);
  Indices permutation(size_t count);

private:
  uint64_t state_;
};

Layout xyz12();
Layout xyzi16();
Layout velodyne22(); // intensity, uint16 ring and an unaligned float time
Layout xyzi32();     // pcl::PointXYZI
Layout normal48();   // normal, rgba, label and curvature
Layout doubles32();  // float64 position and time
Layout mixed24();    // float64 x and y, float32 z
Layout every_type(); // one packed field of each gpcl_type, named as in kTypeFields
constexpr const char *kTypeFields[] = {"i8",  "u8",  "i16", "u16", "i32",
                                       "u32", "f32", "f64", "i64", "u64"};
// Position, then one field named "value".
Layout with_value(gpcl_type type, size_t count = 0, gpcl_merge merge = GPCL_MERGE_MEAN);
std::vector<Layout> every_layout();

// Finite points within 8 x 8 x 2 of `centre`, in short runs of neighbours as a lidar gives them.
// Every other byte, padding included, is random.
Cloud finite_scan(const Layout &layout, size_t count, const Position &centre = {});
// The same, with a NaN or an infinity in the position of one point in 37.
Cloud scan(const Layout &layout, size_t count, const Position &centre = {});
// A real scan of xyzi16() from $GPCL_REAL_DATA; empty without it.
Cloud kitti_scan();
// Points at these positions, with random other bytes.
Cloud cloud_at(const std::vector<Position> &positions, const Layout &layout = xyzi16());
// Points on multiples of `step` and one float to either side of them.
Cloud points_on_faces(double step, size_t count);

} // namespace core_test
