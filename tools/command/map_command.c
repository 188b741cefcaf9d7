/* gpcl map: its options, progress and signals. The work is in tools/map. */
#include "console.h"
#include "context_options.h"
#include "io/merge_choices.h"
#include "io/value.h"
#include "map/map.h"
#include "task_options.h"

#include <ctype.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum { MOST_CROPS = 8 };

/* Seconds between two showings of the progress. */
#define PACE_ON_TERMINAL 0.1
#define PACE_IN_LOG 10.0

typedef struct map_run {
  gpcl_map_options options;
  task_reader voxel;
  task_reader outliers;
  task_reader crops[MOST_CROPS];
  gpcl_task crop_tasks[MOST_CROPS];
  io_merge_choices merges;
  double tile_origin[3];
  bool quiet;

  bool is_on_terminal;
  const char *stage;
  double stage_start;
  double last_shown;
} map_run;

/* ---- Options ---- */

static const char *read_crop(void *target, const char *name, const char *value) {
  map_run *run = target;
  size_t *count = &run->options.crop_count;
  if (!value)
    return *count ? read_task_option(&run->crops[*count - 1], name, NULL)
                  : "must follow --range or --box";
  if (*count == MOST_CROPS)
    return "is one crop too many";
  task_reader *crop = &run->crops[(*count)++];
  *crop = open_reader(gpcl_find_operation(strcmp(name, "--box") == 0 ? "crop_box" : "range"));
  return read_task_option(crop, name, value);
}

static const char *read_text_option(void *target, const char *name, const char *value) {
  gpcl_map_options *options = &((map_run *)target)->options;
  const struct {
    const char *name;
    const char **text;
  } texts[] = {{"--poses", &options->poses},
               {"--calibration", &options->calibration},
               {"--columns", &options->columns},
               {"--fields", &options->fields},
               {"--spill", &options->spill_folder}};
  for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
    if (strcmp(name, texts[i].name) == 0)
      *texts[i].text = value;
  return *value ? NULL : "is empty";
}

static const char *set_memory(void *target, const char *text) {
  static const char units[] = "KMGT";
  char *rest;
  double bytes = strtod(text, &rest);
  const char *unit = *rest ? strchr(units, toupper((unsigned char)*rest)) : NULL;
  if (unit) {
    bytes *= (double)((uint64_t)1 << 10 * (unit - units + 1));
    rest += 1 + (rest[1] == 'i');
  }
  if ((*rest && strcasecmp(rest, "B") != 0) || !(bytes >= GPCL_MAP_LEAST_MEMORY && bytes < 0x1p60))
    return "needs a size of at least 1M, as in 64M or 1.5G";
  ((map_run *)target)->options.memory = (uint64_t)bytes;
  return NULL;
}

static const char *set_tile(void *target, const char *text) {
  double size;
  if (!io_parse_value(text, GPCL_FLOAT64, &size) || !(size >= 1 && size <= INT32_MAX) ||
      size != (uint32_t)size)
    return "needs a whole number, as in 20: Autoware reads a tile's corner as integers";
  ((map_run *)target)->options.tile = (uint32_t)size;
  return NULL;
}

static const char *set_tile_origin(void *target, const char *text) {
  map_run *run = target;
  run->options.tile_origin = run->tile_origin;
  for (int axis = 0; axis < 3; axis++) {
    char *end;
    run->tile_origin[axis] = strtod(text, &end);
    if (end == text || *end != (axis < 2 ? ',' : '\0'))
      return "needs three numbers";
    text = end + 1;
  }
  return NULL;
}

static const char *set_vote(void *target, const char *field) {
  return io_add_vote(&((map_run *)target)->merges, field);
}

static const char *set_encoding(void *target, const char *text) {
  return gpcl_parse_encoding(text, &((map_run *)target)->options.encoding)
             ? NULL
             : "is not ascii, binary or binary_compressed";
}

static const char *read_flag(void *target, const char *name, const char *unused) {
  (void)unused;
  map_run *run = target;
  run->quiet |= strcmp(name, "--quiet") == 0;
  run->options.doubles |= strcmp(name, "--doubles") == 0;
  run->options.normalize_normals |= strcmp(name, "--normalize-normals") == 0;
  return NULL;
}

static const option voxel_options[] = {{"--leaf", "SIZE|X,Y,Z", "the edge of a cell", NULL},
                                       {"--min-points", "N", "drop voxels with fewer points", NULL},
                                       {0}};

