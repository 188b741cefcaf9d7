// gpcl map. Its oracle is `gpcl chain` on one file of all the posed points.
#include "map/map.h"
#include "tools/process.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <random>
#include <set>
#include <sstream>
#include <utility>

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace tools_test;

namespace {

#pragma pack(push, 1)
template <typename Real>
struct Point {
  uint32_t label;
  Real x, y, z;
  float intensity, normal[3];
  double time;
  uint32_t rgb;
  int16_t ring;
  uint8_t classification;
  int64_t ticks;
};
#pragma pack(pop)

template <typename Real>
std::string pcd_of(const std::vector<Point<Real>> &points) {
  const std::string count = std::to_string(points.size());
  return std::string("FIELDS label x y z intensity normal_x normal_y normal_z time rgb ring "
                     "classification ticks\nSIZE 4 ") +
         (sizeof(Real) == 4 ? "4 4 4" : "8 8 8") +
         " 4 4 4 4 8 4 2 1 8\nTYPE U F F F F F F F F U I U I\nWIDTH " + count +
         "\nHEIGHT 1\nPOINTS " + count + "\nDATA binary\n" +
         std::string(reinterpret_cast<const char *>(points.data()),
                     points.size() * sizeof points[0]);
}

// Lowers a limit of this process, and of those that it starts, while it lives.
class ResourceLimit {
public:
  ResourceLimit(int resource, rlim_t most) : resource_(resource) {
    getrlimit(resource, &usual_);
    const rlimit lower = {most, usual_.rlim_max};
    setrlimit(resource, &lower);
  }
  ~ResourceLimit() { setrlimit(resource_, &usual_); }

private:
  int resource_;
  rlimit usual_{};
};

const std::string identity = "1 0 0 0 0 1 0 0 0 0 1 0\n";

class Map : public FileTest {
protected:
  Map() { mkdir(path("scans").c_str(), 0777); }

  double uniform(double low, double high) {
    return std::uniform_real_distribution<double>(low, high)(random_);
  }

  template <typename Real>
  Point<Real> point_at(double x, double y, double z) {
    Point<Real> point{};
    point.x = Real(x), point.y = Real(y), point.z = Real(z);
    point.label = random_() % 3;
    point.intensity = float(std::ldexp(uniform(-1, 1), int(uniform(-20, 5))));
    for (int axis = 0; axis < 3; axis++)
      point.normal[axis] = float(uniform(-1, 1));
    point.time = 1.7e9 + uniform(0, 100);
    point.rgb = uint32_t(random_());
    point.ring = int16_t(random_());
    point.classification = uint8_t(2 + random_() % 4);
    point.ticks = int64_t(random_());
    return point;
  }

  // Rough ground around the origin, with points on cell faces and some that are not finite.
  std::vector<Point<float>> scan(size_t count) {
    std::vector<Point<float>> points;
    for (size_t i = 0; i < count; i++) {
      const double distance = 25 * std::pow(uniform(0, 1), 2), angle = uniform(0, 7);
      const double x = distance * std::cos(angle), z = i % 97 ? uniform(-0.3, 0.3) : NAN;
      points.push_back(
          point_at<float>(i % 5 ? x : 0.2 * std::round(x / 0.2), distance * std::sin(angle), z));
    }
    return points;
  }

  // Writes scans/, poses.txt, and all.pcd with the posed points.
  void make_drive(double east = 0, size_t points_in_scan = 5000) {
    std::vector<Point<double>> all;
    std::string poses;
    for (int number = 0; number < 6; number++) {
      const double cos = std::cos(0.4 * number), sin = std::sin(0.4 * number);
      const double pose[3][4] = {
          {cos, -sin, 0, east + 3.1 * number}, {sin, cos, 0, -1.7 * number}, {0, 0, 1, 0.01}};
      for (int i = 0; i < 12; i++) {
        char text[32];
        snprintf(text, sizeof text, "%.17g%c", pose[i / 4][i % 4], i < 11 ? ' ' : '\n');
        poses += text;
      }
      const auto points = scan(number == 2 ? 0 : points_in_scan);
      put("scans/" + std::to_string(5 * number) + ".pcd", pcd_of(points));
      for (const Point<float> &from : points)
        all.push_back(posed(from, pose));
    }
    put("poses.txt", poses);
    put("all.pcd", pcd_of(all));
  }

