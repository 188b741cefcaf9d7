/* A bitmap with rank queries: how many bits are set before a given one. */
#ifndef GPCL_VOXEL_CUDA_BITMAP_CUH
#define GPCL_VOXEL_CUDA_BITMAP_CUH

#include "voxel/cuda/phases.cuh"

GPCL_RULE ulonglong2 *gpcl_bitmap_of(const gpcl_rank_args *args, uint32_t level) {
  return (ulonglong2 *)args->bitmaps + level % 2 * args->bitmap_lines;
}

GPCL_RULE void gpcl_clear_lines(ulonglong2 *lines, gpcl_tile_span span) {
  GPCL_ROLLED
  GPCL_FOR_ITEMS (line, span)
    lines[line] = make_ulonglong2(0, 0);
}

GPCL_RULE uint32_t gpcl_rank_of(const gpcl_rank_args *args, uint32_t level, uint32_t bit) {
  const uint32_t line = bit / GPCL_LINE_BITS;
  const ulonglong2 bits = gpcl_bitmap_of(args, level)[line];
  const bool in_second = bit & 64;
  const uint64_t below = (in_second ? bits.y : bits.x) & ~(~(uint64_t)0 << bit % 64);
  return args->bits_before[line] + __popcll(below) + __popcll(in_second ? bits.x : 0);
}

/* A small hash table in shared memory, in which a block gathers bits before it sets them in the
 * bitmap. Atomics on one L2 cache line take turns, at about a nanosecond each, and a wall or the
 * ground would queue thousands of them on one line. */
typedef struct gpcl_gathered_bits {
  uint32_t word[GPCL_GATHERED_WORDS]; /* its number in the bitmap, or GPCL_NONE */
  uint32_t bits[GPCL_GATHERED_WORDS];
} gpcl_gathered_bits;

/* The whole block calls this function and the next. A thread has the same slots in both, so they
 * need no barrier between them. */
GPCL_RULE void gpcl_clear_gathered(gpcl_gathered_bits *gathered) {
  GPCL_UNROLL
  for (uint32_t first = 0; first < GPCL_GATHERED_WORDS; first += GPCL_RANK_THREADS) {
    gathered->word[first + threadIdx.x] = GPCL_NONE;
    gathered->bits[first + threadIdx.x] = 0;
  }
  __syncthreads();
}

GPCL_RULE void gpcl_flush_bits(const gpcl_gathered_bits *gathered, uint32_t *bitmap) {
  __syncthreads();
  GPCL_UNROLL
  for (uint32_t first = 0; first < GPCL_GATHERED_WORDS; first += GPCL_RANK_THREADS) {
    const uint32_t word = gathered->word[first + threadIdx.x];
    if (word != GPCL_NONE)
      atomicOr(bitmap + word, gathered->bits[first + threadIdx.x]);
  }
}

/* The whole warp calls this. Consecutive lidar points mostly share a cell, so only the first lane
 * of each run sets the bit. */
GPCL_RULE void gpcl_set_bit(gpcl_gathered_bits *gathered, uint32_t *bitmap, uint32_t bit) {
  const uint32_t before = __shfl_up_sync(GPCL_WHOLE_WARP, bit, 1);
  if (bit == GPCL_NONE || (GPCL_LANE > 0 && bit == before))
    return;
  /* The eight words of one 32-byte L2 sector get adjacent slots, so that their atomics are
   * coalesced. */
  const uint32_t word = bit / 32;
  const uint32_t slot =
      (word + __umulhi(word / 8 * GPCL_GOLDEN_WORD, GPCL_GATHERED_WORDS)) % GPCL_GATHERED_WORDS;
  const uint32_t holder = atomicCAS(&gathered->word[slot], GPCL_NONE, word);
  if (holder == GPCL_NONE || holder == word)
    atomicOr(&gathered->bits[slot], 1u << bit % 32);
  else
    atomicOr(bitmap + word, 1u << bit % 32);
}

