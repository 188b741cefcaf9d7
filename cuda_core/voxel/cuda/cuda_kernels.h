/* The arguments and tuning numbers of the voxel filter's CUDA kernels. rank_plain serves the usual
 * points (plain_sums.cuh), and rank_any all others. */
#ifndef GPCL_VOXEL_CUDA_CUDA_KERNELS_H
#define GPCL_VOXEL_CUDA_CUDA_KERNELS_H

#include "backend/kernel.h"
#include "voxel/centroid_kernels.h"

#define GPCL_VOXEL_CUDA_CUDA_KERNELS(X)                                                            \
  X(rank_plain)                                                                                    \
  X(rank_any)
GPCL_VOXEL_CUDA_CUDA_KERNELS(GPCL_DECLARE_CUDA_KERNEL)

/* Two blocks fill a multiprocessor at 64 registers a thread. A tile is one block's share of a
 * phase. One thread reads the count of each tile, so there are no more tiles than threads. */
#define GPCL_RANK_THREADS 512u
#define GPCL_RANK_BLOCKS_PER_SM 2u
#define GPCL_FEWEST_TILES 32u

/* A bitmap has 64 bits for each point, or 32 for clouds so large that clearing it would cost more
 * than another level. So each level resolves at least 5 bits of the key. */
#define GPCL_BITMAP_BITS_PER_POINT 64u
#define GPCL_FEWEST_BITMAP_BITS (1u << 21)
#define GPCL_MOST_GENEROUS_BITMAP_BITS (1u << 24)
#define GPCL_MOST_BITMAP_BITS (1u << 31)
/* The first level's bitmap is cleared whole, whatever the grid: 8 MB at most. */
#define GPCL_MOST_FIRST_LEVEL_BITS 26u
/* A line of the bitmap is one 16-byte load. For each line, the number of set bits before it is
 * kept. */
#define GPCL_LINE_BITS 128u
/* A level that cannot resolve all of a key leaves this many bits to the next: a row of 64 cells
 * holds a few lidar points. */
#define GPCL_USUAL_ROW_BITS 6u
#define GPCL_LONGEST_OWN_ROW_BITS 7u
/* A key has up to 192 bits, and each level resolves at least one. */
#define GPCL_MOST_LEVELS 192

/* A block gathers the bits of this many iterations, in this many words of shared memory. Half or
 * twice as many of either made less than 2% of a difference on an H100. */
#define GPCL_GATHERED_ROWS 8u
#define GPCL_GATHERED_WORDS 2048u

/* More averaged values than this are read from global memory. */
#define GPCL_SHARED_VALUES 64

/* Lives in the engine's zeroed memory. The last block to leave zeroes it again. */
typedef struct gpcl_phase_state {
  unsigned long long progress; /* high word: tiles finished; low word: tickets drawn */
  uint8_t rest_of_line[120];   /* every block polls `progress`, so it has its own cache line */
  uint32_t departed;
  uint64_t inverted_low[3]; /* the bounds; see gpcl_invert_key() */
  uint64_t high[3];
} gpcl_phase_state;

typedef struct gpcl_level_totals {
  uint64_t of_tile[GPCL_RANK_THREADS]; /* high word: level + 1; low word: the tile's set bits */
  uint32_t of_level[GPCL_MOST_LEVELS];
} gpcl_level_totals;

/* The start of a voxel's record in rank_any. Its sums follow, and then its largest magnitudes. */
typedef struct gpcl_voxel_head {
  uint32_t count;
  uint32_t member; /* any one of its points */
} gpcl_voxel_head;

/* The plain kernel averages x, y, z and at most one more float. Its record is four sums, the last
 * of which counts the points if there is no fourth value. */
#define GPCL_PLAIN_VALUES 4
/* Enough for every cell within 2^31 of the origin. */
#define GPCL_MOST_SCALE_CODES 32u
/* More records than this, 64 MB, do not fit L2. Prefetching each before its atomics then saves 3%.
 */
#define GPCL_MOST_CACHED_VOXELS (1u << 21)

typedef struct gpcl_plain_head {
  uint32_t count;
  uint32_t largest; /* the magnitude of the fourth value */
} gpcl_plain_head;

typedef struct gpcl_plain_voxels {
  uint32_t *members;             /* one point of each voxel that needs one; see plain_sums.cuh */
  gpcl_plain_head *heads;        /* only with a fourth value */
  uint32_t scale_codes;          /* how many fit in the sums */
  uint32_t starts_with_position; /* centroids start with x, y, z and are 16-byte aligned */
  uint32_t source[GPCL_PLAIN_VALUES]; /* offsets */
  uint32_t target[GPCL_PLAIN_VALUES];
} gpcl_plain_voxels;

typedef struct gpcl_rank_args {
  const uint8_t *points;
  const uint8_t *markers;
  gpcl_phase_state *state;
  gpcl_level_totals *totals;
  uint32_t *bitmaps; /* two, for even and odd levels */
  uint32_t *bits_before;
  uint32_t *words; /* each point's word in the current level; at the end, its bucket */
  uint32_t *bucket_count;
  gpcl_grid_params *grid;
  uint32_t *count_copy; /* may be NULL, as may the next */
  gpcl_grid_params *grid_copy;
  uint8_t *records;
  gpcl_plain_voxels plain;
  gpcl_merge_plan plan;
  gpcl_lattice lattice;
  gpcl_layout layout;
  uint32_t count;
  uint32_t tiles;
  uint32_t bitmap_lines;
  uint32_t record_size;
  uint32_t magnitudes_offset; /* in a record; 0 if there are none */
  uint32_t keeps_buckets;     /* the caller reads `words` afterwards */
} gpcl_rank_args;

#endif
