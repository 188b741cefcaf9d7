#include "neighbours/split_cpu.h"

#include "backend/cpu/lanes.h"
#include "neighbours/best.h"
#include "neighbours/tree.h"

/* From this many points down, one thread splits a cell all the way to its leaves, within its own
 * cache. */
#define SMALL_CELL 4096u

typedef struct split_job {
  uint8_t *tree_points;
  uint32_t count; /* of the valid points */
  uint32_t cell;  /* the points in a cell of this round */
  bool is_double;
} split_job;

GPCL_RULE void swap_points(uint8_t *tree_points, size_t a, size_t b, bool is_double) {
  const size_t size = 4 * gpcl_real_size(is_double);
  uint64_t of_a[4], of_b[4];
  memcpy(of_a, tree_points + a * size, size);
  memcpy(of_b, tree_points + b * size, size);
  memcpy(tree_points + a * size, of_b, size);
  memcpy(tree_points + b * size, of_a, size);
}

/* A point's sort key along an axis, in the form of a neighbour so that it compares like one.
 * Entries break ties, so no two keys are equal and duplicates keep their order. */
GPCL_RULE gpcl_neighbour key_along(const uint8_t *tree_points, size_t i, size_t axis,
                                   bool is_double) {
  const uint64_t bits = gpcl_real_at(tree_points, 4 * i + axis, is_double);
  const uint64_t key =
      is_double ? bits ^ ((uint64_t)((int64_t)bits >> 63) | GPCL_DOUBLE_SIGN)
                : (uint32_t)bits ^ ((uint32_t)((int32_t)(uint32_t)bits >> 31) | GPCL_FLOAT_SIGN);
  return gpcl_make_neighbour(key, (uint32_t)gpcl_real_at(tree_points, 4 * i + 3, is_double),
                             is_double);
}

static void find_float_extents(const uint8_t *tree_points, size_t begin, size_t end,
                               double extents[3]) {
  gpcl_floats low = gpcl_load_floats(tree_points + begin * sizeof low), high = low;
  for (size_t i = begin + 1; i < end; i++) {
    const gpcl_floats point = gpcl_load_floats(tree_points + i * sizeof point);
    low = gpcl_lower(low, point);
    high = gpcl_higher(high, point);
  }
  for (int axis = 0; axis < 3; axis++)
    extents[axis] = (double)high[axis] - low[axis];
}

static void find_double_extents(const uint8_t *tree_points, size_t begin, size_t end,
                                double extents[3]) {
  double low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
  for (size_t i = begin; i < end; i++) {
    for (size_t axis = 0; axis < 3; axis++) {
      const double value = gpcl_as_double(gpcl_real_at(tree_points, 4 * i + axis, true));
      low[axis] = GPCL_MIN(low[axis], value);
      high[axis] = GPCL_MAX(high[axis], value);
    }
  }
  for (int axis = 0; axis < 3; axis++)
    extents[axis] = high[axis] - low[axis];
}

GPCL_RULE size_t find_longest_axis(const uint8_t *tree_points, size_t begin, size_t end,
                                   bool is_double) {
  double extents[3];
  (is_double ? find_double_extents : find_float_extents)(tree_points, begin, end, extents);
  const size_t longer = extents[1] > extents[0];
  return extents[2] > extents[longer] ? 2 : longer;
}

/* The median of three points drawn at random. */
GPCL_RULE size_t choose_pivot(const uint8_t *tree_points, size_t begin, size_t end, size_t axis,
                              uint32_t *random, bool is_double) {
  size_t drawn[3];
  gpcl_neighbour keys[3];
  for (int i = 0; i < 3; i++) {
    *random = *random * 1664525u + 1013904223u; /* a linear congruential generator */
    drawn[i] = begin + ((end - begin) * (uint64_t)*random >> 32);
    keys[i] = key_along(tree_points, drawn[i], axis, is_double);
  }
  const bool rises = gpcl_is_nearer(keys[0], keys[1], is_double);
  if (rises == gpcl_is_nearer(keys[1], keys[2], is_double))
    return drawn[1];
  return drawn[rises == gpcl_is_nearer(keys[0], keys[2], is_double) ? 2 : 0];
}

