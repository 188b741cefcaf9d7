#include "files.h"

#include <cmath>
#include <csignal>
#include <random>

#include <sys/resource.h>

// LASzip 3.4 leaks a few bytes as it reads some files, and its writer when it cannot finish one.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" __attribute__((visibility("default"))) const char *__lsan_default_suppressions() {
  return "leak:liblaszip";
}

namespace tools_test {
namespace {

// A LAS 1.4 file of point format 6, byte by byte from the specification, with a scaled extra value,
// a COPC record, and its coordinate system after the points.
class Specimen {
public:
  Specimen() {
    const std::string extra = std::string("\0\0\4\x18", 4) + padded("echo width", 108) +
                              bytes_of<double>({0.5, 0, 0, 10, 0, 0}) + padded("in ns", 32);
    const std::string records = record("copc", 1, "index", 2) + record("LASF_Spec", 4, extra, 2);
    const std::string points = point(100, 0x21, 0x09, 40, 3) + point(-200, 0xf9, 0x64, 2, -4);
    const auto start = static_cast<uint32_t>(375 + records.size());
    bytes = "LASF" + bytes_of<uint16_t>({7, 17}) + padded("", 16) + "\1\4" + padded("scanner", 64) +
            bytes_of<uint16_t>({100, 2020, 375}) + bytes_of<uint32_t>({start, 2}) + "\6" +
            bytes_of<uint16_t>({32}) + padded("", 24) +
            bytes_of<double>({0.01, 0.02, 0.001, 500000, 5400000, -5}) + padded("", 56) +
            bytes_of<uint64_t>({start + points.size()}) + bytes_of<uint32_t>({1}) +
            bytes_of<uint64_t>({2}) + padded("", 120) + records + points +
            record("LASF_Projection", 2112, "LOCAL_CS[\"a 5% slope\"]", 8);
  }

  std::string bytes;

private:
  static std::string padded(std::string text, size_t size) {
    text.resize(size);
    return text;
  }

  static std::string record(const char *user, uint16_t number, const std::string &data, int wide) {
    return padded("", 2) + padded(user, 16) + bytes_of<uint16_t>({number}) +
           bytes_of<uint64_t>({data.size()}).substr(0, wide) + padded("", 32) + data;
  }

