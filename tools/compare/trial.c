/* PCL runs a chain one step at a time, each on gpcl's result of the steps before it. So each
 * comparison is of one filter on one input, and a difference cannot spread to later steps. */
#include "trial.h"

#include "command/console.h"
#include "io/report.h"
#include "io/view.h"
#include "picture.h"
#include "shapes.h"
#include "verify/compare.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* More would hide the cloud. */
enum { MOST_MARKS = 500 };

typedef struct trial {
  const trial_settings *settings;
  verdict *file;
  fitted_plan fitted;
  gpcl_cloud before; /* the input of the step at hand */
  gpcl_cloud after;  /* gpcl's output of it */
  void *owned[2];    /* the points of those two */
  shapes shapes;
  bool skipped;
} trial;

static bool samples_uniformly(const gpcl_voxel_options *voxel) {
  return voxel->policy == GPCL_POLICY_UNIFORM || voxel->policy == GPCL_POLICY_UNIFORM_1_12;
}

static const char *check_pcl_has_grid(const gpcl_voxel_options *voxel) {
  const double *leaf = voxel->grid.leaf;
  if (voxel->grid.anchor != GPCL_ANCHOR_ZERO)
    return "PCL's grid has no --origin";
  if (voxel->policy == GPCL_POLICY_FIRST || voxel->policy == GPCL_POLICY_NEAREST)
    return "PCL has only the policies centroid and uniform";
  if (samples_uniformly(voxel) && (leaf[0] != leaf[1] || leaf[0] != leaf[2] || voxel->limits.field))
    return "pcl::UniformSampling has one leaf size and no limits";
  return NULL;
}

static const char *check_pcl_has_draws(const gpcl_plane_options *plane) {
  enum { PCLS_SEED = 12345 };
  return plane->seed == 0 || plane->seed == PCLS_SEED ? NULL : "PCL has no --seed";
}

const char *check_pcl_can_run(const filter_plan *plan) {
  const char *complaint = NULL;
  for (size_t i = 0; i < plan->step_count && !complaint; i++) {
    const gpcl_task *task = &plan->steps[i].reader.task;
    if (is_task_of(task, "voxel_grid"))
      complaint = check_pcl_has_grid(task->options);
    if (is_task_of(task, "segment_plane"))
      complaint = check_pcl_has_draws(task->options);
  }
  return complaint;
}

static gpcl_verify_call describe_step(const trial *work, size_t number) {
  return (gpcl_verify_call){.task = work->fitted.tasks[number],
                            .input.points = work->before,
                            .is_blob = work->settings->node.is_message,
                            .negative = work->settings->node.extracts_others,
                            .ours.cloud.points = work->after};
}

/* `output` holds until the context's next call. */
static bool run_gpcl(trial *work, size_t step_count, gpcl_cloud *output) {
  const trial_settings *settings = work->settings;
  gpcl_io_report *report = &work->file->report;
  if (is_shape_plan(&settings->plan))
    return run_shape_plan(settings->context, &settings->plan, &work->fitted, &work->shapes, output,
                          report);
  gpcl_array points;
  IO_TRY(
      is_extraction(&settings->plan)
          ? run_extraction(settings->context, &settings->node, &work->fitted.cloud, &points, report)
          : run_steps(settings->context, &work->fitted, step_count, &points, report));
  *output = gpcl_result_cloud(&work->fitted.cloud, &points);
  return true;
}

/* The last output becomes the input, and the output is that of the first `step_count` steps. */
static bool advance(trial *work, size_t step_count) {
  verdict *file = work->file;
  bool is_whole = step_count == work->settings->plan.step_count;
  gpcl_cloud output = {0};
  file->our_seconds = INFINITY;
  for (int i = 0; i < (is_whole ? work->settings->repeats : 1); i++) {
    double start = now();
    IO_TRY(run_gpcl(work, step_count, &output));
    file->our_seconds = fmin(file->our_seconds, now() - start);
  }
  file->backend = gpcl_last_backend(work->settings->context);
  file->our_count = io_point_count(&output);
  free(work->owned[0]);
  work->owned[0] = work->owned[1];
  char *copy = work->owned[1] = malloc(file->our_count * output.stride + 1);
  if (!copy)
    return IO_FAIL(&file->report, "out of memory");
  for (size_t i = 0; i < file->our_count; i++)
    memcpy(copy + i * output.stride, io_point(&output, i), output.stride);
  work->before = work->after;
  work->after.data = copy;
  work->after.count = file->our_count;
  work->after.indices = NULL;
  work->after.index_count = 0;
  return true;
}

