#include "octree/kd_cpu.h"

#include "neighbours/split_cpu.h"
#include "octree/kd_kernels.h"

/* From this many points down, one thread splits a range all the way to its blocks, within its own
 * cache. */
#define SMALL_RANGE 8192u

typedef struct split_job {
  const gpcl_kd_forest *forest;
  uint8_t *tree_points;
  uint32_t round;
} split_job;

static void split_range(const split_job *job, gpcl_kd_range range) {
  const gpcl_kd_forest *forest = job->forest;
  const bool is_double = gpcl_has_doubles(&forest->points->layout);
  const uint32_t middle = gpcl_kd_middle(range);
  const gpcl_split split =
      gpcl_cpu_split_cell(job->tree_points, range.begin, middle, range.end, is_double);
  gpcl_set_real(forest->data + forest->layout.planes, middle / GPCL_FANOUT, split.bits, is_double);
  forest->data[forest->layout.axes + middle / GPCL_FANOUT] = (uint8_t)split.axis;
}

static void split_to_blocks(const split_job *job, gpcl_kd_range range) {
  gpcl_kd_range stack[GPCL_KD_MOST_HEIGHT];
  for (uint32_t count = 0;;) {
    const uint32_t middle = gpcl_kd_middle(range);
    if (middle) {
      split_range(job, range);
      stack[count++] = (gpcl_kd_range){middle, range.end};
      range.end = middle;
    } else if (count) {
      range = stack[--count];
    } else {
      return;
    }
  }
}

/* Splits the ranges of one level. Threads share out the blocks, and each range goes with the block
 * that starts at its middle. */
static void split_blocks(void *argument, size_t part, size_t first, size_t last) {
  (void)part;
  const split_job *job = argument;
  const gpcl_kd_forest *forest = job->forest;
  const uint32_t *begin = GPCL_OCTREE_ARRAY(const uint32_t, forest->data, forest->layout.begin);
  for (uint32_t slot = (uint32_t)first * GPCL_FANOUT; slot < last * GPCL_FANOUT;
       slot += GPCL_FANOUT) {
    gpcl_kd_range range = gpcl_kd_root(forest->leaf_ranks, begin, forest->leaves, slot);
    uint32_t round = 0;
    for (; round < job->round && range.end - range.begin > SMALL_RANGE; round++)
      gpcl_kd_step(&range, slot);
    if (round < job->round || slot == 0 || gpcl_kd_middle(range) != slot)
      continue;
    if (range.end - range.begin > SMALL_RANGE)
      split_range(job, range);
    else
      split_to_blocks(job, range);
  }
}

/* NOLINTBEGIN(readability-non-const-parameter): the job writes through it. */
void gpcl_cpu_split_kd_forest(gpcl_engine *engine, const gpcl_kd_forest *forest,
                              uint8_t *tree_points) {
  /* NOLINTEND(readability-non-const-parameter) */
  split_job job = {forest, tree_points, 0};
  const size_t blocks = GPCL_DIVIDE_UP(forest->points->count, GPCL_FANOUT);
  const size_t parts = gpcl_count_parts(engine->workers, blocks, SMALL_RANGE / GPCL_FANOUT);
  for (; job.round < forest->height; job.round++)
    gpcl_share(engine->workers, blocks, parts, split_blocks, &job);
}
