/* The channel of rays: each point's position, as the three errors of ray.h's prediction.
 *
 * A mark stands for (0, 0, 0). A position that is not finite or is out of reach is a literal, and a
 * mark repeats the last literal. */
#ifndef GPCL_CODEC_ORDERED_POSITIONS_H
#define GPCL_CODEC_ORDERED_POSITIONS_H

#include "codec/ordered/channel.h"
#include "codec/ordered/ray.h"
#include "codec/ordered/reals.h"

typedef struct gpcl_ordered_view {
  gpcl_gpc_step step;
  int64_t origin[3];  /* the sensor, in ticks */
  gpcl_layout layout; /* of the points that are read or written */
  uint32_t size[3];   /* of each axis in the frame */
  uint32_t sensor;
  uint32_t unused;
} gpcl_ordered_view;

/* The sets of contexts. */
enum { GPCL_ORDERED_DEPTHS, GPCL_ORDERED_SIDES, GPCL_ORDERED_HEIGHTS };

GPCL_RULE bool gpcl_ordered_has_floats(const gpcl_ordered_view *view) {
  return !gpcl_has_doubles(&view->layout) && (view->size[0] | view->size[1] | view->size[2]) == 4;
}

/* The same view of floats, with constants that the compiler can fold. */
GPCL_RULE gpcl_ordered_view gpcl_ordered_float_view(gpcl_ordered_view view, uint32_t sensor) {
  GPCL_UNROLL
  for (int axis = 0; axis < 3; axis++)
    view.size[axis] = view.layout.size[axis] = 4;
  view.sensor = sensor;
  return view;
}

/* Gives the point's ticks from the sensor, or the mark that it needs. */
GPCL_RULE uint32_t gpcl_ordered_locate(const gpcl_ordered_view *view,
                                       GPCL_GLOBAL const uint8_t *point, int32_t *xyz) {
  const uint64_t reach = (uint64_t)1 << (GPCL_ORDERED_RAY_BITS - 1);
  uint64_t any = 0, spread = 0;
  GPCL_UNROLL
  for (int axis = 0; axis < 3; axis++) {
    const uint64_t bits = gpcl_load(point + view->layout.offset[axis], view->size[axis]);
    const uint64_t tick = (uint64_t)gpcl_ordered_tick(bits, view->size[axis], &view->step);
    const uint64_t from_sensor = tick - (uint64_t)view->origin[axis];
    any |= tick;
    spread |= from_sensor + reach;
    xyz[axis] = (int32_t)from_sensor;
  }
  return any == 0 ? GPCL_TANS_ZERO : spread < 2 * reach ? GPCL_TANS_NO_MARK : GPCL_TANS_LITERAL;
}

GPCL_RULE gpcl_position gpcl_ordered_first_literal(const gpcl_ordered_view *view) {
  const gpcl_position literal = {{gpcl_ordered_nan(view->size[0]), gpcl_ordered_nan(view->size[1]),
                                  gpcl_ordered_nan(view->size[2])}};
  return literal;
}

GPCL_RULE bool gpcl_ordered_repeats(const gpcl_ordered_view *view, GPCL_GLOBAL const uint8_t *point,
                                    const gpcl_position *literal) {
  bool is_same = true;
  GPCL_UNROLL
  for (int axis = 0; axis < 3; axis++)
    is_same &=
        gpcl_load(point + view->layout.offset[axis], view->size[axis]) == literal->bits[axis];
  return is_same;
}

/* A literal is rounded like any other point, so that it stays within the header's bounds. */
GPCL_RULE void gpcl_ordered_put_literal(gpcl_tans_writer *writer, const gpcl_ordered_view *view,
                                        GPCL_GLOBAL const uint8_t *point, gpcl_position *literal) {
  GPCL_UNROLL
  for (int axis = 0; axis < 3; axis++) {
    const uint32_t size = view->size[axis];
    const uint64_t bits = gpcl_load(point + view->layout.offset[axis], size);
    literal->bits[axis] = gpcl_gpc_value(gpcl_gpc_tick(bits, size, &view->step), size, &view->step);
    gpcl_append_long_bits(&writer->plain, literal->bits[axis], 8 * size);
  }
}

GPCL_RULE uint32_t gpcl_ordered_zigzag(int32_t error) {
  return (uint32_t)gpcl_zigzag(error);
}

/* After a jump in depth the other two errors are larger too, whatever they were before. They then
 * take the fresh context. */
