/* Codes a cloud as a tree, which loses its order.
 *
 * 1. Choose the models from a sample of the points (survey.c, heights.c).
 * 2. Round the positions to cells (cell.h), and radix-sort them in Morton order (order.c).
 * 3. Cut the points into blocks, and turn each channel of each block into tokens: the geometry as
 *    an octree (tree.h, or best/levels.c), and the other fields as differences along that order
 *    (channel.h).
 * 4. Code the tokens as rANS streams, with frequency tables that the whole frame shares (entropy/).
 *
 * An octree's occupancy beats differences of Morton codes by 0.4 to 11% on lidar scans, and the
 * tree's contexts and the cones gain more. For kitti_hdl64_seq_0.bin at a step of 10 mm, an ideal
 * coder takes 193,536 bytes for the differences and 188,215 for the occupancy; tree.h takes
 * 168,115. */
#include "codec/best/lane.h"
#include "codec/best/levels.h"
#include "codec/encode.h"
#include "codec/encode_kernels.h"
#include "context/bring.h"
#include "primitives/gather_kernels.h"

/* Ancestry (see tree.h) uses four times the contexts. Below about this many points, their tables
 * cost more than they save. */
#define FEWEST_FOR_ANCESTRY 40000u

static uint32_t choose_block_size(size_t points) {
  enum { BLOCKS_WANTED = 512, MULTIPLE = 64 };
  const uint32_t size =
      (uint32_t)GPCL_DIVIDE_UP(points, (size_t)BLOCKS_WANTED * MULTIPLE) * MULTIPLE;
  return GPCL_MIN(GPCL_MAX(size, GPCL_GPC_SMALLEST_BLOCK), GPCL_GPC_LARGEST_BLOCK);
}

/* A context tree has a lane for each block. Twice the lanes cost a lidar scan 1%, and save a GPU a
 * fifth of its time. On a small cloud they save less, as its levels' own costs dominate. */
static uint32_t choose_lane_size(size_t points) {
  const size_t fewest_for_more_lanes = 65536;
  return points < fewest_for_more_lanes ? GPCL_GPC_LARGEST_TILE : GPCL_GPC_LARGEST_TILE / 2;
}

/* Plans the streams for the header's count of points, and sends the tables. */
static gpcl_status plan_streams(gpcl_gpc_encoder *encoder, gpcl_gpc_plan *plan, uint64_t *tokens) {
  gpcl_call *call = encoder->call;
  gpcl_gpc_format *format = &encoder->format;
  const bool has_lanes = gpcl_gpc_has_context_tree(format);
  format->block_size = (has_lanes ? choose_lane_size : choose_block_size)(format->header.points);
  format->ancestry = !has_lanes && format->header.points >= FEWEST_FOR_ANCESTRY;
  GPCL_TRY(gpcl_gpc_plan_frame(encoder, plan));
  gpcl_gpc_tables *tables;
  GPCL_TRY(gpcl_take(call->engine, GPCL_POOL_STAGING, plan->table_bytes, &tables));
  *tokens = gpcl_gpc_fill_tables(format, plan, encoder->offsets, tables);
  return gpcl_bring_to_engine(call, tables, plan->table_bytes, GPCL_MEMORY_HOST, &encoder->tables);
}

static gpcl_status find_cells(gpcl_gpc_encoder *encoder) {
  gpcl_engine *engine = encoder->call->engine;
  const gpcl_gpc_format *format = &encoder->format;
  const gpcl_points *points = &encoder->points;
  const int32_t *slopes;
  GPCL_TRY(gpcl_bring_to_engine(encoder->call, format->slopes, format->space.rings * sizeof *slopes,
                                GPCL_MEMORY_HOST, &slopes));
  GPCL_TRY(GPCL_SCRATCH(engine, points->count, &encoder->cells));
  GPCL_TRY(GPCL_SCRATCH(engine, (size_t)points->count * format->space.rests, &encoder->rests));
  return GPCL_LAUNCH(engine, gpc_find_cell, gpcl_exactly(points->count), .points = points->data,
                     .markers = points->markers, .slopes = slopes, .cells = encoder->cells,
                     .rests = encoder->rests, .space = format->space, .layout = points->layout);
}

static gpcl_status make_tokens(gpcl_gpc_encoder *encoder, gpcl_gpc_plan *plan) {
  gpcl_engine *engine = encoder->call->engine;
  gpcl_streams *streams = &plan->streams;
  uint64_t tokens;
  GPCL_TRY(plan_streams(encoder, plan, &tokens));
  GPCL_TRY(GPCL_SCRATCH(engine, tokens, &streams->tokens));
  GPCL_TRY(GPCL_SCRATCH(engine, streams->count, &streams->ranges));
  const gpcl_extent items = gpcl_stream_items(engine, streams, &plan->blocks.spacing);
  return GPCL_LAUNCH(engine, gpc_model_stream, items, .tables = encoder->tables,
                     .sorted_cells = encoder->sorted_cells, .order = encoder->order,
                     .points = encoder->points.data, .rests = (const uint8_t *)encoder->rests,
                     .tokens = streams->tokens, .ranges = streams->ranges,
                     .space = encoder->format.space, .blocks = plan->blocks,
                     .stride = encoder->points.layout.stride);
}

gpcl_status gpcl_gpc_arrange(gpcl_gpc_encoder *encoder) {
  gpcl_engine *engine = encoder->call->engine;
  GPCL_TRY(gpcl_gpc_survey(encoder));
  if (encoder->kept == 0)
    return GPCL_OK;
  GPCL_TRY(find_cells(encoder));
  GPCL_TRY(gpcl_gpc_sort(encoder));
  if (encoder->format.header.merged)
    GPCL_TRY(gpcl_gpc_merge(encoder));
  const uint32_t count = (uint32_t)encoder->format.header.points;
  GPCL_TRY(GPCL_SCRATCH(engine, count, &encoder->sorted_cells));
  return GPCL_LAUNCH(engine, gather, gpcl_exactly(count), .from = (const uint8_t *)encoder->cells,
                     .entries = encoder->order, .to = (uint8_t *)encoder->sorted_cells,
                     .size = sizeof *encoder->sorted_cells);
}

gpcl_status gpcl_gpc_code_tree(gpcl_gpc_encoder *encoder, gpcl_gpc_coded *coded) {
  const gpcl_streams *streams = &coded->plan.streams;
  if (encoder->kept == 0)
    return GPCL_OK;
  GPCL_TRY(make_tokens(encoder, &coded->plan));
  if (gpcl_gpc_has_context_tree(&encoder->format))
    GPCL_TRY(gpcl_gpc_put_levels(encoder->call, &encoder->format, encoder->sorted_cells, streams));
  const uint64_t *levels;
  GPCL_TRY(gpcl_code_streams(encoder->call->engine, streams, &levels, &coded->sizes));
  coded->tables = levels;
  return GPCL_OK;
}
