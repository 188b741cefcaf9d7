#include "map.h"

#include "cautions.h"
#include "centroids.h"
#include "outliers.h"
#include "split.h"
#include "thin.h"
#include "write.h"

#include <stdlib.h>
#include <unistd.h>

/* A task keeps open only this part of the files that its process may, since other tasks may run
 * beside it. Further spills are opened for each read. */
enum { PART_OF_OPEN_FILES = 16 };

/* The spills of one step. Close `output` even if the step fails. */
typedef struct step_files {
  const map_spill *inputs;
  size_t input_count;
  map_spill *output;
} step_files;

static bool split(map_job *job, const gpcl_map_task *task, map_spill *points) {
  return map_create_spill(points, job, task->output, job->bins, job->layout.stored.stride) &&
         map_split_scans(job, task->share, task->shares, points) && map_finish_spill(points);
}

static bool reduce(map_job *job, const gpcl_map_task *task, step_files files) {
  const bool thins = task->step == GPCL_MAP_THIN, has_margins = thins && job->options.radius > 0;
  job->stage = thins ? "thinning" : "removing outliers";
  IO_TRY(map_create_spill(files.output, job, task->output, has_margins ? job->bins : 1,
                          map_centroid_size(job) + has_margins));
  /* Only one share passes on the counts of the steps before. */
  for (size_t i = 0; task->share == 0 && i < files.input_count; i++)
    map_add_totals(&files.output->totals, &files.inputs[i].totals);
  for (size_t number = task->share; number < job->bins; number += task->shares) {
    job->done = (double)number / (double)job->bins;
    map_reader bin;
    /* The disk reads the next bin while this one is reduced. */
    if (number + task->shares < job->bins)
      IO_TRY(map_open_bin(&bin, files.inputs, files.input_count, number + task->shares) &&
             map_prefetch_bin(bin, map_work_capacity(job, files.inputs->record_size)));
    IO_TRY(map_open_bin(&bin, files.inputs, files.input_count, number));
    IO_TRY((thins ? map_thin_bin : map_remove_outliers_of_bin)(job, bin, files.output));
  }
  /* The next step needs the memory for other things. */
  map_free_work_area(job);
  return map_finish_spill(files.output);
}

/* Once for each map, however many tasks build it. */
static bool check_before_work(map_job *job) {
  IO_TRY(map_check_output(job) && (!job->options.spill_folder || map_check_spill_folder(job)));
  map_give_cautions(job);
  return true;
}

/* Replaces the spill by what the step makes of it. */
static bool reduce_in_place(map_job *job, gpcl_map_step step, map_spill *spill) {
  map_spill output = {0};
  const bool done =
      reduce(job, &(gpcl_map_task){.step = step, .shares = 1}, (step_files){spill, 1, &output});
  map_close_spill(spill);
  *spill = output;
  return done;
}

bool gpcl_build_map(gpcl_context *context, const gpcl_map_options *options,
                    const gpcl_map_observer *observer, gpcl_map_summary *summary,
                    gpcl_io_report *report) {
  map_job job;
  map_spill spill = {0};
  const bool done =
      map_open_job(&job, context, options, observer, report) && check_before_work(&job) &&
      split(&job, &(gpcl_map_task){.shares = 1}, &spill) &&
      reduce_in_place(&job, GPCL_MAP_THIN, &spill) &&
      (options->radius == 0 || reduce_in_place(&job, GPCL_MAP_REMOVE_OUTLIERS, &spill)) &&
      map_write(&job, &spill, 1, summary);
  map_close_spill(&spill);
  map_close_job(&job);
  return done;
}

/* ---- Tasks ---- */

/* FNV-1a. */
static uint64_t add_to_hash(uint64_t hash, const void *bytes, size_t size) {
  for (size_t i = 0; i < size; i++)
    hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001B3u;
  return hash;
}

static gpcl_map_plan plan_of(const map_job *job) {
  uint64_t hash = 0xCBF29CE484222325u;
  for (const map_scan *scan = job->scans.list; scan < job->scans.list + job->scans.count; scan++) {
    hash = add_to_hash(hash, scan->path, strlen(scan->path));
    hash = add_to_hash(hash, &scan->bytes, sizeof scan->bytes);
  }
  hash = add_to_hash(hash, job->poses, job->poses ? job->scans.count * sizeof *job->poses : 0);
  return (gpcl_map_plan){hash, job->bins};
}

static bool run_step(map_job *job, gpcl_map_task *task, step_files files) {
  if (task->step == GPCL_MAP_SPLIT)
    return split(job, task, files.output);
  return task->step == GPCL_MAP_WRITE
             ? map_write(job, files.inputs, files.input_count, &task->summary)
             : reduce(job, task, files);
}

static bool run_task(map_job *job, gpcl_map_task *task) {
  if (plan_of(job).fingerprint != task->plan.fingerprint)
    return IO_FAIL(job->report,
                   "%s: the scans or poses have changed since the map was begun, or this machine "
                   "has other files at that path",
                   job->options.scans);
  job->bins = task->plan.bins;
  map_spill output = {0}, *inputs = map_allocate(job, task->input_count, sizeof *inputs);
  IO_TRY(inputs);
  const size_t most_open = (size_t)sysconf(_SC_OPEN_MAX) / PART_OF_OPEN_FILES;
  bool done = true;
  for (size_t i = 0; done && i < task->input_count; i++)
    done = map_open_spill(&inputs[i], job, task->inputs[i], i < most_open);
  done = done && run_step(job, task, (step_files){inputs, task->input_count, &output});
  for (size_t i = 0; i < task->input_count; i++)
    map_close_spill(&inputs[i]);
  map_close_spill(&output);
  free(inputs);
  return done;
}

bool gpcl_run_map_task(gpcl_context *context, const gpcl_map_options *options,
                       const gpcl_map_observer *observer, gpcl_map_task *task,
                       gpcl_io_report *report) {
  map_job job;
  bool done = map_open_job(&job, context, options, observer, report);
  if (done && task->step == GPCL_MAP_PLAN) {
    task->plan = plan_of(&job);
    done = check_before_work(&job);
  } else if (done) {
    done = run_task(&job, task);
  }
  map_close_job(&job);
  return done;
}
