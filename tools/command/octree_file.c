#include "octree_file.h"

#include "io/output.h"
#include "io/png.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PANEL_BITS = 9, PANEL = 1 << PANEL_BITS, GAP = 8, PANELS_IN_ROW = 4 };
enum { BACKGROUND, PAPER, EMPTY_NODE, FULL_NODE, COLOR_COUNT };

typedef struct octree_source {
  gpcl_context *context;
  gpcl_octree *octree;
  gpcl_octree_info info;
} octree_source;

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

static bool draw_levels(const octree_source *tree, uint8_t *pixels, size_t width,
                        io_output *output) {
  for (int level = 0; level <= tree->info.depth; level++) {
    gpcl_array keys = {0}, labels = {0};
    const gpcl_octree_nodes nodes = {.keys = &keys, .labels = &labels};
    if (gpcl_octree_get_level(tree->context, tree->octree, level, &nodes) != GPCL_OK)
      return IO_FAIL(output->report, "%s", gpcl_last_error(tree->context));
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

static bool write_picture(const octree_source *tree, io_output *output) {
  static const uint8_t palette[3 * COLOR_COUNT] = {90,  90,  90,  255, 255, 255,
                                                   214, 224, 236, 23,  84,  166};
  const uint32_t depth = (uint32_t)tree->info.depth;
  const uint32_t width = (depth < PANELS_IN_ROW ? depth + 1 : PANELS_IN_ROW) * (PANEL + GAP) - GAP;
  const uint32_t height = (depth / PANELS_IN_ROW + 1) * (PANEL + GAP) - GAP;
  uint8_t *pixels = calloc(width, height);
  if (!pixels)
    return IO_FAIL(output->report, "out of memory");
  size_t size = 0;
  const bool drawn = draw_levels(tree, pixels, width, output);
  uint8_t *bytes =
      drawn ? io_encode_png(&(io_png_image){width, height, pixels, palette, COLOR_COUNT}, &size)
            : NULL;
  const bool encoded = bytes != NULL;
  if (encoded)
    io_write_bytes(output, bytes, size);
  free(bytes);
  free(pixels);
  return drawn && (encoded || IO_FAIL(output->report, "out of memory"));
}

/* Eight corners and six faces for each leaf. Doubles keep small boxes apart in map coordinates. */
static bool write_boxes(const octree_source *tree, io_output *output) {
  static const uint32_t faces[6][4] = {{0, 1, 3, 2}, {4, 6, 7, 5}, {0, 4, 5, 1},
                                       {2, 3, 7, 6}, {0, 2, 6, 4}, {1, 5, 7, 3}};
  gpcl_array keys = {0}, levels = {0};
  const gpcl_octree_leaves leaves = {.keys = &keys, .levels = &levels};
  if (gpcl_octree_get_leaves(tree->context, tree->octree, &leaves) != GPCL_OK)
    return IO_FAIL(output->report, "%s", gpcl_last_error(tree->context));
  io_write_text(output,
                "ply\nformat binary_little_endian 1.0\nelement vertex %zu\nproperty double x\n"
                "property double y\nproperty double z\nelement face %zu\n"
                "property list uchar int vertex_indices\nend_header\n",
                8 * keys.count, 6 * keys.count);
  for (size_t leaf = 0; leaf < keys.count; leaf++) {
    const double edge = ldexp(tree->info.edge, -((const int32_t *)levels.data)[leaf]);
    double corners[8][3];
    for (int axis = 0; axis < 3; axis++) {
      const uint32_t cell = cell_along(((const uint64_t *)keys.data)[leaf], axis);
      for (uint32_t corner = 0; corner < 8; corner++)
        corners[corner][axis] =
            tree->info.origin[axis] + edge * (cell + (corner >> (2 - axis) & 1));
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

bool write_octree_file(const char *path, gpcl_context *context, gpcl_octree *octree,
                       gpcl_io_report *report) {
  const octree_source tree = {context, octree, gpcl_describe_octree(octree)};
  *report = (gpcl_io_report){0};
  io_output output;
  const bool done = io_open_output(&output, path, report) &&
                    (gpcl_has_ending(path, "png") ? write_picture : write_boxes)(&tree, &output) &&
                    io_commit_output(&output);
  io_close_output(&output);
  io_finish_report(report, path);
  return done;
}
