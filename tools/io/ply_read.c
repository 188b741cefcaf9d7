#include "builder.h"
#include "formats.h"
#include "names.h"
#include "ply_header.h"
#include "pose.h"
#include "value.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct ply_reader {
  io_input *input;
  io_ply_header header;
  gpcl_cloud_file *file;
  const io_ply_element *vertex;
  /* Text is words, however they are split into lines. But if the words then do not add up, the
   * first record that did not fill exactly one line is the likely cause. */
  size_t odd_line;
  const char *oddity;
  const io_ply_element *odd_element;
  const io_ply_element *element; /* the one being read */
  bool omits_last_list;          /* the vertices declare one, and their lines end before it */
} ply_reader;

static void note_oddity(ply_reader *ply, const char *oddity) {
  if (ply->oddity)
    return;
  ply->odd_line = ply->input->line_number;
  ply->oddity = oddity;
  ply->odd_element = ply->element;
}

static bool fail_at_oddity(const ply_reader *ply) {
  return IO_FAIL(ply->input->report, "line %zu: %s values than '%.40s' has properties",
                 ply->odd_line, ply->oddity, ply->odd_element->name);
}

static bool find_word(ply_reader *ply) {
  if (io_has_word(ply->input))
    return true;
  note_oddity(ply, "fewer");
  return io_next_line(ply->input) && (!io_at_end(ply->input) || fail_at_oddity(ply));
}

static void swap_bytes(unsigned char *value, size_t size) {
  for (size_t i = 0; i < size / 2; i++) {
    const unsigned char low = value[i];
    value[i] = value[size - 1 - i];
    value[size - 1 - i] = low;
  }
}

static bool read_scalar(ply_reader *ply, const char *name, gpcl_type type, unsigned char *value) {
  if (ply->header.is_text)
    return find_word(ply) && io_read_value(ply->input, name, type, value);
  IO_TRY(io_read_bytes(ply->input, value, io_type_size(type)));
  if (ply->header.is_big_endian)
    swap_bytes(value, io_type_size(type));
  return true;
}

static bool read_number(ply_reader *ply, const char *name, gpcl_type type, double *number) {
  unsigned char value[sizeof(double)];
  IO_TRY(read_scalar(ply, name, type, value));
  *number = io_value_as_double(value, type);
  return true;
}

/* Text that is left out need not fit its declared type, as the indices of a face often do not. */
static bool skip_property(ply_reader *ply, const io_ply_property *property) {
  const bool is_text = ply->header.is_text;
  double length = 1, unused;
  if (property->is_list)
    IO_TRY(read_number(ply, property->name, is_text ? GPCL_INT64 : property->length_type, &length));
  if (!(length >= 0 && length <= UINT32_MAX))
    return IO_FAIL(ply->input->report, "list '%.40s' has the length %g", property->name, length);
  for (uint32_t i = 0; i < (uint32_t)length; i++)
    IO_TRY(read_number(ply, property->name, is_text ? GPCL_FLOAT64 : property->type, &unused));
  return true;
}

static bool begin_record(ply_reader *ply, const io_ply_element *element, uint64_t index) {
  io_input *input = ply->input;
  ply->element = element;
  if (ply->header.is_text && !io_has_word(input))
    IO_TRY(io_next_line(input));
  if (ply->header.is_text ? !io_at_end(input) : input->bytes_left > 0)
    return true;
  if (ply->oddity)
    return fail_at_oddity(ply);
  if (element == ply->vertex)
    return IO_FAIL_SHORT(input, element->count, index);
  return IO_FAIL(input->report, "header says %" PRIu64 " of '%.40s', data ends after %" PRIu64,
                 element->count, element->name, index);
}

static void end_record(ply_reader *ply) {
  if (ply->header.is_text && io_has_word(ply->input))
    note_oddity(ply, "more");
}

static bool skip_element(ply_reader *ply, const io_ply_element *element) {
  if (element->property_count == 0 || element->count == 0)
    return true;
  io_warn_of_part(ply->input->report, "left out the element '%.40s'", element->name);
  for (uint64_t index = 0; index < element->count; index++) {
    IO_TRY(begin_record(ply, element, index));
    for (size_t i = 0; i < element->property_count; i++)
      IO_TRY(skip_property(ply, &element->properties[i]));
    end_record(ply);
  }
  return true;
}

