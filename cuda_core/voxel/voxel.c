/* The policies, `min_points`, and the optional outputs. */
#include "voxel/voxel.h"

#include "markers/markers.h"
#include "select/select.h"

typedef struct downsampling {
  gpcl_call *call;
  gpcl_source *source;
  const gpcl_voxel_options *options;
  const gpcl_outputs *outputs;
  uint32_t count; /* of points, which bounds the buckets */
  gpcl_extent voxels;
  /* Each is NULL unless an option or an output needs it. */
  uint32_t *bucket_of_point;
  uint32_t *counts;          /* of each bucket's points */
  uint8_t *full;             /* a marker on each bucket with enough points */
  uint32_t *winners;         /* the point that stands for each bucket */
  uint32_t *bucket_of_voxel; /* NULL if each bucket is the voxel of the same number */
} downsampling;

static bool drops_buckets(const gpcl_voxel_options *options) {
  return options->min_points > 1;
}

static bool keeps_input_order(const gpcl_voxel_options *options) {
  return options->policy == GPCL_POLICY_FIRST || options->policy == GPCL_POLICY_NEAREST;
}

void gpcl_voxel_needs(const gpcl_cloud *cloud, const gpcl_voxel_options *options,
                      const gpcl_outputs *outputs, gpcl_footprint *needed) {
  if (options->policy != GPCL_POLICY_CENTROID || !outputs->points)
    return;
  for (size_t i = 0; i < cloud->field_count; i++)
    if (cloud->fields[i].merge != GPCL_MERGE_NONE)
      gpcl_need_bytes(needed, cloud->fields[i].offset, gpcl_field_bytes(&cloud->fields[i]));
}

/* The kept places of `markers` become the voxels. */
static gpcl_status list_voxels(const downsampling *job, const uint8_t *markers, uint32_t *list) {
  gpcl_engine *engine = job->call->engine;
  gpcl_compaction compaction = {.markers = markers,
                                .entry_count = &job->call->tally->kept,
                                .count = job->count,
                                .mask = GPCL_KEPT};
  compaction.entries = list;
  return engine->table->compact(engine, &compaction);
}

static gpcl_status count_and_drop_buckets(downsampling *job) {
  gpcl_engine *engine = job->call->engine;
  const gpcl_extent all = gpcl_exactly(job->count);
  if (!drops_buckets(job->options) && !job->outputs->points_per_voxel)
    return GPCL_OK;
  GPCL_TRY(GPCL_FILLED_SCRATCH(engine, job->count, 0, &job->counts));
  GPCL_TRY(GPCL_LAUNCH(engine, count_point, all, .bucket_of_point = job->bucket_of_point,
                       .counts = job->counts));
  if (!drops_buckets(job->options))
    return GPCL_OK;
  GPCL_TRY(GPCL_SCRATCH(engine, job->count, &job->full));
  GPCL_TRY(GPCL_LAUNCH(engine, mark_full_bucket, all, .counts = job->counts, .markers = job->full,
                       .min_points = job->options->min_points));
  if (keeps_input_order(job->options))
    return GPCL_OK;
  GPCL_TRY(GPCL_SCRATCH(engine, job->count, &job->bucket_of_voxel));
  return list_voxels(job, job->full, job->bucket_of_voxel);
}

static gpcl_status emit_centroids(downsampling *job) {
  gpcl_call *call = job->call;
  const uint32_t stride = job->source->input.layout.stride;
  uint8_t *points = NULL;
  if (job->outputs->points)
    GPCL_TRY(gpcl_add_result(call, job->outputs->points, "points", stride, job->voxels, &points));
  uint8_t *centroids = points;
  if (points && drops_buckets(job->options))
    GPCL_TRY(gpcl_take(call->engine, GPCL_POOL_COPIES, (size_t)job->count * stride, &centroids));
  call->has_all_results = !job->bucket_of_point;
  GPCL_TRY(gpcl_merge_cells(call, job->source, job->options, centroids, job->bucket_of_point));
  GPCL_TRY(count_and_drop_buckets(job));
  if (centroids == points)
    return GPCL_OK;
  return GPCL_LAUNCH(call->engine, gather, job->voxels, .from = centroids,
                     .entries = job->bucket_of_voxel, .to = points, .size = stride);
}

