/* Centroids: which values are averaged, and the route that averages them. */
#include "voxel/merge_cpu.h"
#include "voxel/voxel.h"

static bool is_position(const gpcl_input *input, const gpcl_field *field) {
  for (int axis = 0; axis < 3; axis++)
    if (field->offset == input->layout.offset[axis] &&
        gpcl_field_bytes(field) == input->layout.size[axis])
      return true;
  return false;
}

static size_t count_values(const gpcl_input *input, const gpcl_field *field) {
  if (field->merge == GPCL_MERGE_NONE || field->merge == GPCL_MERGE_LABEL ||
      is_position(input, field))
    return 0;
  return field->merge == GPCL_MERGE_COLOR ? gpcl_field_bytes(field) : gpcl_field_count(field);
}

static gpcl_value *list_position(const gpcl_source *source, const gpcl_lattice *lattice,
                                 gpcl_value *value) {
  const gpcl_layout *layout = &source->points.layout;
  for (uint32_t axis = 0; axis < 3; axis++) {
    const bool by_cell = layout->size[axis] == 4 && !lattice->origin_at_minimum &&
                         gpcl_as_float(lattice->origin[axis]) == 0 &&
                         gpcl_as_float(lattice->leaf[axis]) <= GPCL_LARGEST_LEAF_SCALED_BY_CELL;
    *value++ = (gpcl_value){{layout->offset[axis], (uint16_t)layout->size[axis], GPCL_REAL},
                            source->input.layout.offset[axis],
                            by_cell ? axis : GPCL_SCALE_BY_LARGEST};
  }
  return value;
}

static gpcl_value *list_field(const gpcl_source *source, const gpcl_field *field,
                              gpcl_value *value) {
  const uint32_t count = (uint32_t)count_values(&source->input, field);
  if (count == 0)
    return value;
  gpcl_element element = gpcl_staged_element(source, field);
  if (field->merge == GPCL_MERGE_COLOR)
    element = (gpcl_element){element.offset, 1, GPCL_UNSIGNED};
  for (uint32_t i = 0; i < count; i++) {
    *value++ =
        (gpcl_value){{element.offset + i * element.size, element.size, element.kind},
                     (uint32_t)field->offset + i * element.size,
                     element.kind == GPCL_REAL ? GPCL_SCALE_BY_LARGEST : GPCL_SCALE_NOT_NEEDED};
  }
  return value;
}

/* The values and the blank point travel as one block, which the engine keeps from scan to scan. */
static gpcl_status plan_merge(gpcl_call *call, const gpcl_source *source, const void *blank,
                              gpcl_ranking *ranking) {
  const gpcl_cloud *cloud = &source->input.cloud;
  size_t count = 3;
  for (size_t i = 0; i < cloud->field_count; i++)
    count += count_values(&source->input, &cloud->fields[i]);
  if (count > GPCL_MAX_STRIDE)
    return GPCL_FAIL(call->error, GPCL_ERROR_LIMIT,
                     "the fields overlap to %zu averaged values; the limit is %zu", count,
                     GPCL_MAX_STRIDE);
  const size_t values_bytes = count * sizeof(gpcl_value), bytes = values_bytes + cloud->stride;
  gpcl_value *values;
  GPCL_TRY(gpcl_take(call->host, GPCL_POOL_SCRATCH, bytes, &values));
  gpcl_value *next = list_position(source, ranking->lattice, values);
  for (size_t i = 0; i < cloud->field_count; i++)
    next = list_field(source, &cloud->fields[i], next);
  if (blank)
    memcpy(next, blank, cloud->stride);
  else
    memset(next, 0, cloud->stride);

  const void *constants;
  GPCL_TRY(gpcl_constants(call->engine, values, bytes, &constants));
  ranking->host_values = values;
  ranking->plan.values = constants;
  ranking->plan.blank = (const uint8_t *)constants + values_bytes;
  ranking->plan.value_count = (uint32_t)count;
  ranking->plan.stride = (uint32_t)cloud->stride;
  return GPCL_OK;
}

