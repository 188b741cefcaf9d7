#include "comments.h"
#include "formats.h"
#include "names.h"
#include "ply_header.h"
#include "pose.h"
#include "view.h"

static bool declare_color(io_writer *writer, const gpcl_field *field) {
  io_output *output = &writer->output;
  const int channels = io_channel_count(&writer->file.cloud, field);
  for (int i = 0; i < channels; i++) {
    io_write_text(output, "property uchar %s\n", io_channels[i].name);
    IO_TRY(io_add_column(&writer->columns, field->offset + io_channels[i].byte, GPCL_UINT8,
                         GPCL_UINT8, output->report));
  }
  if (channels > 0)
    return true;
  io_write_text(output, "property uint %s\n", field->name);
  io_warn(output->report, "stored the second colour, '%s', as one uint32", field->name);
  return io_add_column(&writer->columns, field->offset, GPCL_UINT32, GPCL_UINT32, output->report);
}

static bool declare_field(io_writer *writer, const gpcl_field *field) {
  io_output *output = &writer->output;
  /* PLY has no 64-bit integers; a double holds them up to 2^53. */
  const gpcl_type stored = io_describe_type(field->type)->ply_name ? field->type : GPCL_FLOAT64;
  const char *type = io_describe_type(stored)->ply_name;
  const size_t count = io_element_count(field);
  for (size_t i = 0; i < count; i++) {
    /* Most programs cannot read a list in a vertex. */
    if (count > 1)
      io_write_text(output, "property %s %s_%zu\n", type, field->name, i);
    else
      io_write_text(output, "property %s %s\n", type, io_property_name(field->name));
    IO_TRY(io_add_column(&writer->columns, field->offset + i * io_type_size(field->type),
                         field->type, stored, output->report));
  }
  if (count > 1)
    io_warn(output->report, "split field '%.40s' into %zu numbered properties", field->name, count);
  if (stored != field->type)
    io_warn(output->report, "stored field '%.40s' as float64, which rounds integers past 2^53",
            field->name);
  return true;
}

static void write_comments(io_output *output, const char *comments) {
  for (io_comment each; io_next_comment(&comments, &each);) {
    const bool is_object_info = io_take_prefix(&each, IO_PLY_OBJECT_INFO);
    io_write_text(output, "%s%.*s\n", is_object_info ? IO_PLY_OBJECT_INFO : "comment ", each.length,
                  each.text);
  }
}

static bool write_header(io_writer *writer) {
  io_output *output = &writer->output;
  const gpcl_cloud_file *file = &writer->file;
  const gpcl_cloud *cloud = &file->cloud;
  io_write_text(output, "ply\nformat %s 1.0\n",
                file->encoding == GPCL_ENCODING_ASCII ? "ascii" : "binary_little_endian");
  write_comments(output, file->comments);
  if (file->height > 1)
    io_write_text(output, "obj_info num_cols %zu\nobj_info num_rows %zu\n",
                  cloud->count / file->height, file->height);
  io_write_text(output, "element vertex %zu\n", cloud->count);
  for (size_t i = 0; i < cloud->field_count; i++) {
    const gpcl_field *field = &cloud->fields[i];
    if (!io_is_padding(field))
      IO_TRY((io_is_color(field) ? declare_color : declare_field)(writer, field));
  }
  if (!io_is_identity(file->viewpoint)) {
    io_write_text(output, "element camera 1\n");
    for (int i = 0; i < IO_CAMERA_SIZE; i++)
      io_write_text(output, "property float %s\n", io_camera_names[i]);
  }
  io_write_text(output, "end_header\n");
  return true;
}

/* In floats, the only type that PCL reads here. */
static bool write_camera(io_writer *writer) {
  if (io_is_identity(writer->file.viewpoint))
    return true;
  const bool as_text = writer->file.encoding == GPCL_ENCODING_ASCII;
  double camera[IO_CAMERA_SIZE];
  io_viewpoint_to_camera(writer->file.viewpoint, camera);
  for (int i = 0; i < IO_CAMERA_SIZE; i++)
    io_write_value(&writer->output, &(float){(float)camera[i]}, GPCL_FLOAT32, as_text);
  io_end_record(&writer->output, as_text);
  return true;
}

const io_write_steps io_ply_writer = {.open = write_header, .finish = write_camera};