/* The exclusive prefix sum of `value` across the block, by warp shuffles. `*total` is the sum over
 * all. */
GPCL_RULE uint32_t gpcl_block_prefix_sum(uint32_t value, uint32_t *total) {
  enum { WARPS = GPCL_RANK_THREADS / GPCL_WARP };
  __shared__ uint32_t of_warp[WARPS];
  uint32_t through = value;
  GPCL_UNROLL
  for (uint32_t distance = 1; distance < GPCL_WARP; distance *= 2) {
    const uint32_t earlier = __shfl_up_sync(GPCL_WHOLE_WARP, through, distance);
    through += GPCL_LANE >= distance ? earlier : 0;
  }
  if (GPCL_LANE == GPCL_WARP - 1)
    of_warp[threadIdx.x / GPCL_WARP] = through;
  __syncthreads();
  const uint32_t sum = GPCL_LANE < WARPS ? of_warp[GPCL_LANE] : 0;
  *total = gpcl_warp_sum(sum);
  return through - value + gpcl_warp_sum(GPCL_LANE < threadIdx.x / GPCL_WARP ? sum : 0);
}

/* Publishes this tile's count, and returns the sum of the earlier tiles' counts. It is safe to wait
 * for those, because their tickets are lower. */
GPCL_RULE uint32_t gpcl_sum_earlier_tiles(const gpcl_rank_args *args, uint32_t level, uint32_t tile,
                                          uint32_t count) {
  enum { WARPS = GPCL_RANK_THREADS / GPCL_WARP };
  __shared__ uint32_t of_warp[WARPS];
  volatile uint64_t *of_tile = args->totals->of_tile;
  if (threadIdx.x == 0)
    of_tile[tile] = (uint64_t)(level + 1) << 32 | count;
  uint64_t entry = 0;
  while (threadIdx.x < tile && entry >> 32 != level + 1)
    entry = of_tile[threadIdx.x];
  __syncwarp();
  const uint32_t in_warp = gpcl_warp_sum((uint32_t)entry);
  if (GPCL_LANE == 0)
    of_warp[threadIdx.x / GPCL_WARP] = in_warp;
  __syncthreads();
  return gpcl_warp_sum(GPCL_LANE < WARPS ? of_warp[GPCL_LANE] : 0);
}

GPCL_RULE uint32_t gpcl_bits_in(ulonglong2 line) {
  return __popcll(line.x) + __popcll(line.y);
}

/* Fills `bits_before` for the tile's share of `lines`. Returns the ranks of their bits. */
GPCL_RULE gpcl_tile_span gpcl_count_tile(const gpcl_rank_args *args, const gpcl_schedule *schedule,
                                         uint32_t level, uint32_t lines) {
  const ulonglong2 *bitmap = gpcl_bitmap_of(args, level);
  const gpcl_tile_span span = gpcl_share_of(schedule, lines);
  /* Each thread takes neighbouring lines, so that one prefix sum across the block is enough. */
  const uint32_t each = GPCL_DIVIDE_UP(span.end - span.begin, GPCL_RANK_THREADS);
  const uint32_t first = span.begin + threadIdx.x * each, end = min(first + each, span.end);
  uint32_t own = 0, in_tile;
  GPCL_ROLLED
  for (uint32_t line = first; line < end; line++)
    own += gpcl_bits_in(bitmap[line]);
  const uint32_t before = gpcl_block_prefix_sum(own, &in_tile);
  const uint32_t base = gpcl_sum_earlier_tiles(args, level, gpcl_tile(schedule), in_tile);
  /* No point will ask for a rank in an empty line, so the trailing ones are skipped. */
  GPCL_ROLLED
  for (uint32_t line = first, done = 0; done < own; line++) {
    args->bits_before[line] = base + before + done;
    done += line + 1 == end ? own : gpcl_bits_in(bitmap[line]);
  }
  const gpcl_tile_span ranks = {base, base + in_tile};
  return ranks;
}

#endif
