/* The steps of hard voxelisation in parallel. detector.c describes the method. */
#ifndef GPCL_DETECTOR_KERNELS_H
#define GPCL_DETECTOR_KERNELS_H

#include "backend/kernel.h"
#include "batch/shape.h"
#include "detector/cell.h"

#define GPCL_DETECTOR_KERNELS(X)                                                                   \
  X(detector_locate, 3)                                                                            \
  X(detector_find_key, 8)                                                                          \
  X(detector_claim_cell, 8)                                                                        \
  X(detector_mark_first, 8)                                                                        \
  X(detector_place_clouds, 5)                                                                      \
  X(detector_list_member, 8)                                                                       \
  X(detector_write_point, 8)
GPCL_DETECTOR_KERNELS(GPCL_DECLARE_KERNEL)

typedef struct gpcl_detector_locate_args {
  GPCL_GLOBAL const float *points;
  GPCL_GLOBAL const uint32_t *starts;
  GPCL_GLOBAL uint32_t *coordinates;
  gpcl_batch_shape shape;
  gpcl_detector_grid grid;
} gpcl_detector_locate_args;

GPCL_RULE void gpcl_detector_locate(uint32_t i, const gpcl_detector_locate_args *args) {
  GPCL_GLOBAL const float *row = args->points + (uint64_t)i * args->shape.width[GPCL_POINT_SIDE];
  gpcl_write_coordinates(&args->grid, gpcl_detector_key(&args->grid, row),
                         gpcl_batch_cloud_of(args->starts, &args->shape, GPCL_POINT_SIDE, i),
                         args->coordinates, i);
}

/* Unwanted results are NULL. */
typedef struct gpcl_detector_args {
  GPCL_GLOBAL const float *points;
  GPCL_GLOBAL const uint32_t *starts;
  GPCL_GLOBAL uint32_t *scratch; /* see gpcl_detector_array() */
  GPCL_GLOBAL uint32_t *voxels;  /* floats, as their bits */
  GPCL_GLOBAL uint32_t *coordinates;
  GPCL_GLOBAL uint32_t *counts;
  GPCL_GLOBAL uint32_t *voxel_of_point;
  GPCL_GLOBAL uint32_t *slot_of_point;
  gpcl_batch_shape shape;
  gpcl_detector_grid grid;
  uint32_t max_points; /* GPCL_NONE for no cap, as in the next */
  uint32_t max_voxels;
  uint32_t most_voxels; /* that the batch can make */
} gpcl_detector_args, gpcl_detector_find_key_args, gpcl_detector_claim_cell_args,
    gpcl_detector_mark_first_args, gpcl_detector_list_member_args, gpcl_detector_write_point_args;

/* An entry of the hash table: one occupied cell. */
typedef struct __attribute__((aligned(8))) gpcl_detector_cell {
  uint32_t first; /* its lowest point so far; GPCL_NONE if the entry is free */
  uint32_t count;
} gpcl_detector_cell;

/* Each cloud has its own part of the table, which is then at most half full. */
#define GPCL_ENTRIES_PER_POINT 2u

/* The arrays in `scratch`, by where they start in words for each point. They share one block
 * because OpenCL binds only eight. */
enum {
  GPCL_KEYS = 0,       /* a uint64_t for each point */
  GPCL_HASH_TABLE = 2, /* GPCL_ENTRIES_PER_POINT cells for each point */
  /* Each point's entry of the table, and then its cell's first point; GPCL_NONE if outside. */
  GPCL_FIRSTS = GPCL_HASH_TABLE + 2 * GPCL_ENTRIES_PER_POINT,
  GPCL_ARRIVALS, /* how many points of its cell reached the table before it */
  GPCL_RANKS,    /* 1 for a cell's first point, and then the prefix sum of that */
  GPCL_BEGINS,   /* for a first point its cell's count, and then the prefix sum of that */
  GPCL_MEMBERS,  /* the points of each cell from its begin on, in order of arrival */
  GPCL_OFFSETS   /* for each cloud, its first voxel; this array comes last */
};

/* The arrays have room for a prefix sum's total, and stay aligned to 8 bytes. */
GPCL_RULE uint64_t gpcl_detector_array_start(const gpcl_batch_shape *shape, uint32_t array) {
  return (uint64_t)array * (shape->rows[GPCL_POINT_SIDE] / 2 * 2 + 2);
}

GPCL_RULE GPCL_GLOBAL uint32_t *gpcl_detector_array(const gpcl_detector_args *args,
                                                    uint32_t array) {
  return args->scratch + gpcl_detector_array_start(&args->shape, array);
}

GPCL_RULE GPCL_GLOBAL uint64_t *gpcl_detector_keys(const gpcl_detector_args *args) {
  return (GPCL_GLOBAL uint64_t *)gpcl_detector_array(args, GPCL_KEYS);
}

GPCL_RULE GPCL_GLOBAL gpcl_detector_cell *gpcl_detector_table(const gpcl_detector_args *args) {
  return (GPCL_GLOBAL gpcl_detector_cell *)gpcl_detector_array(args, GPCL_HASH_TABLE);
}

