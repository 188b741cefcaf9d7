/* The points in each of a batch of boxes: counted first, then listed. */
#include "context/bring.h"
#include "context/deliver.h"
#include "octree/box_kernels.h"
#include "octree/octree.h"
#include "primitives/gather_kernels.h"
#include "primitives/rows.h"
#include "primitives/sort.h"

/* What a box costs the CPU, in points of a simple pass. */
#define BOX_WEIGHT 256

/* On a GPU, each box's search is cut into parts until there are about this many. */
#define GPU_ITEMS_WANTED 32768u

/* Rounds the bound towards the inside of the box, so that every coordinate compares with the key as
 * it would with the double. */
static uint64_t key_of_bound(double bound, bool is_upper, bool is_double) {
  const uint64_t bits = gpcl_real_bits(bound, gpcl_real_size(is_double));
  const double rounded = gpcl_real_value(bits, gpcl_real_size(is_double));
  const uint64_t key = gpcl_octree_order_key(bits, is_double);
  return is_upper ? key - (rounded > bound) : key + (rounded < bound);
}

static gpcl_status send_bounds(gpcl_call *call, const gpcl_octree_box_job *job,
                               const uint64_t **bounds) {
  const size_t count = 6 * (size_t)job->count;
  uint64_t *keys;
  GPCL_TRY(gpcl_take(call->engine, GPCL_POOL_STAGING, count * sizeof *keys, &keys));
  for (size_t i = 0; i < count; i++)
    keys[i] = key_of_bound(job->boxes[i], i % 6 >= 3, job->octree->cube.is_double);
  return gpcl_bring_to_engine(call, keys, count * sizeof *keys, GPCL_MEMORY_HOST, bounds);
}

/* Turns the items' counts into their offsets in the result, and gives each box's row. */
static gpcl_status lay_out_rows(gpcl_call *call, const gpcl_octree_box_job *job,
                                gpcl_octree_search_box_args *args, uint32_t *elements) {
  const gpcl_neighbours *outputs = job->outputs;
  const uint32_t items = job->count * args->parts, *counts = args->offsets;
  gpcl_row_totals totals;
  GPCL_TRY(GPCL_SCRATCH(call->engine, items + 1, &args->offsets));
  GPCL_TRY(gpcl_lay_out_rows(call->engine, counts, items, args->offsets, &totals));
  if (totals.elements > GPCL_MAX_POINTS && (outputs->indices || outputs->begin))
    return GPCL_FAIL(call->error, GPCL_ERROR_LIMIT,
                     "%llu points are past the limit of %zu in one call; use fewer boxes",
                     (unsigned long long)totals.elements, GPCL_MAX_POINTS);
  *elements = (uint32_t)totals.elements;
  if (!outputs->counts && !outputs->begin)
    return GPCL_OK;
  gpcl_octree_describe_box_args rows = {.offsets = args->offsets, .parts = args->parts};
  GPCL_TRY(gpcl_add_exact_words(call, outputs->counts, "counts", job->count, &rows.counts));
  GPCL_TRY(gpcl_add_exact_words(call, outputs->begin, "begin", job->count, &rows.begin));
  return gpcl_launch(call->engine, &gpcl_octree_describe_box_kernel, gpcl_exactly(job->count),
                     &rows);
}

/* The order of the points in a leaf depends on the back end, so the result is sorted: by entry, and
 * then stably by box. */
static gpcl_status list_rows(gpcl_call *call, const gpcl_octree_box_job *job, gpcl_extent items,
                             gpcl_octree_search_box_args args, uint32_t elements) {
  gpcl_engine *engine = call->engine;
  gpcl_pairs pairs;
  GPCL_TRY(gpcl_make_pairs(engine, elements, &pairs));
  args.entries = pairs.keys;
  args.rows = pairs.values;
  GPCL_TRY(gpcl_launch(engine, &gpcl_octree_search_box_kernel, items, &args));
  GPCL_TRY(gpcl_sort_pairs(engine, &pairs, gpcl_bit_length(args.shape.count)));
  uint32_t *const rows = pairs.values;
  pairs.values = pairs.keys;
  pairs.keys = rows;
  GPCL_TRY(gpcl_sort_pairs(engine, &pairs, gpcl_bit_length(GPCL_MAX(job->count, 1u) - 1)));
  uint32_t *indices = NULL;
  GPCL_TRY(gpcl_add_exact_words(call, job->outputs->indices, "indices", elements, &indices));
  return GPCL_LAUNCH(engine, look_up, gpcl_exactly(elements),
                     .table = gpcl_indices_of_entries(&job->octree->index, args.tree),
                     .keys = pairs.values, .values = indices);
}

gpcl_status gpcl_run_octree_boxes(gpcl_call *call, const void *argument) {
  const gpcl_octree_box_job *job = argument;
  gpcl_engine *engine = call->engine;
  const uint32_t boxes = job->count;
  gpcl_octree_search_box_args args = {.shape = job->octree->index.shape};
  const uint32_t parts = gpcl_runs_on_host(engine) ? 1 : GPU_ITEMS_WANTED / (boxes + 1) + 1;
  args.blocks = GPCL_DIVIDE_UP(args.shape.leaves, parts);
  args.parts = GPCL_DIVIDE_UP(args.shape.leaves, args.blocks);
  const uint32_t count = boxes * args.parts;
  const gpcl_extent items = gpcl_weighted(count, BOX_WEIGHT);
  uint32_t elements;
  GPCL_TRY(gpcl_find_resident(call, &job->octree->index.memory, &args.tree));
  GPCL_TRY(send_bounds(call, job, &args.bounds));
  GPCL_TRY(GPCL_SCRATCH(engine, count, &args.offsets));
  GPCL_TRY(gpcl_launch(engine, &gpcl_octree_search_box_kernel, items, &args));
  GPCL_TRY(lay_out_rows(call, job, &args, &elements));
  if (job->outputs->indices)
    GPCL_TRY(list_rows(call, job, items, args, elements));
  return gpcl_deliver(call);
}