  static std::string point(int32_t x, uint8_t returns, uint8_t flags, uint8_t kind, int16_t extra) {
    return bytes_of<int32_t>({x, 50, 7000}) + bytes_of<uint16_t>({900}) +
           bytes_of<uint8_t>({returns, flags, kind, 5}) + bytes_of<int16_t>({-300, 12}) +
           bytes_of<double>({1234.5}) + bytes_of<int16_t>({extra});
  }
};

class Las : public FileTest {
protected:
  void SetUp() override {
    if (!has_laszip())
      GTEST_SKIP() << "LASzip is not on the loader's path";
  }
};

TEST_F(Las, GivesEachValueOfTheSpecificationItsField) {
  const Cloud cloud(put("a.las", Specimen().bytes));
  const std::pair<const char *, Numbers> fields[] = {{"x", {500001, 499998}},
                                                     {"y", {5400001, 5400001}},
                                                     {"z", {2, 2}},
                                                     {"intensity", {900, 900}},
                                                     {"return_number", {1, 9}},
                                                     {"number_of_returns", {2, 15}},
                                                     {"synthetic", {1, 0}},
                                                     {"key_point", {0, 0}},
                                                     {"withheld", {0, 1}},
                                                     {"overlap", {1, 0}},
                                                     {"scanner_channel", {0, 2}},
                                                     {"scan_direction_flag", {0, 1}},
                                                     {"classification", {40, 2}},
                                                     {"scan_angle", {-300, -300}},
                                                     {"point_source_id", {12, 12}},
                                                     {"gps_time", {1234.5, 1234.5}},
                                                     {"echo_width", {11.5, 8}}};
  for (const auto &[name, values] : fields)
    EXPECT_EQ(cloud.values(name), values) << name;
  EXPECT_TRUE(
      contains(cloud.comments, "las.scale 0.01 0.02 0.001\nlas.offset 500000 5400000 -5\n"));
  EXPECT_TRUE(contains(cloud.comments, "las.data LOCAL_CS[\"a 5%25 slope\"]\n"));
  EXPECT_FALSE(contains(cloud.comments, "copc"));
}

TEST_F(Las, KeepsItsIntegersAndRecordsThroughLazPcdAndPly) {
  const std::string original = Specimen().bytes;
  std::string last = put("a.las", original);
  for (const char *name : {"b.laz", "c.pcd", "d.ply", "e.las"}) {
    EXPECT_EQ(save(path(name), Cloud(last)), "");
    last = path(name);
  }
  const std::string again = contents(last);
  const size_t points = 64, last_record = 82;
  EXPECT_EQ(again.substr(again.size() - points),
            original.substr(original.size() - last_record - points, points));
  EXPECT_EQ(again.substr(0, 58), original.substr(0, 58));
  EXPECT_EQ(again.substr(131, 48), original.substr(131, 48));
  EXPECT_TRUE(contains(again, "LOCAL_CS[\"a 5% slope\"]"));
  EXPECT_TRUE(contains(again, "echo width"));
}

TEST_F(Las, KeepsEveryBitOfEveryPointFormat) {
  const std::string header = "# las.scale 1 1 1\n# las.point_format ";
  const char *const more[] = {"", " gps_time", " red", " gps_time red", " x_t",    " red x_t",
                              "", " red",      " nir", " x_t",          " nir x_t"};
  std::mt19937 random(1);
  for (int format = 0; format <= 10; format++) {
    SCOPED_TRACE(format);
    std::string pcd = header + std::to_string(format);
    pcd.append("\nFIELDS x y z").append(more[format]).append("\nPOINTS 50\nDATA binary\n");
    save(path("a.las"), Cloud(put("a.pcd", pcd.append(1000, '\0'))));
    std::string file = contents(path("a.las"));
    ASSERT_EQ(file[104], format);
    const size_t size = 50 * static_cast<size_t>(file[105]);
    for (size_t at = file.size() - size; at < file.size(); at++)
      file[at] = static_cast<char>(random());
    for (const char *name : {"b.las", "b.laz"}) {
      save(path(name), Cloud(put("a.las", file)));
      save(path("c.las"), Cloud(path(name)));
      const std::string again = contents(path("c.las"));
      EXPECT_EQ(again.substr(again.size() - size), file.substr(file.size() - size)) << name;
    }
  }
}

TEST_F(Las, FitsItsScaleToAnyCloudAndNamesWhatItLoses) {
  const Cloud cloud(put(
      "a.pcd", "# a comment\n" + text_pcd("FIELDS x y z intensity rgb ring classification\nSIZE 8 "
                                          "8 8 4 4 2 4\nTYPE F F F F U U F\n",
                                          {"513000.1234567 5403000 1 0.25 66051 7 2.5",
                                           "nan 0 0 0 0 0 0", "513400 5403001 2 0.75 0 8 6"})));
  EXPECT_EQ(save(path("a.laz"), cloud),
            path("a.laz") +
                ": rounded positions to steps of 1e-05; left out 1 points whose position is not "
                "finite; changed values of field 'classification' that point format 7 cannot hold");
  const Cloud again(path("a.laz"));
  EXPECT_NEAR(again.values("x")[0], 513000.12346, 1e-9);
  EXPECT_EQ(again.values("real_intensity"), (Numbers{0.25, 0.75}));
  EXPECT_EQ(again.values("green"), (Numbers{512, 0}));
  EXPECT_EQ(again.values("ring"), (Numbers{7, 8}));
  EXPECT_EQ(again.values("return_number"), (Numbers{1, 1}));
  EXPECT_TRUE(contains(again.comments, "\na comment\n"));
}

TEST_F(Las, MovesItsOffsetAndThenWidensItsScaleIfThePointsNoLongerFit) {
  const std::string header = "# las.scale 0.001 0.001 0.001\n# las.offset 0 0 0\n";
  const std::string fields = "FIELDS x y z\nSIZE 8 8 8\n";
  EXPECT_EQ(
      save(path("a.las"), Cloud(put("a.pcd", header + text_pcd(fields, {"5400000.001 0 0"})))), "");
  EXPECT_NEAR(Cloud(path("a.las")).values("x")[0], 5400000.001, 1e-9);
  const Cloud wide(put("a.pcd", header + text_pcd(fields, {"5400000.001 0 0", "-5400000 0 0"})));
  EXPECT_TRUE(contains(save(path("a.las"), wide), "rounded positions to steps of 0.01"));
}

TEST_F(Las, SaysWhatIsWrongWithAFile) {
  const std::string whole = Specimen().bytes;
  EXPECT_TRUE(contains(read_error(put("a.las", "x,y,z\n")), "is no LAS file"));
  EXPECT_TRUE(contains(read_error(put("a.las", whole.substr(0, whole.size() - 90))),
                       "header says 2 points, data ends after 1"));
  EXPECT_TRUE(contains(read_error(put("a.las", whole.substr(0, whole.size() - 5))), "cut short"));
  std::string stale = whole;
  stale[247] = 1;
  EXPECT_TRUE(contains(Cloud(put("a.las", stale)).warning, "says 1 points; left out 1 after"));
  save(path("a.laz"), Cloud("data/driver.pcd"));
  EXPECT_TRUE(contains(read_error(put("b.laz", contents(path("a.laz")).substr(0, 5000))),
                       "cut short or damaged"));
  EXPECT_TRUE(contains(
      write_error(path("b.las"), Cloud(put("a.pcd", "# las.scale 1\n" + text_pcd(xyz_fields, {})))),
      "cannot make a LAS header of the comment 'las.scale 1'"));
}

TEST_F(Las, AFullDiskLeavesNoFile) {
  const Cloud scan("data/driver.pcd");
  rlimit before = {};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit small = {5000, before.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  const Words errors = {write_error(path("a.las"), scan), write_error(path("a.laz"), scan)};
  setrlimit(RLIMIT_FSIZE, &before);
  std::signal(SIGXFSZ, handler);
  for (const std::string &error : errors)
    EXPECT_TRUE(contains(error, "cannot write: File too large"));
  EXPECT_EQ(list(), Words{});
}

TEST_F(Las, RealSurveysComeBackWithTheSameBitsAndHeader) {
  const Words surveys = real_clouds({"laz"});
  if (surveys.empty())
    GTEST_SKIP() << "GPCL_REAL_DATA has no .laz file";
  for (const std::string &survey : surveys) {
    const Cloud cloud(survey);
    EXPECT_EQ(save(path("a.las"), cloud), "");
    const Cloud again(path("a.las"));
    EXPECT_TRUE(again.bytes() == cloud.bytes()) << survey;
    EXPECT_STREQ(again.comments, cloud.comments);
  }
}

} // namespace
} // namespace tools_test