/* PCL keeps the viewpoint here, and the cloud's width and height as the viewport. */
static bool read_camera(ply_reader *ply, const io_ply_element *element) {
  double camera[IO_CAMERA_SIZE];
  io_viewpoint_to_camera(ply->file->viewpoint, camera);
  IO_TRY(begin_record(ply, element, 0));
  for (size_t i = 0; i < element->property_count; i++) {
    const io_ply_property *property = &element->properties[i];
    double value = 0;
    IO_TRY(property->is_list ? skip_property(ply, property)
                             : read_number(ply, property->name, property->type, &value));
    for (int part = 0; part < IO_CAMERA_SIZE; part++)
      if (strcmp(property->name, io_camera_names[part]) == 0)
        camera[part] = value;
    bool is_size = value >= 1 && value <= GPCL_MAX_POINTS;
    if (is_size && strcmp(property->name, "viewportx") == 0)
      ply->header.width = (uint64_t)value;
    if (is_size && strcmp(property->name, "viewporty") == 0)
      ply->header.height = (uint64_t)value;
  }
  io_camera_to_viewpoint(camera, ply->file->viewpoint);
  end_record(ply);
  return true;
}

static bool is_camera(const io_ply_element *element) {
  return strcmp(element->name, "camera") == 0 && element->count == 1;
}

static bool read_other_element(ply_reader *ply, const io_ply_element *element) {
  return is_camera(element) ? read_camera(ply, element) : skip_element(ply, element);
}

/* ---- Vertices ---- */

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

