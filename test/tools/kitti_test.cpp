#include "files.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

namespace tools_test {
namespace {

using Kitti = FileTest;

TEST_F(Kitti, IsFourFloatsForEachPoint) {
  const std::string scan = bytes_of<float>({1, 2, 3, 0.5, 4, 5, 6, 0.25});
  const Cloud cloud(put("a.bin", scan));
  EXPECT_EQ(cloud.layout(), "x:float32 y:float32 z:float32 intensity:float32");
  EXPECT_EQ(cloud.values("intensity"), (Numbers{0.5, 0.25}));
  EXPECT_EQ(save(path("b.bin"), cloud), "");
  EXPECT_EQ(contents(path("b.bin")), scan);
}

TEST_F(Kitti, WritesZerosForAMissingIntensity) {
  EXPECT_EQ(save(path("a.bin"), Cloud(put("a.pcd", text_pcd(xyz_fields, {"1 2 3"})))), "");
  EXPECT_EQ(contents(path("a.bin")), bytes_of<float>({1, 2, 3, 0}));
}

TEST_F(Kitti, NamesAllThatItLoses) {
  const Cloud cloud(put("a.pcd", "FIELDS ring x y z intensity\nSIZE 2 8 8 8 1\nTYPE U F F F U\n"
                                 "WIDTH 1\nHEIGHT 2\nVIEWPOINT 1 0 0 1 0 0 0\nDATA ascii\n"
                                 "7 0.1 2 3 200\n8 4 5 6 9\n"));
  EXPECT_TRUE(contains(save(path("a.bin"), cloud),
                       "a.bin: rounded field 'x' to float32; left out field 'ring'; left out the "
                       "organisation in rows; left out the viewpoint"));
  EXPECT_EQ(contents(path("a.bin")), bytes_of<float>({0.1f, 2, 3, 200, 4, 5, 6, 9}));
}

TEST_F(Kitti, RefusesWhatIsNoScan) {
  EXPECT_TRUE(contains(read_error(put("a.bin", std::string(20, 0))), "20 bytes are not whole"));
  EXPECT_TRUE(contains(read_error(put("a.bin", "# .PCD v0.7    \n")), "name it .pcd"));
  const Cloud flat(put("a.pcd", text_pcd("FIELDS x y\n", {"1 2"})));
  EXPECT_TRUE(contains(write_error(path("b.bin"), flat), "needs the field 'z'"));
  EXPECT_EQ(list(), (Words{"a.bin", "a.pcd"}));
}

TEST_F(Kitti, ANameAsInNuscenesMeansFiveFloatsUnlessThereAreFour) {
  std::string five, four;
  for (int i = 0; i < 80; i++) {
    const float ring = static_cast<float>(i % 32), x = ring + 0.5f;
    five += bytes_of<float>({x, 0.25, -1.5, 90, ring});
    four += bytes_of<float>({x, 0.25, -1.5, 90});
  }
  const Cloud scan(put("five.pcd.bin", five));
  EXPECT_EQ(scan.values("ring")[33], 1);
  EXPECT_EQ(save(path("again.pcd.bin"), scan), "");
  EXPECT_EQ(contents(path("again.pcd.bin")), five);
  EXPECT_TRUE(contains(read_error(put("five.bin", five)), "5 floats for each point"));
  EXPECT_EQ(Cloud(put("four.pcd.bin", four)).values("intensity"), Numbers(80, 90));
}

TEST_F(Kitti, AScanNamedAfterItsPcdStillHasFourFloats) {
  const Cloud scan("data/driver.pcd");
  EXPECT_TRUE(contains(save(path("driver.pcd.bin"), scan), "left out field 'ring'"));
  EXPECT_EQ(contents(path("driver.pcd.bin")).size(), 16 * scan.cloud.count);
}

TEST_F(Kitti, ColumnsNameAnyLayout) {
  const std::string file = put("a.bin", bytes_of<double>({1, 2, 3}) + bytes_of<uint16_t>({0, 7}));
  const Cloud cloud(file, {"x:float64,y:float64,z:float64,_:int16,ring:uint16", {}});
  EXPECT_EQ(cloud.values("z"), Numbers{3});
  EXPECT_EQ(cloud.values("ring"), Numbers{7});
  for (const char *wrong : {"x,y,z", "x,y,z,a,b,c,x", "x,y,z,a,b,c,", "x,y,z,a,b,c,d:half"})
    EXPECT_THROW(Cloud(file, {wrong, {}}), std::runtime_error) << wrong;
}

// The positions of the project's clouds and of any real ones, in runs and shuffled.
class BinGuard : public FileTest {
protected:
  using Point = std::array<float, 3>;

