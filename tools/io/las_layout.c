#include "las_layout.h"

#include "builder.h"
#include "las_comments.h"
#include "names.h"
#include "positions.h"
#include "view.h"

#include <stdlib.h>

typedef struct planning {
  const gpcl_cloud *cloud;
  io_laszip *laszip;
  io_las_layout *layout;
  gpcl_io_report *report;
} planning;

static bool add_transfer(const planning *plan, io_las_transfer added) {
  io_las_layout *layout = plan->layout;
  io_las_transfer *list =
      io_grow(layout->transfers, layout->transfer_count, sizeof *list, plan->report);
  IO_TRY(list);
  layout->transfers = list;
  list[layout->transfer_count++] = added;
  return true;
}

/* ---- The values that the standard defines ---- */

/* NULL if the cloud has no field for it. A scan angle of another type is in other units. */
static const gpcl_field *find_source(const gpcl_cloud *cloud, const io_las_dimension *dimension) {
  const gpcl_field *field = io_find_spelling(cloud, dimension->name);
  if (!field && dimension->parts == IO_LAS_COLOR)
    return io_find_color(cloud);
  const bool is_angle = strcmp(dimension->name, "scan_angle") == 0;
  return field && io_element_count(field) == 1 && !(is_angle && field->type != dimension->type)
             ? field
             : NULL;
}

/* Without an earlier format, the legacy ones are the most widely read, but have only 32 classes and
 * 7 returns. */
static uint8_t choose_format(const gpcl_cloud *cloud, const io_las_header *earlier) {
  unsigned wanted = 0;
  for (const io_las_dimension *each = io_las_dimensions; each->name; each++)
    wanted |= find_source(cloud, each) ? each->parts : 0;
  const bool is_extended = earlier ? io_las_formats[earlier->point_format].parts & IO_LAS_EXTENDED
                                   : wanted & (IO_LAS_EXTENDED | IO_LAS_INFRARED);
  wanted &= ~(IO_LAS_LEGACY | IO_LAS_EXTENDED | (is_extended ? 0 : IO_LAS_INFRARED));
  wanted |= is_extended ? IO_LAS_EXTENDED : IO_LAS_LEGACY;
  uint8_t format = 0;
  while ((io_las_formats[format].parts & wanted) != wanted)
    format++;
  return format;
}

static bool add_dimension(const planning *plan, const io_las_dimension *dimension,
                          const gpcl_field *field) {
  io_las_transfer added = {.field = field,
                           .from = field->offset,
                           .type = field->type,
                           .to = dimension->offset,
                           .stored = dimension->type,
                           .first_bit = dimension->first_bit,
                           .bits = dimension->bits,
                           .scale = 1};
  for (int i = 0; i < IO_ALPHA && io_is_color(field); i++)
    if (strcmp(dimension->name, io_channels[i].name) == 0) {
      added.from += io_channels[i].byte;
      added.type = GPCL_UINT8;
    }
  /* The standard has a byte of colour multiplied by 256. */
  if (dimension->parts == IO_LAS_COLOR && added.type == GPCL_UINT8)
    added.scale = 1.0 / 256;
  plan->layout->has_returns |= strcmp(dimension->name, "return_number") == 0;
  return add_transfer(plan, added);
}

/* ---- Extra bytes ---- */

static bool add_extra(const planning *plan, const io_las_extra *extra, const gpcl_field *field,
                      size_t first_element) {
  io_las_layout *layout = plan->layout;
  io_las_extra *list = io_grow(layout->extras, layout->extra_count, sizeof *list, plan->report);
  IO_TRY(list);
  layout->extras = list;
  list[layout->extra_count++] = *extra;
  io_las_attribute attribute;
  io_read_las_extra(extra, &attribute);
  for (size_t i = 0; i < attribute.count; i++) {
    const size_t from = field->offset + (first_element + i) * io_type_size(field->type);
    IO_TRY(add_transfer(plan,
                        (io_las_transfer){.field = field,
                                          .from = from,
                                          .type = field->type,
                                          .is_extra = true,
                                          .to = layout->extra_size,
                                          .stored = attribute.stored,
                                          .scale = attribute.is_scaled ? attribute.scale[i] : 1,
                                          .offset = attribute.is_scaled ? attribute.offset[i] : 0,
                                          .may_round = attribute.is_scaled}));
    layout->extra_size += io_type_size(attribute.stored);
  }
  return true;
}

/* The entry that the field was read with, which has its description, scale and spelling. */
static bool find_earlier_extra(const io_las_header *header, const gpcl_field *field,
                               io_las_extra *extra) {
  const io_las_record *record =
      io_find_las_record(header, IO_LAS_STANDARD_USER, IO_LAS_EXTRAS_RECORD);
  for (size_t at = 0; record && at + sizeof *extra <= record->size; at += sizeof *extra) {
    io_las_attribute attribute;
    memcpy(extra, record->data + at, sizeof *extra);
    if (io_read_las_extra(extra, &attribute) && strcmp(attribute.name, field->name) == 0 &&
        attribute.type == field->type && attribute.count == io_element_count(field))
      return true;
  }
  return false;
}

