/* Grouping, as in PointNet++: copies the features of each centre's neighbours into a dense array.
 * Interpolation gives their weighted sum instead.
 *
 * The gradient is a scatter-add, which with float atomics would round differently on each run. So
 * the slots are sorted by the point that they refer to, and each point adds up its own terms in a
 * fixed order. */
#include "grouping/grouping.h"

#include "batch/kernels.h"
#include "context/bring.h"
#include "context/deliver.h"
#include "grouping/interpolation_kernels.h"
#include "primitives/sort.h"

/* For indices in host memory, once the sizes have been checked. */
static gpcl_status check_indices(gpcl_error *error, const gpcl_batch_source *source,
                                 const gpcl_batch *indices) {
  const uint32_t *slots = indices->data;
  for (size_t cloud = 0, begin = 0; cloud < indices->clouds; cloud++) {
    const size_t points = gpcl_size_of_cloud(source, GPCL_POINT_SIDE, (uint32_t)cloud);
    const size_t end =
        begin + gpcl_size_of_cloud(source, GPCL_CENTRE_SIDE, (uint32_t)cloud) * indices->width;
    for (size_t slot = begin; points > 0 && slot < end; slot++)
      if (slots[slot] >= points)
        return GPCL_FAIL(
            error, GPCL_ERROR_ARGUMENT,
            "index %d (centre %zu, slot %zu) is out of range: cloud %zu has %zu points",
            (int32_t)slots[slot], slot / indices->width, slot % indices->width, cloud, points);
    begin = end;
  }
  return GPCL_OK;
}

static gpcl_status stage(gpcl_call *call, const gpcl_grouping_job *job, gpcl_batch_source *source,
                         gpcl_grouping_layout *layout) {
  GPCL_TRY(gpcl_stage_batch(call, &job->input, source));
  *layout = (gpcl_grouping_layout){source->shape, job->layout == GPCL_POINTS_FIRST};
  const gpcl_batch *indices = &job->input.sides[GPCL_CENTRE_SIDE];
  if (!gpcl_is_host_memory(indices->memory) || source->bad_sizes)
    return GPCL_OK;
  return check_indices(call->error, source, indices);
}

/* One item for each band of channels of each of `count` slots, windows or points. */
static gpcl_extent in_bands(const gpcl_grouping_layout *layout, uint32_t count) {
  return gpcl_exactly(count *
                      GPCL_DIVIDE_UP(layout->shape.width[GPCL_POINT_SIDE], GPCL_GROUPING_BAND));
}

gpcl_status gpcl_run_grouping(gpcl_call *call, const void *argument) {
  const gpcl_grouping_job *job = argument;
  gpcl_batch_source source;
  gpcl_grouping_layout layout;
  GPCL_TRY(stage(call, job, &source, &layout));
  const uint32_t slots = gpcl_grouping_slots(&layout);
  uint32_t *groups;
  GPCL_TRY(gpcl_add_exact_words(call, job->result, "groups",
                                slots * layout.shape.width[GPCL_POINT_SIDE], &groups));
  GPCL_TRY(GPCL_LAUNCH(call->engine, grouping_copy, in_bands(&layout, slots),
                       .features = source.data[GPCL_POINT_SIDE],
                       .indices = source.data[GPCL_CENTRE_SIDE], .starts = source.starts,
                       .groups = groups, .layout = layout));
  return gpcl_deliver_batch(call, &source, GPCL_FLOAT_NAN);
}

static gpcl_status stage_weights(gpcl_call *call, const gpcl_grouping_job *job,
                                 const float **weights) {
  const gpcl_batch *indices = &job->input.sides[GPCL_CENTRE_SIDE];
  return gpcl_bring_to_engine(call, job->weights, indices->count * indices->width * sizeof(float),
                              indices->memory, weights);
}

gpcl_status gpcl_run_interpolation(gpcl_call *call, const void *argument) {
  const gpcl_grouping_job *job = argument;
  gpcl_batch_source source;
  gpcl_grouping_interpolate_args args = {0};
  GPCL_TRY(stage(call, job, &source, &args.layout));
  GPCL_TRY(stage_weights(call, job, &args.weights));
  args.features = source.data[GPCL_POINT_SIDE];
  args.indices = source.data[GPCL_CENTRE_SIDE];
  const uint32_t centres = source.shape.rows[GPCL_CENTRE_SIDE];
  GPCL_TRY(gpcl_add_exact_words(call, job->result, "interpolated",
                                centres * source.shape.width[GPCL_POINT_SIDE], &args.interpolated));
  GPCL_TRY(gpcl_launch(call->engine, &gpcl_grouping_interpolate_kernel,
                       in_bands(&args.layout, centres), &args));
  return gpcl_deliver(call);
}

