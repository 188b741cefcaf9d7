/* The commands that turn scans into scans. */
#include "console.h"
#include "filter_options.h"
#include "io/destination.h"
#include "io/positions.h"
#include "io/view.h"
#include "plan_command.h"

#include <float.h>
#include <stdio.h>

#define FOLDER_HELP "IN and OUT are " GPCL_CLOUD_ENDINGS " files, or folders.\n"

typedef struct filter_work {
  plan_work common;
  gpcl_plane planes[MOST_STEPS]; /* that each step found in the file at hand */
  size_t points_in;
  size_t points_out;
  double seconds; /* in the filters */
} filter_work;

static bool filter_cloud(filter_work *work, gpcl_context *context, const char *path,
                         gpcl_cloud_file *input, gpcl_cloud_file *output) {
  gpcl_io_report report;
  const double start = now();
  const bool done = run_plan(context, &work->common.plan, input, output, work->planes, &report);
  work->seconds += now() - start;
  return show_report_on(path, done, &report);
}

/* With enough digits to give the same numbers back. */
static void print_planes(const filter_work *work, const job *files, const gpcl_cloud *cloud) {
  for (size_t i = 0; i < work->common.plan.step_count && !work->common.batch.quiet; i++) {
    if (!work->planes[i].found)
      continue;
    FILE *stream = io_is_standard_output(files->output) ? stderr : stdout;
    const bool is_float = io_find_field(cloud, "x")->type == GPCL_FLOAT32;
    hide_progress();
    print_escaped(stream, "%s: plane", files->input);
    for (int j = 0; j < 4; j++)
      fprintf(stream, " %.*g", is_float ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG,
              work->planes[i].coefficients[j]);
    fputc('\n', stream);
    fflush(stream);
  }
}

/* With no context, it only converts. */
static bool filter_file(void *target, gpcl_context *context, const job *files) {
  filter_work *work = target;
  gpcl_io_report report;
  const batch_settings *batch = &work->common.batch;
  gpcl_cloud_file input;
  if (!(context ? read_job(batch, files, &input)
                : read_input(files->input, &batch->reading, files->output, &input)))
    return false;
  gpcl_cloud_file output = input;
  const bool done =
      (!context || filter_cloud(work, context, files->input, &input, &output)) &&
      show_report(gpcl_write_cloud(files->output, &output, batch->encoding, &report), &report);
  if (done) {
    print_planes(work, files, &input.cloud);
    work->points_in += input.cloud.count;
    gpcl_io_bounds unused = io_empty_bounds();
    work->points_out += work->common.plan.keeps_organized ? io_extend_bounds(&unused, &output.cloud)
                                                          : output.cloud.count;
  }
  gpcl_free_cloud(&input);
  return done;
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

static const char *set_keeps_organized(void *target, const char *unused) {
  (void)unused;
  ((plan_work *)target)->plan.keeps_organized = true;
  return NULL;
}

static exit_code run_filter(const command *self, char **arguments) {
  static const batch_task task = {
      .repays_waking = has_many_bytes, .run = filter_file, .summarize = summarize_filtering};
  static const option selecting_options[] = {
      {"--keep-organized", NULL, "leave each dropped point in its place, with x, y and z NaN",
       set_keeps_organized},
      {"--keep-organised", NULL, "the same", set_keeps_organized},
      {0}};
  filter_work work = {0};
  const bool selects = strcmp(self->name, "voxel") != 0;
  return run_plan_command(self, arguments, selects ? selecting_options : NULL, &task, &work.common);
}

static exit_code run_convert(const command *self, char **arguments) {
  static const batch_task task = {.run = filter_file, .summarize = summarize_converting};
  filter_work work = {0};
  const option_group groups[] = {{read_options, &work.common.batch.reading, NULL},
                                 {batch_options, &work.common.batch, NULL},
                                 {0}};
  exit_code code;
  if (!parse_options(self, groups, arguments, &code))
    return code;
  return run_batch(self, &work.common.batch, arguments, &task, &work);
}

/* Such as "IN OUT (--radius R --min-neighbours N | --mean-k K --std-mul M) [OPTIONS]". */
static void write_usage(const char *name, char *text, size_t size) {
  const bool has_choice = get_filter_of(name, 1);
  const char *before = has_choice ? " (" : " ";
  snprintf(text, size, "IN OUT");
  const gpcl_operation *filter;
  for (size_t i = 0; (filter = get_filter_of(name, i)); i++) {
    const gpcl_parameter *parameter;
    for (size_t j = 0; (parameter = gpcl_get_parameter(filter, j)); j++) {
      if (!parameter->option || !(parameter->is_required || j < filter->step_parameters))
        continue;
      append_text(text, size, "%s%s %s", before, parameter->option, parameter->form);
      before = " ";
    }
    before = " | ";
  }
  append_text(text, size, "%s [OPTIONS]", has_choice ? ")" : "");
}

bool get_filter_command(size_t number, filter_command *found) {
  const gpcl_operation *each;
  for (size_t i = 0; (each = gpcl_get_operation(i)); i++) {
    /* Of filters that share a command, the first describes it. */
    if (!each->is_filter || !each->command || get_filter_of(each->command, 0) != each ||
        number-- > 0)
      continue;
    write_usage(each->command, found->usage, sizeof found->usage);
    found->command = (command){.name = each->command,
                               .summary = each->command_help ? each->command_help : each->help,
                               .usage = found->usage,
                               .details = FOLDER_HELP,
                               .least_operands = 2,
                               .most_operands = 2,
                               .run = run_filter};
    return true;
  }
  return false;
}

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
