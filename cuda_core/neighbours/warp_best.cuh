/* The k nearest neighbours found so far, for a warp. They are sorted across the lanes of up to four
 * registers, called rows.
 *
 * With `with_entry`, a key is a gpcl_neighbour's: the distance above the entry. Otherwise it is the
 * distance alone, which is enough for a mean and costs half as much. */
#ifndef GPCL_NEIGHBOURS_WARP_BEST_CUH
#define GPCL_NEIGHBOURS_WARP_BEST_CUH

#include "neighbours/warp.cuh"

#define GPCL_MOST_KEY_ROWS 4

/* If a leaf has more new neighbours than this, they are sorted and merged, not inserted one by
 * one. */
#define GPCL_MOST_INSERTIONS 7

GPCL_RULE uint64_t gpcl_make_key(uint64_t distance, uint32_t entry, bool with_entry) {
  return with_entry ? distance << 32 | entry : (uint32_t)distance;
}

GPCL_RULE bool gpcl_key_below(uint64_t a, uint64_t b, bool with_entry) {
  return with_entry ? a < b : (uint32_t)a < (uint32_t)b;
}

GPCL_RULE uint64_t gpcl_lesser_key(uint64_t a, uint64_t b, bool with_entry) {
  return with_entry ? GPCL_MIN(a, b) : min((uint32_t)a, (uint32_t)b);
}

GPCL_RULE uint64_t gpcl_greater_key(uint64_t a, uint64_t b, bool with_entry) {
  return with_entry ? GPCL_MAX(a, b) : max((uint32_t)a, (uint32_t)b);
}

#define GPCL_SHUFFLE_KEY(shuffle, key, lane, with_entry)                                           \
  ((with_entry) ? (uint64_t)shuffle(GPCL_WHOLE_WARP, (unsigned long long)(key), lane)              \
                : (uint64_t)shuffle(GPCL_WHOLE_WARP, (uint32_t)(key), lane))

/* One step of a sorting network, between lanes i and i ^ `flip`. The one whose number has the bit
 * `upper` gets the greater key. */
GPCL_RULE uint64_t gpcl_compare_exchange_keys(uint64_t key, uint32_t flip, uint32_t upper,
                                              bool with_entry) {
  const uint64_t other = GPCL_SHUFFLE_KEY(__shfl_xor_sync, key, flip, with_entry);
  const bool is_upper = threadIdx.x & upper;
  if (with_entry)
    return (other < key) != is_upper ? other : key;
  return is_upper ? gpcl_greater_key(key, other, false) : gpcl_lesser_key(key, other, false);
}

/* Sorts runs of `size` lanes that are each bitonic. */
GPCL_RULE uint64_t gpcl_bitonic_merge_keys(uint64_t key, uint32_t size, bool with_entry) {
  GPCL_UNROLL
  for (uint32_t distance = GPCL_WARP / 2; distance > 0; distance /= 2)
    if (distance < size)
      key = gpcl_compare_exchange_keys(key, distance, distance, with_entry);
  return key;
}

/* A bitonic sort across the warp. */
GPCL_RULE uint64_t gpcl_sort_keys(uint64_t key, bool with_entry) {
  GPCL_UNROLL
  for (uint32_t run = 1; run < GPCL_WARP; run *= 2)
    key = gpcl_bitonic_merge_keys(gpcl_compare_exchange_keys(key, 2 * run - 1, run, with_entry),
                                  run, with_entry);
  return key;
}

GPCL_RULE void gpcl_merge_keys(uint64_t *keys, int rows, uint64_t newcomers, bool with_entry) {
  newcomers = gpcl_sort_keys(newcomers, with_entry);
  GPCL_UNROLL
  for (int row = 0; row < rows; row++) {
    const uint64_t reversed =
        GPCL_SHUFFLE_KEY(__shfl_xor_sync, newcomers, GPCL_WARP - 1, with_entry);
    if (row + 1 < rows)
      newcomers = gpcl_bitonic_merge_keys(gpcl_greater_key(keys[row], reversed, with_entry),
                                          GPCL_WARP, with_entry);
    keys[row] = gpcl_bitonic_merge_keys(gpcl_lesser_key(keys[row], reversed, with_entry), GPCL_WARP,
                                        with_entry);
  }
}

/* Insertion without branches: slot i becomes min(slot i, max(slot i - 1, newcomer)). */
GPCL_RULE void gpcl_insert_key(uint64_t *keys, int rows, uint64_t newcomer, bool with_entry) {
  uint64_t carried = 0;
  GPCL_UNROLL
  for (int row = 0; row < rows; row++) {
    const uint64_t rotated =
        GPCL_SHUFFLE_KEY(__shfl_sync, keys[row], GPCL_LANE + GPCL_WARP - 1, with_entry);
    const uint64_t before = GPCL_LANE == 0 ? carried : rotated;
    carried = rotated;
    keys[row] =
        gpcl_lesser_key(keys[row], gpcl_greater_key(before, newcomer, with_entry), with_entry);
  }
}

/* Offers one key from each lane. Only those below `bound`, the last key of the last row, get in.
 * Returns the new bound. */
GPCL_RULE uint64_t gpcl_offer_keys(uint64_t *keys, int rows, uint64_t key, uint64_t bound,
                                   bool with_entry) {
  uint32_t lanes = __ballot_sync(GPCL_WHOLE_WARP, gpcl_key_below(key, bound, with_entry));
  if (!lanes)
    return bound;
  if (__popc(lanes) > GPCL_MOST_INSERTIONS) {
    gpcl_merge_keys(keys, rows, key, with_entry);
  } else {
    do {
      const uint32_t lane = GPCL_WARP - 1 - __clz((int)lanes);
      gpcl_insert_key(keys, rows, GPCL_SHUFFLE_KEY(__shfl_sync, key, lane, with_entry), with_entry);
      lanes ^= 1u << lane;
    } while (lanes);
  }
  return GPCL_SHUFFLE_KEY(__shfl_sync, keys[rows - 1], GPCL_WARP - 1, with_entry);
}

#endif
