// PCL's readers and writers as the oracle for gpcl's.
#include "files.h"

#include <pcl/console/print.h>
#include <pcl/io/pcd_io.h>
#include <pcl/io/ply_io.h>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace tools_test {
namespace {

struct PclFile {
  explicit PclFile(const std::string &path) {
    int version = 0;
    const bool is_ply = std::string(gpcl_cloud_format(path.c_str())) == "ply";
    if ((is_ply ? pcl::PLYReader().read(path, blob, origin, orientation, version)
                : pcl::PCDReader().read(path, blob, origin, orientation, version)) < 0)
      throw std::runtime_error("PCL cannot read " + path);
  }

  pcl::PCLPointCloud2 blob;
  Eigen::Vector4f origin = Eigen::Vector4f::Zero();
  Eigen::Quaternionf orientation = Eigen::Quaternionf::Identity();
};

// PLY has no fourth byte for rgb, and PCL turns a PLY's byte intensity into a float.
bool same_value(const gpcl_field &field, const uint8_t *ours, const uint8_t *theirs,
                gpcl_type their_type, bool through_ply) {
  if (io_is_color(&field))
    return std::equal(ours, ours + (through_ply ? std::strlen(field.name) : 4), theirs);
  const double left = io_value_as_double(ours, field.type);
  const double right = io_value_as_double(theirs, their_type);
  return (through_ply || field.type == their_type) &&
         (left == right || (std::isnan(left) && std::isnan(right)));
}

void expect_same_field(const Cloud &ours, const gpcl_field &field, const pcl::PCLPointCloud2 &blob,
                       bool through_ply) {
  const auto theirs = std::find_if(blob.fields.begin(), blob.fields.end(),
                                   [&](const auto &each) { return each.name == field.name; });
  ASSERT_TRUE(theirs != blob.fields.end()) << field.name;
  ASSERT_EQ(theirs->count, field.count);
  const auto type = static_cast<gpcl_type>(theirs->datatype);
  for (size_t i = 0; i < ours.cloud.count; i++)
    for (size_t element = 0; element < field.count; element++)
      ASSERT_TRUE(same_value(
          field, io_point(&ours.cloud, i) + field.offset + element * io_type_size(field.type),
          &blob.data[i * blob.point_step + theirs->offset + element * io_type_size(type)], type,
          through_ply))
          << field.name << " of point " << i;
}

void expect_same(const Cloud &ours, const PclFile &theirs, bool through_ply) {
  const pcl::PCLPointCloud2 &blob = theirs.blob;
  ASSERT_EQ(ours.cloud.count, size_t{blob.width} * blob.height);
  if (ours.cloud.count == 0)
    return;
  EXPECT_EQ(ours.height, blob.height);
  for (const pcl::PCLPointField &field : blob.fields)
    EXPECT_TRUE(field.name == "_" || io_find_field(&ours.cloud, field.name.c_str())) << field.name;
  for (size_t i = 0; i < ours.cloud.field_count; i++)
    if (!io_is_padding(&ours.cloud.fields[i]))
      expect_same_field(ours, ours.cloud.fields[i], blob, through_ply);
  if (through_ply)
    return;
  const Eigen::Quaternionf &turn = theirs.orientation;
  EXPECT_EQ(ours.pose(), (Numbers{theirs.origin[0], theirs.origin[1], theirs.origin[2], turn.w(),
                                  turn.x(), turn.y(), turn.z()}));
}

class PclFiles : public FileTest {
protected:
  PclFiles() { pcl::console::setVerbosityLevel(pcl::console::L_ERROR); }

  void expect_pcl_reads_what_gpcl_writes(const Cloud &cloud, bool with_text) const {
    for (const auto encoding :
         {GPCL_ENCODING_BINARY, GPCL_ENCODING_COMPRESSED, GPCL_ENCODING_ASCII}) {
      SCOPED_TRACE(gpcl_encoding_name(encoding));
      if (encoding == GPCL_ENCODING_ASCII && !with_text)
        continue;
      save(path("a.pcd"), cloud, encoding);
      expect_same(cloud, PclFile(path("a.pcd")), false);
      if (encoding == GPCL_ENCODING_COMPRESSED)
        continue;
      // A warning means that fields were split or retyped, so the file is the reference.
      const bool unchanged = save(path("a.ply"), cloud, encoding).empty();
      const Cloud stored(path("a.ply"));
      expect_same(unchanged ? cloud : stored, PclFile(path("a.ply")), true);
    }
  }

