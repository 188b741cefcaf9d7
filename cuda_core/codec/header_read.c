/* Reading a frame's header. A checksum catches accidents but not forgery, so every value is checked
 * too. Once this file and index.c have accepted a frame, no bytes in it can lead a kernel outside
 * its arrays. */
#include "codec/best/node.h"
#include "codec/bit_string.h"
#include "codec/format.h"
#include "codec/ordered/frame.h"
#include "entropy/checksum.h"

/* The magic number, the version and the header's size: the same in every version. */
#define PREAMBLE_BYTES 12

static double read_double(gpcl_bit_reader *reader) {
  return gpcl_as_double(gpcl_read_bits(reader, 64));
}

static int32_t read_signed(gpcl_bit_reader *reader, uint32_t bytes) {
  return (int32_t)gpcl_extend_sign(gpcl_read_bits(reader, 8 * bytes), bytes);
}

static gpcl_status refuse_short(gpcl_error *error, size_t size) {
  return GPCL_FAIL(error, GPCL_ERROR_FORMAT,
                   "the frame is cut short: its %zu bytes end inside the header", size);
}

/* Afterwards the reader ends where the header does, before its checksum. */
static gpcl_status read_preamble(gpcl_error *error, gpcl_bit_reader *reader,
                                 gpcl_gpc_format *format) {
  const uint32_t present = 8 * (uint32_t)GPCL_MIN(reader->size, sizeof(uint32_t));
  if (gpcl_read_bits(reader, 32) != GPCL_GPC_MAGIC % ((uint64_t)1 << present))
    return GPCL_FAIL(error, GPCL_ERROR_FORMAT,
                     "these bytes are no .gpc frame: they do not start with its magic number");
  if (reader->size < PREAMBLE_BYTES)
    return refuse_short(error, reader->size);
  format->header.version = (unsigned)gpcl_read_bits(reader, 32);
  if (format->header.version > GPCL_GPC_VERSION)
    return GPCL_GPC_TOO_NEW(error, "is of version %u, and this library reads up to %u",
                            format->header.version, GPCL_GPC_VERSION);
  format->header_bytes = gpcl_read_bits(reader, 32);
  if (format->header_bytes > reader->size)
    return refuse_short(error, reader->size);
  if (format->header.version == 0 || format->header_bytes < PREAMBLE_BYTES)
    return GPCL_GPC_DAMAGED(error, "its header starts with impossible values");
  reader->size = format->header_bytes - GPCL_GPC_CHECKSUM_BYTES;
  if (gpcl_checksum(reader->bytes, reader->size, false) !=
      gpcl_load_word(reader->bytes + reader->size))
    return GPCL_GPC_DAMAGED(error, "its header does not match its checksum");
  return GPCL_OK;
}

static gpcl_status read_settings(gpcl_error *error, gpcl_bit_reader *reader,
                                 gpcl_gpc_format *format) {
  gpcl_frame_header *header = &format->header;
  header->bytes = gpcl_read_bits(reader, 64);
  header->points = gpcl_read_bits(reader, 32);
  header->step = read_double(reader);
  format->block_size = (uint32_t)gpcl_read_bits(reader, 16);
  const unsigned references = (unsigned)gpcl_read_bits(reader, 8);
  const unsigned flags = (unsigned)gpcl_read_bits(reader, 8);
  format->space.heights = (uint32_t)gpcl_read_bits(reader, 8);
  header->merged = flags & GPCL_GPC_MERGED;
  format->ancestry = flags & GPCL_GPC_ANCESTRY;
  if (references > 0)
    return GPCL_GPC_TOO_NEW(error, "is predicted from %u other frame%s", references,
                            references > 1 ? "s" : "");
  if (flags > GPCL_GPC_KNOWN_FLAGS)
    return GPCL_GPC_TOO_NEW(error, "has the unknown flags 0x%02x", flags & ~GPCL_GPC_KNOWN_FLAGS);
  if (format->space.heights > GPCL_GPC_RINGS)
    return GPCL_GPC_TOO_NEW(error, "has the unknown height model %u", format->space.heights);
  if (header->bytes > GPCL_GPC_MOST_BYTES || header->points > GPCL_MAX_POINTS)
    return GPCL_GPC_DAMAGED(error, "it claims %zu points in %zu bytes", header->points,
                            header->bytes);
  if (format->block_size == 0 || format->block_size > 1u << GPCL_GPC_MOST_BLOCK_BITS)
    return GPCL_GPC_DAMAGED(error, "its blocks have %u points", format->block_size);
  return GPCL_OK;
}

static gpcl_status read_layout(gpcl_error *error, gpcl_bit_reader *reader,
                               gpcl_frame_header *header) {
  const unsigned layout = header->version > 1 ? (unsigned)gpcl_read_bits(reader, 8) : 0;
  if (layout > GPCL_FRAME_TOUR)
    return GPCL_GPC_TOO_NEW(error, "has the unknown layout %u", layout);
  header->layout = (gpcl_frame_layout)layout;
  header->width = header->points;
  header->height = 1;
  const bool is_exact = layout == GPCL_FRAME_ORDERED && header->step == 0;
  if (!is_exact && !(header->step >= GPCL_MIN_STEP && header->step <= GPCL_MAX_STEP))
    return GPCL_GPC_DAMAGED(error, "its step is %g", header->step);
  return GPCL_OK;
}

