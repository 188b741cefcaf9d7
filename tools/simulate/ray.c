#include "ray.h"

#include <math.h>

static const hit miss = {.range = INFINITY};

/* The ray is inside a box where it is between the two faces of all three axes. */
static hit meet_box(const solid *box, const double direction[3]) {
  double enter = 0, leave = INFINITY;
  int face = 0;
  for (int axis = 0; axis < 3; axis++) {
    double half = copysign(box->half[axis], direction[axis]);
    double near = (box->center[axis] - half) / direction[axis];
    leave = fmin(leave, (box->center[axis] + half) / direction[axis]);
    if (near > enter) {
      enter = near;
      face = axis;
    }
  }
  if (enter == 0 || enter > leave)
    return miss;
  hit found = {.range = enter, .material = box->material};
  found.normal[face] = direction[face] > 0 ? -1 : 1;
  return found;
}

/* Meets a sphere or an upright cylinder, which has the same equation without z. Cylinders reach
 * above the sensor, so no ray can meet their tops. */
static hit meet_round(const solid *round, const double direction[3]) {
  int axes = round->shape == BALL ? 3 : 2;
  double radius = round->half[0], a = 0, b = 0, c = -radius * radius;
  for (int axis = 0; axis < axes; axis++) {
    a += direction[axis] * direction[axis];
    b += direction[axis] * round->center[axis];
    c += round->center[axis] * round->center[axis];
  }
  if (b <= 0 || b * b < a * c)
    return miss;
  hit found = {.range = (b - sqrt(b * b - a * c)) / a, .material = round->material};
  if (fabs(found.range * direction[2] - round->center[2]) > round->half[2])
    return miss;
  for (int axis = 0; axis < axes; axis++)
    found.normal[axis] = (found.range * direction[axis] - round->center[axis]) / radius;
  return found;
}

hit cast_ray(const scene *street, const double direction[3]) {
  hit nearest = miss;
  for (size_t i = 0; i < street->count; i++) {
    const solid *each = &street->solids[i];
    hit found = each->shape == BOX ? meet_box(each, direction) : meet_round(each, direction);
    if (found.range < nearest.range)
      nearest = found;
  }
  return nearest;
}
