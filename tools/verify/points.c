#include "points.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

position_fields find_position(const gpcl_cloud *cloud) {
  return (position_fields){
      {io_find_field(cloud, "x"), io_find_field(cloud, "y"), io_find_field(cloud, "z")}};
}

double length_of(const double vector[3]) {
  return sqrt(vector[0] * vector[0] + vector[1] * vector[1] + vector[2] * vector[2]);
}

double distance_between(position a, position b) {
  double gap[3];
  for (int axis = 0; axis < 3; axis++) {
    bool same = a.at[axis] == b.at[axis] || (isnan(a.at[axis]) && isnan(b.at[axis]));
    gap[axis] = same ? 0 : a.at[axis] - b.at[axis];
  }
  double length = length_of(gap);
  return isnan(length) ? INFINITY : length;
}

bool is_identity(const double *matrix) {
  for (int i = 0; matrix && i < 12; i++)
    if (matrix[i] != (i % 5 == 0))
      return false;
  return true;
}

position transformed(const double matrix[12], position point) {
  position moved;
  for (int axis = 0; axis < 3; axis++) {
    const double *row = matrix + 4 * axis;
    moved.at[axis] = row[0] * point.at[0] + row[1] * point.at[1] + row[2] * point.at[2] + row[3];
  }
  return moved;
}

static int by_value(const void *left, const void *right) {
  double a = *(const double *)left, b = *(const double *)right;
  return (a > b) - (a < b);
}

void sort_numbers(double *numbers, size_t count) {
  qsort(numbers, count, sizeof *numbers, by_value);
}

const gpcl_field *find_limited_field(const gpcl_cloud *cloud, const gpcl_limits *limits) {
  for (size_t i = 0; limits->field && limits->field[0] && i < cloud->field_count; i++)
    if (strcmp(cloud->fields[i].name, limits->field) == 0)
      return &cloud->fields[i];
  return NULL;
}

/* A merged normal is one field of three in the input, and three of one in an output. */
static bool has_same_form(const gpcl_field *a, const gpcl_field *b) {
  bool is_normal = a->merge == GPCL_MERGE_NORMAL || b->merge == GPCL_MERGE_NORMAL;
  return (io_is_color(a) && io_is_color(b)) ||
         (a->type == b->type && (is_normal || io_element_count(a) == io_element_count(b)));
}

const gpcl_field *find_counterpart(const gpcl_cloud *cloud, const gpcl_field *field) {
  bool is_normal = field->merge == GPCL_MERGE_NORMAL;
  const gpcl_field *found =
      io_is_padding(field) ? NULL : io_find_field(cloud, is_normal ? "normal_x" : field->name);
  return found && has_same_form(field, found) &&
                 found->offset + io_field_size(field) <= cloud->stride
             ? found
             : NULL;
}
