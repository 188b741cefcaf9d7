/* Building an octree (see layout.h), with no recursion:
 *
 * 1. Fit the cube, and sort the points by the Morton key of their cell in the last level.
 * 2. Mark the first point of each leaf.
 * 3. Mark the first leaf of each node, and number the nodes of all levels with one prefix sum.
 * 4. Order each leaf's points as a k-d tree (kd.c), and build the search tree over them.
 *
 * The host waits four times: for the bounds, the leaves, the nodes, and the end. A build takes
 * about 60 bytes a point of scratch on the CPU and 130 on a GPU, plus 5 for each leaf and level. */
#include "neighbours/build.h"
#include "octree/build_kernels.h"
#include "octree/kd.h"
#include "octree/kd_kernels.h"
#include "octree/octree.h"
#include "primitives/bounds.h"
#include "primitives/gather_kernels.h"
#include "primitives/prefix_sum.h"
#include "primitives/sort.h"

#include <float.h>

/* Each element of the table may stand for eight nodes, whose total must fit 32 bits. */
#define MOST_TABLE_ELEMENTS (GPCL_MAX_POINTS / 4)

/* The last of the level starts is spare. It carries the height of the k-d trees, so that one copy
 * brings both to the host. */
#define HEIGHT_WORD (GPCL_OCTREE_LEVEL_WORDS - 1)

static double bound_of(uint64_t key, uint32_t size) {
  return gpcl_real_value(gpcl_real_of_key(key, size), size);
}

static gpcl_status fit_cube(gpcl_call *call, const gpcl_points *points,
                            const gpcl_octree_options *options, gpcl_octree *octree) {
  gpcl_bounds bounds;
  GPCL_TRY(gpcl_find_bounds(call->engine, points, &bounds));
  const bool is_double = gpcl_has_doubles(&points->layout), is_given = options->edge > 0;
  const bool is_empty = bounds.low[0] > bounds.high[0];
  const uint32_t size = gpcl_real_size(is_double);
  double low[3], high[3], half_edge = options->edge / 2;
  for (int axis = 0; axis < 3; axis++) {
    const double origin =
        gpcl_real_value(gpcl_real_bits(is_given ? options->origin[axis] : 0, size), size);
    low[axis] = is_empty ? origin : bound_of(bounds.low[axis], points->layout.size[axis]);
    high[axis] = is_empty ? origin : bound_of(bounds.high[axis], points->layout.size[axis]);
    const double end =
        gpcl_real_value(gpcl_real_bits(options->origin[axis] + options->edge, size), size);
    if (is_given && (low[axis] < origin || high[axis] > end || isinf(origin)))
      return GPCL_FAIL(call->error, GPCL_ERROR_ARGUMENT,
                       "the points span %g to %g along %c, but the cube only %g to %g", low[axis],
                       high[axis], "xyz"[axis], origin, end);
    if (is_given) {
      low[axis] = origin;
      high[axis] = end;
    } else {
      half_edge = GPCL_MAX(half_edge, high[axis] / 2 - low[axis] / 2);
    }
  }
  half_edge = half_edge > 0 ? GPCL_MAX(half_edge, GPCL_MIN_LEAF / 2) : 0.5;
  octree->edge = 2 * half_edge;
  octree->cube =
      (gpcl_octree_cube){.scale = gpcl_real_bits(ldexp(1, options->depth) / half_edge, size),
                         .depth = (uint32_t)options->depth,
                         .is_double = is_double};
  for (int axis = 0; axis < 3; axis++) {
    const double end = is_given ? high[axis] : GPCL_MAX(low[axis] + octree->edge, high[axis]);
    octree->cube.low[axis] = gpcl_real_bits(low[axis], size);
    octree->cube.high[axis] = gpcl_real_bits(GPCL_MIN(end, is_double ? DBL_MAX : FLT_MAX), size);
  }
  return GPCL_OK;
}

typedef struct cell_keys {
  const gpcl_points *points;
  const gpcl_octree_cube *cube;
  uint64_t *of_entry;
} cell_keys;

