/* How CUDA numbers the occupied cells in PCL's order, with no sort.
 *
 * If a bitmap had a bit for every cell of the grid, and each point set the bit of its cell, then
 * the number of set bits before that one, its rank, would be the voxel's number. Such a bitmap
 * would be far too large, so the cell's key is taken a digit at a time, as in a radix tree. The
 * first level has a bit for each value of the leading digit. The next gives a row of bits for the
 * next digit only to each bit that is set, and so on. Memory thus follows the number of points and
 * not the volume of their box, and keys may have any width. A lidar scan takes one or two levels.
 *
 * The bounds, each level and the means are phases of one launch (phases.cuh). They are bound by the
 * latency of scattered requests to L2, not by bandwidth. */
#ifndef GPCL_VOXEL_CUDA_RANK_CUH
#define GPCL_VOXEL_CUDA_RANK_CUH

#include "voxel/cuda/bitmap.cuh"
#include "voxel/cuda/bounds.cuh"

typedef struct gpcl_level {
  uint32_t number;
  uint32_t part;  /* of the key */
  uint32_t shift; /* bits of that part below this level's digit */
  uint32_t bits;  /* of the digit */
  uint32_t lines; /* of the bitmap that are used */
  /* Each point has a word in `words`: the number of its bit in this level, followed by the rest of
   * its key if that fits. The next level then need not read the point again. These two are the key
   * bits that the previous level's words carry, and that this one's do. */
  uint32_t carried_in;
  uint32_t carried;
} gpcl_level;

GPCL_RULE bool gpcl_is_last_level(const gpcl_level *level) {
  return level->part == 0 && level->shift == 0;
}

/* The first level's bitmap is cleared before the grid is known. */
GPCL_RULE uint32_t gpcl_first_level_bits(const gpcl_rank_args *args) {
  return min(gpcl_bit_length(args->bitmap_lines * GPCL_LINE_BITS) - 1, GPCL_MOST_FIRST_LEVEL_BITS);
}

GPCL_RULE void gpcl_plan_level(const gpcl_rank_args *args, const gpcl_grid_params *grid,
                               uint32_t parents, gpcl_level *level) {
  if (level->shift == 0) {
    const uint64_t limit = grid->part_limit[--level->part];
    level->shift = limit ? gpcl_bit_length(limit - 1) : 0;
  }
  const uint32_t most_bits =
      level->number == 0
          ? gpcl_first_level_bits(args)
          : gpcl_bit_length(args->bitmap_lines * GPCL_LINE_BITS / max(parents, 1u)) - 1;
  const bool fits_word = level->part == 0 && gpcl_bit_length(parents - 1) + level->shift < 32;
  /* If a second level is needed, leave it a fair share of the key: two small bitmaps stay in L2,
   * and one large one would not. */
  const uint32_t leaving_a_row = max(level->shift, GPCL_USUAL_ROW_BITS + 1) - GPCL_USUAL_ROW_BITS;
  level->bits = level->shift <= most_bits ? level->shift : min(most_bits, leaving_a_row);
  level->shift -= level->bits;
  level->lines = GPCL_DIVIDE_UP(parents << level->bits, GPCL_LINE_BITS);
  level->carried_in = level->carried;
  level->carried = fits_word ? level->shift : 0;
}

/* The first phase: finds the bounds, and clears the first level's bitmap and counts. */
GPCL_RULE void gpcl_bounds_phase(const gpcl_rank_args *args, gpcl_schedule *schedule,
                                 gpcl_grid_params *shared_grid) {
  while (gpcl_next_tile(schedule, false)) {
    gpcl_clear_lines(gpcl_bitmap_of(args, 0),
                     gpcl_share_of(schedule, (1u << gpcl_first_level_bits(args)) / GPCL_LINE_BITS));
    if (threadIdx.x == 0)
      args->totals->of_tile[gpcl_tile(schedule)] = 0;
    gpcl_bound_tile(args, schedule);
  }
  gpcl_fit_shared_grid(args, shared_grid);
}

/* This comes after the last phase, because a write to host memory is slow, and would delay the end
 * of a phase. */
