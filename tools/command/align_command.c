/* gpcl align: the pose that moves one cloud onto another, and how far to trust it. */
#include "console.h"
#include "context_options.h"
#include "freedom.h"
#include "io/destination.h"
#include "io/merge_choices.h"
#include "io/view.h"
#include "jobs.h"
#include "new_fields.h"
#include "reading.h"
#include "task_options.h"
#include "transform_loss.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { POSE_SIZE = 12 };

static const char *const position_names[] = {"x", "y", "z"};

typedef struct align_input {
  const char *path;
  gpcl_cloud_file file;
  gpcl_cloud cloud; /* what is aligned: the file's points, or their voxels */
  void *voxels;
} align_input;

typedef struct align_run {
  task_reader aligning, thinning;
  gpcl_read_options reading;
  const char *out;
  bool quiet;
  gpcl_context *context;
  align_input source, target;
  gpcl_alignment found;
} align_run;

/* ---- The command line ---- */

static const char *set_voxel(void *target, const char *size) {
  return read_task_option(&((align_run *)target)->thinning, "--leaf", size);
}

static const char *set_out(void *target, const char *path) {
  ((align_run *)target)->out = path;
  return gpcl_cloud_format(path) ? NULL : "must end in " GPCL_CLOUD_ENDINGS;
}

static const char *set_quiet(void *target, const char *unused) {
  (void)unused;
  ((align_run *)target)->quiet = true;
  return NULL;
}

static const option align_options[] = {
    {"--voxel", "SIZE", "thin both clouds first, as 'gpcl voxel' does", set_voxel},
    {"--out", "FILE", "write every point of the source, moved by the pose", set_out},
    {"--quiet", NULL, "print only the pose, errors and warnings", set_quiet},
    {0}};

static const gpcl_align_options *options_of(const align_run *run) {
  return run->aligning.task.options;
}

/* The library ignores these, which would hide a forgotten --method. */
static const char *find_foreign_option(const align_run *run) {
  const gpcl_align_method method = options_of(run)->method;
  const task_reader *given = &run->aligning;
  if (method != GPCL_ALIGN_NDT &&
      (was_given(given, "--resolution") || was_given(given, "--step-size") ||
       was_given(given, "--outlier-ratio")))
    return "--resolution, --step-size and --outlier-ratio need --method ndt";
  if (method != GPCL_ALIGN_ICP && method != GPCL_ALIGN_POINT_TO_PLANE &&
      was_given(given, "--fitness-epsilon"))
    return "--fitness-epsilon needs --method icp or point-to-plane";
  return NULL;
}

/* The library, like PCL, would carry a scale or a mirroring into the pose. A guess that is not
 * finite passes here, and the library reports it. */
static bool distorts(const double *guess) {
  const double rounding = 0.02; /* of a rotation that is written with two decimals */
  double determinant = 0;
  for (size_t i = 0; i < 3; i++) {
    const double *a = guess + 4 * i, *b = guess + 4 * ((i + 1) % 3);
    const double square = a[0] * a[0] + a[1] * a[1] + a[2] * a[2];
    if (fabs(square - 1) > rounding || fabs(a[0] * b[0] + a[1] * b[1] + a[2] * b[2]) > rounding)
      return isfinite(square);
    determinant += guess[4 * ((i + 2) % 3) + 2] * (a[0] * b[1] - a[1] * b[0]);
  }
  return determinant < 0;
}

/* With PCL's default, NDT's longest step is small enough to end it, and so it takes only one. */
static void let_ndt_finish(task_reader *aligning) {
  const gpcl_align_options *options = aligning->task.options;
  if (options->method == GPCL_ALIGN_NDT && !was_given(aligning, "--transformation-epsilon"))
    read_task_option(aligning, "--transformation-epsilon", "1e-6");
}

static const char *find_misuse(align_run *run) {
  if (run->out &&
      (is_same_file(run->out, run->source.path) || is_same_file(run->out, run->target.path)))
    return "--out would replace one of the clouds; give it another name";
  if (options_of(run)->guess && distorts(options_of(run)->guess))
    return "the first three columns of --guess must be a rotation; give the matrix row by row";
  const char *complaint = gpcl_parser_get_task(run->aligning.parser, &run->aligning.task);
  return complaint ? complaint : find_foreign_option(run);
}

/* ---- The clouds ---- */

