#include "batch/batch.h"

#include "batch/kernels.h"
#include "context/bring.h"
#include "context/deliver.h"

static gpcl_status check_sizes(gpcl_error *error, const gpcl_batch *batch, const int32_t *sizes,
                               const char *name) {
  size_t total = 0;
  for (size_t cloud = 0; cloud < batch->clouds; cloud++) {
    if (sizes[cloud] < 0)
      return GPCL_FAIL(error, GPCL_ERROR_ARGUMENT, "cloud %zu of the %s has the negative size %d",
                       cloud, name, sizes[cloud]);
    total += (size_t)sizes[cloud];
  }
  if (total != batch->count)
    return GPCL_FAIL(error, GPCL_ERROR_ARGUMENT,
                     "the sizes of the %s add up to %zu, but there are %zu rows", name, total,
                     batch->count);
  return GPCL_OK;
}

static gpcl_status find_starts(gpcl_call *call, const gpcl_batch_input *input, bool may_wait,
                               gpcl_batch_source *source) {
  const int32_t *sizes[GPCL_SIDES] = {0};
  bool unchecked = false;
  for (int side = 0; side < GPCL_SIDES; side++) {
    const gpcl_batch *batch = &input->sides[side];
    const size_t bytes = batch->clouds * sizeof(int32_t);
    if (!batch->sizes)
      continue;
    if (may_wait || gpcl_is_host_memory(batch->memory)) {
      GPCL_TRY(
          gpcl_bring_to_host(call, batch->sizes, bytes, batch->memory, &source->host_sizes[side]));
      GPCL_TRY(check_sizes(call->error, batch, source->host_sizes[side], input->names[side]));
    } else {
      unchecked = true;
    }
    GPCL_TRY(gpcl_bring_to_engine(call, batch->sizes, bytes, batch->memory, &sizes[side]));
  }
  uint32_t *starts, *bad_sizes;
  GPCL_TRY(GPCL_SCRATCH(call->engine, GPCL_SIDES * (source->shape.clouds + 1), &starts));
  GPCL_TRY(GPCL_SCRATCH(call->engine, GPCL_SIDES, &bad_sizes));
  source->starts = starts;
  source->bad_sizes = unchecked ? bad_sizes : NULL;
  return GPCL_LAUNCH(call->engine, batch_find_starts, gpcl_exactly(GPCL_SIDES),
                     .point_sizes = sizes[GPCL_POINT_SIDE], .centre_sizes = sizes[GPCL_CENTRE_SIDE],
                     .starts = starts, .bad_sizes = bad_sizes, .shape = source->shape);
}

static gpcl_status stage(gpcl_call *call, const gpcl_batch_input *input, bool may_wait,
                         gpcl_batch_source *source) {
  const uint32_t clouds = (uint32_t)input->sides[GPCL_POINT_SIDE].clouds;
  *source = (gpcl_batch_source){.shape.clouds = clouds};
  bool stacked = false;
  for (int side = 0; side < GPCL_SIDES; side++) {
    const gpcl_batch *batch = &input->sides[side];
    source->shape.rows[side] = (uint32_t)batch->count;
    source->shape.rows_per_cloud[side] = (uint32_t)batch->count / GPCL_MAX(clouds, 1u);
    source->shape.width[side] = (uint32_t)batch->width;
    stacked |= batch->sizes != NULL;
    if (batch->data)
      GPCL_TRY(gpcl_bring_to_engine(call, batch->data, batch->count * batch->width * sizeof(float),
                                    batch->memory, &source->data[side]));
  }
  return stacked ? find_starts(call, input, may_wait, source) : GPCL_OK;
}

gpcl_status gpcl_stage_batch(gpcl_call *call, const gpcl_batch_input *input,
                             gpcl_batch_source *source) {
  return stage(call, input, false, source);
}

gpcl_status gpcl_stage_checked_batch(gpcl_call *call, const gpcl_batch_input *input,
                                     gpcl_batch_source *source) {
  return stage(call, input, true, source);
}

gpcl_status gpcl_deliver_batch(gpcl_call *call, const gpcl_batch_source *source, uint32_t poison) {
  for (size_t i = 0; source->bad_sizes && i < call->result_count; i++)
    GPCL_TRY(GPCL_LAUNCH(call->engine, batch_poison, gpcl_exactly(GPCL_BATCH_POISON_ITEMS),
                         .bad_sizes = source->bad_sizes, .words = call->results[i].data,
                         .count = call->results[i].extent.most, .poison = poison));
  return gpcl_deliver(call);
}

size_t gpcl_batch_workspace(size_t clouds) {
  /* The pool pads each array that a call takes, for alignment. */
  const size_t most_arrays = 32, most_padding = 512;
  return GPCL_SIDES * clouds * sizeof(uint32_t) + most_arrays * most_padding;
}

size_t gpcl_batch_sort_workspace(size_t count) {
  /* Covers the radix sort's histograms on a GPU. */
  const size_t digit_counts = (size_t)512 << 10;
  return 4 * count * sizeof(uint32_t) + digit_counts;
}
