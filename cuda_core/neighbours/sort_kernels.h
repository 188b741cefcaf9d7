/* A stable merge sort of spots. */
#ifndef GPCL_NEIGHBOURS_SORT_KERNELS_H
#define GPCL_NEIGHBOURS_SORT_KERNELS_H

#include "neighbours/spot.h"

#define GPCL_NEIGHBOURS_SORT_KERNELS(X)                                                            \
  X(gather_spot, 3)                                                                                \
  X(merge_spots, 2)

typedef struct gpcl_gather_spot_args {
  GPCL_GLOBAL const uint8_t *points;
  GPCL_GLOBAL const uint8_t *markers;
  GPCL_GLOBAL uint8_t *spots;
  gpcl_layout layout;
  uint32_t count;
} gpcl_gather_spot_args;

GPCL_RULE void gpcl_gather_spot(uint32_t i, const gpcl_gather_spot_args *args) {
  const bool wide = gpcl_has_doubles(&args->layout);
  const gpcl_spot spot = gpcl_read_spot(args->points, args->markers, &args->layout, i, wide);
  gpcl_set_spot(args->spots, i, &spot, wide);
}

typedef struct gpcl_merge_spots_args {
  GPCL_GLOBAL const uint8_t *from;
  GPCL_GLOBAL uint8_t *to;
  uint32_t count;
  uint32_t run;  /* the length of the sorted runs in `from`; a power of two */
  uint32_t span; /* the spots that one item writes; a power of two */
  uint32_t wide;
} gpcl_merge_spots_args;

GPCL_RULE bool gpcl_overtakes(GPCL_GLOBAL const uint8_t *spots, uint32_t right, uint32_t left,
                              bool wide) {
  const gpcl_spot of_right = gpcl_spot_at(spots, right, wide);
  const gpcl_spot of_left = gpcl_spot_at(spots, left, wide);
  return gpcl_spot_precedes(&of_right, &of_left, wide);
}

/* Writes places [begin, end), which lie within one pair of runs. A binary search finds how much of
 * each run goes before them. */
GPCL_RULE void gpcl_merge_piece(const gpcl_merge_spots_args *args, uint32_t begin, uint32_t end,
                                bool wide) {
  const uint32_t first = begin & ~(2 * args->run - 1);
  const uint32_t middle = GPCL_MIN(first + args->run, args->count);
  const uint32_t last = GPCL_MIN(middle + args->run, args->count);
  const uint32_t sum = begin + middle; /* of the places reached in the two runs */
  uint32_t left = sum > last + first ? sum - last : first, most = GPCL_MIN(begin, middle);
  while (left < most) {
    const uint32_t tried = (left + most) / 2;
    if (gpcl_overtakes(args->from, sum - tried - 1, tried, wide))
      most = tried;
    else
      left = tried + 1;
  }
  for (uint32_t place = begin, right = sum - left; place < end; place++) {
    const bool takes_right =
        left == middle || (right < last && gpcl_overtakes(args->from, right, left, wide));
    const gpcl_spot spot = gpcl_spot_at(args->from, takes_right ? right : left, wide);
    gpcl_set_spot(args->to, place, &spot, wide);
    right += takes_right;
    left += !takes_right;
  }
}

GPCL_RULE void gpcl_merge_spots(uint32_t i, const gpcl_merge_spots_args *args) {
  const uint32_t end = GPCL_MIN((i + 1) * args->span, args->count);
  const uint32_t piece = GPCL_MIN(args->span, 2 * args->run);
  for (uint32_t begin = i * args->span; begin < end; begin += piece) {
    if (args->wide)
      gpcl_merge_piece(args, begin, GPCL_MIN(begin + piece, end), true);
    else
      gpcl_merge_piece(args, begin, GPCL_MIN(begin + piece, end), false);
  }
}

#endif
