/* A bitmap that knows the rank of each bit: how many are set before it. */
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

GPCL_RULE uint32_t gpcl_rank_of(const gpcl_rank_args *args, uint32_t level, uint32_t place) {
  const uint32_t line = place / GPCL_LINE_BITS;
  const ulonglong2 bits = gpcl_bitmap_of(args, level)[line];
  const bool in_second = place & 64;
  const uint64_t below = (in_second ? bits.y : bits.x) & ~(~(uint64_t)0 << place % 64);
  return args->bits_before[line] + __popcll(below) + __popcll(in_second ? bits.x : 0);
}

/* Bits on their way to a bitmap. L2 takes about a nanosecond for each atomic on a line, and a wall
 * or the ground would queue thousands on one. So a block gathers its bits, word by word. */
typedef struct gpcl_gathered_bits {
  uint32_t word[GPCL_GATHERED_WORDS]; /* its number in the bitmap, or GPCL_NONE */
  uint32_t bits[GPCL_GATHERED_WORDS];
} gpcl_gathered_bits;

/* This and the next are for a whole block. A thread has the same slots in both. */
GPCL_RULE void gpcl_forget_bits(gpcl_gathered_bits *gathered) {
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

/* For a whole warp. Neighbouring lidar points mostly share a cell: the first speaks for the run. */
GPCL_RULE void gpcl_set_bit(gpcl_gathered_bits *gathered, uint32_t *bitmap, uint32_t place) {
  const uint32_t before = __shfl_up_sync(GPCL_WHOLE_WARP, place, 1);
  if (place == GPCL_NONE || (GPCL_LANE > 0 && place == before))
    return;
  /* The eight words of a sector stay side by side, so that they leave in one request. */
  const uint32_t word = place / 32;
  const uint32_t slot =
      (word + __umulhi(word / 8 * GPCL_GOLDEN_WORD, GPCL_GATHERED_WORDS)) % GPCL_GATHERED_WORDS;
  const uint32_t holder = atomicCAS(&gathered->word[slot], GPCL_NONE, word);
  if (holder == GPCL_NONE || holder == word)
    atomicOr(&gathered->bits[slot], 1u << place % 32);
  else
    atomicOr(bitmap + word, 1u << place % 32);
}

/* The sum of `value` over the block's threads before this one. `*total` is the sum over all. */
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

/* Publishes the tile's count and adds up the earlier tiles', whose tickets are lower. */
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
  /* Each thread takes neighbouring lines, so that one sum across the block is enough. */
  const uint32_t each = GPCL_DIVIDE_UP(span.end - span.begin, GPCL_RANK_THREADS);
  const uint32_t first = span.begin + threadIdx.x * each, end = min(first + each, span.end);
  uint32_t own = 0, in_tile;
  GPCL_ROLLED
  for (uint32_t line = first; line < end; line++)
    own += gpcl_bits_in(bitmap[line]);
  const uint32_t before = gpcl_block_prefix_sum(own, &in_tile);
  const uint32_t base = gpcl_sum_earlier_tiles(args, level, gpcl_tile(schedule), in_tile);
  /* No point asks about an empty line. */
  GPCL_ROLLED
  for (uint32_t line = first, done = 0; done < own; line++) {
    args->bits_before[line] = base + before + done;
    done += line + 1 == end ? own : gpcl_bits_in(bitmap[line]);
  }
  const gpcl_tile_span ranks = {base, base + in_tile};
  return ranks;
}

#endif
