/* The best effort: code the cloud in each layout that could be the smallest, and keep that one.
 *
 * The context tree (levels.c) wins where neighbouring cells are occupied. A tour (tour/tour.c) wins
 * on a lidar scan whose points lie many cells apart. The plain tree is what the default effort
 * writes, and is tried wherever the other two might be larger. */
#include "codec/best/levels.h"
#include "codec/best/node.h"
#include "codec/encode.h"
#include "codec/tour/tour.h"
#include "primitives/gather_kernels.h"

/* A tree has this many nodes for each leaf when its cells are about as wide as the gaps between
 * points. Below that, the context tree beat the other two on every test scan, by 20% or more. */
#define DENSE_NODES 4.5
/* With fewer leaves, its tables can outweigh that lead. */
#define FEWEST_DENSE_LEAVES 4096u
/* Above this many, the context tree is slow, and gained no more than this share over the plain
 * tree. So a tour that gains more has won. */
#define SPARSE_NODES 8.0
#define GAIN_BEYOND_CONTEXTS 0.16

typedef struct attempt {
  gpcl_gpc_encoder encoder;
  gpcl_gpc_coded coded;
} attempt;

/* An attempt takes 14 kB, so three would crowd a small thread's stack. */
static gpcl_status begin_attempt(const gpcl_gpc_encoder *fresh, gpcl_frame_layout layout,
                                 attempt **begun) {
  GPCL_TRY(gpcl_take(fresh->call->engine, GPCL_POOL_STAGING, sizeof **begun, begun));
  memset(*begun, 0, sizeof **begun);
  (*begun)->encoder = *fresh;
  (*begun)->encoder.format.header.layout = layout;
  return GPCL_OK;
}

static double frame_bytes(attempt *coded) {
  gpcl_gpc_measure_frame(&coded->encoder.format, &coded->coded);
  return (double)coded->encoder.format.header.bytes;
}

static void keep_if_smaller(attempt *other, attempt **best) {
  if (frame_bytes(other) < frame_bytes(*best))
    *best = other;
}

/* `tree` has found the points that are kept. */
static gpcl_status code_tour(const gpcl_gpc_encoder *tree, attempt *tour) {
  gpcl_engine *engine = tree->call->engine;
  const gpcl_points *points = &tree->points;
  const uint32_t count = (uint32_t)tree->format.header.points;
  uint32_t *entries;
  uint8_t *in_order;
  GPCL_TRY(gpcl_gpc_find_tour(tree, &entries));
  GPCL_TRY(GPCL_SCRATCH(engine, (size_t)count * points->layout.stride, &in_order));
  GPCL_TRY(GPCL_LAUNCH(engine, gather, gpcl_exactly(count), .from = points->data,
                       .entries = entries, .to = in_order, .size = points->layout.stride));
  tour->encoder.points = (gpcl_points){.data = in_order, .layout = points->layout, .count = count};
  GPCL_TRY(gpcl_gpc_code_sequence(&tour->encoder, &tour->coded));
  tour->encoder.kept = tree->kept;
  return GPCL_OK;
}

static double count_nodes_per_leaf(const gpcl_gpc_format *format) {
  const uint32_t levels = gpcl_gpc_full_depth(&format->space);
  double nodes = 0;
  for (uint32_t level = 0; level < levels; level++)
    nodes += format->nodes[level];
  return nodes / format->nodes[levels];
}

static gpcl_status try_layouts(const gpcl_gpc_encoder *fresh, attempt **best) {
  attempt *contexts, *plain, *tour;
  GPCL_TRY(begin_attempt(fresh, GPCL_FRAME_BEST_TREE, &contexts));
  gpcl_gpc_format *format = &contexts->encoder.format;
  GPCL_TRY(gpcl_gpc_arrange(&contexts->encoder));
  const size_t points = format->header.points;
  const bool is_possible = points > 0 && points <= GPCL_GPC_MOST_BEST_POINTS;
  if (is_possible)
    GPCL_TRY(gpcl_gpc_count_nodes(fresh->call->engine, contexts->encoder.sorted_cells, format));
  const double nodes = is_possible ? count_nodes_per_leaf(format) : 0;
  const uint32_t leaves = format->nodes[gpcl_gpc_full_depth(&format->space)];
  if (nodes < DENSE_NODES && leaves >= FEWEST_DENSE_LEAVES) {
    *best = contexts;
    return gpcl_gpc_code_tree(&contexts->encoder, &contexts->coded);
  }

  GPCL_TRY(begin_attempt(fresh, GPCL_FRAME_TREE, &plain));
  GPCL_TRY(gpcl_gpc_arrange(&plain->encoder));
  GPCL_TRY(gpcl_gpc_code_tree(&plain->encoder, &plain->coded));
  *best = plain;
  if (!is_possible)
    return GPCL_OK;
  if (plain->encoder.format.space.heights != GPCL_GPC_LEVEL) {
    GPCL_TRY(begin_attempt(fresh, GPCL_FRAME_TOUR, &tour));
    GPCL_TRY(code_tour(&plain->encoder, tour));
    keep_if_smaller(tour, best);
  }
  if (nodes > SPARSE_NODES && frame_bytes(*best) < (1 - GAIN_BEYOND_CONTEXTS) * frame_bytes(plain))
    return GPCL_OK;
  GPCL_TRY(gpcl_gpc_code_tree(&contexts->encoder, &contexts->coded));
  keep_if_smaller(contexts, best);
  return GPCL_OK;
}

gpcl_status gpcl_gpc_code_smallest(gpcl_gpc_encoder *encoder, gpcl_gpc_coded *coded) {
  attempt *best;
  GPCL_TRY(try_layouts(encoder, &best));
  *encoder = best->encoder;
  *coded = best->coded;
  return GPCL_OK;
}
