/* The commands that keep every point, and give it more fields: clusters and normals. */
#include "console.h"
#include "io/view.h"
#include "new_fields.h"
#include "plan_command.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FOLDER_HELP                                                                                \
  "IN and OUT are cloud files, or both are folders. OUT cannot be a .bin or .pts file.\n"

typedef struct field_work field_work;

/* Fills in `added`, whose values hold until the context's next call. */
typedef bool field_maker(field_work *work, gpcl_context *context, const fitted_plan *fitted,
                         new_fields *added, gpcl_io_report *report);

struct field_work {
  plan_work common;
  field_maker *make_fields;
  const char *label_name; /* NULL without --field */
  size_t clusters;        /* in the file at hand */
  size_t with_values;     /* its points that are in a cluster, or have a normal */
  size_t all_clusters;    /* these three are sums over the files written */
  size_t all_with_values;
  size_t all_points;
  double seconds;
};

/* ---- Clusters ---- */

typedef struct sized_cluster {
  uint32_t size;
  uint32_t number;
} sized_cluster;

static int largest_first(const void *one, const void *other) {
  const sized_cluster *a = one, *b = other;
  if (a->size != b->size)
    return a->size > b->size ? -1 : 1;
  return (a->number > b->number) - (a->number < b->number);
}

/* PCL's labels are unsigned, so 0 stands for no cluster. */
static bool number_by_size(const gpcl_array *sizes, const gpcl_array *labels) {
  sized_cluster *sorted = calloc(sizes->count + 1, sizeof *sorted);
  if (!sorted)
    return false;
  uint32_t *of_cluster = sizes->data; /* first its size, and then its label */
  for (uint32_t i = 0; i < sizes->count; i++)
    sorted[i] = (sized_cluster){of_cluster[i], i};
  qsort(sorted, sizes->count, sizeof *sorted, largest_first);
  for (uint32_t i = 0; i < sizes->count; i++)
    of_cluster[sorted[i].number] = i + 1;
  free(sorted);
  int32_t *of_point = labels->data;
  for (size_t i = 0; i < labels->count; i++)
    of_point[i] = of_point[i] < 0 ? 0 : (int32_t)of_cluster[of_point[i]];
  return true;
}

static bool make_labels(field_work *work, gpcl_context *context, const fitted_plan *fitted,
                        new_fields *added, gpcl_io_report *report) {
  static const char *const usual_name = "label";
  if (!work->label_name && io_find_field(&fitted->cloud, usual_name))
    return IO_FAIL(report, "has a field 'label' already; name another with --field, or give "
                           "--field label to replace it");
  gpcl_array sizes = {0}, labels = {0};
  if (gpcl_find_clusters(context, &fitted->cloud, fitted->tasks[0].options,
                         &(gpcl_clusters){.sizes = &sizes, .labels = &labels}) != GPCL_OK)
    return IO_FAIL(report, "%s", gpcl_last_error(context));
  work->clusters = sizes.count;
  for (size_t i = 0; i < sizes.count; i++)
    work->with_values += ((const uint32_t *)sizes.data)[i];
  *added =
      (new_fields){work->label_name ? &work->label_name : &usual_name, 1, GPCL_UINT32, labels.data};
  return number_by_size(&sizes, &labels) || IO_FAIL(report, "out of memory");
}

static const char *set_label_name(void *target, const char *name) {
  ((field_work *)target)->label_name = name;
  if (!*name || strpbrk(name, " \t\r\n"))
    return "a field's name is one word";
  return !name[1] && strchr("xyzXYZ_", *name) ? "is the name of a coordinate or of padding" : NULL;
}

static void summarize_clusters(const void *target, const char *backends) {
  const field_work *work = target;
  fprintf(stderr, "%zu of %zu points in %zu cluster%s, found in %.2f ms%s\n", work->all_with_values,
          work->all_points, work->all_clusters, work->all_clusters == 1 ? "" : "s",
          work->seconds * 1e3, backends);
}

/* ---- Normals ---- */