static bool thin(const align_run *run, align_input *input, gpcl_io_report *report) {
  const gpcl_cloud *all = &input->file.cloud;
  const io_merge_choices merges = {.normalize_normals =
                                       options_of(run)->method == GPCL_ALIGN_POINT_TO_PLANE &&
                                       input == &run->target && io_find_field(all, "normal_x")};
  gpcl_array voxels = {.data = input->voxels = calloc(all->count + 1, all->stride),
                       .capacity = all->count + 1};
  if (!voxels.data)
    return IO_FAIL(report, "out of memory");
  gpcl_cloud merged;
  const bool done = io_merge_fields(&merges, all, &merged, report) &&
                    (gpcl_voxel_grid(run->context, &merged, run->thinning.task.options,
                                     &(gpcl_outputs){.points = &voxels}) == GPCL_OK ||
                     IO_FAIL(report, "%s", gpcl_last_error(run->context)));
  free((void *)merged.fields);
  input->cloud = gpcl_result_cloud(all, &voxels);
  return done;
}

static bool has_positions(const gpcl_cloud *cloud, gpcl_io_report *report) {
  const gpcl_field *field;
  for (int axis = 0; axis < 3; axis++)
    IO_TRY(io_require_field(cloud, position_names[axis], &field, report));
  return true;
}

static bool load(const align_run *run, align_input *input) {
  const gpcl_read_options options = for_library(run->reading);
  if (!read_input(input->path, &options, NULL, &input->file))
    return false;
  input->cloud = input->file.cloud;
  gpcl_io_report report = {0};
  const bool done = has_positions(&input->cloud, &report) &&
                    (!was_given(&run->thinning, "--leaf") || thin(run, input, &report));
  return show_report_on(input->path, done, &report);
}

static void unload(align_input *input) {
  gpcl_free_cloud(&input->file);
  free(input->voxels);
}

/* Three doubles for each point, for the caller to free; NULL when out of memory. */
static void *positions_of(const gpcl_cloud *cloud) {
  double(*positions)[3] = calloc(cloud->count + 1, sizeof *positions);
  for (int axis = 0; axis < 3 && positions; axis++) {
    const gpcl_field *field = io_find_field(cloud, position_names[axis]);
    for (size_t i = 0; i < cloud->count; i++)
      positions[i][axis] = io_value_as_double(io_point(cloud, i) + field->offset, field->type);
  }
  return positions;
}

static bool has_doubles(const align_input *input) {
  return io_find_field(&input->cloud, "x")->type == GPCL_FLOAT64;
}

/* ---- The results ---- */

static bool write_moved(const align_run *run, const gpcl_cloud_file *source) {
  const gpcl_task task = {gpcl_find_operation("transform"), run->found.pose,
                          sizeof run->found.pose};
  gpcl_array points = {0};
  if (gpcl_run_filters(run->context, &source->cloud, &task, 1,
                       &(gpcl_outputs){.points = &points}) != GPCL_OK) {
    complain("%s: %s", run->source.path, gpcl_last_error(run->context));
    return false;
  }
  gpcl_cloud_file moved = *source;
  moved.cloud = gpcl_result_cloud(&source->cloud, &points);
  gpcl_io_report report = {0};
  if (io_find_field(&moved.cloud, "normal_x"))
    io_warn(&report, "the points are moved, but their normals are left as they are");
  warn_of_transform_loss(&source->cloud, (const double *[]){run->found.pose}, 1, &report);
  show_report_on(run->out, true, &report);
  return show_report(gpcl_write_cloud(run->out, &moved, GPCL_ENCODING_BINARY, &report), &report);
}

/* A scan that moves into a map of doubles gets doubles too: floats are 0.5 m apart at 5,000 km. */
static bool write_aligned(const align_run *run) {
  const gpcl_cloud_file *source = &run->source.file;
  if (has_doubles(&run->source) || !has_doubles(&run->target))
    return write_moved(run, source);
  void *positions = positions_of(&source->cloud);
  const new_fields doubles = {position_names, 3, GPCL_FLOAT64, positions};
  gpcl_cloud_file widened = {0};
  gpcl_io_report report = {0};
  const bool is_widened = positions ? add_new_fields(source, &doubles, &widened, &report)
                                    : IO_FAIL(&report, "out of memory");
  free(positions);
  const bool done = show_report_on(run->out, is_widened, &report) && write_moved(run, &widened);
  gpcl_free_cloud(&widened);
  return done;
}

/* With enough digits to give the same numbers back. */
static void print_pose(const align_run *run) {
  FILE *stream = run->out && io_is_standard_output(run->out) ? stderr : stdout;
  for (int i = 0; i < POSE_SIZE; i++) {
    char text[IO_VALUE_TEXT_SIZE];
    io_format_value(&run->found.pose[i], GPCL_FLOAT64, text);
    fprintf(stream, "%s%c", text, i + 1 < POSE_SIZE ? ',' : '\n');
  }
  fflush(stream);
}

