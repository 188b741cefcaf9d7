/* The contents of a frame's header, and what follows from them. docs/gpc-format.md is the
 * reference. */
#ifndef GPCL_CODEC_FORMAT_H
#define GPCL_CODEC_FORMAT_H

#include "codec/block.h"
#include "codec/ordered/channel.h"
#include "codec/ordered/settings.h"
#include "common/input.h"
#include "entropy/entropy.h"

#define GPCL_GPC_MAGIC 0x43504789u /* 0x89, then "GPC" */
/* The newest version. A frame of the layout GPCL_FRAME_TREE is still written as version 1. */
#define GPCL_GPC_VERSION 2u
#define GPCL_GPC_CHECKSUM_BYTES sizeof(uint32_t)
#define GPCL_GPC_MOST_BYTES ((size_t)UINT32_MAX)

enum { GPCL_GPC_MERGED = 1, GPCL_GPC_ANCESTRY = 2, GPCL_GPC_KNOWN_FLAGS = 3 };

/* A reader skips a record that it does not know if its tag is even, and refuses it if odd. */
enum { GPCL_GPC_LEAF_RECORD = 2, GPCL_GPC_VIEWPOINT_RECORD = 4 };

/* A field's role. 0, 1 and 2 are the axes x, y and z. */
enum {
  GPCL_GPC_PLAIN_FIELD = 3,
  GPCL_GPC_COLOR_FIELD,
  GPCL_GPC_GRIDDED_FIELD, /* a real whose every value lies on its step, so nothing is lost */
  GPCL_GPC_ROLES
};

typedef struct gpcl_gpc_format {
  gpcl_frame_header header;
  uint8_t roles[GPCL_MAX_FRAME_FIELDS];
  double steps[GPCL_MAX_FRAME_FIELDS]; /* as coded; an axis's may be coarser than the frame's */
  gpcl_layout layout;                  /* of the header's points */
  gpcl_gpc_space space;
  int64_t last[3]; /* each axis's highest tick */
  int32_t slopes[GPCL_GPC_MOST_RINGS];
  uint32_t block_size;
  bool ancestry;
  uint32_t nodes[GPCL_GPC_MOST_DEPTH + 1]; /* of a context tree: at each level, from the root */
  gpcl_ordered_settings ordered;           /* a sequence has these in place of the space */
  size_t header_bytes;
} gpcl_gpc_format;

static inline bool gpcl_gpc_is_axis(const gpcl_gpc_format *format, size_t field) {
  return format->roles[field] < GPCL_GPC_PLAIN_FIELD;
}

static inline bool gpcl_gpc_has_context_tree(const gpcl_gpc_format *format) {
  return format->header.layout == GPCL_FRAME_BEST_TREE;
}

static inline uint64_t gpcl_gpc_tick_range(const gpcl_gpc_format *format, int axis) {
  return (uint64_t)format->last[axis] - (uint64_t)format->space.axes[axis].first;
}

static inline bool gpcl_gpc_has_color_name(const gpcl_field *field) {
  return field->name && (strcmp(field->name, "rgb") == 0 || strcmp(field->name, "rgba") == 0);
}

static inline bool gpcl_gpc_is_color(const gpcl_field *field) {
  return field->merge == GPCL_MERGE_COLOR ||
         (gpcl_gpc_has_color_name(field) && gpcl_type_size(field->type) == 4);
}

/* Adds a field to the header's points. False if they would be larger than GPCL_MAX_STRIDE. */
bool gpcl_gpc_add_field(gpcl_gpc_format *format, gpcl_field field, uint8_t role, double step);

/* NULL if the field can be coded to that step; otherwise what a step must be. */
const char *gpcl_gpc_refuse_step(const gpcl_field *field, uint8_t role, double step);

/* Decides which axes have rests. Call it once the rest of the space is set. */
void gpcl_gpc_number_rests(gpcl_gpc_format *format);

