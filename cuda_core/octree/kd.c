#include "octree/kd.h"

#include "neighbours/build.h"
#include "neighbours/sort_kernels.h"
#include "neighbours/split.h"
#include "octree/kd_kernels.h"
#include "primitives/prefix_sum.h"
#include "primitives/sort.h"

/* One thread splits a range of this many spots down to its blocks, within its own cache. */
#define SMALL_RANGE 8192u

typedef struct split_job {
  const gpcl_kd_forest *forest;
  uint8_t *spots;
  uint32_t round;
} split_job;

static void split_range(const split_job *job, gpcl_kd_range range) {
  const gpcl_kd_forest *forest = job->forest;
  const bool wide = gpcl_has_doubles(&forest->points->layout);
  const uint32_t middle = gpcl_kd_middle(range);
  const gpcl_split split = gpcl_split_cell(job->spots, range.begin, middle, range.end, wide);
  gpcl_set_real(forest->data + forest->layout.planes, middle / GPCL_FAN, split.bits, wide);
  forest->data[forest->layout.axes + middle / GPCL_FAN] = (uint8_t)split.axis;
}

static void split_to_blocks(const split_job *job, gpcl_kd_range range) {
  gpcl_kd_range waiting[GPCL_KD_MOST_HEIGHT];
  for (uint32_t count = 0;;) {
    const uint32_t middle = gpcl_kd_middle(range);
    if (middle) {
      split_range(job, range);
      waiting[count++] = (gpcl_kd_range){middle, range.end};
      range.end = middle;
    } else if (count) {
      range = waiting[--count];
    } else {
      return;
    }
  }
}

