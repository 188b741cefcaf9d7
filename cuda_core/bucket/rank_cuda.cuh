/* Numbers the occupied cells in PCL's order, with no sort.
 *
 * Each point sets the bit of its key's leading digit in a bitmap; the count of set bits before
 * that one is the digit's rank. The next level gives each rank a row of bits for the next digit,
 * as long as the bitmap allows. So memory follows the points, any width of key works, and a usual
 * scan takes one or two levels. The phases are bound by the latency of L2, not by bandwidth. */
#ifndef GPCL_BUCKET_RANK_CUDA_CUH
#define GPCL_BUCKET_RANK_CUDA_CUH

#include "backend/cuda/phases.cuh"

typedef struct gpcl_level {
  uint32_t number;
  uint32_t part;  /* of the key */
  uint32_t shift; /* bits of that part below this level's digit */
  uint32_t bits;
  uint32_t lines;
} gpcl_level;

GPCL_RULE bool gpcl_is_last_level(const gpcl_level *level) {
  return level->part == 0 && level->shift == 0;
}

GPCL_RULE void gpcl_plan_level(const gpcl_rank_args *args, const gpcl_frame *frame,
                               uint32_t parents, gpcl_level *level) {
  if (level->shift == 0) {
    const uint64_t limit = frame->part_limit[--level->part];
    level->shift = limit ? gpcl_bit_length(limit - 1) : 0;
  }
  const uint32_t room = gpcl_bit_length(args->bitmap_lines * GPCL_LINE_BITS / max(parents, 1u)) - 1;
  /* Two small bitmaps stay in L2, where a large one with a small one after it would not. */
  const uint32_t leaving_a_row = max(level->shift, GPCL_USUAL_ROW_BITS + 1) - GPCL_USUAL_ROW_BITS;
  level->bits = level->shift <= room ? level->shift : min(room, leaving_a_row);
  level->shift -= level->bits;
  level->lines = GPCL_DIVIDE_UP(parents << level->bits, GPCL_LINE_BITS);
}

GPCL_RULE ulonglong2 *gpcl_bitmap_of(const gpcl_rank_args *args, uint32_t level) {
  return (ulonglong2 *)args->bitmaps + level % 2 * args->bitmap_lines;
}

GPCL_RULE void gpcl_clear_lines(ulonglong2 *lines, gpcl_tile_span span) {
  GPCL_FOR_ITEMS (line, span)
    lines[line] = make_ulonglong2(0, 0);
}

GPCL_RULE uint32_t gpcl_rank_of(const gpcl_rank_args *args, uint32_t level, uint32_t place) {
  if (place == GPCL_NONE)
    return GPCL_NONE;
  const uint32_t line = place / GPCL_LINE_BITS, bit = place % GPCL_LINE_BITS;
  const ulonglong2 bits = gpcl_bitmap_of(args, level)[line];
  const uint64_t below = ((uint64_t)1 << bit % 64) - 1;
  return args->bits_before[line] +
         (bit < 64 ? __popcll(bits.x & below) : __popcll(bits.x) + __popcll(bits.y & below));
}

GPCL_RULE uint64_t gpcl_warp_max_key(uint64_t key, uint32_t size) {
  const uint32_t high = size == 8 ? gpcl_warp_max((uint32_t)(key >> 32)) : 0;
  const bool contends = size == 4 || key >> 32 == high;
  return (uint64_t)high << 32 | gpcl_warp_max(contends ? (uint32_t)key : 0);
}

/* Flipping a key's own bits turns the lowest into the highest. */
GPCL_RULE uint64_t gpcl_invert_key(uint64_t key, uint32_t size) {
  return size == 8 ? ~key : ~(uint32_t)key;
}

