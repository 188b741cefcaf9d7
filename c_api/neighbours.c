/* The index and its searches, and the search of a batch. */
#include "batches.h"
#include "neighbours/batch.h"
#include "neighbours/index.h"
#include "rows.h"

#include <stdlib.h>

static gpcl_status check_owner(gpcl_context *context, const gpcl_index *index) {
  if (index->context != context)
    return GPCL_REFUSE(&context->error, "the index was built by another context; use that one");
  return GPCL_OK;
}

const gpcl_row gpcl_index_build_row = {
    .about = {.name = "index_build", .help = "build a search tree"},
    .log_name = "index build",
    .cost = GPCL_BUCKETING,
    .run = gpcl_run_index_build};

gpcl_status gpcl_index_build(gpcl_context *context, const gpcl_cloud *cloud, gpcl_index **index) {
  GPCL_TRY(gpcl_begin(context));
  GPCL_HOLD(context, cloud, index);
  gpcl_error *error = &context->error;
  GPCL_TRY(gpcl_check_given(error, index, "the place for the index"));
  gpcl_index_job job = {.index = *index};
  gpcl_request request = {GPCL_REQUEST_FROM(gpcl_index_build_row), .job = &job};
  GPCL_TRY(gpcl_check_cloud(error, cloud, true, &job.input, &request));
  if (*index) {
    GPCL_TRY(check_owner(context, *index));
    return gpcl_dispatch(context, &request);
  }
  job.index = calloc(1, sizeof *job.index);
  if (!job.index)
    return GPCL_FAIL(error, GPCL_ERROR_MEMORY, "out of host memory for an index");
  job.index->context = context;
  const gpcl_status status = gpcl_dispatch(context, &request);
  if (status == GPCL_OK)
    *index = job.index;
  else
    gpcl_index_destroy(job.index);
  return status;
}

void gpcl_index_destroy(gpcl_index *index) {
  if (index)
    gpcl_free_resident(&index->memory);
  free(index);
}

gpcl_index_info gpcl_describe_index(const gpcl_index *index) {
  if (!index)
    return (gpcl_index_info){0};
  return (gpcl_index_info){.count = index->shape.count,
                           .type = index->shape.is_double ? GPCL_FLOAT64 : GPCL_FLOAT32,
                           .bytes = gpcl_resident_use(&index->memory)};
}

static gpcl_status search(gpcl_context *context, gpcl_index *index, const gpcl_cloud *queries,
                          const gpcl_radius_options *radius, size_t k,
                          const gpcl_neighbours *neighbours) {
  gpcl_error *error = &context->error;
  GPCL_HOLD(context, queries, radius, neighbours);
  GPCL_TRY(gpcl_check_given(error, index, "the index"));
  GPCL_TRY(check_owner(context, index));
  if (!gpcl_has_contents(&index->memory))
    return GPCL_REFUSE(error, "the index's last build failed; build it again");
  GPCL_TRY(gpcl_check_given(error, neighbours, "neighbours"));
  const size_t real = gpcl_real_size(index->shape.is_double);
  const gpcl_row *row = radius ? &gpcl_radius_search_row : &gpcl_nearest_search_row;
  gpcl_input input;
  const gpcl_search_job job = {index, queries ? &input : NULL, radius, (uint32_t)k, neighbours};
  gpcl_request request = {
      GPCL_REQUEST_FROM(*row), .points = index->shape.count,
      .outputs = {GPCL_WORDS_OUTPUT(neighbours, indices),
                  {neighbours->squared_distances, real, real, "squared_distances"},
                  GPCL_WORDS_OUTPUT(neighbours, counts),
                  GPCL_WORDS_OUTPUT(neighbours, begin)},
      .job = &job};
  if (queries)
    GPCL_TRY(gpcl_check_cloud(error, queries, true, &input, &request));
  if (!radius && k > GPCL_MAX_POINTS / GPCL_MAX(request.points, 1))
    return GPCL_FAIL(error, GPCL_ERROR_LIMIT,
                     "%zu neighbours for each of %zu queries are past the limit of %zu in one call",
                     k, request.points, GPCL_MAX_POINTS);
  GPCL_TRY(gpcl_check_output_arrays(error, &request));
  return gpcl_dispatch(context, &request);
}

