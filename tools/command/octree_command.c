/* gpcl octree: a table of the levels, and a picture of them or their boxes. */
#include "compare/png.h"
#include "console.h"
#include "context_options.h"
#include "io/output.h"

#include <gpcl/gpcl.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

enum { PANEL_BITS = 9, PANEL = 1 << PANEL_BITS, GAP = 8, PANELS_IN_ROW = 4 };
enum { BACKGROUND, PAPER, EMPTY_NODE, FULL_NODE, COLOR_COUNT };

typedef struct octree_run {
  gpcl_octree_options options;
  const char *out;
  gpcl_context *context;
  gpcl_octree *octree;
  gpcl_octree_info info;
} octree_run;

static bool ends_with(const char *path, const char *ending) {
  const char *dot = strrchr(path, '.');
  return dot && strcasecmp(dot, ending) == 0;
}

static const char *set_depth(void *target, const char *text) {
  int *depth = &((octree_run *)target)->options.depth;
  const bool fits =
      parse_whole_number(text, depth) && *depth >= 1 && *depth <= GPCL_MAX_OCTREE_DEPTH;
  return fits ? NULL : "needs a number from 1 to 21";
}

static const char *set_leaf_points(void *target, const char *text) {
  int points;
  if (!parse_whole_number(text, &points))
    return "needs a whole number";
  ((octree_run *)target)->options.max_leaf_points = (uint32_t)points;
  return NULL;
}

static const char *set_out(void *target, const char *path) {
  ((octree_run *)target)->out = path;
  return ends_with(path, ".png") || ends_with(path, ".ply") ? NULL : "must end in .png or .ply";
}

static const option octree_options[] = {
    {"--depth", "D", "the last level, from 1 to 21; 5 by default", set_depth},
    {"--max-leaf-points", "N", "do not split a node with at most N points", set_leaf_points},
    {"--out", "FILE", "a .png of every level, or a .ply of the leaves' boxes", set_out},
    {0}};

static void print_levels(const gpcl_octree_info *info) {
  printf("%zu points in %zu leaves; a cube of %g from %g, %g, %g\n", info->count, info->leaves,
         info->edge, info->origin[0], info->origin[1], info->origin[2]);
  printf("%5s %12s %10s %10s %12s\n", "level", "edge", "nodes", "non-empty", "bytes");
  for (int level = 0; level <= info->depth; level++)
    printf("%5d %12g %10zu %10zu %12zu\n", level, ldexp(info->edge, -level), info->nodes[level],
           info->non_empty[level], info->nodes[level] * GPCL_OCTREE_NODE_BYTES);
  printf("%zu bytes in all, with the points and their k-d trees\n", info->bytes);
}

static uint32_t cell_along(uint64_t key, int axis) {
  uint32_t cell = 0;
  for (int bit = 0; bit < GPCL_MAX_OCTREE_DEPTH; bit++)
    cell |= (uint32_t)(key >> (3 * bit + 2 - axis) & 1) << bit;
  return cell;
}

/* From above, with y upwards. Squares that are large enough are parted by a line. */
static void draw_node(uint8_t *panel, size_t width, int level, uint64_t key, uint8_t color) {
  const size_t size = PANEL >> level, side = size > 2 ? size - 1 : size + (size == 0);
  const size_t left = (size_t)cell_along(key, 0) << PANEL_BITS >> level;
  const size_t bottom = (size_t)cell_along(key, 1) << PANEL_BITS >> level;
  for (size_t y = bottom; y < bottom + side; y++) {
    uint8_t *row = panel + (PANEL - 1 - y) * width;
    for (size_t x = left; x < left + side; x++)
      row[x] = row[x] > color ? row[x] : color;
  }
}

static bool draw_levels(const octree_run *run, uint8_t *pixels, size_t width, io_output *output) {
  for (int level = 0; level <= run->info.depth; level++) {
    gpcl_array keys = {0}, labels = {0};
    const gpcl_octree_nodes nodes = {.keys = &keys, .labels = &labels};
    if (gpcl_octree_get_level(run->context, run->octree, level, &nodes) != GPCL_OK)
      return IO_FAIL(output->report, "%s", gpcl_last_error(run->context));
    uint8_t *panel =
        pixels + (level / PANELS_IN_ROW * width + level % PANELS_IN_ROW) * (PANEL + GAP);
    for (size_t y = 0; y < PANEL; y++)
      memset(panel + y * width, PAPER, PANEL);
    for (size_t node = 0; node < keys.count; node++)
      draw_node(panel, width, level, ((const uint64_t *)keys.data)[node],
                ((const int32_t *)labels.data)[node] ? FULL_NODE : EMPTY_NODE);
  }
  return true;
}

