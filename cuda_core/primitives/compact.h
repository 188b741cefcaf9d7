/* Stream compaction, on any back end: the positions of the selected markers, in order. */
#ifndef GPCL_PRIMITIVES_COMPACT_H
#define GPCL_PRIMITIVES_COMPACT_H

#include "backend/engine.h"

/* Selects the markers that have a bit of `mask`, or with `invert` those that have none. */
typedef struct gpcl_compaction {
  const uint8_t *markers;
  uint32_t *entries; /* space for `count` */
  uint32_t *entry_count;
  uint32_t count;
  uint32_t mask;
  uint32_t invert; /* 0 or 1 */
} gpcl_compaction;

/* Every pointer is to engine memory. */
gpcl_status gpcl_compact_markers(gpcl_engine *engine, const gpcl_compaction *compaction);

#endif
