#include "grid/grid.h"

#include "context/deliver.h"
#include "primitives/bounds.h"

gpcl_lattice gpcl_make_lattice(const gpcl_grid_spec *spec, const gpcl_layout *layout) {
  gpcl_lattice lattice = {.origin_at_minimum = spec->anchor == GPCL_ANCHOR_MINIMUM};
  for (int axis = 0; axis < 3; axis++) {
    const uint32_t size = layout->size[axis];
    const double leaf = spec->leaf[axis];
    lattice.leaf[axis] = gpcl_real_bits(leaf, size);
    lattice.inverse[axis] =
        size == 8 ? gpcl_double_bits(1.0 / leaf) : gpcl_float_bits(1.0f / (float)leaf);
    if (spec->anchor == GPCL_ANCHOR_GIVEN)
      lattice.origin[axis] = gpcl_real_bits(spec->origin[axis], size);
  }
  return lattice;
}

gpcl_status gpcl_find_grid_params(gpcl_engine *engine, const gpcl_points *points,
                                  const gpcl_lattice *lattice, gpcl_grid_params *params) {
  params->lattice = *lattice;
  GPCL_TRY(gpcl_find_bounds(engine, points, &params->bounds));
  gpcl_fit_grid(params, &points->layout);
  return GPCL_OK;
}

gpcl_grid gpcl_describe_grid(const gpcl_grid_params *params, const gpcl_layout *layout,
                             const gpcl_grid_spec *spec) {
  gpcl_grid grid;
  memset(&grid, 0, sizeof grid);
  grid.spec.anchor = spec->anchor == GPCL_ANCHOR_MINIMUM ? GPCL_ANCHOR_GIVEN : spec->anchor;
  for (int axis = 0; axis < 3; axis++) {
    const uint32_t size = layout->size[axis];
    grid.spec.leaf[axis] = spec->leaf[axis];
    grid.spec.origin[axis] = spec->anchor == GPCL_ANCHOR_GIVEN
                                 ? spec->origin[axis]
                                 : gpcl_real_value(params->lattice.origin[axis], size);
    if (params->cells[axis] == 0)
      continue;
    grid.min[axis] = gpcl_real_value(gpcl_real_of_key(params->bounds.low[axis], size), size);
    grid.max[axis] = gpcl_real_value(gpcl_real_of_key(params->bounds.high[axis], size), size);
    grid.min_cell[axis] = params->min_cell[axis];
    grid.cells[axis] = params->cells[axis];
  }
  return grid;
}

gpcl_status gpcl_run_find_grid(gpcl_call *call, const void *argument) {
  const gpcl_grid_job *job = argument;
  gpcl_source source;
  GPCL_TRY(gpcl_stage_positions(call, &job->input, &source));
  const gpcl_lattice lattice = gpcl_make_lattice(job->spec, &job->input.layout);
  gpcl_grid_params params;
  GPCL_TRY(gpcl_find_grid_params(call->engine, &source.points, &lattice, &params));
  const gpcl_grid grid = gpcl_describe_grid(&params, &job->input.layout, job->spec);
  if (job->grid->memory == GPCL_MEMORY_HOST) {
    memcpy(job->grid->data, &grid, sizeof grid);
    return GPCL_OK;
  }
  void *result = NULL;
  GPCL_TRY(gpcl_add_exact_result(call, job->grid, "the grid", sizeof grid, 1, &result));
  GPCL_TRY(gpcl_transfer(call->engine, GPCL_TO_ENGINE, result, &grid, sizeof grid));
  return gpcl_deliver(call);
}