static void list_lone_fields(verdict *file, const gpcl_cloud *ours, const gpcl_cloud *theirs) {
  if (file->lone_fields[0])
    return; /* an earlier step has listed them */
  for (size_t i = 0; i < ours->field_count; i++) {
    const gpcl_field *field = &ours->fields[i];
    size_t used = strlen(file->lone_fields);
    if (!io_is_padding(field) && field->merge != GPCL_MERGE_NORMAL &&
        !find_counterpart(theirs, field))
      snprintf(file->lone_fields + used, sizeof file->lone_fields - used, "%s%s", used ? " " : "",
               field->name);
  }
}

static bool judge(verdict *file, const gpcl_verify_call *call) {
  file->their_count = call->theirs.cloud.points.count;
  list_lone_fields(file, &call->ours.cloud.points, &call->theirs.cloud.points);
  return compare_results(call, &file->found) || IO_FAIL(&file->report, "out of memory");
}

/* Either uniform policy stands for pcl::UniformSampling, whose rule changed in PCL 1.13, as the
 * plane's draws did. Points on a line have a normal since 1.14.1. */
static void follow_pcl_version(const gpcl_task *task, int pcl_version) {
  enum { PCL_1_13 = 101300, PCL_1_14_1 = 101401 };
  gpcl_voxel_options *voxel = (gpcl_voxel_options *)task->options; /* the fitted plan's own copy */
  if (is_task_of(task, "voxel_grid") && samples_uniformly(voxel))
    voxel->policy = pcl_version < PCL_1_13 ? GPCL_POLICY_UNIFORM_1_12 : GPCL_POLICY_UNIFORM;
  if (is_task_of(task, "estimate_normals"))
    ((gpcl_normal_options *)task->options)->any_normal_for_lines = pcl_version >= PCL_1_14_1;
  if (is_task_of(task, "segment_plane"))
    ((gpcl_plane_options *)task->options)->draws_as_pcl_1_12 = pcl_version < PCL_1_13;
}

/* Completes the call, and tells whether its rule can judge it. */
static bool prepare_call(trial *work, gpcl_verify_call *call, bool *can_judge) {
  verdict *file = work->file;
  if (!describe_shapes(&work->settings->plan, &work->shapes, call, &file->found))
    return IO_FAIL(&file->report, "out of memory");
  known_difference reason = screen_call(call);
  if (reason == KNOWN_NONE && call->surface) { /* a file's may have other fields than the input */
    gpcl_verify_call on_surface = *call;
    on_surface.input.points = *call->surface;
    reason = screen_call(&on_surface);
  }
  note_known(&file->found, reason);
  *can_judge = reason == KNOWN_NONE;
  work->skipped |= !*can_judge;
  return true;
}

static bool compare_with_pcl(trial *work) {
  const trial_settings *settings = work->settings;
  verdict *file = work->file;
  for (size_t step = 0; step < settings->plan.step_count; step++) {
    follow_pcl_version(&work->fitted.tasks[step], settings->pcl->version);
    IO_TRY(advance(work, step + 1));
    gpcl_verify_call call = describe_step(work, step);
    call.pcl_version = settings->pcl->version;
    const double *transform = is_task_of(&call.task, "transform") ? call.task.options : NULL;
    for (size_t i = 0; transform && i < file->found.mark_count; i++)
      file->found.marks[i].where = transformed(transform, file->found.marks[i].where);
    bool can_judge;
    IO_TRY(prepare_call(work, &call, &can_judge));
    if (can_judge)
      IO_TRY(settings->pcl->run(&call, settings->repeats, &file->report) && judge(file, &call));
    file->their_seconds += call.theirs.seconds;
  }
  if (work->skipped)
    file->their_seconds = 0;
  return true;
}

static bool is_ignored(const trial_settings *settings, const gpcl_field *field) {
  for (size_t i = 0; i < settings->ignored_count; i++)
    if (strcasecmp(field->name, settings->ignored[i]) == 0)
      return true;
  return false;
}

