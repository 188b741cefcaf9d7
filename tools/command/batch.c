#include "batch.h"

#include "console.h"
#include "jobs.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct batch {
  const batch_settings *settings;
  gpcl_context *context; /* NULL when only converting */
  size_t files_done;
  size_t points_in;
  size_t points_out;
  double filter_seconds;
  bool ran_on[GPCL_BACKEND_OPENCL + 1];
} batch;

static const char *set_encoding(void *target, const char *text) {
  batch_settings *settings = target;
  return gpcl_parse_encoding(text, &settings->encoding)
             ? NULL
             : "is not ascii, binary or binary_compressed";
}

static const char *set_ending(void *target, const char *text) {
  batch_settings *settings = target;
  char name[sizeof ".longer"];
  snprintf(name, sizeof name, ".%s", text);
  settings->ending = gpcl_cloud_format(name);
  return settings->ending ? NULL : "is not pcd, ply or bin";
}

static const char *set_quiet(void *target, const char *unused) {
  (void)unused;
  ((batch_settings *)target)->quiet = true;
  return NULL;
}

const option batch_options[] = {
    {"--format", "NAME", "binary (the default), ascii or binary_compressed", set_encoding},
    {"--to", "pcd|ply|bin", "the type of the files written into a folder", set_ending},
    {"--quiet", NULL, "print only errors and warnings", set_quiet},
    {0}};

static bool filter_cloud(batch *work, const char *path, const gpcl_cloud_file *input,
                         gpcl_cloud_file *output) {
  gpcl_io_report report;
  double start = now();
  bool done = run_plan(work->context, &work->settings->plan, input, output, &report);
  work->filter_seconds += now() - start;
  if (!done)
    complain("%s: %s", path, report.error);
  else if (report.warning[0])
    complain("warning: %s: %s", path, report.warning);
  work->ran_on[gpcl_last_backend(work->context)] |= done;
  return done;
}

bool has_rival(const job *files) {
  if (files->rival)
    complain("%s: %s would also be written to %s", files->input, files->rival, files->output);
  return files->rival != NULL;
}

/* A reader warns of what it leaves out, which converting in place would lose for good. */
static bool would_lose_only_copy(const job *files, const gpcl_io_report *reading) {
  struct stat input, output;
  bool loses = reading->warning[0] && stat(files->input, &input) == 0 &&
               stat(files->output, &output) == 0 && input.st_dev == output.st_dev &&
               input.st_ino == output.st_ino;
  if (loses)
    complain("%s: not converted in place, which would lose that part; name another output",
             files->input);
  return loses;
}

static bool run_job(batch *work, const job *files) {
  if (has_rival(files))
    return false;
  gpcl_io_report report;
  gpcl_cloud_file input;
  if (!show_report(gpcl_read_cloud(files->input, &input, &report), &report))
    return false;
  gpcl_cloud_file output = input;
  bool done =
      (work->context ? filter_cloud(work, files->input, &input, &output)
                     : !would_lose_only_copy(files, &report)) &&
      show_report(gpcl_write_cloud(files->output, &output, work->settings->encoding, &report),
                  &report);
  if (done) {
    work->points_in += input.cloud.count;
    work->points_out += output.cloud.count;
  }
  gpcl_free_cloud(&input);
  return done;
}

void print_backends(const bool ran_on[GPCL_BACKEND_OPENCL + 1]) {
  const char *link = "on";
  for (gpcl_backend backend = GPCL_BACKEND_CPU; backend <= GPCL_BACKEND_OPENCL; backend++)
    if (ran_on[backend]) {
      fprintf(stderr, " %s %s", link, gpcl_backend_name(backend));
      link = "and";
    }
  fputc('\n', stderr);
}

static void print_summary(const batch *work, const char *output, size_t file_count, bool folder) {
  fprintf(stderr, "%s: ", output);
  if (folder)
    fprintf(stderr, "%zu of %zu files, ", work->files_done, file_count);
  if (!work->context) {
    fprintf(stderr, "%zu points\n", work->points_out);
    return;
  }
  fprintf(stderr, "%zu -> %zu points, filtered in %.2f ms", work->points_in, work->points_out,
          work->filter_seconds * 1e3);
  print_backends(work->ran_on);
}

