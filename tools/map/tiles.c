/* A point's tile follows from its position as it is written, so the origin must be known first. The
 * centroids are therefore sorted once more: as they come from the merge, each memory-full is sorted
 * by tile and becomes a run, and those runs are merged. Within a tile, they keep their order. */
#include "tiles.h"

#include "centroids.h"
#include "io/call.h"
#include "io/output.h"
#include "io/positions.h"
#include "map_file.h"
#include "tally.h"
#include "tile_folder.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

/* At 20 m, these cover 100 square kilometres. */
enum { MOST_TILES = 1 << 18, NAME_SIZE = 64 };

/* A sort of this many records stays in the cache, and the merge does not mind many runs. */
enum { LONGEST_RUN = 1 << 18 };

typedef struct tiling {
  map_job *job;
  const double *origin;
  uint64_t all_points;
  map_tally tiles; /* each value holds a tile's corner */

  /* While sorting. */
  map_spill runs;
  const unsigned char **order;
  unsigned char *records;
  size_t capacity;
  size_t filled;
  int64_t numbered;

  /* While writing. */
  map_tile_folder folder;
  map_file file;
  size_t tiles_begun;
  uint64_t left_in_tile;
} tiling;

/* ---- The origin ---- */

static bool loses_millimetre(const gpcl_io_bounds *bounds, int axis, double origin) {
  return io_float_loses_millimetre(bounds->min[axis] - origin) ||
         io_float_loses_millimetre(bounds->max[axis] - origin);
}

/* Zero if that will do, or else the middle of the map. If the map is too wide even so, it may have
 * strays, which move the mean far less. A multiple of the tile keeps the tiles on the map's grid.
 */
static double choose_origin(const map_totals *totals, uint64_t count, int axis, double tile) {
  const gpcl_io_bounds *bounds = &totals->bounds;
  if (count == 0 || !loses_millimetre(bounds, axis, 0))
    return 0;
  const double middle = round((bounds->min[axis] / 2 + bounds->max[axis] / 2) / tile) * tile,
               mean = round((double)totals->sum[axis] / (double)count / tile) * tile;
  if (!loses_millimetre(bounds, axis, middle))
    return middle;
  return io_float_loses_millimetre(mean) ? mean : 0;
}

static void warn_of_rounding(map_job *job, const gpcl_io_bounds *bounds, const double origin[3]) {
  double reach = 0;
  for (int axis = 0; axis < 3; axis++)
    reach = fmax(reach, fmax(bounds->max[axis] - origin[axis], origin[axis] - bounds->min[axis]));
  if (io_float_loses_millimetre(reach))
    map_warn(job,
             "%s: the map reaches %g from its origin, where the tiles' float32 loses a millimetre "
             "or more; one file would be in doubles",
             job->options.out, reach);
}

/* ---- Sorting by tile ---- */

static bool find_tile(const tiling *all, const unsigned char *point, int64_t *tile) {
  const double size = all->job->options.tile;
  double position[3], corner[2];
  map_load_position(point, all->job->layout.is_double, position);
  for (int axis = 0; axis < 2; axis++)
    corner[axis] = floor((float)(position[axis] - all->origin[axis]) / size) * size;
  if (!(fabs(corner[0]) <= INT32_MAX && fabs(corner[1]) <= INT32_MAX &&
        isfinite((float)(position[2] - all->origin[2]))))
    return IO_FAIL(all->job->report,
                   "%s: the point %g, %g, %g is too far out for Autoware's tiles; drop such strays "
                   "with --range or --radius",
                   all->job->options.out, position[0], position[1], position[2]);
  *tile = (int64_t)corner[0] * ((int64_t)1 << 32) + ((int64_t)corner[1] - INT32_MIN);
  return true;
}

static void name_tile(int64_t tile, int64_t corner[2], char name[NAME_SIZE]) {
  corner[0] = tile >> 32;
  corner[1] = (tile & UINT32_MAX) + INT32_MIN;
  snprintf(name, NAME_SIZE, MAP_TILE_PREFIX "%" PRId64 "_%" PRId64 ".pcd", corner[0], corner[1]);
}

static bool end_run(tiling *all) {
  map_sort_records(all->order, all->filled);
  IO_TRY(map_begin_run(&all->runs, all->filled));
  for (size_t i = 0; i < all->filled; i++) {
    map_key key;
    memcpy(&key, all->order[i], sizeof key);
    map_count_value(&all->tiles, key.parts[1]);
    IO_TRY(map_add_to_run(&all->runs, &key, all->order[i] + sizeof key));
  }
  all->filled = 0;
  all->job->done = (double)all->numbered / (double)MAX(all->all_points, 1);
  return map_goes_on(all->job);
}

static bool add_to_run(void *state, const unsigned char *records, size_t count) {
  tiling *all = state;
  const size_t size = all->runs.record_size;
  for (size_t i = 0; i < count; i++, records += size) {
    IO_TRY(all->filled < all->capacity || end_run(all));
    map_key key = {{all->numbered++}};
    IO_TRY(find_tile(all, records + sizeof key, &key.parts[1]));
    unsigned char *record = all->records + all->filled * size;
    memcpy(record, &key, sizeof key);
    map_copy_point(record + sizeof key, records + sizeof key, size - sizeof key);
    all->order[all->filled++] = record;
  }
  return true;
}

