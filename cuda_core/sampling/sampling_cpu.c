/* A GPU tests all of a cloud's tiles against a sample at once. One CPU thread cannot, so it adds a
 * second level of boxes above them. */
#include "sampling/sampling_cpu.h"

/* A supertile is this many consecutive tiles, which are skipped together. */
#define SUPERTILE_SIZE 16u

static gpcl_batch_range tiles_of(const gpcl_sampling_plan *plan, uint32_t supertile) {
  return (gpcl_batch_range){supertile * SUPERTILE_SIZE,
                            GPCL_MIN((supertile + 1) * SUPERTILE_SIZE, plan->tiles)};
}

static gpcl_sampling_tile join_tiles(const gpcl_sampling_tile *tiles, gpcl_batch_range range) {
  gpcl_sampling_tile joined = {gpcl_batch_empty_box(), GPCL_SAMPLING_NO_CANDIDATE};
  for (uint32_t i = range.begin; i < range.end; i++) {
    if (tiles[i].candidate == GPCL_SAMPLING_NO_CANDIDATE)
      continue;
    gpcl_widen_batch_box(&joined.box, tiles[i].box.low);
    gpcl_widen_batch_box(&joined.box, tiles[i].box.high);
    joined.candidate = GPCL_MIN(joined.candidate, tiles[i].candidate);
  }
  return joined;
}

/* Returns the best candidate of these tiles. */
static uint64_t visit_supertile(const gpcl_sampling_args *args, const gpcl_sampling_plan *plan,
                                gpcl_batch_range tiles, gpcl_batch_point sample) {
  uint64_t best = GPCL_SAMPLING_NO_CANDIDATE;
  for (uint32_t i = tiles.begin; i < tiles.end; i++) {
    gpcl_sampling_tile *tile = &args->tiles[plan->first_tile + i];
    if (gpcl_sampling_may_change(sample, tile->box, tile->candidate))
      tile->candidate = gpcl_sampling_visit(args, gpcl_sampling_tile_range(plan, i), 1, sample);
    best = GPCL_MIN(best, tile->candidate);
  }
  return best;
}

static void sample_cloud(const gpcl_sampling_args *args, uint32_t cloud) {
  const gpcl_sampling_plan plan = gpcl_sampling_plan_for(args, cloud);
  const uint32_t count = GPCL_DIVIDE_UP(plan.tiles, SUPERTILE_SIZE);
  gpcl_sampling_tile supertiles[GPCL_SAMPLING_MOST_TILES / SUPERTILE_SIZE];
  for (uint32_t i = 0; i < count; i++)
    supertiles[i] = join_tiles(args->tiles + plan.first_tile, tiles_of(&plan, i));
  uint32_t row = args->clouds[cloud].first_finite;
  for (uint32_t number = plan.samples.begin; number < plan.samples.end; number++) {
    gpcl_sampling_record(args, &plan, number, row);
    const gpcl_batch_point sample = gpcl_sampling_point_at(args, row);
    uint64_t best = GPCL_SAMPLING_NO_CANDIDATE;
    for (uint32_t i = 0; i < count; i++) {
      if (gpcl_sampling_may_change(sample, supertiles[i].box, supertiles[i].candidate))
        supertiles[i].candidate = visit_supertile(args, &plan, tiles_of(&plan, i), sample);
      best = GPCL_MIN(best, supertiles[i].candidate);
    }
    row = gpcl_sampling_next_row(best, row);
  }
}

static void sample_clouds(void *argument, size_t part, size_t begin, size_t end) {
  (void)part;
  const gpcl_sampling_args args = *(const gpcl_sampling_args *)argument;
  for (size_t cloud = begin; cloud < end; cloud++)
    sample_cloud(&args, (uint32_t)cloud);
}

void gpcl_cpu_take_samples(gpcl_engine *engine, gpcl_sampling_args *args) {
  const uint32_t clouds = args->shape.clouds;
  gpcl_share(engine->workers, clouds, gpcl_count_parts(engine->workers, clouds, 1), sample_clouds,
             args);
}