typedef struct nearest_options {
  size_t k;
} nearest_options;

static gpcl_status check_nearest(gpcl_error *error, const void *options, const gpcl_input *input) {
  (void)input;
  if (((const nearest_options *)options)->k == 0)
    return GPCL_REFUSE(error, "k is 0; ask for at least one neighbour");
  return GPCL_OK;
}

static const gpcl_parameter nearest_parameters[] = {
    {"k", "the neighbours to find", GPCL_MEMBER(nearest_options, k), .is_required = true}, {0}};

const gpcl_row gpcl_nearest_search_row = {
    .about = {.name = "nearest_search",
              .help = "find the k nearest points of each query",
              GPCL_OPTIONS(nearest_options, .k = 8)},
    .parameters = nearest_parameters,
    .check = check_nearest,
    .log_name = "nearest search",
    .cost = GPCL_SEARCHING,
    .run = gpcl_run_index_search};

gpcl_status gpcl_nearest_search(gpcl_context *context, gpcl_index *index, const gpcl_cloud *queries,
                                size_t k, const gpcl_neighbours *neighbours) {
  GPCL_TRY(gpcl_begin(context));
  GPCL_TRY(check_nearest(&context->error, &(nearest_options){k}, NULL));
  return search(context, index, queries, NULL, k, neighbours);
}

static gpcl_status check_batch_search(gpcl_error *error, const void *options,
                                      const gpcl_input *input) {
  const nearest_options nearest = {((const gpcl_batch_search_options *)options)->k};
  return check_nearest(error, &nearest, input);
}

static const gpcl_parameter batch_search_parameters[] = {
    {"k", "the neighbours to find", GPCL_MEMBER(gpcl_batch_search_options, k), .is_required = true},
    {"float64_points", "the points are doubles",
     GPCL_MEMBER(gpcl_batch_search_options, float64_points)},
    {"float64_queries", "the queries are doubles",
     GPCL_MEMBER(gpcl_batch_search_options, float64_queries)},
    {0}};

const gpcl_row gpcl_batch_search_row = {
    .about = {.name = "batch_search",
              .help = "find the k nearest points of each query in its cloud of a batch",
              GPCL_OPTIONS(gpcl_batch_search_options, .k = 8)},
    .parameters = batch_search_parameters,
    .check = check_batch_search,
    .log_name = "batch search",
    .cost = GPCL_SEARCHING,
    .run = gpcl_run_batch_search};

/* The core counts a row's width in words, so a side of doubles is added again as twice as wide. */
static gpcl_status add_reals(gpcl_error *error, const gpcl_batch *batch, const char *name, int side,
                             gpcl_batch_search_job *job, gpcl_request *request) {
  GPCL_TRY(gpcl_add_positions(error, batch, name, side, &job->input, request));
  if (!job->search.is_double[side])
    return GPCL_OK;
  if ((uintptr_t)batch->data % sizeof(double) != 0)
    return GPCL_REFUSE(error, "the %s are not aligned to %zu bytes", name, sizeof(double));
  gpcl_batch in_words = *batch;
  in_words.width *= 2;
  return gpcl_add_positions(error, &in_words, name, side, &job->input, request);
}