/* The same bounds as gpcl_widen_bounds() gives, in a quarter of the instructions. */
GPCL_RULE void gpcl_bound_floats(const gpcl_rank_args *args, gpcl_tile_span span,
                                 gpcl_bounds *bounds) {
  float low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
  GPCL_FOR_ITEMS (i, span) {
    gpcl_fetch_ahead(args->points, args->layout.stride, i, span);
    gpcl_position position;
    if (!gpcl_read_kept_position(args->points, args->markers, &args->layout, i, &position))
      continue;
    GPCL_UNROLL
    for (int axis = 0; axis < 3; axis++) {
      low[axis] = fminf(low[axis], gpcl_as_float(position.bits[axis]));
      high[axis] = fmaxf(high[axis], gpcl_as_float(position.bits[axis]));
    }
  }
  GPCL_UNROLL
  for (int axis = 0; axis < 3; axis++) {
    bounds->low[axis] = gpcl_order_key(gpcl_float_bits(low[axis]), 4, GPCL_REAL);
    bounds->high[axis] = gpcl_order_key(gpcl_float_bits(high[axis]), 4, GPCL_REAL);
  }
}

GPCL_RULE void gpcl_bound_tile(const gpcl_rank_args *args, const gpcl_schedule *schedule) {
  enum { WARPS = GPCL_RANK_THREADS / GPCL_WARP };
  __shared__ uint64_t of_warp[6][WARPS];
  const gpcl_tile_span span = gpcl_share_of(schedule, args->count);
  gpcl_bounds bounds;
  gpcl_clear_bounds(&bounds);
  if (gpcl_has_doubles(&args->layout)) {
    GPCL_FOR_ITEMS (i, span) {
      gpcl_position position;
      if (gpcl_read_kept_position(args->points, args->markers, &args->layout, i, &position))
        gpcl_widen_bounds(&bounds, &position, &args->layout);
    }
  } else {
    gpcl_bound_floats(args, span, &bounds);
  }
  GPCL_UNROLL
  for (int axis = 0; axis < 3; axis++) {
    const uint32_t size = args->layout.size[axis];
    const uint64_t low = gpcl_warp_max_key(gpcl_invert_key(bounds.low[axis], size), size);
    const uint64_t high = gpcl_warp_max_key(bounds.high[axis], size);
    if (GPCL_LANE == 0) {
      of_warp[axis][threadIdx.x / GPCL_WARP] = low;
      of_warp[3 + axis][threadIdx.x / GPCL_WARP] = high;
    }
  }
  __syncthreads();
  const uint32_t end = threadIdx.x / GPCL_WARP;
  if (end >= 6)
    return;
  const uint64_t key = gpcl_warp_max_key(of_warp[end][GPCL_LANE % WARPS], 8);
  uint64_t *total = end < 3 ? &args->state->inverted_low[end] : &args->state->high[end - 3];
  if (GPCL_LANE == 0)
    atomicMax((unsigned long long *)total, key);
}

/* The first phase: finds the bounds, and clears what the levels count on. */
GPCL_RULE void gpcl_find_frame(const gpcl_rank_args *args, gpcl_schedule *schedule,
                               gpcl_frame *shared_frame) {
  while (gpcl_next_tile(schedule, false)) {
    gpcl_clear_lines(gpcl_bitmap_of(args, 0),
                     gpcl_share_of(schedule, 1u << (gpcl_bit_length(args->bitmap_lines) - 1)));
    if (threadIdx.x == 0)
      args->totals->of_tile[gpcl_tile(schedule)] = 0;
    gpcl_bound_tile(args, schedule);
  }
  if (threadIdx.x == 0) {
    gpcl_frame frame;
    frame.lattice = args->lattice;
    GPCL_UNROLL
    for (int axis = 0; axis < 3; axis++) {
      frame.bounds.low[axis] =
          gpcl_invert_key(args->state->inverted_low[axis], args->layout.size[axis]);
      frame.bounds.high[axis] = args->state->high[axis];
    }
    gpcl_fit_frame(&frame, &args->layout);
    *shared_frame = frame;
  }
  __syncthreads();
}

/* Comes last: a write to the host would hold up the end of any phase that it were part of. */
GPCL_RULE void gpcl_report_ranking(const gpcl_rank_args *args, const gpcl_frame *frame,
                                   uint32_t level) {
  if (blockIdx.x != 0 || threadIdx.x >= sizeof *frame / sizeof(uint64_t))
    return;
  const uint64_t word = ((const uint64_t *)frame)[threadIdx.x];
  ((uint64_t *)args->frame)[threadIdx.x] = word;
  if (args->frame_mirror)
    ((uint64_t *)args->frame_mirror)[threadIdx.x] = word;
  if (args->count_mirror && threadIdx.x == 0)
    *args->count_mirror = args->totals->of_level[level];
}

