/* The encoder of the .gpc format, which docs/gpc-format.md defines, along with the terms used here.
 *
 * 1. Apply the voxel grid, if there is one.
 * 2. Choose the models from a sample of the points (survey.c, heights.c).
 * 3. Round the positions to cells (cell.h), and radix-sort them in Morton order (order.c).
 * 4. Cut the points into blocks, and turn each channel of each block into tokens: the geometry as
 *    an octree (tree.h), and the other fields as differences along that order (channel.h).
 * 5. Code the tokens as rANS streams, with frequency tables that the whole frame shares (entropy/).
 * 6. On the host, write the header, the index and the checksums.
 *
 * An octree's occupancy beats differences of Morton codes by 0.4 to 11% on lidar scans, and the
 * tree's contexts and the cones gain more. For kitti_hdl64_seq_0.bin at a step of 10 mm, an ideal
 * coder takes 193,536 bytes for the differences and 188,215 for the occupancy; this one takes
 * 168,115. */
#include "codec/encode.h"

#include "codec/encode_kernels.h"
#include "context/bring.h"
#include "context/deliver.h"
#include "entropy/checksum.h"
#include "primitives/gather_kernels.h"
#include "voxel/voxel.h"

/* Ancestry (see tree.h) uses four times the contexts. Below about this many points, their tables
 * cost more than they save. */
#define FEWEST_FOR_ANCESTRY 40000u

static gpcl_status upload(gpcl_gpc_encoder *encoder, const gpcl_encode_job *job,
                          gpcl_source *source) {
  const size_t fields = job->input.cloud.field_count;
  gpcl_footprint needed = {0};
  for (size_t i = 0; i < fields; i++)
    gpcl_need_bytes(&needed, job->fields[i].offset, gpcl_field_bytes(&job->fields[i]));
  /* Only a voxel grid computes with doubles. */
  GPCL_TRY((job->format.header.leaf != 0 ? gpcl_stage : gpcl_stage_bits)(encoder->call, &job->input,
                                                                         needed, source));
  for (size_t i = 0; i < fields; i++)
    encoder->offsets[i] = gpcl_staged_element(source, &job->fields[i]).offset;
  encoder->points = source->points;
  return GPCL_OK;
}

static gpcl_status downsample(gpcl_gpc_encoder *encoder, const gpcl_encode_job *job,
                              gpcl_source *source) {
  gpcl_call *call = encoder->call;
  gpcl_points *points = &encoder->points;
  if (job->voxel.policy != GPCL_POLICY_CENTROID)
    return gpcl_mark_voxel_points(call, source, &job->voxel, &points->markers);
  uint8_t *centroids;
  GPCL_TRY(gpcl_take(call->engine, GPCL_POOL_COPIES, points->count * job->input.cloud.stride,
                     &centroids));
  *points = (gpcl_points){.data = centroids, .layout = job->input.layout};
  for (size_t i = 0; i < job->input.cloud.field_count; i++)
    encoder->offsets[i] = (uint32_t)job->fields[i].offset;
  return gpcl_find_centroids(call, source, &job->voxel, centroids, &points->count);
}

static uint32_t choose_block_size(size_t points) {
  enum { BLOCKS_WANTED = 512, MULTIPLE = 64 };
  const uint32_t size =
      (uint32_t)GPCL_DIVIDE_UP(points, (size_t)BLOCKS_WANTED * MULTIPLE) * MULTIPLE;
  return GPCL_MIN(GPCL_MAX(size, GPCL_GPC_SMALLEST_BLOCK), GPCL_GPC_LARGEST_BLOCK);
}

/* Plans the streams for the header's count of points, and sends the tables. */
static gpcl_status plan_streams(gpcl_gpc_encoder *encoder, gpcl_gpc_plan *plan, uint64_t *tokens) {
  gpcl_call *call = encoder->call;
  gpcl_gpc_format *format = &encoder->format;
  format->block_size = choose_block_size(format->header.points);
  format->ancestry = format->header.points >= FEWEST_FOR_ANCESTRY;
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
  uint64_t tokens, *sorted_cells;
  GPCL_TRY(plan_streams(encoder, plan, &tokens));
  GPCL_TRY(GPCL_SCRATCH(engine, plan->blocks.points, &sorted_cells));
  GPCL_TRY(GPCL_SCRATCH(engine, tokens, &streams->tokens));
  GPCL_TRY(GPCL_SCRATCH(engine, streams->count, &streams->ranges));
  GPCL_TRY(GPCL_LAUNCH(engine, gather, gpcl_exactly(plan->blocks.points),
                       .from = (const uint8_t *)encoder->cells, .entries = encoder->order,
                       .to = (uint8_t *)sorted_cells, .size = sizeof *sorted_cells));
  const gpcl_extent items = gpcl_stream_items(engine, streams, &plan->blocks.spacing);
  return GPCL_LAUNCH(engine, gpc_model_stream, items, .tables = encoder->tables,
                     .sorted_cells = sorted_cells, .order = encoder->order,
                     .points = encoder->points.data, .rests = (const uint8_t *)encoder->rests,
                     .tokens = streams->tokens, .ranges = streams->ranges,
                     .space = encoder->format.space, .blocks = plan->blocks,
                     .stride = encoder->points.layout.stride);
}

