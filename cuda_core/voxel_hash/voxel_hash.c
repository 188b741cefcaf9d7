#include "voxel_hash/voxel_hash.h"

#include "bucket/bucket.h"

/* A table that suits the cells, not the points, stays in a small GPU's cache. A third full, it
 * sends a point past MOST_PROBES slots about once in 10^12. */
#define SLOTS_PER_CELL 3
#define MOST_PROBES 64
#define FEWEST_SLOTS 4096
/* The largest table cannot fill: it is half empty if every point has a cell of its own. */
#define MOST_SLOTS_PER_POINT 2
/* A guess for the first call: a 64-beam scan has 4 points to a cell at leaf 0.2. */
#define USUAL_POINTS_PER_CELL 4
/* Expectations sink by this share in a call, since filters of several leaves may take turns. */
#define FORGETTING 16

_Static_assert(GPCL_GROUP_SIZE <= UINT8_MAX + 1, "a leader is named by a byte");

/* All scratch is sized by the points, so that a scan with more cells allocates nothing. */
typedef struct hashing {
  gpcl_engine *engine;
  const gpcl_ranking *ranking;
  uint32_t count;
  uint32_t most_slots;
  gpcl_frame frame;
  uint32_t *table;
  gpcl_hash_claims *claims;
  gpcl_hash_claims *claims_on_host;
  gpcl_pairs pairs;          /* the values are the members */
  uint32_t *bucket_of_point; /* each point's member, until the cells are numbered */
  uint8_t *leader_of_point;
  gpcl_hash_record record; /* of no words unless there are centroids to make */
  uint32_t *records;
} hashing;

static size_t table_bytes(uint32_t slots) {
  return sizeof(gpcl_hash_claims) + (size_t)slots * sizeof(uint32_t);
}

static gpcl_hash_record lay_out_record(const gpcl_ranking *ranking) {
  uint32_t sum_words = 0, magnitudes = 0;
  for (uint32_t i = 0; i < ranking->plan.value_count; i++) {
    sum_words += ranking->host_values[i].source.size == 8 ? 4 : 2;
    magnitudes += ranking->host_values[i].scale == GPCL_SCALE_BY_LARGEST;
  }
  return (gpcl_hash_record){.words = GPCL_DIVIDE_UP(sum_words + 1 + magnitudes, 2) * 2,
                            .count_at = sum_words,
                            .magnitudes = magnitudes};
}

/* One block is the table, then the sort's two arrays of keys, then the records. */
static gpcl_status take_scratch(hashing *job) {
  gpcl_engine *engine = job->engine;
  if (job->ranking->plan.centroids)
    job->record = lay_out_record(job->ranking);
  const size_t records_bytes = (size_t)job->count * job->record.words * sizeof *job->records;
  GPCL_TRY(gpcl_take(engine, GPCL_POOL_SCRATCH,
                     GPCL_MAX(table_bytes(job->most_slots), records_bytes), &job->records));
  job->claims = (gpcl_hash_claims *)job->records;
  job->table = (uint32_t *)(job->claims + 1);
  job->pairs.keys = job->records;
  job->pairs.spare_keys = job->records + job->count;

  GPCL_TRY(GPCL_SCRATCH(engine, job->count, &job->pairs.values));
  GPCL_TRY(GPCL_SCRATCH(engine, job->count, &job->pairs.spare_values));
  if (!job->bucket_of_point)
    GPCL_TRY(GPCL_SCRATCH(engine, job->count, &job->bucket_of_point));
  GPCL_TRY(GPCL_SCRATCH(engine, job->count, &job->leader_of_point));
  return gpcl_take(engine, GPCL_POOL_STAGING, sizeof *job->claims, &job->claims_on_host);
}

static uint32_t groups_of(const hashing *job) {
  return GPCL_DIVIDE_UP(job->count, GPCL_GROUP_SIZE);
}

/* `claims_on_host` holds after the next wait. */
static gpcl_status start_claims(const hashing *job, uint32_t slots) {
  gpcl_engine *engine = job->engine;
  const gpcl_points *points = job->ranking->points;
  GPCL_TRY(gpcl_fill(engine, job->claims, 0xFF, table_bytes(slots)));
  GPCL_TRY(GPCL_LAUNCH_GROUPS(
      engine, hash_claim, groups_of(job), .points = points->data, .markers = points->markers,
      .table = job->table, .claims = job->claims, .members = job->pairs.values,
      .member_of_point = job->bucket_of_point, .leader_of_point = job->leader_of_point,
      .lattice = job->frame.lattice, .layout = points->layout, .count = job->count, .slots = slots,
      .most_probes = slots == job->most_slots ? slots : MOST_PROBES));
  return gpcl_transfer(engine, GPCL_TO_HOST, job->claims_on_host, job->claims, sizeof *job->claims);
}