GPCL_RULE uint32_t gpcl_place_in(const gpcl_level *level, uint32_t parent, uint64_t part) {
  return parent << level->bits | ((uint32_t)(part >> level->shift) & ((1u << level->bits) - 1));
}

GPCL_RULE uint32_t gpcl_find_place(const gpcl_rank_args *args, const gpcl_frame *frame,
                                   const gpcl_level *level, uint32_t i, gpcl_tile_span span) {
  const uint32_t above = level->number ? args->places[i] : 0;
  if (level->number && frame->parts == 1 && level->shift + level->bits <= 32) {
    gpcl_fetch_ahead(args->places, sizeof(uint32_t), i, span);
    gpcl_fetch_ahead(args->key_words, sizeof(uint32_t), i, span);
    const uint32_t word = args->key_words[i], parent = gpcl_rank_of(args, level->number - 1, above);
    return above == GPCL_NONE ? GPCL_NONE : gpcl_place_in(level, parent, word);
  }
  gpcl_fetch_ahead(args->points, args->layout.stride, i, span);
  gpcl_position position;
  const bool kept =
      gpcl_read_kept_position(args->points, args->markers, &args->layout, i, &position);
  const uint64_t part = kept ? gpcl_key_part(&position, &args->layout, frame, level->part) : 0;
  if (level->number == 0 && !gpcl_is_last_level(level))
    args->key_words[i] = (uint32_t)part;
  const uint32_t parent = level->number ? gpcl_rank_of(args, level->number - 1, above) : 0;
  return kept ? gpcl_place_in(level, parent, part) : GPCL_NONE;
}

GPCL_RULE void gpcl_mark_tile(const gpcl_rank_args *args, const gpcl_frame *frame,
                              const gpcl_level *level, gpcl_tile_span span) {
  uint32_t *bitmap = (uint32_t *)gpcl_bitmap_of(args, level->number);
  GPCL_FOR_WHOLE_WARPS (i, span) {
    uint32_t place = GPCL_NONE;
    if (i < span.end)
      args->places[i] = place = gpcl_find_place(args, frame, level, i, span);
    /* Neighbouring lidar points mostly share a cell: the first of a run speaks for it. */
    const uint32_t before = __shfl_up_sync(GPCL_WHOLE_WARP, place, 1);
    if (place == GPCL_NONE || (GPCL_LANE > 0 && place == before))
      continue;
    /* Atomics on one word take turns. With many points to a thread, looking first pays. */
    if (span.end - span.begin <= 2 * GPCL_RANK_THREADS || !(bitmap[place / 32] >> place % 32 & 1))
      atomicOr(&bitmap[place / 32], 1u << place % 32);
  }
}

GPCL_RULE uint32_t gpcl_bits_in(const ulonglong2 *bitmap, uint32_t line, gpcl_tile_span span) {
  const ulonglong2 bits = line < span.end ? bitmap[line] : make_ulonglong2(0, 0);
  return __popcll(bits.x) + __popcll(bits.y);
}

/* Publishes the tile's count and adds up the earlier tiles', whose tickets are lower. */
GPCL_RULE uint32_t gpcl_sum_earlier_tiles(const gpcl_rank_args *args, uint32_t level, uint32_t tile,
                                          uint32_t count) {
  volatile uint64_t *of_tile = args->totals->of_tile;
  if (threadIdx.x == 0)
    of_tile[tile] = (uint64_t)(level + 1) << 32 | count;
  uint64_t entry = 0;
  while (threadIdx.x < tile && entry >> 32 != level + 1)
    entry = of_tile[threadIdx.x];
  __syncwarp();
  uint32_t total;
  gpcl_block_sum_before((uint32_t)entry, &total);
  return total;
}

