/* The context tree: the geometry of a frame whose layout is GPCL_FRAME_BEST_TREE. */
#ifndef GPCL_CODEC_BEST_LEVELS_H
#define GPCL_CODEC_BEST_LEVELS_H

#include "codec/format.h"
#include "context/call.h"

/* Pointers are to engine memory. The lanes are the streams of the plan's first channel. */

/* Sets the format's `nodes`, and waits. */
gpcl_status gpcl_gpc_count_nodes(gpcl_engine *engine, const uint64_t *sorted_cells,
                                 gpcl_gpc_format *format);

/* Appends the tree's tokens to the lanes. */
gpcl_status gpcl_gpc_put_levels(gpcl_call *call, const gpcl_gpc_format *format,
                                const uint64_t *sorted_cells, const gpcl_streams *streams);

typedef struct gpcl_gpc_coded_tree {
  const uint8_t *frame;
  const uint32_t *offsets; /* of each stream in the frame */
  const uint32_t *cdf;
  uint32_t *first_bad; /* GPCL_NONE until a stream is found to be damaged */
} gpcl_gpc_coded_tree;

/* Gives the cell of every point. */
gpcl_status gpcl_gpc_get_levels(gpcl_call *call, const gpcl_gpc_format *format,
                                const gpcl_gpc_coded_tree *coded, uint64_t *cells);

#endif
