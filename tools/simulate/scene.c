#include "scene.h"

#include <assert.h>

static const double ground = -1.73; /* the sensor's height on the KITTI car */
static const double street_end = 110;
static const double kerb = 7;
static const double kerb_height = 0.15;

/* Stands a solid on a base `above` the ground. */
static void add(scene *street, shape form, material surface, double x, double y, double above,
                double length, double width, double height) {
  assert(street->count < MOST_SOLIDS);
  street->solids[street->count++] = (solid){
      form, surface, {x, y, ground + above + height / 2}, {length / 2, width / 2, height / 2}};
}

static void add_houses(scene *street, generator *random, double side) {
  const double depth = 12;
  double x = -street_end;
  while (x < street_end) {
    double length = random_between(random, 8, 20);
    double front = kerb + random_between(random, 6, 22);
    double height = random_between(random, 5, 16);
    add(street, BOX, WALL, x + length / 2, side * (front + depth / 2), 0, length, depth, height);
    x += length + random_between(random, 1, 12);
  }
}

static void add_car(scene *street, generator *random, double x, double y) {
  double length = random_between(random, 3.8, 4.9);
  add(street, BOX, CAR, x, y, 0.25, length, 1.8, 0.65);
  add(street, BOX, CAR, x - 0.2, y, 0.9, length / 2, 1.6, random_between(random, 0.45, 0.8));
}

static void add_parked_cars(scene *street, generator *random, double side) {
  double x = -street_end;
  while (x < street_end) {
    add_car(street, random, x, side * (kerb - random_between(random, 1, 1.4)));
    x += random_between(random, 6, 22);
  }
}

static void add_poles_and_plants(scene *street, generator *random, double side) {
  double x = -street_end;
  while (x < street_end) {
    double y = side * (kerb + random_between(random, 1, 3));
    double crown = random_between(random, 3, 6);
    add(street, UPRIGHT_CYLINDER, POLE, x, y, 0, 0.3, 0.3, 6);
    if (random_between(random, 0, 1) < 0.6)
      add(street, BALL, FOLIAGE, x, y, 1.6, crown, crown, crown);
    double bush = random_between(random, 1.5, 4);
    add(street, BALL, FOLIAGE, x + 4, y + side * 4, -bush / 3, bush, bush, bush);
    x += random_between(random, 7, 15);
  }
}

void build_street(scene *street, generator *random) {
  const double extent = 4 * street_end;
  street->count = 0;
  add(street, BOX, ROAD, 0, 0, -1, extent, extent, 1);
  for (int side = -1; side <= 1; side += 2) {
    add(street, BOX, PAVEMENT, 0, side * (kerb + 2), 0, extent, 4, kerb_height);
    add_houses(street, random, side);
    add_parked_cars(street, random, side);
    add_poles_and_plants(street, random, side);
  }
  add_car(street, random, 18, -0.5);
  add_car(street, random, -27, 2.8);
}
