// gpcl align, on scenes whose motion and free directions are known.
#include "process.h"

#include <array>
#include <cmath>
#include <filesystem>
#include <iomanip>
#include <random>
#include <sstream>

namespace tools_test {
namespace {

using Point = std::array<double, 3>;
using Points = std::vector<Point>;

constexpr const char *double_fields = "FIELDS x y z\nSIZE 8 8 8\nTYPE F F F\n";

Numbers motion(double yaw, Point shift) {
  const double c = std::cos(yaw), s = std::sin(yaw);
  return {c, -s, 0, shift[0], s, c, 0, shift[1], 0, 0, 1, shift[2]};
}

const Numbers truth = motion(0.03, {0.1, -0.05, 0.04}), into_utm = motion(0, {4e5, 5e6, 100});

Points moved(Points points, const Numbers &pose) {
  for (Point &each : points) {
    const Point old = each;
    for (size_t i = 0; i < 3; i++)
      each[i] = pose[4 * i] * old[0] + pose[4 * i + 1] * old[1] + pose[4 * i + 2] * old[2] +
                pose[4 * i + 3];
  }
  return points;
}

// `place` puts random points of the cube from -1 to 1 on a surface, which is then roughened.
template <typename Place>
Points surface(Place place) {
  std::mt19937 random(1);
  const auto draw = [&] { return static_cast<double>(random()) * 0x1p-31 - 1; };
  Points points;
  for (size_t i = 0; i < 3000; i++) {
    points.push_back(place(Point{draw(), draw(), draw()}, i));
    for (double &each : points.back())
      each += draw() / 200;
  }
  return points;
}

// The faces of a box that are at right angles to `first_axis` and those after it.
Points faces(size_t first_axis, Point half) {
  return surface([=](Point point, size_t i) {
    point[first_axis + i / 2 % (3 - first_axis)] = i % 2 ? 1 : -1;
    return Point{point[0] * half[0], point[1] * half[1], point[2] * half[2]};
  });
}

Points room() {
  return faces(0, {4, 2.5, 2});
}

Numbers pose_in(const Outcome &outcome) {
  EXPECT_EQ(outcome.code, 0) << outcome.err;
  Numbers pose;
  std::istringstream text(outcome.out);
  for (std::string number; std::getline(text, number, ',');)
    pose.push_back(std::stod(number));
  return pose;
}

std::string line_of(const Outcome &outcome) {
  return outcome.out.substr(0, outcome.out.find('\n'));
}

void expect_near(const Numbers &actual, const Numbers &expected, double tolerance) {
  ASSERT_EQ(actual.size(), expected.size());
  double worst = 0;
  for (size_t i = 0; i < actual.size(); i++)
    worst =
        std::fabs(actual[i] - expected[i]) <= worst ? worst : std::fabs(actual[i] - expected[i]);
  EXPECT_LE(worst, tolerance);
}

class Align : public FileTest {
protected:
  Align() {
    given("source.pcd", room());
    given("target.pcd", moved(room(), truth));
  }

  void given(const std::string &name, const Points &points, const char *fields = xyz_fields) const {
    Words rows;
    for (const Point &point : points) {
      std::ostringstream row;
      row << std::setprecision(17) << point[0] << ' ' << point[1] << ' ' << point[2];
      rows.push_back(row.str());
    }
    put(name, text_pcd(fields, rows));
  }

  Outcome align(const std::string &options = "") const {
    return run_gpcl({"align", path("source.pcd"), path("target.pcd")}, options);
  }

  std::string out() const { return " --out " + path("out.pcd"); }

  void expect_out_on_target(double tolerance) const {
    const Cloud aligned(path("out.pcd")), target(path("target.pcd"));
    for (const char *axis : {"x", "y", "z"})
      expect_near(aligned.values(axis), target.values(axis), tolerance);
  }

