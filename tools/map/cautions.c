#include "cautions.h"

#include "io/merge_choices.h"
#include "tile_folder.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void warn_of_skipped_files(map_job *job) {
  const map_scan_list *scans = &job->scans;
  if (scans->skipped > 0)
    map_warn(job, "%s: skipped %zu file%s of another kind, such as %s", job->options.scans,
             scans->skipped, scans->skipped == 1 ? "" : "s", scans->first_skipped);
}

static void warn_of_tiles_as_scans(map_job *job) {
  char origin[PATH_MAX + sizeof MAP_ORIGIN_NAME];
  snprintf(origin, sizeof origin, "%s/" MAP_ORIGIN_NAME, job->options.scans);
  if (access(origin, F_OK) == 0)
    map_warn(job, "%s: this origin is not added to the tiles' positions", origin);
}

static void warn_of_map_among_scans(map_job *job) {
  char parent[PATH_MAX], real_parent[PATH_MAX], real_scans[PATH_MAX];
  map_find_parent(job->options.out, parent);
  if (!job->options.tile && realpath(parent, real_parent) &&
      realpath(job->options.scans, real_scans) && strcmp(real_parent, real_scans) == 0)
    map_warn(job, "%s: lies among the scans, so a later run may take it for one", job->options.out);
}

static void warn_of_averaged_bytes(map_job *job) {
  gpcl_io_report report = {0};
  io_warn_of_averaged_bytes(&job->layout.posed, "--fields can leave them out", &report);
  io_finish_report(&report, job->options.out);
  map_take_report(job, true, &report);
}

void map_give_cautions(map_job *job) {
  warn_of_skipped_files(job);
  warn_of_tiles_as_scans(job);
  warn_of_map_among_scans(job);
  warn_of_averaged_bytes(job);
}
