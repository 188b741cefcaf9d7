#include "shapes.h"

#include <stdlib.h>

void free_shapes(shapes *found) {
  free(found->list);
  free(found->saved_normals);
}

bool is_shape_plan(const filter_plan *plan) {
  return is_plan_of(plan, "find_clusters") || is_plan_of(plan, "estimate_normals");
}

bool run_shape_plan(gpcl_context *context, const filter_plan *plan, const fitted_plan *fitted,
                    shapes *found, gpcl_cloud *output, gpcl_io_report *report) {
  const void *options = fitted->tasks[0].options;
  found->clustered = found->sizes = found->normals = (gpcl_array){0};
  *output = fitted->cloud;
  gpcl_status status;
  if (is_plan_of(plan, "find_clusters")) {
    status =
        gpcl_find_clusters(context, &fitted->cloud, options,
                           &(gpcl_clusters){.indices = &found->clustered, .sizes = &found->sizes});
    output->indices = found->clustered.data;
    output->count = output->index_count = found->clustered.count;
  } else {
    status = gpcl_estimate_normals(context, &fitted->cloud, surface_of(plan), options,
                                   &(gpcl_normals){.normals = &found->normals});
  }
  return status == GPCL_OK || IO_FAIL(report, "%s", gpcl_last_error(context));
}

static int32_t index_in_cloud(const gpcl_cloud *input, size_t number) {
  return input->indices ? input->indices[number] : (int32_t)number;
}

static bool make_list(shapes *found, const gpcl_cloud *input) {
  free(found->list);
  found->list = calloc(point_count(input) + 1, sizeof *found->list);
  return found->list != NULL;
}

/* PCL's search aborts on a point that is not finite, so PCL gets only the others. */
static bool describe_clusters(shapes *found, gpcl_verify_call *call) {
  gpcl_cloud *input = &call->input.points;
  IO_TRY(make_list(found, input));
  const position_fields xyz = find_position(input);
  size_t count = 0;
  for (size_t i = 0; i < point_count(input); i++)
    if (is_finite_position(position_at(input, &xyz, i)))
      found->list[count++] = index_in_cloud(input, i);
  input->indices = found->list;
  input->index_count = count;
  call->ours.indices = (gpcl_verify_list){found->clustered.data, found->clustered.count};
  call->our_shapes.cluster_sizes = (gpcl_verify_list){found->sizes.data, found->sizes.count};
  return true;
}

/* The inliers are read off the points that were kept, so that those are what is checked, even in
 * a chain that has no indices. Equal points have one fate, so it is enough to match their bytes. */
static bool describe_plane(shapes *found, gpcl_verify_call *call, findings *faults) {
  const gpcl_plane_options *options = call->task.options;
  const gpcl_cloud *input = &call->input.points, *kept = &call->ours.cloud.points;
  IO_TRY(make_list(found, input));
  const position_fields xyz = find_position(input);
  size_t matched = 0, inliers = 0;
  for (size_t i = 0; i < point_count(input); i++) {
    if (!is_finite_position(position_at(input, &xyz, i)))
      continue;
    const bool is_kept =
        matched < kept->count &&
        memcmp(point_bytes(input, i), point_bytes(kept, matched), input->stride) == 0;
    matched += is_kept;
    if (is_kept != options->negative)
      found->list[inliers++] = index_in_cloud(input, i);
  }
  if (matched < kept->count)
    note_mismatch(faults, "kept point %zu is not the next of the input's finite points", matched);
  call->ours.indices = (gpcl_verify_list){found->list, inliers};
  found->plane = *options->plane;
  for (int i = 0; i < 3 && found->plane.found; i++)
    found->plane.sample[i] = index_in_cloud(input, found->plane.sample[i]);
  call->our_shapes.plane = &found->plane;
  return true;
}

bool describe_shapes(const filter_plan *plan, shapes *found, gpcl_verify_call *call,
                     findings *faults) {
  if (is_task_of(&call->task, "find_clusters"))
    return describe_clusters(found, call);
  if (is_task_of(&call->task, "segment_plane"))
    return describe_plane(found, call, faults);
  call->surface = surface_of(plan);
  call->our_shapes.normals = found->normals.data;
  call->our_shapes.normal_count = found->normals.count;
  return true;
}

bool describe_saved_normals(const gpcl_cloud *saved, shapes *found, gpcl_verify_call *call,
                            gpcl_io_report *report) {
  found->saved_normals = calloc(saved->count + 1, IO_NORMAL_FIELDS * sizeof(float));
  if (!found->saved_normals)
    return IO_FAIL(report, "out of memory");
  for (size_t column = 0; column < IO_NORMAL_FIELDS; column++) {
    const gpcl_field *field = find_field(saved, io_normal_field_names[column]);
    if (!field)
      return IO_FAIL(report, "the saved output has no field '%s'", io_normal_field_names[column]);
    for (size_t i = 0; i < saved->count; i++)
      found->saved_normals[i * IO_NORMAL_FIELDS + column] =
          (float)value_at(saved, i, field->offset, field->type);
  }
  call->their_shapes.normals = found->saved_normals;
  call->their_shapes.normal_count = saved->count;
  return true;
}