/* The pass for the low word computes the whole keys, and keeps them for the pass after it. */
static gpcl_status write_cell_keys(gpcl_engine *engine, const void *source, gpcl_key_word word,
                                   const gpcl_pairs *pairs) {
  const cell_keys *keys = source;
  const gpcl_extent slots = gpcl_exactly(pairs->count);
  if (word.shift == 0)
    return GPCL_LAUNCH(engine, octree_key_point, slots, .points = keys->points->data,
                       .keys = keys->of_entry, .words = pairs->keys, .entries = pairs->values,
                       .cube = *keys->cube, .layout = keys->points->layout);
  return GPCL_LAUNCH(engine, octree_high_word, slots, .keys = keys->of_entry, .entries = word.order,
                     .words = pairs->keys);
}

/* Gives the entry and the key of each slot. */
static gpcl_status sort_by_cell(gpcl_engine *engine, const gpcl_octree_cube *cube,
                                gpcl_kd_forest *forest, const uint64_t **keys) {
  const uint32_t count = forest->points->count;
  cell_keys source = {.points = forest->points, .cube = cube};
  const gpcl_wide_key key = {write_cell_keys, &source, 1, {3 * cube->depth + 1}};
  uint64_t *of_slot;
  gpcl_pairs pairs;
  GPCL_TRY(GPCL_SCRATCH(engine, count, &source.of_entry));
  GPCL_TRY(GPCL_SCRATCH(engine, count, &of_slot));
  GPCL_TRY(gpcl_make_pairs(engine, count, &pairs));
  GPCL_TRY(gpcl_sort_by_key(engine, &key, NULL, &pairs));
  forest->entries = pairs.values;
  *keys = of_slot;
  return GPCL_LAUNCH(engine, gather, gpcl_exactly(count), .from = (const uint8_t *)source.of_entry,
                     .entries = pairs.values, .to = (uint8_t *)of_slot, .size = sizeof *of_slot);
}

static gpcl_status find_leaves(gpcl_engine *engine, uint32_t max_leaf_points,
                               gpcl_kd_forest *forest, gpcl_octree_table_args *table) {
  const uint32_t count = forest->points->count, elements = count + 1;
  uint8_t *markers, *levels;
  uint32_t *ranks, *begin, marked;
  GPCL_TRY(GPCL_SCRATCH(engine, elements, &markers));
  GPCL_TRY(GPCL_SCRATCH(engine, 2ul * elements, &levels));
  GPCL_TRY(GPCL_SCRATCH(engine, elements + 1, &ranks));
  GPCL_TRY(GPCL_SCRATCH(engine, elements, &begin));
  GPCL_TRY(GPCL_LAUNCH(engine, octree_mark_leaf, gpcl_exactly(elements), .keys = table->keys,
                       .markers = markers, .levels = levels, .count = count, .depth = table->depth,
                       .max_leaf_points = max_leaf_points));
  GPCL_TRY(gpcl_prefix_sum(engine, gpcl_marker_addends(markers, NULL, elements), ranks));
  GPCL_TRY(GPCL_LAUNCH(engine, octree_list_leaf, gpcl_exactly(elements), .markers = markers,
                       .ranks = ranks, .begin = begin));
  GPCL_TRY(gpcl_read_back(engine, &marked, ranks + elements, sizeof marked));
  forest->leaves = table->leaves = marked - 1;
  forest->leaf_ranks = ranks;
  table->levels = levels;
  table->begin = begin;
  return GPCL_OK;
}

static gpcl_extent table_elements(const gpcl_octree_table_args *table) {
  return gpcl_exactly((table->depth + 1) * table->leaves);
}

/* Fills the level starts, on the engine and in `octree`, and the forest's height. */
static gpcl_status count_nodes(gpcl_engine *engine, gpcl_kd_forest *forest,
                               gpcl_octree_table_args *table, gpcl_octree *octree) {
  if ((table->depth + 1ul) * table->leaves > MOST_TABLE_ELEMENTS)
    return GPCL_FAIL(engine->error, GPCL_ERROR_LIMIT,
                     "%u leaves are too many for a depth of %u; lower it, or set max_leaf_points",
                     table->leaves, table->depth);
  const gpcl_extent elements = table_elements(table);
  const uint32_t blocks =
      octree->flat_leaves ? 0 : GPCL_DIVIDE_UP(forest->points->count, GPCL_FANOUT);
  GPCL_TRY(GPCL_SCRATCH(engine, elements.most, &table->markers));
  GPCL_TRY(GPCL_SCRATCH(engine, elements.most + 1, &table->ranks));
  GPCL_TRY(GPCL_FILLED_SCRATCH(engine, GPCL_OCTREE_LEVEL_WORDS, 0xFF, &table->level_starts));
  GPCL_TRY(gpcl_launch(engine, &gpcl_octree_mark_node_kernel, elements, table));
  GPCL_TRY(gpcl_prefix_sum(engine, gpcl_marker_addends(table->markers, NULL, elements.most),
                           table->ranks));
  GPCL_TRY(gpcl_launch(engine, &gpcl_octree_count_level_kernel, gpcl_exactly(HEIGHT_WORD), table));
  GPCL_TRY(GPCL_LAUNCH(engine, octree_measure_kd, gpcl_exactly(blocks), .ranks = forest->leaf_ranks,
                       .begin = table->begin, .inverted_height = table->level_starts + HEIGHT_WORD,
                       .leaves = table->leaves));
  GPCL_TRY(gpcl_read_back(engine, octree->level_starts, table->level_starts,
                          sizeof octree->level_starts));
  forest->height = ~octree->level_starts[HEIGHT_WORD];
  return GPCL_OK;
}

