/* Each scan has its own street, sensor, noise and step, so that the weights suit no one of them. */
#include "scans.h"

#include "simulate/lidar.h"

#include <math.h>

enum { BEAMS = 32 };

static double random_scale(generator *random, double low, double high) {
  return exp(random_between(random, log(low), log(high)));
}

static bool happens(generator *random, double chance) {
  return random_between(random, 0, 1) < chance;
}

/* Its beams are from 0.4 to 6 firings apart. */
static lidar choose_sensor(generator *random) {
  const double firings = random_scale(random, 500, (double)MOST_SCAN_POINTS / BEAMS);
  const double spacing = fmin(360 / firings * random_scale(random, 0.4, 6), 1.4);
  const double highest = random_between(random, -5, 10) + 8 * spacing;
  return (lidar){BEAMS, (size_t)firings, highest, highest - BEAMS * spacing};
}

/* Half of the sensors look along the street, as on a car, and a few lean steeply. */
static void choose_rotation(generator *random, double rotation[9]) {
  const double quarters = floor(random_between(random, 0, 4));
  const double yaw =
      quarters * M_PI / 2 + random_between(random, -1, 1) * (happens(random, 0.5) ? 0.1 : M_PI / 4);
  const double pitch = random_between(random, -1, 1) * (happens(random, 0.1) ? M_PI / 2 : 0.06);
  const double rows[9] = {cos(yaw) * cos(pitch), -sin(yaw), cos(yaw) * sin(pitch),
                          sin(yaw) * cos(pitch), cos(yaw),  sin(yaw) * sin(pitch),
                          -sin(pitch),           0,         cos(pitch)};
  for (int i = 0; i < 9; i++)
    rotation[i] = rows[i];
}

/* Shrinks the street's things to furniture, and puts a ceiling over them. */
static void move_indoors(scene *street, generator *random) {
  const double across = random_scale(random, 0.1, 0.4), up = random_scale(random, 0.3, 0.8);
  for (size_t i = 0; i < street->count; i++) {
    for (int axis = 0; axis < 3; axis++) {
      street->solids[i].center[axis] *= axis < 2 ? across : up;
      street->solids[i].half[axis] *= axis < 2 ? across : up;
    }
  }
  street->solids[street->count++] =
      (solid){BOX, WALL, {0, 0, random_between(random, 2, 4)}, {100, 100, 0.5}};
}

/* Lowers the street, and aims the beams down at it. */
static void move_aloft(scene *street, lidar *sensor, generator *random) {
  const double height = random_between(random, 25, 50);
  for (size_t i = 0; i < street->count; i++)
    street->solids[i].center[2] -= height;
  sensor->highest = random_between(random, -55, -35);
  sensor->lowest = sensor->highest - random_between(random, 15, 30);
  sensor->steps /= 3;
}

size_t make_scan(unsigned number, int64_t *ticks, int64_t shift[3]) {
  static scene street;
  generator random = {number * 0x9E3779B97F4A7C15u};
  double rotation[9];
  build_street(&street, &random);
  choose_rotation(&random, rotation);
  lidar sensor = choose_sensor(&random);
  const bool is_indoors = number % 3 == 0, is_aloft = number % 12 == 1;
  if (is_indoors)
    move_indoors(&street, &random);
  if (is_aloft)
    move_aloft(&street, &sensor, &random);
  const double step = random_scale(&random, 0.015, is_indoors ? 0.12 : 0.25);
  const double noise = happens(&random, 0.3) ? random_between(&random, 0, 0.05) : 0;
  const double leaves = happens(&random, 0.3) ? random_between(&random, 0, 1.5) : 0;
  const bool has_flat_cells = happens(&random, is_aloft ? 0.5 : 0.15);
  for (int axis = 0; axis < 3; axis++)
    shift[axis] = has_flat_cells && happens(&random, 0.5) ? lround(random_scale(&random, 1, 4)) : 0;
  size_t count = 0;
  for (size_t firing = 0; firing < sensor.beams * sensor.steps; firing++) {
    const echo met = fire_turned(&sensor, rotation, &street, firing / sensor.steps,
                                 firing % sensor.steps, &random);
    if (!met.returned)
      continue;
    const double range = hypotf(hypotf(met.position[0], met.position[1]), met.position[2]);
    const double scale = 1 + random_noise(&random, met.label == FOLIAGE ? leaves : noise) / range;
    for (int axis = 0; axis < 3; axis++)
      ticks[3 * count + axis] = llround(met.position[axis] * scale / ldexp(step, (int)shift[axis]));
    count++;
  }
  return count;
}
