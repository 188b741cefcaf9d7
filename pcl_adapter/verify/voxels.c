#include "voxels.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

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
  for (size_t i = 0; i < point_count(cloud); i++) {
    position point = position_at(cloud, &xyz, i);
    if (!is_finite_position(point))
      box.has_non_finite = true;
    else if (is_within(cloud, i, limited, limits))
      for (int axis = 0; axis < 3; axis++) {
        box.low[axis] = point.at[axis] < box.low[axis] ? point.at[axis] : box.low[axis];
        box.high[axis] = point.at[axis] > box.high[axis] ? point.at[axis] : box.high[axis];
      }
  }
  return box;
}

static voxel voxel_at(const voxel_table *table, position point) {
  voxel empty = {0};
  for (int axis = 0; axis < 3; axis++) {
    double x = point.at[axis], origin = table->grid.origin[axis], leaf = table->grid.leaf[axis];
    double cell = table->xyz.axes[axis]->type == GPCL_FLOAT64
                      ? floor((x - origin) * (1 / leaf))
                      : floorf(((float)x - (float)origin) * (1 / (float)leaf));
    empty.cell[axis] = cell + 0.0; /* -0 becomes 0, which has one hash */
  }
  return empty;
}

static int by_cell(const void *left, const void *right) {
  const double *a = ((const voxel *)left)->cell, *b = ((const voxel *)right)->cell;
  int axis = a[2] != b[2] ? 2 : a[1] != b[1] ? 1 : 0;
  return (a[axis] > b[axis]) - (a[axis] < b[axis]);
}

/* A slot of the hash table holds a voxel's number plus 1, or 0. */
static voxel *find_or_add(voxel_table *table, uint32_t *slots, size_t slot_count, voxel wanted) {
  uint64_t bits[3];
  memcpy(bits, wanted.cell, sizeof bits);
  size_t slot = mix_bits(bits[0] + mix_bits(bits[1] + mix_bits(bits[2]))) % slot_count;
  while (slots[slot] && by_cell(&table->voxels[slots[slot] - 1], &wanted) != 0)
    slot = (slot + 1) % slot_count;
  if (!slots[slot]) {
    table->voxels[table->count++] = wanted;
    slots[slot] = (uint32_t)table->count;
  }
  return &table->voxels[slots[slot] - 1];
}

static bool fill_voxels(voxel_table *table, const gpcl_limits *limits) {
  size_t count = point_count(table->cloud), slot_count = 2 * count + 1;
  uint32_t *slots = calloc(slot_count, sizeof *slots);
  if (!slots)
    return false;
  const gpcl_field *limited = find_limited_field(table->cloud, limits);
  for (uint32_t i = 0; i < count; i++) {
    position point = position_at(table->cloud, &table->xyz, i);
    if (!is_finite_position(point) || !is_within(table->cloud, i, limited, limits))
      continue;
    voxel *home = find_or_add(table, slots, slot_count, voxel_at(table, point));
    table->next[i] = home->first;
    home->first = i;
    home->count++;
  }
  free(slots);
  return true;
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
  size_t capacity = point_count(cloud) + 1;
  *table = (voxel_table){.cloud = cloud,
                         .xyz = find_position(cloud),
                         .grid = anchor_grid(cloud, options),
                         .next = calloc(capacity, sizeof(uint32_t)),
                         .voxels = calloc(capacity, sizeof(voxel))};
  if (!table->next || !table->voxels || !fill_voxels(table, &options->limits))
    return false;
  size_t kept = 0;
  for (size_t i = 0; i < table->count; i++)
    if (table->voxels[i].count >= options->min_points)
      table->voxels[kept++] = table->voxels[i];
  table->count = kept;
  qsort(table->voxels, table->count, sizeof *table->voxels, by_cell);
  return true;
}

void free_voxel_table(voxel_table *table) {
  free(table->next);
  free(table->voxels);
}

size_t find_voxel(const voxel_table *table, position point) {
  voxel wanted = voxel_at(table, point);
  const voxel *found = bsearch(&wanted, table->voxels, table->count, sizeof wanted, by_cell);
  return found ? (size_t)(found - table->voxels) : table->count;
}
