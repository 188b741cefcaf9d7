/* A sparse scan is far smaller in the order of its rings than in any tree, but that order may be
 * lost: the cloud has been filtered, merged or shuffled. This finds it again, or one as good.
 *
 * 1. Sort the points by band of elevation, and within a band by azimuth.
 * 2. Each point claims the cheapest of the points that follow it, in its own band and the two
 *    beside it. Each point accepts its cheapest claim. Azimuth grows along every link, so the links
 *    make chains and no circles.
 * 3. Find each point's place in its chain by pointer jumping (Wyllie, 1979), and put the chains one
 *    after another. */
#include "codec/tour/tour.h"

#include "codec/best/node.h"
#include "codec/tour/kernels.h"
#include "primitives/prefix_sum.h"
#include "primitives/sort.h"

_Static_assert(GPCL_GPC_MOST_BEST_POINTS <= 1u << GPCL_TOUR_POINT_BITS, "a claim holds any point");

/* What a point's claim costs the CPU, in points of a simple pass. */
#define PROPOSAL_WEIGHT 16

static gpcl_status sort_by_direction(const gpcl_gpc_encoder *encoder, gpcl_tour_sight **sights,
                                     gpcl_pairs *pairs) {
  gpcl_engine *engine = encoder->call->engine;
  const gpcl_frame_header *header = &encoder->format.header;
  const uint32_t count = (uint32_t)header->points;
  GPCL_TRY(GPCL_SCRATCH(engine, count, sights));
  GPCL_TRY(gpcl_make_pairs(engine, count, pairs));
  gpcl_tour_aim_args args = {.points = encoder->points.data,
                             .entries = encoder->order,
                             .sights = *sights,
                             .keys = pairs->keys,
                             .values = pairs->values,
                             .fine_step = gpcl_gpc_make_step(header->step / GPCL_TOUR_FINENESS),
                             .layout = encoder->points.layout};
  for (int axis = 0; axis < 3; axis++)
    args.sensor[axis] =
        gpcl_gpc_tick(gpcl_double_bits(header->viewpoint[axis]), sizeof(double), &args.fine_step);
  GPCL_TRY(gpcl_launch(engine, &gpcl_tour_aim_kernel, gpcl_exactly(count), &args));
  return gpcl_sort_pairs(engine, pairs, 32);
}

/* Links every point to the head of its chain. */
static gpcl_status link_chains(gpcl_engine *engine, const gpcl_tour_sight *sights,
                               const gpcl_pairs *sorted, gpcl_tour_link **links) {
  const uint32_t count = sorted->count;
  uint32_t *claims;
  gpcl_tour_link *longer;
  GPCL_TRY(GPCL_FILLED_SCRATCH(engine, count, 0xFF, &claims));
  GPCL_TRY(GPCL_SCRATCH(engine, count, links));
  GPCL_TRY(GPCL_SCRATCH(engine, count, &longer));
  GPCL_TRY(GPCL_LAUNCH(engine, tour_propose, gpcl_weighted(count, PROPOSAL_WEIGHT),
                       .keys = sorted->keys, .sights = sights, .values = sorted->values,
                       .claims = claims, .count = count));
  GPCL_TRY(
      GPCL_LAUNCH(engine, tour_follow, gpcl_exactly(count), .claims = claims, .links = *links));
  const uint32_t longest = GPCL_MIN(count, 1u << GPCL_TOUR_AZIMUTH_BITS);
  for (uint32_t reach = 1; reach < longest; reach *= 4) {
    gpcl_tour_link *shorter = *links;
    GPCL_TRY(
        GPCL_LAUNCH(engine, tour_jump, gpcl_exactly(count), .links = shorter, .longer = longer));
    *links = longer;
    longer = shorter;
  }
  return GPCL_OK;
}

gpcl_status gpcl_gpc_find_tour(const gpcl_gpc_encoder *encoder, uint32_t **tour) {
  gpcl_engine *engine = encoder->call->engine;
  const uint32_t count = (uint32_t)encoder->format.header.points;
  GPCL_TRY(GPCL_SCRATCH(engine, count, tour));
  const gpcl_pool_mark mark = gpcl_mark_scratch(engine);
  gpcl_tour_sight *sights;
  gpcl_tour_link *links;
  gpcl_pairs sorted;
  uint32_t *starts;
  GPCL_TRY(sort_by_direction(encoder, &sights, &sorted));
  GPCL_TRY(link_chains(engine, sights, &sorted, &links));
  GPCL_TRY(GPCL_FILLED_SCRATCH(engine, count + 1, 0, &starts));
  GPCL_TRY(
      GPCL_LAUNCH(engine, tour_measure, gpcl_exactly(count), .links = links, .lengths = starts));
  GPCL_TRY(gpcl_prefix_sum(engine, (gpcl_addends){starts, NULL, sizeof *starts, count}, starts));
  GPCL_TRY(GPCL_LAUNCH(engine, tour_place, gpcl_exactly(count), .links = links, .starts = starts,
                       .values = sorted.values, .entries = encoder->order, .tour = *tour));
  gpcl_release_scratch(engine, mark);
  return GPCL_OK;
}