  Words samples() const {
    return {"data/driver.pcd", "data/organized.pcd", "data/colored.pcd",
            put("odd.pcd", "FIELDS x y z _ rgba h\nSIZE 8 8 8 1 4 2\nTYPE F F F U U I\n"
                           "COUNT 1 1 1 3 1 2\nWIDTH 1\nHEIGHT 2\nVIEWPOINT 1 2 3 0 1 0 0\n"
                           "POINTS 2\nDATA ascii\n5400000.123456789 2 3 0 0 0 4290000000 -4 5\n"
                           "nan 1e-300 1e300 0 0 0 1 6 7\n")};
  }
};

TEST_F(PclFiles, PclReadsWhatGpclWrites) {
  Words files = samples();
  files.push_back(put("empty.pcd", text_pcd(xyz_fields, {})));
  for (const std::string &file : files) {
    SCOPED_TRACE(file);
    expect_pcl_reads_what_gpcl_writes(Cloud(file), true);
  }
}

TEST_F(PclFiles, GpclReadsWhatPclWritesAsPclDoes) {
  for (const std::string &file : samples()) {
    SCOPED_TRACE(file);
    const PclFile source(file);
    pcl::PCDWriter pcd;
    pcd.writeASCII(path("text.pcd"), source.blob, source.origin, source.orientation);
    pcd.writeBinary(path("binary.pcd"), source.blob, source.origin, source.orientation);
    pcd.writeBinaryCompressed(path("packed.pcd"), source.blob, source.origin, source.orientation);
    for (const char *name : {"text.pcd", "binary.pcd", "packed.pcd"}) {
      SCOPED_TRACE(name);
      const Cloud ours(path(name));
      expect_same(ours, PclFile(path(name)), false);
      EXPECT_EQ(ours.warning, "");
    }
  }
}

TEST_F(PclFiles, GpclReadsPclsPlyWithItsCamera) {
  const Eigen::Vector4f origin(1, 2, 3, 0);
  const Eigen::Quaternionf turn(0.5f, -0.5f, 0.5f, 0.5f);
  for (const char *file : {"data/driver.pcd", "data/organized.pcd", "data/colored.pcd"}) {
    pcl::PLYWriter().writeASCII(path("text.ply"), PclFile(file).blob, origin, turn);
    pcl::PLYWriter().writeBinary(path("binary.ply"), PclFile(file).blob, origin, turn);
    for (const char *name : {"text.ply", "binary.ply"}) {
      SCOPED_TRACE(std::string(file) + " as " + name);
      const Cloud ours(path(name));
      expect_same(ours, PclFile(path(name)), true);
      EXPECT_EQ(ours.pose(), (Numbers{1, 2, 3, 0.5, -0.5, 0.5, 0.5}));
      EXPECT_EQ(ours.warning, "");
    }
  }
}

TEST_F(PclFiles, RealCloudsReadAsInPclAndPclReadsThemBack) {
  constexpr size_t most_points_as_text = 20000; // text is slow in both libraries
  if (real_clouds().empty())
    GTEST_SKIP() << "GPCL_REAL_DATA names no folder of clouds";
  for (const std::string &file : real_clouds()) {
    SCOPED_TRACE(file);
    const Cloud ours(file);
    const std::string format = gpcl_cloud_format(file.c_str());
    EXPECT_EQ(ours.warning, "");
    if (format != "bin")
      expect_same(ours, PclFile(file), format == "ply");
    expect_pcl_reads_what_gpcl_writes(ours, ours.cloud.count <= most_points_as_text);
  }
}

} // namespace
} // namespace tools_test
