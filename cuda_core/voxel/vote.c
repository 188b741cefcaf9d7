/* Sorting by bucket and label puts equal votes side by side, so the cost does not grow with the
 * number of labels. */
#include "voxel/vote.h"

#include "markers/markers.h"
#include "primitives/gather_kernels.h"
#include "primitives/sort.h"

enum { BY_LABEL, BY_BUCKET, KEY_FIELDS };

typedef struct vote_keys {
  const gpcl_cell_job *job;
  gpcl_element label;
} vote_keys;

static gpcl_status write_vote_keys(gpcl_engine *engine, const void *source, gpcl_key_word word,
                                   const gpcl_pairs *votes) {
  const vote_keys *keys = source;
  const gpcl_points *points = keys->job->points;
  if (word.field == BY_LABEL)
    return GPCL_LAUNCH(engine, read_label, gpcl_exactly(votes->count), .points = points->data,
                       .keys = votes->keys, .order = votes->values, .label = keys->label,
                       .stride = points->layout.stride);
  return GPCL_LAUNCH(engine, look_up, gpcl_exactly(votes->count),
                     .table = keys->job->bucket_of_point, .keys = word.order,
                     .values = votes->keys);
}

gpcl_status gpcl_vote(gpcl_engine *engine, const gpcl_source *source, const gpcl_field *field,
                      const gpcl_cell_job *job) {
  const gpcl_points *points = job->points;
  const gpcl_element label = gpcl_staged_element(source, field);
  const uint32_t count = points->count, stride = points->layout.stride;
  const gpcl_extent all = gpcl_exactly(count), buckets = gpcl_up_to(count, job->bucket_count);

  /* In as many bits as `count` has, GPCL_NONE still comes after every bucket. */
  const gpcl_wide_key key = {
      .write = write_vote_keys,
      .source = &(vote_keys){job, label},
      .fields = KEY_FIELDS,
      .bits = {[BY_LABEL] = 8u * label.size, [BY_BUCKET] = gpcl_bit_length(count)}};
  gpcl_pairs votes;
  GPCL_TRY(gpcl_make_pairs(engine, count, &votes));
  GPCL_TRY(gpcl_sort_by_key(engine, &key, NULL, &votes));

  uint32_t *contenders = votes.spare_keys, *scores = votes.spare_values, *winners = votes.keys;
  GPCL_TRY(GPCL_LAUNCH(engine, count_votes, all, .points = points->data, .order = votes.values,
                       .buckets = votes.keys, .contenders = contenders, .scores = scores,
                       .label = label, .stride = stride, .count = count));
  GPCL_TRY(gpcl_keep_best(engine, contenders, scores, count, winners, contenders));
  GPCL_TRY(gpcl_find_best(engine, contenders, NULL, count, winners));
  return GPCL_LAUNCH(engine, write_label, buckets, .points = points->data, .order = votes.values,
                     .winners = winners, .centroids = job->plan.centroids, .label = label,
                     .stride = stride, .centroid_stride = source->input.layout.stride,
                     .target = (uint32_t)field->offset);
}
