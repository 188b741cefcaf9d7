#include "thin.h"

#include "cells.h"
#include "centroids.h"
#include "crowded_cell.h"

#include <stdlib.h>

/* Gives the voxel filter's centroids of posed points, and their cells. */
static bool run_filter(map_job *job, const void *points, size_t count, uint32_t min_points,
                       gpcl_array *centroids, gpcl_array *cells) {
  gpcl_cloud cloud = job->layout.merged;
  cloud.data = points;
  cloud.count = count;
  gpcl_voxel_options options = {.min_points = min_points};
  memcpy(options.grid.leaf, job->options.leaf, sizeof options.grid.leaf);
  *centroids = *cells = (gpcl_array){0};
  const gpcl_outputs outputs = {.points = centroids, .voxel_cells = cells};
  return map_check(job, gpcl_voxel_grid(job->context, &cloud, &options, &outputs));
}

static bool add_centroids(map_job *job, const gpcl_array *points, const gpcl_array *cells,
                          map_spill *centroids) {
  const bool has_margins = job->options.radius > 0;
  centroids->totals.backends |= 1u << gpcl_last_backend(job->context);
  if (!has_margins)
    IO_TRY(map_begin_run(centroids, points->count));
  for (size_t i = 0; i < points->count; i++) {
    const map_key *cell = (const map_key *)cells->data + i;
    const unsigned char *point = (unsigned char *)points->data + i * job->layout.posed.stride;
    IO_TRY(has_margins ? map_add_with_margins(centroids, 0, cell, point, MAP_TO_JUDGE)
                       : map_add_to_run(centroids, cell, point));
  }
  return true;
}

typedef struct gathering {
  const map_job *job;
  unsigned char *next;
} gathering;

static bool gather_points(void *state, const unsigned char *stored, size_t count) {
  gathering *all = state;
  map_pose_points(&all->job->layout, all->job->poses, stored, count, all->next);
  all->next += count * all->job->layout.posed.stride;
  return true;
}

static bool thin_in_memory(map_job *job, map_reader bin, map_spill *centroids) {
  unsigned char *points = map_take_work_area(job, bin.count * job->layout.posed.stride);
  gathering all = {job, points};
  gpcl_array means, cells;
  return points && map_visit_bin(job, bin, gather_points, &all) &&
         run_filter(job, points, bin.count, job->options.min_points, &means, &cells) &&
         add_centroids(job, &means, &cells, centroids);
}

/* The library still finds the cell's number, and normalises the normal. It is shown the mean at the
 * position of a `member` of the cell, since rounding may have moved the mean out of it. */
static bool thin_crowded_cell(map_job *job, map_reader bin, const double member[3],
                              map_spill *centroids) {
  if (bin.count < job->options.min_points)
    return true;
  const bool is_double = job->layout.is_double;
  unsigned char *mean = map_allocate(job, 1, job->layout.posed.stride);
  gpcl_array means, cells;
  double position[3];
  bool done = mean && map_merge_crowded_cell(job, bin, member, mean);
  if (done) {
    map_load_position(mean, is_double, position);
    map_store_position(mean, is_double, member);
    done = run_filter(job, mean, 1, 0, &means, &cells);
  }
  free(mean);
  IO_TRY(done);
  map_store_position(means.data, is_double, position);
  return add_centroids(job, &means, &cells, centroids);
}

/* Boyer and Moore's vote. If one cell has most of a bin's points, that is the one which it finds.
 */
typedef struct majority {
  const map_job *job;
  map_key cell;
  double member[3];
  uint64_t lead;
} majority;

static bool is_same_cell(map_key a, map_key b) {
  return memcmp(&a, &b, sizeof a) == 0;
}

static bool vote_for_cells(void *state, const unsigned char *stored, size_t count) {
  majority *vote = state;
  const map_layout *layout = &vote->job->layout;
  for (size_t i = 0; i < count; i++, stored += layout->stored.stride) {
    double position[3];
    map_pose_position(layout, vote->job->poses, stored, position);
    const map_key cell = map_cell_of(layout, position);
    if (vote->lead == 0) {
      vote->cell = cell;
      memcpy(vote->member, position, sizeof position);
    }
    vote->lead += is_same_cell(cell, vote->cell) ? 1 : -1;
  }
  return true;
}

/* The fullest cell gets the last bin to itself. It would otherwise be copied from level to level,
 * until chance had parted it from every other cell. */
typedef struct resplitting {
  const majority *fullest;
  int level;
  map_spill bins;
} resplitting;

static bool deal_points(void *state, const unsigned char *stored, size_t count) {
  resplitting *split = state;
  const map_job *job = split->fullest->job;
  const size_t last_bin = split->bins.bin_count - 1, size = job->layout.stored.stride;
  for (size_t i = 0; i < count; i++, stored += size) {
    double position[3];
    map_pose_position(&job->layout, job->poses, stored, position);
    const map_key cell = map_cell_of(&job->layout, position);
    const size_t bin = is_same_cell(cell, split->fullest->cell)
                           ? last_bin
                           : map_bin_of_cell(cell, split->level, last_bin);
    unsigned char *record = map_add_record(&split->bins, bin);
    IO_TRY(record);
    map_copy_point(record, stored, size);
  }
  return true;
}

static bool thin(map_job *job, map_reader bin, int level, map_spill *centroids) {
  const size_t capacity = map_work_capacity(job, job->layout.posed.stride),
               size = job->layout.stored.stride;
  if (bin.count <= capacity)
    return bin.count == 0 || thin_in_memory(job, bin, centroids);
  majority fullest = {.job = job};
  IO_TRY(map_visit_bin(job, bin, vote_for_cells, &fullest));
  if (fullest.lead == bin.count)
    return thin_crowded_cell(job, bin, fullest.member, centroids);

  resplitting split = {.fullest = &fullest, .level = level + 1};
  const size_t bin_count = map_count_bins(job, bin.count - fullest.lead, capacity) + 1;
  bool done = map_create_spill(&split.bins, job, NULL, bin_count, size) &&
              map_visit_bin(job, bin, deal_points, &split) && map_finish_spill(&split.bins);
  for (size_t i = 0; done && i < bin_count; i++)
    done = map_open_bin(&bin, &split.bins, 1, i) && thin(job, bin, level + 1, centroids);
  map_add_totals(&centroids->totals, &split.bins.totals);
  map_close_spill(&split.bins);
  return done;
}

bool map_thin_bin(map_job *job, map_reader bin, map_spill *centroids) {
  return thin(job, bin, 0, centroids);
}
