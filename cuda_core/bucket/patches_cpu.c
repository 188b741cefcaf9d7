#include "bucket/keys_cpu.h"
#include "bucket/patches.h"

/* The recent cells take 24 kB, and so stay in the first cache. */
#define MOST_SLOT_BITS 11
#define GROUP GPCL_GROUP_OF_LOADS

typedef struct patching {
  gpcl_patches *patches;
  gpcl_stretch_visitor *visit;
  const void *state;
  uint32_t number_bits;
} patching;

/* A cell keeps its slot until another takes it. Its next point then starts a new patch. */
typedef struct recent_cells {
  uint64_t keys[1 << MOST_SLOT_BITS];
  uint32_t patches[1 << MOST_SLOT_BITS];
} recent_cells;

/* Gives their patches to `count` points that lie `apart`. Returns the next new patch's number. */
GPCL_RULE uint32_t look_up_group(recent_cells *recent, uint32_t slot_bits, const uint64_t *keys,
                                 size_t count, size_t apart, uint32_t next, uint32_t *patches) {
  uint64_t key[GROUP];
  GPCL_UNROLL
  for (size_t j = 0; j < count; j++)
    key[j] = keys[j * apart]; /* NOLINT(clang-analyzer-core.uninitialized.Assign): each is set */
  GPCL_UNROLL
  for (size_t j = 0; j < count; j++) {
    const size_t slot = key[j] * GPCL_GOLDEN_LONG >> (64 - slot_bits);
    const uint32_t is_new = -(uint32_t)(recent->keys[slot] != key[j]);
    const uint32_t known = recent->patches[slot];
    patches[j * apart] = recent->patches[slot] = known ^ ((known ^ next) & is_new);
    recent->keys[slot] = key[j];
    next -= is_new;
  }
  return next;
}

/* In the order of gpcl_visit_points(), and for its reason. */
GPCL_RULE uint32_t look_up_cells(recent_cells *recent, uint32_t slot_bits, const uint64_t *keys,
                                 size_t count, uint32_t next, uint32_t *patches) {
  const size_t apart = count / GROUP;
  for (size_t k = 0; k < apart; k++)
    next = look_up_group(recent, slot_bits, keys + k, GROUP, apart, next, patches + k);
  for (size_t k = GROUP * apart; k < count; k++)
    next = look_up_group(recent, slot_bits, keys + k, 1, 0, next, patches + k);
  return next;
}

typedef struct membership {
  uint32_t *member;
  uint32_t first;
} membership;

GPCL_RULE void note_member(const void *state, size_t k, size_t patch) {
  const membership *job = state;
  job->member[patch] = job->first + (uint32_t)k;
}

GPCL_RULE void patch_points(const patching *job, size_t part, size_t begin, size_t end) {
  gpcl_patches *patches = job->patches;
  const uint32_t slot_bits = GPCL_MIN(gpcl_bit_length(end - begin) + 1, MOST_SLOT_BITS);
  recent_cells recent;
  memset(recent.keys, 0xFF, sizeof *recent.keys << slot_bits);
  memset(recent.patches, 0, sizeof *recent.patches << slot_bits);
  gpcl_patched_stretch stretch;
  stretch.end_of_new = (uint32_t)begin;
  for (uint32_t first = (uint32_t)begin; first < end; first += GPCL_STRETCH_POINTS) {
    const uint32_t count = GPCL_MIN((uint32_t)end - first, GPCL_STRETCH_POINTS);
    uint64_t keys[GPCL_STRETCH_POINTS];
    uint32_t passing[GPCL_STRETCH_POINTS];
    uint32_t *of_point = patches->of_point ? patches->of_point + first : passing;
    stretch.points.first = first;
    stretch.points.count = count;
    stretch.patches = of_point;
    gpcl_find_keys(&patches->points, patches->frame, &stretch.points, keys);
    const uint32_t known = stretch.first_new = stretch.end_of_new;
    const uint32_t next = stretch.end_of_new =
        count == GPCL_STRETCH_POINTS && slot_bits == MOST_SLOT_BITS
            ? look_up_cells(&recent, MOST_SLOT_BITS, keys, GPCL_STRETCH_POINTS, known, of_point)
            : look_up_cells(&recent, slot_bits, keys, count, known, of_point);
    const membership members = {patches->member, first};
    gpcl_visit_points(of_point, 0, count, note_member, &members);
    uint64_t *words = job->patches->words.items;
    const uint32_t number_bits = job->number_bits;
    for (size_t patch = known; patch < next; patch++)
      words[patch] = keys[members.member[patch] - first] << number_bits | patch;
    if (job->visit)
      job->visit(job->state, &stretch);
  }
  patches->in_part[part] = stretch.end_of_new - (uint32_t)begin;
}
GPCL_DEFINE_WIDE_WORK(patch_part, patch_points(job, part, begin, end))

static uint32_t count_patches(const gpcl_patches *patches, size_t parts) {
  uint32_t count = 0;
  for (size_t part = 0; part < parts; part++)
    count += patches->in_part[part];
  return count;
}

static void close_up_part(void *argument, size_t part, size_t begin, size_t end) {
  (void)end;
  const patching *job = argument;
  memcpy(job->patches->words.spare + count_patches(job->patches, part),
         job->patches->words.items + begin, job->patches->in_part[part] * sizeof(uint64_t));
}