static bool judge_saved_normals(trial *work, const gpcl_cloud *saved) {
  verdict *file = work->file;
  gpcl_verify_call call = describe_step(work, 0);
  bool can_judge;
  IO_TRY(describe_saved_normals(saved, &work->shapes, &call, &file->report));
  IO_TRY(prepare_call(work, &call, &can_judge));
  file->their_count = saved->count;
  return !can_judge || compare_results(&call, &file->found) ||
         IO_FAIL(&file->report, "out of memory");
}

static bool judge_saved(trial *work, const gpcl_cloud_file *saved) {
  size_t last = work->settings->plan.step_count - 1;
  IO_TRY((last == 0 || advance(work, last)) && advance(work, last + 1));
  work->file->saved_as_text = saved->encoding == GPCL_ENCODING_ASCII;
  if (is_plan_of(&work->settings->plan, "estimate_normals"))
    return judge_saved_normals(work, &saved->cloud);
  gpcl_field *fields = calloc(saved->cloud.field_count, sizeof *fields);
  if (!fields)
    return IO_FAIL(&work->file->report, "out of memory");
  for (size_t i = 0; i < saved->cloud.field_count; i++) {
    fields[i] = saved->cloud.fields[i];
    if (is_ignored(work->settings, &fields[i]))
      fields[i].name = "_";
  }
  gpcl_verify_call call = describe_step(work, last);
  call.theirs.cloud.points = saved->cloud;
  call.theirs.cloud.points.fields = fields;
  /* A file does not say which plane was drawn, so its points must be the same, with no band. */
  if (is_task_of(&call.task, "segment_plane"))
    call.task = (gpcl_task){0};
  bool done = judge(work->file, &call);
  free(fields);
  return done;
}

static bool read_cloud(const trial_settings *settings, const char *path, gpcl_cloud_file *cloud,
                       gpcl_io_report *report) {
  const gpcl_read_options options = for_library(settings->reading);
  return gpcl_read_cloud_with(path, &options, cloud, report) && show_report(true, report);
}

static bool compare_with_saved(trial *work, const char *path) {
  gpcl_cloud_file saved;
  IO_TRY(read_cloud(work->settings, path, &saved, &work->file->report));
  bool done = judge_saved(work, &saved);
  gpcl_free_cloud(&saved);
  return done;
}

static bool draw(trial *work) {
  const bool moves = count_transforms(&work->settings->plan) > 0;
  verdict *file = work->file;
  gpcl_cloud whole = work->fitted.cloud;
  whole.indices = NULL;
  file->pictures = draw_pictures(&whole, &work->after, moves, &file->found);
  return file->pictures || IO_FAIL(&file->report, "out of memory");
}

static bool compare_cloud(trial *work, const gpcl_cloud_file *input, const char *saved) {
  work->file->input_count = input->cloud.count;
  IO_TRY(fit_plan(&work->settings->plan, input, &work->fitted, &work->file->report));
  IO_TRY(fit_node_call(&work->settings->node, &work->settings->plan, &work->fitted,
                       &work->file->report));
  work->after = work->fitted.cloud;
  IO_TRY(work->settings->pcl ? compare_with_pcl(work) : compare_with_saved(work, saved));
  return !work->settings->draws || draw(work);
}

void run_trial(const trial_settings *settings, const char *saved, verdict *file) {
  fault_mark marks[MOST_MARKS];
  file->found = (findings){.marks = marks, .mark_capacity = MOST_MARKS};
  trial work = {.settings = settings, .file = file};
  gpcl_cloud_file input;
  bool done = read_cloud(settings, file->path, &input, &file->report) &&
              compare_cloud(&work, &input, saved);
  file->result = !done                        ? OUTCOME_ERROR
                 : has_mismatch(&file->found) ? OUTCOME_DIFFERENT
                 : work.skipped               ? OUTCOME_NOT_COMPARED
                 : file->found.known          ? OUTCOME_KNOWN
                                              : OUTCOME_SAME;
  if (!done)
    file->our_seconds = 0;
  file->found.marks = NULL;
  file->found.mark_capacity = file->found.mark_count = 0;
  free(work.owned[0]);
  free(work.owned[1]);
  free_shapes(&work.shapes);
  free_fitted_plan(&work.fitted);
  gpcl_free_cloud(&input);
}
