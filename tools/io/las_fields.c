#include "las_fields.h"

#include "view.h"

#include <stdio.h>
#include <strings.h>

#define LEGACY (IO_LAS_BASIC | IO_LAS_LEGACY)
#define EXTENDED (IO_LAS_BASIC | IO_LAS_EXTENDED | IO_LAS_TIME)

const io_las_format io_las_formats[IO_LAS_FORMATS] = {
    {LEGACY, 20, 1},
    {LEGACY | IO_LAS_TIME, 28, 1},
    {LEGACY | IO_LAS_COLOR, 26, 2},
    {LEGACY | IO_LAS_TIME | IO_LAS_COLOR, 34, 2},
    {LEGACY | IO_LAS_TIME | IO_LAS_WAVE, 57, 3},
    {LEGACY | IO_LAS_TIME | IO_LAS_COLOR | IO_LAS_WAVE, 63, 3},
    {EXTENDED, 30, 4},
    {EXTENDED | IO_LAS_COLOR, 36, 4},
    {EXTENDED | IO_LAS_COLOR | IO_LAS_INFRARED, 38, 4},
    {EXTENDED | IO_LAS_WAVE, 59, 4},
    {EXTENDED | IO_LAS_COLOR | IO_LAS_INFRARED | IO_LAS_WAVE, 67, 4}};

#define AT(member) offsetof(io_las_point, member)

const io_las_dimension io_las_dimensions[] = {
    {"intensity", GPCL_UINT16, IO_LAS_BASIC, AT(intensity), 0, 0},
    {"return_number", GPCL_UINT8, IO_LAS_LEGACY, AT(returns), 0, 3},
    {"number_of_returns", GPCL_UINT8, IO_LAS_LEGACY, AT(returns), 3, 3},
    {"return_number", GPCL_UINT8, IO_LAS_EXTENDED, AT(extended_returns), 0, 4},
    {"number_of_returns", GPCL_UINT8, IO_LAS_EXTENDED, AT(extended_returns), 4, 4},
    {"scan_direction_flag", GPCL_UINT8, IO_LAS_BASIC, AT(returns), 6, 1},
    {"edge_of_flight_line", GPCL_UINT8, IO_LAS_BASIC, AT(returns), 7, 1},
    {"classification", GPCL_UINT8, IO_LAS_LEGACY, AT(class_and_flags), 0, 5},
    {"synthetic", GPCL_UINT8, IO_LAS_LEGACY, AT(class_and_flags), 5, 1},
    {"key_point", GPCL_UINT8, IO_LAS_LEGACY, AT(class_and_flags), 6, 1},
    {"withheld", GPCL_UINT8, IO_LAS_LEGACY, AT(class_and_flags), 7, 1},
    {"scan_angle_rank", GPCL_INT8, IO_LAS_LEGACY, AT(scan_angle_rank), 0, 0},
    {"classification", GPCL_UINT8, IO_LAS_EXTENDED, AT(extended_class), 0, 0},
    {"synthetic", GPCL_UINT8, IO_LAS_EXTENDED, AT(channel_and_flags), 4, 1},
    {"key_point", GPCL_UINT8, IO_LAS_EXTENDED, AT(channel_and_flags), 5, 1},
    {"withheld", GPCL_UINT8, IO_LAS_EXTENDED, AT(channel_and_flags), 6, 1},
    {"overlap", GPCL_UINT8, IO_LAS_EXTENDED, AT(channel_and_flags), 7, 1},
    {"scanner_channel", GPCL_UINT8, IO_LAS_EXTENDED, AT(channel_and_flags), 2, 2},
    {"scan_angle", GPCL_INT16, IO_LAS_EXTENDED, AT(scan_angle), 0, 0},
    {"user_data", GPCL_UINT8, IO_LAS_BASIC, AT(user_data), 0, 0},
    {"point_source_id", GPCL_UINT16, IO_LAS_BASIC, AT(source_id), 0, 0},
    {"gps_time", GPCL_FLOAT64, IO_LAS_TIME, AT(gps_time), 0, 0},
    {"red", GPCL_UINT16, IO_LAS_COLOR, AT(color[0]), 0, 0},
    {"green", GPCL_UINT16, IO_LAS_COLOR, AT(color[1]), 0, 0},
    {"blue", GPCL_UINT16, IO_LAS_COLOR, AT(color[2]), 0, 0},
    {"nir", GPCL_UINT16, IO_LAS_INFRARED, AT(color[3]), 0, 0},
    {"wavepacket_index", GPCL_UINT8, IO_LAS_WAVE, AT(wave_packet[0]), 0, 0},
    {"wavepacket_offset", GPCL_UINT64, IO_LAS_WAVE, AT(wave_packet[1]), 0, 0},
    {"wavepacket_size", GPCL_UINT32, IO_LAS_WAVE, AT(wave_packet[9]), 0, 0},
    {"return_point_wave_location", GPCL_FLOAT32, IO_LAS_WAVE, AT(wave_packet[13]), 0, 0},
    {"x_t", GPCL_FLOAT32, IO_LAS_WAVE, AT(wave_packet[17]), 0, 0},
    {"y_t", GPCL_FLOAT32, IO_LAS_WAVE, AT(wave_packet[21]), 0, 0},
    {"z_t", GPCL_FLOAT32, IO_LAS_WAVE, AT(wave_packet[25]), 0, 0},
    {0}};

