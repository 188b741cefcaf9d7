/* The keys of all points in input order, for the usual grid whose keys fit a word. */
#include "bucket/keys_cpu.h"

GPCL_RULE void find_words(const gpcl_find_key_word_args *args, uint32_t begin, uint32_t end) {
  const gpcl_points points = {args->points, (uint8_t *)args->markers, args->layout, end};
  gpcl_stretch stretch;
  for (stretch.first = begin; stretch.first < end; stretch.first += stretch.count) {
    stretch.count = GPCL_MIN(end - stretch.first, GPCL_STRETCH_POINTS);
    uint64_t keys[GPCL_STRETCH_POINTS];
    gpcl_find_keys(&points, &args->frame, &stretch, keys);
    uint32_t *words = args->keys + stretch.first;
    for (size_t k = 0, count = stretch.count; k < count; k++)
      words[k] = (uint32_t)keys[k]; /* NOLINT(clang-analyzer-core.uninitialized.Assign): all set */
  }
}
GPCL_DEFINE_WIDE(find_key_words, (const void *args, uint32_t begin, uint32_t end),
                 (args, begin, end), find_words(args, begin, end))

uint32_t gpcl_cpu_find_key_word(const void *args, uint32_t begin, uint32_t end) {
  if (((const gpcl_find_key_word_args *)args)->order)
    return begin;
  find_key_words(args, begin, end);
  return end;
}