static gpcl_status rank_by_sorting(gpcl_call *call, const gpcl_ranking *ranking,
                                   const gpcl_frame *frame, gpcl_pairs pairs) {
  const gpcl_points *points = ranking->points;
  gpcl_bucket_table table;
  GPCL_TRY(gpcl_sort_into_buckets(call, points, frame, pairs, &table));
  if (ranking->bucket_of_point)
    GPCL_TRY(gpcl_name_buckets(call, &table, ranking->bucket_of_point));
  if (!ranking->plan.centroids)
    return GPCL_OK;
  return GPCL_LAUNCH(call->engine, merge_bucket, table.buckets, .points = points->data,
                     .order = table.order, .begin = table.begin,
                     .bucket_count = table.buckets.actual, .placed = &call->tally->placed,
                     .plan = ranking->plan, .lattice = *ranking->lattice, .layout = points->layout);
}

static gpcl_status rank_portably(gpcl_call *call, const gpcl_ranking *ranking) {
  gpcl_frame frame;
  GPCL_TRY(gpcl_find_frame(call->engine, ranking->points, ranking->lattice, &frame));
  gpcl_pairs pairs;
  GPCL_TRY(gpcl_make_pairs(call->engine, ranking->points->count, &pairs));
  return rank_by_sorting(call, ranking, &frame, pairs);
}

/* The grid decides the route. Both take the same room, so that a stray point in one scan of many
 * allocates nothing. */
static gpcl_status rank_on_host(gpcl_call *call, const gpcl_ranking *ranking) {
  gpcl_cpu_merging merging;
  GPCL_TRY(gpcl_begin_cpu_merging(call->engine, ranking, &merging));
  GPCL_TRY(gpcl_find_frame(call->engine, ranking->points, ranking->lattice, ranking->frame));
  if (gpcl_suits_patches(ranking->points, ranking->frame))
    return gpcl_rank_by_patches(&merging, ranking);
  return rank_by_sorting(call, ranking, ranking->frame, gpcl_pairs_in_room_of(&merging.patches));
}

static gpcl_status finish_fields(gpcl_call *call, const gpcl_source *source,
                                 const gpcl_ranking *ranking) {
  const gpcl_cloud *cloud = &source->input.cloud;
  const gpcl_extent buckets = {source->points.count, ranking->bucket_count};
  for (size_t i = 0; i < cloud->field_count; i++) {
    const gpcl_field *field = &cloud->fields[i];
    if (field->merge == GPCL_MERGE_NORMAL)
      GPCL_TRY(GPCL_LAUNCH(call->engine, normalise_field, buckets,
                           .centroids = ranking->plan.centroids, .stride = ranking->plan.stride,
                           .offset = (uint32_t)field->offset));
    if (field->merge == GPCL_MERGE_LABEL)
      GPCL_TRY(gpcl_vote(call, source, field, ranking->bucket_of_point, ranking->plan.centroids));
  }
  return GPCL_OK;
}

static bool has_labels(const gpcl_cloud *cloud) {
  for (size_t i = 0; i < cloud->field_count; i++)
    if (cloud->fields[i].merge == GPCL_MERGE_LABEL)
      return true;
  return false;
}

/* NOLINTBEGIN(readability-non-const-parameter): kernels write through both. */
gpcl_status gpcl_merge_cells(gpcl_call *call, const gpcl_source *source,
                             const gpcl_voxel_options *options, uint8_t *centroids,
                             uint32_t *bucket_of_point) {
  /* NOLINTEND(readability-non-const-parameter) */
  gpcl_engine *engine = call->engine;
  const gpcl_lattice lattice = gpcl_make_lattice(&options->grid, &source->points.layout);
  gpcl_ranking ranking = {.points = &source->points,
                          .lattice = &lattice,
                          .plan.centroids = centroids,
                          .bucket_of_point = bucket_of_point,
                          .bucket_count = &call->tally->buckets,
                          .frame = &call->tally->frame};
  if (call->has_all_results)
    GPCL_TRY(gpcl_mirror_tally(call, &ranking));
  if (centroids)
    GPCL_TRY(plan_merge(call, source, options->blank, &ranking));
  if (centroids && !bucket_of_point && has_labels(&source->input.cloud))
    GPCL_TRY(GPCL_SCRATCH(engine, source->points.count, &ranking.bucket_of_point));
  if (engine->table->rank_cells && !engine->portable)
    GPCL_TRY(engine->table->rank_cells(engine, &ranking));
  else if (gpcl_runs_on_host(engine) && !engine->portable)
    GPCL_TRY(rank_on_host(call, &ranking));
  else
    GPCL_TRY(rank_portably(call, &ranking));
  return centroids ? finish_fields(call, source, &ranking) : GPCL_OK;
}