static const option main_options[] = {
    {"--poses", "FILE", "a line for each scan, in KITTI's form or TUM's", NULL},
    {"--calibration", "FILE", "KITTI's calib.txt, if the poses are the camera's", NULL},
    {"--columns", "NAME,...", "the fields of scans that have no header", NULL},
    {"--fields", "NAME,...", "the fields to keep; by default all", NULL},
    {"--vote", "FIELD", "take a label's commonest value, not its mean", set_vote},
    {"--tile", "SIZE", "make OUT a folder of tiles for Autoware", set_tile},
    {"--tile-origin", "X,Y,Z", "subtract this from the positions in tiles", set_tile_origin},
    {"--format", "NAME", "binary (the default), ascii or binary_compressed", set_encoding},
    {"--memory", "SIZE", "such as 64M or 2G; by default half of what is free", set_memory},
    {"--spill", "FOLDER", "for what does not fit; by default beside OUT", NULL},
    {0}};

static const option crop_options[] = {
    {"--range", "MIN,MAX", "crop each scan to this distance from its sensor", NULL},
    {"--box", "X,Y,Z,X,Y,Z", "crop each scan to a box in its sensor's frame", NULL},
    {"--negative", NULL, "make the crop before it keep the outside", NULL},
    {0}};

static const option outlier_options[] = {
    {"--radius", "R", "remove the map's outliers: those points that,", NULL},
    {"--min-neighbours", "N", "within R, have fewer than N others", NULL},
    {0}};

static const option flags[] = {
    {"--doubles", NULL, "compute and write positions in float64", NULL},
    {"--normalize-normals", NULL, "scale mean normals to length 1", NULL},
    {"--quiet", NULL, "print only errors and warnings", NULL},
    {0}};

/* Returns NULL, or what is wrong. */
static const char *finish_options(map_run *run) {
  gpcl_map_options *options = &run->options;
  const char *complaint = gpcl_parser_get_task(run->voxel.parser, &run->voxel.task);
  const gpcl_voxel_options *voxel = run->voxel.task.options;
  memcpy(options->leaf, voxel->grid.leaf, sizeof options->leaf);
  options->min_points = voxel->min_points;
  if (!complaint && run->outliers.given) {
    complaint = gpcl_parser_get_task(run->outliers.parser, &run->outliers.task);
    const gpcl_radius_outlier_options *outliers = run->outliers.task.options;
    options->radius = outliers->radius;
    options->min_neighbours = outliers->min_neighbours;
  }
  for (size_t i = 0; !complaint && i < options->crop_count; i++)
    complaint = gpcl_parser_get_task(run->crops[i].parser, &run->crop_tasks[i]);
  options->crops = run->crop_tasks;
  options->votes = run->merges.votes;
  options->vote_count = run->merges.vote_count;
  return complaint ? complaint : gpcl_find_map_misuse(options);
}

/* ---- Running ---- */

static volatile sig_atomic_t stopping_signal;

static void note_signal(int number) {
  stopping_signal = number;
}

