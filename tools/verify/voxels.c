#include "voxels.h"

#include <math.h>
#include <stdlib.h>

/* A NaN passes either way, as in pcl::VoxelGrid. */
static bool is_within(const gpcl_cloud *cloud, size_t index, const gpcl_field *field,
                      const gpcl_limits *limits) {
  if (!field)
    return true;
  double value = value_at(cloud, index, field->offset, field->type);
  return limits->negative ? !(value > limits->min && value < limits->max)
                          : !(value < limits->min || value > limits->max);
}

voxel_bounds find_voxel_bounds(const gpcl_cloud *cloud, const gpcl_limits *limits) {
  voxel_bounds box = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}, false};
  const gpcl_field *limited = find_limited_field(cloud, limits);
  position_fields xyz = find_position(cloud);
  for (size_t i = 0; i < io_point_count(cloud); i++) {
    position point = position_at(cloud, &xyz, i);
    if (!is_finite_position(point))
      box.has_non_finite = true;
    else if (is_within(cloud, i, limited, limits))
      for (int axis = 0; axis < 3; axis++) {
        box.low[axis] = fmin(box.low[axis], point.at[axis]);
        box.high[axis] = fmax(box.high[axis], point.at[axis]);
      }
  }
  return box;
}

static voxel_member member_at(const voxel_table *table, position point, size_t index) {
  voxel_member member = {.index = index};
  for (int axis = 0; axis < 3; axis++) {
    double x = point.at[axis], origin = table->grid.origin[axis], leaf = table->grid.leaf[axis];
    member.cell[axis] = table->xyz.axes[axis]->type == GPCL_FLOAT64
                            ? floor((x - origin) * (1 / leaf))
                            : floorf(((float)x - (float)origin) * (1 / (float)leaf));
  }
  return member;
}

static int by_cell(const void *left, const void *right) {
  const double *a = ((const voxel_member *)left)->cell, *b = ((const voxel_member *)right)->cell;
  int axis = a[2] != b[2] ? 2 : a[1] != b[1] ? 1 : 0;
  return (a[axis] > b[axis]) - (a[axis] < b[axis]);
}

static size_t list_members(voxel_table *table, const gpcl_limits *limits) {
  const gpcl_field *limited = find_limited_field(table->cloud, limits);
  size_t count = 0;
  for (size_t i = 0; i < io_point_count(table->cloud); i++) {
    position point = position_at(table->cloud, &table->xyz, i);
    if (is_finite_position(point) && is_within(table->cloud, i, limited, limits))
      table->members[count++] = member_at(table, point, i);
  }
  qsort(table->members, count, sizeof *table->members, by_cell);
  return count;
}

static gpcl_grid_spec anchor_grid(const gpcl_cloud *cloud, const gpcl_voxel_options *options) {
  gpcl_grid_spec grid = options->grid;
  voxel_bounds box = {0};
  if (grid.anchor == GPCL_ANCHOR_MINIMUM)
    box = find_voxel_bounds(cloud, &options->limits);
  for (int axis = 0; grid.anchor != GPCL_ANCHOR_GIVEN && axis < 3; axis++)
    grid.origin[axis] = box.low[axis];
  return grid;
}

bool build_voxel_table(const gpcl_cloud *cloud, const gpcl_voxel_options *options,
                       voxel_table *table) {
  size_t room = io_point_count(cloud) + 1;
  *table = (voxel_table){.cloud = cloud,
                         .xyz = find_position(cloud),
                         .grid = anchor_grid(cloud, options),
                         .members = calloc(room, sizeof(voxel_member)),
                         .voxels = calloc(room, sizeof(voxel))};
  if (!table->members || !table->voxels)
    return false;
  size_t count = list_members(table, &options->limits);
  for (size_t begin = 0, end = 1; begin < count; begin = end++) {
    while (end < count && by_cell(&table->members[begin], &table->members[end]) == 0)
      end++;
    if (end - begin >= options->min_points)
      table->voxels[table->count++] = (voxel){&table->members[begin], end - begin};
  }
  return true;
}

void free_voxel_table(voxel_table *table) {
  free(table->members);
  free(table->voxels);
}

static int by_cell_of_voxel(const void *member, const void *candidate) {
  return by_cell(member, ((const voxel *)candidate)->members);
}

size_t find_voxel(const voxel_table *table, position point) {
  voxel_member wanted = member_at(table, point, 0);
  const voxel *found =
      bsearch(&wanted, table->voxels, table->count, sizeof *table->voxels, by_cell_of_voxel);
  return found ? (size_t)(found - table->voxels) : table->count;
}