/* A stable sort lists each point's slots in order, so its sum needs no atomics. */
static gpcl_status list_slots_by_point(gpcl_engine *engine, const gpcl_batch_source *source,
                                       gpcl_grouping_sum_args *sums) {
  const uint32_t points = source->shape.rows[GPCL_POINT_SIDE];
  const uint32_t slots = gpcl_grouping_slots(&sums->layout);
  gpcl_pairs pairs;
  gpcl_batch_range *ranges;
  GPCL_TRY(gpcl_make_pairs(engine, slots, &pairs));
  GPCL_TRY(GPCL_SCRATCH(engine, points + 1, &ranges));
  GPCL_TRY(GPCL_LAUNCH(engine, grouping_key, gpcl_exactly(GPCL_MAX(slots, points)),
                       .indices = source->data[GPCL_CENTRE_SIDE], .starts = source->starts,
                       .keys = pairs.keys, .elements = pairs.values, .ranges = ranges,
                       .layout = sums->layout, .is_weighted = sums->weights != NULL));
  GPCL_TRY(gpcl_sort_pairs(engine, &pairs, gpcl_bit_length(points)));
  sums->keys = pairs.keys;
  sums->elements = pairs.values;
  sums->ranges = ranges;
  return GPCL_LAUNCH(engine, batch_gather, gpcl_exactly(slots), .keys = pairs.keys,
                     .ranges = ranges, .count = slots);
}

static gpcl_status add_up(gpcl_engine *engine, const gpcl_batch_source *source,
                          gpcl_grouping_sum_args *sums) {
  const gpcl_grouping_layout *layout = &sums->layout;
  const uint32_t windows = gpcl_grouping_windows(layout);
  GPCL_TRY(list_slots_by_point(engine, source, sums));
  GPCL_TRY(GPCL_SCRATCH(engine, windows * layout->shape.width[GPCL_POINT_SIDE], &sums->of_windows));
  GPCL_TRY(gpcl_launch(engine,
                       sums->weights ? &gpcl_grouping_sum_weighted_run_kernel
                                     : &gpcl_grouping_sum_run_kernel,
                       in_bands(layout, windows), sums));
  return gpcl_launch(engine,
                     sums->weights ? &gpcl_grouping_sum_weighted_point_kernel
                                   : &gpcl_grouping_sum_point_kernel,
                     in_bands(layout, layout->shape.rows[GPCL_POINT_SIDE]), sums);
}

gpcl_status gpcl_run_grouping_gradient(gpcl_call *call, const void *argument) {
  const gpcl_grouping_job *job = argument;
  const gpcl_batch *features = &job->input.sides[GPCL_POINT_SIDE];
  const uint32_t elements = (uint32_t)(features->count * features->width);
  gpcl_batch_source source;
  gpcl_grouping_sum_args sums = {0};
  GPCL_TRY(stage(call, job, &source, &sums.layout));
  if (job->weights)
    GPCL_TRY(stage_weights(call, job, &sums.weights));
  const size_t terms =
      job->weights ? source.shape.rows[GPCL_CENTRE_SIDE] : gpcl_grouping_slots(&sums.layout);
  GPCL_TRY(gpcl_bring_to_engine(call, job->of_groups, terms * features->width * sizeof(float),
                                features->memory, &sums.of_groups));
  GPCL_TRY(gpcl_add_exact_words(call, job->result, "of_features", elements, &sums.of_features));
  if (elements > 0)
    GPCL_TRY(add_up(call->engine, &source, &sums));
  return gpcl_deliver_batch(call, &source, GPCL_FLOAT_NAN);
}

size_t gpcl_group_features_workspace(size_t clouds) {
  return gpcl_batch_workspace(clouds);
}

size_t gpcl_group_gradient_workspace(size_t clouds, size_t points, size_t slots, size_t channels) {
  return gpcl_batch_workspace(clouds) + gpcl_batch_sort_workspace(slots) +
         points * sizeof(gpcl_batch_range) +
         GPCL_DIVIDE_UP(slots, GPCL_GROUPING_RUN) * channels * sizeof(float);
}