static gpcl_status code_points(gpcl_gpc_encoder *encoder, gpcl_gpc_coded *coded) {
  gpcl_engine *engine = encoder->call->engine;
  GPCL_TRY(gpcl_gpc_survey(encoder));
  if (encoder->kept == 0)
    return GPCL_OK;
  GPCL_TRY(find_cells(encoder));
  GPCL_TRY(gpcl_gpc_sort(encoder));
  if (encoder->format.header.merged)
    GPCL_TRY(gpcl_gpc_merge(encoder));
  GPCL_TRY(make_tokens(encoder, &coded->plan));
  const uint64_t *levels;
  GPCL_TRY(gpcl_code_streams(engine, &coded->plan.streams, &levels, &coded->sizes));
  coded->tables = levels;
  return GPCL_OK;
}

/* Sets the header's sizes, and gives each stream's offset in the frame. `*head` gets the size of
 * the header and the index. */
static gpcl_status lay_out_streams(gpcl_gpc_encoder *encoder, const gpcl_gpc_coded *coded,
                                   size_t *head, const uint32_t **offsets) {
  gpcl_call *call = encoder->call;
  gpcl_gpc_format *format = &encoder->format;
  const uint32_t streams = coded->plan.streams.count;
  uint32_t *starts;
  GPCL_TRY(gpcl_take(call->engine, GPCL_POOL_STAGING, streams * sizeof *starts, &starts));
  format->header_bytes = gpcl_gpc_write_header(format, NULL);
  size_t end = *head =
      format->header_bytes +
      gpcl_gpc_write_index(format, &coded->plan, coded->tables, coded->sizes, NULL);
  for (uint32_t stream = 0; stream < streams; stream++) {
    starts[stream] = (uint32_t)end;
    end += coded->sizes[stream];
  }
  format->header.bytes = end + GPCL_GPC_CHECKSUM_BYTES;
  if (format->header.bytes > GPCL_GPC_MOST_BYTES)
    return GPCL_FAIL(call->error, GPCL_ERROR_LIMIT,
                     "the frame would have %zu bytes, past the limit of %zu; split the cloud",
                     format->header.bytes, GPCL_GPC_MOST_BYTES);
  return gpcl_bring_to_engine(call, starts, streams * sizeof *starts, GPCL_MEMORY_HOST, offsets);
}

static gpcl_status deliver_frame(gpcl_gpc_encoder *encoder, const gpcl_gpc_coded *coded,
                                 gpcl_array *frame) {
  gpcl_call *call = encoder->call;
  gpcl_gpc_format *format = &encoder->format;
  const uint32_t *offsets;
  size_t head_bytes;
  uint8_t *head, *bytes = NULL;
  GPCL_TRY(lay_out_streams(encoder, coded, &head_bytes, &offsets));
  GPCL_TRY(gpcl_take(call->engine, GPCL_POOL_STAGING, head_bytes, &head));
  gpcl_gpc_write_header(format, head);
  gpcl_gpc_write_index(format, &coded->plan, coded->tables, coded->sizes,
                       head + format->header_bytes);
  GPCL_TRY(
      gpcl_add_exact_result(call, frame, "the frame", 1, (uint32_t)format->header.bytes, &bytes));
  GPCL_TRY(gpcl_transfer(call->engine, GPCL_TO_ENGINE, bytes, head, head_bytes));
  GPCL_TRY(gpcl_join_streams(call->engine, &coded->plan.streams, offsets, bytes));
  GPCL_TRY(gpcl_deliver(call));
  uint8_t *body = (uint8_t *)frame->data + format->header_bytes;
  const size_t size = frame->count - format->header_bytes - GPCL_GPC_CHECKSUM_BYTES;
  gpcl_store_word(body + size, gpcl_checksum(body, size, call->engine->portable));
  return GPCL_OK;
}

static gpcl_encode_report make_report(const gpcl_frame_header *header, size_t given,
                                      size_t finite) {
  gpcl_encode_report report = {.points = header->points,
                               .non_finite = given - finite,
                               .merged = finite - header->points,
                               .step = header->step,
                               .geometry_bytes = header->bytes};
  for (size_t field = 0; field < header->field_count; field++)
    report.geometry_bytes -= header->field_bytes[field];
  return report;
}

gpcl_status gpcl_run_encode(gpcl_call *call, const void *argument) {
  const gpcl_encode_job *job = argument;
  const bool has_leaf = job->format.header.leaf != 0;
  gpcl_gpc_encoder encoder = {.call = call, .format = job->format};
  gpcl_gpc_coded coded = {0};
  gpcl_source source;
  uint32_t finite = 0;
  GPCL_TRY(upload(&encoder, job, &source));
  if (has_leaf) {
    GPCL_TRY(gpcl_gpc_count_kept(call, &source.points, &finite));
    GPCL_TRY(downsample(&encoder, job, &source));
  }
  GPCL_TRY((gpcl_is_sequence(&job->format.header) ? gpcl_gpc_code_sequence : code_points)(&encoder,
                                                                                          &coded));
  GPCL_TRY(deliver_frame(&encoder, &coded, job->frame));
  if (job->report)
    *job->report =
        make_report(&encoder.format.header, job->input.count, has_leaf ? finite : encoder.kept);
  return GPCL_OK;
}
