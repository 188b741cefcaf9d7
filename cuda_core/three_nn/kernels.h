/* The three nearest points of each centre, in the form that PointNet++ gives them. */
#ifndef GPCL_THREE_NN_KERNELS_H
#define GPCL_THREE_NN_KERNELS_H

#include "backend/kernel.h"
#include "batch/point.h"
#include "batch/shape.h"
#include "common/rounded.h"

#define GPCL_THREE_NN_KERNELS(X)                                                                   \
  X(three_scan, 5)                                                                                 \
  X(three_convert, 5)
GPCL_THREE_NN_KERNELS(GPCL_DECLARE_KERNEL)

#define GPCL_THREE 3u

typedef struct gpcl_three_args {
  GPCL_GLOBAL const float *points;
  GPCL_GLOBAL const float *centres;
  GPCL_GLOBAL const uint32_t *starts;
  GPCL_GLOBAL uint32_t *indices;
  GPCL_GLOBAL uint32_t *distances; /* floats, as their bits */
  gpcl_batch_shape shape;
  uint32_t index_whole_batch;
} gpcl_three_args, gpcl_three_scan_args, gpcl_three_convert_args;

/* The points of a centre's cloud. */
GPCL_RULE gpcl_batch_range gpcl_three_rows(const gpcl_three_args *args, uint32_t centre) {
  const uint32_t cloud = gpcl_batch_cloud_of(args->starts, &args->shape, GPCL_CENTRE_SIDE, centre);
  return gpcl_batch_rows(args->starts, &args->shape, GPCL_POINT_SIDE, cloud);
}

/* `index` counts from the cloud's first point. A spare slot has an infinite `square`. */
GPCL_RULE void gpcl_three_write(const gpcl_three_args *args, uint32_t slot, gpcl_batch_range rows,
                                uint32_t index, uint32_t square) {
  const uint32_t first = args->index_whole_batch && rows.begin < rows.end ? rows.begin : 0;
  args->indices[slot] = first + (square == GPCL_FLOAT_INFINITY ? 0 : index);
  args->distances[slot] = gpcl_float_bits(gpcl_rounded_root(gpcl_as_float(square)));
}

/* The points that are measured together, so that the latencies of their loads overlap. */
#define GPCL_THREE_AT_ONCE 8u

/* Squares are compared as their bits, where a NaN is larger than infinity. */
typedef struct gpcl_three_best {
  uint32_t squares[GPCL_THREE];
  uint32_t indices[GPCL_THREE];
} gpcl_three_best;

/* Insertion with constant subscripts, which keeps the list in registers. */
GPCL_RULE void gpcl_three_offer(gpcl_three_best *best, uint32_t square, uint32_t index) {
  GPCL_UNROLL
  for (uint32_t slot = GPCL_THREE; slot > 0; slot--) {
    if (square >= best->squares[slot - 1])
      continue;
    if (slot < GPCL_THREE) {
      best->squares[slot] = best->squares[slot - 1];
      best->indices[slot] = best->indices[slot - 1];
    }
    best->squares[slot - 1] = square;
    best->indices[slot - 1] = index;
  }
}

/* The nearest to centre i of the points `first`, `first` + `step` and so on of its cloud. */
GPCL_RULE gpcl_three_best gpcl_three_scan_part(const gpcl_three_args *args, uint32_t i,
                                               gpcl_batch_range rows, uint32_t first,
                                               uint32_t step) {
  const gpcl_batch_point centre =
      gpcl_read_batch_point(args->centres, args->shape.width[GPCL_CENTRE_SIDE], i);
  const uint32_t width = args->shape.width[GPCL_POINT_SIDE];
  gpcl_three_best best = {{GPCL_FLOAT_INFINITY, GPCL_FLOAT_INFINITY, GPCL_FLOAT_INFINITY}, {0}};
  uint32_t row = rows.begin + first;
  for (; row + (GPCL_THREE_AT_ONCE - 1) * step < rows.end; row += GPCL_THREE_AT_ONCE * step) {
    uint32_t squares[GPCL_THREE_AT_ONCE], least = GPCL_NONE;
    GPCL_UNROLL
    for (uint32_t next = 0; next < GPCL_THREE_AT_ONCE; next++) {
      const gpcl_batch_point point = gpcl_read_batch_point(args->points, width, row + next * step);
      squares[next] = gpcl_float_bits(gpcl_batch_distance(point, centre));
      least = GPCL_MIN(least, squares[next]);
    }
    if (least >= best.squares[GPCL_THREE - 1])
      continue;
    GPCL_UNROLL
    for (uint32_t next = 0; next < GPCL_THREE_AT_ONCE; next++)
      gpcl_three_offer(&best, squares[next], row + next * step - rows.begin);
  }
  for (; row < rows.end; row += step) {
    const gpcl_batch_point point = gpcl_read_batch_point(args->points, width, row);
    gpcl_three_offer(&best, gpcl_float_bits(gpcl_batch_distance(point, centre)), row - rows.begin);
  }
  return best;
}

GPCL_RULE void gpcl_three_scan(uint32_t i, const gpcl_three_args *args) {
  const gpcl_batch_range rows = gpcl_three_rows(args, i);
  const gpcl_three_best best = gpcl_three_scan_part(args, i, rows, 0, 1);
  GPCL_UNROLL
  for (uint32_t slot = 0; slot < GPCL_THREE; slot++)
    gpcl_three_write(args, GPCL_THREE * i + slot, rows, best.indices[slot], best.squares[slot]);
}

/* Rewrites one slot of a search tree's results. */
GPCL_RULE void gpcl_three_convert(uint32_t slot, const gpcl_three_args *args) {
  gpcl_three_write(args, slot, gpcl_three_rows(args, slot / GPCL_THREE), args->indices[slot],
                   args->distances[slot]);
}

#endif