static void print_summary(const align_run *run, double seconds, gpcl_backend backend) {
  const gpcl_alignment *found = &run->found;
  fprintf(stderr, "iterations  %u, in %.2f ms on %s: %s\n", found->iterations, seconds * 1e3,
          gpcl_backend_name(backend), gpcl_describe_outcome(found->outcome));
  fprintf(stderr, "inliers     %u of %zu points\n", found->inliers, run->source.cloud.count);
  fprintf(stderr, "error       %.6g, their mean squared distance; its root is %.3g\n", found->error,
          sqrt(found->error));
}

/* False when out of memory. */
static bool print_freedom(const align_run *run) {
  const gpcl_alignment *found = &run->found;
  double(*offsets)[3] = positions_of(&run->source.cloud);
  if (!offsets) {
    complain("out of memory");
    return false;
  }
  size_t count = 0;
  for (size_t i = 0; i < run->source.cloud.count; i++) {
    const double x = offsets[i][0], y = offsets[i][1], z = offsets[i][2];
    for (size_t axis = 0; axis < 3; axis++) {
      const double *row = found->pose + 4 * axis;
      offsets[count][axis] = row[0] * x + row[1] * y + row[2] * z + row[3] - found->pivot[axis];
    }
    count += isfinite(x + y + z) != 0;
  }
  const freedom loose = find_freedom(found, offsets, count);
  free(offsets);
  char text[256];
  describe_freedom(&loose, text, sizeof text);
  if (*text)
    complain("warning: the scene does not fix the pose: it leaves free %s", text);
  else if (!run->quiet)
    fputs("free        nothing: the scene holds every shift and turn\n", stderr);
  return true;
}

static exit_code align_clouds(align_run *run) {
  const gpcl_alignment *found = &run->found;
  const double start = now();
  if (gpcl_align(run->context, &run->source.cloud, &run->target.cloud, NULL, options_of(run),
                 &run->found) != GPCL_OK) {
    complain("%s to %s: %s", run->source.path, run->target.path, gpcl_last_error(run->context));
    return EXIT_FAILED;
  }
  const double seconds = now() - start;
  const gpcl_backend backend = gpcl_last_backend(run->context);
  if (!found->converged) {
    complain("%s to %s: not converged: %s", run->source.path, run->target.path,
             gpcl_describe_outcome(found->outcome));
    return EXIT_UNALIGNED;
  }
  if (run->out && !write_aligned(run))
    return EXIT_FAILED;
  print_pose(run);
  if (!run->quiet)
    print_summary(run, seconds, backend);
  if (found->outcome == GPCL_ALIGNED_AT_LIMIT)
    complain("warning: the pose was still moving; raise --max-iterations above %u",
             found->iterations);
  if (found->inliers > 0)
    return print_freedom(run) ? EXIT_DONE : EXIT_FAILED;
  complain("warning: no point ends within --max-distance of the target");
  return EXIT_DONE;
}

static exit_code align_files(align_run *run, gpcl_context_options settings) {
  run->context = open_context(settings, STAY_COLD);
  const bool is_loaded = run->context && load(run, &run->source) && load(run, &run->target);
  const exit_code code = is_loaded ? align_clouds(run) : EXIT_FAILED;
  unload(&run->source);
  unload(&run->target);
  gpcl_context_destroy(run->context);
  return code;
}

static exit_code run_align(const command *self, char **arguments) {
  align_run run = {.aligning = open_reader(gpcl_find_operation("align")),
                   .thinning = open_reader(gpcl_find_operation("voxel_grid"))};
  gpcl_context_options settings = {0};
  option_list from_table = {0};
  add_parameters(&from_table, run.aligning.task.operation, 0, NULL);
  const option_group groups[] = {{from_table.options, &run.aligning, read_task_option},
                                 {align_options, &run, NULL},
                                 {read_options, &run.reading, NULL},
                                 {context_options, &settings, NULL},
                                 {0}};
  exit_code code;
  if (parse_options(self, groups, arguments, &code)) {
    run.source.path = arguments[0];
    run.target.path = arguments[1];
    let_ndt_finish(&run.aligning);
    const char *complaint = find_misuse(&run);
    code = complaint ? misused(self, "%s", complaint) : align_files(&run, settings);
  }
  close_reader(&run.aligning);
  close_reader(&run.thinning);
  return code;
}

const command align_command = {
    .name = "align",
    .summary = "Finds the pose that moves one cloud onto another, as PCL's ICP, GICP or NDT",
    .usage = "SOURCE TARGET [OPTIONS]",
    .details = "It prints the pose as 12 numbers, which --guess and a chain's --transform take.\n"
               "If it does not converge, it prints the cause instead, and the exit code is 4.\n",
    .least_operands = 2,
    .most_operands = 2,
    .run = run_align};
