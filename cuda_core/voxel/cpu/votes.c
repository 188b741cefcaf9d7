/* A LAS file has ten labels. So the points are ordered by bucket once, and each voxel votes on all
 * labels while its points are in the cache. Most votes are unanimous, which one pass shows. The
 * others are counted in a hash table with linear probing, with two slots for each point. */
#include "voxel/cpu/votes.h"

#include "primitives/sort_cpu.h"
#include "voxel/cpu/counting_sort.h"

typedef struct vote_slot {
  uint32_t label;
  uint32_t count; /* 0 in a free slot */
} vote_slot;

typedef struct voting {
  const gpcl_cell_job *cells;
  gpcl_bucket_table table;
  gpcl_value *labels;
  uint32_t label_count;
  vote_slot *slots;
} voting;

/* The points of one bucket. */
typedef struct voters {
  const uint8_t *points;
  uint32_t stride;
  const uint32_t *entries;
  uint32_t count;
  vote_slot *slots;
} voters;

static bool beats(vote_slot a, vote_slot b, gpcl_element label) {
  return a.count != b.count ? a.count > b.count
                            : gpcl_order_key(a.label, label.size, label.kind) <
                                  gpcl_order_key(b.label, label.size, label.kind);
}

static uint32_t count_votes(const voters *voxel, gpcl_element label) {
  vote_slot *slots = voxel->slots, winner = {0, 0};
  const uint64_t size = 2 * (uint64_t)voxel->count;
  memset(slots, 0, size * sizeof *slots);
  for (uint32_t i = 0; i < voxel->count; i++) {
    const uint32_t vote = gpcl_label_of(voxel->points, voxel->stride, label, voxel->entries[i]),
                   hash = vote * GPCL_GOLDEN_WORD;
    uint64_t at = hash * size >> 32;
    while (slots[at].count > 0 && slots[at].label != vote)
      at = at + 1 < size ? at + 1 : 0;
    slots[at] = (vote_slot){vote, slots[at].count + 1};
    winner = beats(slots[at], winner, label) ? slots[at] : winner;
  }
  return winner.label;
}

/* Eight bytes of a voxel's points. Labels lie side by side, so one look serves several. */
typedef struct window {
  uint32_t offset;
  uint64_t of_first;
  uint64_t differences; /* the bits in which any other point differs from the first */
} window;

/* The window starts at `offset`, or earlier if it would pass the point's end. */
static window look_at(const voters *voxel, uint32_t offset) {
  window seen = {GPCL_MIN(offset, voxel->stride - GPCL_VOTE_WINDOW), 0, 0};
  const uint8_t *bytes = voxel->points + seen.offset;
  seen.of_first = gpcl_load(bytes + (size_t)voxel->entries[0] * voxel->stride, GPCL_VOTE_WINDOW);
  for (uint32_t i = 1; i < voxel->count; i++)
    seen.differences |= seen.of_first ^ gpcl_load(bytes + (size_t)voxel->entries[i] * voxel->stride,
                                                  GPCL_VOTE_WINDOW);
  return seen;
}

static void vote(const voters *voxel, const gpcl_value *labels, uint32_t count, uint8_t *centroid) {
  window seen = look_at(voxel, labels->source.offset);
  for (const gpcl_value *each = labels; each < labels + count; each++) {
    const gpcl_element label = each->source;
    if (label.offset < seen.offset || label.offset + label.size > seen.offset + GPCL_VOTE_WINDOW)
      seen = look_at(voxel, label.offset);
    const uint32_t shift = 8 * (label.offset - seen.offset);
    const bool is_unanimous = seen.differences >> shift << (64 - 8 * label.size) == 0;
    gpcl_store(centroid + each->target, label.size,
               is_unanimous ? seen.of_first >> shift : count_votes(voxel, label));
  }
}

static void vote_in_part(void *argument, size_t part, size_t first, size_t last) {
  (void)part;
  const voting job = *(const voting *)argument;
  const gpcl_bucket_table table = job.table;
  const gpcl_points points = *job.cells->points;
  for (uint32_t bucket = (uint32_t)first; bucket < last; bucket++) {
    const uint32_t begin = table.begin[bucket],
                   end = gpcl_bucket_end(table.begin, bucket, table.bucket_count, table.in_cells);
    const voters voxel = {points.data, points.layout.stride, table.order + begin, end - begin,
                          job.slots + 2 * (size_t)begin};
    uint8_t *centroid = job.cells->plan.centroids + (size_t)bucket * job.cells->plan.stride;
    vote(&voxel, job.labels, job.label_count, centroid);
  }
}

gpcl_status gpcl_vote_on_cpu(gpcl_engine *engine, const gpcl_source *source,
                             const gpcl_cell_job *job) {
  const gpcl_cloud *cloud = &source->input.cloud;
  const uint32_t count = job->points->count;
  uint32_t in_cells;
  voting votes = {
      job, {.bucket_count = job->bucket_count, .in_cells = &in_cells}, .label_count = 0};
  GPCL_TRY(GPCL_SCRATCH(engine, cloud->field_count, &votes.labels));
  GPCL_TRY(GPCL_SCRATCH(engine, 2 * (size_t)count, &votes.slots));
  for (const gpcl_field *each = cloud->fields; each < cloud->fields + cloud->field_count; each++)
    if (each->merge == GPCL_MERGE_LABEL)
      votes.labels[votes.label_count++] = (gpcl_value){
          gpcl_staged_element(source, each), (uint32_t)each->offset, GPCL_SCALE_NOT_NEEDED};
  GPCL_TRY(gpcl_count_into_buckets(engine, job->bucket_of_point, count, &votes.table));
  gpcl_share(engine->workers, *job->bucket_count,
             gpcl_count_parts(engine->workers, count, GPCL_CPU_GRAIN), vote_in_part, &votes);
  return GPCL_OK;
}
