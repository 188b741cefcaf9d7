#include "cases.h"

#include <string.h>

#define WORD sizeof(int32_t)
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Adds a result, which the context lends, of elements of `size` bytes. */
static gpcl_array *want(check_call *call, const char *name, size_t size) {
  check_result *result = &call->results[call->result_count++];
  *result = (check_result){name, size, {.memory = call->memory}};
  return &result->array;
}

/* Adds a result that the case itself puts in `call->values`. */
static void *want_values(check_call *call, const char *name, size_t size, size_t count) {
  *want(call, name, size) = (gpcl_array){.data = call->values, .count = count};
  return call->values;
}

/* ---- Filters ---- */

static const double pose[] = {0.8, -0.6, 0, 1.5, 0.6, 0.8, 0, -2, 0, 0, 1, 0};
static const gpcl_grid_spec grid = {.leaf = {0.2, 0.2, 0.2}};
static const gpcl_range range = {.min = 3, .max = 40};
static const gpcl_box box = {.min = {-20, -10, -2}, .max = {20, 10, 1}, .rotation = {0, 0, 0.3}};
static const gpcl_limits limits = {.field = "intensity", .min = 0.2, .max = 0.5};
static const gpcl_radius_outlier_options lonely = {.radius = 0.5, .min_neighbours = 2};

static gpcl_outputs kept_points(check_call *call) {
  gpcl_outputs outputs = {.points = want(call, "points", call->cloud.stride)};
  outputs.indices = want(call, "indices", WORD);
  outputs.removed = want(call, "removed", WORD);
  return outputs;
}

static gpcl_status filter(check_call *call, const char *name, const void *options) {
  const gpcl_operation *operation = gpcl_find_operation(name);
  const gpcl_task task = {operation, options, operation->options_size};
  const gpcl_outputs outputs = kept_points(call);
  return gpcl_run_filters(call->context, &call->cloud, &task, 1, &outputs);
}

static gpcl_status centroids(check_call *call) {
  return gpcl_voxel_grid(call->context, &call->cloud, &(gpcl_voxel_options){.grid = grid},
                         &(gpcl_outputs){.points = want(call, "points", call->cloud.stride)});
}

static gpcl_status voxels_with(check_call *call, gpcl_policy policy) {
  const gpcl_voxel_options options = {.grid = grid, .policy = policy};
  gpcl_outputs outputs = {.points = want(call, "points", call->cloud.stride)};
  outputs.points_per_voxel = want(call, "points_per_voxel", WORD);
  outputs.voxel_cells = want(call, "voxel_cells", 3 * sizeof(int64_t));
  outputs.voxel_of_point = want(call, "voxel_of_point", WORD);
  return gpcl_voxel_grid(call->context, &call->cloud, &options, &outputs);
}

static gpcl_status centroids_and_tables(check_call *call) {
  return voxels_with(call, GPCL_POLICY_CENTROID);
}

static gpcl_status first_points(check_call *call) {
  return voxels_with(call, GPCL_POLICY_FIRST);
}

static gpcl_status nearest_points(check_call *call) {
  return voxels_with(call, GPCL_POLICY_NEAREST);
}

static gpcl_status uniform_points(check_call *call) {
  return voxels_with(call, GPCL_POLICY_UNIFORM);
}

static gpcl_status uniform_points_of_1_12(check_call *call) {
  return voxels_with(call, GPCL_POLICY_UNIFORM_1_12);
}

static gpcl_status crop_box(check_call *call) {
  return filter(call, "crop_box", &box);
}

static gpcl_status pass_through(check_call *call) {
  return filter(call, "pass_through", &limits);
}

static gpcl_status keep_range(check_call *call) {
  return filter(call, "range", &range);
}

static gpcl_status transform(check_call *call) {
  return filter(call, "transform", pose);
}

static gpcl_status radius_outliers(check_call *call) {
  return filter(call, "remove_radius_outliers", &lonely);
}

static gpcl_status statistical_outliers(check_call *call) {
  const gpcl_statistical_outlier_options options = {
      .k = 20, .multiplier = 1.5, .statistics = want_values(call, "statistics", sizeof(double), 3)};
  return filter(call, "remove_statistical_outliers", &options);
}

