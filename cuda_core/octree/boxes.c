/* The points in each of a batch of boxes: counted first, then listed. */
#include "backend/heavy.h"
#include "octree/octree.h"

/* What a box costs the CPU, in points of a simple pass. */
#define BOX_WEIGHT 256

#define GPU_ITEMS_WANTED 32768u

/* Rounds inwards, so that a coordinate compares with the key as it does with the double. */
static uint64_t key_of_bound(double bound, bool is_upper, bool wide) {
  const uint64_t bits = gpcl_real_bits(bound, gpcl_real_size(wide));
  const double rounded = gpcl_real_value(bits, gpcl_real_size(wide));
  const uint64_t key = gpcl_octree_order(bits, wide);
  return is_upper ? key - (rounded > bound) : key + (rounded < bound);
}

static gpcl_status send_bounds(gpcl_call *call, const gpcl_octree_box_job *job,
                               const uint64_t **bounds) {
  const size_t count = 6 * (size_t)job->count;
  uint64_t *keys;
  GPCL_TRY(gpcl_take(call->engine, GPCL_POOL_STAGING, count * sizeof *keys, &keys));
  for (size_t i = 0; i < count; i++)
    keys[i] = key_of_bound(job->boxes[i], i % 6 >= 3, job->octree->cube.wide);
  return gpcl_bring_to_engine(call, keys, count * sizeof *keys, GPCL_MEMORY_HOST, bounds);
}

/* Makes `count` words of host memory a result, if it is wanted. */
static gpcl_status give_words(gpcl_call *call, gpcl_array *array, const char *name,
                              const uint32_t *words, uint32_t count) {
  uint32_t *result = NULL;
  GPCL_TRY(gpcl_add_exact_words(call, array, name, count, &result));
  return array ? gpcl_transfer(call->engine, GPCL_TO_ENGINE, result, words, count * sizeof *words)
               : GPCL_OK;
}

/* Turns the items' counts into places, on the host, which must learn the total. */
static gpcl_status lay_out_rows(gpcl_call *call, const gpcl_octree_box_job *job,
                                const gpcl_octree_search_box_args *args, uint32_t *elements) {
  const size_t boxes = job->count, items = boxes * args->parts;
  uint32_t *places;
  GPCL_TRY(
      gpcl_take(call->engine, GPCL_POOL_STAGING, (items + 2 * boxes) * sizeof *places, &places));
  uint32_t *counts = places + items, *begin = counts + boxes;
  GPCL_TRY(gpcl_read_back(call->engine, places, args->places, items * sizeof *places));
  uint64_t total = 0;
  for (size_t box = 0; box < boxes; box++) {
    begin[box] = (uint32_t)total;
    for (size_t item = box * args->parts; item < (box + 1) * args->parts; item++) {
      const uint32_t count = places[item];
      places[item] = (uint32_t)total;
      total += count;
    }
    counts[box] = (uint32_t)total - begin[box];
  }
  if (total > GPCL_MAX_POINTS && (job->outputs->indices || job->outputs->begin))
    return GPCL_FAIL(call->error, GPCL_ERROR_LIMIT,
                     "%llu points are past the limit of %zu in one call; use fewer boxes",
                     (unsigned long long)total, GPCL_MAX_POINTS);
  *elements = (uint32_t)total;
  GPCL_TRY(give_words(call, job->outputs->counts, "counts", counts, job->count));
  GPCL_TRY(give_words(call, job->outputs->begin, "begin", begin, job->count));
  return gpcl_transfer(call->engine, GPCL_TO_ENGINE, args->places, places, items * sizeof *places);
}

/* The order within a leaf depends on the back end, so rows are sorted: by entry, then by box. */
static gpcl_status list_rows(gpcl_call *call, const gpcl_octree_box_job *job, gpcl_extent items,
                             gpcl_octree_search_box_args args, uint32_t elements) {
  gpcl_engine *engine = call->engine;
  gpcl_pairs pairs;
  GPCL_TRY(gpcl_make_pairs(engine, elements, &pairs));
  args.entries = pairs.keys;
  args.rows = pairs.values;
  GPCL_TRY(engine->table->launch(engine, GPCL_KERNEL_octree_search_box, items, &args));
  GPCL_TRY(engine->table->sort(engine, &pairs, gpcl_bit_length(args.shape.count)));
  uint32_t *const rows = pairs.values;
  pairs.values = pairs.keys;
  pairs.keys = rows;
  GPCL_TRY(engine->table->sort(engine, &pairs, gpcl_bit_length(GPCL_MAX(job->count, 1u) - 1)));
  uint32_t *indices = NULL;
  GPCL_TRY(gpcl_add_exact_words(call, job->outputs->indices, "indices", elements, &indices));
  return GPCL_LAUNCH(engine, look_up, gpcl_exactly(elements),
                     .table = gpcl_index_names(&job->octree->index, args.tree),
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
  const gpcl_extent items = gpcl_heavy_items(engine, &count, BOX_WEIGHT);
  uint32_t elements;
  GPCL_TRY(gpcl_find_resident(call, &job->octree->index.memory, &args.tree));
  GPCL_TRY(send_bounds(call, job, &args.bounds));
  GPCL_TRY(GPCL_SCRATCH(engine, count, &args.places));
  GPCL_TRY(engine->table->launch(engine, GPCL_KERNEL_octree_search_box, items, &args));
  GPCL_TRY(lay_out_rows(call, job, &args, &elements));
  if (job->outputs->indices)
    GPCL_TRY(list_rows(call, job, items, args, elements));
  return gpcl_deliver_exact(call);
}
