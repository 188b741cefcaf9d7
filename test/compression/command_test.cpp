// gpcl encode, decode and info. Order is not kept, so each point carries its number in a field.
#include "tools/process.h"

#include <algorithm>
#include <cstdio>
#include <random>

#include <sys/stat.h>

namespace tools_test {
namespace {

class Compress : public FileTest {
protected:
  // Both return what the command printed, and expect it to succeed.
  std::string encode(const std::string &input, const std::string &options) const {
    const Outcome outcome = run_gpcl({"encode", input, path("a.gpc")}, options);
    EXPECT_EQ(outcome.code, 0) << outcome.err;
    return outcome.err;
  }

  std::string decode(const std::string &options = "") const {
    const Outcome outcome = run_gpcl({"decode", path("a.gpc"), path("a.pcd")}, options);
    EXPECT_EQ(outcome.code, 0) << outcome.err;
    return outcome.err;
  }

  // 400 points in UTM, and one that is not finite.
  std::string survey() const {
    std::mt19937 random(1);
    const auto near = [&](double centre) {
      return std::to_string(std::uniform_real_distribution<>(centre - 9, centre + 9)(random)) + ' ';
    };
    Words rows;
    for (int id = 0; id < 400; id++)
      rows.push_back(near(512345) + near(5412345) + near(80) + near(10) + std::to_string(id));
    rows.emplace_back("nan 0 0 0 400");
    const Cloud cloud(
        put("text.pcd", text_pcd("FIELDS x y z time id\nSIZE 8 8 8 4 2\nTYPE F F F F U\n", rows)));
    gpcl_cloud_file posed = cloud;
    std::copy_n(Numbers{512345.25, 5412345.5, 82, 0, 0, 0, 1}.begin(), 7, posed.viewpoint);
    save(path("survey.pcd"), posed);
    return path("survey.pcd");
  }
};

double worst_error(const Cloud &original, const Cloud &decoded, const std::string &field) {
  const Numbers before = original.values(field), after = decoded.values(field);
  const Numbers ids = decoded.values("id");
  double worst = 0;
  for (size_t i = 0; i < after.size(); i++)
    worst = std::max(worst, std::abs(after[i] - before.at(static_cast<size_t>(ids[i]))));
  return worst;
}

Numbers sorted(Numbers numbers) {
  std::sort(numbers.begin(), numbers.end());
  return numbers;
}

class CompressOn : public Compress, public testing::WithParamInterface<gpcl_backend> {};
INSTANTIATE_TEST_SUITE_P(, CompressOn,
                         testing::Values(GPCL_BACKEND_CPU, GPCL_BACKEND_CUDA, GPCL_BACKEND_OPENCL),
                         [](const auto &each) { return gpcl_backend_name(each.param); });

TEST_P(CompressOn, KeepsUtmDoublesFieldsAndTheViewpoint) {
  gpcl_device_info device{};
  if (!gpcl_describe_device(GetParam(), 0, &device) || !device.usable)
    GTEST_SKIP() << device.detail;
  const std::string name = gpcl_backend_name(GetParam());
  const std::string encoded = encode(survey(), "--step 0.001 --backend " + name);
  EXPECT_TRUE(contains(encoded, "401 -> 400 points"));
  EXPECT_TRUE(contains(encoded, "dropped 1 points that are not finite"));
  const auto bytes = static_cast<double>(contents(path("a.gpc")).size());
  char sizes[80];
  snprintf(sizes, sizeof sizes, "ratio %.2f, %.2f bits per point", 401 * 30 / bytes,
           bytes * (8.0 / 400));
  EXPECT_TRUE(contains(encoded, sizes));
  for (const std::string &printed : {encoded, decode("--backend " + name)})
    for (const std::string &part :
         Words{"on " + name, "ratio", "error bound 0.0005", "order of the points is not kept"})
      EXPECT_TRUE(contains(printed, part));

  const Cloud original(path("survey.pcd")), decoded(path("a.pcd"));
  EXPECT_EQ(decoded.layout(), original.layout());
  EXPECT_EQ(decoded.pose(), original.pose());
  Numbers ids = original.values("id");
  ids.pop_back();
  ASSERT_EQ(sorted(decoded.values("id")), ids);
  EXPECT_EQ(worst_error(original, decoded, "time"), 0);
  for (const char *axis : {"x", "y", "z"})
    EXPECT_LE(worst_error(original, decoded, axis), 0.0005 + 1e-9);
}

TEST_F(Compress, KeepOrderGivesBackAnOrganisedCloud) {
  const char *const input = "data/organized.pcd";
  EXPECT_TRUE(contains(encode(input, "--step 0 --keep-order"), "order of the points is kept"));
  const std::string info = run_gpcl({"info", path("a.gpc")}).out;
  for (const char *part : {"version 2, order kept", "organised as 192 x 16", "error bound 0\n"})
    EXPECT_TRUE(contains(info, part));
  decode();
  ASSERT_EQ(run_gpcl({"convert", input, path("b.pcd")}, "--format binary").code, 0);
  EXPECT_TRUE(contents(path("a.pcd")) == contents(path("b.pcd")));
}

TEST_F(Compress, MaxPointsRefusesALargerFrame) {
  encode("data/driver.pcd", "--step 0.01");
  const Outcome refused = run_gpcl({"decode", path("a.gpc"), path("a.pcd")}, "--max-points 2879");
  EXPECT_EQ(refused.code, 1);
  EXPECT_TRUE(contains(refused.err, "holds 2880 points, and --max-points is 2879"));
  EXPECT_EQ(list(), Words{"a.gpc"});
  decode("--max-points 2880");
}

TEST_F(Compress, FieldsPicksFieldsAndTheirSteps) {
  const Cloud original(survey());
  for (const char *fields : {"id,time:0.5", "all,time:0.5", "time:0.5 --fields id"}) {
    EXPECT_EQ(encode(path("survey.pcd"), std::string("--quiet --step 1 --fields ") + fields), "");
    decode("--format ascii");
    const Cloud decoded(path("a.pcd"));
    EXPECT_EQ(decoded.encoding, GPCL_ENCODING_ASCII);
    EXPECT_NEAR(worst_error(original, decoded, "time"), 0.24, 0.01);
  }
  encode(path("survey.pcd"), "--step 1 --fields x,y,z");
  decode();
  EXPECT_EQ(Cloud(path("a.pcd")).layout(), "x:float64 y:float64 z:float64");
}

TEST_F(Compress, ALeafKeepsWhatTheVoxelCommandDoes) {
  for (const std::string options : {"--leaf 0.5", "--leaf 0.5 --policy nearest"}) {
    EXPECT_TRUE(contains(encode("data/colored.pcd", options), "error bound 0.025"));
    decode();
    ASSERT_EQ(run_gpcl({"voxel", "data/colored.pcd", path("v.pcd")}, options).code, 0);
    const auto colors = [](const Cloud &cloud) {
      const std::string bytes = cloud.bytes(io_find_field(&cloud.cloud, "rgb") ? "rgb" : "rgba");
      Words each;
      for (size_t at = 0; at < bytes.size(); at += 4)
        each.push_back(bytes.substr(at, 4));
      std::sort(each.begin(), each.end());
      return each;
    };
    EXPECT_EQ(colors(Cloud(path("a.pcd"))), colors(Cloud(path("v.pcd"))));
  }
}

TEST_F(Compress, DuplicatesStayUnlessMergedOrVotedOn) {
  const std::string input = put("in.pcd", text_pcd("FIELDS x y z k\nSIZE 4 4 4 1\nTYPE F F F U\n",
                                                   {"1 1 1 2", "1 1 1 8", "1 1 1 8"}));
  const std::pair<const char *, Numbers> cases[] = {{"--step 1", {2, 8, 8}},
                                                    {"--step 1 --merge", {2}},
                                                    {"--leaf 1", {6}},
                                                    {"--leaf 1 --vote k", {8}}};
  for (const auto &each : cases) {
    encode(input, each.first);
    decode();
    EXPECT_EQ(sorted(Cloud(path("a.pcd")).values("k")), each.second) << each.first;
  }
}

TEST_F(Compress, AFolderGoesOnPastABadFile) {
  mkdir(path("in").c_str(), 0700);
  put("in/one.pcd", text_pcd(xyz_fields, {"1 2 3"}));
  put("in/none.pcd", text_pcd(xyz_fields, {}));
  put("in/bad.pcd", "nonsense");
  Outcome outcome = run_gpcl({"encode", path("in"), path("packed")}, "--step 1");
  EXPECT_EQ(outcome.code, 1);
  EXPECT_TRUE(contains(outcome.err, "2 of 3 files"));
  EXPECT_EQ(list("packed"), (Words{"none.gpc", "one.gpc"}));
  EXPECT_EQ(run_gpcl({"decode", path("packed"), path("out")}).code, 0);
  EXPECT_EQ(Cloud(path("out/one.pcd")).values("z"), Numbers{3});
  EXPECT_EQ(Cloud(path("out/none.pcd")).cloud.count, 0U);

  put("packed/none.GPC", contents(path("packed/one.gpc")));
  outcome = run_gpcl({"decode", path("packed"), path("ply")}, "--to ply");
  EXPECT_TRUE(contains(outcome.err, "would also be written"));
  EXPECT_EQ(list("ply"), Words{"one.ply"});
  EXPECT_TRUE(contains(run_gpcl({"decode", path("in"), path("out")}).err, "holds no .gpc file"));
}

TEST_F(Compress, InfoReadsEachHeaderAndDecodeTakesOneFrame) {
  encode(put("in.pcd", text_pcd(xyz_fields, {"0.1 2 3", "4 5 6"})), "--leaf 1 --merge");
  const std::string first = contents(path("a.gpc"));
  encode(survey(), "--step 0.01 --fields all,time:0.5");
  put("a.gpc", first + contents(path("a.gpc")));
  const Outcome info = run_gpcl({"info", path("a.gpc")});
  EXPECT_EQ(info.code, 0);
  for (const char *part : {"gpc, version 1", "2, duplicates merged", "leaf       1\n",
                           "0.1,2,3 to 4,5,6", "frame 2", "0.01, error bound 0.005",
                           "512345.25 5412345.5 82 0 0 0 1", "float32, step 0.5", "uint16, exact"})
    EXPECT_TRUE(contains(info.out, part));
  const Words arguments = {"decode", path("a.gpc"), path("a.pcd")};
  EXPECT_TRUE(contains(run_gpcl(arguments).err, "holds several frames"));
  EXPECT_TRUE(contains(run_gpcl(arguments, "--frame 3").err, "its last is frame 2"));
  EXPECT_TRUE(contains(decode("--frame 1"), ": 2 points"));
  EXPECT_TRUE(contains(decode("--frame 2"), ": 400 points"));
}

TEST_F(Compress, AHeaderOfManyLongNamesIsRead) {
  std::string names = "FIELDS x y z", sizes = "SIZE 4 4 4", types = "TYPE F F F", row = "1 2 3";
  for (int i = 0; i < 40; i++) {
    names += ' ' + std::string(200, 'f') + std::to_string(i);
    sizes += " 1";
    types += " U";
    row += " 7";
  }
  encode(put("in.pcd", text_pcd(names + '\n' + sizes + '\n' + types + '\n', {row})), "--step 1");
  decode();
  EXPECT_EQ(Cloud(path("a.pcd")).layout(), Cloud(path("in.pcd")).layout());
}

TEST_F(Compress, ABadFileIsNamedAndLeavesTheOldOutput) {
  encode("data/driver.pcd", "--step 0.01");
  const std::string frame = contents(path("a.gpc"));
  const auto flipped = [&](size_t offset) {
    std::string bytes = frame;
    bytes[offset] ^= 2;
    return bytes;
  };
  const struct {
    std::string bytes, cause;
    int info_code;
  } cases[] = {{"", "cut short", 1},
               {frame.substr(0, 50), "cut short", 1},
               {frame.substr(0, frame.size() - 1), "cut short", 1},
               {flipped(4), "needs a newer gpcl", 1},
               {flipped(21), "damaged", 1},
               {flipped(frame.size() - 50), "damaged", 0},
               {frame + "more", "frame 2, at byte " + std::to_string(frame.size()), 1},
               {contents("data/driver.pcd"), "no .gpc frame", 1}};
  put("old.pcd", "old");
  for (const auto &bad : cases) {
    const Outcome outcome = run_gpcl({"decode", put("a.gpc", bad.bytes), path("old.pcd")});
    EXPECT_EQ(outcome.code, 1);
    EXPECT_TRUE(contains(outcome.err, path("a.gpc") + ": "));
    EXPECT_TRUE(contains(outcome.err, bad.cause));
    EXPECT_EQ(run_gpcl({"info", path("a.gpc")}).code, bad.info_code) << bad.cause;
  }
  EXPECT_EQ(contents(path("old.pcd")), "old");
  EXPECT_EQ(list(), (Words{"a.gpc", "old.pcd"}));
}

TEST_F(Compress, AWrongCommandLineSaysWhyAndWritesNothing) {
  const struct {
    const char *command, *output, *options, *cause;
    int code;
  } cases[] = {{"encode", "a.gpc", "", "needs a step", 2},
               {"encode", "a.gpc", "--step 0", "a step is one number", 2},
               {"encode", "a.gpc", "--keep-order", "needs a step", 2},
               {"encode", "a.gpc", "--keep-order --step -1", "a step is one number", 2},
               {"encode", "a.gpc", "--keep-order --leaf 1", "does not go with", 2},
               {"encode", "a.gpc", "--step 1 --effort most", "best", 2},
               {"decode", "a.pcd", "--max-points -1", "whole number", 2},
               {"encode", "a.gpc", "--leaf 1,1,2", "a leaf is one positive number", 2},
               {"encode", "a.gpc", "--step 1 --policy first", "need --leaf", 2},
               {"encode", "a.gpc", "--leaf 1 --policy first --vote ring", "centroid policy", 2},
               {"encode", "a.gpc", "--step 1 --fields ring,", "needs names", 2},
               {"encode", "a.gpc", "--step 1 --fields ring:-1", "a field's step", 2},
               {"encode", "a.gpc", "--step 1 --fields rung", "no field \"rung\"", 1},
               {"encode", "a.gpc", "--step 1 --fields ring:0.5", "whole", 1},
               {"encode", "a.pcd", "--step 1", "must end in .gpc", 2},
               {"encode", "no/a.gpc", "--step 1", "no/a.gpc: ", 1},
               {"decode", "a.gpc", "", "must end in .pcd", 2},
               {"decode", "a.pcd", "--frame 0", "from 1", 2},
               {"decode", "a.pcd", "--to ply", "--to is for a folder", 2}};
  for (const auto &wrong : cases) {
    const Outcome outcome =
        run_gpcl({wrong.command, "data/driver.pcd", path(wrong.output)}, wrong.options);
    EXPECT_EQ(outcome.code, wrong.code) << wrong.command << ' ' << wrong.options;
    EXPECT_TRUE(contains(outcome.err, wrong.cause));
  }
  EXPECT_EQ(list(), Words{});
}

} // namespace
} // namespace tools_test