/* Leaves in their buckets only the points nearest the centre, comparing a word at a time. */
static gpcl_status keep_nearest(const downsampling *job, const uint32_t **contenders) {
  gpcl_engine *engine = job->call->engine;
  const gpcl_points *points = &job->source->points;
  uint32_t *scores, *nearest;
  GPCL_TRY(GPCL_SCRATCH(engine, job->count, &scores));
  GPCL_TRY(GPCL_SCRATCH(engine, job->count, &nearest));
  for (int shift = gpcl_has_doubles(&points->layout) ? 32 : 0; shift >= 0; shift -= 32) {
    GPCL_TRY(GPCL_LAUNCH(engine, score_distance, gpcl_exactly(job->count), .points = points->data,
                         .contenders = *contenders, .lattice = &job->call->tally->frame.lattice,
                         .scores = scores, .layout = points->layout,
                         .padded = job->options->policy == GPCL_POLICY_UNIFORM,
                         .shift = (uint32_t)shift));
    GPCL_TRY(gpcl_keep_best(engine, *contenders, scores, job->count, job->winners, nearest));
    *contenders = nearest;
  }
  return GPCL_OK;
}

static gpcl_status find_winners(downsampling *job) {
  const uint32_t *contenders = job->bucket_of_point;
  GPCL_TRY(GPCL_SCRATCH(job->call->engine, job->count, &job->winners));
  if (job->options->policy == GPCL_POLICY_NEAREST || job->options->policy == GPCL_POLICY_UNIFORM)
    GPCL_TRY(keep_nearest(job, &contenders));
  return gpcl_find_best(job->call->engine, contenders, NULL, job->count, job->winners);
}

gpcl_status gpcl_mark_voxel_points(gpcl_call *call, gpcl_source *source,
                                   const gpcl_voxel_options *options, uint8_t **markers) {
  const uint32_t count = source->points.count;
  downsampling job = {.call = call, .source = source, .options = options, .count = count};
  GPCL_TRY(GPCL_SCRATCH(call->engine, count, &job.bucket_of_point));
  GPCL_TRY(GPCL_SCRATCH(call->engine, count, markers));
  GPCL_TRY(gpcl_merge_cells(call, source, options, NULL, job.bucket_of_point));
  GPCL_TRY(find_winners(&job));
  return GPCL_LAUNCH(call->engine, mark_winner, gpcl_exactly(count),
                     .bucket_of_point = job.bucket_of_point, .winners = job.winners,
                     .markers = *markers);
}

static bool describes_voxels(const gpcl_outputs *outputs) {
  return outputs->points_per_voxel || outputs->voxel_cells || outputs->voxel_of_point;
}

static gpcl_status list_in_input_order(downsampling *job, uint32_t *entries) {
  gpcl_engine *engine = job->call->engine;
  uint8_t *markers;
  GPCL_TRY(GPCL_SCRATCH(engine, job->count, &markers));
  GPCL_TRY(GPCL_LAUNCH(engine, mark_winner, gpcl_exactly(job->count),
                       .bucket_of_point = job->bucket_of_point, .winners = job->winners,
                       .bucket_markers = job->full, .markers = markers));
  GPCL_TRY(list_voxels(job, markers, entries));
  if (!describes_voxels(job->outputs))
    return GPCL_OK;
  GPCL_TRY(GPCL_SCRATCH(engine, job->count, &job->bucket_of_voxel));
  return GPCL_LAUNCH(engine, look_up, job->voxels, .table = job->bucket_of_point, .keys = entries,
                     .values = job->bucket_of_voxel);
}

static gpcl_status emit_real_points(downsampling *job) {
  gpcl_call *call = job->call;
  uint32_t *entries;
  GPCL_TRY(gpcl_merge_cells(call, job->source, job->options, NULL, job->bucket_of_point));
  GPCL_TRY(count_and_drop_buckets(job));
  GPCL_TRY(find_winners(job));
  GPCL_TRY(gpcl_add_selection(call, job->outputs, job->voxels, &entries));
  if (keeps_input_order(job->options))
    GPCL_TRY(list_in_input_order(job, entries));
  else
    GPCL_TRY(GPCL_LAUNCH(call->engine, look_up, job->voxels, .table = job->winners,
                         .keys = job->bucket_of_voxel, .values = entries));
  return gpcl_emit_selection(call, job->source, entries, job->voxels, job->outputs);
}

