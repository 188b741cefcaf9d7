/* A counting sort: one pass of a radix sort whose digit is the whole number of a bucket. */
#include "voxel/cpu/counting_sort.h"

#include "primitives/sort_cpu.h"

typedef struct counting_job {
  const uint32_t *bucket_of_point;
  uint32_t *counters; /* for each part and bucket: its count, then where its next entry goes */
  uint32_t *order;
  uint32_t buckets;
} counting_job;

static void count_part(void *argument, size_t part, size_t begin, size_t end) {
  const counting_job job = *(const counting_job *)argument;
  uint32_t *counts = job.counters + part * job.buckets;
  memset(counts, 0, job.buckets * sizeof *counts);
  for (size_t i = begin; i < end; i++)
    if (job.bucket_of_point[i] != GPCL_NONE)
      counts[job.bucket_of_point[i]]++;
}

static void scatter_part(void *argument, size_t part, size_t begin, size_t end) {
  const counting_job job = *(const counting_job *)argument;
  uint32_t *next = job.counters + part * job.buckets;
  for (size_t i = begin; i < end; i++)
    if (job.bucket_of_point[i] != GPCL_NONE)
      job.order[next[job.bucket_of_point[i]]++] = (uint32_t)i;
}

gpcl_status gpcl_count_into_buckets(gpcl_engine *engine, const uint32_t *bucket_of_point,
                                    uint32_t points, gpcl_bucket_table *table) {
  counting_job job = {.bucket_of_point = bucket_of_point, .buckets = *table->bucket_count};
  /* All parts together get no more counters than there are points. */
  const size_t parts = GPCL_MIN(gpcl_count_parts(engine->workers, points, GPCL_CPU_GRAIN),
                                job.buckets ? points / job.buckets : 1);
  GPCL_TRY(GPCL_SCRATCH(engine, points, &job.counters));
  GPCL_TRY(GPCL_SCRATCH(engine, points, &job.order));
  GPCL_TRY(GPCL_SCRATCH(engine, points, &table->begin));
  gpcl_share(engine->workers, points, parts, count_part, &job);
  *table->in_cells = gpcl_counts_to_offsets(job.counters, job.buckets, parts, job.buckets);
  memcpy(table->begin, job.counters, job.buckets * sizeof *table->begin);
  gpcl_share(engine->workers, points, parts, scatter_part, &job);
  table->order = job.order;
  return GPCL_OK;
}
