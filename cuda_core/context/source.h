/* Staging: bringing the input points to where the kernels run.
 *
 * An entry is a point's position among the staged points, and an index is its position in the
 * caller's cloud. The two differ when the caller gives a list of indices. */
#ifndef GPCL_CONTEXT_SOURCE_H
#define GPCL_CONTEXT_SOURCE_H

#include "context/call.h"
#include "context/pack.h"

typedef struct gpcl_source {
  gpcl_input input;
  gpcl_points points;
  gpcl_footprint footprint; /* what `points` holds of each point */
  uint8_t *own_copy;        /* `points.data` if that may be written to, else NULL */
  /* The index of each entry, in engine memory. Uploaded when first needed; a chain sets it for the
   * steps after a voxel grid. */
  const uint32_t *indices;
} gpcl_source;

/* Brings at least the `needed` parts of every input point. Checks the indices. */
gpcl_status gpcl_stage(gpcl_call *call, const gpcl_input *input, gpcl_footprint needed,
                       gpcl_source *source);

/* The same for their positions alone. */
gpcl_status gpcl_stage_positions(gpcl_call *call, const gpcl_input *input, gpcl_source *source);

/* As gpcl_stage(), for kernels that only copy or compare the bits of positions. These run even on a
 * device without doubles. */
gpcl_status gpcl_stage_bits(gpcl_call *call, const gpcl_input *input, gpcl_footprint needed,
                            gpcl_source *source);

/* Where `points` holds the first element of a needed field. */
gpcl_element gpcl_staged_element(const gpcl_source *source, const gpcl_field *field);

/* Turns entries into indices. `indices` may be `entries`. */
gpcl_status gpcl_entries_to_indices(gpcl_call *call, gpcl_source *source, const uint32_t *entries,
                                    gpcl_extent extent, uint32_t *indices);

#endif