static bool add_as_extra(const planning *plan, const gpcl_field *field) {
  const size_t count = io_element_count(field);
  io_las_extra extra;
  if (find_earlier_extra(plan->laszip->header, field, &extra))
    return add_extra(plan, &extra, field, 0);
  if (strlen(field->name) > IO_LAS_TEXT_SIZE)
    io_warn(plan->report, "cut the name '%.40s' to %d letters", field->name, IO_LAS_TEXT_SIZE);
  extra = io_make_las_extra(field->name, field->type);
  if (count > 1 && count <= UINT8_MAX && field->type == GPCL_UINT8) {
    extra.type_code = 0;
    extra.options = (uint8_t)count;
  } else if (count > 1) {
    io_warn(plan->report, "split field '%.40s' into %zu numbered ones", field->name, count);
    for (size_t i = 0; i < count; i++) {
      char name[2 * IO_LAS_TEXT_SIZE];
      snprintf(name, sizeof name, "%.26s_%zu", field->name, i);
      extra = io_make_las_extra(name, field->type);
      IO_TRY(add_extra(plan, &extra, field, i));
    }
    return true;
  }
  return add_extra(plan, &extra, field, 0);
}

/* LAS's intensity is a whole number, which would wipe out KITTI's range of 0 to 1. */
static bool keep_real_intensity(const planning *plan) {
  static const char name[] = "real_intensity";
  const gpcl_field *field = io_find_spelling(plan->cloud, "intensity");
  if (!field || io_element_count(field) > 1 || io_describe_type(field->type)->kind != 'F' ||
      io_find_field(plan->cloud, name))
    return true;
  plan->layout->transfers[0].may_round = true; /* intensity is the first dimension */
  const io_las_extra extra = io_make_las_extra(name, field->type);
  return add_extra(plan, &extra, field, 0);
}

static bool has_transfer(const io_las_layout *layout, const gpcl_field *field) {
  for (size_t i = 0; i < layout->transfer_count; i++)
    if (layout->transfers[i].field == field)
      return true;
  return false;
}

static bool add_other_fields(const planning *plan) {
  const gpcl_field *axes[3];
  io_find_axes(plan->cloud, axes);
  for (size_t i = 0; i < plan->cloud->field_count; i++) {
    const gpcl_field *field = &plan->cloud->fields[i];
    const bool is_axis = field == axes[0] || field == axes[1] || field == axes[2];
    if (is_axis || io_is_padding(field))
      continue;
    if (!has_transfer(plan->layout, field))
      IO_TRY(add_as_extra(plan, field));
    else if (io_channel_count(plan->cloud, field) == IO_CHANNELS)
      io_warn(plan->report, "left out the alpha of field '%s'", field->name);
  }
  return keep_real_intensity(plan);
}

static bool describe_extras(const planning *plan) {
  const io_laszip *laszip = plan->laszip;
  const io_las_layout *layout = plan->layout;
  const size_t size = layout->extra_count * sizeof *layout->extras;
  const size_t point_size = io_las_formats[laszip->header->point_format].size + layout->extra_size;
  if (size > UINT16_MAX || point_size > UINT16_MAX)
    return IO_FAIL(plan->report, "a LAS point cannot hold %zu extra fields", layout->extra_count);
  laszip->header->point_size = (uint16_t)point_size;
  const io_las_record *earlier =
      io_find_las_record(laszip->header, IO_LAS_STANDARD_USER, IO_LAS_EXTRAS_RECORD);
  if (size == 0)
    return !earlier ||
           laszip->call->remove_vlr(laszip->handle, IO_LAS_STANDARD_USER, IO_LAS_EXTRAS_RECORD) ==
               0 ||
           IO_FAIL(plan->report, "out of memory");
  return laszip->call->add_vlr(laszip->handle, IO_LAS_STANDARD_USER, IO_LAS_EXTRAS_RECORD,
                               (uint16_t)size, "Extra bytes",
                               (const unsigned char *)layout->extras) == 0 ||
         IO_FAIL(plan->report, "out of memory");
}

/* ---- The header ---- */

static void set_version(io_las_header *header) {
  static const uint16_t header_sizes[] = {227, 227, 227, 235, 375}; /* of LAS 1.0 to 1.4 */
  enum { LAST_VERSION = 4 };
  const uint8_t least = io_las_formats[header->point_format].least_version;
  uint8_t minor = header->version[1] > least ? header->version[1] : least;
  minor = minor < LAST_VERSION ? minor : LAST_VERSION;
  header->version[0] = 1;
  header->version[1] = minor;
  header->points_start += header_sizes[minor] - header->header_size;
  header->header_size = header_sizes[minor];
}

bool io_plan_las_layout(const gpcl_cloud *cloud, bool is_restored, io_laszip *laszip,
                        io_las_layout *layout, gpcl_io_report *report) {
  enum { WAVEFORMS_ARE_INSIDE = 2, SYSTEM_IS_WKT = 16 }; /* bits of the global encoding */
  const planning plan = {cloud, laszip, layout, report};
  io_las_header *header = laszip->header;
  if (header->point_format >= IO_LAS_FORMATS)
    return IO_FAIL(report, "the comments name the unknown point format %u", header->point_format);
  header->point_format = choose_format(cloud, is_restored ? header : NULL);
  const unsigned parts = io_las_formats[header->point_format].parts;
  set_version(header);
  header->global_encoding &= ~WAVEFORMS_ARE_INSIDE;
  if (!is_restored && parts & IO_LAS_EXTENDED)
    header->global_encoding |= SYSTEM_IS_WKT;
  for (const io_las_dimension *each = io_las_dimensions; each->name; each++) {
    const gpcl_field *field = each->parts & parts ? find_source(cloud, each) : NULL;
    IO_TRY(!field || add_dimension(&plan, each, field));
  }
  return add_other_fields(&plan) && describe_extras(&plan);
}

void io_free_las_layout(io_las_layout *layout) {
  free(layout->transfers);
  free(layout->extras);
}
