/* The cell of a position, and the bin of a tile. */
#ifndef GPCL_MAP_CELLS_H
#define GPCL_MAP_CELLS_H

#include "key.h"
#include "layout.h"

#include <math.h>

/* A number for floor(x * inverse), given that product. Two coordinates get the same number exactly
 * if the voxel filter puts them in the same cell: see gpcl_grid_spec. */
static inline int64_t map_number_cell(double x, double product) {
  if (fabs(product) < 0x1p53) {
    const int64_t whole = (int64_t)product;
    return whole - (product < (double)whole);
  }
  /* Such a product is whole already, so its bits will do. If it has overflowed, each x has a cell
   * of its own. Clearing the top bit of that x's exponent keeps the two kinds of number apart. */
  const double magnitude = fabs(isinf(product) ? x : product);
  int64_t bits;
  memcpy(&bits, &magnitude, sizeof bits);
  bits -= isinf(product) ? (int64_t)1 << 62 : 0;
  return x < 0 ? -bits : bits;
}

static inline map_key map_cell_of(const map_layout *layout, const double position[3]) {
  map_key cell;
  for (int axis = 0; axis < 3; axis++) {
    const double x = position[axis], inverse = layout->inverse_leaf[axis];
    cell.parts[axis] =
        map_number_cell(x, layout->is_double ? x * inverse : (float)x * (float)inverse);
  }
  return cell;
}

/* Each level of splitting hashes differently, or it would put all tiles of a bin together again.
 * The multipliers are odd and otherwise arbitrary. */
static inline size_t map_bin_of_tile(map_key tile, int level, size_t bin_count) {
  uint64_t hash = (uint64_t)tile.parts[0] * 0x9E3779B97F4A7C15u +
                  (uint64_t)tile.parts[1] * 0xC2B2AE3D27D4EB4Fu +
                  (uint64_t)tile.parts[2] * 0x165667B19E3779F9u +
                  (uint64_t)level * 0x6A09E667F3BCC909u;
  hash = (hash ^ hash >> 32) * 0xD6E8FEB86659FD93u;
  return (size_t)((hash >> 32) * bin_count >> 32);
}

/* The tiles of level 0 are columns 16 cells wide. Those of level 1 are cubes of 4, and from level 2
 * on they are single cells. Small tiles fill the bins evenly; large ones make the merge quicker. */
static inline size_t map_bin_of_cell(map_key cell, int level, size_t bin_count) {
  const int shift = level == 0 ? 4 : level == 1 ? 2 : 0;
  const map_key tile = {
      {cell.parts[0] >> shift, cell.parts[1] >> shift, level == 0 ? 0 : cell.parts[2] >> shift}};
  return map_bin_of_tile(tile, level, bin_count);
}

#endif