static gpcl_status chain(check_call *call) {
  const gpcl_voxel_options voxel = {.grid = grid};
  const gpcl_step steps[] = {{.transform = pose}, {.range = &range}, {.box = &box},
                             {.limits = &limits}, {.voxel = &voxel}, {.radius_outliers = &lonely}};
  return gpcl_run_chain(call->context, &call->cloud, steps, COUNT_OF(steps),
                        &(gpcl_outputs){.points = want(call, "points", call->cloud.stride)});
}

/* ---- The stages of a voxel filter ---- */

static gpcl_status find_grid(check_call *call) {
  gpcl_grid found = {0};
  const gpcl_status status =
      gpcl_find_grid(call->context, &call->cloud, &grid, &found, GPCL_MEMORY_HOST);
  /* Without `spec`, which has padding. */
  const size_t start = offsetof(gpcl_grid, min), bytes = sizeof found - start;
  memcpy(want_values(call, "the grid", sizeof(double), bytes / sizeof(double)),
         (const char *)&found + start, bytes);
  return status;
}

static gpcl_status hash_buckets(check_call *call) {
  gpcl_buckets buckets = {.bucket_of_point = want(call, "bucket_of_point", WORD)};
  buckets.order = want(call, "order", WORD);
  buckets.begin = want(call, "begin", WORD);
  buckets.end = want(call, "end", WORD);
  buckets.count = want(call, "count", WORD);
  return gpcl_hash_buckets(call->context, &call->cloud, &grid, &buckets);
}

static gpcl_status mark_first(check_call *call) {
  return gpcl_mark_first_in_bucket(call->context, &call->inputs->buckets, want(call, "markers", 1));
}

static gpcl_status compact(check_call *call) {
  const gpcl_outputs outputs = kept_points(call);
  return gpcl_compact(call->context, &call->cloud, &call->inputs->markers, &outputs);
}

/* ---- PointNet++ ---- */

static const gpcl_group_options grouping = {.layout = GPCL_POINTS_FIRST};

static gpcl_status sample_farthest(check_call *call) {
  enum { SAMPLES_OF_EACH_CLOUD = 256 };
  const gpcl_sampling_options options = {.samples = (size_t)CHECK_BATCH * SAMPLES_OF_EACH_CLOUD};
  return gpcl_sample_farthest(call->context, &call->inputs->points, &options,
                              want(call, "indices", WORD));
}

static gpcl_status ball_query(check_call *call) {
  gpcl_array *indices = want(call, "indices", WORD);
  return gpcl_ball_query(call->context, &call->inputs->points, &call->inputs->centres,
                         &(gpcl_ball_options){.radius = 0.4, .nsample = CHECK_SLOTS}, indices,
                         want(call, "counts", WORD));
}

static gpcl_status group_features(check_call *call) {
  return gpcl_group_features(call->context, &call->inputs->points, &call->inputs->slots, &grouping,
                             want(call, "groups", sizeof(float)));
}

static gpcl_status group_gradient(check_call *call) {
  const check_inputs *inputs = call->inputs;
  return gpcl_group_gradient(call->context, &inputs->points, &inputs->slots, &grouping,
                             inputs->points.data, want(call, "of_features", sizeof(float)));
}

static gpcl_status three_nn(check_call *call) {
  gpcl_array *distances = want(call, "distances", sizeof(float));
  return gpcl_three_nn(call->context, &call->inputs->points, &call->inputs->centres,
                       &(gpcl_three_nn_options){0}, distances, want(call, "indices", WORD));
}

/* Any of the slots are valid indices in any cloud, and the points serve as their weights. */
static gpcl_batch three_slots(const check_inputs *inputs) {
  gpcl_batch slots = inputs->slots;
  slots.width = 3;
  return slots;
}

static gpcl_status three_interpolate(check_call *call) {
  const gpcl_batch *points = &call->inputs->points, slots = three_slots(call->inputs);
  return gpcl_three_interpolate(call->context, points, &slots, points->data, &grouping,
                                want(call, "interpolated", sizeof(float)));
}

static gpcl_status interpolate_gradient(check_call *call) {
  const gpcl_batch *points = &call->inputs->points, slots = three_slots(call->inputs);
  return gpcl_interpolate_gradient(call->context, points, &slots, points->data, &grouping,
                                   points->data, want(call, "of_features", sizeof(float)));
}

/* ---- Detectors ---- */

