/* The index lies between the header and the streams. For each section it has the tables of the
 * contexts that have one, and the size of each stream. */
#include "codec/bit_string.h"
#include "codec/format.h"
#include "codec/ordered/frame.h"

#define SIZE_BITS 16
#define WIDTH_BITS 5

static void write_tables(gpcl_bit_writer *writer, const uint64_t *levels, uint32_t contexts) {
  uint32_t gap = 0;
  for (uint32_t context = 0; context < contexts; context++) {
    const uint32_t count = gpcl_count_levels(levels[context]);
    if (count == 0) {
      gap++;
      continue;
    }
    gpcl_write_gap(writer, gap);
    gpcl_write_bits(writer, count - 1, GPCL_LEVEL_BITS);
    gpcl_write_bits(writer, levels[context], count * GPCL_LEVEL_BITS);
    gap = 0;
  }
  gpcl_write_gap(writer, gap);
}

static bool read_tables(gpcl_bit_reader *reader, const gpcl_gpc_plan *plan,
                        const gpcl_gpc_section *section, uint64_t *levels) {
  const uint32_t end = section->first_context + section->contexts;
  uint32_t context = section->first_context + gpcl_read_gap(reader);
  for (; context < end; context += 1 + gpcl_read_gap(reader)) {
    const uint32_t count = (uint32_t)gpcl_read_bits(reader, GPCL_LEVEL_BITS) + 1;
    levels[context] = gpcl_read_bits(reader, count * GPCL_LEVEL_BITS);
    if (count > gpcl_alphabet_size(plan->streams.alphabets, context) ||
        count != gpcl_count_levels(levels[context]))
      return false;
  }
  return context == end;
}

/* Returns the sum of the sizes. */
static size_t write_sizes(gpcl_bit_writer *writer, const uint32_t *sizes, uint32_t blocks) {
  uint32_t least = UINT32_MAX, most = 0;
  size_t total = 0;
  for (uint32_t block = 0; block < blocks; block++) {
    least = GPCL_MIN(least, sizes[block]);
    most = GPCL_MAX(most, sizes[block]);
    total += sizes[block];
  }
  const uint32_t width = gpcl_bit_length(most - least);
  gpcl_write_bits(writer, least - 1, SIZE_BITS);
  gpcl_write_bits(writer, width, WIDTH_BITS);
  for (uint32_t block = 0; block < blocks; block++)
    gpcl_write_bits(writer, sizes[block] - least, width);
  return total;
}

static size_t read_sizes(gpcl_bit_reader *reader, uint32_t *sizes, uint32_t blocks) {
  const uint32_t least = (uint32_t)gpcl_read_bits(reader, SIZE_BITS) + 1;
  const uint32_t width = (uint32_t)gpcl_read_bits(reader, WIDTH_BITS);
  size_t total = 0;
  for (uint32_t block = 0; block < blocks; block++)
    total += sizes[block] = least + (uint32_t)gpcl_read_bits(reader, width);
  return total;
}

/* NOLINTBEGIN(readability-non-const-parameter): the writer writes through it. */
size_t gpcl_gpc_write_index(gpcl_gpc_format *format, const gpcl_gpc_plan *plan, const void *tables,
                            const uint32_t *sizes, uint8_t *bytes) {
  /* NOLINTEND(readability-non-const-parameter) */
  gpcl_bit_writer writer = {bytes, 0};
  const uint32_t blocks = plan->blocks.count;
  for (size_t number = 0; blocks > 0 && number < plan->section_count; number++) {
    const gpcl_gpc_section *section = &plan->sections[number];
    const size_t start = writer.bits / 8;
    size_t streams = 0;
    if (gpcl_is_sequence(&format->header))
      gpcl_ordered_write_tables(&writer, section, tables);
    else
      write_tables(&writer, (const uint64_t *)tables + section->first_context, section->contexts);
    for (uint32_t channel = 0; channel < section->channels; channel++, sizes += blocks)
      streams += write_sizes(&writer, sizes, blocks);
    writer.bits = 8 * gpcl_whole_bytes(writer.bits);
    if (number > 0)
      format->header.field_bytes[section->field] = writer.bits / 8 - start + streams;
  }
  return writer.bits / 8;
}

size_t gpcl_gpc_measure_frame(gpcl_gpc_format *format, const gpcl_gpc_coded *coded) {
  format->header_bytes = gpcl_gpc_write_header(format, NULL);
  const size_t head = format->header_bytes +
                      gpcl_gpc_write_index(format, &coded->plan, coded->tables, coded->sizes, NULL);
  format->header.bytes = head + GPCL_GPC_CHECKSUM_BYTES;
  for (uint32_t stream = 0; stream < coded->plan.streams.count; stream++)
    format->header.bytes += coded->sizes[stream];
  return head;
}

gpcl_status gpcl_gpc_read_index(gpcl_error *error, const gpcl_gpc_format *format,
                                const gpcl_gpc_plan *plan, const uint8_t *frame, void *tables,
                                uint32_t *offsets) {
  const gpcl_frame_header *header = &format->header;
  gpcl_bit_reader reader = {frame, header->bytes, 8 * format->header_bytes};
  uint32_t *sizes = offsets + 1;
  memset(tables, 0, plan->frequency_bytes);
  for (size_t number = 0; number < plan->section_count; number++) {
    const gpcl_gpc_section *section = &plan->sections[number];
    const size_t start = reader.bits / 8;
    size_t streams = 0;
    if (!(gpcl_is_sequence(header) ? gpcl_ordered_read_tables(&reader, section, tables)
                                   : read_tables(&reader, plan, section, tables)))
      return GPCL_GPC_DAMAGED(error, "a table of section %zu makes no sense", number);
    for (uint32_t channel = 0; channel < section->channels; channel++, sizes += plan->blocks.count)
      streams += read_sizes(&reader, sizes, plan->blocks.count);
    reader.bits = 8 * gpcl_whole_bytes(reader.bits);
    /* The header's sizes add up to the frame's, so these checks keep every stream inside it. */
    const size_t claimed =
        number > 0 ? header->field_bytes[section->field]
                   : header->geometry_bytes - format->header_bytes - GPCL_GPC_CHECKSUM_BYTES;
    if (reader.bits / 8 - start + streams != claimed)
      return GPCL_GPC_DAMAGED(error, "section %zu does not have the %zu bytes that it claims",
                              number, claimed);
  }
  offsets[0] = (uint32_t)(reader.bits / 8);
  for (uint32_t stream = 0; stream < plan->streams.count; stream++)
    offsets[stream + 1] += offsets[stream];
  return GPCL_OK;
}