GPCL_RULE void gpcl_write_summary(const gpcl_rank_args *args, const gpcl_grid_params *grid,
                                  uint32_t level) {
  if (blockIdx.x != 0 || threadIdx.x >= sizeof *grid / sizeof(uint64_t))
    return;
  const uint64_t word = ((const uint64_t *)grid)[threadIdx.x];
  ((uint64_t *)args->grid)[threadIdx.x] = word;
  if (args->grid_copy)
    ((uint64_t *)args->grid_copy)[threadIdx.x] = word;
  if (args->count_copy && threadIdx.x == 0)
    *args->count_copy = args->totals->of_level[level];
}

GPCL_RULE uint32_t gpcl_word_of(const gpcl_rank_args *args, uint32_t i) {
  gpcl_prefetch_ahead(args, args->words, sizeof(uint32_t), i);
  return i < args->count ? __ldcs(args->words + i) : GPCL_NONE;
}

/* The low bits of `key` are this level's digit and the bits to carry. */
GPCL_RULE uint32_t gpcl_make_word(const gpcl_level *level, uint32_t parent, uint32_t key) {
  const uint32_t bits = level->bits + level->carried;
  return parent << bits | (key & ((1u << bits) - 1));
}

GPCL_RULE uint32_t gpcl_word_from_key(const gpcl_level *level, uint32_t parent, uint64_t part) {
  return gpcl_make_word(level, parent, (uint32_t)(part >> (level->shift - level->carried)));
}

/* Where a level gets a point's digit from. The first two are the usual cases. Each gets a loop of
 * its own, with no tests for the others, because the instruction count bounds these loops. */
typedef enum gpcl_word_source {
  GPCL_NEAR_POINT,
  GPCL_CARRIED_KEY,
  GPCL_ANY_POINT
} gpcl_word_source;

GPCL_RULE uint32_t gpcl_next_word(const gpcl_rank_args *args, const gpcl_grid_params *grid,
                                  const gpcl_level *level, gpcl_word_source source, uint32_t i) {
  uint32_t word = 0, parent = 0;
  if (source == GPCL_CARRIED_KEY || (source == GPCL_ANY_POINT && level->number > 0)) {
    word = gpcl_word_of(args, i);
    if (word == GPCL_NONE)
      return GPCL_NONE;
    parent = gpcl_rank_of(args, level->number - 1, word >> level->carried_in);
  }
  if (source == GPCL_CARRIED_KEY)
    return gpcl_make_word(level, parent, word);
  gpcl_position position;
  if (!gpcl_sweep_position(args, i, &position))
    return GPCL_NONE;
  return gpcl_word_from_key(level, parent,
                            source == GPCL_NEAR_POINT
                                ? gpcl_near_key(&position, grid)
                                : gpcl_key_part(&position, &args->layout, grid, level->part));
}

GPCL_RULE void gpcl_mark_rows(const gpcl_rank_args *args, const gpcl_schedule *schedule,
                              const gpcl_grid_params *grid, const gpcl_level *level,
                              gpcl_word_source source, gpcl_gathered_bits *gathered) {
  uint32_t *bitmap = (uint32_t *)gpcl_bitmap_of(args, level->number), rows = 0;
  GPCL_SWEEP (i, args, schedule) {
    const uint32_t word = gpcl_next_word(args, grid, level, source, i);
    if (i < args->count)
      args->words[i] = word;
    gpcl_set_bit(gathered, bitmap, word == GPCL_NONE ? GPCL_NONE : word >> level->carried);
    if (++rows % GPCL_GATHERED_ROWS == 0) {
      gpcl_flush_bits(gathered, bitmap);
      gpcl_clear_gathered(gathered);
    }
  }
  gpcl_flush_bits(gathered, bitmap);
}

GPCL_RULE void gpcl_mark_tile(const gpcl_rank_args *args, const gpcl_schedule *schedule,
                              const gpcl_grid_params *grid, const gpcl_level *level) {
  __shared__ gpcl_gathered_bits gathered;
  gpcl_clear_gathered(&gathered);
  if (level->carried_in) {
    gpcl_mark_rows(args, schedule, grid, level, GPCL_CARRIED_KEY, &gathered);
  } else if (level->number == 0 && grid->is_near) {
    const gpcl_grid_params in_registers = *grid;
    gpcl_mark_rows(args, schedule, &in_registers, level, GPCL_NEAR_POINT, &gathered);
  } else {
    gpcl_mark_rows(args, schedule, grid, level, GPCL_ANY_POINT, &gathered);
  }
}