GPCL_RULE void unpack_words(const patching *job, size_t begin, size_t end) {
  const uint64_t *restrict words = job->patches->words.items;
  const uint32_t number_bits = job->number_bits;
  uint32_t *restrict order = job->patches->order;
  uint8_t *restrict starts = job->patches->starts;
  for (size_t i = begin; i < end; i++)
    order[i] = (uint32_t)words[i] & ((1u << number_bits) - 1);
  for (size_t i = GPCL_MAX(begin, 1); i < end; i++)
    starts[i] = (words[i] ^ words[i - 1]) >> number_bits != 0;
}
GPCL_DEFINE_WIDE_WORK(unpack_part, unpack_words(job, begin, end))

static gpcl_status sort_patches(patching *job) {
  gpcl_patches *patches = job->patches;
  gpcl_engine *engine = patches->engine;
  const uint64_t no_cell = patches->frame->part_limit[0];
  const uint32_t count = patches->words.count = patches->count;
  gpcl_sort_words(engine, &patches->words, job->number_bits, gpcl_bit_length(no_cell));
  /* The sort's spare array is free now. */
  patches->order = (uint32_t *)patches->words.spare;
  patches->begin = patches->order + count + GPCL_PATCHES_AHEAD;
  memset(patches->order + count, 0, GPCL_PATCHES_AHEAD * sizeof *patches->order);
  patches->starts[0] = 1;
  gpcl_share(engine->workers, count, gpcl_count_parts(engine->workers, count, GPCL_CPU_GRAIN),
             unpack_part, job);
  GPCL_TRY(gpcl_cpu_compact(engine, &(gpcl_compaction){.markers = patches->starts,
                                                       .entries = patches->begin,
                                                       .entry_count = &patches->buckets,
                                                       .count = count,
                                                       .mask = 1}));
  patches->begin[patches->buckets] = count;
  patches->buckets -= count > 0 && patches->words.items[count - 1] >> job->number_bits == no_cell;
  return GPCL_OK;
}

bool gpcl_suits_patches(const gpcl_points *points, const gpcl_frame *frame) {
  return frame->parts == 1 &&
         gpcl_bit_length(frame->part_limit[0]) + gpcl_bit_length(points->count) <= 64;
}

gpcl_status gpcl_begin_patches(gpcl_engine *engine, const gpcl_points *points,
                               const gpcl_frame *frame, gpcl_patches *patches) {
  const uint32_t most = points->count;
  patches->engine = engine;
  patches->points = *points;
  patches->frame = frame;
  patches->parts = gpcl_count_parts(engine->workers, most, GPCL_CPU_GRAIN);
  GPCL_TRY(GPCL_SCRATCH(engine, most, &patches->of_point));
  GPCL_TRY(GPCL_SCRATCH(engine, most, &patches->member));
  GPCL_TRY(GPCL_SCRATCH(engine, most + 1, &patches->starts));
  return gpcl_make_words(engine, most + GPCL_PATCHES_AHEAD, &patches->words);
}

gpcl_pairs gpcl_pairs_in_room_of(const gpcl_patches *patches) {
  const uint32_t count = patches->points.count;
  uint32_t *first = (uint32_t *)patches->words.items, *second = (uint32_t *)patches->words.spare;
  return (gpcl_pairs){first, first + count, second, second + count, count, NULL};
}

gpcl_status gpcl_find_patches(gpcl_patches *patches, gpcl_stretch_visitor *visit,
                              const void *state) {
  patching job = {patches, visit, state, gpcl_bit_length(patches->points.count)};
  gpcl_share_points(patches, patch_part, &job);
  patches->count = count_patches(patches, patches->parts);
  if (patches->parts > 1) {
    gpcl_share_points(patches, close_up_part, &job);
    gpcl_swap_words(&patches->words);
  }
  return sort_patches(&job);
}

typedef struct naming {
  const gpcl_patches *patches;
  uint32_t *bucket_of_patch;
  uint32_t *bucket_of_point;
} naming;

static void name_patches(void *argument, size_t part, size_t begin, size_t end) {
  (void)part;
  const naming *job = argument;
  const uint32_t *order = job->patches->order, *places = job->patches->begin;
  for (size_t bucket = begin; bucket < end; bucket++)
    for (uint32_t i = places[bucket]; i < places[bucket + 1]; i++)
      job->bucket_of_patch[order[i]] = (uint32_t)bucket;
}

static void name_points(void *argument, size_t part, size_t begin, size_t end) {
  (void)part;
  const naming *job = argument;
  for (size_t i = begin; i < end; i++)
    job->bucket_of_point[i] = job->bucket_of_patch[job->patches->of_point[i]];
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the job writes through it. */
void gpcl_name_patched_buckets(const gpcl_patches *patches, uint32_t *bucket_of_point) {
  /* The sorted words are no longer needed. */
  naming job = {patches, (uint32_t *)patches->words.items, bucket_of_point};
  for (uint32_t i = patches->begin[patches->buckets]; i < patches->count; i++)
    job.bucket_of_patch[patches->order[i]] = GPCL_NONE;
  gpcl_share_buckets(patches, name_patches, &job);
  gpcl_share_points(patches, name_points, &job);
}
