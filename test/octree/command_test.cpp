// gpcl octree.
#include "tools/process.h"

#include <filesystem>

namespace tools_test {
namespace {

class OctreeCommand : public FileTest {
protected:
  std::string corners() {
    return put("a.pcd", "FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nWIDTH 3\nHEIGHT 1\nDATA ascii\n"
                        "0 0 0\n8 8 8\nnan 0 0\n");
  }
};

TEST_F(OctreeCommand, PrintsEachLevelAndWritesBoxesOrAPicture) {
  const std::string cloud = corners(), boxes = cloud + ".ply", picture = cloud + ".png";
  const Outcome outcome = run_gpcl({"octree", cloud, "--out", boxes}, "--depth 2");
  EXPECT_EQ(outcome.code, 0);
  EXPECT_TRUE(contains(outcome.out, "3 points in 2 leaves; a cube of 8"));
  EXPECT_TRUE(contains(outcome.out, "2         16          2          256"));
  const std::string info = run_gpcl({"info", boxes}).out;
  EXPECT_TRUE(contains(info, "points     16"));
  EXPECT_TRUE(contains(info, "0,0,0 to 8,8,8"));
  EXPECT_EQ(run_gpcl({"octree", cloud, "--out", picture}, "--depth 21").code, 0);
  EXPECT_GT(std::filesystem::file_size(picture), 1000u);
  EXPECT_TRUE(contains(run_gpcl({"octree", boxes, "--out", boxes}).err, "replace the cloud"));
}

TEST_F(OctreeCommand, NamesABadDepth) {
  const Outcome outcome = run_gpcl({"octree", corners()}, "--depth 22");
  EXPECT_EQ(outcome.code, 2);
  EXPECT_TRUE(contains(outcome.err, "from 1 to 21"));
}

} // namespace
} // namespace tools_test