_Static_assert(sizeof(io_las_extra) == 192, "as in the LAS 1.4 specification");

/* In the order of their codes, from 1. Codes 11 to 30 are pairs and then triples of them. */
enum { TYPE_CODES = 10 };
static const gpcl_type coded_types[TYPE_CODES] = {
    GPCL_UINT8, GPCL_INT8,   GPCL_UINT16, GPCL_INT16,   GPCL_UINT32,
    GPCL_INT32, GPCL_UINT64, GPCL_INT64,  GPCL_FLOAT32, GPCL_FLOAT64};

static bool is_standard_name(const char *name) {
  for (const io_las_dimension *each = io_las_dimensions; each->name; each++)
    if (io_is_spelling_of(name, each->name))
      return true;
  return !*name || (!name[1] && strchr("xyzXYZ_", *name)) || strcasecmp(name, "rgb") == 0 ||
         strcasecmp(name, "rgba") == 0;
}

/* A field's name is one word, and must not pass for one of the standard's, or for its colour. */
static void name_field(const io_las_extra *extra, io_las_attribute *attribute) {
  char word[IO_LAS_TEXT_SIZE + 1] = "";
  for (size_t i = 0; i < IO_LAS_TEXT_SIZE && extra->name[i]; i++)
    word[i] = (char)((unsigned char)extra->name[i] <= ' ' ? '_' : extra->name[i]);
  snprintf(attribute->name, sizeof attribute->name, "%s%s", is_standard_name(word) ? "extra_" : "",
           word);
}

bool io_read_las_extra(const io_las_extra *extra, io_las_attribute *attribute) {
  enum { HAS_SCALE = 8, HAS_OFFSET = 16 };
  *attribute =
      (io_las_attribute){.stored = GPCL_UINT8, .type = GPCL_UINT8, .count = extra->options};
  name_field(extra, attribute);
  if (extra->type_code == 0 || extra->type_code > 3 * TYPE_CODES)
    return extra->type_code == 0 && attribute->count > 0;
  attribute->stored = coded_types[(extra->type_code - 1) % TYPE_CODES];
  attribute->count = (extra->type_code - 1) / TYPE_CODES + 1;
  for (size_t i = 0; i < attribute->count; i++) {
    attribute->scale[i] = extra->options & HAS_SCALE && extra->scale[i] != 0 ? extra->scale[i] : 1;
    attribute->offset[i] = extra->options & HAS_OFFSET ? extra->offset[i] : 0;
    attribute->is_scaled |= attribute->scale[i] != 1 || attribute->offset[i] != 0;
  }
  attribute->type = attribute->is_scaled ? GPCL_FLOAT64 : attribute->stored;
  return true;
}

io_las_extra io_make_las_extra(const char *name, gpcl_type type) {
  io_las_extra extra = {.type_code = 1};
  while (coded_types[extra.type_code - 1] != type)
    extra.type_code++;
  memcpy(extra.name, name, strnlen(name, sizeof extra.name));
  return extra;
}
