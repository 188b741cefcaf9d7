/* The parts of the interface that need no context. */
#include "backend/engine.h"

#include <stdio.h>
#include <strings.h>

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

static const char *const backend_names[] = {"default", "auto", "cpu", "cuda", "opencl"};

const char *gpcl_backend_name(gpcl_backend backend) {
  return (size_t)backend < COUNT(backend_names) ? backend_names[backend] : "unknown back end";
}

bool gpcl_parse_backend(const char *name, gpcl_backend *backend) {
  for (size_t id = GPCL_BACKEND_AUTO; name && backend && id < COUNT(backend_names); id++) {
    if (strcasecmp(name, backend_names[id]) == 0) {
      *backend = (gpcl_backend)id;
      return true;
    }
  }
  return false;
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

size_t gpcl_type_size(gpcl_type type) {
  static const uint8_t sizes[] = {
      [GPCL_INT8] = 1,  [GPCL_UINT8] = 1,  [GPCL_INT16] = 2,   [GPCL_UINT16] = 2,
      [GPCL_INT32] = 4, [GPCL_UINT32] = 4, [GPCL_FLOAT32] = 4, [GPCL_FLOAT64] = 8,
      [GPCL_INT64] = 8, [GPCL_UINT64] = 8};
  return (size_t)type < COUNT(sizes) ? sizes[type] : 0;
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