  static Point<double> posed(const Point<float> &from, const double (&pose)[3][4]) {
    Point<double> to{};
    to.label = from.label;
    std::memcpy(&to.intensity, &from.intensity, sizeof from - offsetof(Point<float>, intensity));
    double position[3];
    for (int axis = 0; axis < 3; axis++) {
      const double *row = pose[axis];
      position[axis] = from.x * row[0] + (from.y * row[1] + (from.z * row[2] + row[3]));
      to.normal[axis] =
          float(from.normal[0] * row[0] + (from.normal[1] * row[1] + from.normal[2] * row[2]));
    }
    to.x = position[0], to.y = position[1], to.z = position[2];
    return to;
  }

  Outcome run_map(const std::string &options, const std::string &out = "map.pcd",
                  const std::string &scans = "scans") const {
    return run_gpcl({"map", path(scans), path(out)}, options);
  }

  std::string posing() const { return " --poses " + path("poses.txt") + " "; }

  // Returns what the command printed.
  std::string expect_bytes_of(const std::string &chain, const std::string &options,
                              const std::string &scans = "scans") const {
    SCOPED_TRACE(options);
    EXPECT_EQ(run_gpcl({"chain", path("all.pcd"), path("whole.pcd")}, chain).code, 0);
    EXPECT_GT(Cloud(path("whole.pcd")).cloud.count, 0u);
    const Outcome outcome = run_map(options, "map.pcd", scans);
    EXPECT_EQ(outcome.code, 0) << outcome.err;
    EXPECT_TRUE(contents(path("map.pcd")) == contents(path("whole.pcd")));
    return outcome.err;
  }

  void expect_failure(const std::string &options, const std::string &cause, int code = 1,
                      const std::string &out = "map.pcd") const {
    const Words before = list();
    const Outcome outcome = run_map(options, out);
    EXPECT_EQ(outcome.code, code) << options;
    EXPECT_TRUE(contains(outcome.err, cause));
    EXPECT_EQ(list(), before);
  }

  // The x, y and z of the map's points.
  Numbers positions(const std::string &options) const {
    const Outcome outcome = run_map("--leaf 0.1 " + options);
    EXPECT_EQ(outcome.code, 0) << outcome.err;
    const Cloud map(path("map.pcd"));
    Numbers all;
    for (size_t i = 0; i < map.cloud.count; i++)
      for (const char *axis : {"x", "y", "z"})
        all.push_back(std::round(map.values(axis)[i] * 1e4) / 1e4);
    return all;
  }