  template <typename Check>
  void for_each_sample(std::initializer_list<size_t> sizes, bool only_finite, Check check) {
    Words paths = real_clouds();
    paths.insert(paths.end(), {"data/street.pcd", "data/driver.pcd"});
    for (const std::string &source : paths) {
      const Cloud cloud(source);
      const Numbers x = cloud.values("x"), y = cloud.values("y"), z = cloud.values("z");
      std::vector<Point> points;
      for (size_t i = 0; i < x.size(); i++)
        if (!only_finite || std::isfinite(x[i]))
          points.push_back({float(x[i]), float(y[i]), float(z[i])});
      for (const bool is_shuffled : {false, true}) {
        if (is_shuffled)
          std::shuffle(points.begin(), points.end(), random_);
        for (const size_t size : sizes) {
          SCOPED_TRACE(source + (is_shuffled ? ", shuffled, " : ", ") + std::to_string(size));
          if (size <= points.size()) {
            const auto first = points.begin() + random_() % (points.size() - size + 1);
            check(std::vector<Point>(first, first + size));
          }
        }
      }
    }
  }

  float fraction() { return std::uniform_real_distribution<float>()(random_); }
  float byte() { return std::round(255 * fraction()); }

private:
  std::mt19937 random_{1};
};

TEST_F(BinGuard, NeverRefusesFourFloats) {
  for_each_sample({3, 15, 60, 210, 420, 1680}, false, [&](const std::vector<Point> &points) {
    std::string files[5];
    for (const auto &[x, y, z] : points) {
      const float intensities[] = {fraction(), byte(), 257 * byte(), 0, -20 * fraction()};
      for (int i = 0; i < 5; i++)
        files[i] += bytes_of<float>({x, y, z, intensities[i]});
    }
    for (const std::string &file : files)
      EXPECT_EQ(read_error(put("a.bin", file)), "");
    if (points.size() >= 60) {
      EXPECT_EQ(Cloud(put("a.pcd.bin", files[0])).cloud.count, points.size());
    }
  });
}

TEST_F(BinGuard, RefusesOtherWidthsAndDoubles) {
  for_each_sample({1200}, true, [&](const std::vector<Point> &points) {
    std::string files[9];
    float ring = 0;
    for (const auto &[x, y, z] : points) {
      const float angle = 6 * fraction(), nx = 0.6f * std::cos(angle), ny = 0.6f * std::sin(angle);
      ring = std::fmod(ring + 1, 32.0f);
      files[0] += bytes_of<float>({x, y, z});
      files[1] += bytes_of<float>({x, y, z, byte(), ring});
      files[2] += bytes_of<float>({x, y, z, byte(), byte(), byte()});
      files[3] += bytes_of<float>({x, y, z, nx, ny, 0.8f, fraction()});
      files[4] += bytes_of<float>({x, y, z, fraction(), nx, ny, 0.8f, fraction()});
      files[5] += bytes_of<float>({x, y, z, fraction(), byte(), byte(), byte(), ring});
      files[6] += bytes_of<float>({x, y, z, 1, fraction(), 0, 0, 0});
      files[7] += bytes_of<float>({x, y, z, 1, 0, 0, 0, 0});
      files[8] += bytes_of<double>({1.1 * x, 1.1 * y, 1.1 * z});
    }
    for (const std::string &file : files)
      EXPECT_TRUE(contains(read_error(put("a.bin", file)), "--columns")) << &file - files;
  });
}

TEST_F(BinGuard, RefusesFourMoreFloatsThatAreNeverNegative) {
  std::string file;
  for (int i = 0; i < 600; i++)
    file += bytes_of<float>({40 * fraction() - 20, 40 * fraction() - 20, 4 * fraction() - 2,
                             fraction(), 30 * fraction(), 20 * fraction(), 3 * fraction(), byte()});
  EXPECT_TRUE(contains(read_error(put("a.bin", file)), "8 floats"));
}

} // namespace
} // namespace tools_test