  // What it says is free when a cloud is aligned to itself.
  std::string free_in(const Points &points) const {
    given("source.pcd", points, double_fields);
    given("target.pcd", points, double_fields);
    const std::string said = align("--quiet").err, lead = "it leaves free ";
    const size_t at = said.find(lead);
    return at == std::string::npos ? said : said.substr(at + lead.size());
  }
};

TEST_F(Align, EachMethodFindsTheMotion) {
  const std::string patient = " --max-iterations 100 --transformation-epsilon 1e-10";
  for (const char *method : {"--method icp", "--method point-to-plane"})
    expect_near(pose_in(align(method + patient)), truth, 1e-4);
  expect_near(pose_in(align()), truth, 1e-4);
  expect_near(pose_in(align("--method ndt --resolution 1.5")), truth, 5e-3);
}

TEST_F(Align, ReportsIterationsInliersAndError) {
  Points source = room();
  source.push_back({0, 0, 9000});
  source.push_back({NAN, 0, 0});
  given("source.pcd", source);
  given("target.pcd", moved(room(), motion(0, {0.001, 0, 0})));
  const Outcome outcome = align("--method none --max-distance 1");
  EXPECT_EQ(outcome.out, "1,0,0,0,0,1,0,0,0,0,1,0\n");
  for (const char *part : {"iterations  0,", "inliers     3000 of 3002 points",
                           "its root is 0.001\n", "free        nothing"})
    EXPECT_TRUE(contains(outcome.err, part));
  EXPECT_EQ(align("--quiet").err, "");
}

TEST_F(Align, GuessAndTransformReadThePoseBackExactly) {
  const Outcome first = align(out());
  expect_out_on_target(1e-3);
  EXPECT_EQ(align("--method none --guess " + line_of(first)).out, first.out);
  run_gpcl({"chain", path("source.pcd"), path("chained.pcd"), "--transform", line_of(first)});
  EXPECT_EQ(contents(path("chained.pcd")), contents(path("out.pcd")));
}

TEST_F(Align, TakesAGuessThatIsRounded) {
  EXPECT_EQ(align("--method none --guess 0.71,-0.71,0,0,0,0,-1,0,0.71,0.71,0,0").code, 0);
}

TEST_F(Align, ThinsBothCloudsButWritesEveryPoint) {
  const Outcome thinning = align("--voxel 0.4" + out());
  expect_out_on_target(0.03);
  for (const char *name : {"source.pcd", "target.pcd"})
    run_gpcl({"voxel", path(name), path(name)}, "--leaf 0.4");
  EXPECT_EQ(thinning.out, align().out);
}

TEST_F(Align, DoublesKeepTheirMillimetres) {
  given("target.pcd", moved(moved(room(), truth), into_utm), double_fields);
  ASSERT_EQ(align("--guess 1,0,0,4e5,0,1,0,5e6,0,0,1,100" + out()).code, 0);
  expect_out_on_target(1e-3); // though the source has floats

  given("source.pcd", moved(room(), into_utm), double_fields);
  const Outcome outcome = align(out());
  expect_out_on_target(1e-3);
  EXPECT_TRUE(contains(outcome.err, "free        nothing"));
  run_gpcl({"chain", path("source.pcd"), path("out.pcd"), "--transform", line_of(outcome)});
  expect_out_on_target(1e-3);
}

TEST_F(Align, SaysWhatTheSceneLeavesFree) {
  const Points corridor = faces(1, {20, 1.5, 1.5});
  EXPECT_EQ(free_in(room()), "");
  EXPECT_EQ(free_in(corridor), "a shift along x\n");
  EXPECT_TRUE(contains(free_in(moved(corridor, motion(std::atan2(3, 4), {4e5, 5e6, 0}))),
                       "a shift along (0.80, 0.60, "));
  EXPECT_EQ(free_in(faces(2, {9, 9, 0})), "any shift at right angles to z and a turn about z\n");
  // Half a pipe, so that its axis is far from its centroid.
  EXPECT_EQ(free_in(surface([](Point p, size_t) {
              return Point{2 * std::cos(1.5 * p[0]), 5 * p[1], 2 * std::sin(1.5 * p[0])};
            })),
            "a shift along y and a turn about y\n");
  EXPECT_EQ(free_in(surface([](Point p, size_t) {
              const double scale = 3 / std::hypot(p[0], p[1], p[2]);
              return Point{p[0] * scale, p[1] * scale, p[2] * scale};
            })),
            "any turn\n");
}

TEST_F(Align, WarnsWhenTheIterationsRunOut) {
  const Outcome outcome = align("--method icp --max-iterations 2 --quiet");
  EXPECT_EQ(pose_in(outcome).size(), 12u);
  EXPECT_TRUE(contains(outcome.err, "still moving; raise --max-iterations above 2"));
}

TEST_F(Align, FailureHasItsOwnCodeAndCauseAndGivesNoPose) {
  const std::pair<Points, const char *> cases[] = {
      {moved(room(), motion(0, {100, 0, 0})), "overlap"},
      {{}, "the source"},
      {{{NAN, 0, 0}}, "the source"},
      {{{1, 1, 2}, {1, 0, 2}}, "too few"}};
  for (const auto &[source, cause] : cases) {
    given("source.pcd", source);
    for (const char *options : {"", "--voxel 0.2"}) {
      const Outcome outcome = align(options + out());
      EXPECT_EQ(outcome.code, 4);
      EXPECT_EQ(outcome.out, "");
      EXPECT_TRUE(contains(outcome.err, "not converged: "));
      EXPECT_TRUE(contains(outcome.err, cause));
      EXPECT_FALSE(std::filesystem::exists(path("out.pcd")));
    }
  }
}

TEST_F(Align, RefusesAWrongCommandLine) {
  const std::pair<std::string, const char *> cases[] = {
      {"--method vgicp", "is not icp, point-to-plane, gicp, ndt or none"},
      {"--guess 1,2,3", "12 or 16"},
      {"--guess 2,0,0,0,0,2,0,0,0,0,2,0", "must be a rotation"},
      {"--guess 0,1,0,0,1,0,0,0,0,0,1,0", "must be a rotation"},
      {"--voxel 0", "--voxel '0'"},
      {"--max-distance 0", "--max-distance '0'"},
      {"--max-iterations 0", "--max-iterations '0'"},
      {"--resolution 2", "need --method ndt"},
      {"--fitness-epsilon 0.1", "needs --method icp"},
      {"--out a.e57", "must end in"},
      {"--out " + path("target.pcd"), "would replace"}};
  for (const auto &[options, cause] : cases) {
    const Outcome outcome = align(options);
    EXPECT_EQ(outcome.code, 2) << options;
    EXPECT_TRUE(contains(outcome.err, cause));
  }
}

TEST_F(Align, NamesAFileThatItCannotUse) {
  given("target.pcd", room(), "FIELDS x y height\nSIZE 4 4 4\nTYPE F F F\n");
  const Outcome outcome = align();
  EXPECT_EQ(outcome.code, 1);
  EXPECT_TRUE(contains(outcome.err, path("target.pcd") + ": no field 'z'"));
}

} // namespace
} // namespace tools_test
