#include "neighbours/split.h"

#include "backend/cpu/lanes.h"
#include "neighbours/best.h"
#include "neighbours/tree.h"

/* One thread splits a cell of this many spots down to its leaves, within its own cache. */
#define SMALL_CELL 4096u

typedef struct split_job {
  uint8_t *spots;
  uint32_t count; /* of the spots that are present */
  uint32_t cell;  /* the spots in a cell of this round */
  bool wide;
} split_job;

GPCL_RULE void swap_spots(uint8_t *spots, size_t a, size_t b, bool wide) {
  const size_t size = 4 * gpcl_real_size(wide);
  uint64_t of_a[4], of_b[4];
  memcpy(of_a, spots + a * size, size);
  memcpy(of_b, spots + b * size, size);
  memcpy(spots + a * size, of_b, size);
  memcpy(spots + b * size, of_a, size);
}

/* Entries break ties, so that no two spots are equal and duplicates stay in their order. */
GPCL_RULE gpcl_neighbour rank_along(const uint8_t *spots, size_t i, size_t axis, bool wide) {
  const uint64_t bits = gpcl_real_at(spots, 4 * i + axis, wide);
  const uint64_t key =
      wide ? bits ^ ((uint64_t)((int64_t)bits >> 63) | GPCL_DOUBLE_SIGN)
           : (uint32_t)bits ^ ((uint32_t)((int32_t)(uint32_t)bits >> 31) | GPCL_FLOAT_SIGN);
  return gpcl_make_neighbour(key, (uint32_t)gpcl_real_at(spots, 4 * i + 3, wide), wide);
}

static void find_float_extents(const uint8_t *spots, size_t begin, size_t end, double extents[3]) {
  gpcl_floats low = gpcl_load_floats(spots + begin * sizeof low), high = low;
  for (size_t i = begin + 1; i < end; i++) {
    const gpcl_floats spot = gpcl_load_floats(spots + i * sizeof spot);
    low = gpcl_lower(low, spot);
    high = gpcl_higher(high, spot);
  }
  for (int axis = 0; axis < 3; axis++)
    extents[axis] = (double)high[axis] - low[axis];
}

static void find_double_extents(const uint8_t *spots, size_t begin, size_t end, double extents[3]) {
  double low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
  for (size_t i = begin; i < end; i++) {
    for (size_t axis = 0; axis < 3; axis++) {
      const double value = gpcl_as_double(gpcl_real_at(spots, 4 * i + axis, true));
      low[axis] = GPCL_MIN(low[axis], value);
      high[axis] = GPCL_MAX(high[axis], value);
    }
  }
  for (int axis = 0; axis < 3; axis++)
    extents[axis] = high[axis] - low[axis];
}

GPCL_RULE size_t find_longest_axis(const uint8_t *spots, size_t begin, size_t end, bool wide) {
  double extents[3];
  (wide ? find_double_extents : find_float_extents)(spots, begin, end, extents);
  const size_t longer = extents[1] > extents[0];
  return extents[2] > extents[longer] ? 2 : longer;
}

/* The middle of three spots drawn at random. */
GPCL_RULE size_t choose_pivot(const uint8_t *spots, size_t begin, size_t end, size_t axis,
                              uint32_t *random, bool wide) {
  size_t drawn[3];
  gpcl_neighbour ranks[3];
  for (int i = 0; i < 3; i++) {
    *random = *random * 1664525u + 1013904223u; /* a full-period generator */
    drawn[i] = begin + ((end - begin) * (uint64_t)*random >> 32);
    ranks[i] = rank_along(spots, drawn[i], axis, wide);
  }
  const bool rises = gpcl_is_nearer(ranks[0], ranks[1], wide);
  if (rises == gpcl_is_nearer(ranks[1], ranks[2], wide))
    return drawn[1];
  return drawn[rises == gpcl_is_nearer(ranks[0], ranks[2], wide) ? 2 : 0];
}

/* Quickselect. It swaps every spot, which needs no branch. */
GPCL_RULE gpcl_split split_at(uint8_t *spots, size_t begin, size_t middle, size_t end, bool wide) {
  const size_t axis = find_longest_axis(spots, begin, end, wide);
  uint32_t random = (uint32_t)middle;
  while (begin < middle && middle < end) {
    swap_spots(spots, choose_pivot(spots, begin, end, axis, &random, wide), end - 1, wide);
    const gpcl_neighbour pivot = rank_along(spots, end - 1, axis, wide);
    size_t below = begin;
    for (size_t i = begin; i < end - 1; i++) {
      const bool is_below = gpcl_is_nearer(rank_along(spots, i, axis, wide), pivot, wide);
      swap_spots(spots, i, below, wide);
      below += is_below;
    }
    swap_spots(spots, below, end - 1, wide);
    if (below < middle)
      begin = below + 1;
    else
      end = below;
  }
  const size_t last_pivot = end == middle ? middle : middle - 1;
  return (gpcl_split){gpcl_real_at(spots, 4 * last_pivot + axis, wide), (uint32_t)axis};
}

gpcl_split gpcl_split_cell(uint8_t *spots, size_t begin, size_t middle, size_t end, bool wide) {
  return wide ? split_at(spots, begin, middle, end, true)
              : split_at(spots, begin, middle, end, false);
}

static void split_cells(void *argument, size_t part, size_t first, size_t last) {
  (void)part;
  const split_job job = *(const split_job *)argument;
  const size_t smallest = job.cell > SMALL_CELL ? job.cell : 2 * GPCL_FAN;
  for (size_t cell = first; cell < last; cell++) {
    const size_t end = GPCL_MIN((cell + 1) * job.cell, job.count);
    for (size_t size = job.cell; size >= smallest; size /= 2) {
      for (size_t begin = cell * job.cell; begin + size / 2 < end; begin += size)
        gpcl_split_cell(job.spots, begin, begin + size / 2, GPCL_MIN(begin + size, end), job.wide);
    }
  }
}

/* Puts the absent spots last, and returns the number of the others. */
GPCL_RULE uint32_t gather_spots(const gpcl_points points, uint8_t *spots, bool wide) {
  uint32_t present = 0;
  for (uint32_t i = 0, absent = points.count; i < points.count; i++) {
    const gpcl_spot spot = gpcl_read_spot(points.data, points.markers, &points.layout, i, wide);
    gpcl_set_spot(spots, gpcl_is_present(&spot, wide) ? present++ : --absent, &spot, wide);
  }
  return present;
}

gpcl_status gpcl_split_spots(gpcl_engine *engine, const gpcl_points *points,
                             const uint8_t **spots) {
  split_job job = {.wide = gpcl_has_doubles(&points->layout), .cell = SMALL_CELL};
  GPCL_TRY(GPCL_SCRATCH(engine, (size_t)points->count * 4 * gpcl_real_size(job.wide), &job.spots));
  job.count =
      job.wide ? gather_spots(*points, job.spots, true) : gather_spots(*points, job.spots, false);
  while (job.cell < job.count)
    job.cell *= 2;
  for (; job.cell >= SMALL_CELL; job.cell /= 2) {
    const size_t cells = GPCL_DIVIDE_UP(job.count, job.cell);
    gpcl_share(engine->workers, cells, gpcl_count_parts(engine->workers, cells, 1), split_cells,
               &job);
  }
  *spots = job.spots;
  return GPCL_OK;
}
