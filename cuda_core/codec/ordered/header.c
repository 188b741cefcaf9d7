/* Writing and reading what only an ordered frame has in its header and its index. As in
 * codec/header_read.c, every value that is read is checked. */
#include "codec/ordered/frame.h"
#include "codec/ordered/numbers.h"

void gpcl_ordered_write_settings(gpcl_bit_writer *writer, const gpcl_gpc_format *format,
                                 size_t fields) {
  const gpcl_frame_header *header = &format->header;
  const gpcl_ordered_settings *settings = &format->ordered;
  gpcl_write_bits(writer, header->height, 32);
  gpcl_write_bits(writer, header->non_finite, 32);
  gpcl_write_bits(writer, settings->beams - 1, 8);
  gpcl_write_bits(writer, settings->sensor, 8);
  for (int axis = 0; axis < 3; axis++) {
    gpcl_write_bits(writer, gpcl_double_bits(header->min[axis]), 64);
    gpcl_write_bits(writer, gpcl_double_bits(header->max[axis]), 64);
    gpcl_write_bits(writer, (uint64_t)settings->origin[axis], 64);
  }
  for (size_t field = 0; field < fields; field++) {
    gpcl_write_bits(writer, settings->walks[field], 4);
    gpcl_write_bits(writer, settings->predictors[field], 4);
  }
}

static gpcl_status read_shape(gpcl_error *error, gpcl_bit_reader *reader,
                              gpcl_frame_header *header) {
  header->height = gpcl_read_bits(reader, 32);
  header->non_finite = gpcl_read_bits(reader, 32);
  if (header->height == 0 || header->height > GPCL_MAX_POINTS ||
      header->points % header->height != 0 || header->non_finite > header->points)
    return GPCL_GPC_DAMAGED(error, "it claims %zu points in %zu rows, of which %zu are not finite",
                            header->points, header->height, header->non_finite);
  header->width = header->points / header->height;
  return GPCL_OK;
}

gpcl_status gpcl_ordered_read_settings(gpcl_error *error, gpcl_bit_reader *reader,
                                       gpcl_gpc_format *format, size_t fields) {
  gpcl_frame_header *header = &format->header;
  gpcl_ordered_settings *settings = &format->ordered;
  GPCL_TRY(read_shape(error, reader, header));
  if (format->block_size > GPCL_ORDERED_BLOCK)
    return GPCL_GPC_DAMAGED(error, "its blocks have %u points", format->block_size);
  if (format->space.heights != GPCL_GPC_LEVEL)
    return GPCL_GPC_DAMAGED(error, "it is a sequence, but has a tree's height model");
  if (header->layout == GPCL_FRAME_TOUR && (header->height > 1 || header->non_finite > 0))
    return GPCL_GPC_DAMAGED(error, "it claims rows or invalid points, but does not keep the order");
  settings->beams = (uint32_t)gpcl_read_bits(reader, 8) + 1;
  settings->sensor = (uint32_t)gpcl_read_bits(reader, 8);
  if (settings->sensor >= GPCL_ORDERED_SENSORS)
    return GPCL_GPC_TOO_NEW(error, "has the unknown kind of sensor %u", settings->sensor);
  if (settings->sensor != GPCL_ORDERED_NO_SENSOR && header->step == 0)
    return GPCL_GPC_DAMAGED(error, "it has rays but no step");
  for (int axis = 0; axis < 3; axis++) {
    header->min[axis] = gpcl_as_double(gpcl_read_bits(reader, 64));
    header->max[axis] = gpcl_as_double(gpcl_read_bits(reader, 64));
    const int64_t origin = settings->origin[axis] = (int64_t)gpcl_read_bits(reader, 64);
    if (!(header->min[axis] <= header->max[axis]) || origin > GPCL_ORDERED_FARTHEST_ORIGIN ||
        origin < -GPCL_ORDERED_FARTHEST_ORIGIN)
      return GPCL_GPC_DAMAGED(error, "its %c axis makes no sense", 'x' + axis);
  }
  for (size_t field = 0; field < fields; field++) {
    const uint8_t walk = settings->walks[field] = (uint8_t)gpcl_read_bits(reader, 4);
    settings->predictors[field] = (uint8_t)gpcl_read_bits(reader, 4);
    if (walk >= GPCL_ORDERED_WALKS || settings->predictors[field] >= GPCL_ORDERED_PREDICTORS)
      return GPCL_GPC_TOO_NEW(error, "predicts field %zu in an unknown way", field);
    if (walk == GPCL_ORDERED_BY_BEAM && settings->beams == 1)
      return GPCL_GPC_DAMAGED(error, "field %zu follows beams, and there are none", field);
  }
  return GPCL_OK;
}

/* A table ends where its frequencies are complete. */
void gpcl_ordered_write_tables(gpcl_bit_writer *writer, const gpcl_gpc_section *section,
                               const uint16_t *frequencies) {
  for (uint32_t context = 0; context < section->contexts; context++) {
    const uint16_t *row = frequencies + (size_t)(section->first_context + context) * GPCL_TANS_ROW;
    uint32_t any = 0;
    for (uint32_t symbol = 0; symbol < GPCL_TANS_ROW; symbol++)
      any |= row[symbol];
    gpcl_write_bits(writer, any != 0, 1);
    for (uint32_t symbol = 0, left = any ? GPCL_TANS_STATES : 0; left > 0; symbol++) {
      const uint32_t first = symbol;
      while (row[symbol] == 0)
        symbol++;
      gpcl_write_gap(writer, symbol - first);
      gpcl_write_gap(writer, row[symbol] - 1u);
      left -= row[symbol];
    }
  }
}

bool gpcl_ordered_read_tables(gpcl_bit_reader *reader, const gpcl_gpc_section *section,
                              uint16_t *frequencies) {
  for (uint32_t context = 0; context < section->contexts; context++) {
    uint16_t *row = frequencies + (size_t)(section->first_context + context) * GPCL_TANS_ROW;
    memset(row, 0, GPCL_TANS_ROW * sizeof *row);
    if (!gpcl_read_bits(reader, 1)) {
      row[0] = GPCL_TANS_STATES;
      continue;
    }
    for (uint32_t symbol = 0, left = GPCL_TANS_STATES; left > 0; symbol++) {
      symbol += gpcl_read_gap(reader);
      const uint32_t frequency = gpcl_read_gap(reader) + 1;
      if (symbol >= GPCL_TANS_SYMBOLS || frequency > left)
        return false;
      row[symbol] = (uint16_t)frequency;
      left -= frequency;
    }
  }
  return true;
}
