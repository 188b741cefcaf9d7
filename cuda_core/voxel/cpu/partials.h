/* How the CPU finds voxels. A partial is the points of one cell that come close together in the
 * input: a run along a lidar's ring, or one return from each of several firings. Only partials are
 * sorted, and each belongs to one thread, which adds up its points in the order that they lie in
 * memory. */
#ifndef GPCL_VOXEL_CPU_PARTIALS_H
#define GPCL_VOXEL_CPU_PARTIALS_H

#include "grid/cell.h"
#include "primitives/chunk_cpu.h"
#include "primitives/sort_cpu.h"

/* How far ahead of its use a partial's sum is fetched; 48 was no faster. `order` goes on for as
 * many zeros past its end. */
#define GPCL_PARTIALS_AHEAD 16

/* The points are cut into parts. A part's partials are numbered from its first point's number on.
 */
typedef struct gpcl_partials {
  gpcl_engine *engine;
  gpcl_points points;
  const gpcl_grid_params *grid;
  size_t parts;
  uint32_t in_part[GPCL_MOST_PARTS];
  uint32_t *of_point; /* the caller may set this to NULL */
  uint32_t *member;   /* any one point of each partial */
  uint32_t *order;    /* partials by bucket, then those of points in no cell */
  uint32_t *begin;    /* for each bucket, and one more: its first place in `order` */
  uint32_t buckets;
  uint32_t count;
  gpcl_cpu_words words; /* while they are sorted: each partial's key, above its number */
  uint8_t *starts;
} gpcl_partials;

/* A chunk whose points have just been given their partials, and are still in the cache. */
typedef struct gpcl_assigned_chunk {
  gpcl_chunk points;
  const uint32_t *partials;
  uint32_t first_new;
  uint32_t end_of_new;
} gpcl_assigned_chunk;

typedef void gpcl_chunk_visitor(const void *state, gpcl_assigned_chunk *chunk);

/* True if a word holds both a cell's key and a partial's number. */
bool gpcl_suits_partials(const gpcl_points *points, const gpcl_grid_params *grid);

/* Takes all the scratch that the functions below need. `grid` need not be set yet. */
gpcl_status gpcl_begin_partials(gpcl_engine *engine, const gpcl_points *points,
                                const gpcl_grid_params *grid, gpcl_partials *partials);

/* For points that turn out not to suit partials. */
gpcl_pairs gpcl_reuse_as_pairs(const gpcl_partials *partials);

/* `visit` may be NULL; otherwise the grid must be near. */
gpcl_status gpcl_find_partials(gpcl_partials *partials, gpcl_chunk_visitor *visit,
                               const void *state);

void gpcl_write_bucket_of_point(const gpcl_partials *partials, uint32_t *bucket_of_point);

static inline void gpcl_share_points(const gpcl_partials *partials, gpcl_work *work, void *job) {
  gpcl_share(partials->engine->workers, partials->points.count, partials->parts, work, job);
}

static inline void gpcl_share_buckets(const gpcl_partials *partials, gpcl_work *work, void *job) {
  gpcl_share(partials->engine->workers, partials->buckets, partials->parts, work, job);
}

/* Zeroes the items of the partials of the part whose first point is `begin`. */
GPCL_RULE void gpcl_clear_partials(const gpcl_partials *partials, size_t part, size_t begin,
                                   void *items, size_t size) {
  memset((uint8_t *)items + begin * size, 0, partials->in_part[part] * size);
}

/* Calls `visit(state, i, partials[i])` from `begin` up to `end`. Neighbours mostly share a partial,
 * and each would wait for the last one's store, so it takes from four places in turn. */
GPCL_RULE void gpcl_visit_points(const uint32_t *partials, size_t begin, size_t end,
                                 void (*visit)(const void *, size_t, size_t), const void *state) {
  const size_t apart = (end - begin) / GPCL_BATCH_OF_LOADS;
  for (size_t i = begin; i < begin + apart; i++) {
    size_t partial[GPCL_BATCH_OF_LOADS];
    GPCL_UNROLL
    for (size_t j = 0; j < GPCL_BATCH_OF_LOADS; j++)
      partial[j] = partials[i + j * apart];
    GPCL_UNROLL
    for (size_t j = 0; j < GPCL_BATCH_OF_LOADS; j++)
      visit(state, i + j * apart, partial[j]);
  }
  for (size_t i = begin + GPCL_BATCH_OF_LOADS * apart; i < end; i++)
    visit(state, i, partials[i]);
}

/* Starts fetching the item of a partial that comes soon after place `i` of the order. */
GPCL_RULE void gpcl_fetch_later_partial(const uint32_t *order, uint32_t i, const void *items,
                                        size_t size) {
  __builtin_prefetch((const uint8_t *)items + order[i + GPCL_PARTIALS_AHEAD] * size);
}

#endif
