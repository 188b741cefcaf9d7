/* Casts rays from the origin into a scene. */
#ifndef GPCL_SIMULATE_RAY_H
#define GPCL_SIMULATE_RAY_H

#include "scene.h"

typedef struct hit {
  double range; /* infinite if the ray meets nothing */
  double normal[3];
  material material;
} hit;

/* `direction` has length 1. */
hit cast_ray(const scene *street, const double direction[3]);

#endif