/* Quickselect, with a Lomuto partition that swaps every point and so needs no branch. */
GPCL_RULE gpcl_split split_at(uint8_t *tree_points, size_t begin, size_t middle, size_t end,
                              bool is_double) {
  const size_t axis = find_longest_axis(tree_points, begin, end, is_double);
  uint32_t random = (uint32_t)middle;
  while (begin < middle && middle < end) {
    swap_points(tree_points, choose_pivot(tree_points, begin, end, axis, &random, is_double),
                end - 1, is_double);
    const gpcl_neighbour pivot = key_along(tree_points, end - 1, axis, is_double);
    size_t below = begin;
    for (size_t i = begin; i < end - 1; i++) {
      const bool is_below =
          gpcl_is_nearer(key_along(tree_points, i, axis, is_double), pivot, is_double);
      swap_points(tree_points, i, below, is_double);
      below += is_below;
    }
    swap_points(tree_points, below, end - 1, is_double);
    if (below < middle)
      begin = below + 1;
    else
      end = below;
  }
  const size_t last_pivot = end == middle ? middle : middle - 1;
  return (gpcl_split){gpcl_real_at(tree_points, 4 * last_pivot + axis, is_double), (uint32_t)axis};
}

gpcl_split gpcl_cpu_split_cell(uint8_t *tree_points, size_t begin, size_t middle, size_t end,
                               bool is_double) {
  return is_double ? split_at(tree_points, begin, middle, end, true)
                   : split_at(tree_points, begin, middle, end, false);
}

static void split_cells(void *argument, size_t part, size_t first, size_t last) {
  (void)part;
  const split_job job = *(const split_job *)argument;
  const size_t smallest = job.cell > SMALL_CELL ? job.cell : 2 * GPCL_FANOUT;
  for (size_t cell = first; cell < last; cell++) {
    const size_t end = GPCL_MIN((cell + 1) * job.cell, job.count);
    for (size_t size = job.cell; size >= smallest; size /= 2) {
      for (size_t begin = cell * job.cell; begin + size / 2 < end; begin += size)
        gpcl_cpu_split_cell(job.tree_points, begin, begin + size / 2, GPCL_MIN(begin + size, end),
                            job.is_double);
    }
  }
}

/* Puts the invalid points last, and returns the number of valid ones. */
GPCL_RULE uint32_t gather_points(const gpcl_points points, uint8_t *tree_points, bool is_double) {
  uint32_t valid = 0;
  for (uint32_t i = 0, invalid = points.count; i < points.count; i++) {
    const gpcl_tree_point point =
        gpcl_read_tree_point(points.data, points.markers, &points.layout, i, is_double);
    gpcl_store_tree_point(tree_points,
                          gpcl_tree_point_is_valid(&point, is_double) ? valid++ : --invalid, &point,
                          is_double);
  }
  return valid;
}

gpcl_status gpcl_cpu_kd_order(gpcl_engine *engine, const gpcl_points *points,
                              const uint8_t **tree_points) {
  split_job job = {.is_double = gpcl_has_doubles(&points->layout), .cell = SMALL_CELL};
  GPCL_TRY(GPCL_SCRATCH(engine, (size_t)points->count * 4 * gpcl_real_size(job.is_double),
                        &job.tree_points));
  job.count = job.is_double ? gather_points(*points, job.tree_points, true)
                            : gather_points(*points, job.tree_points, false);
  while (job.cell < job.count)
    job.cell *= 2;
  for (; job.cell >= SMALL_CELL; job.cell /= 2) {
    const size_t cells = GPCL_DIVIDE_UP(job.count, job.cell);
    gpcl_share(engine->workers, cells, gpcl_count_parts(engine->workers, cells, 1), split_cells,
               &job);
  }
  *tree_points = job.tree_points;
  return GPCL_OK;
}
