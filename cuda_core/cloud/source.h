/* The input points, brought to where the kernels run. An "entry" is a place among them; an "index"
 * is a place in the caller's cloud. The two differ when the caller gives indices. */
#ifndef GPCL_CLOUD_SOURCE_H
#define GPCL_CLOUD_SOURCE_H

#include "cloud/pack.h"
#include "context/call.h"

typedef struct gpcl_source {
  gpcl_input input;
  gpcl_points points;
  gpcl_footprint footprint; /* what `points` holds of each point */
  uint8_t *own_copy;        /* `points.data` if that may be written to, else NULL */
  const uint32_t *indices; /* in engine memory, once needed; or set by a chain, past a voxel grid */
} gpcl_source;

/* Brings at least the `needed` parts of every input point. Checks the indices. */
gpcl_status gpcl_stage(gpcl_call *call, const gpcl_input *input, gpcl_footprint needed,
                       gpcl_source *source);

/* The same for their positions alone. */
gpcl_status gpcl_stage_positions(gpcl_call *call, const gpcl_input *input, gpcl_source *source);

/* As gpcl_stage(), for kernels that treat positions as bits, and so need no doubles of the device.
 */
gpcl_status gpcl_stage_bits(gpcl_call *call, const gpcl_input *input, gpcl_footprint needed,
                            gpcl_source *source);

/* Where `points` holds the first element of a needed field. */
gpcl_element gpcl_staged_element(const gpcl_source *source, const gpcl_field *field);

/* Turns entries into indices. `indices` may be `entries`. */
gpcl_status gpcl_name_entries(gpcl_call *call, gpcl_source *source, const uint32_t *entries,
                              gpcl_extent extent, uint32_t *indices);

/* The result that a selecting operation writes its entries to, for gpcl_emit_selection(). */
gpcl_status gpcl_add_selection(gpcl_call *call, const gpcl_outputs *outputs, gpcl_extent extent,
                               uint32_t **entries);

/* Gives the `points` and `indices` outputs. Unless the source holds whole points, they are picked
 * from the caller's cloud on the host. Overwrites `entries`. */
gpcl_status gpcl_emit_selection(gpcl_call *call, gpcl_source *source, uint32_t *entries,
                                gpcl_extent extent, const gpcl_outputs *outputs);

#endif