/* The run then ends by itself, and removes what it has begun. One that nohup ignores stays so. */
static void catch_signals(void) {
  const int numbers[] = {SIGHUP, SIGINT, SIGTERM};
  for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
    struct sigaction action;
    if (sigaction(numbers[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
      sigaction(numbers[i], &(struct sigaction){.sa_handler = note_signal}, NULL);
  }
}

static bool goes_on(void *owner, const char *stage, double done) {
  map_run *run = owner;
  const double time = now();
  /* Until the first stage there is nothing to remove, and opening a text file may take long. */
  if (!run->stage)
    catch_signals();
  const bool is_new = stage != run->stage;
  if (is_new) {
    run->stage = stage;
    run->stage_start = time;
  }
  const bool is_due = run->is_on_terminal ? is_new || time >= run->last_shown + PACE_ON_TERMINAL
                                          : time >= run->last_shown + PACE_IN_LOG;
  if (is_due && !run->quiet) {
    char words[64];
    done = done < 1 ? done : 1;
    snprintf(words, sizeof words, "%s, %.0f%%", stage, 100 * done);
    if (run->is_on_terminal)
      show_bar(done, words, time - run->stage_start);
    else
      complain("%s: %s", run->options.out, words);
    run->last_shown = time;
  }
  return !stopping_signal;
}

static void warn(void *owner, const char *text) {
  (void)owner;
  complain("warning: %s", text);
}

static void print_summary(const char *out, const gpcl_map_summary *map, double seconds) {
  char text[512] = "";
  append_text(text, sizeof text, "%" PRIu64 " scan%s, %" PRIu64 " -> %" PRIu64 " points",
              map->scans, map->scans == 1 ? "" : "s", map->points_in, map->points_out);
  if (map->is_double)
    append_text(text, sizeof text, " in doubles");
  if (map->tiles)
    append_text(text, sizeof text, " in %" PRIu64 " tile%s about the origin %.15g,%.15g,%.15g",
                map->tiles, map->tiles == 1 ? "" : "s", map->origin[0], map->origin[1],
                map->origin[2]);
  append_text(text, sizeof text, ", built in %.2f s", seconds);
  const char *before = " on ";
  for (gpcl_backend backend = GPCL_BACKEND_CPU; backend <= GPCL_BACKEND_OPENCL; backend++)
    if (map->backends >> backend & 1) {
      append_text(text, sizeof text, "%s%s", before, gpcl_backend_name(backend));
      before = " and ";
    }
  if (map->spilled_bytes)
    append_text(text, sizeof text, "; spilled %.1f MB", (double)map->spilled_bytes / 1e6);
  print_escaped(stderr, "%s: %s", out, text);
  fputc('\n', stderr);
}

static exit_code build(map_run *run, gpcl_context_options settings) {
  /* The context's first large call starts the GPU's driver, whose own memory would break a low cap.
   * If the cap is the default, there is as much again to spare. */
  const uint64_t memory = run->options.memory, room_for_driver = (uint64_t)1 << 30;
  gpcl_context *context =
      open_context(settings, memory == 0 || memory >= room_for_driver ? WAKE_MEANWHILE : STAY_COLD);
  if (!context)
    return EXIT_FAILED;
  const double start = run->last_shown = now();
  run->is_on_terminal = isatty(STDERR_FILENO);
  gpcl_map_summary summary;
  gpcl_io_report report;
  const bool done = gpcl_build_map(context, &run->options, &(gpcl_map_observer){goes_on, warn, run},
                                   &summary, &report);
  hide_progress();
  if (!done)
    complain("%s", report.error);
  else if (!run->quiet)
    print_summary(run->options.out, &summary, now() - start);
  if (!done && stopping_signal) {
    signal(stopping_signal, SIG_DFL);
    raise(stopping_signal);
  }
  gpcl_context_destroy(context);
  return done ? EXIT_DONE : EXIT_FAILED;
}

static exit_code run_map(const command *self, char **arguments) {
  map_run run = {.voxel = open_reader(gpcl_find_operation("voxel_grid")),
                 .outliers = open_reader(gpcl_find_operation("remove_radius_outliers"))};
  gpcl_context_options settings = {0};
  const option_group groups[] = {{voxel_options, &run.voxel, read_task_option},
                                 {main_options, &run, read_text_option},
                                 {crop_options, &run, read_crop},
                                 {outlier_options, &run.outliers, read_task_option},
                                 {flags, &run, read_flag},
                                 {context_options, &settings, NULL},
                                 {0}};
  exit_code code;
  if (parse_options(self, groups, arguments, &code)) {
    run.options.scans = arguments[0];
    run.options.out = arguments[1];
    const char *complaint = finish_options(&run);
    gpcl_io_report report;
    if (!complaint && !run.options.tile &&
        !gpcl_check_output(run.options.out, run.options.encoding, &report))
      complaint = report.error;
    code = complaint ? misused(self, "%s", complaint) : build(&run, settings);
  }
  close_reader(&run.voxel);
  close_reader(&run.outliers);
  for (size_t i = 0; i < run.options.crop_count; i++)
    close_reader(&run.crops[i]);
  return code;
}

const command map_command = {
    .name = "map",
    .summary = "Builds one thinned map from many scans, in bounded memory",
    .usage = "SCANS OUT --leaf SIZE [--poses FILE] [--memory 64M] [--tile SIZE] [OPTIONS]",
    .details = "SCANS is a folder, whose files go with the poses in the order of their names, or "
               "one file.\nThe map's bytes do not depend on the memory or the back end.\n",
    .least_operands = 2,
    .most_operands = 2,
    .run = run_map};