static bool make_normals(field_work *work, gpcl_context *context, const fitted_plan *fitted,
                         new_fields *added, gpcl_io_report *report) {
  gpcl_array normals = {0};
  if (gpcl_estimate_normals(context, &fitted->cloud, surface_of(&work->common.plan),
                            fitted->tasks[0].options,
                            &(gpcl_normals){.normals = &normals}) != GPCL_OK)
    return IO_FAIL(report, "%s", gpcl_last_error(context));
  for (size_t i = 0; i < normals.count; i++)
    work->with_values += !isnan(((const float *)normals.data)[IO_NORMAL_FIELDS * i]);
  *added = (new_fields){io_normal_field_names, IO_NORMAL_FIELDS, GPCL_FLOAT32, normals.data};
  return true;
}

static void summarize_normals(const void *target, const char *backends) {
  const field_work *work = target;
  fprintf(stderr, "%zu of %zu points have a normal, estimated in %.2f ms%s\n",
          work->all_with_values, work->all_points, work->seconds * 1e3, backends);
}

/* ---- Both ---- */

static bool extend_cloud(field_work *work, gpcl_context *context, const char *path,
                         const gpcl_cloud_file *input, gpcl_cloud_file *output) {
  gpcl_io_report report;
  fitted_plan fitted;
  new_fields added;
  work->with_values = 0;
  const double start = now();
  bool done = fit_plan(&work->common.plan, input, &fitted, &report) &&
              work->make_fields(work, context, &fitted, &added, &report);
  work->seconds += now() - start;
  done = done && add_new_fields(input, &added, output, &report);
  free_fitted_plan(&fitted);
  return show_report_on(path, done, &report);
}

static bool extend_file(void *target, gpcl_context *context, const job *files) {
  field_work *work = target;
  gpcl_io_report report;
  gpcl_cloud_file input, output = {0};
  if (!read_job(&work->common.batch, files, &input))
    return false;
  const bool done =
      extend_cloud(work, context, files->input, &input, &output) &&
      show_report(gpcl_write_cloud(files->output, &output, work->common.batch.encoding, &report),
                  &report);
  if (done) {
    work->all_clusters += work->clusters;
    work->all_with_values += work->with_values;
    work->all_points += input.cloud.count;
  }
  gpcl_free_cloud(&output);
  gpcl_free_cloud(&input);
  return done;
}

/* `own_options` may be NULL. */
static exit_code run_field_command(const command *self, char **arguments, field_maker *make_fields,
                                   void (*summarize)(const void *, const char *),
                                   const option *own_options) {
  const batch_task task = {.adds_fields = true,
                           .repays_waking = has_many_bytes,
                           .run = extend_file,
                           .summarize = summarize};
  field_work work = {.make_fields = make_fields};
  return run_plan_command(self, arguments, own_options, &task, &work.common);
}

static exit_code run_clusters(const command *self, char **arguments) {
  static const option label_options[] = {
      {"--field", "NAME", "the field to write, in place of label", set_label_name}, {0}};
  return run_field_command(self, arguments, make_labels, summarize_clusters, label_options);
}

static exit_code run_normals(const command *self, char **arguments) {
  return run_field_command(self, arguments, make_normals, summarize_normals, NULL);
}

const command clusters_command = {
    .name = "clusters",
    .summary = "Labels each point with its cluster, as PCL's Euclidean cluster extraction",
    .usage = "IN OUT --tolerance D [OPTIONS]",
    .details = FOLDER_HELP
    "The new field, label, is 1 in the largest cluster, 2 in the next, and 0 in none.\n",
    .least_operands = 2,
    .most_operands = 2,
    .run = run_clusters};

const command normals_command = {
    .name = "normals",
    .summary = "Gives each point a normal and a curvature, as PCL's normal estimation",
    .usage = "IN OUT [--k K | --radius R] [OPTIONS]",
    .details = FOLDER_HELP "The new fields are normal_x, normal_y, normal_z and curvature.\n",
    .least_operands = 2,
    .most_operands = 2,
    .run = run_normals};
