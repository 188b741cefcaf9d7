#include "formats.h"
#include "ply_names.h"
#include "pose.h"
#include "view.h"

#include <string.h>

/* How many of a field's bytes are written as red, green, blue and alpha. A vertex has one set of
 * those, so a second colour is written as an integer with its bits. */
static int channel_count(const gpcl_cloud *cloud, const gpcl_field *field) {
  if (!io_is_color(field))
    return 0;
  for (const gpcl_field *earlier = cloud->fields; earlier < field; earlier++)
    if (io_is_color(earlier))
      return 0;
  return (int)strlen(field->name);
}

/* PLY has no 64-bit integers; a double holds them up to 2^53. */
static gpcl_type stored_type(const gpcl_field *field) {
  return io_describe_type(field->type)->ply_name ? field->type : GPCL_FLOAT64;
}

static const char *property_name(const gpcl_field *field) {
  for (int axis = 0; axis < 3; axis++)
    if (strcmp(field->name, io_ply_normals[axis].field) == 0)
      return io_ply_normals[axis].property;
  return field->name;
}

static void declare_field(io_output *output, const gpcl_cloud *cloud, const gpcl_field *field) {
  const char *type = io_describe_type(stored_type(field))->ply_name;
  size_t count = io_element_count(field);
  int channels = channel_count(cloud, field);
  if (channels > 0) {
    for (int i = 0; i < channels; i++)
      io_write_text(output, "property uchar %s\n", io_ply_channels[i].name);
  } else if (io_is_color(field)) {
    io_write_text(output, "property uint %s\n", field->name);
    io_warn(output->report, "stored the second colour, '%s', as one uint32", field->name);
  } else if (count == 1) {
    io_write_text(output, "property %s %s\n", type, property_name(field));
  } else {
    /* Most programs cannot read a list in a vertex. */
    for (size_t i = 0; i < count; i++)
      io_write_text(output, "property %s %s_%zu\n", type, field->name, i);
    io_warn(output->report, "split field '%.40s' into %zu numbered properties", field->name, count);
  }
  if (stored_type(field) != field->type)
    io_warn(output->report, "stored field '%.40s' as float64, which rounds integers past 2^53",
            field->name);
}

static void write_header(io_output *output, const gpcl_cloud_file *file, bool as_text) {
  const gpcl_cloud *cloud = &file->cloud;
  size_t count = io_point_count(cloud);
  io_write_text(output, "ply\nformat %s 1.0\n", as_text ? "ascii" : "binary_little_endian");
  if (file->height > 1)
    io_write_text(output, "obj_info num_cols %zu\nobj_info num_rows %zu\n", count / file->height,
                  file->height);
  io_write_text(output, "element vertex %zu\n", count);
  for (size_t i = 0; i < cloud->field_count; i++)
    if (!io_is_padding(&cloud->fields[i]))
      declare_field(output, cloud, &cloud->fields[i]);
  if (!io_is_identity(file->viewpoint)) {
    io_write_text(output, "element camera 1\n");
    for (int i = 0; i < IO_CAMERA_SIZE; i++)
      io_write_text(output, "property float %s\n", io_camera_names[i]);
  }
  io_write_text(output, "end_header\n");
}

static void write_field(io_output *output, const gpcl_cloud *cloud, const gpcl_field *field,
                        const unsigned char *point, bool as_text) {
  const unsigned char *bytes = point + field->offset;
  if (io_is_color(field)) {
    int channels = channel_count(cloud, field);
    if (channels == 0)
      io_write_value(output, bytes, GPCL_UINT32, as_text);
    for (int i = 0; i < channels; i++)
      io_write_value(output, bytes + io_ply_channels[i].byte, GPCL_UINT8, as_text);
    return;
  }
  gpcl_type type = stored_type(field);
  for (size_t at = 0; at < io_field_size(field); at += io_type_size(field->type)) {
    double wide = type == field->type ? 0 : io_value_as_double(bytes + at, field->type);
    io_write_value(output, type == field->type ? bytes + at : (const void *)&wide, type, as_text);
  }
}

/* In floats, the only type that PCL reads here. */
static void write_camera(io_output *output, const double *viewpoint, bool as_text) {
  double camera[IO_CAMERA_SIZE];
  io_viewpoint_to_camera(viewpoint, camera);
  for (int i = 0; i < IO_CAMERA_SIZE; i++)
    io_write_value(output, &(float){(float)camera[i]}, GPCL_FLOAT32, as_text);
  io_end_record(output, as_text);
}

bool io_write_ply(io_output *output, const gpcl_cloud_file *file) {
  const gpcl_cloud *cloud = &file->cloud;
  bool as_text = file->encoding == GPCL_ENCODING_ASCII;
  write_header(output, file, as_text);
  for (size_t index = 0; index < io_point_count(cloud) && !output->write_error; index++) {
    const unsigned char *point = io_point(cloud, index);
    for (size_t i = 0; i < cloud->field_count; i++)
      if (!io_is_padding(&cloud->fields[i]))
        write_field(output, cloud, &cloud->fields[i], point, as_text);
    io_end_record(output, as_text);
  }
  if (!io_is_identity(file->viewpoint))
    write_camera(output, file->viewpoint, as_text);
  return true;
}