/* A driver takes some 0.4 s to start, and the GPU then saves 2 or 3 milliseconds on a 2 MB
 * scan (measured on an H100). A single file is filtered before the driver is up in any case. */
static bool can_repay_waking(const job_list *list) {
  const off_t least_bytes = (off_t)256 << 20;
  off_t bytes = 0;
  struct stat status;
  for (size_t i = 0; i < list->count && bytes < least_bytes; i++)
    bytes += stat(list->jobs[i].input, &status) == 0 ? status.st_size : 0;
  return list->count > 1 && bytes >= least_bytes;
}

gpcl_context *open_context(const batch_settings *settings, bool stay_cold) {
  gpcl_context_options options = settings->context;
  options.stay_cold = stay_cold;
  gpcl_context *context = gpcl_context_create(&options);
  if (context && (options.backend <= GPCL_BACKEND_AUTO || gpcl_warm_up(context) == GPCL_OK))
    return context;
  complain("%s", context ? gpcl_last_error(context) : "out of memory");
  gpcl_context_destroy(context);
  return NULL;
}

static bool prepare_folder(const job_list *list, const char *input, const char *output) {
  if (list->count == 0)
    complain("%s: holds no .pcd, .ply or .bin file", input);
  else if (!make_folder(output))
    complain("%s: cannot make the folder: %s", output, strerror(errno));
  else
    return true;
  return false;
}

static void run_jobs(batch *work, const job_list *list, bool with_bar) {
  double start = now();
  for (size_t i = 0; i < list->count; i++) {
    if (with_bar)
      show_progress(i, list->count, now() - start);
    work->files_done += run_job(work, &list->jobs[i]);
  }
  hide_progress();
}

static exit_code run_list(const batch_settings *settings, const job_list *list, const char *input,
                          const char *output) {
  batch work = {.settings = settings};
  bool folder = is_folder(input);
  if (settings->plan.step_count > 0)
    work.context = open_context(settings, !can_repay_waking(list));
  bool ready = (settings->plan.step_count == 0 || work.context) &&
               (!(folder || is_folder(output)) || prepare_folder(list, input, output));
  if (ready)
    run_jobs(&work, list, folder && !settings->quiet);
  if (ready && !settings->quiet && (folder || work.files_done > 0))
    print_summary(&work, folder ? output : list->jobs->output, list->count, folder);
  gpcl_context_destroy(work.context);
  return ready && work.files_done == list->count ? EXIT_DONE : EXIT_FAILED;
}

/* Finds what is wrong with the outputs' names before any work is spent. */
static exit_code check_outputs(const command *self, const batch_settings *settings,
                               const job_list *list, const char *input, const char *output) {
  if (!is_folder(output)) {
    if (is_folder(input) && gpcl_cloud_format(output))
      return misused(self, "%s is a folder, so %s must be one too", input, output);
    if (!is_folder(input) && settings->ending)
      return misused(self, "--to is for a folder; a file's type follows its name");
  }
  gpcl_io_report report;
  for (size_t i = 0; i < list->count; i++)
    if (!gpcl_check_output(list->jobs[i].output, settings->encoding, &report))
      return misused(self, "%s", report.error);
  return EXIT_DONE;
}

exit_code run_batch(const command *self, const batch_settings *settings, const char *input,
                    const char *output) {
  job_list list = {0};
  exit_code code = EXIT_FAILED;
  if (access(input, R_OK) != 0 || !list_jobs(input, output, settings->ending, &list))
    complain("%s: cannot open: %s", input, strerror(errno));
  else
    code = check_outputs(self, settings, &list, input, output);
  if (code == EXIT_DONE)
    code = run_list(settings, &list, input, output);
  free_jobs(&list);
  return code;
}