/* Fills `bits_before` for the tile's lines. Returns the ranks of their bits. */
GPCL_RULE gpcl_tile_span gpcl_count_tile(const gpcl_rank_args *args, const gpcl_schedule *schedule,
                                         const gpcl_level *level) {
  const ulonglong2 *bitmap = gpcl_bitmap_of(args, level->number);
  const gpcl_tile_span span = gpcl_share_of(schedule, level->lines);
  /* Each thread takes neighbouring lines, so that one sum across the block is enough. */
  const uint32_t each = GPCL_DIVIDE_UP(span.end - span.begin, GPCL_RANK_THREADS);
  const uint32_t first = span.begin + threadIdx.x * each;
  uint32_t own = 0, in_tile;
  for (uint32_t line = first; line < first + each; line++)
    own += gpcl_bits_in(bitmap, line, span);
  uint32_t before = gpcl_block_sum_before(own, &in_tile);
  const uint32_t base = gpcl_sum_earlier_tiles(args, level->number, gpcl_tile(schedule), in_tile);
  /* No point asks about an empty line. */
  for (uint32_t line = first; own > 0 && line < min(first + each, span.end); line++) {
    args->bits_before[line] = base + before;
    before += gpcl_bits_in(bitmap, line, span);
  }
  if (threadIdx.x == 0 && gpcl_tile(schedule) == schedule->tiles - 1) {
    args->totals->of_level[level->number] = base + in_tile;
    if (gpcl_is_last_level(level))
      *args->bucket_count = base + in_tile;
  }
  const gpcl_tile_span ranks = {base, base + in_tile};
  return ranks;
}

GPCL_RULE void gpcl_clear_words(void *words, uint64_t each, gpcl_tile_span buckets) {
  for (uint64_t word = buckets.begin * each + threadIdx.x; word < buckets.end * each;
       word += GPCL_RANK_THREADS)
    ((uint64_t *)words)[word] = 0;
}

GPCL_RULE void gpcl_clear_records(const gpcl_rank_args *args, gpcl_tile_span buckets) {
  gpcl_clear_words(args->records, args->record_size / sizeof(uint64_t), buckets);
  gpcl_clear_words(args->plain.heads, args->plain.heads != NULL, buckets);
}

/* Where the next level's rows are short and the last, each tile clears those of its own ranks. */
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
 * bucket is the rank of its place there. */
GPCL_RULE uint32_t gpcl_rank_levels(const gpcl_rank_args *args, gpcl_schedule *schedule,
                                    const gpcl_frame *frame) {
  gpcl_level level = {0, (uint32_t)frame->parts, 0, 0, 0};
  for (uint32_t parents = 1;; parents = args->totals->of_level[level.number++]) {
    gpcl_plan_level(args, frame, parents, &level);
    while (gpcl_next_tile(schedule, false))
      gpcl_mark_tile(args, frame, &level, gpcl_share_of(schedule, args->count));
    while (gpcl_next_tile(schedule, false)) {
      const gpcl_tile_span ranks = gpcl_count_tile(args, schedule, &level);
      if (gpcl_is_last_level(&level))
        gpcl_clear_records(args, ranks);
      else
        gpcl_clear_next_level(args, schedule, &level, ranks);
    }
    if (gpcl_is_last_level(&level))
      return level.number;
  }
}

/* A point's bucket, which takes the place of its bit if anything later asks for it. */
GPCL_RULE uint32_t gpcl_settle_bucket(const gpcl_rank_args *args, uint32_t level, uint32_t i,
                                      gpcl_tile_span span, bool keep) {
  if (i >= span.end)
    return GPCL_NONE;
  gpcl_fetch_ahead(args->places, sizeof(uint32_t), i, span);
  const uint32_t bucket = gpcl_rank_of(args, level, args->places[i]);
  if (keep)
    args->places[i] = bucket;
  return bucket;
}

GPCL_RULE uint32_t gpcl_settled_bucket(const gpcl_rank_args *args, uint32_t i,
                                       gpcl_tile_span span) {
  gpcl_fetch_ahead(args->places, sizeof(uint32_t), i, span);
  return i < span.end ? args->places[i] : GPCL_NONE;
}

#endif
