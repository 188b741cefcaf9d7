/* Simulates a lidar scan of a street and saves it as binary_compressed PCD. */
#include "io/cloud_file.h"
#include "io/value.h"
#include "lidar.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum missing_return { LEFT_OUT, AS_ZEROS, AS_NAN } missing_return;

enum { MOST_FIELDS = 8 };

typedef struct preset {
  const char *name;
  lidar sensor;
  missing_return missing; /* AS_NAN also makes the cloud organised */
  gpcl_field fields[MOST_FIELDS];
} preset;

#define FIELD(label, member, kind)                                                                 \
  { .name = (label), .offset = offsetof(echo, member), .type = GPCL_##kind }
#define XYZ                                                                                        \
  FIELD("x", position[0], FLOAT32), FIELD("y", position[1], FLOAT32),                              \
      FIELD("z", position[2], FLOAT32)

static const preset presets[] = {
    {"street", {64, 2016, 2, -24.8}, LEFT_OUT, {XYZ, FIELD("intensity", intensity, FLOAT32)}},
    {"driver",
     {16, 180, 15, -15},
     AS_ZEROS,
     {XYZ, FIELD("intensity", level, UINT8), FIELD("ring", ring, UINT16),
      FIELD("time", time, FLOAT64)}},
    {"organized", {16, 192, 10, -22}, AS_NAN, {XYZ, FIELD("intensity", intensity, FLOAT32)}},
    {"colored",
     {20, 128, 4, -24},
     LEFT_OUT,
     {XYZ, FIELD("rgb", rgb, FLOAT32), FIELD("normal_x", normal[0], FLOAT32),
      FIELD("normal_y", normal[1], FLOAT32), FIELD("normal_z", normal[2], FLOAT32),
      FIELD("label", label, UINT32)}}};

static size_t scan_street(const preset *kind, uint64_t seed, echo *echoes) {
  generator random = {seed};
  scene street;
  build_street(&street, &random);
  size_t count = 0;
  for (size_t beam = 0; beam < kind->sensor.beams; beam++)
    for (size_t step = 0; step < kind->sensor.steps; step++) {
      echo each = fire(&kind->sensor, &street, beam, step, &random);
      if (!each.returned && kind->missing == AS_NAN)
        each.position[0] = each.position[1] = each.position[2] = NAN;
      if (each.returned || kind->missing != LEFT_OUT)
        echoes[count++] = each;
    }
  return count;
}

static bool save_scan(const preset *kind, uint64_t seed, const char *path) {
  echo *echoes = calloc(kind->sensor.beams * kind->sensor.steps, sizeof *echoes);
  if (!echoes) {
    fputs("out of memory\n", stderr);
    return false;
  }
  gpcl_cloud_file file = {.cloud = {.data = echoes, .stride = sizeof *echoes},
                          .height = kind->missing == AS_NAN ? kind->sensor.beams : 1};
  file.cloud.count = scan_street(kind, seed, echoes);
  file.cloud.fields = kind->fields;
  while (file.cloud.field_count < MOST_FIELDS && kind->fields[file.cloud.field_count].name)
    file.cloud.field_count++;
  gpcl_io_report report;
  bool saved = gpcl_write_cloud(path, &file, GPCL_ENCODING_COMPRESSED, &report);
  if (!saved)
    fprintf(stderr, "%s\n", report.error);
  free(echoes);
  return saved;
}

int main(int argc, char **argv) {
  uint64_t seed;
  if (argc == 4 && io_parse_value(argv[2], GPCL_UINT64, &seed))
    for (size_t i = 0; i < sizeof presets / sizeof *presets; i++)
      if (strcmp(argv[1], presets[i].name) == 0)
        return save_scan(&presets[i], seed, argv[3]) ? 0 : 1;
  fputs("usage: gpcl_simulate street|driver|organized|colored SEED OUT.pcd\n", stderr);
  return 2;
}