static gpcl_status emit_points_per_voxel(const downsampling *job) {
  uint32_t *counts;
  GPCL_TRY(gpcl_add_result(job->call, job->outputs->points_per_voxel, "points_per_voxel",
                           sizeof *counts, job->voxels, &counts));
  return GPCL_LAUNCH(job->call->engine, look_up, job->voxels, .table = job->counts,
                     .keys = job->bucket_of_voxel, .values = counts);
}

static gpcl_status emit_voxel_cells(downsampling *job) {
  int64_t *cells;
  if (!job->winners)
    GPCL_TRY(find_winners(job));
  GPCL_TRY(gpcl_add_result(job->call, job->outputs->voxel_cells, "voxel_cells", 3 * sizeof *cells,
                           job->voxels, &cells));
  return GPCL_LAUNCH(job->call->engine, write_cell, job->voxels, .points = job->source->points.data,
                     .members = job->winners, .bucket_of_voxel = job->bucket_of_voxel,
                     .lattice = &job->call->tally->frame.lattice, .cells = cells,
                     .layout = job->source->points.layout);
}

static gpcl_status emit_voxel_of_point(const downsampling *job) {
  gpcl_engine *engine = job->call->engine;
  const gpcl_extent all = gpcl_exactly(job->count);
  uint32_t *voxel_of_bucket = NULL, *voxel_of_point;
  if (job->bucket_of_voxel) {
    GPCL_TRY(GPCL_FILLED_SCRATCH(engine, job->count, 0xFF, &voxel_of_bucket));
    GPCL_TRY(GPCL_LAUNCH(engine, number_voxel, job->voxels, .bucket_of_voxel = job->bucket_of_voxel,
                         .voxel_of_bucket = voxel_of_bucket));
  }
  GPCL_TRY(gpcl_add_result(job->call, job->outputs->voxel_of_point, "voxel_of_point",
                           sizeof *voxel_of_point, all, &voxel_of_point));
  return GPCL_LAUNCH(engine, look_up, all, .table = voxel_of_bucket, .keys = job->bucket_of_point,
                     .values = voxel_of_point);
}

gpcl_status gpcl_deliver_voxels(gpcl_call *call, gpcl_source *source,
                                const gpcl_voxel_options *options, const gpcl_outputs *outputs) {
  const uint32_t count = source->points.count;
  const bool merges = options->policy == GPCL_POLICY_CENTROID;
  const bool renumbers = drops_buckets(options) || keeps_input_order(options);
  downsampling job = {.call = call,
                      .source = source,
                      .options = options,
                      .outputs = outputs,
                      .count = count,
                      .voxels = {count, renumbers ? &call->tally->kept : &call->tally->buckets}};
  if (gpcl_limited_field(&source->input.cloud, &options->limits))
    GPCL_TRY(gpcl_apply_limits(call->engine, source, &options->limits));
  if (!merges || drops_buckets(options) || describes_voxels(outputs))
    GPCL_TRY(GPCL_SCRATCH(call->engine, count, &job.bucket_of_point));

  GPCL_TRY(merges ? emit_centroids(&job) : emit_real_points(&job));
  if (outputs->points_per_voxel)
    GPCL_TRY(emit_points_per_voxel(&job));
  if (outputs->voxel_cells)
    GPCL_TRY(emit_voxel_cells(&job));
  if (outputs->voxel_of_point)
    GPCL_TRY(emit_voxel_of_point(&job));

  const gpcl_tally *tally = NULL;
  GPCL_TRY(gpcl_deliver(call, job.voxels, &tally));
  if (outputs->grid)
    *outputs->grid = gpcl_describe_frame(&tally->frame, &source->points.layout, &options->grid);
  return GPCL_OK;
}
