#include "clouds.h"

#include "io/cloud_file.h"

#include <cmath>
#include <cstring>
#include <stdexcept>

namespace bench {
namespace {

const gpcl_field *findFloat(const gpcl_cloud &cloud, const char *name) {
  for (std::size_t i = 0; i < cloud.field_count; ++i)
    if (std::strcmp(cloud.fields[i].name, name) == 0 && cloud.fields[i].type == GPCL_FLOAT32)
      return &cloud.fields[i];
  return nullptr;
}

float valueOf(const gpcl_cloud &cloud, const gpcl_field *field, std::size_t i, float otherwise) {
  if (field)
    std::memcpy(&otherwise,
                static_cast<const char *>(cloud.data) + i * cloud.stride + field->offset,
                sizeof otherwise);
  return otherwise;
}

} // namespace

Points readPoints(const std::string &path) {
  gpcl_cloud_file file;
  gpcl_io_report report;
  const gpcl_read_options as_floats = {nullptr, GPCL_POSITIONS_FLOATS};
  if (!gpcl_read_cloud_with(path.c_str(), &as_floats, &file, &report))
    throw std::runtime_error(report.error);
  const gpcl_cloud &cloud = file.cloud;
  const gpcl_field *x = findFloat(cloud, "x"), *y = findFloat(cloud, "y");
  const gpcl_field *z = findFloat(cloud, "z"), *intensity = findFloat(cloud, "intensity");
  Points points;
  for (std::size_t i = 0; i < cloud.count; ++i) {
    const Point point{valueOf(cloud, x, i, NAN), valueOf(cloud, y, i, NAN),
                      valueOf(cloud, z, i, NAN),
                      valueOf(cloud, intensity, i, static_cast<float>(i * 37 % 100) / 100)};
    if (std::isfinite(point.x + point.y + point.z))
      points.push_back(point);
  }
  gpcl_free_cloud(&file);
  if (points.empty())
    throw std::runtime_error(path + ": no point has finite float32 x, y and z");
  return points;
}

Points resize(const Points &scan, std::size_t count) {
  // The shifts are not multiples of a leaf, so each copy falls into the voxels differently. They
  // are small, so that 20 million points stay within the 2^31 cells that PCL can number.
  const std::size_t columns = 13;
  const float step_x = 1.37f, step_y = 1.73f;
  Points points(count);
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t copy = i / scan.size(), row = copy / columns;
    points[i] = scan[i % scan.size()];
    points[i].x += static_cast<float>(copy % columns) * step_x;
    points[i].y += static_cast<float>(row) * step_y;
  }
  return points;
}

} // namespace bench