GPCL_RULE void gpcl_ordered_put_rays(gpcl_tans_writer *writer, gpcl_ordered_view view,
                                     GPCL_GLOBAL const uint8_t *point, uint32_t count) {
  gpcl_ordered_ray ray = {0, 0, 0, 0, 0, 0, 0};
  gpcl_position literal = gpcl_ordered_first_literal(&view);
  uint32_t depths = GPCL_TANS_FRESH_CONTEXT, sides = depths, heights = depths;
  for (; count > 0; count--, point += view.layout.stride) {
    int32_t xyz[3];
    uint32_t mark = gpcl_ordered_locate(&view, point, xyz);
    if (mark != GPCL_TANS_NO_MARK) {
      if (mark == GPCL_TANS_LITERAL && gpcl_ordered_repeats(&view, point, &literal))
        mark = GPCL_TANS_REPEAT;
      gpcl_tans_put(writer, GPCL_ORDERED_DEPTHS, &depths, mark, 0);
      if (mark == GPCL_TANS_LITERAL)
        gpcl_ordered_put_literal(writer, &view, point, &literal);
      gpcl_ordered_skip(&ray);
      continue;
    }
    const gpcl_ordered_spot errors = gpcl_ordered_find_errors(&ray, view.sensor, xyz);
    gpcl_tans_put(writer, GPCL_ORDERED_DEPTHS, &depths, 0, gpcl_ordered_zigzag(errors.depth));
    const uint32_t jump = depths == GPCL_TANS_LARGE_CONTEXT ? GPCL_TANS_FRESH_CONTEXT : 0;
    sides |= jump;
    heights |= jump;
    gpcl_tans_put(writer, GPCL_ORDERED_SIDES, &sides, 0, gpcl_ordered_zigzag(errors.side));
    gpcl_tans_put(writer, GPCL_ORDERED_HEIGHTS, &heights, 0, gpcl_ordered_zigzag(errors.height));
  }
}

GPCL_RULE void gpcl_ordered_store_axis(const gpcl_ordered_view *view, GPCL_GLOBAL uint8_t *point,
                                       int axis, uint64_t bits) {
  gpcl_ordered_store(point + view->layout.offset[axis], view->layout.size[axis], bits,
                     view->size[axis]);
}

GPCL_RULE void gpcl_ordered_get_marked(gpcl_tans_reader *reader, const gpcl_ordered_view *view,
                                       uint32_t mark, GPCL_GLOBAL uint8_t *point,
                                       gpcl_position *literal) {
  GPCL_UNROLL
  for (int axis = 0; axis < 3; axis++) {
    if (mark == GPCL_TANS_LITERAL)
      literal->bits[axis] = gpcl_tans_get_bits(reader, 8 * view->size[axis]);
    gpcl_ordered_store_axis(view, point, axis, mark == GPCL_TANS_ZERO ? 0 : literal->bits[axis]);
  }
}

GPCL_RULE int32_t gpcl_ordered_error_of(gpcl_tans_item item) {
  return (int32_t)gpcl_unzigzag(item.number);
}

GPCL_RULE void gpcl_ordered_get_rays(gpcl_tans_reader *reader, gpcl_ordered_view view,
                                     GPCL_GLOBAL uint8_t *point, uint32_t count) {
  const uint32_t fresh = gpcl_tans_table_of(GPCL_TANS_FRESH_CONTEXT);
  gpcl_ordered_ray ray = {0, 0, 0, 0, 0, 0, 0};
  gpcl_position literal = gpcl_ordered_first_literal(&view);
  uint32_t depths = fresh, sides = fresh, heights = fresh;
  for (; count > 0; count--, point += view.layout.stride) {
    const gpcl_tans_item first = gpcl_tans_get(reader, GPCL_ORDERED_DEPTHS, &depths);
    if (first.mark != GPCL_TANS_NO_MARK) {
      gpcl_ordered_get_marked(reader, &view, first.mark, point, &literal);
      gpcl_ordered_skip(&ray);
      continue;
    }
    const uint32_t jump = depths == gpcl_tans_table_of(GPCL_TANS_LARGE_CONTEXT) ? fresh : 0;
    sides |= jump;
    heights |= jump;
    gpcl_ordered_spot errors = {gpcl_ordered_error_of(first), 0, 0};
    errors.side = gpcl_ordered_error_of(gpcl_tans_get(reader, GPCL_ORDERED_SIDES, &sides));
    errors.height = gpcl_ordered_error_of(gpcl_tans_get(reader, GPCL_ORDERED_HEIGHTS, &heights));
    int32_t xyz[3];
    gpcl_ordered_apply_errors(&ray, view.sensor, errors, xyz);
    GPCL_UNROLL
    for (int axis = 0; axis < 3; axis++)
      gpcl_ordered_store_axis(
          &view, point, axis,
          gpcl_gpc_value(view.origin[axis] + xyz[axis], view.size[axis], &view.step));
  }
}

#endif
