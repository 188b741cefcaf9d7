/* Builds a gpcl_index, and lays out the results of its searches. tree.h describes the method.
 *
 * The results have a row for each query. The k nearest fill rows of k. A radius search runs twice:
 * once to count each query's neighbours, and after a prefix sum of the counts again to list
 * them. */
#include "neighbours/index.h"

#include "context/deliver.h"
#include "neighbours/build.h"
#include "neighbours/search.h"
#include "neighbours/search_kernels.h"
#include "primitives/gather_kernels.h"
#include "primitives/rows.h"

gpcl_status gpcl_begin_index(gpcl_call *call, gpcl_index *index, const gpcl_input *input,
                             gpcl_source *source, uint8_t **tree) {
  GPCL_TRY(gpcl_stage_positions(call, input, source));
  index->shape = gpcl_shape_tree(&source->points);
  index->has_indices = input->cloud.indices != NULL;
  const size_t indices_bytes = index->has_indices ? input->count * sizeof(uint32_t) : 0;
  return gpcl_renew_resident(call, &index->memory, gpcl_tree_bytes(&index->shape) + indices_bytes,
                             tree);
}

gpcl_status gpcl_finish_index(gpcl_call *call, gpcl_index *index, gpcl_source *source,
                              uint8_t *tree) {
  if (index->has_indices)
    GPCL_TRY(gpcl_entries_to_indices(call, source, NULL, gpcl_exactly(index->shape.count),
                                     (uint32_t *)(tree + gpcl_tree_bytes(&index->shape))));
  GPCL_TRY(gpcl_wait(call->engine));
  gpcl_commit_resident(call, &index->memory, tree);
  return GPCL_OK;
}

gpcl_status gpcl_run_index_build(gpcl_call *call, const void *argument) {
  const gpcl_index_job *job = argument;
  gpcl_source source;
  uint8_t *tree;
  GPCL_TRY(gpcl_begin_index(call, job->index, &job->input, &source, &tree));
  GPCL_TRY(gpcl_build_tree(call->engine, &source.points, tree));
  return gpcl_finish_index(call, job->index, &source, tree);
}

gpcl_status gpcl_find_index_tree(gpcl_call *call, gpcl_index *index, const uint8_t **tree) {
  if (index->shape.is_double && call->engine->lacks_doubles)
    return GPCL_FAIL(call->error, GPCL_ERROR_UNAVAILABLE,
                     "the device has no doubles, which a search among float64 positions needs");
  return gpcl_find_resident(call, &index->memory, tree);
}

const uint32_t *gpcl_indices_of_entries(const gpcl_index *index, const uint8_t *tree) {
  return index->has_indices ? (const uint32_t *)(tree + gpcl_tree_bytes(&index->shape)) : NULL;
}

static bool wants_rows(const gpcl_neighbours *outputs) {
  return outputs->indices || outputs->squared_distances;
}

/* Adds the `begin` output, and sets `*elements` to the total length of the rows. With a radius the
 * rows differ in length, so it also sets the search's `begin`, and its `k` to the longest row. */
static gpcl_status lay_out_rows(gpcl_call *call, const gpcl_search_job *job,
                                gpcl_search_args *search, uint32_t *elements) {
  gpcl_engine *engine = call->engine;
  const uint32_t queries = search->items;
  uint32_t *begin, *result = NULL;
  if (!job->radius) {
    *elements = queries * job->k;
    GPCL_TRY(gpcl_add_exact_words(call, job->outputs->begin, "begin", queries, &result));
    return GPCL_LAUNCH(engine, start_equal_row, gpcl_exactly(result ? queries : 0), .begin = result,
                       .length = job->k);
  }
  gpcl_row_totals totals;
  GPCL_TRY(GPCL_SCRATCH(engine, queries + 1, &begin));
  GPCL_TRY(gpcl_lay_out_rows(engine, search->counts, queries, begin, &totals));
  if (totals.elements > GPCL_MAX_POINTS)
    return GPCL_FAIL(call->error, GPCL_ERROR_LIMIT,
                     "%llu neighbours are past the limit of %zu in one call; use fewer queries, a "
                     "smaller radius or max_neighbours",
                     (unsigned long long)totals.elements, GPCL_MAX_POINTS);
  *elements = (uint32_t)totals.elements;
  search->begin = begin;
  search->k = totals.longest;
  GPCL_TRY(gpcl_add_exact_words(call, job->outputs->begin, "begin", queries, &result));
  return gpcl_transfer(engine, GPCL_WITHIN_ENGINE, result, begin,
                       result ? queries * sizeof *result : 0);
}

static gpcl_status emit_rows(gpcl_call *call, const gpcl_search_job *job, gpcl_search_args search) {
  const gpcl_neighbours *outputs = job->outputs;
  uint32_t elements;
  GPCL_TRY(lay_out_rows(call, job, &search, &elements));
  if (!wants_rows(outputs))
    return GPCL_OK;
  GPCL_TRY(gpcl_add_exact_words(call, outputs->indices, "indices", elements, &search.entries));
  GPCL_TRY(gpcl_add_exact_result(call, outputs->squared_distances, "squared_distances",
                                 gpcl_real_size(search.shape.is_double), elements,
                                 &search.distances));
  GPCL_TRY(gpcl_list_neighbours(call->engine, search, elements));
  if (!outputs->indices || !job->index->has_indices)
    return GPCL_OK;
  return GPCL_LAUNCH(call->engine, look_up, gpcl_exactly(elements),
                     .table = gpcl_indices_of_entries(job->index, search.tree),
                     .keys = search.entries, .values = search.entries);
}

gpcl_status gpcl_run_index_search(gpcl_call *call, const void *argument) {
  const gpcl_search_job *job = argument;
  const gpcl_neighbours *outputs = job->outputs;
  gpcl_tree tree = {.shape = job->index->shape};
  GPCL_TRY(gpcl_find_index_tree(call, job->index, &tree.data));
  gpcl_source queries;
  if (job->queries)
    GPCL_TRY(gpcl_stage_positions(call, job->queries, &queries));
  gpcl_search_args search = gpcl_begin_search(&tree, job->queries ? &queries.points : NULL);
  if (job->queries && job->index->find_start_leaves)
    GPCL_TRY(
        job->index->find_start_leaves(call, job->index, &queries.points, &search.start_leaves));
  search.k = job->k;
  if (job->radius)
    search.max_distance =
        gpcl_max_distance_of(job->radius->radius, job->radius->strict, tree.shape.is_double);

  GPCL_TRY(gpcl_add_result(call, outputs->counts, "counts", sizeof *search.counts,
                           gpcl_exactly(search.items), &search.counts));
  if (job->radius || !wants_rows(outputs))
    GPCL_TRY(gpcl_count_neighbours(call->engine, &search));
  if (wants_rows(outputs) || outputs->begin)
    GPCL_TRY(emit_rows(call, job, search));
  return gpcl_deliver(call);
}
