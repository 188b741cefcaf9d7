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

/* The context of each set, or in the decoder its table. After a mark, or a jump in depth, the other
 * two errors are larger whatever they were before, so they then take the fresh context. */
typedef struct gpcl_ordered_contexts {
  uint32_t depth;
  uint32_t side;
  uint32_t height;
} gpcl_ordered_contexts;

GPCL_RULE gpcl_ordered_contexts gpcl_ordered_all_contexts(uint32_t context) {
  const gpcl_ordered_contexts contexts = {context, context, context};
  return contexts;
}

GPCL_RULE void gpcl_ordered_put_errors(gpcl_tans_writer *writer, gpcl_ordered_contexts *contexts,
                                       gpcl_ordered_spot errors) {
  gpcl_tans_put(writer, GPCL_ORDERED_DEPTHS, &contexts->depth, GPCL_TANS_NO_MARK,
                gpcl_ordered_zigzag(errors.depth));
  const uint32_t jump = contexts->depth == GPCL_TANS_LARGE_CONTEXT ? GPCL_TANS_FRESH_CONTEXT : 0;
  contexts->side |= jump;
  contexts->height |= jump;
  gpcl_tans_put(writer, GPCL_ORDERED_SIDES, &contexts->side, GPCL_TANS_NO_MARK,
                gpcl_ordered_zigzag(errors.side));
  gpcl_tans_put(writer, GPCL_ORDERED_HEIGHTS, &contexts->height, GPCL_TANS_NO_MARK,
                gpcl_ordered_zigzag(errors.height));
}

GPCL_RULE void gpcl_ordered_put_marked(gpcl_tans_writer *writer, gpcl_ordered_contexts *contexts,
                                       const gpcl_ordered_view *view, uint32_t mark,
                                       GPCL_GLOBAL const uint8_t *point, gpcl_position *literal) {
  if (mark == GPCL_TANS_LITERAL && gpcl_ordered_repeats(view, point, literal))
    mark = GPCL_TANS_REPEAT;
  gpcl_tans_put(writer, GPCL_ORDERED_DEPTHS, &contexts->depth, mark, 0);
  *contexts = gpcl_ordered_all_contexts(GPCL_TANS_FRESH_CONTEXT);
  if (mark == GPCL_TANS_LITERAL)
    gpcl_ordered_put_literal(writer, view, point, literal);
}

GPCL_RULE void gpcl_ordered_put_rays(gpcl_tans_writer *writer, const gpcl_ordered_view *view,
                                     GPCL_GLOBAL const uint8_t *point, uint32_t count) {
  gpcl_ordered_ray ray = {0, 0, 0, 0, 0, 0, 0};
  gpcl_position literal = gpcl_ordered_first_literal(view);
  gpcl_ordered_contexts contexts = gpcl_ordered_all_contexts(GPCL_TANS_FRESH_CONTEXT);
  for (; count > 0; count--, point += view->layout.stride) {
    int32_t xyz[3];
    const uint32_t mark = gpcl_ordered_locate(view, point, xyz);
    if (mark == GPCL_TANS_NO_MARK) {
      gpcl_ordered_put_errors(writer, &contexts, gpcl_ordered_find_errors(&ray, view->sensor, xyz));
    } else {
      gpcl_ordered_put_marked(writer, &contexts, view, mark, point, &literal);
      gpcl_ordered_skip(&ray);
    }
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

/* Returns the point's mark. Only if it has none does it get three numbers. */
GPCL_RULE uint32_t gpcl_ordered_get_three(gpcl_tans_reader *reader, gpcl_ordered_contexts *tables,
                                          uint32_t *numbers) {
  const gpcl_tans_item first = gpcl_tans_get(reader, GPCL_ORDERED_DEPTHS, &tables->depth);
  if (first.mark != GPCL_TANS_NO_MARK) {
    *tables = gpcl_ordered_all_contexts(tables->depth);
    return first.mark;
  }
  const bool has_jumped = tables->depth == gpcl_tans_table_of(GPCL_TANS_LARGE_CONTEXT);
  const uint32_t jump = has_jumped ? gpcl_tans_table_of(GPCL_TANS_FRESH_CONTEXT) : 0;
  tables->side |= jump;
  tables->height |= jump;
  numbers[0] = (uint32_t)first.number;
  numbers[1] = (uint32_t)gpcl_tans_get(reader, GPCL_ORDERED_SIDES, &tables->side).number;
  numbers[2] = (uint32_t)gpcl_tans_get(reader, GPCL_ORDERED_HEIGHTS, &tables->height).number;
  return GPCL_TANS_NO_MARK;
}

GPCL_RULE gpcl_ordered_spot gpcl_ordered_errors_of(const uint32_t *numbers) {
  const gpcl_ordered_spot errors = {gpcl_ordered_unzigzag(numbers[0]),
                                    gpcl_ordered_unzigzag(numbers[1]),
                                    gpcl_ordered_unzigzag(numbers[2])};
  return errors;
}

GPCL_RULE void gpcl_ordered_get_rays(gpcl_tans_reader *reader, const gpcl_ordered_view *view,
                                     GPCL_GLOBAL uint8_t *point, uint32_t count) {
  gpcl_ordered_ray ray = {0, 0, 0, 0, 0, 0, 0};
  gpcl_position literal = gpcl_ordered_first_literal(view);
  gpcl_ordered_contexts tables =
      gpcl_ordered_all_contexts(gpcl_tans_table_of(GPCL_TANS_FRESH_CONTEXT));
  for (; count > 0; count--, point += view->layout.stride) {
    uint32_t numbers[3];
    const uint32_t mark = gpcl_ordered_get_three(reader, &tables, numbers);
    if (mark != GPCL_TANS_NO_MARK) {
      gpcl_ordered_get_marked(reader, view, mark, point, &literal);
      gpcl_ordered_skip(&ray);
      continue;
    }
    int32_t xyz[3];
    gpcl_ordered_apply_errors(&ray, view->sensor, gpcl_ordered_errors_of(numbers), xyz);
    GPCL_UNROLL
    for (int axis = 0; axis < 3; axis++)
      gpcl_ordered_store_axis(
          view, point, axis,
          gpcl_gpc_value(view->origin[axis] + xyz[axis], view->size[axis], &view->step));
  }
}

#endif
