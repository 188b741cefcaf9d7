#include "tally.h"

#include <stdlib.h>

static int by_value(const void *left, const void *right) {
  const map_tally_entry *a = left, *b = right;
  return (a->value > b->value) - (a->value < b->value);
}

void map_settle_tally(map_tally *tally) {
  map_tally_entry *entries = tally->entries;
  qsort(entries, tally->count, sizeof *entries, by_value);
  size_t distinct = 0;
  for (size_t i = 0; i < tally->count; i++) {
    if (distinct > 0 && entries[distinct - 1].value == entries[i].value)
      entries[distinct - 1].count += entries[i].count;
    else
      entries[distinct++] = entries[i];
  }
  if (distinct > tally->capacity / 2) {
    distinct = tally->capacity / 2;
    tally->limit = entries[distinct - 1].value;
  }
  tally->count = distinct;
}

void map_count_value(map_tally *tally, int64_t value) {
  if (tally->count == tally->capacity)
    map_settle_tally(tally);
  if (tally->count > 0 && tally->entries[tally->count - 1].value == value)
    tally->entries[tally->count - 1].count++;
  else if (value <= tally->limit)
    tally->entries[tally->count++] = (map_tally_entry){value, 1};
}
