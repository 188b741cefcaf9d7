/* Farthest point sampling by tiles of neighbouring points.
 *
 * A point's remoteness is its distance from the nearest sample. A tile knows its box and its most
 * remote point, and a new sample changes it only if the box is nearer than that. So each sample
 * visits a few tiles and not the whole cloud, with exactly the same outcome. */
#ifndef GPCL_SAMPLING_KERNELS_H
#define GPCL_SAMPLING_KERNELS_H

#include "backend/kernel.h"
#include "sampling/order_kernels.h"

#define GPCL_SAMPLING_KERNELS(X) X(sampling_make_tile, 7)
GPCL_SAMPLING_KERNELS(GPCL_DECLARE_KERNEL)

/* For each cloud: a thread of one block holds each. */
#define GPCL_SAMPLING_MOST_TILES 1024u
#define GPCL_SAMPLING_SMALLEST_TILE 32u

/* A remoteness is the bits of a distance plus one, which leaves 0 for points never to be taken. */
#define GPCL_SAMPLING_BARRED 0u
#define GPCL_SAMPLING_UNREACHED (GPCL_FLOAT_INFINITY + 1)

typedef struct gpcl_sampling_tile {
  gpcl_site_box box;
  uint64_t claim; /* the lowest among its points */
} gpcl_sampling_tile;

typedef struct gpcl_sampling_args {
  GPCL_GLOBAL const float *points;
  GPCL_GLOBAL const uint32_t *starts;
  GPCL_GLOBAL const gpcl_sampling_cloud *clouds;
  GPCL_GLOBAL const gpcl_site *sites;
  GPCL_GLOBAL uint32_t *remoteness; /* of each site */
  GPCL_GLOBAL gpcl_sampling_tile *tiles;
  GPCL_GLOBAL uint32_t *indices;
  gpcl_batch_shape shape;
  uint32_t index_whole_batch;
  uint32_t skip_near_origin;
} gpcl_sampling_args, gpcl_sampling_make_tile_args;

GPCL_RULE uint32_t gpcl_sampling_remoteness(float distance) {
  return gpcl_float_bits(distance) + 1;
}

/* The remoteness before any sample. */
GPCL_RULE uint32_t gpcl_sampling_admit(const gpcl_sampling_args *args, gpcl_site site) {
  /* The float 0.001f is just above a thousandth, so `<` here is `<=` with the exact number. */
  const bool skipped = args->skip_near_origin && gpcl_site_length(site.x, site.y, site.z) < 0.001f;
  return gpcl_site_is_finite(site) && !skipped ? GPCL_SAMPLING_UNREACHED : GPCL_SAMPLING_BARRED;
}

GPCL_RULE uint32_t gpcl_sampling_lower(uint32_t remoteness, gpcl_site site, gpcl_site sample) {
  const uint32_t from_sample = gpcl_sampling_remoteness(gpcl_site_distance(site, sample));
  return GPCL_MIN(remoteness, from_sample);
}

/* The lowest claim is the next sample: the most remote point, and of those the first. */
GPCL_RULE uint64_t gpcl_sampling_claim(uint32_t remoteness, uint32_t row) {
  return (uint64_t)~remoteness << 32 | row;
}

#define GPCL_SAMPLING_NO_CLAIM gpcl_sampling_claim(GPCL_SAMPLING_BARRED, GPCL_NONE)

GPCL_RULE uint32_t gpcl_sampling_claimed(uint64_t claim) {
  return ~(uint32_t)(claim >> 32);
}

GPCL_RULE uint32_t gpcl_sampling_winner(uint64_t claim, uint32_t last_sample) {
  return gpcl_sampling_claimed(claim) == GPCL_SAMPLING_BARRED ? last_sample : (uint32_t)claim;
}

GPCL_RULE bool gpcl_sampling_reaches(gpcl_site sample, gpcl_site_box box, uint64_t claim) {
  return gpcl_sampling_remoteness(gpcl_site_box_distance(box, sample)) <
         gpcl_sampling_claimed(claim);
}

/* One cloud's share of the work. */
typedef struct gpcl_sampling_plan {
  gpcl_batch_range rows;
  gpcl_batch_range samples;
  uint32_t first_tile;
  uint32_t tiles;
  uint32_t tile_size;
} gpcl_sampling_plan;