  std::mt19937_64 random_{16};
};

// ---- The bytes of one run in memory ----

TEST_F(Map, HasTheBytesOfOneRunWhateverTheMemory) {
  make_drive();
  const std::string options = "--leaf 0.2 --doubles" + posing();
  EXPECT_FALSE(contains(expect_bytes_of("--voxel 0.2", options), "spilled"));
  EXPECT_TRUE(contains(expect_bytes_of("--voxel 0.2", options + "--memory 1M"), "spilled"));
  expect_bytes_of("--voxel 0.2", options + "--memory 3.5MiB --threads 1");
  const std::string merging = " --min-points 2 --vote label --normalize-normals ";
  expect_bytes_of("--voxel 1,2,90" + merging, options + "--leaf 1,2,90 --memory 1M" + merging);
}

TEST_F(Map, RemovesTheOutliersOfOneRunAcrossTiles) {
  make_drive();
  const std::string options = "--leaf 0.2 --doubles" + posing();
  for (const char *memory : {"--memory 1M", "--memory 1G"})
    expect_bytes_of("--voxel 0.2 --radius-outliers 0.4,3",
                    options + "--radius 0.4 --min-neighbours 3 " + memory);
  // One neighbourhood is now more than the memory holds.
  expect_bytes_of("--voxel 0.2 --radius-outliers 4,300",
                  options + "--radius 4 --min-neighbours 300 --memory 1M");
}

TEST_F(Map, OfOneFileIsTheVoxelFiltersResultWithItsFarStrays) {
  auto points = scan(20000);
  for (const double far : {1e9, -1e17, 2e30, 3e38, 3e38, 3.1e38, -3e38})
    points.push_back(point_at<float>(far, 1, far / 2));
  put("all.pcd", pcd_of(points));
  EXPECT_TRUE(contains(expect_bytes_of("--voxel 0.2", "--leaf 0.2 --memory 1M", "all.pcd"),
                       "--doubles would give exact centroids"));
  expect_bytes_of("--voxel 0.2 --radius-outliers 0.5,2",
                  "--leaf 0.2 --memory 1M --radius 0.5 --min-neighbours 2", "all.pcd");
}

class MapOnBackend : public Map, public testing::WithParamInterface<gpcl_backend> {};
INSTANTIATE_TEST_SUITE_P(, MapOnBackend, testing::Values(GPCL_BACKEND_CUDA, GPCL_BACKEND_OPENCL),
                         [](const auto &each) { return gpcl_backend_name(each.param); });

TEST_P(MapOnBackend, HasTheBytesOfTheCpu) {
  gpcl_device_info device;
  if (!gpcl_describe_device(GetParam(), 0, &device) || !device.usable)
    GTEST_SKIP() << device.detail;
  make_drive(0, 1500);
  const std::string name = gpcl_backend_name(GetParam());
  EXPECT_TRUE(contains(expect_bytes_of("--voxel 0.2 --radius-outliers 0.6,2 --backend cpu",
                                       "--leaf 0.2 --radius 0.6 --min-neighbours 2 --doubles" +
                                           posing() + "--memory 1M --backend " + name),
                       "on " + name));
}

template <typename Real>
class CrowdedCell : public Map {};
using Reals = testing::Types<float, double>;
TYPED_TEST_SUITE(CrowdedCell, Reals, );

TYPED_TEST(CrowdedCell, HasTheFiltersMeanThoughItExceedsTheMemory) {
  std::vector<Point<TypeParam>> points;
  for (int cell = 0; cell < 8; cell++)
    for (int i = 0; i < 2560; i++) {
      // The last cell's mean rounds to 0, which lies outside it.
      const double y = cell == 7 ? -1e-30 : cell ? this->uniform(0.01, 0.19) : 0;
      auto point = this->template point_at<TypeParam>(cell * -6.0 + std::abs(y), y, y * y * y);
      // More labels than one pass can count, with a winner in the last pass or a tie.
      point.label = cell % 2 && i < 3 ? UINT32_MAX : uint32_t(this->random_());
      if (cell == 1)
        point.intensity *= 1e-38f, point.time = std::ldexp(point.time, -1070);
      if (cell == 2 && i < 2)
        point.intensity = i ? INFINITY : -INFINITY, point.time = -INFINITY;
      if (cell == 3 && i == 9)
        point.intensity = INFINITY, point.time = -NAN;
      if (cell == 4) // a mean halfway between two values
        point.intensity = i % 2 ? 1 : 1 + 0x1p-23f, point.time = i % 2 ? -1 : -1 - 0x1p-52;
      points.push_back(point);
    }
  for (int i = 0; i < 3000; i++)
    points.push_back(this->template point_at<TypeParam>(this->uniform(-50, 1), 0.1, 0));
  this->put("all.pcd", pcd_of(points));
  const std::string options =
      sizeof(TypeParam) == 8 ? "--memory 1M --doubles --leaf" : "--memory 1M --leaf";
  for (const std::string filter : {" 0.2 --vote label --normalize-normals", " 5"})
    this->expect_bytes_of("--voxel" + filter, options + filter, "all.pcd");
}

TEST_F(Map, IsInFloatsUnlessTheyWouldLoseAMillimetre) {
  for (const double east : {100.0, 500000.0}) {
    make_drive(east, 300);
    expect_bytes_of("--voxel 0.2", "--leaf 0.2 --doubles" + posing());
    ASSERT_EQ(run_map("--leaf 0.2" + posing(), "map.ply").code, 0);
    const Cloud map(path("map.ply"));
    Numbers expected = Cloud(path("whole.pcd")).values("x");
    for (double &x : expected)
      x = east < 1000 ? float(x) : x;
    EXPECT_EQ(map.values("x"), expected);
    EXPECT_TRUE(contains(map.layout(), east < 1000 ? "x:float32" : "x:float64"));
  }
}

TEST_F(Map, OfARealScanIsTheVoxelFiltersResult) {
  if (real_clouds().empty())
    GTEST_SKIP() << "GPCL_REAL_DATA is not set";
  for (const std::string &cloud : real_clouds())
    if (contains(cloud, "seq_0.bin") || contains(cloud, "vlp16") || contains(cloud, "ouster")) {
      save(path("all.pcd"), Cloud(cloud));
      expect_bytes_of("--voxel 0.3", "--leaf 0.3 --memory 1M", "all.pcd");
    }
}

// ---- Scans and poses ----

TEST_F(Map, KeepsCommentsButNoCoordinateSystemThatThePointsHaveLeft) {
  const std::string kept = "surveyed\nlas.global_encoding 1\nlas.record 7 mine x\nlas.data 1\n",
                    system = "las.record 2112 LASF_Projection WKT\nlas.data UTM\n";
  std::istringstream lines(system + kept);
  std::string header;
  for (std::string line; std::getline(lines, line);)
    header += "# " + line + "\n";
  put("scans/a.pcd", header + text_pcd(xyz_fields, {"1 2 3"}));
  put("poses.txt", identity);
  EXPECT_EQ(run_map("--leaf 1 --quiet").err, "");
  EXPECT_EQ(Cloud(path("map.pcd")).comments, system + kept);
  EXPECT_TRUE(contains(run_map("--leaf 1" + posing()).err, "left out the coordinate system"));
  EXPECT_EQ(Cloud(path("map.pcd")).comments, kept);
  EXPECT_TRUE(contains(run_map("--leaf 1 --tile 9 --tile-origin 1,0,0", "tiles").err,
                       "left out the coordinate system"));
  EXPECT_EQ(Cloud(path("tiles/tile_0_0.pcd")).comments, kept);
}

TEST_F(Map, WarnsOfScansWhoseLasHeadersDisagree) {
  const auto warning = [&](const std::string &first, const std::string &second) {
    put("scans/a.pcd", first + text_pcd(xyz_fields, {"1 2 3"}));
    put("scans/b.pcd", second + text_pcd(xyz_fields, {"1 2 3"}));
    return run_map("--leaf 1 --quiet").err;
  };
  const std::string system = "# las.record 2112 LASF_Projection WKT\n# las.data UTM 32\n";
  EXPECT_EQ(warning(system + "# las.offset 1 2 3\n", "# las.offset 4 5 6\n" + system), "");
  EXPECT_TRUE(contains(warning(system, system + "# las.data N\n"), "b.pcd: its LAS coordinate"));
  EXPECT_TRUE(contains(warning(system, ""), "its LAS coordinate"));
  EXPECT_TRUE(contains(warning("# las.scale 1 1 1\n", "# las.scale 1 1 0.1\n"), "its LAS scale"));
  EXPECT_TRUE(contains(warning("# las.global_encoding 0\n", "# las.global_encoding 1\n"),
                       "its LAS global encoding"));
}

TEST_F(Map, CropsEachScanInItsOwnFrame) {
  put("scans/a.pcd", text_pcd(xyz_fields, {"0 0 0", "2 0 0", "0 3 0", "9 0 0"}));
  put("poses.txt", "1 0 0 100 0 1 0 0 0 0 1 0");
  EXPECT_EQ(positions(posing() + "--range 1,5 --box -1,2,-1,1,4,1 --negative"),
            (Numbers{102, 0, 0}));
  EXPECT_TRUE(contains(run_map("--leaf 1 --range 50,60").err, "no point is left"));
  EXPECT_EQ(Cloud(path("map.pcd")).cloud.count, 0u);
}

TEST_F(Map, ReadsPosesAsPeopleSaveThem) {
  put("scans/a.pcd", text_pcd(xyz_fields, {"1 2 3"}));
  for (const char *poses :
       {"0 -1 0 10 1 0 0 20 0 0 1 30.5", "0 -1 0 10 1 0 0 20 0 0 1 3.05e+01 0 0 0 1\n\n",
        "# timestamp tx ty tz qx qy qz qw\r\n17.5\t10 20 30.5 0 0 0.7071 0.7071 # turned\r\n",
        "\xef\xbb\xbft,x,y,z,qx,qy,qz,qw\n1, 10, 20, 30.5, 0, 0, 0.70711, 0.70711\n,,,\n",
        "\"1\";10;20;30,5;0;0;0,70711;0,70711"}) {
    put("poses.txt", poses);
    EXPECT_EQ(positions(posing()), (Numbers{8, 21, 33.5})) << poses;
  }
}

TEST_F(Map, TurnsKittisCameraPosesIntoTheLidars) {
  put("scans/a.pcd", text_pcd(xyz_fields, {"1 2 3"}));
  put("poses.txt", "1 0 0 0 0 1 0 0 0 0 1 5"); // forwards is the camera's z, and the lidar's x
  put("calib.txt", "P0: 1 2 3\nTr: 0 -1 0 0.1 0 0 -1 -0.2 1 0 0 -0.3\n");
  EXPECT_EQ(positions(posing() + "--calibration " + path("calib.txt")), (Numbers{6, 2, 3}));
  expect_failure("--leaf 1" + posing() + "--calibration " + path("poses.txt"), "no line 'Tr:'");
}

TEST_F(Map, RefusesPosesThatCannotBeMeant) {
  put("scans/a.pcd", text_pcd(xyz_fields, {"1 2 3"}));
  const std::pair<std::string, const char *> cases[] = {
      {identity + identity, "has 2 poses, but"},
      {"# none\n", "has 0 poses, but"},
      {"1 0 0 0\n0 1 0 0\n0 0 1 0\n", "line 1: has 4 numbers"},
      {identity + "0 0 0 0 0 0 0 1", "line 2: has 8 numbers"},
      {"nan 0 0 0 0 1 0 0 0 0 1 0", "must be finite"},
      {"2 0 0 0 0 2 0 0 0 0 2 0", "no rotation"},
      {"-1 0 0 0 0 1 0 0 0 0 1 0", "no rotation"},
      {"0 0 0 0 0 0 0 0 0 0 0 0", "no rotation"},
      {"1 0 0 0 0 1 0 0 0 0 1 0 5 6 7 1", "transposed"},
      {"0 0 0 0 1 10 20 30", "quaternion's length"},
      {"#t x y z qw qx qy qz\n0 1 2 3 1 0 0 0", "qw first"}};
  for (const auto &[poses, cause] : cases) {
    put("poses.txt", poses);
    expect_failure("--leaf 1" + posing(), cause);
  }
}

TEST_F(Map, PairsPosesWithScansByTheNumbersInTheirNames) {
  const Words names = {"2", "009", "10", "10.05", "10.25", "10.5", "100", "a_9", "a_10"};
  std::string poses;
  Numbers expected;
  for (size_t i = 0; i < names.size(); i++) {
    const std::string number = std::to_string(i);
    put("scans/" + names[i] + ".pcd", text_pcd(xyz_fields, {number + " 0 0"}));
    poses += "0 0 " + number + " 0 0 0 0 1\n";
    expected.insert(expected.end(), {double(i), double(i), 0});
  }
  put("scans/._2.pcd", "");
  put("scans/times.txt", "1 2 3\n");
  const std::string options = "--poses " + put("scans/poses.txt", poses);
  EXPECT_EQ(positions(options), expected);
  EXPECT_TRUE(contains(run_map("--leaf 1 --quiet " + options).err,
                       "skipped 1 file of another kind, such as times.txt"));
}

TEST_F(Map, WarnsOfWhatMayMisleadEvenIfQuiet) {
  put("scans/a.pcd",
      text_pcd("FIELDS x y z extra_bytes\nSIZE 4 4 4 1\nTYPE F F F U\n", {"1 1 1 2"}));
  const std::string quiet = "--leaf 1 --quiet ";
  EXPECT_TRUE(contains(run_map(quiet).err, "averaged 'extra_bytes'"));
  EXPECT_EQ(run_map(quiet + "--fields x,y,z --tile 10", "scans/tiles").err, "");
  EXPECT_TRUE(contains(run_map(quiet, "map.pcd", "scans/tiles").err, "origin is not added"));
  EXPECT_TRUE(contains(run_map(quiet, "scans/map.pcd").err, "lies among the scans"));
}

TEST_F(Map, MatchesFieldsByNameAndLosesNoneInSilence) {
  put("scans/a.pcd", text_pcd("FIELDS x y z ring\nSIZE 4 4 4 1\nTYPE F F F U\n", {"1 1 1 2"}));
  const std::string other = "FIELDS ring z y x\nSIZE 4 8 8 8\nTYPE F F F F\n";
  put("scans/b.pcd", text_pcd(other, {"7 4 3 2"}));
  EXPECT_EQ(positions(""), (Numbers{1, 1, 1, 2, 3, 4}));
  EXPECT_EQ(Cloud(path("map.pcd")).values("ring"), (Numbers{2, 7}));
  put("scans/b.pcd", text_pcd(other, {"7.5 4 3 2.1"}));
  expect_failure("--leaf 1", "b.pcd: field 'x' holds 2.1");
  expect_failure("--leaf 1 --doubles", "b.pcd: field 'ring' holds 7.5");
  put("scans/b.pcd", text_pcd(xyz_fields, {"2 3 4"}));
  expect_failure("--leaf 1", "b.pcd: has no field 'ring'");
  EXPECT_EQ(positions("--fields x,y,z"), (Numbers{1, 1, 1, 2, 3, 4}));
  expect_failure("--leaf 1 --fields rang", "no field 'rang'");
  put("scans/0.pcd", text_pcd(xyz_fields, {"0 0 0"}));
  expect_failure("--leaf 1", "a.pcd: has a field 'ring'");
}

TEST_F(Map, TakesNoFieldsFromEmptyScans) {
  put("scans/1.bin", "");
  put("scans/3.pcd", text_pcd(xyz_fields, {}));
  EXPECT_EQ(positions(""), Numbers{});
  put("scans/2.pcd", text_pcd("FIELDS x y z ring\nSIZE 4 4 4 1\nTYPE F F F U\n", {"1 1 1 2"}));
  put("poses.txt", identity + "1 0 0 5 0 1 0 0 0 0 1 0\n" + identity);
  EXPECT_EQ(positions(posing()), (Numbers{6, 1, 1}));
  EXPECT_EQ(Cloud(path("map.pcd")).values("ring"), Numbers{2});
}

TEST_F(Map, ParsesTextStraightIntoDoubles) {
  put("scans/a.xyz", "1.1 2 3\n");
  ASSERT_EQ(run_map("--leaf 1 --doubles").code, 0);
  EXPECT_EQ(Cloud(path("map.pcd")).values("x"), Numbers{1.1});
  put("scans/b.xyz", "500000.123 2 3\n");
  ASSERT_EQ(run_map("--leaf 1").code, 0);
  EXPECT_EQ(Cloud(path("map.pcd")).values("x"), (Numbers{1.1, 500000.123}));
}

// ---- Tiles ----

// Reads the folder as Autoware does, and gives the points in the map's frame.
std::multiset<std::array<double, 3>> load_tiles(const std::string &folder, double origin_x) {
  const std::string metadata = contents(folder + "/pointcloud_map_metadata.yaml");
  int read = 0, x, y;
  sscanf(metadata.c_str(), "x_resolution: 10\ny_resolution: 10\n%n", &read);
  EXPECT_GT(read, 0);
  std::multiset<std::array<double, 3>> points;
  char name[64];
  for (const char *line = metadata.c_str() + read; *line; line += read) {
    if (sscanf(line, "%63[^:]: [%d, %d]\n%n", name, &x, &y, &read) != 3)
      throw std::runtime_error(line);
    const Cloud tile(folder + "/" + name);
    EXPECT_TRUE(contains(tile.layout(), "x:float32 y:float32 z:float32"));
    const Numbers xs = tile.values("x"), ys = tile.values("y"), times = tile.values("time");
    for (size_t i = 0; i < xs.size(); i++) {
      EXPECT_TRUE(x <= xs[i] && xs[i] < x + 10 && y <= ys[i] && ys[i] < y + 10) << name;
      points.insert({times[i], xs[i] + origin_x, ys[i]});
    }
  }
  return points;
}

TEST_F(Map, TilesHoldItsPointsAsFloatsAboutTheRecordedOrigin) {
  make_drive(500000, 2000);
  const std::string options = "--leaf 0.2" + posing();
  expect_bytes_of("--voxel 0.2", options);
  ASSERT_EQ(run_map(options + "--tile 10", "tiles").code, 0);
  ASSERT_EQ(run_map(options + "--tile 10 --memory 1M", "small/").code, 0);
  ASSERT_EQ(list("tiles"), list("small"));
  for (const std::string &name : list("tiles"))
    EXPECT_TRUE(contents(path("tiles/" + name)) == contents(path("small/" + name))) << name;

  const double origin = 500010;
  EXPECT_TRUE(
      contains(contents(path("tiles/pointcloud_map_origin.yaml")), "x: 500010\ny: 0\nz: 0"));
  const Cloud whole(path("whole.pcd"));
  const Numbers xs = whole.values("x"), ys = whole.values("y"), times = whole.values("time");
  std::multiset<std::array<double, 3>> expected;
  for (size_t i = 0; i < xs.size(); i++)
    expected.insert({times[i], float(xs[i] - origin) + origin, float(ys[i])});
  EXPECT_TRUE(load_tiles(path("tiles"), origin) == expected);
  EXPECT_TRUE(contains(run_map(options + "--tile 10 --tile-origin 0,0,0", "tiles").err,
                       "loses a millimetre"));
}

TEST_F(Map, TilesReplaceOnlyAnEarlierMapAndSurviveAStray) {
  put("scans/a.pcd", text_pcd(xyz_fields, {"-1 2 3", "25 2 3"}));
  ASSERT_EQ(run_map("--leaf 1 --tile 10", "tiles").code, 0);
  ASSERT_EQ(run_map("--leaf 1 --tile 50", "tiles").code, 0);
  const Words files = {"pointcloud_map_metadata.yaml", "pointcloud_map_origin.yaml",
                       "tile_-50_0.pcd", "tile_0_0.pcd"};
  EXPECT_EQ(list("tiles"), files);
  EXPECT_EQ(list(), (Words{"scans", "tiles"}));
  expect_failure("--leaf 1 --tile 10", "holds a.pcd", 1, "scans");

  Words rows(200, "");
  for (size_t i = 0; i < rows.size(); i++)
    rows[i] = std::to_string(i) + " 0 0";
  rows[0] = "1e6 0 0";
  put("scans/a.pcd", text_pcd(xyz_fields, rows));
  EXPECT_TRUE(contains(run_map("--leaf 1 --tile 50", "stray").err, "about the origin 0,0,0"));
  put("scans/b.pcd", text_pcd(xyz_fields, {"0 1e30 0"}));
  expect_failure("--leaf 1 --tile 10", "too far out", 1, "tiles");
  EXPECT_EQ(list("tiles"), files);
}

TEST_F(Map, TilesReplaceNeitherTheirInputsNorAUsersCopy) {
  put("scans/a.pcd", text_pcd(xyz_fields, {"-1 2 3", "25 2 3"}));
  ASSERT_EQ(run_map("--leaf 1 --tile 10", "tiles").code, 0);
  const Words files = list("tiles");
  ASSERT_EQ(symlink(path("tiles/tile_20_0.pcd").c_str(), path("scans/b.pcd").c_str()), 0);
  for (const char *scans : {"tiles", "tiles/tile_20_0.pcd", "scans"})
    EXPECT_TRUE(contains(run_map("--leaf 1 --tile 50", "tiles/", scans).err, "holds the input"));
  EXPECT_EQ(list("tiles"), files);
  put("tiles/tile_20_0_edited.pcd", "mine");
  expect_failure("--leaf 1 --tile 50", "holds tile_20_0_edited.pcd", 1, "tiles");
}

// ---- Failures ----

TEST_F(Map, FailureLeavesTheEarlierMapAndNoLitter) {
  make_drive();
  put("map.pcd", "earlier");
  const std::string options = "--leaf 0.2" + posing();
  {
    const ResourceLimit full_disk(RLIMIT_FSIZE, 50000);
    expect_failure(options + "--memory 1M", "cannot write the spill: File too large");
    expect_failure(options, "map.pcd: cannot write: File too large");
    expect_failure(options + "--tile 10", "cannot write: File too large", 1, "tiles");
  }
  expect_failure(options + "--spill " + path("absent"), "absent: cannot write the spill");
  expect_failure(options, "No such file", 1, "absent/map.pcd");
  expect_failure(options, "is among the inputs", 1, "scans/5.pcd");
  expect_failure(options, "is among the inputs", 1, "poses.txt");
  put("scans/25.pcd", contents(path("scans/25.pcd")).substr(0, 9999));
  expect_failure(options + "--memory 1M", "25.pcd: header says 5000 points");
  EXPECT_EQ(contents(path("map.pcd")), "earlier");
}

TEST_F(Map, NamesWhatIsWrongWithItsCommandLine) {
  expect_failure("--leaf 1", "holds no .pcd");
  expect_failure("", "--leaf", 2);
  expect_failure("--leaf 1", "unknown format", 2, "folder");
  for (const char *options : {"--memory 64", "--memory 1X", "--tile 2.5", "--tile-origin 1,2,3",
                              "--negative", "--calibration c"})
    expect_failure(std::string("--leaf 1 ") + options, std::string(options, 6), 2);
  expect_failure("--leaf 1 --radius 1", "--min-neighbours", 2);
}

TEST_F(Map, ShowsItsStagesOnATerminal) {
  if (!can_open_terminal())
    GTEST_SKIP() << "no terminal";
  put("scans/a.pcd", text_pcd(xyz_fields, {"1 2 3"}));
  const Words words = {"map", path("scans"), path("map.pcd"), "--leaf", "1"};
  const std::string shown = run_gpcl(words, "", Errors::to_terminal).err;
  for (const char *part : {"] reading, ", "] thinning, ", "] writing, ", "1 scan, 1 -> 1 points"})
    EXPECT_TRUE(contains(shown, part));
  EXPECT_EQ(run_gpcl(words, "--quiet", Errors::to_terminal).err, "");
}

// ---- The steps, called directly ----

class MapSteps : public Map {
protected:
  MapSteps() {
    make_drive(0, 300);
    options.scans = scans.c_str();
    options.poses = poses.c_str();
    options.out = out.c_str();
    std::fill_n(options.leaf, 3, 0.2);
    options.radius = 1;
    options.min_neighbours = 2;
    options.memory = GPCL_MAP_LEAST_MEMORY;
    gpcl_set_backend(context, GPCL_BACKEND_CPU);
  }
  ~MapSteps() override { gpcl_context_destroy(context); }