static gpcl_status hard_voxelize(check_call *call) {
  const gpcl_detector_options options = {
      {0.16, 0.16, 4}, {0, -39.68, -3, 69.12, 39.68, 1}, 4, 1000, true};
  const gpcl_batch *points = &call->inputs->points;
  gpcl_detector_voxels found = {
      .voxels = want(call, "voxels", options.max_points * points->width * sizeof(float))};
  found.coordinates = want(call, "coordinates", 4 * WORD);
  found.counts = want(call, "counts", WORD);
  found.coordinates_of_point = want(call, "coordinates_of_point", 4 * WORD);
  found.voxel_of_point = want(call, "voxel_of_point", WORD);
  found.slot_of_point = want(call, "slot_of_point", WORD);
  return gpcl_hard_voxelize(call->context, points, &options, &found);
}

/* ---- Neighbours ---- */

enum { K = 8 };
static const gpcl_radius_options nearby = {.radius = 0.2};

static gpcl_neighbours neighbours(check_call *call) {
  gpcl_neighbours found = {.indices = want(call, "indices", WORD)};
  found.squared_distances =
      want(call, "squared_distances", gpcl_type_size(call->cloud.fields[0].type));
  found.counts = want(call, "counts", WORD);
  found.begin = want(call, "begin", WORD);
  return found;
}

static gpcl_status batch_search(check_call *call) {
  gpcl_array *indices = want(call, "indices", WORD);
  return gpcl_batch_search(call->context, &call->inputs->points, &call->inputs->centres,
                           &(gpcl_batch_search_options){.k = K}, indices,
                           want(call, "squared_distances", sizeof(float)));
}

static gpcl_status build_index(check_call *call) {
  return gpcl_index_build(call->context, &call->cloud, &call->index);
}

static gpcl_status nearest_to_own_points(check_call *call) {
  const gpcl_neighbours found = neighbours(call);
  return gpcl_nearest_search(call->context, call->index, NULL, K, &found);
}

static gpcl_status nearest_search(check_call *call) {
  const gpcl_neighbours found = neighbours(call);
  return gpcl_nearest_search(call->context, call->index, &call->inputs->queries, K, &found);
}

static gpcl_status radius_search(check_call *call) {
  const gpcl_neighbours found = neighbours(call);
  return gpcl_radius_search(call->context, call->index, &call->inputs->queries, &nearby, &found);
}

/* ---- Clusters, normals and the plane ---- */

static gpcl_status find_clusters(check_call *call) {
  gpcl_clusters clusters = {.indices = want(call, "indices", WORD)};
  clusters.sizes = want(call, "sizes", WORD);
  clusters.labels = want(call, "labels", WORD);
  const gpcl_cluster_options options = {.tolerance = 0.5, .min_size = 2};
  return gpcl_find_clusters(call->context, &call->cloud, &options, &clusters);
}

static gpcl_status normals_with(check_call *call, const gpcl_cloud *cloud,
                                const gpcl_cloud *surface, const gpcl_normal_options *options) {
  gpcl_normals normals = {.normals = want(call, "normals", 4 * sizeof(float))};
  normals.covariances = want(call, "covariances", 6 * sizeof(double));
  return gpcl_estimate_normals(call->context, cloud, surface, options, &normals);
}

static gpcl_status normals_by_k(check_call *call) {
  return normals_with(call, &call->cloud, NULL, &(gpcl_normal_options){.k = 20});
}

static gpcl_status normals_by_radius(check_call *call) {
  const gpcl_normal_options options = {.radius = 0.3, .viewpoint = {1, -2, 3}};
  return normals_with(call, &call->inputs->queries, &call->cloud, &options);
}

static gpcl_status segment_plane(check_call *call) {
  gpcl_plane plane = {0};
  const gpcl_plane_options options = {
      .threshold = 0.2, .max_iterations = 100, .probability = 1, .refine = true, .plane = &plane};
  const gpcl_status status = filter(call, "segment_plane", &options);
  /* Without `found`, which has padding. */
  const size_t start = offsetof(gpcl_plane, coefficients), bytes = sizeof plane - start;
  memcpy(want_values(call, "the plane", sizeof(double), bytes / sizeof(double)),
         (const char *)&plane + start, bytes);
  return status;
}

/* ---- Registration ---- */

