/* The k best neighbours so far, for one thread. */
#ifndef GPCL_NEIGHBOURS_BEST_H
#define GPCL_NEIGHBOURS_BEST_H

#include "neighbours/spot.h"

/* A float's distance and the entry share `rank`, so that one comparison orders two neighbours. A
 * double fills it, and `tie` has the entry. */
typedef struct gpcl_neighbour {
  uint64_t rank;
  uint32_t tie;
} gpcl_neighbour;

GPCL_RULE gpcl_neighbour gpcl_make_neighbour(uint64_t distance, uint32_t entry, bool wide) {
  const gpcl_neighbour neighbour = {wide ? distance : distance << 32 | entry, wide ? entry : 0};
  return neighbour;
}

GPCL_RULE uint64_t gpcl_distance_of(gpcl_neighbour neighbour, bool wide) {
  return wide ? neighbour.rank : neighbour.rank >> 32;
}

GPCL_RULE uint32_t gpcl_entry_of(gpcl_neighbour neighbour, bool wide) {
  return wide ? neighbour.tie : (uint32_t)neighbour.rank;
}

GPCL_RULE bool gpcl_is_nearer(gpcl_neighbour a, gpcl_neighbour b, bool wide) {
  return (a.rank < b.rank) | (wide && (a.rank == b.rank) & (a.tie < b.tie));
}

/* Up to here, shifting a sorted list beats a heap. */
#define GPCL_SHORT_LIST 64u

/* A short list is sorted, in the thread's own memory. A long one is a heap with the worst on top,
 * in rows of k that the caller gives. */
typedef struct gpcl_best {
  uint64_t ranks[GPCL_SHORT_LIST];
  uint32_t ties[GPCL_SHORT_LIST];
  GPCL_GLOBAL uint8_t *distances;
  GPCL_GLOBAL uint32_t *entries;
  gpcl_neighbour bar; /* what a neighbour must beat to get in */
  uint32_t k;         /* at least 1 */
  uint32_t found;
} gpcl_best;

GPCL_RULE gpcl_neighbour gpcl_listed(const gpcl_best *best, uint64_t place, bool wide) {
  const gpcl_neighbour neighbour = {best->ranks[place], wide ? best->ties[place] : 0};
  return neighbour;
}

GPCL_RULE void gpcl_set_listed(gpcl_best *best, uint64_t place, gpcl_neighbour neighbour,
                               bool wide) {
  best->ranks[place] = neighbour.rank;
  if (wide)
    best->ties[place] = neighbour.tie;
}

GPCL_RULE gpcl_neighbour gpcl_heaped(const gpcl_best *best, uint64_t place, bool wide) {
  return gpcl_make_neighbour(gpcl_real_at(best->distances, place, wide), best->entries[place],
                             wide);
}

GPCL_RULE void gpcl_set_heaped(gpcl_best *best, uint32_t place, gpcl_neighbour neighbour,
                               bool wide) {
  gpcl_set_real(best->distances, place, gpcl_distance_of(neighbour, wide), wide);
  best->entries[place] = gpcl_entry_of(neighbour, wide);
}

GPCL_RULE void gpcl_push_on_heap(gpcl_best *best, gpcl_neighbour neighbour, bool wide) {
  uint32_t place = best->found++;
  while (place > 0 && gpcl_is_nearer(gpcl_heaped(best, (place - 1) / 2, wide), neighbour, wide)) {
    gpcl_set_heaped(best, place, gpcl_heaped(best, (place - 1) / 2, wide), wide);
    place = (place - 1) / 2;
  }
  gpcl_set_heaped(best, place, neighbour, wide);
}

GPCL_RULE void gpcl_replace_top(gpcl_best *best, uint32_t size, gpcl_neighbour neighbour,
                                bool wide) {
  uint32_t place = 0;
  for (uint32_t child = 1; child < size; child = 2 * place + 1) {
    child += child + 1 < size && gpcl_is_nearer(gpcl_heaped(best, child, wide),
                                                gpcl_heaped(best, child + 1, wide), wide);
    if (!gpcl_is_nearer(neighbour, gpcl_heaped(best, child, wide), wide))
      break;
    gpcl_set_heaped(best, place, gpcl_heaped(best, child, wide), wide);
    place = child;
  }
  gpcl_set_heaped(best, place, neighbour, wide);
}

GPCL_RULE void gpcl_offer(gpcl_best *best, gpcl_neighbour neighbour, bool wide) {
  if (!gpcl_is_nearer(neighbour, best->bar, wide))
    return;
  if (best->k > GPCL_SHORT_LIST) {
    if (best->found < best->k)
      gpcl_push_on_heap(best, neighbour, wide);
    else
      gpcl_replace_top(best, best->k, neighbour, wide);
    if (best->found == best->k)
      best->bar = gpcl_heaped(best, 0, wide);
    return;
  }
  best->found += best->found < best->k;
  uint64_t place = best->found - 1;
  for (; place > 0 && gpcl_is_nearer(neighbour, gpcl_listed(best, place - 1, wide), wide); place--)
    gpcl_set_listed(best, place, gpcl_listed(best, place - 1, wide), wide);
  gpcl_set_listed(best, place, neighbour, wide);
  if (best->found == best->k)
    best->bar = gpcl_listed(best, best->k - 1, wide);
}

/* Ends the offers. */
GPCL_RULE void gpcl_sort_best(gpcl_best *best, bool wide) {
  for (uint32_t size = best->k > GPCL_SHORT_LIST ? best->found : 0; size > 1; size--) {
    const gpcl_neighbour last = gpcl_heaped(best, size - 1, wide);
    gpcl_set_heaped(best, size - 1, gpcl_heaped(best, 0, wide), wide);
    gpcl_replace_top(best, size - 1, last, wide);
  }
}

/* Once sorted. */
GPCL_RULE gpcl_neighbour gpcl_nth_best(const gpcl_best *best, uint64_t place, bool wide) {
  return best->k > GPCL_SHORT_LIST ? gpcl_heaped(best, place, wide)
                                   : gpcl_listed(best, place, wide);
}

#endif
