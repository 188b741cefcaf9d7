/* How the CPU finds voxels. A patch is the points of one cell that come close together in the
 * input: a run along a lidar's ring, or one return from each of several firings. Only patches are
 * sorted, and each belongs to one thread, which adds up its points in the order that they lie in
 * memory. */
#ifndef GPCL_BUCKET_PATCHES_H
#define GPCL_BUCKET_PATCHES_H

#include "cloud/stretch_cpu.h"

/* How far ahead of its use a patch's sum is fetched; 48 was no faster. `order` goes on for as many
 * zeros past its end. */
#define GPCL_PATCHES_AHEAD 16

/* The points are cut into parts. A part's patches are numbered from its first point's number on. */
typedef struct gpcl_patches {
  gpcl_engine *engine;
  gpcl_points points;
  const gpcl_frame *frame;
  size_t parts;
  uint32_t in_part[GPCL_MOST_PARTS];
  uint32_t *of_point; /* the caller may set this to NULL */
  uint32_t *member;   /* any one point of each patch */
  uint32_t *order;    /* patches by bucket, then those of points in no cell */
  uint32_t *begin;    /* for each bucket, and one more: its first place in `order` */
  uint32_t buckets;
  uint32_t count;
  gpcl_cpu_words words; /* while they are sorted: each patch's key, above its number */
  uint8_t *starts;
} gpcl_patches;

/* A stretch whose points have just been given their patches, and are still in the cache. */
typedef struct gpcl_patched_stretch {
  gpcl_stretch points;
  const uint32_t *patches;
  uint32_t first_new;
  uint32_t end_of_new;
} gpcl_patched_stretch;

typedef void gpcl_stretch_visitor(const void *state, gpcl_patched_stretch *stretch);

/* True if a word holds both a cell's key and a patch's number. */
bool gpcl_suits_patches(const gpcl_points *points, const gpcl_frame *frame);

/* Takes all the scratch that the functions below need. `frame` need not be set yet. */
gpcl_status gpcl_begin_patches(gpcl_engine *engine, const gpcl_points *points,
                               const gpcl_frame *frame, gpcl_patches *patches);

/* For points that turn out not to suit patches. */
gpcl_pairs gpcl_pairs_in_room_of(const gpcl_patches *patches);

/* `visit` may be NULL; otherwise the frame must be near. */
gpcl_status gpcl_find_patches(gpcl_patches *patches, gpcl_stretch_visitor *visit,
                              const void *state);

void gpcl_name_patched_buckets(const gpcl_patches *patches, uint32_t *bucket_of_point);

static inline void gpcl_share_points(const gpcl_patches *patches, gpcl_work *work, void *job) {
  gpcl_share(patches->engine->workers, patches->points.count, patches->parts, work, job);
}

static inline void gpcl_share_buckets(const gpcl_patches *patches, gpcl_work *work, void *job) {
  gpcl_share(patches->engine->workers, patches->buckets, patches->parts, work, job);
}

/* Zeroes the items of the patches of the part whose first point is `begin`. */
GPCL_RULE void gpcl_clear_patches(const gpcl_patches *patches, size_t part, size_t begin,
                                  void *items, size_t size) {
  memset((uint8_t *)items + begin * size, 0, patches->in_part[part] * size);
}

/* Calls `visit(state, i, patches[i])` from `begin` up to `end`. Neighbours mostly share a patch,
 * and each would wait for the last one's store, so it takes from four places in turn. */
GPCL_RULE void gpcl_visit_points(const uint32_t *patches, size_t begin, size_t end,
                                 void (*visit)(const void *, size_t, size_t), const void *state) {
  const size_t apart = (end - begin) / GPCL_GROUP_OF_LOADS;
  for (size_t i = begin; i < begin + apart; i++) {
    size_t patch[GPCL_GROUP_OF_LOADS];
    GPCL_UNROLL
    for (size_t j = 0; j < GPCL_GROUP_OF_LOADS; j++)
      patch[j] = patches[i + j * apart];
    GPCL_UNROLL
    for (size_t j = 0; j < GPCL_GROUP_OF_LOADS; j++)
      visit(state, i + j * apart, patch[j]);
  }
  for (size_t i = begin + GPCL_GROUP_OF_LOADS * apart; i < end; i++)
    visit(state, i, patches[i]);
}

/* Starts fetching the item of a patch that comes soon after place `i` of the order. */
GPCL_RULE void gpcl_fetch_later_patch(const uint32_t *order, uint32_t i, const void *items,
                                      size_t size) {
  __builtin_prefetch((const uint8_t *)items + order[i + GPCL_PATCHES_AHEAD] * size);
}

#endif
