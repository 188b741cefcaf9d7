#include "batch.h"

#include "console.h"
#include "context_options.h"
#include "frame_file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct batch {
  const batch_settings *settings;
  const batch_task *task;
  void *work;
  const char *input;
  const char *output;
  job_list list;
  size_t files_done;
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
  return settings->ending ? NULL : "is not pcd, ply, bin, las, laz, xyz, csv, txt or pts";
}

static const char *set_quiet(void *target, const char *unused) {
  (void)unused;
  ((batch_settings *)target)->quiet = true;
  return NULL;
}

const option batch_options[] = {
    {"--format", "NAME", "binary (the default), ascii or binary_compressed", set_encoding},
    {"--to", "ENDING", "the type of the files written into a folder, such as pcd", set_ending},
    {"--quiet", NULL, "print only errors and warnings", set_quiet},
    {0}};

bool read_job(const batch_settings *settings, const job *files, gpcl_cloud_file *input) {
  const gpcl_read_options options = for_library(settings->reading);
  return read_input(files->input, &options, files->output, input);
}

void warn_of_skipped(const char *folder, const job_list *list) {
  if (list->skipped > 0)
    complain("warning: %s: skipped %zu file%s of another kind, such as %s", folder, list->skipped,
             list->skipped == 1 ? "" : "s", list->first_skipped);
}

/* A driver takes some 0.4 s to start, and the GPU then saves 2 or 3 milliseconds on a 2 MB
 * scan (measured on an H100). A single file is filtered before the driver is up in any case. */
bool has_many_bytes(const job_list *list) {
  const off_t least_bytes = (off_t)256 << 20;
  off_t bytes = 0;
  struct stat status;
  for (size_t i = 0; i < list->count && bytes < least_bytes; i++)
    bytes += stat(list->jobs[i].input, &status) == 0 ? status.st_size : 0;
  return list->count > 1 && bytes >= least_bytes;
}

static bool list_batch(batch *all) {
  const char *ending = all->settings->ending;
  if (all->task->writes_frames)
    ending = "gpc";
  else if (all->task->reads_frames && !ending)
    ending = "pcd";
  return list_jobs(all->input, all->task->reads_frames ? names_frame_file : names_scan, all->output,
                   ending, &all->list);
}

/* Finds what is wrong with the names before any work is spent. */
static exit_code check_names(const command *self, const batch *all) {
  const bool encodes = all->task->writes_frames, has_frames = encodes || all->task->reads_frames;
  const char *input = all->input, *output = all->output;
  if (is_folder(input)) {
    if (!is_folder(output) && (names_scan(output) || (has_frames && names_frame_file(output))))
      return misused(self, "%s is a folder, so %s must be one too", input, output);
  } else if (encodes && names_frame_file(input)) {
    return misused(self, "%s is compressed already; 'gpcl decode' gives its points", input);
  } else if (!is_folder(output) && all->settings->ending) {
    return misused(self, "--to is for a folder; a file's type follows its name");
  }
  gpcl_io_report report;
  for (size_t i = 0; i < all->list.count; i++) {
    const char *path = all->list.jobs[i].output;
    if (encodes && !names_frame_file(path))
      return misused(self, "%s: the name must end in .gpc", path);
    if (!encodes && !gpcl_check_output(path, all->settings->encoding, &report))
      return misused(self, "%s", report.error);
    if (all->task->adds_fields && (gpcl_has_ending(path, "bin") || gpcl_has_ending(path, "pts")))
      return misused(self, "%s: a .%s file cannot hold the new fields; %s", path,
                     gpcl_cloud_format(path),
                     is_folder(input) || is_folder(output) ? "add --to pcd" : "use .pcd or .ply");
  }
  return EXIT_DONE;
}

static bool prepare_folder(const batch *all) {
  if (all->list.count == 0)
    complain("%s: holds no %s file", all->input,
             all->task->reads_frames ? ".gpc" : GPCL_CLOUD_ENDINGS);
  else if ((is_folder(all->input) || is_folder(all->output)) && !make_folder(all->output))
    complain("%s: cannot make the folder: %s", all->output, strerror(errno));
  else
    return true;
  return false;
}

static void run_job(batch *all, gpcl_context *context, const job *files) {
  if (files->clashing_input) {
    complain("%s: %s would also be written to %s", files->input, files->clashing_input,
             files->output);
  } else if (all->task->run(all->work, context, files)) {
    all->files_done++;
    if (context)
      all->ran_on[gpcl_last_backend(context)] = true;
  }
}

static void print_summary(const batch *all) {
  char backends[sizeof " on cpu and cuda and opencl"] = "";
  for (gpcl_backend backend = GPCL_BACKEND_CPU; backend <= GPCL_BACKEND_OPENCL; backend++) {
    const size_t used = strlen(backends);
    if (all->ran_on[backend])
      snprintf(backends + used, sizeof backends - used, " %s %s", used ? "and" : "on",
               gpcl_backend_name(backend));
  }
  print_escaped(stderr, "%s: ", is_folder(all->input) ? all->output : all->list.jobs->output);
  if (all->list.skipped > 0)
    print_escaped(stderr, "%zu skipped, such as %s; ", all->list.skipped, all->list.first_skipped);
  if (is_folder(all->input))
    fprintf(stderr, "%zu of %zu files, ", all->files_done, all->list.count);
  all->task->summarize(all->work, backends);
}

static void run_jobs(batch *all, gpcl_context *context) {
  const bool quiet = all->settings->quiet, folder = is_folder(all->input);
  const double start = now();
  for (size_t i = 0; i < all->list.count; i++) {
    if (folder && !quiet)
      show_progress(i, all->list.count, now() - start);
    run_job(all, context, &all->list.jobs[i]);
  }
  hide_progress();
  if (quiet)
    warn_of_skipped(all->input, &all->list);
  else if (folder || all->files_done > 0)
    print_summary(all);
}

static exit_code run_list(batch *all) {
  gpcl_context *context = NULL;
  if (all->task->repays_waking) {
    context = open_context(all->settings->context,
                           all->task->repays_waking(&all->list) ? WAKE_MEANWHILE : STAY_COLD);
    if (!context)
      return EXIT_FAILED;
  }
  const bool ready = prepare_folder(all);
  if (ready)
    run_jobs(all, context);
  gpcl_context_destroy(context);
  return ready && all->files_done == all->list.count ? EXIT_DONE : EXIT_FAILED;
}

exit_code run_batch(const command *self, const batch_settings *settings, char **operands,
                    const batch_task *task, void *work) {
  batch all = {settings, task, work, .input = operands[0], .output = operands[1]};
  exit_code code = EXIT_FAILED;
  if (access(all.input, R_OK) != 0 || !list_batch(&all))
    complain("%s: cannot open: %s", all.input, strerror(errno));
  else
    code = check_names(self, &all);
  if (code == EXIT_DONE)
    code = run_list(&all);
  free_jobs(&all.list);
  return code;
}
