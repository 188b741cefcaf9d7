#include "builder.h"
#include "formats.h"
#include "ply_header.h"
#include "ply_names.h"
#include "pose.h"
#include "value.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

typedef struct ply_reader {
  io_input *input;
  io_ply_header header;
  gpcl_cloud_file *file;
} ply_reader;

enum { LARGEST_VALUE = sizeof(double) };

static bool read_scalar(ply_reader *reader, const char *name, gpcl_type type,
                        unsigned char *value) {
  if (reader->header.is_text)
    return io_read_value(reader->input, name, type, value);
  size_t size = io_type_size(type);
  IO_TRY(io_read_bytes(reader->input, value, size));
  for (size_t i = 0; reader->header.is_big_endian && i < size / 2; i++) {
    unsigned char low = value[i];
    value[i] = value[size - 1 - i];
    value[size - 1 - i] = low;
  }
  return true;
}

static bool read_number(ply_reader *reader, const char *name, gpcl_type type, double *number) {
  unsigned char value[LARGEST_VALUE];
  IO_TRY(read_scalar(reader, name, type, value));
  *number = io_value_as_double(value, type);
  return true;
}

static bool skip_property(ply_reader *reader, const io_ply_property *property) {
  double length = 1, unused;
  if (property->is_list)
    IO_TRY(read_number(reader, property->name, property->length_type, &length));
  if (!(length >= 0 && length <= UINT32_MAX))
    return IO_FAIL(reader->input->report, "list '%.40s' has the length %g", property->name, length);
  for (uint32_t i = 0; i < (uint32_t)length; i++)
    IO_TRY(read_number(reader, property->name, property->type, &unused));
  return true;
}

static bool begin_record(ply_reader *reader, const io_ply_element *element, uint64_t index) {
  io_input *input = reader->input;
  if (reader->header.is_text)
    IO_TRY(io_next_line(input));
  if (reader->header.is_text ? !io_at_end(input) : input->bytes_left > 0)
    return true;
  if (strcasecmp(element->name, "vertex") == 0)
    return IO_FAIL_SHORT(input, element->count, index);
  return IO_FAIL(input->report, "header says %" PRIu64 " of '%.40s', data ends after %" PRIu64,
                 element->count, element->name, index);
}

static bool end_record(ply_reader *reader, const io_ply_element *element) {
  return !reader->header.is_text || !io_next_word(reader->input) ||
         IO_FAIL_LINE(reader->input, "more values than '%.40s' has properties", element->name);
}

static bool skip_element(ply_reader *reader, const io_ply_element *element) {
  if (element->property_count == 0 || element->count == 0)
    return true;
  for (uint64_t index = 0; index < element->count; index++) {
    IO_TRY(begin_record(reader, element, index));
    for (size_t i = 0; i < element->property_count; i++)
      IO_TRY(skip_property(reader, &element->properties[i]));
    IO_TRY(end_record(reader, element));
  }
  io_warn(reader->input->report, "left out the element '%.40s'", element->name);
  return true;
}

/* PCL keeps the viewpoint here, and the cloud's width and height as the viewport. */
static bool read_camera(ply_reader *reader, const io_ply_element *element) {
  double camera[IO_CAMERA_SIZE];
  io_viewpoint_to_camera(reader->file->viewpoint, camera);
  IO_TRY(begin_record(reader, element, 0));
  for (size_t i = 0; i < element->property_count; i++) {
    const io_ply_property *property = &element->properties[i];
    double value = 0;
    IO_TRY(property->is_list ? skip_property(reader, property)
                             : read_number(reader, property->name, property->type, &value));
    for (int part = 0; part < IO_CAMERA_SIZE; part++)
      if (strcmp(property->name, io_camera_names[part]) == 0)
        camera[part] = value;
    bool is_size = value >= 1 && value <= GPCL_MAX_POINTS;
    if (is_size && strcmp(property->name, "viewportx") == 0)
      reader->header.width = (uint64_t)value;
    if (is_size && strcmp(property->name, "viewporty") == 0)
      reader->header.height = (uint64_t)value;
  }
  io_camera_to_viewpoint(camera, reader->file->viewpoint);
  return end_record(reader, element);
}

static io_ply_property *find_channel(const io_ply_element *vertex, const char *channel) {
  static const char prefix[] = "diffuse_";
  for (size_t i = 0; i < vertex->property_count; i++) {
    io_ply_property *property = &vertex->properties[i];
    const char *name = property->name;
    name += strncmp(name, prefix, strlen(prefix)) == 0 ? strlen(prefix) : 0;
    if (strcmp(name, channel) == 0 && property->type == GPCL_UINT8 && !property->is_list)
      return property;
  }
  return NULL;
}

