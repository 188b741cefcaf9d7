#include "reading.h"

#include "console.h"
#include "io/column_names.h"
#include "io/format_table.h"
#include "io/view.h"
#include "jobs.h"

#include <string.h>

static const char *set_columns(void *target, const char *list) {
  static gpcl_io_report report; /* the complaint outlives this call */
  gpcl_cloud_file named = {0};
  const bool is_valid = io_parse_column_names(list, GPCL_FLOAT32, &named.cloud, &report);
  gpcl_free_cloud(&named);
  ((gpcl_read_options *)target)->columns = list;
  return is_valid ? NULL : report.error;
}

static const char *set_positions(gpcl_read_options *options, gpcl_positions wanted) {
  const bool is_free =
      options->positions == GPCL_POSITIONS_AS_STORED || options->positions == wanted;
  options->positions = wanted;
  return is_free ? NULL : "contradicts an earlier option: give --doubles or --floats";
}

static const char *set_doubles(void *target, const char *unused) {
  (void)unused;
  return set_positions(target, GPCL_POSITIONS_DOUBLES);
}

static const char *set_floats(void *target, const char *unused) {
  (void)unused;
  return set_positions(target, GPCL_POSITIONS_FLOATS);
}

const option read_options[] = {
    {"--columns", "NAME[:TYPE],...", "the fields of a .bin or text file, as in x,y,z,intensity",
     set_columns},
    {"--doubles", NULL, "read x, y and z as float64", set_doubles},
    {"--floats", NULL, "read x, y and z as float32, which PCL needs", set_floats},
    {0}};

gpcl_read_options for_library(gpcl_read_options options) {
  if (options.positions == GPCL_POSITIONS_AS_STORED)
    options.positions = GPCL_POSITIONS_REAL;
  return options;
}

static bool ignores_a_column(const char *columns) {
  gpcl_cloud_file named = {0};
  gpcl_io_report unused;
  const bool ignores = columns &&
                       io_parse_column_names(columns, GPCL_FLOAT32, &named.cloud, &unused) &&
                       io_find_field(&named.cloud, "_");
  gpcl_free_cloud(&named);
  return ignores;
}

static bool fits_pts(const gpcl_cloud_file *file) {
  const gpcl_cloud *cloud = &file->cloud;
  const size_t kept = 3u + (io_find_spelling(cloud, "intensity") != NULL) +
                      (io_find_field(cloud, "rgb") && io_find_color(cloud));
  return cloud->field_count <= kept && !file->comments;
}

/* Whether the file, written back, would have less in it. A .bin and a .pts are read with any
 * columns, but written with fixed ones. */
static bool would_lose_columns(const char *path, const char *columns, const gpcl_cloud_file *file) {
  if (gpcl_has_ending(path, "bin"))
    return columns && strcmp(columns, "x,y,z,intensity") != 0;
  if (gpcl_has_ending(path, "pts") && !fits_pts(file))
    return true;
  return io_is_text_table(path) && ignores_a_column(columns);
}

bool read_input(const char *path, const gpcl_read_options *options, const char *output,
                gpcl_cloud_file *file) {
  gpcl_io_report report;
  if (!show_report(gpcl_read_cloud_with(path, options, file, &report), &report))
    return false;
  if (!output || !is_same_file(path, output) ||
      !(report.is_partial || would_lose_columns(path, options->columns, file)))
    return true;
  complain("%s: not converted in place, which would %s; name another output", path,
           report.is_partial ? "lose that part" : "change its columns or lose its comments");
  gpcl_free_cloud(file);
  return false;
}
