#include "files.h"
#include "io/positions.h"

#include <csignal>
#include <filesystem>
#include <fstream>
#include <memory>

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

TEST_F(Output, AReplacedFileKeepsItsOwner) {
  if (chown(older_.c_str(), 1234, 5678) != 0)
    GTEST_SKIP() << "only root can give a file away";
  EXPECT_EQ(save(older_, scan_), "");
  struct stat status = {};
  ASSERT_EQ(stat(older_.c_str(), &status), 0);
  EXPECT_EQ(std::make_pair(status.st_uid, status.st_gid), std::make_pair(1234u, 5678u));
}

// ---- Batches ----

using Reader = std::unique_ptr<gpcl_cloud_reader, void (*)(gpcl_cloud_reader *)>;
using Writer = std::unique_ptr<gpcl_cloud_writer, void (*)(gpcl_cloud_writer *)>;

class Batches : public Output {
protected:
  Reader open_reader(const std::string &file) {
    return {gpcl_open_reader(file.c_str(), nullptr, &report_), gpcl_close_reader};
  }

  Writer open_writer(const std::string &file, gpcl_encoding encoding = GPCL_ENCODING_BINARY) {
    gpcl_io_bounds bounds = io_empty_bounds();
    io_extend_bounds(&bounds, &scan_.cloud);
    return {gpcl_open_writer(file.c_str(), &scan_, encoding, &bounds, &report_), gpcl_close_writer};
  }

  std::string read_points(const Reader &reader, size_t most) {
    const size_t stride = gpcl_reader_header(reader.get())->cloud.stride;
    std::string points(most * stride, '?');
    size_t count = 0;
    EXPECT_TRUE(gpcl_read_points(reader.get(), points.data(), most, &count, &report_));
    return points.substr(0, count * stride);
  }

  gpcl_io_report report_ = {};
};

TEST_F(Batches, GiveTheBytesOfOneCall) {
  std::vector<std::pair<std::string, gpcl_encoding>> formats = {
      {"pcd", GPCL_ENCODING_BINARY},     {"pcd", GPCL_ENCODING_ASCII},
      {"pcd", GPCL_ENCODING_COMPRESSED}, {"ply", GPCL_ENCODING_BINARY},
      {"ply", GPCL_ENCODING_ASCII},      {"bin", GPCL_ENCODING_BINARY},
      {"csv", GPCL_ENCODING_ASCII}};
  if (has_laszip())
    formats.insert(formats.end(), {{"las", GPCL_ENCODING_BINARY}, {"laz", GPCL_ENCODING_BINARY}});
  const size_t batch = 700, total = scan_.cloud.count;
  for (const auto &[ending, encoding] : formats) {
    SCOPED_TRACE(ending + " " + gpcl_encoding_name(encoding));
    const std::string whole = path("whole." + ending), parts = path("parts." + ending);
    save(whole, scan_, encoding);
    const Writer writer = open_writer(parts, encoding);
    for (size_t first = 0; first < total; first += batch)
      ASSERT_TRUE(gpcl_write_points(writer.get(), io_point(&scan_.cloud, first),
                                    std::min(batch, total - first), &report_));
    ASSERT_TRUE(gpcl_commit_writer(writer.get(), &report_));
    EXPECT_TRUE(contents(parts) == contents(whole));

    const Cloud expected(whole);
    const Reader reader = open_reader(whole);
    const std::string first = read_points(reader, batch);
    ASSERT_TRUE(gpcl_skip_points(reader.get(), batch, &report_));
    EXPECT_TRUE(first + read_points(reader, total) ==
                expected.bytes().erase(first.size(), first.size()));
    EXPECT_EQ(read_points(reader, batch), "");
  }
}

TEST_F(Batches, AWriterThatIsNotCommittedLeavesNoTrace) {
  {
    const Writer writer = open_writer(older_);
    ASSERT_TRUE(gpcl_write_points(writer.get(), scan_.cloud.data, 5, &report_));
    EXPECT_FALSE(gpcl_commit_writer(writer.get(), &report_));
    EXPECT_TRUE(contains(report_.error, "got only 5 of the header's 2880 points"));
  }
  expect_no_trace();
}

TEST_F(Batches, ReachPastFourBillionPoints) {
  const size_t count = 5000000000;
  const std::string header = "FIELDS x\nSIZE 1\nTYPE U\nPOINTS 5000000000\nDATA binary\n";
  const std::string sparse = put("sparse.pcd", header);
  fs::resize_file(sparse, header.size() + count - 1);
  std::ofstream(sparse, std::ios::app) << 'z';
  EXPECT_TRUE(contains(read_error(sparse), "past the limit"));
  const Reader reader = open_reader(sparse);
  ASSERT_TRUE(reader && gpcl_skip_points(reader.get(), count - 2, &report_));
  EXPECT_EQ(read_points(reader, 9), std::string("\0z", 2));
}

} // namespace
} // namespace tools_test
