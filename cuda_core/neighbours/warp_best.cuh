/* The k best neighbours so far, for a warp: sorted across the lanes of up to four registers.
 *
 * A `named` key is a neighbour's rank. Otherwise it is the distance alone, at half the cost. */
#ifndef GPCL_NEIGHBOURS_WARP_BEST_CUH
#define GPCL_NEIGHBOURS_WARP_BEST_CUH

#include "neighbours/warp.cuh"

#define GPCL_MOST_KEY_ROWS 4

/* More newcomers than this are sorted and merged, not inserted one by one. */
#define GPCL_MOST_INSERTIONS 7

GPCL_RULE uint64_t gpcl_make_key(uint64_t distance, uint32_t entry, bool named) {
  return named ? distance << 32 | entry : (uint32_t)distance;
}

GPCL_RULE bool gpcl_key_below(uint64_t a, uint64_t b, bool named) {
  return named ? a < b : (uint32_t)a < (uint32_t)b;
}

GPCL_RULE uint64_t gpcl_lesser_key(uint64_t a, uint64_t b, bool named) {
  return named ? GPCL_MIN(a, b) : min((uint32_t)a, (uint32_t)b);
}

GPCL_RULE uint64_t gpcl_greater_key(uint64_t a, uint64_t b, bool named) {
  return named ? GPCL_MAX(a, b) : max((uint32_t)a, (uint32_t)b);
}

#define GPCL_SHUFFLE_KEY(shuffle, key, lane, named)                                                \
  ((named) ? (uint64_t)shuffle(GPCL_WHOLE_WARP, (unsigned long long)(key), lane)                   \
           : (uint64_t)shuffle(GPCL_WHOLE_WARP, (uint32_t)(key), lane))

/* Of the lanes that differ by `flip`, the one with the bit `upper` gets the greater key. */
GPCL_RULE uint64_t gpcl_exchange_keys(uint64_t key, uint32_t flip, uint32_t upper, bool named) {
  const uint64_t other = GPCL_SHUFFLE_KEY(__shfl_xor_sync, key, flip, named);
  const bool is_upper = threadIdx.x & upper;
  if (named)
    return (other < key) != is_upper ? other : key;
  return is_upper ? gpcl_greater_key(key, other, false) : gpcl_lesser_key(key, other, false);
}

/* Sorts runs of `size` lanes that are each bitonic. */
GPCL_RULE uint64_t gpcl_settle_keys(uint64_t key, uint32_t size, bool named) {
  GPCL_UNROLL
  for (uint32_t distance = GPCL_WARP / 2; distance > 0; distance /= 2)
    if (distance < size)
      key = gpcl_exchange_keys(key, distance, distance, named);
  return key;
}

GPCL_RULE uint64_t gpcl_sort_keys(uint64_t key, bool named) {
  GPCL_UNROLL
  for (uint32_t run = 1; run < GPCL_WARP; run *= 2)
    key = gpcl_settle_keys(gpcl_exchange_keys(key, 2 * run - 1, run, named), run, named);
  return key;
}

GPCL_RULE void gpcl_merge_keys(uint64_t *keys, int rows, uint64_t newcomers, bool named) {
  newcomers = gpcl_sort_keys(newcomers, named);
  GPCL_UNROLL
  for (int row = 0; row < rows; row++) {
    const uint64_t reversed = GPCL_SHUFFLE_KEY(__shfl_xor_sync, newcomers, GPCL_WARP - 1, named);
    if (row + 1 < rows)
      newcomers = gpcl_settle_keys(gpcl_greater_key(keys[row], reversed, named), GPCL_WARP, named);
    keys[row] = gpcl_settle_keys(gpcl_lesser_key(keys[row], reversed, named), GPCL_WARP, named);
  }
}

GPCL_RULE void gpcl_insert_key(uint64_t *keys, int rows, uint64_t newcomer, bool named) {
  uint64_t carried = 0;
  GPCL_UNROLL
  for (int row = 0; row < rows; row++) {
    const uint64_t turned =
        GPCL_SHUFFLE_KEY(__shfl_sync, keys[row], GPCL_LANE + GPCL_WARP - 1, named);
    const uint64_t before = GPCL_LANE == 0 ? carried : turned;
    carried = turned;
    keys[row] = gpcl_lesser_key(keys[row], gpcl_greater_key(before, newcomer, named), named);
  }
}

/* Takes a key from each lane. The last key of the last row is the `bar` that they must be below;
 * returns the new one. */
GPCL_RULE uint64_t gpcl_offer_keys(uint64_t *keys, int rows, uint64_t key, uint64_t bar,
                                   bool named) {
  uint32_t lanes = __ballot_sync(GPCL_WHOLE_WARP, gpcl_key_below(key, bar, named));
  if (!lanes)
    return bar;
  if (__popc(lanes) > GPCL_MOST_INSERTIONS) {
    gpcl_merge_keys(keys, rows, key, named);
  } else {
    do {
      const uint32_t lane = GPCL_WARP - 1 - __clz((int)lanes);
      gpcl_insert_key(keys, rows, GPCL_SHUFFLE_KEY(__shfl_sync, key, lane, named), named);
      lanes ^= 1u << lane;
    } while (lanes);
  }
  return GPCL_SHUFFLE_KEY(__shfl_sync, keys[rows - 1], GPCL_WARP - 1, named);
}

#endif