static uint32_t guess_slots(const hashing *job, const gpcl_hash_history *history) {
  const uint64_t cells = history->cells ? history->cells : job->count / USUAL_POINTS_PER_CELL;
  return (uint32_t)GPCL_MIN(GPCL_MAX(cells * SLOTS_PER_CELL, FEWEST_SLOTS), job->most_slots);
}

/* One wait brings both the bounds and the claims, unless the cells depend on the bounds. */
static gpcl_status find_cells(hashing *job, gpcl_hash_history *history) {
  gpcl_engine *engine = job->engine;
  const gpcl_ranking *ranking = job->ranking;
  const bool bounds_first = ranking->lattice->origin_at_minimum;
  if (bounds_first)
    GPCL_TRY(gpcl_find_frame(engine, ranking->points, ranking->lattice, &job->frame));
  GPCL_TRY(start_claims(job, guess_slots(job, history)));
  GPCL_TRY(bounds_first ? gpcl_wait(engine)
                        : gpcl_find_frame(engine, ranking->points, ranking->lattice, &job->frame));
  if (!job->claims_on_host->had_room) {
    history->growths++;
    GPCL_TRY(start_claims(job, job->most_slots));
    GPCL_TRY(gpcl_wait(engine));
  }
  job->pairs.count = ~job->claims_on_host->inverted_members;
  history->cells = GPCL_MAX(job->pairs.count, history->cells - history->cells / FORGETTING);
  return GPCL_OK;
}

static gpcl_status launch_items(const hashing *job, int kernel, uint32_t count, const void *args) {
  return gpcl_gpu_launch(job->engine, (gpcl_kernel)kernel, gpcl_exactly(count), args);
}

static gpcl_status number_cells(hashing *job) {
  const gpcl_ranking *ranking = job->ranking;
  GPCL_TRY(
      gpcl_sort_by_cell(job->engine, ranking->points, &job->frame, job->pairs.values, &job->pairs));
  const gpcl_hash_number_args args = {.members = job->pairs.values,
                                      .bucket_of_member = job->pairs.spare_values,
                                      .bucket_count = ranking->bucket_count,
                                      .frame_copy = ranking->frame,
                                      .records = job->records,
                                      .frame = job->frame,
                                      .record_words = job->record.words,
                                      .buckets = job->pairs.count};
  GPCL_TRY(launch_items(job, GPCL_KERNEL_hash_number, GPCL_MAX(args.buckets, 1u), &args));
  return GPCL_LAUNCH(job->engine, look_up, gpcl_exactly(job->count), .table = args.bucket_of_member,
                     .keys = job->bucket_of_point, .values = job->bucket_of_point);
}

static gpcl_status merge_cells(const hashing *job) {
  gpcl_engine *engine = job->engine;
  const gpcl_ranking *ranking = job->ranking;
  const gpcl_hash_merge_args args = {.points = ranking->points->data,
                                     .members = job->pairs.values,
                                     .bucket_of_point = job->bucket_of_point,
                                     .leader_of_point = job->leader_of_point,
                                     .records = job->records,
                                     .plan = ranking->plan,
                                     .lattice = job->frame.lattice,
                                     .record = job->record,
                                     .stride = ranking->points->layout.stride,
                                     .count = job->count};
  if (job->record.magnitudes)
    GPCL_TRY(gpcl_gpu_launch_groups(engine, GPCL_KERNEL_hash_raise, groups_of(job), &args));
  GPCL_TRY(gpcl_gpu_launch_groups(engine, GPCL_KERNEL_hash_add, groups_of(job), &args));
  return launch_items(job, GPCL_KERNEL_hash_divide, job->pairs.count, &args);
}

gpcl_status gpcl_rank_by_hashing(gpcl_engine *engine, const gpcl_ranking *ranking,
                                 gpcl_hash_history *history) {
  hashing job = {.engine = engine,
                 .ranking = ranking,
                 .count = ranking->points->count,
                 .most_slots = ranking->points->count * MOST_SLOTS_PER_POINT,
                 .frame.lattice = *ranking->lattice,
                 .bucket_of_point = ranking->bucket_of_point};
  GPCL_TRY(take_scratch(&job));
  GPCL_TRY(find_cells(&job, history));
  GPCL_TRY(number_cells(&job));
  return ranking->plan.centroids ? merge_cells(&job) : GPCL_OK;
}
