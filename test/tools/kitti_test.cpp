#include "files.h"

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

TEST_F(Kitti, TellsFiveFloatsForEachPointFromFour) {
  std::string five, four, whole;
  for (int i = 0; i < 80; i++) {
    const float ring = static_cast<float>(i % 32), x = ring + 0.5f;
    five += bytes_of<float>({x, 0.25, -1.5, 90, ring});
    four += bytes_of<float>({x, 0.25, -1.5, 90});
    whole += bytes_of<float>({ring, 2, 3, 0});
  }
  EXPECT_TRUE(contains(read_error(put("five.pcd.bin", five)), "five floats for each point"));
  EXPECT_EQ(Cloud(put("four.pcd.bin", four)).values("intensity"), Numbers(80, 90));
  EXPECT_EQ(Cloud(put("whole.bin", whole)).values("z"), Numbers(80, 3));
}

} // namespace
} // namespace tools_test