static const char *field_name(const char *property) {
  for (int axis = 0; axis < 3; axis++)
    if (strcmp(property, io_ply_normals[axis].property) == 0)
      return io_ply_normals[axis].field;
  return property;
}

/* As in PCL, bytes of red, green and blue become a float32 rgb; with alpha, a uint32 rgba. */
static bool add_color(gpcl_cloud *cloud, io_ply_property *const *channels, gpcl_io_report *report) {
  for (int i = 0; i < IO_PLY_CHANNELS; i++)
    if (channels[i])
      channels[i]->offset = cloud->stride + io_ply_channels[i].byte;
  return channels[IO_PLY_ALPHA] ? io_add_field(cloud, "rgba", GPCL_UINT32, 1, report)
                                : io_add_field(cloud, "rgb", GPCL_FLOAT32, 1, report);
}

static bool add_fields(gpcl_cloud *cloud, const io_ply_element *vertex, gpcl_io_report *report) {
  io_ply_property *channels[IO_PLY_CHANNELS];
  for (int i = 0; i < IO_PLY_CHANNELS; i++)
    channels[i] = find_channel(vertex, io_ply_channels[i].name);
  bool has_color = channels[0] && channels[1] && channels[2];
  for (size_t i = 0; i < vertex->property_count; i++) {
    io_ply_property *property = &vertex->properties[i];
    bool is_channel = false;
    for (int channel = 0; has_color && channel < IO_PLY_CHANNELS; channel++)
      is_channel |= property == channels[channel];
    if (property->is_list) {
      io_warn(report, "left out the list property '%.40s'", property->name);
    } else if (!is_channel) {
      property->offset = cloud->stride;
      IO_TRY(io_add_field(cloud, field_name(property->name), property->type, 1, report));
    } else if (property == channels[0]) {
      IO_TRY(add_color(cloud, channels, report));
    }
  }
  return cloud->stride > 0 || IO_FAIL(report, "the vertices have no scalar property");
}

static size_t least_record_size(const io_ply_element *element, bool is_text) {
  size_t size = 0;
  for (size_t i = 0; i < element->property_count; i++) {
    const io_ply_property *property = &element->properties[i];
    gpcl_type first = property->is_list ? property->length_type : property->type;
    size += is_text ? strlen("0 ") : io_type_size(first);
  }
  return size;
}

static bool read_vertex(ply_reader *reader, const io_ply_element *vertex, unsigned char *point) {
  for (size_t i = 0; i < vertex->property_count; i++) {
    const io_ply_property *each = &vertex->properties[i];
    IO_TRY(each->is_list ? skip_property(reader, each)
                         : read_scalar(reader, each->name, each->type, point + each->offset));
  }
  return end_record(reader, vertex);
}

static bool read_vertices(ply_reader *reader, const io_ply_element *vertex) {
  gpcl_cloud *cloud = &reader->file->cloud;
  bool is_text = reader->header.is_text;
  IO_TRY(add_fields(cloud, vertex, reader->input->report));
  IO_TRY(io_check_file_holds(reader->input, vertex->count, least_record_size(vertex, is_text),
                             is_text));
  unsigned char *points = io_allocate_points(cloud, vertex->count, reader->input->report);
  IO_TRY(points);
  for (size_t i = 0; i < cloud->count; i++)
    IO_TRY(begin_record(reader, vertex, i) &&
           read_vertex(reader, vertex, points + i * cloud->stride));
  return true;
}

static bool read_elements(ply_reader *reader) {
  const io_ply_header *header = &reader->header;
  gpcl_cloud_file *file = reader->file;
  for (size_t i = 0; i < header->element_count; i++) {
    const io_ply_element *element = &header->elements[i];
    if (strcasecmp(element->name, "vertex") == 0 && !file->cloud.data)
      IO_TRY(read_vertices(reader, element));
    else if (strcmp(element->name, "camera") == 0 && element->count == 1)
      IO_TRY(read_camera(reader, element));
    else
      IO_TRY(skip_element(reader, element));
  }
  if (!file->cloud.data)
    return IO_FAIL(reader->input->report, "the header has no vertex element");
  io_warn_of_surplus(reader->input, file->cloud.count, header->is_text);
  size_t count = file->cloud.count;
  if (count > 0 && header->height > 0 && count % header->height == 0 &&
      count / header->height == header->width)
    file->height = header->height;
  file->encoding = header->is_text ? GPCL_ENCODING_ASCII : GPCL_ENCODING_BINARY;
  return true;
}

bool io_read_ply(io_input *input, gpcl_cloud_file *file) {
  ply_reader reader = {.input = input, .file = file};
  bool done = io_read_ply_header(input, &reader.header) && read_elements(&reader);
  io_free_ply_header(&reader.header);
  return done;
}
