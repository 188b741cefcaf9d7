/* The parts of the interface that need no context. */
#include "backend/backends.h"

#include <stdio.h>

#define QUOTE(number) #number
#define VERSION(major, minor, patch) QUOTE(major) "." QUOTE(minor) "." QUOTE(patch)
#define COUNT(array) (sizeof(array) / sizeof *(array))

const char *gpcl_version(void) {
  return VERSION(GPCL_VERSION_MAJOR, GPCL_VERSION_MINOR, GPCL_VERSION_PATCH);
}

const char *gpcl_status_name(gpcl_status status) {
  static const char *const names[] = {
      "GPCL_OK",           "GPCL_ERROR_ARGUMENT",    "GPCL_ERROR_LIMIT",  "GPCL_ERROR_CAPACITY",
      "GPCL_ERROR_MEMORY", "GPCL_ERROR_UNAVAILABLE", "GPCL_ERROR_DEVICE", "GPCL_ERROR_FORMAT"};
  return (size_t)status < COUNT(names) ? names[status] : "unknown status";
}

bool gpcl_describe_device(gpcl_backend backend, int device, gpcl_device_info *info) {
  if (!info)
    return false;
  memset(info, 0, sizeof *info);
  const char *why_not = NULL;
  const gpcl_backend_table *table = gpcl_find_backend(backend, &why_not);
  if (!table)
    (void)snprintf(info->detail, sizeof info->detail, "%s", why_not);
  return table && device >= 0 && table->describe(device, info);
}

gpcl_cloud gpcl_float_cloud(const float *data, size_t count, size_t floats_per_point) {
  static const gpcl_field fields[] = {
      {.name = "x", .offset = 0, .type = GPCL_FLOAT32, .count = 1},
      {.name = "y", .offset = 4, .type = GPCL_FLOAT32, .count = 1},
      {.name = "z", .offset = 8, .type = GPCL_FLOAT32, .count = 1},
      {.name = "intensity", .offset = 12, .type = GPCL_FLOAT32, .count = 1}};
  return (gpcl_cloud){.data = data,
                      .count = count,
                      .stride = GPCL_MIN(floats_per_point, GPCL_MAX_STRIDE) * sizeof(float),
                      .fields = fields,
                      .field_count = GPCL_MIN(floats_per_point, COUNT(fields))};
}