GPCL_RULE GPCL_GLOBAL const float *gpcl_detector_row(const gpcl_detector_args *args, uint32_t i) {
  return args->points + (uint64_t)i * args->shape.width[GPCL_POINT_SIDE];
}

/* False if no result says which of a voxel's points come first. */
GPCL_RULE bool gpcl_detector_needs_slots(const gpcl_detector_args *args) {
  return args->voxels || args->slot_of_point;
}

/* Item i also clears its share of the table, which saves a launch. */
GPCL_RULE void gpcl_detector_find_key(uint32_t i, const gpcl_detector_args *args) {
  const gpcl_detector_cell free_entry = {GPCL_NONE, 0};
  gpcl_detector_keys(args)[i] = gpcl_detector_key(&args->grid, gpcl_detector_row(args, i));
  GPCL_UNROLL
  for (uint32_t entry = 0; entry < GPCL_ENTRIES_PER_POINT; entry++)
    gpcl_detector_table(args)[GPCL_ENTRIES_PER_POINT * i + entry] = free_entry;
}

/* Linear probing. An entry holds a point in place of its key, so 32-bit atomics are enough. */
GPCL_RULE void gpcl_detector_claim_cell(uint32_t i, const gpcl_detector_args *args) {
  GPCL_GLOBAL const uint64_t *keys = gpcl_detector_keys(args);
  GPCL_GLOBAL gpcl_detector_cell *table = gpcl_detector_table(args);
  const uint64_t key = keys[i];
  uint32_t entry = GPCL_NONE;
  if (key != GPCL_OUTSIDE_KEY) {
    const uint32_t cloud = gpcl_batch_cloud_of(args->starts, &args->shape, GPCL_POINT_SIDE, i);
    const gpcl_batch_range rows =
        gpcl_batch_rows(args->starts, &args->shape, GPCL_POINT_SIDE, cloud);
    const uint32_t begin = GPCL_ENTRIES_PER_POINT * rows.begin;
    const uint32_t end = GPCL_ENTRIES_PER_POINT * rows.end;
    entry = begin + gpcl_detector_hash(key, end - begin);
    uint32_t holder;
    while ((holder = gpcl_atomic_replace(&table[entry].first, GPCL_NONE, i)) != GPCL_NONE &&
           keys[holder] != key)
      entry = entry + 1 < end ? entry + 1 : begin;
    if (holder != GPCL_NONE && i < holder)
      gpcl_atomic_min(&table[entry].first, i);
    gpcl_detector_array(args, GPCL_ARRIVALS)[i] = gpcl_atomic_add(&table[entry].count, 1);
  }
  gpcl_detector_array(args, GPCL_FIRSTS)[i] = entry;
}

GPCL_RULE void gpcl_detector_mark_first(uint32_t i, const gpcl_detector_args *args) {
  GPCL_GLOBAL uint32_t *firsts = gpcl_detector_array(args, GPCL_FIRSTS);
  gpcl_detector_cell cell = {GPCL_NONE, 0};
  if (firsts[i] != GPCL_NONE)
    cell = gpcl_detector_table(args)[firsts[i]];
  firsts[i] = cell.first;
  gpcl_detector_array(args, GPCL_RANKS)[i] = cell.first == i;
  gpcl_detector_array(args, GPCL_BEGINS)[i] = cell.first == i ? cell.count : 0;
}

typedef struct gpcl_detector_place_clouds_args {
  GPCL_GLOBAL const uint32_t *ranks;
  GPCL_GLOBAL const uint32_t *starts;
  GPCL_GLOBAL uint32_t *offsets;
  GPCL_GLOBAL uint32_t *voxel_count;
  GPCL_GLOBAL uint32_t *count_copy; /* may be NULL */
  gpcl_batch_shape shape;
  uint32_t max_voxels;
} gpcl_detector_place_clouds_args;

/* A batch has few clouds, so one item adds up their voxels. */
GPCL_RULE void gpcl_detector_place_clouds(uint32_t item,
                                          const gpcl_detector_place_clouds_args *args) {
  (void)item;
  uint32_t voxels = 0;
  for (uint32_t cloud = 0; cloud < args->shape.clouds; cloud++) {
    const gpcl_batch_range rows =
        gpcl_batch_rows(args->starts, &args->shape, GPCL_POINT_SIDE, cloud);
    const uint32_t cells = args->ranks[rows.end] - args->ranks[rows.begin];
    args->offsets[cloud] = voxels;
    voxels += GPCL_MIN(cells, args->max_voxels);
  }
  *args->voxel_count = voxels;
  if (args->count_copy)
    *args->count_copy = voxels;
}

