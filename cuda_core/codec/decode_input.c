/* Reads the index, and uploads it along with the rest of what the decoder's kernels need. */
#include "codec/decode.h"
#include "codec/ordered/frame.h"
#include "context/bring.h"

static void *reserve(uintptr_t base, size_t *used, size_t bytes) {
  enum { ALIGNMENT = 16 }; /* what gpcl_copy_record() is fastest with */
  const uintptr_t address = base + *used;
  *used += GPCL_DIVIDE_UP(bytes, ALIGNMENT) * ALIGNMENT;
  return (void *)address;
}

static gpcl_decoder_input lay_out_input(const void *memory, const gpcl_gpc_plan *plan,
                                        size_t stride) {
  const uintptr_t base = (uintptr_t)memory;
  gpcl_decoder_input parts = {0};
  parts.tables = reserve(base, &parts.bytes, plan->table_bytes);
  parts.levels = reserve(base, &parts.bytes, plan->frequency_bytes);
  parts.first_bad = reserve(base, &parts.bytes, sizeof *parts.first_bad);
  parts.offsets = reserve(base, &parts.bytes, (plan->streams.count + 1) * sizeof *parts.offsets);
  parts.blank = reserve(base, &parts.bytes, stride);
  return parts;
}

gpcl_status gpcl_gpc_upload_input(gpcl_call *call, const gpcl_decode_job *job,
                                  const gpcl_gpc_plan *plan, gpcl_decoder_input *input) {
  const size_t stride = job->layout.stride, bytes = lay_out_input(NULL, plan, stride).bytes;
  void *memory;
  GPCL_TRY(gpcl_take(call->engine, GPCL_POOL_STAGING, bytes, &memory));
  const gpcl_decoder_input parts = lay_out_input(memory, plan, stride);
  GPCL_TRY(gpcl_gpc_read_index(call->error, &job->format, plan, job->frame, parts.levels,
                               parts.offsets));
  if (gpcl_is_sequence(&job->format.header))
    gpcl_ordered_list_channels(&job->format, plan, job->offsets, &job->layout, parts.tables);
  else
    gpcl_gpc_fill_tables(&job->format, plan, job->offsets, parts.tables);
  *parts.first_bad = GPCL_NONE;
  if (job->blank)
    memcpy(parts.blank, job->blank, stride);
  else
    memset(parts.blank, 0, stride);
  GPCL_TRY(gpcl_bring_to_engine(call, memory, bytes, GPCL_MEMORY_HOST, &memory));
  *input = lay_out_input(memory, plan, stride);
  return GPCL_OK;
}
