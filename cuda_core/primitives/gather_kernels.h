/* Gathers: kernels that copy points, records or words from given positions. */
#ifndef GPCL_PRIMITIVES_GATHER_KERNELS_H
#define GPCL_PRIMITIVES_GATHER_KERNELS_H

#include "backend/kernel.h"
#include "common/point.h"

#define GPCL_PRIMITIVES_GATHER_KERNELS(X)                                                          \
  X(gather_input, 4)                                                                               \
  X(gather, 3)                                                                                     \
  X(look_up, 3)
GPCL_PRIMITIVES_GATHER_KERNELS(GPCL_DECLARE_KERNEL)

typedef struct gpcl_gather_input_args {
  GPCL_GLOBAL const uint8_t *cloud;
  GPCL_GLOBAL const uint32_t *indices; /* may be NULL */
  GPCL_GLOBAL uint8_t *points;
  GPCL_GLOBAL uint32_t *first_bad;
  uint64_t row_stride;
  uint32_t width;
  uint32_t stride;
  uint32_t cloud_count;
} gpcl_gather_input_args;

/* Applies the caller's indices and drops the padding of rows, so that no other kernel has to. */
GPCL_RULE void gpcl_gather_input(uint32_t i, const gpcl_gather_input_args *args) {
  const uint32_t index = args->indices ? args->indices[i] : i;
  if (index >= args->cloud_count) {
    gpcl_atomic_min(args->first_bad, i);
    return;
  }
  const uint64_t offset = gpcl_point_offset(index, args->stride, args->width, args->row_stride);
  gpcl_copy_record(args->points + (uint64_t)i * args->stride, args->cloud + offset, args->stride);
}

typedef struct gpcl_gather_args {
  GPCL_GLOBAL const uint8_t *from;
  GPCL_GLOBAL const uint32_t *entries;
  GPCL_GLOBAL uint8_t *to;
  uint32_t size;
} gpcl_gather_args;

GPCL_RULE void gpcl_gather(uint32_t i, const gpcl_gather_args *args) {
  gpcl_copy_record(args->to + (uint64_t)i * args->size,
                   args->from + (uint64_t)args->entries[i] * args->size, args->size);
}

typedef struct gpcl_look_up_args {
  GPCL_GLOBAL const uint32_t *table; /* NULL: each key is its own value */
  GPCL_GLOBAL const uint32_t *keys;  /* NULL: 0, 1, 2, ... */
  GPCL_GLOBAL uint32_t *values;      /* may be `keys` */
} gpcl_look_up_args;

/* GPCL_NONE stays GPCL_NONE. */
GPCL_RULE void gpcl_look_up(uint32_t i, const gpcl_look_up_args *args) {
  const uint32_t key = args->keys ? args->keys[i] : i;
  args->values[i] = args->table && key != GPCL_NONE ? args->table[key] : key;
}

#endif
