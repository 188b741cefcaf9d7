/* The decoder. The host has read the header, and here reads the index and checks the checksum. The
 * engine expands the frequency tables, decodes every stream with one thread, and converts the cells
 * to positions. encode.c describes the method. */
#include "codec/decode.h"

#include "codec/best/levels.h"
#include "codec/decode_kernels.h"
#include "context/bring.h"
#include "context/deliver.h"
#include "entropy/checksum.h"

static gpcl_status check_body(gpcl_call *call, const gpcl_decode_job *job) {
  const uint8_t *body = job->frame + job->format.header_bytes;
  const size_t size = job->format.header.bytes - job->format.header_bytes - GPCL_GPC_CHECKSUM_BYTES;
  if (gpcl_checksum(body, size, call->engine->portable) != gpcl_load_word(body + size))
    return GPCL_GPC_DAMAGED(call->error, "its points do not match their checksum");
  return GPCL_OK;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): kernels write through it. */
static gpcl_status decode_points(gpcl_call *call, const gpcl_decode_job *job, uint8_t *points) {
  gpcl_engine *engine = call->engine;
  const gpcl_gpc_space *space = &job->format.space;
  gpcl_gpc_plan plan;
  (void)gpcl_gpc_make_plan(&job->format, &plan); /* reading the header has checked it */
  const uint32_t count = plan.blocks.points;
  const uint8_t *frame;
  uint64_t *cells, *rests;
  uint32_t *cdf;
  gpcl_decoder_input input;
  GPCL_TRY(gpcl_gpc_upload_input(call, job, &plan, &input));
  GPCL_TRY(gpcl_expand_tables(engine, &plan.streams, input.levels, &cdf));
  GPCL_TRY(
      gpcl_bring_to_engine(call, job->frame, job->format.header.bytes, GPCL_MEMORY_HOST, &frame));
  GPCL_TRY(GPCL_SCRATCH(engine, count, &cells));
  GPCL_TRY(GPCL_SCRATCH(engine, (size_t)count * space->rests, &rests));
  if (job->has_gaps)
    GPCL_TRY(GPCL_LAUNCH(engine, gpc_blank_point, gpcl_exactly(count), .blank = input.blank,
                         .points = points, .stride = job->layout.stride));
  const gpcl_gpc_coded_tree tree = {frame, input.offsets, cdf, input.first_bad};
  if (gpcl_gpc_has_context_tree(&job->format))
    GPCL_TRY(gpcl_gpc_get_levels(call, &job->format, &tree, cells));
  const gpcl_extent items = gpcl_stream_items(engine, &plan.streams, &plan.blocks.spacing);
  GPCL_TRY(GPCL_LAUNCH(engine, gpc_decode_stream, items, .tables = input.tables, .frame = frame,
                       .offsets = input.offsets, .cdf = cdf, .cells = cells,
                       .rests = (uint8_t *)rests, .points = points, .first_bad = input.first_bad,
                       .space = *space, .blocks = plan.blocks, .stride = job->layout.stride));
  return GPCL_LAUNCH(engine, gpc_write_position, gpcl_exactly(count), .tables = input.tables,
                     .cells = cells, .rests = rests, .first_bad = input.first_bad, .points = points,
                     .decoded = call->summary.data, .space = *space, .layout = job->layout,
                     .count = count);
}

gpcl_status gpcl_run_decode(gpcl_call *call, const void *argument) {
  const gpcl_decode_job *job = argument;
  const uint32_t count = (uint32_t)job->format.header.points;
  /* After a bad stream the count is 0, so nothing is delivered over a frame that is decoded in
   * place. */
  uint32_t *decoded;
  GPCL_TRY(GPCL_ADD_SUMMARY(call, &decoded));
  const gpcl_extent extent = gpcl_up_to(count, count > 0 ? decoded : NULL);
  uint8_t *points;
  GPCL_TRY(gpcl_add_result(call, job->points, "points", job->layout.stride, extent, &points));
  if (count > 0)
    GPCL_TRY((gpcl_is_sequence(&job->format.header) ? gpcl_gpc_decode_sequence
                                                    : decode_points)(call, job, points));
  /* The kernels are safe on any bytes, so the host can check them while a GPU works. */
  GPCL_TRY(check_body(call, job));
  GPCL_TRY(gpcl_deliver(call));
  if (job->points->count != count)
    return GPCL_GPC_DAMAGED(call->error, "a block does not hold the points that it should");
  return GPCL_OK;
}