/* The source is part of the target, so the guess is what there is to undo. */
static gpcl_status align_from(check_call *call, gpcl_align_method method, const double *guess) {
  const gpcl_align_options options = {.method = method,
                                      .guess = guess,
                                      .max_iterations = 8,
                                      .max_distance = 1,
                                      .transformation_epsilon = 1e-6};
  gpcl_alignment found = {0};
  const gpcl_status status =
      gpcl_align(call->context, &call->inputs->queries, &call->cloud, NULL, &options, &found);
  /* Member by member, since the struct has padding. */
  const double summary[] = {found.outcome, found.iterations, found.inliers, found.error,
                            found.probability};
  const struct {
    const char *name;
    const double *values;
    size_t count;
  } parts[] = {{"pose", found.pose, COUNT_OF(found.pose)},
               {"last_step", found.last_step, COUNT_OF(found.last_step)},
               {"the summary", summary, COUNT_OF(summary)},
               {"information", found.information, COUNT_OF(found.information)},
               {"pivot", found.pivot, COUNT_OF(found.pivot)}};
  double *next = call->values;
  for (size_t i = 0; i < COUNT_OF(parts); next += parts[i++].count) {
    memcpy(next, parts[i].values, parts[i].count * sizeof *next);
    *want(call, parts[i].name, sizeof *next) = (gpcl_array){.data = next, .count = parts[i].count};
  }
  return status;
}

static gpcl_status align_by(check_call *call, gpcl_align_method method) {
  static const double turned[] = {0.99995, -0.01, 0, 0.2, 0.01, 0.99995, 0, -0.1, 0, 0, 1, 0.05};
  return align_from(call, method, turned);
}

static gpcl_status align_by_icp(check_call *call) {
  return align_by(call, GPCL_ALIGN_ICP);
}

static gpcl_status align_to_planes(check_call *call) {
  return align_by(call, GPCL_ALIGN_POINT_TO_PLANE);
}

static gpcl_status align_by_gicp(check_call *call) {
  return align_by(call, GPCL_ALIGN_GICP);
}

static gpcl_status align_by_ndt(check_call *call) {
  return align_by(call, GPCL_ALIGN_NDT);
}

static gpcl_status align_in_map(check_call *call) {
  static const double into_map[] = {
      1, 0, 0, CHECK_EASTING + 0.2, 0, 1, 0, CHECK_NORTHING - 0.1, 0, 0, 1, 0.05};
  return align_from(call, GPCL_ALIGN_GICP, into_map);
}

/* ---- The codec ---- */

static gpcl_status encode(check_call *call) {
  return gpcl_encode(call->context, &call->cloud, &(gpcl_encode_options){.step = 0.01},
                     want(call, "the frame", 1), NULL);
}

static gpcl_status decode(check_call *call) {
  const gpcl_cloud *cloud = &call->cloud;
  const gpcl_point_type type = {cloud->stride, cloud->fields, cloud->field_count, NULL};
  return gpcl_decode(call->context, call->inputs->frame.data, call->inputs->frame.count, &type,
                     want(call, "points", type.stride));
}

/* Firing by firing, so that the encoder finds beams and sorts by them. */
static gpcl_status encode_firings(check_call *call, double step, gpcl_array *frame) {
  gpcl_cloud cloud = call->cloud;
  cloud.indices = call->inputs->firing_order;
  cloud.index_count = cloud.count;
  const gpcl_encode_options options = {
      .step = step, .keep_order = true, .height = cloud.count / CHECK_BEAMS};
  return gpcl_encode(call->context, &cloud, &options, frame, NULL);
}

static gpcl_status encode_in_order(check_call *call) {
  return encode_firings(call, 0.001, want(call, "the frame", 1));
}

static gpcl_status encode_exactly(check_call *call) {
  return encode_firings(call, 0, want(call, "the frame", 1));
}

/* Decodes a frame that this device has just encoded, if it could. */
static gpcl_status decode_own(check_call *call, gpcl_status encoded, const gpcl_array *frame) {
  const gpcl_cloud *cloud = &call->cloud;
  const gpcl_point_type type = {cloud->stride, cloud->fields, cloud->field_count, NULL};
  if (encoded != GPCL_OK)
    return encoded;
  return gpcl_decode(call->context, frame->data, frame->count, &type,
                     want(call, "points", type.stride));
}

static gpcl_status encode_and_decode_in_order(check_call *call) {
  gpcl_array frame = {0};
  return decode_own(call, encode_firings(call, 0.001, &frame), &frame);
}

