/* Writing a frame's header, in the layout of docs/gpc-format.md. */
#include "codec/bit_string.h"
#include "codec/format.h"
#include "codec/ordered/frame.h"
#include "entropy/checksum.h"

static void write_double(gpcl_bit_writer *writer, double value) {
  gpcl_write_bits(writer, gpcl_double_bits(value), 64);
}

static void write_space(gpcl_bit_writer *writer, const gpcl_gpc_format *format) {
  const gpcl_gpc_space *space = &format->space;
  for (int axis = 0; axis < 3; axis++) {
    gpcl_write_bits(writer, (uint64_t)space->axes[axis].first, 64);
    gpcl_write_bits(writer, (uint64_t)format->last[axis], 64);
    gpcl_write_bits(writer, space->axes[axis].bits, 8);
    gpcl_write_bits(writer, space->axes[axis].shift, 8);
  }
  for (int axis = 0; axis < 3 && space->heights != GPCL_GPC_LEVEL; axis++)
    gpcl_write_bits(writer, (uint32_t)space->axes[axis].sensor, 32);
  if (space->heights != GPCL_GPC_RINGS)
    return;
  gpcl_write_bits(writer, space->rings - 1, 8);
  for (uint32_t ring = 0; ring < space->rings; ring++)
    gpcl_write_bits(writer, (uint32_t)format->slopes[ring], 24);
}

/* Each level's forks, in as many bits as its nodes have. */
static void write_levels(gpcl_bit_writer *writer, const gpcl_gpc_format *format) {
  const uint32_t *nodes = format->nodes;
  for (uint32_t level = 0; level < gpcl_gpc_full_depth(&format->space); level++)
    gpcl_write_bits(writer, nodes[level + 1] - nodes[level], gpcl_bit_length(nodes[level]));
  writer->bits = 8 * gpcl_whole_bytes(writer->bits);
}

static void write_field(gpcl_bit_writer *writer, const gpcl_gpc_format *format, size_t number) {
  const gpcl_field *field = &format->header.fields[number];
  gpcl_write_bits(writer, field->type, 8);
  gpcl_write_bits(writer, format->roles[number], 8);
  gpcl_write_bits(writer, field->merge, 8);
  gpcl_write_bits(writer, field->count, 16);
  write_double(writer, format->steps[number]);
  gpcl_write_bits(writer, format->header.field_bytes[number], 32);
  for (size_t i = 0, length = strlen(field->name); i <= length; i++)
    gpcl_write_bits(writer, (uint8_t)field->name[i], 8);
}

/* A record of zeros is left out. */
static void write_record(gpcl_bit_writer *writer, uint32_t tag, const double *values,
                         size_t count) {
  bool any = false;
  for (size_t i = 0; i < count; i++)
    any |= values[i] != 0;
  if (!any)
    return;
  gpcl_write_bits(writer, tag, 16);
  gpcl_write_bits(writer, count * sizeof *values, 32);
  for (size_t i = 0; i < count; i++)
    write_double(writer, values[i]);
}

size_t gpcl_gpc_write_header(const gpcl_gpc_format *format, uint8_t *bytes) {
  const gpcl_frame_header *header = &format->header;
  const unsigned version = header->layout == GPCL_FRAME_TREE ? 1 : 2;
  gpcl_bit_writer writer = {bytes, 0};
  gpcl_write_bits(&writer, GPCL_GPC_MAGIC, 32);
  gpcl_write_bits(&writer, version, 32);
  gpcl_write_bits(&writer, format->header_bytes, 32);
  gpcl_write_bits(&writer, header->bytes, 64);
  gpcl_write_bits(&writer, header->points, 32);
  write_double(&writer, header->step);
  gpcl_write_bits(&writer, format->block_size, 16);
  gpcl_write_bits(&writer, 0, 8); /* the frames that this one is predicted from */
  gpcl_write_bits(
      &writer, (header->merged ? GPCL_GPC_MERGED : 0) | (format->ancestry ? GPCL_GPC_ANCESTRY : 0),
      8);
  gpcl_write_bits(&writer, format->space.heights, 8);
  gpcl_write_bits(&writer, header->field_count, 8);
  if (version > 1)
    gpcl_write_bits(&writer, header->layout, 8);
  if (gpcl_is_sequence(header))
    gpcl_ordered_write_settings(&writer, format, header->field_count);
  else
    write_space(&writer, format);
  if (gpcl_gpc_has_context_tree(format))
    write_levels(&writer, format);
  for (size_t field = 0; field < header->field_count; field++)
    write_field(&writer, format, field);
  write_record(&writer, GPCL_GPC_LEAF_RECORD, &header->leaf, 1);
  write_record(&writer, GPCL_GPC_VIEWPOINT_RECORD, header->viewpoint, 7);
  gpcl_write_bits(&writer, bytes ? gpcl_checksum(bytes, writer.bits / 8, false) : 0, 32);
  return writer.bits / 8;
}