static gpcl_status read_space(gpcl_error *error, gpcl_bit_reader *reader, gpcl_gpc_format *format) {
  gpcl_gpc_space *space = &format->space;
  for (int axis = 0; axis < 3; axis++) {
    gpcl_gpc_axis *along = &space->axes[axis];
    along->first = (int64_t)gpcl_read_bits(reader, 64);
    format->last[axis] = (int64_t)gpcl_read_bits(reader, 64);
    along->bits = (uint32_t)gpcl_read_bits(reader, 8);
    along->shift = (uint32_t)gpcl_read_bits(reader, 8);
    if (format->last[axis] < along->first || along->bits + along->shift > GPCL_GPC_AXIS_BITS)
      return GPCL_GPC_DAMAGED(error, "its %c axis makes no sense", 'x' + axis);
  }
  for (int axis = 0; axis < 3 && space->heights != GPCL_GPC_LEVEL; axis++) {
    const int32_t sensor = space->axes[axis].sensor = read_signed(reader, 4);
    if (sensor < -GPCL_GPC_FARTHEST_SENSOR || sensor > GPCL_GPC_FARTHEST_SENSOR)
      return GPCL_GPC_DAMAGED(error, "its sensor is out of reach");
  }
  space->rings = space->heights == GPCL_GPC_RINGS ? (uint32_t)gpcl_read_bits(reader, 8) + 1 : 0;
  for (uint32_t ring = 0; ring < space->rings; ring++) {
    format->slopes[ring] = read_signed(reader, 3);
    if (format->slopes[ring] < -GPCL_GPC_STEEPEST || format->slopes[ring] > GPCL_GPC_STEEPEST)
      return GPCL_GPC_DAMAGED(error, "ring %u is too steep", ring);
  }
  gpcl_gpc_number_rests(format);
  return GPCL_OK;
}

static gpcl_status read_levels(gpcl_error *error, gpcl_bit_reader *reader,
                               gpcl_gpc_format *format) {
  const size_t points = format->header.points;
  if (points == 0 || points > GPCL_GPC_MOST_BEST_POINTS || format->space.heights != GPCL_GPC_LEVEL)
    return GPCL_GPC_DAMAGED(error, "its settings do not suit a context tree");
  uint32_t *nodes = format->nodes;
  nodes[0] = 1;
  for (uint32_t level = 0; level < gpcl_gpc_full_depth(&format->space); level++) {
    const uint32_t forks = (uint32_t)gpcl_read_bits(reader, gpcl_bit_length(nodes[level]));
    nodes[level + 1] = nodes[level] + forks;
    if (forks > nodes[level] || nodes[level + 1] > points)
      return GPCL_GPC_DAMAGED(error, "level %u of its tree has too many nodes", level + 1);
  }
  reader->bits = 8 * gpcl_whole_bytes(reader->bits);
  return GPCL_OK;
}

/* NULL if the name is empty, too long or not terminated. */
static const char *read_name(gpcl_bit_reader *reader) {
  const size_t start = reader->bits / 8;
  size_t length = 0;
  while (length <= GPCL_MAX_FIELD_NAME && gpcl_read_bits(reader, 8) != 0)
    length++;
  const bool good = length > 0 && length <= GPCL_MAX_FIELD_NAME && start + length < reader->size;
  return good ? (const char *)reader->bytes + start : NULL;
}

static bool suits_role(const gpcl_gpc_format *format, const gpcl_field *field, uint8_t role) {
  const gpcl_element element = gpcl_element_of(field);
  if (role < GPCL_GPC_PLAIN_FIELD)
    return element.kind == GPCL_REAL && field->count == 1 && format->layout.size[role] == 0 &&
           (field->name[0] | ('a' - 'A')) == 'x' + role && !field->name[1];
  if (role == GPCL_GPC_COLOR_FIELD)
    return element.size == 4;
  return role == GPCL_GPC_PLAIN_FIELD || element.kind == GPCL_REAL;
}

static void describe_axis(gpcl_gpc_format *format, int axis, double step) {
  gpcl_gpc_axis *along = &format->space.axes[axis];
  const uint32_t size = format->layout.size[axis];
  along->step = gpcl_gpc_make_step(step);
  format->header.min[axis] =
      gpcl_real_value(gpcl_gpc_value(along->first, size, &along->step), size);
  format->header.max[axis] =
      gpcl_real_value(gpcl_gpc_value(format->last[axis], size, &along->step), size);
}

