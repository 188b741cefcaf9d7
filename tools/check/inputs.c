#include "inputs.h"

#include "command/console.h"
#include "simulate/lidar.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* So that the groups have as many elements as the features, which then serve as their gradient. */
enum { POINTS_PER_QUERY = CHECK_SLOTS };

typedef struct plain_point {
  float position[3], one;
  float intensity, padding[3];
} plain_point;

typedef struct double_point {
  double position[3];
} double_point;

#define FIELD(point, label, member, kind, ...)                                                     \
  { .name = (label), .offset = offsetof(point, member), .type = GPCL_##kind, __VA_ARGS__ }
#define XYZ(point, kind)                                                                           \
  FIELD(point, "x", position[0], kind), FIELD(point, "y", position[1], kind),                      \
      FIELD(point, "z", position[2], kind)
#define CLOUD(points, length, table)                                                               \
  (gpcl_cloud) {                                                                                   \
    .data = (points), .count = (length), .stride = sizeof *(points), .fields = (table),            \
    .field_count = sizeof(table) / sizeof *(table)                                                 \
  }

static const gpcl_field plain_fields[] = {XYZ(plain_point, FLOAT32),
                                          FIELD(plain_point, "intensity", intensity, FLOAT32)};
static const gpcl_field double_fields[] = {XYZ(double_point, FLOAT64)};
static const gpcl_field rich_fields[] = {
    XYZ(echo, FLOAT32),
    FIELD(echo, "normal", normal, FLOAT32, .count = 3, .merge = GPCL_MERGE_NORMAL),
    FIELD(echo, "intensity", level, UINT8),
    FIELD(echo, "ring", ring, UINT16),
    FIELD(echo, "rgb", rgb, UINT32, .merge = GPCL_MERGE_COLOR),
    FIELD(echo, "label", label, UINT32, .merge = GPCL_MERGE_LABEL),
    FIELD(echo, "time", time, FLOAT64)};

/* Devices differ most on what a clean scan lacks. So a ray with no return is a NaN, and a few
 * points are duplicates, lie on the faces of cells, or are so near the origin that they or their
 * squares are denormal. */
static void scan_street(echo *echoes, size_t count) {
  static const float awkward[][3] = {
      {0, 0, 0},           {-0.0f, 0, 0},       {-1e-40f, 1e-41f, 0}, {3e-39f, 0, -1e-45f},
      {1e-20f, 2e-21f, 0}, {0, 3e-20f, 1e-22f}, {0.2f, -0.4f, 0.6f},  {0.2f, -0.4f, 0.6f},
      {INFINITY, 0, 0}};
  const lidar sensor = {CHECK_BEAMS, count / CHECK_BEAMS, 2, -24.8}; /* a Velodyne HDL-64E */
  generator random = {1};
  scene street;
  build_street(&street, &random);
  for (size_t i = 0; i < count; i++) {
    echoes[i] = fire(&sensor, &street, i / sensor.steps, i % sensor.steps, &random);
    for (int axis = 0; axis < 3 && !echoes[i].returned; axis++)
      echoes[i].position[axis] = NAN;
  }
  for (size_t i = 0; i < sizeof awkward / sizeof *awkward; i++)
    memcpy(echoes[i].position, awkward[i], sizeof *awkward);
}

/* Takes `bytes` from the front of `*memory`. */
static void *take(char **memory, size_t bytes) {
  *memory += bytes;
  return *memory - bytes;
}

static gpcl_batch batch_of(const void *data, size_t count, size_t width) {
  return (gpcl_batch){.data = data, .count = count, .width = width, .clouds = CHECK_BATCH};
}

static bool make_arrays(size_t count, check_inputs *inputs) {
  const size_t query_count = count / POINTS_PER_QUERY, width = sizeof(plain_point) / sizeof(float);
  char *memory = inputs->memory = calloc(count, sizeof(echo) + 2 * sizeof(plain_point) +
                                                    sizeof(double_point) + 3 * sizeof(int32_t) + 1);
  if (!memory)
    return false;
  echo *echoes = take(&memory, count * sizeof *echoes);
  double_point *doubles = take(&memory, count * sizeof *doubles);
  plain_point *plain = take(&memory, count * sizeof *plain);
  plain_point *queries = take(&memory, query_count * sizeof *queries);
  int32_t *buckets = take(&memory, count * sizeof *buckets);
  int32_t *slots = take(&memory, count * sizeof *slots);
  int32_t *firing_order = take(&memory, count * sizeof *firing_order);
  uint8_t *markers = take(&memory, count);

  scan_street(echoes, count);
  generator random = {2};
  const size_t in_each_cloud = count / CHECK_BATCH;
  for (size_t i = 0; i < count; i++) {
    const float *at = echoes[i].position;
    plain[i] = (plain_point){{at[0], at[1], at[2]}, 1, echoes[i].intensity, {0}};
    doubles[i] =
        (double_point){{(double)at[0] + CHECK_EASTING, (double)at[1] + CHECK_NORTHING, at[2]}};
    firing_order[i] = (int32_t)(i % CHECK_BEAMS * (count / CHECK_BEAMS) + i / CHECK_BEAMS);
    markers[i] = random_between(&random, 0, 1) < 0.5;
    buckets[i] = (int32_t)random_between(&random, 0, (double)in_each_cloud) - 1;
    slots[i] = (int32_t)random_between(&random, 0, (double)in_each_cloud);
  }
  for (size_t i = 0; i < query_count; i++) {
    queries[i] = plain[i * POINTS_PER_QUERY];
    if (i % 2)
      queries[i].position[0] += 0.03f;
  }
  inputs->clouds[PLAIN_POINTS] = CLOUD(plain, count, plain_fields);
  inputs->clouds[RICH_POINTS] = CLOUD(echoes, count, rich_fields);
  inputs->clouds[DOUBLE_POINTS] = CLOUD(doubles, count, double_fields);
  inputs->queries = CLOUD(queries, query_count, plain_fields);
  inputs->firing_order = firing_order;
  inputs->markers = (gpcl_array){.data = markers, .count = count};
  inputs->buckets = (gpcl_array){.data = buckets, .count = count};
  inputs->points = batch_of(plain, count, width);
  inputs->centres = batch_of(queries, query_count, width);
  inputs->slots = batch_of(slots, query_count, CHECK_SLOTS);
  return true;
}

static void *provide_frame(void *owner, size_t count) {
  return ((gpcl_array *)owner)->data = malloc(count);
}

bool make_inputs(gpcl_context *cpu, size_t points, check_inputs *inputs) {
  *inputs = (check_inputs){0};
  gpcl_array frame = {.provide = provide_frame, .owner = &inputs->frame};
  const bool made = make_arrays((points + CHECK_BEAMS - 1) / CHECK_BEAMS * CHECK_BEAMS, inputs);
  if (made && gpcl_encode(cpu, &inputs->clouds[RICH_POINTS], &(gpcl_encode_options){.step = 0.01},
                          &frame, NULL) != GPCL_OK) {
    complain("%s", gpcl_last_error(cpu));
    return false;
  }
  if (!inputs->frame.data)
    complain("out of memory for %zu points", points);
  inputs->frame.count = frame.count;
  return inputs->frame.data != NULL;
}

void free_inputs(check_inputs *inputs) {
  free(inputs->memory);
  free(inputs->frame.data);
}
