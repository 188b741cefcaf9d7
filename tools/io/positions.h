/* The fields x, y and z of a cloud in host memory: their bounds, their type and its precision. */
#ifndef GPCL_IO_POSITIONS_H
#define GPCL_IO_POSITIONS_H

#include "report.h"
#include "value.h"

#include <math.h>

#ifdef __cplusplus
extern "C" {
#endif

/* False if the cloud lacks one of them. */
bool io_find_axes(const gpcl_cloud *cloud, const gpcl_field *axes[3]);

/* Returns whether the position is finite. */
static inline bool io_get_position(const unsigned char *point, const gpcl_field *const axes[3],
                                   double position[3]) {
  for (int axis = 0; axis < 3; axis++)
    position[axis] = io_value_as_double(point + axes[axis]->offset, axes[axis]->type);
  return isfinite(position[0]) && isfinite(position[1]) && isfinite(position[2]);
}

gpcl_io_bounds io_empty_bounds(void);

/* Takes in the cloud's finite positions, and returns how many there are. */
size_t io_extend_bounds(gpcl_io_bounds *bounds, const gpcl_cloud *cloud);

/* Whether neighbouring float32 values are over a millimetre apart at this coordinate, in metres. */
bool io_float_loses_millimetre(double coordinate);

/* Whether they are anywhere in the box. */
bool io_bounds_need_doubles(const gpcl_io_bounds *bounds);

/* The type that x, y and z must change to; 0 if they can stay as they are. */
gpcl_type io_choose_position_type(const gpcl_cloud *cloud, gpcl_positions wanted);

/* Gives `retyped`, which is zeroed, the cloud's fields, packed and with x, y and z of that type. */
bool io_retype_positions(const gpcl_cloud *cloud, gpcl_type type, gpcl_cloud *retyped,
                         gpcl_io_report *report);

/* Copies the cloud's points to `points`, in the layout of `retyped`. Returns false if that rounded
 * a position where float32 loses a millimetre. */
bool io_convert_points(const gpcl_cloud *cloud, const gpcl_cloud *retyped, unsigned char *points);

#ifdef __cplusplus
}
#endif

#endif
