/* Each cloud of a batch gets a search tree of its own. On a GPU that takes several launches a
 * cloud, so CUDA instead scans small clouds in one launch for the whole batch (scan.cu). */
#include "neighbours/batch.h"

#include "context/deliver.h"
#include "neighbours/build.h"
#include "neighbours/cuda_kernels.h"
#include "neighbours/search.h"

/* In the time that a GPU takes to build and search one cloud's tree, it can measure so many pairs
 * of a point and a query; or, if there are too few queries to keep it busy, go through so many
 * points. Measured on an H100, by forcing each method in turn. */
#define PAIRS_PER_TREE ((uint64_t)40000000)
#define POINTS_PER_TREE ((uint64_t)16384)

static gpcl_points points_of(const gpcl_batch_source *source, const gpcl_cloud_search *search,
                             int side, size_t first, uint32_t count) {
  const uint32_t stride = source->shape.width[side] * sizeof(uint32_t);
  const uint32_t real = gpcl_real_size(search->is_double[side]);
  return (gpcl_points){.data = count ? (const uint8_t *)source->data[side] + first * stride : NULL,
                       .layout = {stride, {0, real, 2 * real}, {real, real, real}},
                       .count = count};
}

static gpcl_status search_cloud(gpcl_engine *engine, const gpcl_cloud_search *search,
                                const gpcl_points *points, const gpcl_points *queries,
                                size_t first_slot) {
  const gpcl_pool_mark mark = gpcl_mark_scratch(engine);
  gpcl_tree tree;
  GPCL_TRY(gpcl_build_scratch_tree(engine, points, &tree));
  gpcl_search_args args = gpcl_begin_search(&tree, search->is_own ? NULL : queries);
  args.k = search->k;
  args.entries = search->indices + first_slot;
  args.distances = search->distances + first_slot * gpcl_real_size(tree.shape.is_double);
  GPCL_TRY(gpcl_list_neighbours(engine, args, (size_t)queries->count * search->k));
  gpcl_release_scratch(engine, mark);
  return GPCL_OK;
}

gpcl_status gpcl_search_each_cloud(gpcl_engine *engine, const gpcl_batch_source *source,
                                   const gpcl_cloud_search *search) {
  size_t first_point = 0, first_query = 0;
  for (uint32_t cloud = 0; cloud < source->shape.clouds; cloud++) {
    const gpcl_points points = points_of(source, search, GPCL_POINT_SIDE, first_point,
                                         gpcl_size_of_cloud(source, GPCL_POINT_SIDE, cloud));
    const gpcl_points queries = points_of(source, search, GPCL_CENTRE_SIDE, first_query,
                                          gpcl_size_of_cloud(source, GPCL_CENTRE_SIDE, cloud));
    if (queries.count > 0)
      GPCL_TRY(search_cloud(engine, search, &points, &queries, first_query * search->k));
    first_point += points.count;
    first_query += queries.count;
  }
  return GPCL_OK;
}

size_t gpcl_search_workspace(size_t points) {
  /* The tree and the scratch of its build, as tree.h gives them, and the top levels of any tree. */
  const size_t bytes_per_point = 64, fixed_bytes = (size_t)64 << 10;
  return points * bytes_per_point + fixed_bytes;
}

bool gpcl_scan_beats_trees(const gpcl_batch_source *source) {
  const uint32_t clouds = source->shape.clouds;
  uint64_t pairs = 0, largest = 0;
  for (uint32_t cloud = 0; cloud < clouds; cloud++) {
    const uint64_t points = gpcl_size_of_cloud(source, GPCL_POINT_SIDE, cloud);
    pairs += points * gpcl_size_of_cloud(source, GPCL_CENTRE_SIDE, cloud);
    largest = GPCL_MAX(largest, points);
  }
  return pairs <= PAIRS_PER_TREE * clouds && largest <= POINTS_PER_TREE * clouds;
}

static bool scans_in_warps(const gpcl_engine *engine, const gpcl_batch_source *source,
                           const gpcl_cloud_search *search) {
  return gpcl_runs_tuned(engine, GPCL_BACKEND_CUDA) && search->k <= GPCL_LONGEST_SCAN_LIST &&
         !search->is_double[GPCL_POINT_SIDE] && !search->is_double[GPCL_CENTRE_SIDE] &&
         gpcl_scan_beats_trees(source);
}

static gpcl_status scan_in_warps(gpcl_engine *engine, const gpcl_batch_source *source,
                                 const gpcl_cloud_search *search) {
  const gpcl_scan_args args = {.points = source->data[GPCL_POINT_SIDE],
                               .queries = source->data[GPCL_CENTRE_SIDE],
                               .starts = source->starts,
                               .indices = search->indices,
                               .distances = (uint32_t *)search->distances,
                               .shape = source->shape,
                               .k = search->k};
  const gpcl_launch_shape shape = {
      .blocks = GPCL_DIVIDE_UP(source->shape.rows[GPCL_CENTRE_SIDE], GPCL_SEARCH_WARPS),
      .threads = GPCL_SEARCH_THREADS};
  return gpcl_launch_blocks(engine,
                            search->k <= 32 ? &gpcl_warp_scan_32_kernel : &gpcl_warp_scan_64_kernel,
                            shape, &args);
}

gpcl_status gpcl_run_batch_search(gpcl_call *call, const void *argument) {
  const gpcl_batch_search_job *job = argument;
  gpcl_engine *engine = call->engine;
  gpcl_cloud_search search = job->search;
  if (engine->lacks_doubles &&
      (search.is_double[GPCL_POINT_SIDE] || search.is_double[GPCL_CENTRE_SIDE]))
    return GPCL_FAIL(call->error, GPCL_ERROR_UNAVAILABLE,
                     "the device has no doubles, which float64 positions need");
  gpcl_batch_source source;
  GPCL_TRY(gpcl_stage_checked_batch(call, &job->input, &source));
  if (search.is_own)
    source.data[GPCL_CENTRE_SIDE] = source.data[GPCL_POINT_SIDE];
  const uint32_t slots = source.shape.rows[GPCL_CENTRE_SIDE] * search.k;
  GPCL_TRY(gpcl_add_exact_words(call, job->indices, "indices", slots, &search.indices));
  GPCL_TRY(gpcl_add_exact_result(call, job->squared_distances, "squared_distances",
                                 gpcl_real_size(search.is_double[GPCL_POINT_SIDE]), slots,
                                 &search.distances));
  GPCL_TRY(scans_in_warps(engine, &source, &search)
               ? scan_in_warps(engine, &source, &search)
               : gpcl_search_each_cloud(engine, &source, &search));
  return gpcl_deliver(call);
}