/* `size` is a multiple of 8 bytes. */
GPCL_RULE void gpcl_clear_array(void *array, uint64_t size, gpcl_tile_span buckets) {
  uint64_t *end = (uint64_t *)((uint8_t *)array + buckets.end * size);
  GPCL_ROLLED
  for (uint64_t *word = (uint64_t *)((uint8_t *)array + buckets.begin * size) + threadIdx.x;
       word < end; word += GPCL_RANK_THREADS)
    *word = 0;
}

GPCL_RULE void gpcl_clear_records(const gpcl_rank_args *args, gpcl_tile_span buckets) {
  gpcl_clear_array(args->records, args->record_size, buckets);
  if (args->plain.heads)
    gpcl_clear_array(args->plain.heads, sizeof *args->plain.heads, buckets);
}

/* Each occupied bit of this level gets a row of 2^shift bits in the next, at the position of its
 * rank. If the next level is the last and its rows are short, a tile clears only the rows of the
 * bits that it has just ranked, which is far less than the bitmap. Otherwise the tiles divide the
 * whole bitmap among them. */
GPCL_RULE void gpcl_clear_next_level(const gpcl_rank_args *args, const gpcl_schedule *schedule,
                                     const gpcl_level *level, gpcl_tile_span ranks) {
  gpcl_tile_span lines = gpcl_share_of(schedule, args->bitmap_lines);
  if (level->part == 0 && level->shift <= GPCL_LONGEST_OWN_ROW_BITS) {
    lines.begin = (uint32_t)(((uint64_t)ranks.begin << level->shift) / GPCL_LINE_BITS);
    const uint64_t end = GPCL_DIVIDE_UP((uint64_t)ranks.end << level->shift, GPCL_LINE_BITS);
    lines.end = (uint32_t)min(end, (uint64_t)args->bitmap_lines);
  }
  gpcl_clear_lines(gpcl_bitmap_of(args, level->number + 1), lines);
}

/* Runs the levels, and clears a record for each bucket. Returns the last level's number: a point's
 * bucket is the rank of its bit there. */
GPCL_RULE uint32_t gpcl_rank_levels(const gpcl_rank_args *args, gpcl_schedule *schedule,
                                    const gpcl_grid_params *grid) {
  gpcl_level level = {0, (uint32_t)grid->parts, 0, 0, 0, 0, 0};
  for (uint32_t parents = 1;; parents = args->totals->of_level[level.number++]) {
    gpcl_plan_level(args, grid, parents, &level);
    while (gpcl_next_tile(schedule, false))
      gpcl_mark_tile(args, schedule, grid, &level);
    while (gpcl_next_tile(schedule, false)) {
      const gpcl_tile_span ranks = gpcl_count_tile(args, schedule, level.number, level.lines);
      if (threadIdx.x == 0 && gpcl_tile(schedule) == schedule->tiles - 1) {
        args->totals->of_level[level.number] = ranks.end;
        if (gpcl_is_last_level(&level))
          *args->bucket_count = ranks.end;
      }
      if (gpcl_is_last_level(&level))
        gpcl_clear_records(args, ranks);
      else
        gpcl_clear_next_level(args, schedule, &level, ranks);
    }
    if (gpcl_is_last_level(&level))
      return level.number;
  }
}

/* A point's bucket. With `keep` it replaces the point's word, for later phases and kernels. */
GPCL_RULE uint32_t gpcl_find_bucket(const gpcl_rank_args *args, uint32_t level, uint32_t i,
                                    bool keep) {
  const uint32_t bit = gpcl_word_of(args, i);
  if (bit == GPCL_NONE)
    return GPCL_NONE;
  const uint32_t bucket = gpcl_rank_of(args, level, bit);
  if (keep)
    args->words[i] = bucket;
  return bucket;
}

#endif
