#include "extents.h"

#include "console.h"
#include "io/columns.h"
#include "io/positions.h"
#include "io/view.h"

#include <stdlib.h>

/* Takes in one element of each point, and returns how many of those are finite. */
typedef size_t extender(extent *range, const unsigned char *values, size_t count, size_t stride);

/* A loop for each type, so that it compiles to a few instructions for each value. */
#define DEFINE_EXTENDER(name, type, lowest, highest)                                               \
  static size_t name(extent *range, const unsigned char *values, size_t count, size_t stride) {    \
    type least = (highest), greatest = (lowest), value;                                            \
    if (range->has_values) {                                                                       \
      memcpy(&least, range->least, sizeof least);                                                  \
      memcpy(&greatest, range->greatest, sizeof greatest);                                         \
    }                                                                                              \
    size_t finite = count;                                                                         \
    for (size_t i = 0; i < count; i++) {                                                           \
      memcpy(&value, values + i * stride, sizeof value);                                           \
      if (value >= least && value <= greatest)                                                     \
        continue;                                                                                  \
      if (!isfinite((double)value)) {                                                              \
        finite--;                                                                                  \
        continue;                                                                                  \
      }                                                                                            \
      least = value < least ? value : least;                                                       \
      greatest = value > greatest ? value : greatest;                                              \
    }                                                                                              \
    range->has_values |= finite > 0;                                                               \
    memcpy(range->least, &least, sizeof least);                                                    \
    memcpy(range->greatest, &greatest, sizeof greatest);                                           \
    return finite;                                                                                 \
  }

DEFINE_EXTENDER(extend_int8, int8_t, INT8_MIN, INT8_MAX)
DEFINE_EXTENDER(extend_uint8, uint8_t, 0, UINT8_MAX)
DEFINE_EXTENDER(extend_int16, int16_t, INT16_MIN, INT16_MAX)
DEFINE_EXTENDER(extend_uint16, uint16_t, 0, UINT16_MAX)
DEFINE_EXTENDER(extend_int32, int32_t, INT32_MIN, INT32_MAX)
DEFINE_EXTENDER(extend_uint32, uint32_t, 0, UINT32_MAX)
DEFINE_EXTENDER(extend_int64, int64_t, INT64_MIN, INT64_MAX)
DEFINE_EXTENDER(extend_uint64, uint64_t, 0, UINT64_MAX)
DEFINE_EXTENDER(extend_float32, float, -INFINITY, INFINITY)
DEFINE_EXTENDER(extend_float64, double, -INFINITY, INFINITY)

static extender *const extenders[] = {
    [GPCL_INT8] = extend_int8,      [GPCL_UINT8] = extend_uint8,   [GPCL_INT16] = extend_int16,
    [GPCL_UINT16] = extend_uint16,  [GPCL_INT32] = extend_int32,   [GPCL_UINT32] = extend_uint32,
    [GPCL_INT64] = extend_int64,    [GPCL_UINT64] = extend_uint64, [GPCL_FLOAT32] = extend_float32,
    [GPCL_FLOAT64] = extend_float64};

/* Returns whether all of the batch's values are finite. */
static bool extend_field(extent *range, const gpcl_cloud *batch, const gpcl_field *field) {
  const unsigned char *values = io_point(batch, 0) + field->offset;
  size_t finite = 0;
  for (size_t at = 0; at < io_field_size(field); at += io_type_size(field->type))
    finite += extenders[field->type](range, values + at, batch->count, batch->stride);
  return finite == batch->count * io_element_count(field);
}

/* While every position has been finite, the bounds are the extents of x, y and z. */
static void take_batch(cloud_extents *extents, const gpcl_cloud *batch, size_t earlier_points) {
  const gpcl_field *axes[3];
  bool all_finite = io_find_axes(batch, axes) && extents->finite == earlier_points;
  for (size_t i = 0; i < batch->field_count; i++) {
    const gpcl_field *field = &batch->fields[i];
    if (io_is_color(field) || io_is_padding(field))
      continue;
    const bool is_finite = extend_field(&extents->fields[i], batch, field);
    if (field == axes[0] || field == axes[1] || field == axes[2])
      all_finite &= is_finite && io_element_count(field) == 1;
  }
  extents->finite += all_finite ? batch->count : io_extend_bounds(&extents->bounds, batch);
  for (int axis = 0; axis < 3 && all_finite; axis++) {
    const extent *range = &extents->fields[axes[axis] - batch->fields];
    extents->bounds.min[axis] = io_value_as_double(range->least, axes[axis]->type);
    extents->bounds.max[axis] = io_value_as_double(range->greatest, axes[axis]->type);
  }
}

bool measure_cloud(const char *path, gpcl_cloud_reader *reader, cloud_extents *extents) {
  gpcl_cloud batch = gpcl_reader_header(reader)->cloud;
  const size_t total = batch.count, most = io_records_in_chunk(batch.stride);
  void *points = malloc(most * batch.stride);
  batch.data = points;
  *extents = (cloud_extents){calloc(batch.field_count, sizeof(extent)), io_empty_bounds(), 0};
  bool done = points && extents->fields;
  if (!done)
    complain("%s: out of memory", path);
  for (size_t first = 0; done && first < total; first += batch.count) {
    gpcl_io_report report;
    done = show_report(gpcl_read_points(reader, points, most, &batch.count, &report), &report);
    if (done)
      take_batch(extents, &batch, first);
  }
  free(points);
  return done;
}