GPCL_RULE void gpcl_detector_list_member(uint32_t i, const gpcl_detector_args *args) {
  const uint32_t first = gpcl_detector_array(args, GPCL_FIRSTS)[i];
  if (first == GPCL_NONE)
    return;
  const uint32_t begin = gpcl_detector_array(args, GPCL_BEGINS)[first];
  gpcl_detector_array(args, GPCL_MEMBERS)[begin + gpcl_detector_array(args, GPCL_ARRIVALS)[i]] = i;
}

/* The words that are loaded together, so that their latencies overlap. */
#define GPCL_WORDS_AT_ONCE 16u

/* Counts the words that are in `wanted`, but may stop once there are `enough`. */
GPCL_RULE uint32_t gpcl_count_words(GPCL_GLOBAL const uint32_t *words, uint32_t length,
                                    gpcl_batch_range wanted, uint32_t enough) {
  uint32_t found = 0;
  for (uint32_t at = 0; at < length && found < enough; at += GPCL_WORDS_AT_ONCE) {
    GPCL_UNROLL
    for (uint32_t next = 0; next < GPCL_WORDS_AT_ONCE; next++) {
      const uint32_t word = at + next < length ? words[at + next] : GPCL_NONE;
      found += wanted.begin <= word && word < wanted.end;
    }
  }
  return found;
}

/* How many of its cell's `count` points come before point i; or `max_points` or more. It reads the
 * cell's list, or if that is shorter the points from the first to i. So a cloud that is padded with
 * copies of one point does not make the first few read a list of them all. */
GPCL_RULE uint32_t gpcl_count_earlier(const gpcl_detector_args *args, uint32_t i, uint32_t first,
                                      uint32_t count) {
  const bool reads_list = count < i - first;
  const uint32_t begin = gpcl_detector_array(args, GPCL_BEGINS)[first];
  GPCL_GLOBAL const uint32_t *words = reads_list ? gpcl_detector_array(args, GPCL_MEMBERS) + begin
                                                 : gpcl_detector_array(args, GPCL_FIRSTS) + first;
  const gpcl_batch_range wanted = {first, reads_list ? i : first + 1};
  return gpcl_count_words(words, reads_list ? count : i - first, wanted, args->max_points);
}

/* Records where point i has gone, and copies it there. `voxel` and `slot` may be GPCL_NONE. */
GPCL_RULE void gpcl_detector_store_point(const gpcl_detector_args *args, uint32_t i, uint32_t voxel,
                                         uint32_t slot) {
  const uint32_t width = args->shape.width[GPCL_POINT_SIDE];
  if (args->voxels && slot != GPCL_NONE)
    gpcl_copy_record((GPCL_GLOBAL uint8_t *)(args->voxels + slot * width),
                     (GPCL_GLOBAL const uint8_t *)gpcl_detector_row(args, i),
                     width * (uint32_t)sizeof(float));
  if (args->voxel_of_point)
    args->voxel_of_point[i] = voxel;
  if (args->slot_of_point)
    args->slot_of_point[i] = slot;
}

/* The voxel of the cell whose first point is given; GPCL_NONE if its cloud has enough already. */
GPCL_RULE uint32_t gpcl_detector_voxel_of(const gpcl_detector_args *args, uint32_t first,
                                          uint32_t cloud) {
  GPCL_GLOBAL const uint32_t *ranks = gpcl_detector_array(args, GPCL_RANKS);
  const uint32_t start = gpcl_batch_rows(args->starts, &args->shape, GPCL_POINT_SIDE, cloud).begin;
  const uint32_t in_cloud = ranks[first] - ranks[start];
  const uint32_t voxel = gpcl_detector_array(args, GPCL_OFFSETS)[cloud] + in_cloud;
  return in_cloud < args->max_voxels ? voxel : GPCL_NONE;
}

/* `voxels` must have been cleared. A cell's first point also describes its voxel. */
GPCL_RULE void gpcl_detector_write_point(uint32_t i, const gpcl_detector_args *args) {
  const uint32_t first = gpcl_detector_array(args, GPCL_FIRSTS)[i];
  const uint32_t cloud = gpcl_batch_cloud_of(args->starts, &args->shape, GPCL_POINT_SIDE, i);
  const uint32_t voxel = first == GPCL_NONE ? first : gpcl_detector_voxel_of(args, first, cloud);
  if (voxel == GPCL_NONE) {
    gpcl_detector_store_point(args, i, GPCL_NONE, GPCL_NONE);
    return;
  }
  GPCL_GLOBAL const uint32_t *begins = gpcl_detector_array(args, GPCL_BEGINS);
  const uint32_t count = begins[first + 1] - begins[first], cap = args->max_points;
  if (i == first && args->counts)
    args->counts[voxel] = GPCL_MIN(count, cap);
  if (i == first && args->coordinates)
    gpcl_write_coordinates(&args->grid, gpcl_detector_keys(args)[i], cloud, args->coordinates,
                           voxel);
  const uint32_t earlier =
      gpcl_detector_needs_slots(args) ? gpcl_count_earlier(args, i, first, count) : 0;
  gpcl_detector_store_point(args, i, voxel, earlier < cap ? voxel * cap + earlier : GPCL_NONE);
}

#endif