/* Sets the octree's layout, and returns its total size in bytes. */
static size_t lay_out(gpcl_octree *octree) {
  const size_t nodes = octree->level_starts[octree->cube.depth + 1],
               splits = octree->index.shape.leaves;
  gpcl_octree_layout *layout = &octree->layout;
  layout->keys = sizeof octree->level_starts;
  layout->planes = layout->keys + nodes * sizeof(uint64_t);
  layout->labels = layout->planes + splits * gpcl_real_size(octree->cube.is_double);
  layout->leaves = layout->labels + nodes * sizeof(uint32_t);
  layout->begin = layout->leaves + nodes * sizeof(uint32_t);
  layout->axes = layout->begin + (octree->leaves + 1ul) * sizeof(uint32_t);
  return layout->axes + splits;
}

static gpcl_status write_nodes(gpcl_engine *engine, const gpcl_octree_table_args *table) {
  const gpcl_octree_layout *layout = &table->layout;
  uint8_t *data = table->data;
  GPCL_TRY(gpcl_fill(engine, data, 0, layout->leaves));
  GPCL_TRY(gpcl_fill(engine, data + layout->leaves, 0xFF, layout->begin - layout->leaves));
  GPCL_TRY(gpcl_transfer(engine, GPCL_WITHIN_ENGINE, data, table->level_starts, layout->keys));
  GPCL_TRY(gpcl_transfer(engine, GPCL_WITHIN_ENGINE, data + layout->begin, table->begin,
                         layout->axes - layout->begin));
  return gpcl_launch(engine, &gpcl_octree_write_node_kernel, table_elements(table), table);
}

gpcl_status gpcl_run_octree_build(gpcl_call *call, const void *argument) {
  const gpcl_octree_build_job *job = argument;
  gpcl_engine *engine = call->engine;
  gpcl_octree *octree = job->octree;
  gpcl_index *index = &octree->index;
  gpcl_source source;
  uint8_t *tree, *tree_points;
  GPCL_TRY(gpcl_begin_index(call, index, &job->input, &source, &tree));
  index->find_start_leaves = gpcl_find_octree_start_leaves;
  octree->flat_leaves = job->options.flat_leaves;

  gpcl_kd_forest forest = {.points = &source.points};
  gpcl_octree_table_args table = {.depth = (uint32_t)job->options.depth};
  GPCL_TRY(fit_cube(call, &source.points, &job->options, octree));
  GPCL_TRY(sort_by_cell(engine, &octree->cube, &forest, &table.keys));
  GPCL_TRY(find_leaves(engine, job->options.max_leaf_points, &forest, &table));
  GPCL_TRY(count_nodes(engine, &forest, &table, octree));
  octree->leaves = table.leaves;
  GPCL_TRY(gpcl_renew_resident(call, &octree->nodes, lay_out(octree), &table.data));
  forest.data = table.data;
  forest.layout = table.layout = octree->layout;
  GPCL_TRY(write_nodes(engine, &table));
  GPCL_TRY(gpcl_build_kd_forest(engine, &forest, &tree_points));
  GPCL_TRY(gpcl_fill_tree(engine, tree_points, index->shape, tree));
  GPCL_TRY(gpcl_finish_index(call, index, &source, tree));
  gpcl_commit_resident(call, &octree->nodes, table.data);
  return GPCL_OK;
}
