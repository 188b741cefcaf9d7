#include "voxel/merge_cpu.h"

static void count_patch_members(void *argument, size_t part, size_t begin, size_t end) {
  const gpcl_cpu_merging *merging = argument;
  const gpcl_patches *patches = &merging->patches;
  uint32_t *counts = (uint32_t *)merging->sums;
  gpcl_clear_patches(patches, part, begin, counts, sizeof *counts);
  for (size_t i = begin; i < end; i++)
    counts[patches->of_point[i]]++;
}

static void write_blanks_and_counts(void *argument, size_t part, size_t begin, size_t end) {
  (void)part;
  const gpcl_cpu_merging *merging = argument;
  const gpcl_merge_plan plan = merging->plan;
  const uint32_t *order = merging->patches.order, *places = merging->patches.begin;
  for (size_t bucket = begin; bucket < end; bucket++) {
    uint32_t count = 0;
    for (uint32_t i = places[bucket]; i < places[bucket + 1]; i++)
      count += ((const uint32_t *)merging->sums)[order[i]];
    merging->counts[bucket] = count;
    gpcl_copy_record(plan.centroids + bucket * plan.stride, plan.blank, plan.stride);
  }
}

static bool starts_color(const gpcl_value *values, uint32_t left) {
  bool is_color = left >= 4;
  for (uint32_t i = 0; i < 4 && is_color; i++)
    is_color = values[i].source.size == 1 && values[i].source.kind == GPCL_UNSIGNED &&
               values[i].source.offset == values[0].source.offset + i &&
               values[i].target == values[0].target + i;
  return is_color;
}

static void merge_floats(const gpcl_cpu_merging *merging, const gpcl_value *floats,
                         uint32_t count) {
  if (count > 1 && merging->magnitudes && gpcl_merge_floats(merging, floats, count))
    return;
  for (uint32_t lane = 0; lane < count; lane++)
    gpcl_merge_column(merging, floats[lane]);
}

/* Each pass over the points takes as many values as it can. */
static void merge_values(const gpcl_cpu_merging *merging, uint32_t first) {
  const gpcl_merge_plan *plan = &merging->plan;
  gpcl_value floats[GPCL_LANES];
  uint32_t waiting = 0;
  for (uint32_t number = first; number < plan->value_count; number++) {
    const gpcl_value value = plan->values[number];
    if (gpcl_is_float(value.source))
      floats[waiting++] = value;
    /* Fields may overlap, and then the later one wins. */
    if (waiting == GPCL_LANES || !gpcl_is_float(value.source)) {
      merge_floats(merging, floats, waiting);
      waiting = 0;
    }
    if (starts_color(plan->values + number, plan->value_count - number)) {
      gpcl_merge_color(merging, value);
      number += 3;
    } else if (!gpcl_is_float(value.source)) {
      gpcl_merge_column(merging, value);
    }
  }
  merge_floats(merging, floats, waiting);
}

static bool scales_by_cell(const gpcl_merge_plan *plan) {
  bool by_cell = plan->centroids != NULL;
  for (uint32_t axis = 0; axis < 3 && by_cell; axis++)
    by_cell = plan->values[axis].scale == axis;
  return by_cell;
}

gpcl_status gpcl_begin_cpu_merging(gpcl_engine *engine, const gpcl_ranking *ranking,
                                   gpcl_cpu_merging *merging) {
  const size_t most = ranking->points->count;
  merging->plan = ranking->plan;
  merging->magnitudes = NULL;
  GPCL_TRY(gpcl_begin_patches(engine, ranking->points, ranking->frame, &merging->patches));
  if (!ranking->plan.centroids)
    return GPCL_OK;
  GPCL_TRY(GPCL_SCRATCH(engine, most, &merging->sums));
  if (ranking->plan.value_count > 4 || !scales_by_cell(&ranking->plan))
    GPCL_TRY(GPCL_SCRATCH(engine, most, &merging->magnitudes));
  return GPCL_SCRATCH(engine, most, &merging->counts);
}

gpcl_status gpcl_rank_by_patches(gpcl_cpu_merging *merging, const gpcl_ranking *ranking) {
  gpcl_patches *patches = &merging->patches;
  const bool in_doubles = scales_by_cell(&ranking->plan) && ranking->frame->is_near;
  /* Positions are added as their patches are found. Anything else goes over the points again. */
  if (in_doubles && ranking->plan.value_count == 3 && !ranking->bucket_of_point &&
      ranking->points->count < GPCL_CROWDED_VOXEL)
    patches->of_point = NULL;
  GPCL_TRY(gpcl_find_patches(patches, in_doubles ? gpcl_add_positions : NULL, merging));
  *ranking->bucket_count = patches->buckets;
  if (ranking->bucket_of_point)
    gpcl_name_patched_buckets(patches, ranking->bucket_of_point);
  if (!ranking->plan.centroids)
    return GPCL_OK;
  const bool has_positions = in_doubles && gpcl_write_positions(merging);
  if (!has_positions) {
    gpcl_share_points(patches, count_patch_members, merging);
    gpcl_share_buckets(patches, write_blanks_and_counts, merging);
  }
  merge_values(merging, has_positions ? 3 : 0);
  return GPCL_OK;
}