  const std::string scans = path("scans"), poses = path("poses.txt"), out = path("out.pcd");
  gpcl_context *context = gpcl_context_create(nullptr);
  gpcl_map_options options{};
  int calls_left = -1;
  const gpcl_map_observer observer = {
      [](void *left, const char *, double) { return (*static_cast<int *>(left))-- != 0; },
      [](void *, const char *) {}, &calls_left};
  gpcl_io_report report{};
};

TEST_F(MapSteps, StoppedAtAnyMomentLeaveNothing) {
  const Words before = list();
  options.tile = 50;
  gpcl_map_summary summary;
  int moment = 0;
  for (calls_left = 0; !gpcl_build_map(context, &options, &observer, &summary, &report);
       calls_left = ++moment) {
    ASSERT_TRUE(contains(report.error, "stopped"));
    ASSERT_EQ(list(), before);
  }
  EXPECT_GT(moment, 10);
}

TEST_F(MapSteps, AsMoreTasksThanScansOrOpenFilesGiveTheCommandsBytes) {
  gpcl_map_task task{};
  options.least_bins = 7;
  ASSERT_TRUE(gpcl_run_map_task(context, &options, &observer, &task, &report)) << report.error;
  const ResourceLimit few_files(RLIMIT_NOFILE, 100);
  Words spills;
  for (const gpcl_map_step step :
       {GPCL_MAP_SPLIT, GPCL_MAP_THIN, GPCL_MAP_REMOVE_OUTLIERS, GPCL_MAP_WRITE}) {
    const Words inputs = std::exchange(spills, {});
    std::vector<const char *> paths;
    for (const std::string &input : inputs)
      paths.push_back(input.c_str());
    task.step = step;
    task.inputs = paths.data();
    task.input_count = paths.size();
    task.shares = step == GPCL_MAP_SPLIT ? 140 : step == GPCL_MAP_WRITE ? 1 : 3;
    for (task.share = 0; task.share < task.shares; task.share++) {
      spills.push_back(path("spill" + std::to_string(step) + "-" + std::to_string(task.share)));
      task.output = spills.back().c_str();
      ASSERT_TRUE(gpcl_run_map_task(context, &options, &observer, &task, &report)) << report.error;
    }
  }
  EXPECT_EQ(task.summary.points_in, 1500u);
  ASSERT_EQ(run_map("--leaf 0.2 --radius 1 --min-neighbours 2" + posing()).code, 0);
  EXPECT_TRUE(contents(out) == contents(path("map.pcd")));

  put("scans/5.pcd", pcd_of(scan(1)));
  EXPECT_FALSE(gpcl_run_map_task(context, &options, &observer, &task, &report));
  EXPECT_TRUE(contains(report.error, "have changed"));
}

} // namespace
