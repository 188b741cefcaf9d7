/* The commonest label of each bucket, and the smallest on a tie. Sorting by label and then by
 * bucket puts equal votes side by side, so the cost does not grow with the number of labels. */
#include "markers/markers.h"
#include "voxel/voxel.h"

/* NOLINTBEGIN(readability-non-const-parameter): a kernel writes the centroids. */
gpcl_status gpcl_vote(gpcl_call *call, const gpcl_source *source, const gpcl_field *field,
                      const uint32_t *bucket_of_point, uint8_t *centroids) {
  /* NOLINTEND(readability-non-const-parameter) */
  gpcl_engine *engine = call->engine;
  const gpcl_points *points = &source->points;
  const gpcl_element label = gpcl_staged_element(source, field);
  const uint32_t count = points->count, stride = points->layout.stride;
  const gpcl_extent all = gpcl_exactly(count), buckets = {count, &call->tally->buckets};

  gpcl_pairs votes;
  GPCL_TRY(gpcl_make_pairs(engine, count, &votes));
  GPCL_TRY(GPCL_LAUNCH(engine, read_label, all, .points = points->data, .keys = votes.keys,
                       .order = votes.values, .label = label, .stride = stride));
  GPCL_TRY(engine->table->sort(engine, &votes, 8u * label.size));
  GPCL_TRY(GPCL_LAUNCH(engine, look_up, all, .table = bucket_of_point, .keys = votes.values,
                       .values = votes.keys));
  /* In this many bits GPCL_NONE still comes after every bucket. */
  GPCL_TRY(engine->table->sort(engine, &votes, gpcl_bit_length(count)));

  uint32_t *contenders = votes.spare_keys, *scores = votes.spare_values, *winners = votes.keys;
  GPCL_TRY(GPCL_LAUNCH(engine, count_votes, all, .points = points->data, .order = votes.values,
                       .buckets = votes.keys, .contenders = contenders, .scores = scores,
                       .label = label, .stride = stride, .count = count));
  GPCL_TRY(gpcl_keep_best(engine, contenders, scores, count, winners, contenders));
  GPCL_TRY(gpcl_find_best(engine, contenders, NULL, count, winners));
  return GPCL_LAUNCH(engine, write_label, buckets, .points = points->data, .order = votes.values,
                     .winners = winners, .centroids = centroids, .label = label, .stride = stride,
                     .centroid_stride = source->input.layout.stride,
                     .target = (uint32_t)field->offset);
}
