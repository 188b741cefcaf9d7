#include "process.h"

namespace tools_test {
namespace {

using Info = FileTest;

TEST_F(Info, ListsEachBackEndWithItsDeviceOrTheReasonForNone) {
  const Outcome outcome = run_gpcl({"info"});
  EXPECT_EQ(outcome.code, 0);
  for (const gpcl_backend backend : {GPCL_BACKEND_CPU, GPCL_BACKEND_CUDA, GPCL_BACKEND_OPENCL}) {
    gpcl_device_info device = {};
    const bool usable = gpcl_describe_device(backend, 0, &device) && device.usable;
    EXPECT_TRUE(contains(outcome.out, std::string("\n") + gpcl_backend_name(backend) + " "));
    EXPECT_TRUE(
        contains(outcome.out, usable ? device.name : std::string("not usable: ") + device.detail));
  }
}

TEST_F(Info, GivesFieldsCountsAndTheBoundsOfFinitePoints) {
  const std::string file =
      put("a.pcd", "FIELDS x y z h\nSIZE 8 4 4 1\nTYPE F F F U\nCOUNT 1 1 1 2\nWIDTH 1\nHEIGHT 3\n"
                   "DATA ascii\n5400000.001 -2 0.1 1 9\n0 nan 99 3 4\n-1 5 0.3 5 6\n");
  const Outcome outcome = run_gpcl({"info", file});
  EXPECT_EQ(outcome.code, 0);
  for (const char *part : {"pcd, ascii", "points     3, organised as 1 x 3", "finite     2",
                           "bounds     -1,-2,0.1 to 5400000.001,5,0.3", "uint8[2], 1 to 9"})
    EXPECT_TRUE(contains(outcome.out, part));
}

TEST_F(Info, GoesOnAfterAFileThatItCannotRead) {
  const Outcome outcome = run_gpcl({"info", path("absent.pcd"), "data/driver.pcd"});
  EXPECT_EQ(outcome.code, 1);
  EXPECT_TRUE(contains(outcome.err, "absent.pcd: cannot open: No such file"));
  EXPECT_TRUE(contains(outcome.out, "points     2880"));
}

} // namespace
} // namespace tools_test
