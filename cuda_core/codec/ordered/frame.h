/* The parts of an ordered frame that differ from those of a tree's. */
#ifndef GPCL_CODEC_ORDERED_FRAME_H
#define GPCL_CODEC_ORDERED_FRAME_H

#include "codec/bit_string.h"
#include "codec/format.h"
#include "codec/ordered/positions.h"

/* ---- The header and the index ---- */

void gpcl_ordered_write_settings(gpcl_bit_writer *writer, const gpcl_gpc_format *format,
                                 size_t fields);

gpcl_status gpcl_ordered_read_settings(gpcl_error *error, gpcl_bit_reader *reader,
                                       gpcl_gpc_format *format, size_t fields);

/* `frequencies` has GPCL_TANS_ROW for each of the frame's contexts. */
void gpcl_ordered_write_tables(gpcl_bit_writer *writer, const gpcl_gpc_section *section,
                               const uint16_t *frequencies);

/* False if a table makes no sense. */
bool gpcl_ordered_read_tables(gpcl_bit_reader *reader, const gpcl_gpc_section *section,
                              uint16_t *frequencies);

/* ---- What the kernels need ---- */

/* Describes one element of a field, as if it lay at the start of a point. */
gpcl_ordered_channel gpcl_ordered_describe(const gpcl_gpc_format *format, size_t field);

/* `offsets` is as for gpcl_gpc_fill_tables(), and `layout` that of the same points. Returns the
 * number of tokens that the encoder must allocate. */
uint64_t gpcl_ordered_list_channels(const gpcl_gpc_format *format, const gpcl_gpc_plan *plan,
                                    const uint32_t *offsets, const gpcl_layout *layout,
                                    gpcl_ordered_channel *channels);

gpcl_ordered_view gpcl_ordered_make_view(const gpcl_gpc_format *format, const gpcl_layout *layout);

/* Also gives the items of a kernel that works on every stream. */
gpcl_ordered_shape gpcl_ordered_make_shape(const gpcl_engine *engine, const gpcl_gpc_format *format,
                                           const gpcl_gpc_plan *plan, uint32_t stride,
                                           gpcl_extent *items);

/* Pointers are to engine memory. */
typedef struct gpcl_ordered_move {
  uint8_t *points;
  uint8_t *sorted;
  const uint8_t *beams; /* of each point; all are below `beam_count` */
  uint32_t beam_count;
  uint32_t count;
  uint32_t stride;
  bool is_sorting; /* from `points` to `sorted`, or else back */
} gpcl_ordered_move;

gpcl_status gpcl_ordered_move_points(gpcl_engine *engine, const gpcl_ordered_move *move);

/* ---- Sizes ---- */

/* One GPU thread codes a block, so its size sets the least time that a frame can take. Twice this
 * would save under 0.1 bits a position on the test scans. */
#define GPCL_ORDERED_BLOCK 256u
_Static_assert(4 * GPCL_ORDERED_BLOCK <= GPCL_TANS_MOST_ITEMS, "a colour has four items");

/* The most bytes in a frame of `points` points with these fields. */
size_t gpcl_ordered_bound(const gpcl_gpc_format *fields, size_t points);

#endif
