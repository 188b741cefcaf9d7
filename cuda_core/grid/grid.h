/* Grid params: the bounding box, and the buckets on each axis. */
#ifndef GPCL_GRID_GRID_H
#define GPCL_GRID_GRID_H

#include "cloud/source.h"

gpcl_lattice gpcl_make_lattice(const gpcl_grid_spec *spec, const gpcl_layout *layout);

/* Waits for the bounds. `frame` is in host memory. */
gpcl_status gpcl_find_frame(gpcl_engine *engine, const gpcl_points *points,
                            const gpcl_lattice *lattice, gpcl_frame *frame);

gpcl_grid gpcl_describe_frame(const gpcl_frame *frame, const gpcl_layout *layout,
                              const gpcl_grid_spec *spec);

typedef struct gpcl_grid_job {
  gpcl_input input;
  const gpcl_grid_spec *spec;
  gpcl_array *grid;
} gpcl_grid_job;

gpcl_status gpcl_run_find_grid(gpcl_call *call, const void *job);

#endif
