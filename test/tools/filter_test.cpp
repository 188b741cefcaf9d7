// What each filter option does, on clouds small enough to work out by hand.
#include "process.h"

#include <memory>

namespace tools_test {
namespace {

class Filter : public FileTest {
protected:
  Outcome run(const std::string &command, const std::string &options) const {
    return run_gpcl({command, path("in.pcd"), path("out.pcd")}, options);
  }

  std::unique_ptr<Cloud> filter(const std::string &command, const std::string &options) const {
    const Outcome outcome = run(command, options);
    EXPECT_EQ(outcome.code, 0) << outcome.err;
    return std::make_unique<Cloud>(path("out.pcd"));
  }

  Numbers x_after(const std::string &command, const std::string &options) const {
    return filter(command, options)->values("x");
  }

  void given(const std::string &fields, const Words &rows) const {
    put("in.pcd", text_pcd(fields, rows));
  }
};

TEST_F(Filter, VoxelTakesEachOptionOfTheGrid) {
  given(xyz_fields, {"2.5 0 0", "0.125 0 0", "0.625 0 0", "1.5 1 0"});
  EXPECT_EQ(x_after("voxel", "--leaf 1"), (Numbers{0.375, 2.5, 1.5}));
  EXPECT_EQ(x_after("voxel", "--leaf=2,4,1"), (Numbers{0.75, 2.5}));
  EXPECT_EQ(x_after("voxel", "--leaf 1 --policy first"), (Numbers{2.5, 0.125, 1.5}));
  EXPECT_EQ(x_after("voxel", "--leaf 1 --policy nearest"), (Numbers{2.5, 0.625, 1.5}));
  EXPECT_EQ(x_after("voxel", "--leaf 1 --policy uniform"), (Numbers{0.625, 2.5, 1.5}));
  EXPECT_EQ(x_after("voxel", "--leaf 1 --min-points 2"), Numbers{0.375});
  EXPECT_EQ(x_after("voxel", "--leaf 1 --origin -0.5,0,0"), (Numbers{0.125, 0.625, 2.5, 1.5}));
  EXPECT_EQ(x_after("voxel", "--leaf 2.4 --origin min"), Numbers{1.1875});
  EXPECT_EQ(x_after("voxel", "--leaf 1 --limits x,0.625,2"), (Numbers{0.625, 1.5}));
  EXPECT_EQ(x_after("voxel", "--leaf 1 --limits x,0.625,2 --negative"), (Numbers{0.375, 2.5}));
}

TEST_F(Filter, VoxelAveragesEachFieldInItsOwnTypeAndColourByChannel) {
  given("FIELDS X Y Z _ rgb ring\nSIZE 8 8 8 1 4 2\nTYPE F F F U U U\n",
        {"5400000.03125 0 0 7 65536 1", "5400000.0625 0 0 7 255 4"});
  const auto cloud = filter("voxel", "--leaf 1");
  EXPECT_EQ(cloud->layout(), Cloud(path("in.pcd")).layout());
  EXPECT_EQ(cloud->values("x"), Numbers{5400000.046875});
  EXPECT_EQ(cloud->values("_"), Numbers{0});
  EXPECT_EQ(cloud->values("rgb"), Numbers{127});
  EXPECT_EQ(cloud->values("ring"), Numbers{2});
}

TEST_F(Filter, VoxelVotesAndNormalisesOnlyWhenAsked) {
  given("FIELDS x y z normal_x normal_y normal_z label\nTYPE F F F F F F U\n",
        {"0 0 0 1 0 0 9", "0 0 0 -1 0 0 9", "0 0 0 0 0 1 0", "0 0 0 0 0 1 2"});
  const auto plain = filter("voxel", "--leaf 1");
  EXPECT_EQ(plain->values("normal_z"), Numbers{0.5});
  EXPECT_EQ(plain->values("label"), Numbers{5});
  const auto typed = filter("voxel", "--leaf 1 --vote label --normalize-normals");
  EXPECT_EQ(typed->layout(), plain->layout());
  EXPECT_EQ(typed->values("normal_z"), Numbers{1});
  EXPECT_EQ(typed->values("label"), Numbers{9});
}

TEST_F(Filter, CropTakesEachOptionOfTheBox) {
  given(xyz_fields, {"-1 0 0", "nan 0 0", "3 0 0", "0 3 0"});
  const std::string box = "--min -1,-1,-1 --max 1,1,1 ";
  EXPECT_EQ(x_after("crop", box), (Numbers{-1}));
  EXPECT_EQ(x_after("crop", box + "--negative"), (Numbers{3, 0}));
  EXPECT_EQ(x_after("crop", box + "--translation 3,0,0"), Numbers{3});
  EXPECT_EQ(x_after("crop", box + "--transform 1,0,0,0,0,1,0,-3,0,0,1,0"), Numbers{0});
  EXPECT_EQ(x_after("crop", "--min 2,-1,-1 --max 4,1,1 --rotation 0,0,1.57"), Numbers{0});
  EXPECT_EQ(x_after("crop", "--min 0,-inf,-inf"), (Numbers{3, 0}));
}

TEST_F(Filter, OutliersTakesEachOptionOfBothFilters) {
  given(xyz_fields, {"0 0 0", "1 0 0", "nan 0 0", "1.5 0 0", "9 0 0"});
  const std::string radius = "--min-neighbours 1 --radius 1 ";
  EXPECT_EQ(x_after("outliers", radius), (Numbers{0, 1, 1.5}));
  EXPECT_EQ(x_after("outliers", radius + "--exclusive"), (Numbers{1, 1.5}));
  EXPECT_EQ(x_after("outliers", radius + "--negative"), Numbers{9});
  EXPECT_EQ(x_after("outliers", "--radius 1 --min-neighbours 2"), Numbers{1});
  // The nearest are 1, 0.5, 0.5 and 7.5 away: a mean of 2.375, and a deviation of 3.42.
  EXPECT_EQ(x_after("outliers", "--mean-k 1 --std-mul 1"), (Numbers{0, 1, 1.5}));
  EXPECT_EQ(x_after("outliers", "--mean-k 1 --std-mul -0.5"), (Numbers{1, 1.5}));
  EXPECT_EQ(x_after("outliers", "--mean-k 1 --std-mul 1 --negative"), Numbers{9});
}

TEST_F(Filter, ChainTakesStepsAfterAVoxelGrid) {
  given(xyz_fields, {"0 0 0", "0.5 0 0", "1.25 0 0", "9 0 0", "9.5 0 0"});
  EXPECT_EQ(x_after("chain", "--radius-outliers 1,1 --voxel 1"), (Numbers{0.25, 1.25, 9.25}));
  EXPECT_EQ(x_after("chain", "--voxel 1 --radius-outliers 1,1"), (Numbers{0.25, 1.25}));
  EXPECT_EQ(x_after("chain", "--voxel 1 --radius-outliers 1,1 --exclusive"), Numbers{});
  EXPECT_EQ(x_after("chain", "--voxel 1 --statistical-outliers 1,1 --negative"), Numbers{9.25});
  EXPECT_EQ(x_after("chain", "--voxel 1 --range 0,2 --voxel 2"), Numbers{0.75});
}

TEST_F(Filter, ChainRunsItsStepsInTheOrderGiven) {
  given(xyz_fields, {"0.3 0 0", "1 0 0", "2 0 0", "3 0 0"});
  const std::string shift = " --transform 1,0,0,1,0,1,0,0,0,0,1,0,0,0,0,1 ";
  EXPECT_EQ(x_after("chain", shift + "--range 2,3"), (Numbers{2, 3}));
  EXPECT_EQ(x_after("chain", "--range 2,3" + shift), (Numbers{3, 4}));
  EXPECT_EQ(x_after("chain", "--range 1,9 --box 2,0,0,2,0,0 --negative --voxel 8"), Numbers{2});
  EXPECT_EQ(x_after("chain", "--pass-through x,0.3,2 --negative"), Numbers{3});
  EXPECT_EQ(x_after("chain", "--pass-through x,0,0.3"), Numbers{0.3f});
}

TEST_F(Filter, KeepsTheViewpointAndOnlyATransformKeepsRows) {
  put("in.pcd", "FIELDS x y z normal_x\nWIDTH 1\nHEIGHT 2\nVIEWPOINT 1 2 3 0 1 0 0\nDATA ascii\n"
                "0 0 0 1\n5 0 0 1\n");
  const auto voxels = filter("voxel", "--leaf 1");
  EXPECT_EQ(voxels->pose(), (Numbers{1, 2, 3, 0, 1, 0, 0}));
  EXPECT_EQ(voxels->height, 1u);
  EXPECT_TRUE(contains(run("chain", "--transform 0,1,0,0,1,0,0,0,0,0,1,0").err, "the normals"));
  EXPECT_EQ(Cloud(path("out.pcd")).height, 2u);
}

TEST_F(Filter, ACloudWithNoFinitePointGivesAnEmptyFile) {
  for (const Words &rows : {Words{}, Words{"nan nan nan"}}) {
    given(xyz_fields, rows);
    EXPECT_EQ(x_after("voxel", "--leaf 1 --format binary_compressed"), Numbers{});
    EXPECT_EQ(x_after("crop", "--max 1,1,1"), Numbers{});
  }
}

TEST_F(Filter, AFieldThatIsMissingOrUnfitExitsWithOneAndWritesNothing) {
  given("FIELDS x y intensity\n", {"1 2 3"});
  const std::pair<const char *, const char *> cases[] = {
      {"--leaf 1", "z"},
      {"--leaf 1 --limits ring,0,1", "no field 'ring'; it has x y intensity"},
      {"--leaf 1 --vote intensity", "--vote needs one integer"},
      {"--leaf 1 --normalize-normals", "no field 'normal_x'"}};
  for (const auto &[options, cause] : cases) {
    const Outcome outcome = run("voxel", options);
    EXPECT_EQ(outcome.code, 1);
    EXPECT_TRUE(contains(outcome.err, path("in.pcd") + ": "));
    EXPECT_TRUE(contains(outcome.err.substr(path("in.pcd").size()), cause));
  }
  EXPECT_EQ(list(), Words{"in.pcd"});
}

TEST_F(Filter, AnErrorPassesOnNoControlCodeOfTheFile) {
  given("FIELDS x y z \x1b[2J\n", {"1 2 3 4"});
  EXPECT_TRUE(contains(run("voxel", "--leaf 1 --vote ring").err, "it has x y z ?[2J\n"));
}

TEST_F(Filter, ABackEndAskedForByNameFailsIfItsDeviceIsAbsent) {
  given(xyz_fields, {"1 2 3"});
  const Outcome outcome = run("voxel", "--leaf 1 --backend cuda --device 99");
  EXPECT_EQ(outcome.code, 1);
  EXPECT_TRUE(contains(outcome.err, "gpcl: "));
  EXPECT_EQ(list(), Words{"in.pcd"});
}

TEST_F(Filter, OneScanIsFilteredInPlaceWithoutWakingTheGpu) {
  const std::string scan = put("scan.pcd", contents("data/street.pcd"));
  const Outcome outcome = run_gpcl({"voxel", scan, scan}, "--leaf 0.2 --backend auto");
  EXPECT_TRUE(contains(outcome.err, "120282 -> 28761 points"));
  EXPECT_TRUE(contains(outcome.err, " on cpu\n"));
  EXPECT_EQ(Cloud(scan).cloud.count, 28761u);
}

TEST_F(Filter, VoxelNeverAveragesClassesFlagsOrReturnNumbers) {
  given("FIELDS x y z classification ReturnNumber scalar_Point_Source_ID\nSIZE 4 4 4 1 4 8\n"
        "TYPE F F F U F F\n",
        {"0 0 0 2 1 7326", "0 0 0 9 3 12", "0 0 0 9 3 7326"});
  const auto voxel = filter("voxel", "--leaf 1");
  EXPECT_EQ(voxel->layout(), Cloud(path("in.pcd")).layout());
  EXPECT_EQ(voxel->values("classification"), Numbers{9});
  EXPECT_EQ(voxel->values("ReturnNumber"), Numbers{3});
  EXPECT_EQ(voxel->values("scalar_Point_Source_ID"), Numbers{7326});
}

TEST_F(Filter, VoxelWarnsIfItAveragesBytesOfUnknownMeaning) {
  given("FIELDS x y z extra_bytes\nSIZE 4 4 4 1\nTYPE F F F U\nCOUNT 1 1 1 2\n", {"0 0 0 1 2"});
  EXPECT_TRUE(contains(run("voxel", "--leaf 1").err, "--policy nearest keeps them whole"));
  EXPECT_EQ(run("voxel", "--leaf 1 --policy nearest --quiet").err, "");
}

TEST_F(Filter, IntegerPositionsAreFilteredAsRealsAndConvertedAsTheyAre) {
  given("FIELDS x y z\nTYPE I I I\n", {"16777217 0 0", "16777218 0 0"});
  EXPECT_EQ(x_after("voxel", "--leaf 4"), Numbers{16777217.5});
  EXPECT_EQ(filter("convert", "")->layout(), "x:int32 y:int32 z:int32");
  EXPECT_EQ(run_gpcl({"encode", path("in.pcd"), path("a.gpc")}, "--step 1").code, 0);
  EXPECT_TRUE(contains(run("convert", "--floats").err, "moved positions by a millimetre or more"));
}

TEST_F(Filter, ASelectionCanKeepTheCloudOrganised) {
  put("in.pcd",
      "FIELDS x y z i\nWIDTH 2\nHEIGHT 2\nDATA ascii\n1 0 0 5\n9 0 0 6\nnan 0 0 7\n2 0 0 8\n");
  const auto cloud = filter(
      "chain", "--range 0,5 --transform 1,0,0,10,0,1,0,0,0,0,1,0 --keep-organized --format ascii");
  EXPECT_EQ(cloud->height, 2u);
  EXPECT_TRUE(
      contains(contents(path("out.pcd")), "11 0 0 5\nnan nan nan 6\nnan nan nan 7\n12 0 0 8\n"));
  EXPECT_TRUE(contains(run("crop", "--max 5,5,5 --keep-organised").err, "4 -> 2 points"));
  EXPECT_EQ(run("chain", "--voxel 1 --keep-organized").code, 2);
}

TEST_F(Filter, ATransformThatCostsAMillimetreNamesTheWayOut) {
  given(xyz_fields, {"0.125 0 0"});
  const std::string rest = ",0,1,0,0,0,0,1,0", far = "--transform 1,0,0,5400000" + rest;
  EXPECT_TRUE(contains(run("chain", far).err, "--doubles keeps them in float64"));
  EXPECT_EQ(run("chain", far + " --doubles --quiet").err, "");
  EXPECT_EQ(Cloud(path("out.pcd")).values("x"), Numbers{5400000.125});
  EXPECT_EQ(run("chain", "--quiet --transform 1,0,0,8000" + rest).err, "");
  given(xyz_fields, {"5400000.5 0 0"});
  EXPECT_EQ(run("chain", "--quiet --transform 1,0,0,-5400000" + rest).err, "");
  EXPECT_TRUE(contains(run("chain", "--transform 1,0,0,-5400000.1" + rest).err, "--doubles"));
}

TEST_F(Filter, NoCommandReplacesAFileThatItReadInPart) {
  const std::string stale = "FIELDS x y z\nPOINTS 1\nDATA ascii\n1 2 3\n4 5 6\n";
  const std::string file = put("in.pcd", stale),
                    other = put("b.pcd", text_pcd(xyz_fields, {"1 2 3"}));
  for (const auto &[command, options] : {std::pair{"crop", "--max 9,9,9"},
                                         {"voxel", "--leaf 1"},
                                         {"chain", "--range 0,9"},
                                         {"clusters", "--tolerance 1"}})
    EXPECT_TRUE(contains(run_gpcl({command, file, file}, options).err, "would lose that part"));
  EXPECT_EQ(run_gpcl({"normals", other, file, "--surface", file}).code, 1);
  EXPECT_EQ(contents(file), stale);
}

TEST_F(Filter, NoCommandReplacesAFileWhoseColumnsItWouldChange) {
  const std::string floats = bytes_of<float>({1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12});
  const Words cases[] = {{"a.bin", floats, "--columns x,y,z,r,g,b"},
                         {"a.bin", floats, "--columns x,y,z"},
                         {"a.csv", "P1,1,2,3\n", "--columns _,x,y,z"},
                         {"a.pts", "x y z time\n1 2 3 4\n", ""}};
  for (const Words &each : cases) {
    const std::string file = put(each[0], each[1]);
    EXPECT_TRUE(contains(run_gpcl({"crop", file, file, "--min=0,0,0"}, each[2]).err, "in place"));
    EXPECT_EQ(contents(file), each[1]);
  }
  const std::string scan = put("a.bin", floats), leica = put("a.pts", "1\n1 2 3 4 5 6 7\n");
  EXPECT_EQ(run_gpcl({"convert", scan, scan}, "--columns x,y,z,intensity").code, 0);
  EXPECT_EQ(run_gpcl({"convert", leica, leica}).code, 0);
}

TEST_F(Filter, EveryCommandThatReadsACloudTakesColumns) {
  std::string points;
  for (const float x : {1.0f, 2.0f, 4.0f})
    points += bytes_of<float>({x, x * x, 1 / x});
  const std::string file = put("a.bin", points), out = path("out.pcd");
  const Words commands[] = {{"info", file},
                            {"convert", file, out},
                            {"voxel", file, out, "--leaf=0.1"},
                            {"compare", "voxel", file, "--leaf=0.1", "--against", out},
                            {"normals", file, out, "--k=3", "--surface", file},
                            {"encode", file, path("a.gpc"), "--step=1"},
                            {"align", file, file, "--method=none"},
                            {"octree", file}};
  for (const Words &command : commands) {
    EXPECT_EQ(run_gpcl(command).code, 1) << command[0];
    EXPECT_EQ(run_gpcl(command, "--columns x,y,z").code, 0) << command[0];
  }
}

} // namespace
} // namespace tools_test