GPCL_RULE gpcl_sampling_plan gpcl_sampling_plan_for(const gpcl_sampling_args *args,
                                                    uint32_t cloud) {
  gpcl_sampling_plan plan;
  plan.rows = gpcl_batch_rows(args->starts, &args->shape, GPCL_POINT_SIDE, cloud);
  plan.samples = gpcl_batch_rows(args->starts, &args->shape, GPCL_CENTRE_SIDE, cloud);
  const uint32_t size = plan.rows.end - plan.rows.begin, unit = GPCL_SAMPLING_SMALLEST_TILE;
  plan.first_tile = gpcl_batch_table_part(plan.rows, cloud, unit).begin;
  plan.tile_size = unit * GPCL_DIVIDE_UP(GPCL_MAX(size, 1u), unit * GPCL_SAMPLING_MOST_TILES);
  plan.tiles = GPCL_DIVIDE_UP(size, plan.tile_size);
  return plan;
}

GPCL_RULE gpcl_batch_range gpcl_sampling_sites_of(const gpcl_sampling_plan *plan, uint32_t tile) {
  const uint32_t begin = plan->rows.begin + tile * plan->tile_size;
  const gpcl_batch_range sites = {begin, GPCL_MIN(begin + plan->tile_size, plan->rows.end)};
  return sites;
}

/* `row` is GPCL_NONE in a cloud with no finite point. */
GPCL_RULE void gpcl_sampling_record(const gpcl_sampling_args *args, const gpcl_sampling_plan *plan,
                                    uint32_t sample, uint32_t row) {
  const uint32_t index = row == GPCL_NONE ? 0 : row - plan->rows.begin;
  args->indices[sample] = args->index_whole_batch ? plan->rows.begin + index : index;
}

/* GPCL_NONE gets any position: where it is a sample, no point can be taken. */
GPCL_RULE gpcl_site gpcl_sampling_site(const gpcl_sampling_args *args, uint32_t row) {
  const gpcl_site none = {0, 0, 0, GPCL_NONE};
  if (row == GPCL_NONE)
    return none;
  return gpcl_read_site(args->points, args->shape.width[GPCL_POINT_SIDE], row);
}

/* An item for each site; the first of a tile makes it. */
GPCL_RULE void gpcl_sampling_make_tile(uint32_t i, const gpcl_sampling_args *args) {
  args->remoteness[i] = gpcl_sampling_admit(args, args->sites[i]);
  const gpcl_sampling_plan plan = gpcl_sampling_plan_for(
      args, gpcl_batch_cloud_of(args->starts, &args->shape, GPCL_POINT_SIDE, i));
  const uint32_t number = (i - plan.rows.begin) / plan.tile_size;
  const gpcl_batch_range sites = gpcl_sampling_sites_of(&plan, number);
  if (i != sites.begin)
    return;
  gpcl_sampling_tile tile = {gpcl_site_cube(INFINITY), GPCL_SAMPLING_NO_CLAIM};
  for (uint32_t at = sites.begin; at < sites.end; at++) {
    const gpcl_site site = args->sites[at];
    if (gpcl_sampling_admit(args, site) == GPCL_SAMPLING_BARRED)
      continue;
    gpcl_widen_site_box(&tile.box, site);
    tile.claim = GPCL_MIN(tile.claim, gpcl_sampling_claim(GPCL_SAMPLING_UNREACHED, site.row));
  }
  args->tiles[plan.first_tile + number] = tile;
}

/* Brings a sample to every `step`-th of these sites, and returns their lowest claim. */
GPCL_RULE uint64_t gpcl_sampling_visit(const gpcl_sampling_args *args, gpcl_batch_range sites,
                                       uint32_t step, gpcl_site sample) {
  uint64_t lowest = GPCL_SAMPLING_NO_CLAIM;
  for (uint32_t at = sites.begin; at < sites.end; at += step) {
    const gpcl_site site = args->sites[at];
    const uint32_t remoteness = gpcl_sampling_lower(args->remoteness[at], site, sample);
    args->remoteness[at] = remoteness;
    lowest = GPCL_MIN(lowest, gpcl_sampling_claim(remoteness, site.row));
  }
  return lowest;
}

#endif
