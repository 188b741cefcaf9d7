#include "codec/decode.h"

#include "codec/decode_kernels.h"
#include "context/bring.h"
#include "context/deliver.h"
#include "entropy/checksum.h"

/* All that the kernels read, laid out to travel in one copy. */
typedef struct parcel {
  gpcl_gpc_tables *tables;
  uint64_t *levels;
  uint32_t *first_bad;
  uint32_t *offsets;
  uint8_t *blank;
  size_t bytes;
} parcel;

static void *set_aside(uintptr_t base, size_t *used, size_t bytes) {
  enum { ALIGNMENT = 16 }; /* what gpcl_copy_record() is fastest with */
  const uintptr_t address = base + *used;
  *used += GPCL_DIVIDE_UP(bytes, ALIGNMENT) * ALIGNMENT;
  return (void *)address;
}

static parcel lay_out_parcel(const void *memory, const gpcl_gpc_plan *plan, size_t stride) {
  const uintptr_t base = (uintptr_t)memory;
  parcel parts = {0};
  parts.tables = set_aside(base, &parts.bytes, plan->table_bytes);
  parts.levels = set_aside(base, &parts.bytes, plan->streams.contexts * sizeof *parts.levels);
  parts.first_bad = set_aside(base, &parts.bytes, sizeof *parts.first_bad);
  parts.offsets = set_aside(base, &parts.bytes, (plan->streams.count + 1) * sizeof *parts.offsets);
  parts.blank = set_aside(base, &parts.bytes, stride);
  return parts;
}

static gpcl_status send_parcel(gpcl_call *call, const gpcl_decode_job *job,
                               const gpcl_gpc_plan *plan, parcel *sent) {
  const size_t stride = job->layout.stride, bytes = lay_out_parcel(NULL, plan, stride).bytes;
  void *memory;
  GPCL_TRY(gpcl_take(call->engine, GPCL_POOL_STAGING, bytes, &memory));
  const parcel parts = lay_out_parcel(memory, plan, stride);
  GPCL_TRY(gpcl_gpc_read_index(call->error, &job->format, plan, job->frame, parts.levels,
                               parts.offsets));
  gpcl_gpc_fill_tables(&job->format, plan, job->offsets, parts.tables);
  *parts.first_bad = GPCL_NONE;
  if (job->blank)
    memcpy(parts.blank, job->blank, stride);
  else
    memset(parts.blank, 0, stride);
  GPCL_TRY(gpcl_bring_to_engine(call, memory, bytes, GPCL_MEMORY_HOST, &memory));
  *sent = lay_out_parcel(memory, plan, stride);
  return GPCL_OK;
}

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
  uint32_t *entries;
  parcel sent;
  GPCL_TRY(send_parcel(call, job, &plan, &sent));
  GPCL_TRY(gpcl_spread_tables(engine, &plan.streams, sent.levels, &entries));
  GPCL_TRY(
      gpcl_bring_to_engine(call, job->frame, job->format.header.bytes, GPCL_MEMORY_HOST, &frame));
  GPCL_TRY(GPCL_SCRATCH(engine, count, &cells));
  GPCL_TRY(GPCL_SCRATCH(engine, (size_t)count * space->rests, &rests));
  if (job->has_gaps)
    GPCL_TRY(GPCL_LAUNCH(engine, gpc_blank_point, gpcl_exactly(count), .blank = sent.blank,
                         .points = points, .stride = job->layout.stride));
  const gpcl_extent items = gpcl_deal_streams(engine, &plan.streams, &plan.blocks.spacing);
  GPCL_TRY(GPCL_LAUNCH(engine, gpc_decode_stream, items, .tables = sent.tables, .frame = frame,
                       .offsets = sent.offsets, .entries = entries, .cells = cells,
                       .rests = (uint8_t *)rests, .points = points, .first_bad = sent.first_bad,
                       .space = *space, .blocks = plan.blocks, .stride = job->layout.stride));
  return GPCL_LAUNCH(engine, gpc_place_point, gpcl_exactly(count), .tables = sent.tables,
                     .cells = cells, .rests = rests, .first_bad = sent.first_bad, .points = points,
                     .placed = call->summary.data, .space = *space, .layout = job->layout,
                     .count = count);
}

gpcl_status gpcl_run_decode(gpcl_call *call, const void *argument) {
  const gpcl_decode_job *job = argument;
  const uint32_t count = (uint32_t)job->format.header.points;
  /* A bad stream leaves no points to deliver, so nothing is written over the input. */
  uint32_t *decoded;
  GPCL_TRY(GPCL_ADD_SUMMARY(call, &decoded));
  const gpcl_extent extent = gpcl_up_to(count, count > 0 ? decoded : NULL);
  uint8_t *points;
  GPCL_TRY(gpcl_add_result(call, job->points, "points", job->layout.stride, extent, &points));
  if (count > 0)
    GPCL_TRY(decode_points(call, job, points));
  /* The kernels are safe on any bytes, so the host can check them while a GPU works. */
  GPCL_TRY(check_body(call, job));
  GPCL_TRY(gpcl_deliver(call));
  if (job->points->count != count)
    return GPCL_GPC_DAMAGED(call->error, "a block does not hold the points that it should");
  return GPCL_OK;
}
