#include "voxel/centroid.h"

#include "grid/grid.h"
#include "voxel/cpu/votes.h"
#include "voxel/vote.h"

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

/* Lists the values to average. The list and the blank point are uploaded as one block, which the
 * engine keeps from scan to scan. */
static gpcl_status plan_merge(gpcl_call *call, const gpcl_source *source, const void *blank,
                              gpcl_cell_job *job) {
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
  gpcl_value *next = list_position(source, job->lattice, values);
  for (size_t i = 0; i < cloud->field_count; i++)
    next = list_field(source, &cloud->fields[i], next);
  if (blank)
    memcpy(next, blank, cloud->stride);
  else
    memset(next, 0, cloud->stride);

  const void *constants;
  GPCL_TRY(gpcl_constants(call->engine, values, bytes, &constants));
  job->host_values = values;
  job->plan.values = constants;
  job->plan.blank = (const uint8_t *)constants + values_bytes;
  job->plan.value_count = (uint32_t)count;
  job->plan.stride = (uint32_t)cloud->stride;
  return GPCL_OK;
}

static gpcl_status group_cells(gpcl_engine *engine, const gpcl_cell_job *job) {
  if (gpcl_runs_tuned(engine, GPCL_BACKEND_CPU))
    return gpcl_group_on_cpu(engine, job);
  if (gpcl_runs_tuned(engine, GPCL_BACKEND_CUDA))
    return gpcl_group_with_cuda(engine, job);
  if (gpcl_runs_tuned(engine, GPCL_BACKEND_OPENCL))
    return gpcl_group_with_opencl(engine, job);
  gpcl_grid_params grid;
  gpcl_pairs pairs;
  GPCL_TRY(gpcl_find_grid_params(engine, job->points, job->lattice, &grid));
  GPCL_TRY(gpcl_make_pairs(engine, job->points->count, &pairs));
  return gpcl_group_by_sorting(engine, job, &grid, pairs);
}

static bool has_labels(const gpcl_cloud *cloud) {
  for (size_t i = 0; i < cloud->field_count; i++)
    if (cloud->fields[i].merge == GPCL_MERGE_LABEL)
      return true;
  return false;
}

/* Normals and labels are not plain means, and get a pass of their own. */
static gpcl_status finish_fields(gpcl_call *call, const gpcl_source *source,
                                 const gpcl_cell_job *job) {
  const gpcl_cloud *cloud = &source->input.cloud;
  const gpcl_extent buckets = gpcl_up_to(source->points.count, job->bucket_count);
  const gpcl_field *end = cloud->fields + cloud->field_count;
  for (const gpcl_field *field = cloud->fields; field < end; field++)
    if (field->merge == GPCL_MERGE_NORMAL)
      GPCL_TRY(GPCL_LAUNCH(call->engine, normalise_field, buckets, .centroids = job->plan.centroids,
                           .stride = job->plan.stride, .offset = (uint32_t)field->offset));
  if (has_labels(cloud) && gpcl_runs_tuned(call->engine, GPCL_BACKEND_CPU) &&
      job->points->layout.stride >= GPCL_VOTE_WINDOW)
    return gpcl_vote_on_cpu(call->engine, source, job);
  for (const gpcl_field *field = cloud->fields; field < end; field++)
    if (field->merge == GPCL_MERGE_LABEL) {
      const gpcl_pool_mark mark = gpcl_mark_scratch(call->engine);
      GPCL_TRY(gpcl_vote(call->engine, source, field, job));
      gpcl_release_scratch(call->engine, mark);
    }
  return GPCL_OK;
}

gpcl_status gpcl_group_points(gpcl_call *call, const gpcl_source *source,
                              const gpcl_voxel_options *options, gpcl_cell_job job) {
  const gpcl_lattice lattice = gpcl_make_lattice(&options->grid, &source->points.layout);
  job.points = &source->points;
  job.lattice = &lattice;
  if (!job.plan.centroids)
    return group_cells(call->engine, &job);
  GPCL_TRY(plan_merge(call, source, options->blank, &job));
  if (!job.bucket_of_point && has_labels(&source->input.cloud))
    GPCL_TRY(GPCL_SCRATCH(call->engine, source->points.count, &job.bucket_of_point));
  GPCL_TRY(group_cells(call->engine, &job));
  return finish_fields(call, source, &job);
}
