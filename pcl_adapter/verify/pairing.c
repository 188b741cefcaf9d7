#include "pairing.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool open_side(side *points, const gpcl_cloud *cloud) {
  size_t count = point_count(cloud);
  *points = (side){cloud, find_position(cloud), count, calloc(count + 1, sizeof(uint64_t)),
                   calloc(count + 1, sizeof(size_t))};
  return points->keys && points->partners;
}

void close_side(side *points) {
  free(points->keys);
  free(points->partners);
}

position position_in(const side *points, size_t index) {
  return position_at(points->cloud, &points->xyz, index);
}

/* Text files lose the payload of a NaN, so all NaNs are one value. A colour is not a number. */
static void add_field(side *points, const gpcl_field *field, uint64_t salt) {
  size_t size = gpcl_type_size(field->type);
  size_t end = field->merge == GPCL_MERGE_NORMAL ? size : field_size(field);
  bool is_real = is_real_type(field->type) && !is_color(field);
  for (size_t i = 0; i < points->count; i++)
    for (size_t at = 0; at < end; at += size) {
      const unsigned char *value = point_bytes(points->cloud, i) + field->offset + at;
      uint64_t bits = 0;
      memcpy(&bits, value, size);
      if (is_real && isnan(read_value(value, field->type)))
        bits = UINT64_MAX;
      points->keys[i] += mix_bits(bits ^ mix_bits(salt + at));
    }
}

/* The key is a sum, salted by name, so that the order of the fields does not matter. */
void key_by_values(side *points, const gpcl_cloud *other) {
  for (size_t i = 0; i < points->cloud->field_count; i++) {
    const gpcl_field *field = &points->cloud->fields[i];
    if (find_counterpart(points->cloud, field) != field || !find_counterpart(other, field))
      continue;
    uint64_t salt = 0;
    for (const char *letter = field->name; *letter; letter++)
      salt = mix_bits(salt + (unsigned char)(*letter | ('a' ^ 'A')));
    add_field(points, field, salt);
  }
}

typedef struct keyed {
  uint64_t key;
  size_t index;
} keyed;

static int by_key(const void *left, const void *right) {
  const keyed *a = left, *b = right;
  return a->key != b->key ? (a->key > b->key) - (a->key < b->key)
                          : (a->index > b->index) - (a->index < b->index);
}

static keyed *sort_keys(side *points) {
  keyed *sorted = calloc(points->count + 1, sizeof *sorted);
  if (!sorted)
    return NULL;
  for (size_t i = 0; i < points->count; i++) {
    sorted[i] = (keyed){points->keys[i], i};
    points->partners[i] = NO_PARTNER;
  }
  qsort(sorted, points->count, sizeof *sorted, by_key);
  return sorted;
}

bool pair_sides(side *ours, side *theirs) {
  if (ours->count == theirs->count &&
      memcmp(ours->keys, theirs->keys, ours->count * sizeof *ours->keys) == 0) {
    for (size_t i = 0; i < ours->count; i++)
      ours->partners[i] = theirs->partners[i] = i;
    return true;
  }
  keyed *a = sort_keys(ours), *b = sort_keys(theirs);
  bool done = a && b;
  for (size_t i = 0, j = 0; done && i < ours->count && j < theirs->count;) {
    if (a[i].key == b[j].key) {
      ours->partners[a[i].index] = b[j].index;
      theirs->partners[b[j].index] = a[i].index;
    }
    bool ours_first = a[i].key <= b[j].key;
    j += b[j].key <= a[i].key;
    i += ours_first;
  }
  free(a);
  free(b);
  return done;
}

static size_t skip(const side *points, size_t index, size_t partner) {
  while (index < points->count && points->partners[index] == partner)
    index++;
  return index;
}

static void note_run(const side *points, size_t begin, size_t end, fault_kind kind,
                     findings *found) {
  for (size_t i = begin; i < end; i++)
    note_fault(found, kind, position_in(points, i), "");
}

void note_lone_points(const side *ours, const side *theirs, bool ordered, findings *found) {
  bool may_move = ordered && !ours->cloud->indices;
  for (size_t i = 0, j = 0; i < ours->count || j < theirs->count;) {
    i = skip(ours, i, EXCUSED);
    j = skip(theirs, j, EXCUSED);
    size_t our_end = skip(ours, i, NO_PARTNER), their_end = skip(theirs, j, NO_PARTNER);
    if (our_end == i && their_end == j) {
      if (ordered && i < ours->count && ours->partners[i] != j) {
        found->reordered = true;
        note_mismatch(found, "the order differs from point %zu on", i);
      }
      i++;
      j++;
      continue;
    }
    for (; may_move && our_end - i == their_end - j && i < our_end; i++, j++)
      note_unequal_pair(found, position_in(ours, i), position_in(theirs, j));
    note_run(theirs, j, their_end, FAULT_MISSING, found);
    note_run(ours, i, our_end, FAULT_EXTRA, found);
    i = our_end;
    j = their_end;
  }
}
