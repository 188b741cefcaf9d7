/* What the files of the CPU back end share. */
#ifndef GPCL_BACKEND_CPU_CPU_H
#define GPCL_BACKEND_CPU_CPU_H

#include "backend/engine.h"
#include "lists/cpu.h"

/* The fewest points worth handing to another thread: some 20 microseconds of the cheapest pass. */
#define GPCL_CPU_GRAIN 12288

/* Loops that store to scattered places load this many items first. Where a processor must know the
 * address of each store before it starts a later load, as in many sandboxes, that doubles their
 * speed. */
#define GPCL_GROUP_OF_LOADS 4

/* A tuned version of a kernel does items from `begin` on, as many as suit it up to `end`, and
 * returns the first that it left to the portable rule. */
typedef uint32_t gpcl_cpu_tuned(const void *args, uint32_t begin, uint32_t end);

#define GPCL_DECLARE_TUNED_LOOP(name) gpcl_cpu_tuned gpcl_cpu_##name;
GPCL_CPU_KERNELS(GPCL_DECLARE_TUNED_LOOP)

/* The same for bounds. */
uint32_t gpcl_cpu_widen_bounds(const gpcl_points *points, uint32_t begin, uint32_t end,
                               gpcl_bounds *bounds);

gpcl_status gpcl_cpu_find_bounds(gpcl_engine *engine, const gpcl_points *points,
                                 gpcl_bounds *bounds);
gpcl_status gpcl_cpu_sort(gpcl_engine *engine, gpcl_pairs *pairs, uint32_t bits);
gpcl_status gpcl_cpu_compact(gpcl_engine *engine, const gpcl_compaction *compaction);

/* As with pairs, a sort may swap the arrays. */
typedef struct gpcl_cpu_words {
  uint64_t *items;
  uint64_t *spare;
  uint32_t *places; /* the sort's counters */
  uint32_t count;
} gpcl_cpu_words;

static inline void gpcl_swap_words(gpcl_cpu_words *words) {
  *words = (gpcl_cpu_words){words->spare, words->items, words->places, words->count};
}

/* Takes scratch for sorting up to `room` words. */
gpcl_status gpcl_make_words(gpcl_engine *engine, uint32_t room, gpcl_cpu_words *words);

/* Stable, by `bits` bits from `first_bit` up. */
void gpcl_sort_words(gpcl_engine *engine, gpcl_cpu_words *words, uint32_t first_bit, uint32_t bits);

#endif
