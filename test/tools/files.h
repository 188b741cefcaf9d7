// Scratch folders, and clouds as the file library reads them.
#ifndef GPCL_TEST_TOOLS_FILES_H
#define GPCL_TEST_TOOLS_FILES_H

#include "io/cloud_file.h"
#include "io/view.h"

#include <gtest/gtest.h>

#include <string>
#include <vector>

namespace tools_test {

using Numbers = std::vector<double>;
using Words = std::vector<std::string>;

// Throws the report's error if the file cannot be read.
class Cloud : public gpcl_cloud_file {
public:
  explicit Cloud(const std::string &path, const gpcl_read_options &options = {});
  Cloud(const Cloud &) = delete;
  Cloud &operator=(const Cloud &) = delete;
  ~Cloud() { gpcl_free_cloud(this); }

  // Such as "x:float32 histogram:uint8[4]".
  std::string layout() const;
  std::string bytes() const;
  std::string bytes(const std::string &field) const;
  Numbers values(const std::string &field) const;
  Numbers pose() const { return {std::begin(viewpoint), std::end(viewpoint)}; }

  std::string warning;

private:
  const gpcl_field &find(const std::string &field) const;
};

// Gives each test an empty folder.
class FileTest : public testing::Test {
protected:
  FileTest();
  ~FileTest() override;

  std::string path(const std::string &name) const { return folder_ + "/" + name; }
  // Returns the file's path.
  std::string put(const std::string &name, const std::string &content) const;
  Words list(const std::string &name = "") const;

private:
  std::string folder_;
};

std::string contents(const std::string &path);

// Returns the warning, and throws the error.
std::string save(const std::string &path, const gpcl_cloud_file &file,
                 gpcl_encoding encoding = GPCL_ENCODING_BINARY);

// Each is "" if the call succeeds.
std::string read_error(const std::string &path);
std::string write_error(const std::string &path, const gpcl_cloud_file &file,
                        gpcl_encoding encoding = GPCL_ENCODING_BINARY);

// The clouds in $GPCL_REAL_DATA; none if it is not set.
Words real_clouds(const Words &endings = {"pcd", "ply", "bin"});

// Throws if it is missing and $GPCL_NEEDS_LASZIP is set, as in CI.
bool has_laszip();

// An ascii PCD with one point for each row. `fields` are its FIELDS, SIZE and TYPE lines.
std::string text_pcd(const std::string &fields, const Words &rows);
constexpr const char *xyz_fields = "FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\n";

template <typename T>
std::string bytes_of(std::initializer_list<T> values) {
  return {reinterpret_cast<const char *>(values.begin()), values.size() * sizeof(T)};
}

testing::AssertionResult contains(const std::string &text, const std::string &part);

} // namespace tools_test

#endif
