#include "files.h"

#include <csignal>
#include <filesystem>

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

namespace tools_test {
namespace {

namespace fs = std::filesystem;

class Output : public FileTest {
protected:
  // Writes past a limit on file size, which stands in for a disk that fills up on the way.
  std::string overflow(void (*at_the_limit)(int)) const {
    rlimit before = {};
    getrlimit(RLIMIT_FSIZE, &before);
    const rlimit small = {10000, before.rlim_max};
    const auto handler = std::signal(SIGXFSZ, at_the_limit);
    setrlimit(RLIMIT_FSIZE, &small);
    std::string error = write_error(older_, scan_);
    setrlimit(RLIMIT_FSIZE, &before);
    std::signal(SIGXFSZ, handler);
    return error;
  }

  void expect_no_trace() const {
    EXPECT_EQ(list(), Words{"older.pcd"});
    EXPECT_EQ(contents(older_), "older");
  }

  Cloud scan_{"data/driver.pcd"};
  std::string older_ = put("older.pcd", "older");
};

void interrupt(int) {
  std::signal(SIGINT, SIG_DFL);
  std::raise(SIGINT);
}

TEST_F(Output, AFailedWriteLeavesTheOlderFileAndNothingElse) {
  EXPECT_TRUE(contains(overflow(SIG_IGN), "older.pcd: cannot write: File too large"));
  expect_no_trace();
}

TEST_F(Output, AnInterruptLeavesTheOlderFileAndNothingElse) {
  EXPECT_EXIT(overflow(interrupt), testing::KilledBySignal(SIGINT), "");
  expect_no_trace();
}

TEST_F(Output, ReplacesTheFileBehindALinkAndKeepsItsPermissions) {
  const auto private_file = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(older_, private_file);
  fs::create_symlink("older.pcd", path("link.pcd"));
  save(path("link.pcd"), scan_);
  EXPECT_TRUE(fs::is_symlink(path("link.pcd")));
  EXPECT_EQ(Cloud(older_).bytes(), scan_.bytes());
  EXPECT_EQ(fs::status(older_).permissions(), private_file);
  EXPECT_EQ(list(), (Words{"link.pcd", "older.pcd"}));
}

TEST_F(Output, CreatesTheFileBehindADanglingLink) {
  fs::create_symlink("new.pcd", path("link.pcd"));
  save(path("link.pcd"), scan_);
  EXPECT_TRUE(fs::is_symlink(path("link.pcd")));
  EXPECT_EQ(Cloud(path("new.pcd")).bytes(), scan_.bytes());
}

TEST_F(Output, LeavesAFolderAndACircleOfLinksAlone) {
  fs::create_directory(path("folder.pcd"));
  EXPECT_TRUE(contains(write_error(path("folder.pcd"), scan_), "not a regular file"));
  fs::create_symlink("circle.pcd", path("circle.pcd"));
  EXPECT_TRUE(contains(write_error(path("circle.pcd"), scan_), "Too many levels"));
}

TEST_F(Output, NamesWhatIsWrongWithThePath) {
  EXPECT_TRUE(contains(write_error(path("absent/a.pcd"), scan_), "No such file or directory"));
  EXPECT_TRUE(contains(write_error(path("a.e57"), scan_), "must end in .pcd, .ply, .bin"));
  EXPECT_TRUE(contains(write_error(path("a.ply"), scan_, GPCL_ENCODING_COMPRESSED),
                       "a .ply file cannot be binary_compressed"));
  EXPECT_TRUE(contains(write_error(path(std::string(5000, 'a') + ".pcd"), scan_), "too long"));
  expect_no_trace();
}

TEST_F(Output, APipeIsNeitherReplacedNorWaitedFor) {
  ASSERT_EQ(mkfifo(path("pipe.pcd").c_str(), 0600), 0);
  EXPECT_TRUE(contains(write_error(path("pipe.pcd"), scan_), "nothing reads this pipe"));
  EXPECT_TRUE(fs::is_fifo(path("pipe.pcd")));
  EXPECT_TRUE(contains(read_error(path("pipe.pcd")), "not a regular file"));
}

TEST_F(Output, RefusesAViewThatMakesNoSense) {
  gpcl_cloud_file file = scan_;
  file.height = 7;
  EXPECT_TRUE(contains(write_error(older_, file), "2880 points do not fill 7 rows"));
  const int32_t index = 2880;
  file.cloud.indices = &index;
  file.cloud.index_count = 1;
  EXPECT_TRUE(contains(write_error(older_, file), "index 2880 is not among the 2880 points"));
  file.cloud.stride--;
  EXPECT_TRUE(contains(write_error(older_, file), "field 'time' ends beyond the point's 22 bytes"));
  file.cloud.memory = GPCL_MEMORY_DEVICE;
  EXPECT_TRUE(contains(write_error(older_, file), "not in host memory"));
  expect_no_trace();
}

} // namespace
} // namespace tools_test
