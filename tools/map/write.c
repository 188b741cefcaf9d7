#include "write.h"

#include "io/output.h"
#include "io/positions.h"
#include "map_file.h"
#include "runs.h"
#include "tile_folder.h"
#include "tiles.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* An earlier map may be replaced, but not if it is what the new one is made of. */
static bool check_spares_scans(map_job *job, const map_tile_folder *folder) {
  if (access(folder->path, F_OK) != 0)
    return true;
  for (const map_scan *scan = job->scans.list; scan < job->scans.list + job->scans.count; scan++) {
    char file[PATH_MAX], parent[PATH_MAX];
    map_find_parent(realpath(scan->path, file) ? file : scan->path, parent);
    if (strcmp(parent, folder->path) == 0)
      return IO_FAIL(job->report,
                     "%s: holds the input %s, so the map cannot replace it; write elsewhere",
                     folder->name, scan->path);
  }
  return true;
}

static bool check_folder(map_job *job) {
  map_tile_folder trial;
  const bool done = map_open_tile_folder(&trial, job->options.out, job->report) &&
                    check_spares_scans(job, &trial);
  map_close_tile_folder(&trial);
  return done;
}

/* A pipe is not tried, since closing it would end its reader. */
static bool check_file(map_job *job) {
  const char *path = job->options.out;
  IO_TRY(gpcl_check_output(path, job->options.encoding, job->report));
  struct stat status;
  if (stat(path, &status) == 0 && S_ISFIFO(status.st_mode))
    return true;
  io_output trial;
  const bool done = io_open_output(&trial, path, job->report);
  io_close_output(&trial);
  return done || map_blame(job, path);
}

bool map_check_output(map_job *job) {
  return job->options.tile ? check_folder(job) : check_file(job);
}

/* LAS stores integers at a scale of its own, so floats would only round twice. */
static bool needs_doubles(const map_job *job, const gpcl_io_bounds *bounds) {
  const char *path = job->options.out;
  return job->options.doubles || io_bounds_need_doubles(bounds) || gpcl_has_ending(path, "las") ||
         gpcl_has_ending(path, "laz");
}

static bool write_one_file(map_job *job, const map_spill *runs, size_t spill_count,
                           const gpcl_io_bounds *bounds, gpcl_map_summary *summary) {
  summary->is_double = job->layout.is_double && needs_doubles(job, bounds);
  map_file file;
  const bool done =
      map_prepare_file(&file, job, summary->points_out, summary->is_double, summary->origin) &&
      map_begin_file(&file, job->options.out, summary->points_out, bounds) &&
      map_merge_runs(job, runs, spill_count, map_add_to_file, &file) && map_commit_file(&file);
  map_close_file(&file);
  if (done && !job->layout.is_double && io_bounds_need_doubles(bounds))
    map_warn(job,
             "%s: the scans are float32, which loses a millimetre or more this far from 0; "
             "--doubles would give exact centroids",
             job->options.out);
  return done;
}

bool map_write(map_job *job, const map_spill *runs, size_t spill_count, gpcl_map_summary *summary) {
  map_totals totals = {.bounds = io_empty_bounds()};
  for (size_t i = 0; i < spill_count; i++)
    map_add_totals(&totals, &runs[i].totals);
  map_reader all;
  IO_TRY(map_open_bin(&all, runs, spill_count, 0));
  *summary = (gpcl_map_summary){.scans = job->scans.count,
                                .skipped_files = job->scans.skipped,
                                .points_in = totals.points_in,
                                .points_out = all.count,
                                .spilled_bytes = totals.spilled_bytes,
                                .backends = (uint32_t)totals.backends};
  IO_TRY(job->options.tile ? map_write_tiles(job, runs, spill_count, &totals, summary)
                           : write_one_file(job, runs, spill_count, &totals.bounds, summary));
  if (all.count == 0)
    map_warn(job, "%s: no point is left in the map", job->options.out);
  return true;
}
