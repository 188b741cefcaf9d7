/* The forms that a point takes. Each has the fields of the first scan, in their order. But in
 * memory the position comes first, and the other fields follow it with no gaps. */
#ifndef GPCL_MAP_LAYOUT_H
#define GPCL_MAP_LAYOUT_H

#include "poses.h"
#include "scan_list.h"

#include <string.h>

typedef struct map_layout {
  /* In a spill, a point is as its scan has it, and ends with the scan's number. Applying the pose
   * again is cheaper than spilling doubles: a KITTI point takes 18 bytes, and not 28. */
  gpcl_cloud stored;
  bool stores_doubles;
  size_t number_size; /* 0 with no poses */

  gpcl_cloud posed; /* in the map's frame */
  bool is_double;
  gpcl_cloud merged;               /* the same, with each field's merge rule */
  gpcl_field centroid_position[3]; /* x, y and z in a centroid's record */
  gpcl_cloud narrowed;             /* with a position of floats */

  size_t rest_size;            /* of the fields besides the position */
  const gpcl_field *normal[3]; /* of `posed`, which a pose turns; or NULL */
  double inverse_leaf[3];      /* as the voxel filter rounds it */
} map_layout;

/* The layout borrows the first scan's names. Free it even if this fails. */
bool map_make_layout(map_layout *layout, const gpcl_cloud *first_scan, const map_scan_list *scans,
                     const gpcl_map_options *options, gpcl_io_report *report);
void map_free_layout(map_layout *layout);

/* Fails unless the scan has the layout's fields, in any order, and no other that would be lost. */
bool map_check_fields(const map_layout *layout, const gpcl_cloud *scan,
                      const gpcl_map_options *options, gpcl_io_report *report);

/* Turns the points of such a scan into stored ones. Fails if that would change a value. */
bool map_store_points(const map_layout *layout, const gpcl_cloud *scan, uint32_t scan_number,
                      unsigned char *stored, gpcl_io_report *report);

/* `poses` may be NULL here and below. */
void map_pose_points(const map_layout *layout, const map_pose *poses, const unsigned char *stored,
                     size_t count, unsigned char *posed);

static inline void map_load_position(const void *point, bool is_double, double position[3]) {
  float floats[3];
  if (is_double) {
    memcpy(position, point, 3 * sizeof *position);
    return;
  }
  memcpy(floats, point, sizeof floats);
  for (int axis = 0; axis < 3; axis++)
    position[axis] = floats[axis];
}

static inline void map_store_position(void *point, bool is_double, const double position[3]) {
  if (is_double) {
    memcpy(point, position, 3 * sizeof *position);
    return;
  }
  const float floats[3] = {(float)position[0], (float)position[1], (float)position[2]};
  memcpy(point, floats, sizeof floats);
}

static inline const map_pose *map_pose_of(const map_layout *layout, const map_pose *poses,
                                          const unsigned char *stored) {
  const unsigned char *end = stored + layout->stored.stride;
  uint16_t narrow;
  uint32_t wide;
  if (layout->number_size == sizeof narrow) {
    memcpy(&narrow, end - sizeof narrow, sizeof narrow);
    return &poses[narrow];
  }
  memcpy(&wide, end - sizeof wide, sizeof wide);
  return &poses[wide];
}

/* Adds in the order of the library's "transform", so that the bits are the same. */
static inline void map_pose_position(const map_layout *layout, const map_pose *poses,
                                     const unsigned char *stored, double position[3]) {
  map_load_position(stored, layout->stores_doubles, position);
  if (!poses)
    return;
  const map_pose *pose = map_pose_of(layout, poses, stored);
  const double x = position[0], y = position[1], z = position[2];
  for (int axis = 0; axis < 3; axis++) {
    const double *row = pose->rows[axis];
    position[axis] = x * row[0] + (y * row[1] + (z * row[2] + row[3]));
  }
}

/* A memcpy() for a point. The call would cost more than the copy, so it moves pieces of a fixed
 * size, of which the last may overlap the one before. */
static inline void map_copy_point(unsigned char *to, const unsigned char *from, size_t size) {
  if (size >= 16) {
    memcpy(to, from, 16);
    for (size_t at = 16; at + 16 < size; at += 16)
      memcpy(to + at, from + at, 16);
    memcpy(to + size - 16, from + size - 16, 16);
  } else if (size >= 8) {
    memcpy(to, from, 8);
    memcpy(to + size - 8, from + size - 8, 8);
  } else if (size >= 4) {
    memcpy(to, from, 4);
    memcpy(to + size - 4, from + size - 4, 4);
  } else {
    for (size_t at = 0; at < size; at++)
      to[at] = from[at];
  }
}

#endif