static gpcl_status encode_at_best(check_call *call, double step, gpcl_array *frame) {
  const gpcl_encode_options options = {.step = step, .effort = GPCL_EFFORT_BEST};
  return gpcl_encode(call->context, &call->cloud, &options, frame, NULL);
}

/* So fine a step leads to a tour, and so coarse a one to a context tree. */
static gpcl_status encode_a_tour(check_call *call) {
  return encode_at_best(call, 0.001, want(call, "the frame", 1));
}

#define DENSE_STEP 0.5

static gpcl_status encode_a_context_tree(check_call *call) {
  return encode_at_best(call, DENSE_STEP, want(call, "the frame", 1));
}

static gpcl_status encode_and_decode_a_context_tree(check_call *call) {
  gpcl_array frame = {0};
  return decode_own(call, encode_at_best(call, DENSE_STEP, &frame), &frame);
}

/* ---- The octree ---- */

enum { DEPTH = 8 };

static gpcl_status build_octree(check_call *call) {
  return gpcl_octree_build(call->context, &call->cloud, &(gpcl_octree_options){.depth = DEPTH},
                           &call->octree);
}

static gpcl_status octree_level(check_call *call) {
  enum { NEIGHBOURS = 27 };
  gpcl_octree_nodes nodes = {.keys = want(call, "keys", sizeof(uint64_t))};
  nodes.labels = want(call, "labels", WORD);
  nodes.parents = want(call, "parents", WORD);
  nodes.children = want(call, "children", WORD);
  nodes.leaves = want(call, "leaves", WORD);
  nodes.neighbours = want(call, "neighbours", NEIGHBOURS * WORD);
  return gpcl_octree_get_level(call->context, call->octree, DEPTH - 1, &nodes);
}

static gpcl_status octree_leaves(check_call *call) {
  gpcl_octree_leaves leaves = {.keys = want(call, "keys", sizeof(uint64_t))};
  leaves.levels = want(call, "levels", WORD);
  leaves.counts = want(call, "counts", WORD);
  return gpcl_octree_get_leaves(call->context, call->octree, &leaves);
}

static gpcl_status octree_means(check_call *call) {
  return gpcl_octree_means(call->context, call->octree, NULL, NULL,
                           want(call, "means", 3 * sizeof(float)));
}

static gpcl_status octree_locate(check_call *call) {
  gpcl_array *leaves = want(call, "leaves", WORD);
  return gpcl_octree_locate(call->context, call->octree, &call->inputs->queries, leaves,
                            want(call, "indices", WORD));
}

static gpcl_status octree_nearest(check_call *call) {
  const gpcl_neighbours found = neighbours(call);
  return gpcl_octree_nearest_search(call->context, call->octree, &call->inputs->queries, K, &found);
}

static gpcl_status octree_radius(check_call *call) {
  const gpcl_neighbours found = neighbours(call);
  return gpcl_octree_radius_search(call->context, call->octree, &call->inputs->queries, &nearby,
                                   &found);
}

static gpcl_status octree_boxes(check_call *call) {
  static const double boxes[][6] = {
      {-20, -10, -2, 20, 10, 1}, {0, 0, 0, 0, 0, 0}, {5, -3, -2, 9, 3, 0}, {0, 0, 50, 1, 1, 60}};
  gpcl_neighbours found = {.indices = want(call, "indices", WORD)};
  found.counts = want(call, "counts", WORD);
  found.begin = want(call, "begin", WORD);
  return gpcl_octree_box_search(call->context, call->octree, (const double *)boxes, COUNT_OF(boxes),
                                &found);
}

static gpcl_status octree_to_host(check_call *call) {
  return gpcl_octree_copy_to_host(call->context, call->octree);
}

static gpcl_status search_on_host(check_call *call) {
  enum { QUERIES = MOST_VALUE_BYTES / (K * WORD) };
  int32_t indices[QUERIES][K] = {0};
  float squared_distances[K];
  for (size_t i = 0; i < QUERIES; i++)
    gpcl_octree_nearest_to(call->octree, (const float[]){(float)i - 30, 2, -1}, K, indices[i],
                           squared_distances);
  memcpy(want_values(call, "indices", sizeof *indices, QUERIES), indices, sizeof indices);
  return GPCL_OK;
}

