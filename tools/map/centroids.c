#include "centroids.h"

#include "cells.h"

#include <float.h>
#include <sys/param.h>

/* The edge of a tile on each level, in radii. The margins add 13% to a column of level 0, and about
 * half to the surfaces in a cube of level 1. */
static const double tile_edges[MAP_LAST_MARGIN_LEVEL + 1] = {32, 8};

size_t map_centroid_size(const map_job *job) {
  return sizeof(map_key) + job->layout.posed.stride;
}

static unsigned char *add_centroid(map_spill *spill, size_t bin, const void *cell,
                                   const unsigned char *point) {
  unsigned char *record = map_add_record(spill, bin);
  if (record) {
    memcpy(record, cell, sizeof(map_key));
    map_copy_point(record + sizeof(map_key), point, spill->storage.job->layout.posed.stride);
  }
  return record;
}

bool map_add_to_run(map_spill *runs, const void *cell, const unsigned char *point) {
  map_totals *totals = &runs->totals;
  double position[3];
  map_load_position(point, runs->storage.job->layout.is_double, position);
  for (int axis = 0; axis < 3; axis++) {
    totals->bounds.min[axis] = MIN(totals->bounds.min[axis], position[axis]);
    totals->bounds.max[axis] = MAX(totals->bounds.max[axis], position[axis]);
    totals->sum[axis] += fabs(position[axis]) < 0x1p53 ? (int64_t)position[axis] : 0;
  }
  return add_centroid(runs, 0, cell, point);
}

/* Lists the tiles within `reach` of x along one axis, x's own first. A tile is wider than twice the
 * reach, so they are one or two. */
static int list_near_tiles(double x, double reach, double inverse_edge, int64_t tiles[2]) {
  const double low = MAX(x - reach, -DBL_MAX), high = MIN(x + reach, DBL_MAX);
  tiles[0] = map_number_cell(x, x * inverse_edge);
  tiles[1] = map_number_cell(low, low * inverse_edge);
  if (tiles[1] == tiles[0])
    tiles[1] = map_number_cell(high, high * inverse_edge);
  return tiles[1] == tiles[0] ? 1 : 2;
}

bool map_add_with_margins(map_spill *bins, int level, const void *cell, const unsigned char *point,
                          unsigned char role) {
  const map_job *job = bins->storage.job;
  /* More than the search's rounding and underflow can add to the radius, even in floats. */
  const double reach = job->options.radius * (1 + 1e-5) + GPCL_MIN_LEAF;
  const double inverse_edge = 1 / (tile_edges[level] * reach);
  double position[3];
  map_load_position(point, job->layout.is_double, position);
  int64_t tiles[3][2] = {{0}};
  int counts[3] = {1, 1, 1};
  for (int axis = 0; axis < (level == 0 ? 2 : 3); axis++)
    counts[axis] = list_near_tiles(position[axis], reach, inverse_edge, tiles[axis]);

  /* Tiles may share a bin, which must get the point only once. */
  size_t used[2 * 2 * 2], used_count = 0;
  for (int i = 0; i < counts[0] * counts[1] * counts[2]; i++) {
    const map_key tile = {{tiles[0][i % counts[0]], tiles[1][i / counts[0] % counts[1]],
                           tiles[2][i / counts[0] / counts[1]]}};
    const size_t bin = map_bin_of_tile(tile, level, bins->bin_count);
    bool is_new = true;
    for (size_t j = 0; j < used_count; j++)
      is_new &= used[j] != bin;
    if (!is_new)
      continue;
    used[used_count++] = bin;
    unsigned char *record = add_centroid(bins, bin, cell, point);
    IO_TRY(record);
    record[bins->record_size - 1] = i == 0 ? role : MAP_IN_MARGIN;
  }
  return true;
}