static gpcl_status read_field(gpcl_error *error, gpcl_bit_reader *reader, gpcl_gpc_format *format) {
  const size_t number = format->header.field_count;
  gpcl_field field = {.type = (gpcl_type)gpcl_read_bits(reader, 8)};
  const uint8_t role = (uint8_t)gpcl_read_bits(reader, 8);
  field.merge = (gpcl_merge)gpcl_read_bits(reader, 8);
  field.count = gpcl_read_bits(reader, 16);
  const double step = read_double(reader);
  const size_t bytes = format->header.field_bytes[number] = gpcl_read_bits(reader, 32);
  field.name = read_name(reader);
  if (!field.name)
    return GPCL_GPC_DAMAGED(error, "field %zu has no name", number);
  if (gpcl_type_size(field.type) == 0 || role >= GPCL_GPC_ROLES || field.merge > GPCL_MERGE_NONE)
    return GPCL_GPC_TOO_NEW(error, "has a field of an unknown kind, number %zu", number);
  const bool is_axis = role < GPCL_GPC_PLAIN_FIELD, is_sequence = gpcl_is_sequence(&format->header);
  /* A sequence's axis takes the steps that a plain field does, 0 included. */
  if (field.count == 0 || !suits_role(format, &field, role) ||
      gpcl_gpc_refuse_step(&field, is_axis && is_sequence ? GPCL_GPC_PLAIN_FIELD : role, step) ||
      (is_axis && bytes > 0) || !gpcl_gpc_add_field(format, field, role, step))
    return GPCL_GPC_DAMAGED(error, "field %zu makes no sense", number);
  if (is_axis && !is_sequence)
    describe_axis(format, role, step);
  return GPCL_OK;
}

static gpcl_status read_record(gpcl_error *error, gpcl_bit_reader *reader,
                               gpcl_frame_header *header) {
  const unsigned tag = (unsigned)gpcl_read_bits(reader, 16);
  const size_t bytes = gpcl_read_bits(reader, 32);
  if (tag % 2)
    return GPCL_GPC_TOO_NEW(error, "depends on the unknown record %u", tag);
  if (tag != GPCL_GPC_LEAF_RECORD && tag != GPCL_GPC_VIEWPOINT_RECORD) {
    reader->bits += 8 * bytes;
    return GPCL_OK;
  }
  const bool is_leaf = tag == GPCL_GPC_LEAF_RECORD;
  if (bytes != (is_leaf ? sizeof header->leaf : sizeof header->viewpoint))
    return GPCL_GPC_DAMAGED(error, "record %u has %zu bytes", tag, bytes);
  for (size_t i = 0; i < bytes / sizeof(double); i++)
    (is_leaf ? &header->leaf : header->viewpoint)[i] = read_double(reader);
  return GPCL_OK;
}

/* Every stream takes at least a byte, so a frame's size limits the points that it can claim. */
static gpcl_status check_sizes(gpcl_error *error, gpcl_gpc_format *format) {
  gpcl_frame_header *header = &format->header;
  const size_t overhead = format->header_bytes + GPCL_GPC_CHECKSUM_BYTES;
  size_t fields = 0;
  for (size_t field = 0; field < header->field_count; field++)
    fields += header->field_bytes[field];
  gpcl_gpc_plan plan;
  if (!gpcl_gpc_make_plan(format, &plan) || overhead + fields > header->bytes ||
      overhead + plan.streams.count > header->bytes ||
      (header->points == 0 && header->bytes > overhead))
    return GPCL_GPC_DAMAGED(error, "its %zu points cannot take %zu bytes", header->points,
                            header->bytes);
  header->geometry_bytes = header->bytes - fields;
  return GPCL_OK;
}

gpcl_status gpcl_gpc_read_header(gpcl_error *error, const uint8_t *bytes, size_t size,
                                 gpcl_gpc_format *format) {
  gpcl_bit_reader reader = {bytes, size, 0};
  memset(format, 0, sizeof *format);
  GPCL_TRY(read_preamble(error, &reader, format));
  GPCL_TRY(read_settings(error, &reader, format));
  const size_t fields = gpcl_read_bits(&reader, 8);
  if (fields > GPCL_MAX_FRAME_FIELDS)
    return GPCL_GPC_DAMAGED(error, "it claims %zu fields", fields);
  GPCL_TRY(read_layout(error, &reader, &format->header));
  GPCL_TRY(gpcl_is_sequence(&format->header)
               ? gpcl_ordered_read_settings(error, &reader, format, fields)
               : read_space(error, &reader, format));
  if (gpcl_gpc_has_context_tree(format))
    GPCL_TRY(read_levels(error, &reader, format));
  while (format->header.field_count < fields)
    GPCL_TRY(read_field(error, &reader, format));
  for (int axis = 0; axis < 3; axis++)
    if (format->layout.size[axis] == 0)
      return GPCL_GPC_DAMAGED(error, "it has no field %c", 'x' + axis);
  while (reader.bits / 8 < reader.size)
    GPCL_TRY(read_record(error, &reader, &format->header));
  if (reader.bits / 8 > reader.size)
    return GPCL_GPC_DAMAGED(error, "its header is longer than it claims");
  return check_sizes(error, format);
}
