/* The outputs of any filter that keeps some of its input points unchanged. */
#ifndef GPCL_CONTEXT_SELECTION_H
#define GPCL_CONTEXT_SELECTION_H

#include "context/source.h"

/* Gives the `points`, `indices` and `removed` outputs, and delivers them. A point is kept if its
 * marker has a bit of `mask`, and removed if its marker is 0. */
gpcl_status gpcl_deliver_marked(gpcl_call *call, gpcl_source *source, const uint8_t *markers,
                                uint32_t mask, const gpcl_outputs *outputs);

/* For a filter that lists the kept entries itself: gives the memory to write them to. */
gpcl_status gpcl_add_selection(gpcl_call *call, const gpcl_outputs *outputs, gpcl_extent extent,
                               uint32_t **entries);

/* Turns those entries into the `points` and `indices` outputs, and overwrites them. Unless the
 * source holds whole points, the points are picked from the caller's cloud on the host. */
gpcl_status gpcl_emit_selection(gpcl_call *call, gpcl_source *source, uint32_t *entries,
                                gpcl_extent extent, const gpcl_outputs *outputs);

/* True if the output points cannot be picked on the host, so that whole points must be staged. */
static inline bool gpcl_wants_points_on_device(const gpcl_outputs *outputs) {
  return outputs->points && !gpcl_is_host_memory(outputs->points->memory);
}

#endif
