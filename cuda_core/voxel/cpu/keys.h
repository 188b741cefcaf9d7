/* The cell keys of a chunk of points: those of gpcl_sort_key_part(), in a loop that vectorises. */
#ifndef GPCL_VOXEL_CPU_KEYS_H
#define GPCL_VOXEL_CPU_KEYS_H

#include "primitives/chunk_cpu.h"
#include "voxel/sort_kernels.h"

/* With `narrow`, every key fits 32 bits. */
GPCL_RULE void gpcl_find_near_keys(const gpcl_chunk *chunk, const gpcl_grid_params *given,
                                   bool narrow, uint64_t *restrict keys) {
  const gpcl_grid_params grid = *given;
  const uint32_t columns = (uint32_t)grid.cells[0], rows = (uint32_t)grid.cells[1];
  for (size_t k = 0, count = gpcl_whole_vectors(chunk->count); k < count; k++) {
    const uint32_t kept = gpcl_kept_mask(chunk, k);
    uint32_t offset[3];
    GPCL_UNROLL
    for (int axis = 0; axis < 3; axis++) {
      const float scaled = (chunk->axis[axis][k] - gpcl_as_float(grid.lattice.origin[axis])) *
                           gpcl_as_float(grid.lattice.inverse[axis]);
      offset[axis] =
          (uint32_t)gpcl_floor_near(gpcl_mask_float(scaled, kept)) - (uint32_t)grid.min_cell[axis];
    }
    if (narrow) {
      const uint32_t key = offset[0] + columns * (offset[1] + rows * offset[2]);
      keys[k] = (key & kept) | ((uint32_t)grid.part_limit[0] & ~kept);
    } else {
      const uint64_t key = offset[0] + columns * (offset[1] + (uint64_t)rows * offset[2]);
      keys[k] = kept ? key : grid.part_limit[0];
    }
  }
}

/* If the grid is near, this also fills in the chunk's positions. */
GPCL_RULE void gpcl_find_keys(const gpcl_points *points, const gpcl_grid_params *grid,
                              gpcl_chunk *chunk, uint64_t *keys) {
  if (!grid->is_near) {
    for (uint32_t k = 0; k < chunk->count; k++)
      keys[k] = gpcl_sort_key_part(points->data, points->markers, &points->layout, grid,
                                   chunk->first + k, 0);
    return;
  }
  gpcl_read_chunk(points, chunk);
  if (grid->part_limit[0] <= UINT32_MAX)
    gpcl_find_near_keys(chunk, grid, true, keys);
  else
    gpcl_find_near_keys(chunk, grid, false, keys);
}

#endif
