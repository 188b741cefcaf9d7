#include "grid/grid.h"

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

gpcl_status gpcl_find_frame(gpcl_engine *engine, const gpcl_points *points,
                            const gpcl_lattice *lattice, gpcl_frame *frame) {
  frame->lattice = *lattice;
  GPCL_TRY(engine->table->find_bounds(engine, points, &frame->bounds));
  gpcl_fit_frame(frame, &points->layout);
  return GPCL_OK;
}

gpcl_grid gpcl_describe_frame(const gpcl_frame *frame, const gpcl_layout *layout,
                              const gpcl_grid_spec *spec) {
  gpcl_grid grid;
  memset(&grid, 0, sizeof grid);
  grid.spec.anchor = spec->anchor == GPCL_ANCHOR_MINIMUM ? GPCL_ANCHOR_GIVEN : spec->anchor;
  for (int axis = 0; axis < 3; axis++) {
    const uint32_t size = layout->size[axis];
    grid.spec.leaf[axis] = spec->leaf[axis];
    grid.spec.origin[axis] = spec->anchor == GPCL_ANCHOR_GIVEN
                                 ? spec->origin[axis]
                                 : gpcl_real_value(frame->lattice.origin[axis], size);
    if (frame->cells[axis] == 0)
      continue;
    grid.min[axis] = gpcl_real_value(gpcl_real_of_key(frame->bounds.low[axis], size), size);
    grid.max[axis] = gpcl_real_value(gpcl_real_of_key(frame->bounds.high[axis], size), size);
    grid.min_cell[axis] = frame->min_cell[axis];
    grid.cells[axis] = frame->cells[axis];
  }
  return grid;
}

gpcl_status gpcl_run_find_grid(gpcl_call *call, const void *argument) {
  const gpcl_grid_job *job = argument;
  gpcl_source source;
  GPCL_TRY(gpcl_stage_positions(call, &job->input, &source));
  const gpcl_lattice lattice = gpcl_make_lattice(job->spec, &job->input.layout);
  gpcl_frame frame;
  GPCL_TRY(gpcl_find_frame(call->engine, &source.points, &lattice, &frame));
  const gpcl_grid grid = gpcl_describe_frame(&frame, &job->input.layout, job->spec);
  if (job->grid->memory != GPCL_MEMORY_DEVICE) {
    memcpy(job->grid->data, &grid, sizeof grid);
    return GPCL_OK;
  }
  GPCL_TRY(gpcl_transfer(call->cuda, GPCL_TO_ENGINE, job->grid->data, &grid, sizeof grid));
  return gpcl_wait(call->cuda);
}
