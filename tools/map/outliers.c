/* This counts neighbours with a radius search, which has the outlier filter's rule, because counts
 * can be added up. So even a bin that cannot be split, as the radius is too large, is judged in
 * bounded memory: each part of it is searched for the neighbours of each other part. */
#include "outliers.h"

#include "centroids.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

typedef struct judging {
  map_job *job;
  map_reader bin;
  size_t record_size;
  size_t part_size; /* in records */
  unsigned char *judged;
  unsigned char *searched;    /* used only if the bin has several parts */
  uint64_t *neighbours;       /* of each judged record, itself included */
  const unsigned char **kept; /* those that stay */
  gpcl_index *index;
} judging;

static gpcl_cloud cloud_of(const judging *judge, const unsigned char *records, size_t count) {
  gpcl_cloud cloud = judge->job->layout.posed;
  cloud.data = records;
  cloud.count = count;
  cloud.stride = judge->record_size;
  cloud.fields = judge->job->layout.centroid_position;
  cloud.field_count = 3;
  return cloud;
}

/* With NULL for `queries`, the searched records are the queries. */
static bool add_neighbours(judging *judge, gpcl_cloud searched, const gpcl_cloud *queries) {
  map_job *job = judge->job;
  const gpcl_radius_options options = {.radius = job->options.radius,
                                       .max_neighbours = (size_t)job->options.min_neighbours + 1};
  gpcl_array counts = {0};
  IO_TRY(map_check(job, gpcl_index_build(job->context, &searched, &judge->index)));
  IO_TRY(map_check(job, gpcl_radius_search(job->context, judge->index, queries, &options,
                                           &(gpcl_neighbours){.counts = &counts})));
  for (size_t i = 0; i < counts.count; i++)
    judge->neighbours[i] += ((const uint32_t *)counts.data)[i];
  return true;
}

static bool count_neighbours(judging *judge, size_t count) {
  const gpcl_cloud judged = cloud_of(judge, judge->judged, count);
  memset(judge->neighbours, 0, count * sizeof *judge->neighbours);
  if (count == judge->bin.count)
    return add_neighbours(judge, judged, NULL);
  map_reader reader = judge->bin;
  for (uint64_t left = reader.count; left > 0; left -= count) {
    IO_TRY(map_read_records(&reader, judge->searched, judge->part_size, &count));
    IO_TRY(add_neighbours(judge, cloud_of(judge, judge->searched, count), &judged));
  }
  return true;
}

static bool add_inliers(const judging *judge, size_t count, map_spill *runs) {
  size_t kept = 0;
  for (size_t i = 0; i < count; i++) {
    const unsigned char *record = judge->judged + i * judge->record_size;
    if (record[judge->record_size - 1] == MAP_TO_JUDGE &&
        judge->neighbours[i] > judge->job->options.min_neighbours)
      judge->kept[kept++] = record;
  }
  map_sort_records(judge->kept, kept);
  IO_TRY(map_begin_run(runs, kept));
  for (size_t i = 0; i < kept; i++)
    IO_TRY(map_add_to_run(runs, judge->kept[i], judge->kept[i] + sizeof(map_key)));
  return true;
}

static bool judge_in_parts(map_job *job, map_reader bin, size_t capacity, map_spill *runs) {
  const size_t size = bin.spills->record_size, part = MIN(capacity, bin.count);
  judging judge = {.job = job, .bin = bin, .record_size = size, .part_size = part};
  judge.neighbours =
      map_take_work_area(job, part * (sizeof *judge.neighbours + sizeof(void *) + 2 * size));
  IO_TRY(judge.neighbours);
  judge.kept = (const unsigned char **)(judge.neighbours + part);
  judge.judged = (unsigned char *)(judge.kept + part);
  judge.searched = judge.judged + part * size;
  bool done = true;
  size_t count = 0;
  for (uint64_t left = bin.count; done && left > 0; left -= count)
    done = map_read_records(&bin, judge.judged, part, &count) && count_neighbours(&judge, count) &&
           add_inliers(&judge, count, runs);
  gpcl_index_destroy(judge.index);
  return done;
}

typedef struct resplitting {
  int level;
  map_spill bins;
} resplitting;

static bool deal_centroids(void *state, const unsigned char *record, size_t count) {
  resplitting *split = state;
  const size_t size = split->bins.record_size;
  for (size_t i = 0; i < count; i++, record += size)
    IO_TRY(map_add_with_margins(&split->bins, split->level, record, record + sizeof(map_key),
                                record[size - 1]));
  return true;
}

static bool remove_outliers(map_job *job, map_reader bin, int level, map_spill *runs) {
  const size_t size = bin.spills->record_size, capacity = map_work_capacity(job, size);
  if (bin.count <= capacity || level == MAP_LAST_MARGIN_LEVEL)
    return bin.count == 0 || judge_in_parts(job, bin, capacity, runs);
  resplitting split = {.level = level + 1};
  const size_t bin_count = map_count_bins(job, 2 * bin.count, capacity); /* with the margins */
  bool done = map_create_spill(&split.bins, job, NULL, bin_count, size) &&
              map_visit_bin(job, bin, deal_centroids, &split) && map_finish_spill(&split.bins);
  for (size_t i = 0; done && i < bin_count; i++)
    done = map_open_bin(&bin, &split.bins, 1, i) && remove_outliers(job, bin, level + 1, runs);
  map_add_totals(&runs->totals, &split.bins.totals);
  map_close_spill(&split.bins);
  return done;
}

bool map_remove_outliers_of_bin(map_job *job, map_reader bin, map_spill *runs) {
  return remove_outliers(job, bin, 0, runs);
}
