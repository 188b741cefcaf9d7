/* A stable merge sort of spots. */
#ifndef GPCL_NEIGHBOURS_SORT_KERNELS_H
#define GPCL_NEIGHBOURS_SORT_KERNELS_H

#include "backend/kernel.h"
#include "neighbours/spot.h"

#define GPCL_NEIGHBOURS_SORT_KERNELS(X)                                                            \
  X(gather_spot, 4)                                                                                \
  X(merge_spots, 2)
GPCL_NEIGHBOURS_SORT_KERNELS(GPCL_DECLARE_KERNEL)

typedef struct gpcl_gather_spot_args {
  GPCL_GLOBAL const uint8_t *points;
  GPCL_GLOBAL const uint8_t *markers;
  GPCL_GLOBAL const uint32_t *entries; /* NULL: 0, 1, 2, ... */
  GPCL_GLOBAL uint8_t *spots;
  gpcl_layout layout;
  uint32_t count;
} gpcl_gather_spot_args;

GPCL_RULE void gpcl_copy_spot(uint32_t i, const gpcl_gather_spot_args *args, bool wide) {
  const uint32_t entry = args->entries ? args->entries[i] : i;
  const gpcl_spot spot = gpcl_read_spot(args->points, args->markers, &args->layout, entry, wide);
  gpcl_set_spot(args->spots, i, &spot, wide);
}

GPCL_RULE void gpcl_gather_spot(uint32_t i, const gpcl_gather_spot_args *args) {
  if (gpcl_has_doubles(&args->layout))
    gpcl_copy_spot(i, args, true);
  else
    gpcl_copy_spot(i, args, false);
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

/* Where a merge of two runs stands when it is about to write a place. */
typedef struct gpcl_merge_cut {
  uint32_t middle; /* the end of the left run */
  uint32_t last;   /* the end of the right run */
  uint32_t sum;    /* of the places reached in the two runs */
  uint32_t left;   /* the place reached in the left run is from here to `most` */
  uint32_t most;
} gpcl_merge_cut;

/* For the pair of runs that holds `member`. */
GPCL_RULE gpcl_merge_cut gpcl_begin_cut(const gpcl_merge_spots_args *args, uint32_t member,
                                        uint32_t place) {
  const uint32_t first = member & ~(2 * args->run - 1);
  gpcl_merge_cut cut;
  cut.middle = GPCL_MIN(first + args->run, args->count);
  cut.last = GPCL_MIN(cut.middle + args->run, args->count);
  cut.sum = place + cut.middle;
  cut.left = cut.sum > cut.last + first ? cut.sum - cut.last : first;
  cut.most = GPCL_MIN(place, cut.middle);
  return cut;
}

/* Writes places [begin, end), which lie within one pair of runs. A binary search finds how much of
 * each run goes before them. */
GPCL_RULE void gpcl_merge_piece(const gpcl_merge_spots_args *args, uint32_t begin, uint32_t end,
                                bool wide) {
  gpcl_merge_cut cut = gpcl_begin_cut(args, begin, begin);
  while (cut.left < cut.most) {
    const uint32_t tried = (cut.left + cut.most) / 2;
    if (gpcl_overtakes(args->from, cut.sum - tried - 1, tried, wide))
      cut.most = tried;
    else
      cut.left = tried + 1;
  }
  for (uint32_t place = begin, left = cut.left, right = cut.sum - left; place < end; place++) {
    const bool takes_right =
        left == cut.middle || (right < cut.last && gpcl_overtakes(args->from, right, left, wide));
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