static bool add_fields(gpcl_cloud *cloud, const io_ply_element *vertex, gpcl_io_report *report) {
  io_ply_property *channels[IO_CHANNELS];
  for (int i = 0; i < IO_CHANNELS; i++)
    channels[i] = find_channel(vertex, io_channels[i].name);
  bool has_color = channels[0] && channels[1] && channels[2];
  for (size_t i = 0; i < vertex->property_count; i++) {
    io_ply_property *property = &vertex->properties[i];
    bool is_channel = false;
    for (int channel = 0; has_color && channel < IO_CHANNELS; channel++)
      is_channel |= property == channels[channel];
    if (property->is_list) {
      if (strcmp(property->name, "_") != 0) /* PCL writes its padding so */
        io_warn_of_part(report, "left out the list property '%.40s'", property->name);
    } else if (!is_channel) {
      property->offset = cloud->stride;
      IO_TRY(io_add_field(cloud, io_field_name(property->name), property->type, 1, report));
    } else if (property == channels[0]) {
      for (int channel = 0; channel < IO_CHANNELS; channel++)
        if (channels[channel])
          channels[channel]->offset = cloud->stride + io_channels[channel].byte;
      IO_TRY(io_add_color(cloud, channels[IO_ALPHA] != NULL, report));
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

/* A header that has lost its "element face" line gives the faces' list to the vertices. Then the
 * first vertex ends before the list, and the next line starts with no length. */
static bool look_for_last_list(ply_reader *ply) {
  io_input *input = ply->input;
  io_input_mark mark;
  if (!ply->header.is_text || ply->oddity || io_has_word(input))
    return true;
  IO_TRY(io_mark_input(input, &mark) && io_next_line(input));
  const char *word = io_next_word(input);
  ply->omits_last_list = !word || word[strspn(word, "0123456789")];
  input->rest_of_line = NULL;
  return io_return_to_mark(input, &mark);
}

static bool read_value_by_value(ply_reader *ply, size_t first, unsigned char *points,
                                size_t count) {
  const io_ply_element *vertex = ply->vertex;
  for (size_t index = 0; index < count; index++, points += ply->file->cloud.stride) {
    IO_TRY(begin_record(ply, vertex, first + index));
    for (size_t i = 0; i < vertex->property_count; i++) {
      const io_ply_property *each = &vertex->properties[i];
      if (each->is_list && i > 0 && i + 1 == vertex->property_count) {
        IO_TRY(first + index > 0 || look_for_last_list(ply));
        if (ply->omits_last_list)
          break;
      }
      IO_TRY(each->is_list ? skip_property(ply, each)
                           : read_scalar(ply, each->name, each->type, points + each->offset));
    }
    end_record(ply);
  }
  return true;
}

static void scatter(const ply_reader *ply, const unsigned char *records, unsigned char *points,
                    size_t count) {
  const size_t record_size = least_record_size(ply->vertex, false);
  const size_t stride = ply->file->cloud.stride;
  for (size_t i = 0; i < ply->vertex->property_count; i++) {
    const size_t size = io_type_size(ply->vertex->properties[i].type);
    unsigned char *column = points + ply->vertex->properties[i].offset;
    for (size_t index = 0; index < count; index++)
      io_copy_value(column + index * stride, records + index * record_size, size);
    for (size_t index = 0; ply->header.is_big_endian && index < count; index++)
      swap_bytes(column + index * stride, size);
    records += size;
  }
}

/* For binary records that all have one size. */
static bool read_in_chunks(ply_reader *ply, unsigned char *points, size_t count) {
  const size_t record_size = least_record_size(ply->vertex, false);
  const size_t most = io_records_in_chunk(record_size), stride = ply->file->cloud.stride;
  unsigned char *records = malloc(most * record_size + 1);
  bool done = records || IO_FAIL(ply->input->report, "out of memory");
  for (size_t first = 0; done && first < count; first += most) {
    const size_t taken = count - first < most ? count - first : most;
    done = io_read_bytes(ply->input, records, taken * record_size);
    if (done)
      scatter(ply, records, points + first * stride, taken);
  }
  free(records);
  return done;
}

static bool read_vertices(io_reader *reader, unsigned char *points, size_t count) {
  ply_reader *ply = reader->state;
  const gpcl_cloud *cloud = &reader->file.cloud;
  const bool has_fixed_size = reader->record_size > 0;
  const bool has_color = cloud->field_count != ply->vertex->property_count;
  if (has_fixed_size && !has_color && !ply->header.is_big_endian)
    return io_read_bytes(ply->input, points, count * cloud->stride);
  memset(points, 0, count * cloud->stride);
  return has_fixed_size ? read_in_chunks(ply, points, count)
                        : read_value_by_value(ply, reader->points_read, points, count);
}

/* ---- The file ---- */

static void set_height(const ply_reader *ply) {
  const size_t count = ply->file->cloud.count;
  const io_ply_header *header = &ply->header;
  const bool fits = count > 0 && header->height > 0 && count % header->height == 0 &&
                    count / header->height == header->width;
  ply->file->height = fits ? header->height : 1;
}

static bool open_ply(io_reader *reader) {
  ply_reader *ply = reader->state;
  const io_ply_header *header = &ply->header;
  *ply = (ply_reader){.input = &reader->input, .file = &reader->file};
  IO_TRY(io_read_ply_header(ply->input, &ply->header));
  *ply->input->rest_of_line = '\0'; /* data starts on the line after end_header */
  ply->input->comments = NULL;
  ply->input->splits_long_lines = true;
  for (size_t i = 0; i < header->element_count && !ply->vertex; i++)
    if (strcasecmp(header->elements[i].name, "vertex") == 0)
      ply->vertex = &header->elements[i];
    else
      IO_TRY(read_other_element(ply, &header->elements[i]));
  if (!ply->vertex)
    return IO_FAIL(ply->input->report, "the header has no vertex element");
  IO_TRY(add_fields(&reader->file.cloud, ply->vertex, ply->input->report));
  reader->file.cloud.count = ply->vertex->count;
  reader->file.encoding = header->is_text ? GPCL_ENCODING_ASCII : GPCL_ENCODING_BINARY;
  set_height(ply);
  reader->record_size = header->is_text ? 0 : least_record_size(ply->vertex, false);
  for (size_t i = 0; i < ply->vertex->property_count; i++)
    if (ply->vertex->properties[i].is_list)
      reader->record_size = 0;
  return io_check_file_holds(ply->input, ply->vertex->count,
                             least_record_size(ply->vertex, header->is_text), header->is_text);
}

/* Programs that strip a mesh of its faces often leave their count in the header. */
static bool lacks_only_other_elements(ply_reader *ply, const io_ply_element *element) {
  if (ply->oddity || element->count == 0 || is_camera(element) ||
      !io_has_only_filler(ply->input, ply->header.is_text))
    return false;
  io_warn(ply->input->report, "the header lists '%.40s', but the data ends before it",
          element->name);
  return true;
}

static bool read_later_elements(ply_reader *ply) {
  const io_ply_element *const end = ply->header.elements + ply->header.element_count;
  for (const io_ply_element *element = ply->vertex + 1;
       element < end && !lacks_only_other_elements(ply, element); element++)
    IO_TRY(read_other_element(ply, element));
  if (ply->oddity && !io_has_only_filler(ply->input, true))
    return fail_at_oddity(ply);
  io_warn_of_surplus(ply->input, ply->file->cloud.count, ply->header.is_text);
  return true;
}

/* If each vertex filled one line, the points are sound whatever is wrong with the faces. In binary
 * data, damage there may be the only sign that the header does not describe the vertices. */
static bool finish_ply(io_reader *reader) {
  ply_reader *ply = reader->state;
  gpcl_io_report *report = ply->input->report;
  const bool points_are_sound = ply->header.is_text && !ply->oddity;
  if (!read_later_elements(ply)) {
    IO_TRY(points_are_sound && !is_camera(ply->element));
    io_warn_of_part(report, "it is damaged: %s", report->error);
    report->error[0] = '\0';
  }
  set_height(ply);
  return true;
}

static void close_ply(io_reader *reader) {
  io_free_ply_header(&((ply_reader *)reader->state)->header);
}

const io_read_steps io_ply_reader = {.state_size = sizeof(ply_reader),
                                     .open = open_ply,
                                     .read = read_vertices,
                                     .finish = finish_ply,
                                     .close = close_ply};