#define CASE(name, step, ...)                                                                      \
  { .operation = #name, .run = (step), __VA_ARGS__ }

const check_case check_cases[] = {
    CASE(voxel_grid, centroids),
    CASE(voxel_grid, centroids_and_tables, .variant = "many fields", .layout = RICH_POINTS),
    CASE(voxel_grid, centroids, .variant = "float64", .layout = DOUBLE_POINTS),
    CASE(voxel_grid, first_points, .variant = "first"),
    CASE(voxel_grid, nearest_points, .variant = "nearest"),
    CASE(voxel_grid, uniform_points, .variant = "uniform"),
    CASE(voxel_grid, uniform_points_of_1_12, .variant = "uniform 1.12"),
    CASE(voxel_grid, centroids, .variant = "from a buffer", .memory = GPCL_MEMORY_BUFFER),
    CASE(voxel_grid, centroids, .variant = "pinned memory", .memory = GPCL_MEMORY_PINNED),
    CASE(voxel_grid, centroids, .variant = "device memory", .memory = GPCL_MEMORY_DEVICE),
    CASE(crop_box, crop_box),
    CASE(pass_through, pass_through),
    CASE(range, keep_range),
    CASE(transform, transform),
    CASE(remove_radius_outliers, radius_outliers),
    CASE(remove_statistical_outliers, statistical_outliers, .needs_doubles = true),
    CASE(chain, chain),
    CASE(find_grid, find_grid),
    CASE(hash_buckets, hash_buckets),
    CASE(mark_first_in_bucket, mark_first),
    CASE(compact, compact),
    CASE(sample_farthest, sample_farthest),
    CASE(ball_query, ball_query),
    CASE(group_features, group_features),
    CASE(group_gradient, group_gradient),
    CASE(three_nn, three_nn),
    CASE(three_interpolate, three_interpolate),
    CASE(interpolate_gradient, interpolate_gradient),
    CASE(hard_voxelize, hard_voxelize),
    CASE(batch_search, batch_search),
    CASE(index_build, build_index, .inspect = nearest_search),
    CASE(nearest_search, nearest_search, .prepare = build_index),
    CASE(nearest_search, nearest_to_own_points, .variant = "own points", .prepare = build_index),
    CASE(radius_search, radius_search, .prepare = build_index),
    CASE(find_clusters, find_clusters),
    CASE(estimate_normals, normals_by_k, .needs_doubles = true),
    CASE(estimate_normals, normals_by_radius, .variant = "radius", .needs_doubles = true),
    CASE(segment_plane, segment_plane, .needs_doubles = true),
    CASE(align, align_by_icp, .variant = "ICP", .needs_doubles = true),
    CASE(align, align_to_planes, .variant = "point to plane", .needs_doubles = true),
    CASE(align, align_by_gicp, .variant = "GICP", .needs_doubles = true),
    CASE(align, align_by_ndt, .variant = "NDT", .needs_doubles = true),
    CASE(align, align_in_map, .variant = "GICP, float64", .layout = DOUBLE_POINTS),
    CASE(encode, encode, .layout = RICH_POINTS),
    CASE(encode, encode_in_order, .variant = "in order", .layout = RICH_POINTS),
    CASE(encode, encode_exactly, .variant = "exact"),
    CASE(encode, encode_a_tour, .variant = "best, fine"),
    CASE(encode, encode_a_context_tree, .variant = "best, coarse"),
    CASE(decode, decode, .layout = RICH_POINTS),
    CASE(decode, encode_and_decode_a_context_tree, .variant = "round trip at best"),
    CASE(decode, encode_and_decode_in_order, .variant = "round trip in order",
         .layout = RICH_POINTS),
    CASE(octree_build, build_octree, .inspect = octree_leaves),
    CASE(octree_get_level, octree_level, .prepare = build_octree),
    CASE(octree_get_leaves, octree_leaves, .prepare = build_octree),
    CASE(octree_means, octree_means, .prepare = build_octree),
    CASE(octree_locate, octree_locate, .prepare = build_octree),
    CASE(octree_nearest_search, octree_nearest, .prepare = build_octree),
    CASE(octree_radius_search, octree_radius, .prepare = build_octree),
    CASE(octree_box_search, octree_boxes, .prepare = build_octree),
    CASE(octree_copy_to_host, octree_to_host, .prepare = build_octree, .inspect = search_on_host),
    {0}};
