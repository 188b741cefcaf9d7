#include "positions.h"

#include "builder.h"
#include "view.h"

#include <math.h>
#include <string.h>

bool io_find_axes(const gpcl_cloud *cloud, const gpcl_field *axes[3]) {
  axes[0] = io_find_field(cloud, "x");
  axes[1] = io_find_field(cloud, "y");
  axes[2] = io_find_field(cloud, "z");
  return axes[0] && axes[1] && axes[2];
}

gpcl_io_bounds io_empty_bounds(void) {
  return (gpcl_io_bounds){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
}

size_t io_extend_bounds(gpcl_io_bounds *bounds, const gpcl_cloud *cloud) {
  const gpcl_field *axes[3];
  if (!io_find_axes(cloud, axes))
    return 0;
  gpcl_io_bounds box = *bounds;
  size_t finite = 0;
  for (size_t i = 0, count = io_point_count(cloud); i < count; i++) {
    double position[3];
    if (!io_get_position(io_point(cloud, i), axes, position))
      continue;
    finite++;
    for (int axis = 0; axis < 3; axis++) {
      box.min[axis] = position[axis] < box.min[axis] ? position[axis] : box.min[axis];
      box.max[axis] = position[axis] > box.max[axis] ? position[axis] : box.max[axis];
    }
  }
  *bounds = box;
  return finite;
}

/* A float32 has 24 bits, so from 2^14 on its values are 2^-9 apart, which is 1.95 mm. */
bool io_float_loses_millimetre(double coordinate) {
  return fabs(coordinate) >= 0x1p14;
}

bool io_bounds_need_doubles(const gpcl_io_bounds *bounds) {
  for (int axis = 0; axis < 3; axis++)
    if (bounds->min[axis] <= bounds->max[axis] && (io_float_loses_millimetre(bounds->min[axis]) ||
                                                   io_float_loses_millimetre(bounds->max[axis])))
      return true;
  return false;
}

gpcl_type io_choose_position_type(const gpcl_cloud *cloud, gpcl_positions wanted) {
  const gpcl_field *axes[3];
  if (wanted == GPCL_POSITIONS_AS_STORED || !io_find_axes(cloud, axes))
    return 0;
  bool all_real = true, fit_floats = true;
  for (int axis = 0; axis < 3; axis++) {
    if (io_element_count(axes[axis]) > 1)
      return 0;
    all_real &= io_describe_type(axes[axis]->type)->kind == 'F';
    fit_floats &= axes[axis]->type == GPCL_FLOAT32 || io_type_size(axes[axis]->type) <= 2;
  }
  if (wanted == GPCL_POSITIONS_REAL && all_real)
    return 0;
  const bool floats = wanted == GPCL_POSITIONS_REAL ? fit_floats : wanted == GPCL_POSITIONS_FLOATS;
  const gpcl_type type = floats ? GPCL_FLOAT32 : GPCL_FLOAT64;
  return axes[0]->type == type && axes[1]->type == type && axes[2]->type == type ? 0 : type;
}

bool io_retype_positions(const gpcl_cloud *cloud, gpcl_type type, gpcl_cloud *retyped,
                         gpcl_io_report *report) {
  const gpcl_field *axes[3];
  if (!io_find_axes(cloud, axes))
    return IO_FAIL(report, "the cloud lacks x, y or z");
  for (size_t i = 0; i < cloud->field_count; i++) {
    const gpcl_field *field = &cloud->fields[i];
    const bool is_axis = field == axes[0] || field == axes[1] || field == axes[2];
    IO_TRY(io_add_field(retyped, field->name, is_axis ? type : field->type, io_element_count(field),
                        report));
  }
  return true;
}

bool io_convert_points(const gpcl_cloud *cloud, const gpcl_cloud *retyped, unsigned char *points) {
  bool is_precise = true;
  for (size_t i = 0; i < cloud->field_count; i++) {
    const gpcl_field *from = &cloud->fields[i], *to = &retyped->fields[i];
    const size_t size = io_field_size(from), count = io_point_count(cloud);
    for (size_t index = 0; index < count; index++) {
      const unsigned char *source = io_point(cloud, index) + from->offset;
      unsigned char *target = points + index * retyped->stride + to->offset;
      if (from->type == to->type) {
        memcpy(target, source, size);
        continue;
      }
      const double value = io_value_as_double(source, from->type);
      if (!io_store_double(value, to->type, target) && io_float_loses_millimetre(value))
        is_precise = false;
    }
  }
  return is_precise;
}