static bool sort_by_tile(tiling *all, const map_spill *runs, size_t spill_count) {
  map_job *job = all->job;
  const size_t size = map_centroid_size(job);
  job->stage = "tiling";
  all->capacity = MIN(map_work_capacity(job, size), LONGEST_RUN);
  all->order = map_take_work_area(job, all->capacity * (sizeof *all->order + size));
  all->tiles = (map_tally){.capacity = (size_t)2 * MOST_TILES, .limit = INT64_MAX};
  all->tiles.entries = map_allocate(job, all->tiles.capacity, sizeof *all->tiles.entries);
  IO_TRY(all->order && all->tiles.entries);
  all->records = (unsigned char *)(all->order + all->capacity);
  IO_TRY(map_create_spill(&all->runs, job, NULL, 1, size) &&
         map_merge_runs(job, runs, spill_count, add_to_run, all) && end_run(all) &&
         map_finish_spill(&all->runs));
  map_settle_tally(&all->tiles);
  return all->tiles.limit == INT64_MAX ||
         IO_FAIL(job->report, "%s: would have more than %d tiles; give a larger --tile",
                 job->options.out, MOST_TILES);
}

/* ---- Writing ---- */

static bool begin_tile(tiling *all) {
  const map_tally_entry tile = all->tiles.entries[all->tiles_begun++];
  int64_t corner[2];
  char name[NAME_SIZE], path[PATH_MAX + NAME_SIZE];
  name_tile(tile.value, corner, name);
  snprintf(path, sizeof path, "%s/%s", all->folder.draft, name);
  all->left_in_tile = tile.count;
  return map_begin_file(&all->file, path, tile.count, NULL);
}

static bool add_to_tiles(void *state, const unsigned char *records, size_t count) {
  tiling *all = state;
  while (count > 0) {
    IO_TRY(all->left_in_tile > 0 || begin_tile(all));
    const size_t part = MIN(count, all->left_in_tile);
    IO_TRY(map_add_to_file(&all->file, records, part));
    records += part * all->runs.record_size;
    count -= part;
    all->left_in_tile -= part;
    IO_TRY(all->left_in_tile > 0 || map_commit_file(&all->file));
  }
  return true;
}

/* The loader takes every key but the two resolutions for a tile, and its corner for two ints. So
 * the origin needs a file of its own. */
static void write_metadata(const tiling *all, io_output *output) {
  const uint32_t size = all->job->options.tile;
  io_write_text(output, "x_resolution: %" PRIu32 "\ny_resolution: %" PRIu32 "\n", size, size);
  for (size_t i = 0; i < all->tiles.count; i++) {
    int64_t corner[2];
    char name[NAME_SIZE];
    name_tile(all->tiles.entries[i].value, corner, name);
    io_write_text(output, "%s: [%" PRId64 ", %" PRId64 "]\n", name, corner[0], corner[1]);
  }
}

static void write_origin(const tiling *all, io_output *output) {
  io_write_text(output, "# Add this to a position in a tile, or to a tile's corner, to get its "
                        "position in the map.\n");
  for (int axis = 0; axis < 3; axis++) {
    io_write_text(output, "%c: ", 'x' + axis);
    io_write_value(output, &all->origin[axis], GPCL_FLOAT64, true);
    io_end_record(output, true);
  }
}

static bool write_yaml(const tiling *all, const char *name,
                       void (*write_lines)(const tiling *all, io_output *output)) {
  char path[PATH_MAX + NAME_SIZE];
  snprintf(path, sizeof path, "%s/%s", all->folder.draft, name);
  gpcl_io_report report;
  locale_t callers = io_begin_call(&report);
  io_output output = {0};
  bool done = callers && io_open_output(&output, path, &report);
  if (done)
    write_lines(all, &output);
  done = done && io_commit_output(&output);
  io_close_output(&output);
  io_end_call(callers, path, &report);
  return map_take_report(all->job, done, &report);
}

bool map_write_tiles(map_job *job, const map_spill *runs, size_t spill_count,
                     const map_totals *totals, gpcl_map_summary *summary) {
  const gpcl_map_options *options = &job->options;
  for (int axis = 0; axis < 3; axis++)
    summary->origin[axis] = options->tile_origin
                                ? options->tile_origin[axis]
                                : choose_origin(totals, summary->points_out, axis, options->tile);
  tiling all = {.job = job, .origin = summary->origin, .all_points = summary->points_out};
  const bool done = sort_by_tile(&all, runs, spill_count) &&
                    map_open_tile_folder(&all.folder, options->out, job->report) &&
                    map_prepare_file(&all.file, job, all.all_points, false, all.origin) &&
                    map_merge_runs(job, &all.runs, 1, add_to_tiles, &all) &&
                    write_yaml(&all, MAP_METADATA_NAME, write_metadata) &&
                    write_yaml(&all, MAP_ORIGIN_NAME, write_origin) &&
                    map_commit_tile_folder(&all.folder);
  if (done)
    warn_of_rounding(job, &totals->bounds, all.origin);
  summary->tiles = all.tiles.count;
  summary->spilled_bytes += all.runs.totals.spilled_bytes;
  map_close_file(&all.file);
  map_close_tile_folder(&all.folder);
  map_close_spill(&all.runs);
  free(all.tiles.entries);
  return done;
}
