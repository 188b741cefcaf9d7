/* Grid parameters: the bounding box of a cloud, and the number of cells on each axis. */
#ifndef GPCL_GRID_GRID_H
#define GPCL_GRID_GRID_H

#include "context/source.h"
#include "grid/cell.h"

gpcl_lattice gpcl_make_lattice(const gpcl_grid_spec *spec, const gpcl_layout *layout);

/* Waits for the bounds. `params` is in host memory. */
gpcl_status gpcl_find_grid_params(gpcl_engine *engine, const gpcl_points *points,
                                  const gpcl_lattice *lattice, gpcl_grid_params *params);

/* The same as the C interface reports it. */
gpcl_grid gpcl_describe_grid(const gpcl_grid_params *params, const gpcl_layout *layout,
                             const gpcl_grid_spec *spec);

typedef struct gpcl_grid_job {
  gpcl_input input;
  const gpcl_grid_spec *spec;
  gpcl_array *grid;
} gpcl_grid_job;

gpcl_status gpcl_run_find_grid(gpcl_call *call, const void *job);

#endif
