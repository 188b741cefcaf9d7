/* The commands that turn scans into scans. */
#include "batch.h"
#include "console.h"
#include "context_options.h"
#include "filter_forms.h"

#include <stdio.h>
#include <sys/stat.h>

#define FOLDER_HELP "IN and OUT are .pcd, .ply or KITTI .bin files, or folders of them.\n"

typedef struct filter_work {
  batch_settings batch;
  filter_plan plan;
  size_t points_in;
  size_t points_out;
  double seconds; /* in the filters */
} filter_work;

static bool filter_cloud(filter_work *work, gpcl_context *context, const char *path,
                         const gpcl_cloud_file *input, gpcl_cloud_file *output) {
  gpcl_io_report report;
  const double start = now();
  const bool done = run_plan(context, &work->plan, input, output, &report);
  work->seconds += now() - start;
  return show_report_on(path, done, &report);
}

/* A reader warns of what it leaves out, which converting in place would lose for good. */
static bool would_lose_only_copy(const job *files, const gpcl_io_report *reading) {
  const bool loses = reading->warning[0] && is_same_file(files->input, files->output);
  if (loses)
    complain("%s: not converted in place, which would lose that part; name another output",
             files->input);
  return loses;
}

/* With no context, it only converts. */
static bool filter_file(void *target, gpcl_context *context, const job *files) {
  filter_work *work = target;
  gpcl_io_report report;
  gpcl_cloud_file input;
  if (!show_report(gpcl_read_cloud(files->input, &input, &report), &report))
    return false;
  gpcl_cloud_file output = input;
  const bool done =
      (context ? filter_cloud(work, context, files->input, &input, &output)
               : !would_lose_only_copy(files, &report)) &&
      show_report(gpcl_write_cloud(files->output, &output, work->batch.encoding, &report), &report);
  if (done) {
    work->points_in += input.cloud.count;
    work->points_out += output.cloud.count;
  }
  gpcl_free_cloud(&input);
  return done;
}

/* A driver takes some 0.4 s to start, and the GPU then saves 2 or 3 milliseconds on a 2 MB
 * scan (measured on an H100). A single file is filtered before the driver is up in any case. */
static bool has_many_bytes(const job_list *list) {
  const off_t least_bytes = (off_t)256 << 20;
  off_t bytes = 0;
  struct stat status;
  for (size_t i = 0; i < list->count && bytes < least_bytes; i++)
    bytes += stat(list->jobs[i].input, &status) == 0 ? status.st_size : 0;
  return list->count > 1 && bytes >= least_bytes;
}

static void summarize_filtering(const void *target, const char *backends) {
  const filter_work *work = target;
  fprintf(stderr, "%zu -> %zu points, filtered in %.2f ms%s\n", work->points_in, work->points_out,
          work->seconds * 1e3, backends);
}

static void summarize_converting(const void *target, const char *no_backends) {
  (void)no_backends;
  fprintf(stderr, "%zu points\n", ((const filter_work *)target)->points_out);
}

static exit_code run_filter(const command *self, char **arguments) {
  static const batch_task task = {
      .repays_waking = has_many_bytes, .run = filter_file, .summarize = summarize_filtering};
  filter_work work = {0};
  option_group groups[MOST_FILTER_TABLES + 3] = {0};
  option_group *next = begin_filter(self->name, &work.plan, groups);
  *next++ = (option_group){batch_options, &work.batch};
  *next = (option_group){context_options, &work.batch.context};
  exit_code code;
  if (!parse_options(self, groups, arguments, &code))
    return code;
  const char *complaint = check_plan(&work.plan);
  return complaint ? misused(self, "%s", complaint)
                   : run_batch(self, &work.batch, arguments, &task, &work);
}

static exit_code run_convert(const command *self, char **arguments) {
  static const batch_task task = {.run = filter_file, .summarize = summarize_converting};
  filter_work work = {0};
  const option_group groups[] = {{batch_options, &work.batch}, {0}};
  exit_code code;
  if (!parse_options(self, groups, arguments, &code))
    return code;
  return run_batch(self, &work.batch, arguments, &task, &work);
}

const command voxel_command = {.name = "voxel",
                               .summary =
                                   "Keeps one point for each cell of a grid, as pcl::VoxelGrid",
                               .usage = "IN OUT --leaf SIZE [OPTIONS]",
                               .details = FOLDER_HELP,
                               .least_operands = 2,
                               .most_operands = 2,
                               .run = run_filter};

const command crop_command = {.name = "crop",
                              .summary = "Keeps the points inside a box, as pcl::CropBox",
                              .usage = "IN OUT --min X,Y,Z --max X,Y,Z [OPTIONS]",
                              .details = FOLDER_HELP,
                              .least_operands = 2,
                              .most_operands = 2,
                              .run = run_filter};

const command outliers_command = {
    .name = "outliers",
    .summary = "Drops stray points, as PCL's radius or statistical outlier removal",
    .usage = "IN OUT (--radius R --min-neighbours N | --mean-k K --std-mul M) [OPTIONS]",
    .details = FOLDER_HELP,
    .least_operands = 2,
    .most_operands = 2,
    .run = run_filter};

const command chain_command = {
    .name = "chain",
    .summary = "Runs several filters with one upload and one download",
    .usage = "IN OUT STEP... [OPTIONS]",
    .details =
        FOLDER_HELP "The steps, listed first, run in the order given. A filter option changes "
                    "the step before it:\n\n"
                    "  gpcl chain in.pcd out.pcd --range 1,60 --box -2,-1,-2,2,1,1 "
                    "--negative --voxel 0.2\n",
    .least_operands = 2,
    .most_operands = 2,
    .run = run_filter};

const command convert_command = {.name = "convert",
                                 .summary = "Changes a file's format, keeping every field",
                                 .usage = "IN OUT [OPTIONS]",
                                 .details = FOLDER_HELP,
                                 .least_operands = 2,
                                 .most_operands = 2,
                                 .run = run_convert};