typedef struct gpcl_gpc_split {
  uint64_t bit; /* of a cell */
  uint32_t axis;
  uint32_t rank; /* that bit's place in the Morton code */
} gpcl_gpc_split;

/* Lists a tree's splits from the root down, and returns their number. */
uint32_t gpcl_gpc_list_splits(const gpcl_gpc_space *space, gpcl_gpc_split *splits);

/* Returns the header's size. With no `bytes`, writes nothing. */
size_t gpcl_gpc_write_header(const gpcl_gpc_format *format, uint8_t *bytes);

gpcl_status gpcl_gpc_read_header(gpcl_error *error, const uint8_t *bytes, size_t size,
                                 gpcl_gpc_format *format);

/* A section of the index is for the geometry or for one other field. Its channels share its
 * contexts. */
typedef struct gpcl_gpc_section {
  size_t field; /* not for the first section, which is the geometry */
  uint32_t first_channel;
  uint32_t channels;
  uint32_t first_context;
  uint32_t contexts;
} gpcl_gpc_section;

/* How a frame divides into sections, channels, blocks and streams. */
typedef struct gpcl_gpc_plan {
  gpcl_gpc_section sections[GPCL_MAX_FRAME_FIELDS];
  size_t section_count;
  uint32_t channels;
  gpcl_gpc_blocks blocks;
  gpcl_streams streams;
  size_t table_bytes;     /* of the channels, after a gpcl_gpc_tables if there is a tree */
  size_t frequency_bytes; /* of all contexts: their levels, or a sequence's frequencies */
} gpcl_gpc_plan;

/* False if the frame has more than GPCL_MOST_STREAMS streams. */
bool gpcl_gpc_make_plan(const gpcl_gpc_format *format, gpcl_gpc_plan *plan);

/* The channel of an element of the section's field, but for its offset and its first token. */
gpcl_gpc_channel gpcl_gpc_describe_field(const gpcl_gpc_format *format,
                                         const gpcl_gpc_section *section);

/* `offsets` gives where each field lies in a point, or GPCL_NONE if it is not wanted. Returns the
 * number of tokens that the encoder must allocate. */
uint64_t gpcl_gpc_fill_tables(const gpcl_gpc_format *format, const gpcl_gpc_plan *plan,
                              const uint32_t *offsets, gpcl_gpc_tables *tables);

/* Writes the frequency tables and the streams' sizes, and returns the bytes that they take. With no
 * `bytes`, writes nothing. Either way it sets the header's `field_bytes`. */
size_t gpcl_gpc_write_index(gpcl_gpc_format *format, const gpcl_gpc_plan *plan, const void *tables,
                            const uint32_t *sizes, uint8_t *bytes);

/* The streams as the entropy coder leaves them; with no points, there are none. */
typedef struct gpcl_gpc_coded {
  gpcl_gpc_plan plan;
  const void *tables; /* as gpcl_gpc_write_index() takes them */
  const uint32_t *sizes;
} gpcl_gpc_coded;

/* Sets the format's sizes, and returns that of the header and the index. */
size_t gpcl_gpc_measure_frame(gpcl_gpc_format *format, const gpcl_gpc_coded *coded);

/* Gives each context's table, and where in the frame each stream starts and the last one ends. */
gpcl_status gpcl_gpc_read_index(gpcl_error *error, const gpcl_gpc_format *format,
                                const gpcl_gpc_plan *plan, const uint8_t *frame, void *tables,
                                uint32_t *offsets);

/* The most bytes in a frame of `points` points with these fields. */
size_t gpcl_gpc_bound(const gpcl_gpc_format *fields, size_t points);

#define GPCL_GPC_DAMAGED(error, ...)                                                               \
  GPCL_FAIL(error, GPCL_ERROR_FORMAT, "the frame is damaged: " __VA_ARGS__)

#define GPCL_GPC_TOO_NEW(error, what, ...)                                                         \
  GPCL_FAIL(error, GPCL_ERROR_FORMAT, "the frame " what "; it needs a newer gpcl", __VA_ARGS__)

#endif
