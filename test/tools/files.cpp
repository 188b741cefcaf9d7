#include "files.h"

extern "C" {
#include "io/laszip.h"
}

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace tools_test {

namespace fs = std::filesystem;

Cloud::Cloud(const std::string &path, const gpcl_read_options &options) : gpcl_cloud_file() {
  gpcl_io_report report;
  if (!gpcl_read_cloud_with(path.c_str(), &options, this, &report))
    throw std::runtime_error(report.error);
  warning = report.warning;
}

std::string Cloud::layout() const {
  std::string text;
  for (size_t i = 0; i < cloud.field_count; i++) {
    const gpcl_field &field = cloud.fields[i];
    text += std::string(i ? " " : "") + field.name + ":" + io_describe_type(field.type)->name;
    if (field.count > 1)
      text += "[" + std::to_string(field.count) + "]";
  }
  return text;
}

const gpcl_field &Cloud::find(const std::string &field) const {
  const gpcl_field *found = io_find_field(&cloud, field.c_str());
  if (!found)
    throw std::runtime_error("no field " + field + " in " + layout());
  return *found;
}

std::string Cloud::bytes() const {
  return {static_cast<const char *>(cloud.data), cloud.count * cloud.stride};
}

std::string Cloud::bytes(const std::string &field) const {
  const gpcl_field &found = find(field);
  std::string column;
  for (size_t i = 0; i < cloud.count; i++)
    column.append(reinterpret_cast<const char *>(io_point(&cloud, i)) + found.offset,
                  io_field_size(&found));
  return column;
}

Numbers Cloud::values(const std::string &field) const {
  const gpcl_type type = find(field).type;
  const std::string column = bytes(field);
  Numbers numbers;
  for (size_t at = 0; at < column.size(); at += io_type_size(type))
    numbers.push_back(io_value_as_double(&column[at], type));
  return numbers;
}

FileTest::FileTest() : folder_(fs::temp_directory_path() / "gpcl-test-XXXXXX") {
  if (!mkdtemp(folder_.data()))
    throw std::runtime_error("cannot make " + folder_);
}

FileTest::~FileTest() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

std::string FileTest::put(const std::string &name, const std::string &content) const {
  fs::create_directories(fs::path(path(name)).parent_path());
  // Truncating a file makes ext4 flush it, which would slow the tests that write thousands.
  fs::remove(path(name));
  std::ofstream(path(name), std::ios::binary) << content;
  return path(name);
}

Words FileTest::list(const std::string &name) const {
  Words names;
  for (const auto &entry : fs::directory_iterator(path(name)))
    names.push_back(entry.path().filename());
  std::sort(names.begin(), names.end());
  return names;
}

std::string contents(const std::string &path) {
  std::ifstream file(path, std::ios::binary);
  if (!file)
    throw std::runtime_error("cannot open " + path);
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

std::string save(const std::string &path, const gpcl_cloud_file &file, gpcl_encoding encoding) {
  gpcl_io_report report;
  if (!gpcl_write_cloud(path.c_str(), &file, encoding, &report))
    throw std::runtime_error(report.error);
  return report.warning;
}

std::string read_error(const std::string &path) {
  gpcl_io_report report;
  gpcl_cloud_file file;
  const bool done = gpcl_read_cloud(path.c_str(), &file, &report);
  gpcl_free_cloud(&file);
  return done ? "" : report.error;
}

std::string write_error(const std::string &path, const gpcl_cloud_file &file,
                        gpcl_encoding encoding) {
  gpcl_io_report report;
  return gpcl_write_cloud(path.c_str(), &file, encoding, &report) ? "" : report.error;
}

Words real_clouds(const Words &endings) {
  Words paths;
  const char *folder = std::getenv("GPCL_REAL_DATA");
  if (folder && *folder)
    for (const auto &entry : fs::directory_iterator(folder))
      for (const std::string &ending : endings)
        if (gpcl_has_ending(entry.path().c_str(), ending.c_str()))
          paths.push_back(entry.path());
  return paths;
}

bool has_laszip() {
  gpcl_io_report report = {};
  io_laszip laszip = {};
  const bool is_loaded = io_start_laszip(&laszip, &report);
  io_stop_laszip(&laszip);
  if (!is_loaded && std::getenv("GPCL_NEEDS_LASZIP"))
    throw std::runtime_error(report.error);
  return is_loaded;
}

std::string text_pcd(const std::string &fields, const Words &rows) {
  std::string text = fields + "POINTS " + std::to_string(rows.size()) + "\nDATA ascii\n";
  for (const std::string &row : rows)
    text += row + "\n";
  return text;
}

testing::AssertionResult contains(const std::string &text, const std::string &part) {
  if (text.find(part) != std::string::npos)
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << '"' << text << "\" lacks \"" << part << '"';
}

} // namespace tools_test