static bool write_picture(const octree_run *run, io_output *output) {
  static const uint8_t palette[3 * COLOR_COUNT] = {90,  90,  90,  255, 255, 255,
                                                   214, 224, 236, 23,  84,  166};
  const uint32_t depth = (uint32_t)run->info.depth;
  const uint32_t width = (depth < PANELS_IN_ROW ? depth + 1 : PANELS_IN_ROW) * (PANEL + GAP) - GAP;
  const uint32_t height = (depth / PANELS_IN_ROW + 1) * (PANEL + GAP) - GAP;
  uint8_t *pixels = calloc(width, height);
  if (!pixels)
    return IO_FAIL(output->report, "out of memory");
  size_t size = 0;
  const bool drawn = draw_levels(run, pixels, width, output);
  uint8_t *bytes =
      drawn ? encode_png(&(png_image){width, height, pixels, palette, COLOR_COUNT}, &size) : NULL;
  const bool encoded = bytes != NULL;
  if (encoded)
    io_write_bytes(output, bytes, size);
  free(bytes);
  free(pixels);
  return drawn && (encoded || IO_FAIL(output->report, "out of memory"));
}

/* Eight corners and six faces for each leaf. Doubles keep small boxes apart in map coordinates. */
static bool write_boxes(const octree_run *run, io_output *output) {
  static const uint32_t faces[6][4] = {{0, 1, 3, 2}, {4, 6, 7, 5}, {0, 4, 5, 1},
                                       {2, 3, 7, 6}, {0, 2, 6, 4}, {1, 5, 7, 3}};
  gpcl_array keys = {0}, levels = {0};
  const gpcl_octree_leaves leaves = {.keys = &keys, .levels = &levels};
  if (gpcl_octree_get_leaves(run->context, run->octree, &leaves) != GPCL_OK)
    return IO_FAIL(output->report, "%s", gpcl_last_error(run->context));
  io_write_text(output,
                "ply\nformat binary_little_endian 1.0\nelement vertex %zu\nproperty double x\n"
                "property double y\nproperty double z\nelement face %zu\n"
                "property list uchar int vertex_indices\nend_header\n",
                8 * keys.count, 6 * keys.count);
  for (size_t leaf = 0; leaf < keys.count; leaf++) {
    const double edge = ldexp(run->info.edge, -((const int32_t *)levels.data)[leaf]);
    double corners[8][3];
    for (int axis = 0; axis < 3; axis++) {
      const uint32_t cell = cell_along(((const uint64_t *)keys.data)[leaf], axis);
      for (uint32_t corner = 0; corner < 8; corner++)
        corners[corner][axis] = run->info.origin[axis] + edge * (cell + (corner >> (2 - axis) & 1));
    }
    io_write_bytes(output, corners, sizeof corners);
  }
  for (size_t face = 0; face < 6 * keys.count; face++) {
    uint32_t corners[4];
    for (int corner = 0; corner < 4; corner++)
      corners[corner] = (uint32_t)(face / 6 * 8) + faces[face % 6][corner];
    io_write_bytes(output, &(uint8_t){4}, 1);
    io_write_bytes(output, corners, sizeof corners);
  }
  return true;
}

static bool write_out(const octree_run *run) {
  gpcl_io_report report = {0};
  io_output output;
  const bool done = io_open_output(&output, run->out, &report) &&
                    (ends_with(run->out, ".png") ? write_picture : write_boxes)(run, &output) &&
                    io_commit_output(&output);
  io_close_output(&output);
  io_finish_report(&report, run->out);
  return show_report(done, &report);
}

static bool build_from(const char *path, octree_run *run) {
  gpcl_io_report report;
  gpcl_cloud_file file;
  if (!show_report(gpcl_read_cloud(path, &file, &report), &report))
    return false;
  const gpcl_status status =
      gpcl_octree_build(run->context, &file.cloud, &run->options, &run->octree);
  gpcl_free_cloud(&file);
  if (status != GPCL_OK)
    complain("%s: %s", path, gpcl_last_error(run->context));
  run->info = gpcl_describe_octree(run->octree);
  return status == GPCL_OK;
}

static bool is_same_file(const char *path, const char *other) {
  struct stat one, two;
  return stat(path, &one) == 0 && stat(other, &two) == 0 && one.st_dev == two.st_dev &&
         one.st_ino == two.st_ino;
}

static exit_code run_octree(const command *self, char **arguments) {
  octree_run run = {0};
  gpcl_context_options settings = {.stay_cold = true};
  const option_group groups[] = {{octree_options, &run}, {context_options, &settings}, {0}};
  exit_code code;
  if (!parse_options(self, groups, arguments, &code))
    return code;
  if (run.out && is_same_file(run.out, arguments[0]))
    return misused(self, "--out would replace the cloud; give it another name");
  run.context = gpcl_context_create(&settings);
  if (!run.context)
    complain("out of memory");
  const bool done = run.context && build_from(arguments[0], &run) && (!run.out || write_out(&run));
  if (done)
    print_levels(&run.info);
  gpcl_octree_destroy(run.octree);
  gpcl_context_destroy(run.context);
  return done ? EXIT_DONE : EXIT_FAILED;
}

const command octree_command = {
    .name = "octree",
    .summary = "Builds an octree, and prints its nodes and memory for each level",
    .usage = "IN [--depth D] [--out FILE]",
    .details =
        "The picture shows the levels from above, four to a row, with non-empty nodes dark.\n",
    .least_operands = 1,
    .most_operands = 1,
    .run = run_octree};
