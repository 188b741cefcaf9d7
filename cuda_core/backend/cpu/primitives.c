/* Bounds and compaction on the CPU, each shared among the threads by parts. */
#include "backend/cpu/lanes.h"

typedef struct bounds_job {
  const gpcl_points *points;
  bool tuned;
  gpcl_bounds of_part[GPCL_MOST_PARTS];
} bounds_job;

static void bound_part(void *argument, size_t part, size_t begin, size_t end) {
  bounds_job *job = argument;
  const gpcl_points points = *job->points;
  gpcl_bounds bounds;
  gpcl_clear_bounds(&bounds);
  uint32_t i = (uint32_t)begin;
  if (job->tuned)
    i = gpcl_cpu_widen_bounds(&points, i, (uint32_t)end, &bounds);
  for (; i < end; i++) {
    gpcl_position position;
    if (gpcl_read_kept_position(points.data, points.markers, &points.layout, i, &position))
      gpcl_widen_bounds(&bounds, &position, &points.layout);
  }
  job->of_part[part] = bounds;
}

gpcl_status gpcl_cpu_find_bounds(gpcl_engine *engine, const gpcl_points *points,
                                 gpcl_bounds *bounds) {
  bounds_job job;
  job.points = points;
  job.tuned = !engine->portable;
  const size_t parts = gpcl_count_parts(engine->workers, points->count, GPCL_CPU_GRAIN);
  gpcl_share(engine->workers, points->count, parts, bound_part, &job);
  gpcl_clear_bounds(bounds);
  for (size_t part = 0; part < parts; part++)
    gpcl_join_bounds(bounds, &job.of_part[part]);
  return GPCL_OK;
}

typedef struct compact_job {
  gpcl_compaction compaction;
  uint32_t first[GPCL_MOST_PARTS + 1]; /* for each part: the count before it */
} compact_job;

static inline uint32_t is_listed(const gpcl_compaction *compaction, size_t i) {
  return (uint32_t)((compaction->markers[i] & (uint8_t)compaction->mask) != 0) ^ compaction->invert;
}

static void count_listed(void *argument, size_t part, size_t begin, size_t end) {
  compact_job *job = argument;
  const gpcl_compaction compaction = job->compaction;
  uint32_t count = 0;
  for (size_t i = begin; i < end; i++)
    count += is_listed(&compaction, i);
  job->first[part + 1] = count;
}

/* A bit for each of the eight markers from `i` on. */
GPCL_RULE uint32_t listed_bits(const gpcl_compaction *compaction, size_t i) {
  const uint64_t each_byte = 0x0101010101010101, low_bits = 0x7F * each_byte;
  const uint64_t masked =
      gpcl_load(compaction->markers + i, 8) & (uint8_t)compaction->mask * each_byte;
  const uint64_t not_zero = (((masked & low_bits) + low_bits) | masked) >> 7 & each_byte;
  return (uint32_t)((not_zero ^ compaction->invert * each_byte) * 0x0102040810204080 >> 56);
}

/* Stores every candidate and moves on only past the listed ones, which needs no branch. */
static void list_entries(void *argument, size_t part, size_t begin, size_t end) {
  const compact_job *job = argument;
  const gpcl_compaction compaction = job->compaction;
  uint32_t i = (uint32_t)begin, *next = compaction.entries + job->first[part];
  const uint32_t *stop = compaction.entries + job->first[part + 1];
  for (; i + 16 <= end && stop - next >= 16; i += 16) {
    const uint32_t bits = listed_bits(&compaction, i) | listed_bits(&compaction, i + 8) << 8;
    if (bits == 0)
      continue;
    GPCL_UNROLL
    for (uint32_t j = 0; j < 16; j += GPCL_LANES)
      next = gpcl_list_lanes(next, i + j, bits >> j);
  }
  for (; next < stop; i++) {
    *next = i;
    next += is_listed(&compaction, i);
  }
}

gpcl_status gpcl_cpu_compact(gpcl_engine *engine, const gpcl_compaction *compaction) {
  const size_t parts = gpcl_count_parts(engine->workers, compaction->count, GPCL_CPU_GRAIN);
  compact_job job = {.compaction = *compaction};
  gpcl_share(engine->workers, compaction->count, parts, count_listed, &job);
  for (size_t part = 0; part < parts; part++)
    job.first[part + 1] += job.first[part];
  gpcl_share(engine->workers, compaction->count, parts, list_entries, &job);
  *compaction->entry_count = job.first[parts];
  return GPCL_OK;
}
