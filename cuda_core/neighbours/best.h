/* The k nearest neighbours found so far, for one thread. */
#ifndef GPCL_NEIGHBOURS_BEST_H
#define GPCL_NEIGHBOURS_BEST_H

#include "neighbours/point.h"

/* Neighbours are ordered by distance, and then by entry. With floats, both fit in `key`, so one
 * comparison does it. With doubles, `key` is the distance and `tie` the entry. */
typedef struct gpcl_neighbour {
  uint64_t key;
  uint32_t tie;
} gpcl_neighbour;

GPCL_RULE gpcl_neighbour gpcl_make_neighbour(uint64_t distance, uint32_t entry, bool is_double) {
  const gpcl_neighbour neighbour = {is_double ? distance : distance << 32 | entry,
                                    is_double ? entry : 0};
  return neighbour;
}

GPCL_RULE uint64_t gpcl_distance_of(gpcl_neighbour neighbour, bool is_double) {
  return is_double ? neighbour.key : neighbour.key >> 32;
}

GPCL_RULE uint32_t gpcl_entry_of(gpcl_neighbour neighbour, bool is_double) {
  return is_double ? neighbour.tie : (uint32_t)neighbour.key;
}

GPCL_RULE bool gpcl_is_nearer(gpcl_neighbour a, gpcl_neighbour b, bool is_double) {
  return (a.key < b.key) | (is_double && (a.key == b.key) & (a.tie < b.tie));
}

/* Up to this k, insertion into a sorted list is faster than a heap. */
#define GPCL_SHORT_LIST 64u

/* For a small k, a sorted list in the thread's own memory: `keys` and `ties`. For a large k, a
 * max-heap in `distances` and `entries`, where the caller provides k elements. */
typedef struct gpcl_best {
  uint64_t keys[GPCL_SHORT_LIST];
  uint32_t ties[GPCL_SHORT_LIST];
  GPCL_GLOBAL uint8_t *distances;
  GPCL_GLOBAL uint32_t *entries;
  gpcl_neighbour bound; /* a new neighbour must be nearer than this */
  uint32_t k;           /* at least 1 */
  uint32_t found;
} gpcl_best;

GPCL_RULE gpcl_neighbour gpcl_list_at(const gpcl_best *best, uint64_t slot, bool is_double) {
  const gpcl_neighbour neighbour = {best->keys[slot], is_double ? best->ties[slot] : 0};
  return neighbour;
}

GPCL_RULE void gpcl_set_in_list(gpcl_best *best, uint64_t slot, gpcl_neighbour neighbour,
                                bool is_double) {
  best->keys[slot] = neighbour.key;
  if (is_double)
    best->ties[slot] = neighbour.tie;
}

GPCL_RULE gpcl_neighbour gpcl_heap_at(const gpcl_best *best, uint64_t slot, bool is_double) {
  return gpcl_make_neighbour(gpcl_real_at(best->distances, slot, is_double), best->entries[slot],
                             is_double);
}

GPCL_RULE void gpcl_set_in_heap(gpcl_best *best, uint32_t slot, gpcl_neighbour neighbour,
                                bool is_double) {
  gpcl_set_real(best->distances, slot, gpcl_distance_of(neighbour, is_double), is_double);
  best->entries[slot] = gpcl_entry_of(neighbour, is_double);
}

GPCL_RULE void gpcl_push_on_heap(gpcl_best *best, gpcl_neighbour neighbour, bool is_double) {
  uint32_t slot = best->found++;
  while (slot > 0 &&
         gpcl_is_nearer(gpcl_heap_at(best, (slot - 1) / 2, is_double), neighbour, is_double)) {
    gpcl_set_in_heap(best, slot, gpcl_heap_at(best, (slot - 1) / 2, is_double), is_double);
    slot = (slot - 1) / 2;
  }
  gpcl_set_in_heap(best, slot, neighbour, is_double);
}

GPCL_RULE void gpcl_replace_top(gpcl_best *best, uint32_t size, gpcl_neighbour neighbour,
                                bool is_double) {
  uint32_t slot = 0;
  for (uint32_t child = 1; child < size; child = 2 * slot + 1) {
    child +=
        child + 1 < size && gpcl_is_nearer(gpcl_heap_at(best, child, is_double),
                                           gpcl_heap_at(best, child + 1, is_double), is_double);
    if (!gpcl_is_nearer(neighbour, gpcl_heap_at(best, child, is_double), is_double))
      break;
    gpcl_set_in_heap(best, slot, gpcl_heap_at(best, child, is_double), is_double);
    slot = child;
  }
  gpcl_set_in_heap(best, slot, neighbour, is_double);
}

/* Adds a neighbour if it is among the k nearest so far. */
GPCL_RULE void gpcl_offer(gpcl_best *best, gpcl_neighbour neighbour, bool is_double) {
  if (!gpcl_is_nearer(neighbour, best->bound, is_double))
    return;
  if (best->k > GPCL_SHORT_LIST) {
    if (best->found < best->k)
      gpcl_push_on_heap(best, neighbour, is_double);
    else
      gpcl_replace_top(best, best->k, neighbour, is_double);
    if (best->found == best->k)
      best->bound = gpcl_heap_at(best, 0, is_double);
    return;
  }
  best->found += best->found < best->k;
  uint64_t slot = best->found - 1;
  for (; slot > 0 && gpcl_is_nearer(neighbour, gpcl_list_at(best, slot - 1, is_double), is_double);
       slot--)
    gpcl_set_in_list(best, slot, gpcl_list_at(best, slot - 1, is_double), is_double);
  gpcl_set_in_list(best, slot, neighbour, is_double);
  if (best->found == best->k)
    best->bound = gpcl_list_at(best, best->k - 1, is_double);
}

/* Call this after the last gpcl_offer(). It heapsorts a heap; a list is sorted already. */
GPCL_RULE void gpcl_sort_best(gpcl_best *best, bool is_double) {
  for (uint32_t size = best->k > GPCL_SHORT_LIST ? best->found : 0; size > 1; size--) {
    const gpcl_neighbour last = gpcl_heap_at(best, size - 1, is_double);
    gpcl_set_in_heap(best, size - 1, gpcl_heap_at(best, 0, is_double), is_double);
    gpcl_replace_top(best, size - 1, last, is_double);
  }
}

/* After gpcl_sort_best(). */
GPCL_RULE gpcl_neighbour gpcl_nth_best(const gpcl_best *best, uint64_t slot, bool is_double) {
  return best->k > GPCL_SHORT_LIST ? gpcl_heap_at(best, slot, is_double)
                                   : gpcl_list_at(best, slot, is_double);
}

#endif
