#include "codec_batch.h"

#include "console.h"
#include "frame_file.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

typedef struct codec_batch {
  const codec_direction *direction;
  const codec_settings *settings;
  const char *input;
  const char *output;
  job_list list;
  size_t files_done;
  codec_tally total;
  bool ran_on[GPCL_BACKEND_OPENCL + 1];
} codec_batch;

codec_tally tally_of_frame(const gpcl_frame_header *header) {
  return (codec_tally){.points = header->points,
                       .plain_bytes = header->points * header->stride,
                       .frame_bytes = header->bytes,
                       .geometry_bytes = header->geometry_bytes,
                       .step = header->step};
}

void print_frame_sizes(FILE *stream, const codec_tally *tally) {
  const double bits_for_a_byte = (double)CHAR_BIT / (double)tally->points;
  fprintf(stream, "ratio %.2f, %.2f bits per point (%.2f for geometry)",
          (double)tally->plain_bytes / (double)tally->frame_bytes,
          (double)tally->frame_bytes * bits_for_a_byte,
          (double)tally->geometry_bytes * bits_for_a_byte);
}

static void print_counts(const codec_batch *work) {
  const codec_tally *total = &work->total;
  const bool encodes = work->direction->encodes;
  const bool folder = is_folder(work->input);
  fprintf(stderr, "%s: ", folder ? work->output : work->list.jobs->output);
  if (folder)
    fprintf(stderr, "%zu of %zu files, ", work->files_done, work->list.count);
  if (encodes)
    fprintf(stderr, "%zu -> ", total->points + total->non_finite + total->merged);
  fprintf(stderr, "%zu points, %s in %.2f ms", total->points, encodes ? "encoded" : "decoded",
          total->seconds * 1e3);
  print_backends(work->ran_on);
}

static void print_summary(const codec_batch *work) {
  const codec_tally *total = &work->total;
  print_counts(work);
  if (total->non_finite > 0)
    fprintf(stderr, "  dropped %zu points that are not finite\n", total->non_finite);
  if (total->merged > 0)
    fprintf(stderr, "  merged %zu points into others\n", total->merged);
  if (total->points == 0)
    return;
  fprintf(stderr, "  %zu bytes compressed: ", total->frame_bytes);
  print_frame_sizes(stderr, total);
  fprintf(stderr, "\n  error bound %g on each axis; the order of the points is not kept\n",
          total->step / 2);
}

static void run_job(codec_batch *work, gpcl_context *context, const job *files) {
  codec_tally tally = {0};
  if (has_rival(files) || !work->direction->run(context, work->settings, files, &tally))
    return;
  work->files_done++;
  work->ran_on[gpcl_last_backend(context)] = true;
  codec_tally *total = &work->total;
  total->points += tally.points;
  total->non_finite += tally.non_finite;
  total->merged += tally.merged;
  total->plain_bytes += tally.plain_bytes;
  total->frame_bytes += tally.frame_bytes;
  total->geometry_bytes += tally.geometry_bytes;
  total->step = fmax(total->step, tally.step);
  total->seconds += tally.seconds;
}

static void run_jobs(codec_batch *work, gpcl_context *context) {
  const bool quiet = work->settings->batch.quiet;
  const bool folder = is_folder(work->input);
  const double start = now();
  for (size_t i = 0; i < work->list.count; i++) {
    if (folder && !quiet)
      show_progress(i, work->list.count, now() - start);
    run_job(work, context, &work->list.jobs[i]);
  }
  hide_progress();
  if (!quiet && (folder || work->files_done > 0))
    print_summary(work);
}

static exit_code run_list(codec_batch *work) {
  /* A driver takes some 0.4 s to start, and a KITTI scan 30 to 50 ms of one CPU core. */
  enum { LEAST_FILES_TO_WAKE = 64 };
  gpcl_context *context =
      open_context(&work->settings->batch, work->list.count < LEAST_FILES_TO_WAKE);
  if (!context)
    return EXIT_FAILED;
  if (work->list.count == 0)
    complain("%s: holds no %s file", work->input,
             work->direction->encodes ? ".pcd, .ply or .bin" : ".gpc");
  else if ((is_folder(work->input) || is_folder(work->output)) && !make_folder(work->output))
    complain("%s: cannot make the folder: %s", work->output, strerror(errno));
  else
    run_jobs(work, context);
  gpcl_context_destroy(context);
  return work->files_done > 0 && work->files_done == work->list.count ? EXIT_DONE : EXIT_FAILED;
}

/* Finds what is wrong with the names before any work is spent. */
static exit_code check_names(const command *self, const codec_batch *work) {
  const batch_settings *settings = &work->settings->batch;
  const bool encodes = work->direction->encodes;
  const char *input = work->input, *output = work->output;
  if (is_folder(input)) {
    if (!is_folder(output) && (gpcl_cloud_format(output) || names_frame_file(output)))
      return misused(self, "%s is a folder, so %s must be one too", input, output);
  } else if (encodes && names_frame_file(input)) {
    return misused(self, "%s is compressed already; 'gpcl decode' gives its points", input);
  } else if (!is_folder(output) && settings->ending) {
    return misused(self, "--to is for a folder; a file's type follows its name");
  }
  gpcl_io_report report;
  for (size_t i = 0; i < work->list.count; i++) {
    const char *path = work->list.jobs[i].output;
    if (encodes && !names_frame_file(path))
      return misused(self, "%s: the name must end in .gpc", path);
    if (!encodes && !gpcl_check_output(path, settings->encoding, &report))
      return misused(self, "%s", report.error);
  }
  return EXIT_DONE;
}

static bool list_batch(codec_batch *work) {
  if (work->direction->encodes)
    return list_jobs(work->input, work->output, "gpc", &work->list);
  const char *ending = work->settings->batch.ending;
  return list_files(work->input, names_frame_file, work->output, ending ? ending : "pcd",
                    &work->list);
}

exit_code run_codec_batch(const command *self, const codec_direction *direction,
                          const codec_settings *settings, const char *input, const char *output) {
  codec_batch work = {
      .direction = direction, .settings = settings, .input = input, .output = output};
  exit_code code = EXIT_FAILED;
  if (access(input, R_OK) != 0 || !list_batch(&work))
    complain("%s: cannot open: %s", input, strerror(errno));
  else
    code = check_names(self, &work);
  if (code == EXIT_DONE)
    code = run_list(&work);
  free_jobs(&work.list);
  return code;
}