/* A range is served by the block that starts at its middle. */
static void split_blocks(void *argument, size_t part, size_t first, size_t last) {
  (void)part;
  const split_job *job = argument;
  const gpcl_kd_forest *forest = job->forest;
  const uint32_t *begin = GPCL_OCTREE_PART(const uint32_t, forest->data, forest->layout.begin);
  for (uint32_t slot = (uint32_t)first * GPCL_FAN; slot < last * GPCL_FAN; slot += GPCL_FAN) {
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

static void split_on_host(gpcl_engine *engine, split_job job) {
  const size_t blocks = GPCL_DIVIDE_UP(job.forest->points->count, GPCL_FAN);
  const size_t parts = gpcl_count_parts(engine->workers, blocks, SMALL_RANGE / GPCL_FAN);
  for (; job.round < job.forest->height; job.round++)
    gpcl_share(engine->workers, blocks, parts, split_blocks, &job);
}

static gpcl_status write_list_keys(gpcl_engine *engine, const void *source, gpcl_key_word word,
                                   const gpcl_pairs *lists) {
  gpcl_octree_key_list_args args = *(const gpcl_octree_key_list_args *)source;
  args.keys = lists->keys;
  args.values = lists->values;
  args.by = word.field > 0 ? GPCL_BY_LEAF : word.shift > 0 ? GPCL_BY_HIGH_WORD : GPCL_BY_LOW_WORD;
  return gpcl_launch(engine, &gpcl_octree_key_list_kernel, gpcl_exactly(lists->count), &args);
}

/* Sorts the three lists as one, by axis, leaf and coordinate. */
static gpcl_status sort_lists(gpcl_engine *engine, const gpcl_kd_forest *forest,
                              const uint8_t *spots, gpcl_pairs *lists) {
  const uint32_t count = forest->points->count, wide = gpcl_has_doubles(&forest->points->layout);
  uint32_t *leaf_of_entry;
  GPCL_TRY(GPCL_SCRATCH(engine, count, &leaf_of_entry));
  GPCL_TRY(GPCL_LAUNCH(engine, octree_note_leaf, gpcl_exactly(count), .ranks = forest->leaf_ranks,
                       .entries = forest->entries, .leaf_of_entry = leaf_of_entry));
  const gpcl_octree_key_list_args source = {.spots = spots,
                                            .leaf_of_entry = leaf_of_entry,
                                            .count = count,
                                            .leaves = forest->leaves,
                                            .wide = wide};
  const gpcl_wide_key key = {
      .write = write_list_keys,
      .source = &source,
      .fields = 2,
      .bits = {8 * gpcl_real_size(wide), gpcl_bit_length(3ul * forest->leaves + 2)}};
  GPCL_TRY(gpcl_make_pairs(engine, 3 * count, lists));
  return gpcl_sort_by_key(engine, &key, NULL, lists);
}

/* Gives the entry of each slot. `spots` are those of each entry. */
static gpcl_status split_lists(gpcl_engine *engine, const gpcl_kd_forest *forest,
                               const uint8_t *spots, const uint32_t **entries) {
  const uint32_t count = forest->points->count;
  gpcl_pairs lists;
  GPCL_TRY(sort_lists(engine, forest, spots, &lists));
  gpcl_octree_round_args args = {.spots = spots,
                                 .leaf_ranks = forest->leaf_ranks,
                                 .data = forest->data,
                                 .ranges = (gpcl_kd_range *)lists.keys,
                                 .layout = forest->layout,
                                 .count = count,
                                 .leaves = forest->leaves,
                                 .wide = gpcl_has_doubles(&forest->points->layout)};
  GPCL_TRY(GPCL_FILLED_SCRATCH(engine, count, 0, &args.goes_left));
  GPCL_TRY(GPCL_SCRATCH(engine, lists.count + 1, &args.left_ranks));
  for (; args.round < forest->height; args.round++) {
    args.lists = lists.values;
    args.next_lists = lists.spare_values;
    GPCL_TRY(gpcl_launch(engine, &gpcl_octree_choose_side_kernel, gpcl_exactly(count), &args));
    GPCL_TRY(gpcl_prefix_sum(engine, gpcl_marker_addends(args.goes_left, args.lists, lists.count),
                             args.left_ranks));
    GPCL_TRY(gpcl_launch(engine, &gpcl_octree_partition_kernel, gpcl_exactly(lists.count), &args));
    gpcl_swap_pairs(&lists);
  }
  *entries = lists.values;
  return GPCL_OK;
}

/* NOLINTBEGIN(readability-non-const-parameter): the kernel writes through it. */
static gpcl_status gather_spots(gpcl_engine *engine, const gpcl_points *points,
                                const uint32_t *entries, uint8_t *spots) {
  /* NOLINTEND(readability-non-const-parameter) */
  return GPCL_LAUNCH(engine, gather_spot, gpcl_exactly(points->count), .points = points->data,
                     .markers = points->markers, .entries = entries, .spots = spots,
                     .layout = points->layout, .count = points->count);
}

gpcl_status gpcl_grow_kd_forest(gpcl_engine *engine, const gpcl_kd_forest *forest,
                                uint8_t **spots) {
  const gpcl_points *points = forest->points;
  const size_t spot_size = 4 * gpcl_real_size(gpcl_has_doubles(&points->layout));
  const bool selects = gpcl_runs_tuned(engine, GPCL_BACKEND_CPU);
  const uint32_t *entries = forest->entries;
  GPCL_TRY(GPCL_SCRATCH(engine, points->count * spot_size, spots));
  if (forest->height && !selects) {
    GPCL_TRY(gather_spots(engine, points, NULL, *spots));
    GPCL_TRY(split_lists(engine, forest, *spots, &entries));
  }
  GPCL_TRY(gather_spots(engine, points, entries, *spots));
  if (selects)
    split_on_host(engine, (split_job){forest, *spots, 0});
  return GPCL_OK;
}

/* No one reads the splits, so a level too few would only cost time. */
gpcl_status gpcl_build_kd_tree(gpcl_engine *engine, const gpcl_points *points, uint8_t *data) {
  const gpcl_tree_shape shape = gpcl_shape_tree(points);
  const uint32_t count = points->count, leaf[2] = {0, count};
  gpcl_kd_forest forest = {
      .points = points,
      .layout = {.planes = sizeof leaf, .axes = sizeof leaf + shape.leaves * sizeof(double)},
      .leaves = 1,
      .height = gpcl_bit_length(shape.leaves) + 1};
  uint8_t *starts, *spots;
  uint32_t *ranks;
  GPCL_TRY(GPCL_SCRATCH(engine, forest.layout.axes + shape.leaves, &forest.data));
  GPCL_TRY(gpcl_transfer(engine, GPCL_TO_ENGINE, forest.data, leaf, sizeof leaf));
  GPCL_TRY(GPCL_FILLED_SCRATCH(engine, count + 1, 0, &starts));
  GPCL_TRY(gpcl_fill(engine, starts, 1, 1));
  GPCL_TRY(GPCL_SCRATCH(engine, count + 1, &ranks));
  GPCL_TRY(gpcl_prefix_sum(engine, gpcl_marker_addends(starts, NULL, count), ranks));
  forest.leaf_ranks = ranks;
  GPCL_TRY(gpcl_grow_kd_forest(engine, &forest, &spots));
  return gpcl_fill_tree(engine, spots, shape, data);
}
