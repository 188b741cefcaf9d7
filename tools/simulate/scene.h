/* A street along the x axis, in metres, with the sensor at the origin on a car's roof. */
#ifndef GPCL_SIMULATE_SCENE_H
#define GPCL_SIMULATE_SCENE_H

#include "random.h"

#include <stddef.h>

typedef enum material { ROAD = 1, PAVEMENT, WALL, CAR, POLE, FOLIAGE } material;

typedef enum shape { BOX, UPRIGHT_CYLINDER, BALL } shape;

typedef struct solid {
  shape shape;
  material material;
  double center[3];
  double half[3]; /* half the size on each axis; the first is a round shape's radius */
} solid;

enum { MOST_SOLIDS = 512 };

typedef struct scene {
  solid solids[MOST_SOLIDS];
  size_t count;
} scene;

void build_street(scene *street, generator *random);

#endif