gpcl_status gpcl_batch_search(gpcl_context *context, const gpcl_batch *points,
                              const gpcl_batch *queries, const gpcl_batch_search_options *options,
                              gpcl_array *indices, gpcl_array *squared_distances) {
  GPCL_TRY(gpcl_begin(context));
  GPCL_HOLD(context, points, queries, options);
  gpcl_error *error = &context->error;
  GPCL_TRY(gpcl_check_given(error, options, "options"));
  GPCL_TRY(check_batch_search(error, options, NULL));
  const bool is_double = options->float64_points;
  gpcl_batch_search_job job = {
      .search = {.k = (uint32_t)options->k,
                 .is_double = {is_double, queries ? options->float64_queries : is_double},
                 .is_own = !queries},
      .indices = indices,
      .squared_distances = squared_distances};
  gpcl_request request = {GPCL_REQUEST_FROM(gpcl_batch_search_row), .job = &job};
  GPCL_TRY(add_reals(error, points, "points", GPCL_POINT_SIDE, &job, &request));
  GPCL_TRY(
      add_reals(error, queries ? queries : points, "queries", GPCL_CENTRE_SIDE, &job, &request));
  gpcl_batch *centres = &job.input.sides[GPCL_CENTRE_SIDE];
  if (!queries)
    centres->data = NULL;
  GPCL_TRY(
      gpcl_add_words_output(error, indices, centres->count, options->k, "indices", 0, &request));
  GPCL_TRY(gpcl_add_words_output(error, squared_distances, centres->count, options->k,
                                 "squared_distances", 1, &request));
  request.outputs[1].size = request.outputs[1].alignment = gpcl_real_size(is_double);
  GPCL_TRY(gpcl_check_output_arrays(error, &request));
  return gpcl_dispatch(context, &request);
}

static gpcl_status check_radius(gpcl_error *error, const void *options, const gpcl_input *input) {
  (void)input;
  const double radius = ((const gpcl_radius_options *)options)->radius;
  if (!(radius >= 0))
    return GPCL_REFUSE(error, "the radius is %g; it must be 0 or more", radius);
  return GPCL_OK;
}

static const gpcl_parameter radius_parameters[] = {
    {"radius", "the distance to search within", GPCL_MEMBER(gpcl_radius_options, radius),
     .is_required = true},
    {"strict", "leave out a point exactly at the radius", GPCL_MEMBER(gpcl_radius_options, strict)},
    {"max_neighbours", "only the nearest so many; 0 for all",
     GPCL_MEMBER(gpcl_radius_options, max_neighbours)},
    {0}};

const gpcl_row gpcl_radius_search_row = {
    .about = {.name = "radius_search",
              .help = "find the points within a radius of each query",
              GPCL_OPTIONS(gpcl_radius_options, .radius = 0.5)},
    .parameters = radius_parameters,
    .check = check_radius,
    .log_name = "radius search",
    .cost = GPCL_SEARCHING,
    .run = gpcl_run_index_search};

gpcl_status gpcl_radius_search(gpcl_context *context, gpcl_index *index, const gpcl_cloud *queries,
                               const gpcl_radius_options *options,
                               const gpcl_neighbours *neighbours) {
  GPCL_TRY(gpcl_begin(context));
  GPCL_TRY(gpcl_check_given(&context->error, options, "options"));
  GPCL_TRY(check_radius(&context->error, options, NULL));
  const size_t most = options->max_neighbours ? options->max_neighbours : GPCL_MAX_POINTS;
  return search(context, index, queries, options, GPCL_MIN(most, GPCL_MAX_POINTS), neighbours);
}

/* An octree's searches, in octree.c, call the two above on its index. So their rows only describe
 * them, and have nothing to run. */

const gpcl_row gpcl_octree_nearest_search_row = {
    .about = {.name = "octree_nearest_search",
              .help = "find an octree's k nearest points to each query",
              GPCL_OPTIONS(nearest_options, .k = 8)},
    .parameters = nearest_parameters,
    .check = check_nearest};

const gpcl_row gpcl_octree_radius_search_row = {
    .about = {.name = "octree_radius_search",
              .help = "find an octree's points within a radius of each query",
              GPCL_OPTIONS(gpcl_radius_options, .radius = 0.5)},
    .parameters = radius_parameters,
    .check = check_radius};
