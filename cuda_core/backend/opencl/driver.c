#include "backend/opencl/driver.h"

#include "backend/gpu/gpu.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

GPCL_EMBED(gpcl_opencl_source, GPCL_OPENCL_SOURCE);

#define MOST_PLATFORMS 16
#define MOST_DEVICES 32

static struct {
  pthread_once_t once;
  pthread_mutex_t building;
  _Atomic pid_t process;
  gpcl_opencl_api api;
  gpcl_error why_none;
  cl_uint device_count;
  gpcl_opencl_device devices[MOST_DEVICES];
} driver = {.once = PTHREAD_ONCE_INIT, .building = PTHREAD_MUTEX_INITIALIZER};

static void list_devices(const cl_platform_id *platforms, cl_uint count, cl_device_type type) {
  for (cl_uint platform = 0; platform < count && driver.device_count < MOST_DEVICES; platform++) {
    cl_device_id ids[MOST_DEVICES];
    const cl_uint room = MOST_DEVICES - driver.device_count;
    cl_uint found = 0;
    if (driver.api.clGetDeviceIDs(platforms[platform], type, room, ids, &found) != CL_SUCCESS)
      continue;
    for (cl_uint i = 0; i < GPCL_MIN(found, room); i++)
      driver.devices[driver.device_count++] =
          (gpcl_opencl_device){.api = &driver.api, .id = ids[i]};
  }
}

static void load_driver(void) {
  driver.process = getpid();
  void *library = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!library) {
    gpcl_explain(&driver.why_none, "no OpenCL loader: %s", dlerror());
    return;
  }
  gpcl_opencl_api *api = &driver.api;
  const char *missing = NULL;
  GPCL_OPENCL_FUNCTIONS(GPCL_LOAD_SYMBOL)
  if (missing) {
    gpcl_explain(&driver.why_none, "the OpenCL loader is older than 1.2: it has no %s", missing);
    return;
  }
  cl_platform_id platforms[MOST_PLATFORMS];
  cl_uint count = 0;
  if (api->clGetPlatformIDs(MOST_PLATFORMS, platforms, &count) != CL_SUCCESS)
    count = 0;
  count = GPCL_MIN(count, MOST_PLATFORMS);
  list_devices(platforms, count, CL_DEVICE_TYPE_GPU);
  list_devices(platforms, count, CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_ACCELERATOR);
  gpcl_explain(&driver.why_none, "no OpenCL device; install your GPU's OpenCL driver");
}

gpcl_status gpcl_opencl_check_process(gpcl_error *error) {
  if (driver.process != 0 && driver.process != getpid())
    return GPCL_FAIL(error, GPCL_ERROR_UNAVAILABLE, "OpenCL cannot be used after a fork");
  return GPCL_OK;
}

static gpcl_status look_up(int number, gpcl_error *error, gpcl_opencl_device **device) {
  GPCL_TRY(gpcl_opencl_check_process(error));
  pthread_once(&driver.once, load_driver);
  if (driver.device_count == 0)
    return GPCL_FAIL(error, GPCL_ERROR_UNAVAILABLE, "%s", driver.why_none.message);
  if ((cl_uint)number >= driver.device_count)
    return GPCL_FAIL(error, GPCL_ERROR_UNAVAILABLE, "no OpenCL device %d: there are %u", number,
                     driver.device_count);
  *device = &driver.devices[number];
  return GPCL_OK;
}

/* Any numeric property, on a little-endian host; 0 if the device does not say. */
static uint64_t property(cl_device_id id, cl_device_info name) {
  uint64_t value = 0;
  driver.api.clGetDeviceInfo(id, name, sizeof value, &value, NULL);
  return value;
}

/* What the device lacks of that which the same bits on every back end depend on; NULL if nothing.
 */
static const char *find_lack(cl_device_id id) {
  const cl_device_fp_config floats = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST;
  if ((property(id, CL_DEVICE_SINGLE_FP_CONFIG) & floats) != floats)
    return "IEEE floats with denormals";
  if (property(id, CL_DEVICE_ADDRESS_BITS) != 64 || !property(id, CL_DEVICE_ENDIAN_LITTLE))
    return "64-bit little-endian addresses";
  if (property(id, CL_DEVICE_MAX_WORK_GROUP_SIZE) < GPCL_GROUP_SIZE)
    return "work-groups of 256";
  return property(id, CL_DEVICE_COMPILER_AVAILABLE) ? NULL : "a compiler";
}

static void text_property(cl_device_id id, cl_device_info name, char *text, size_t size) {
  char whole[1024] = "";
  driver.api.clGetDeviceInfo(id, name, sizeof whole - 1, whole, NULL);
  const size_t length = strnlen(whole, size - 1);
  memcpy(text, whole, length);
  text[length] = 0;
}

bool gpcl_opencl_describe(int number, gpcl_device_info *info) {
  gpcl_error error = {{0}, 0};
  gpcl_opencl_device *device;
  if (look_up(number, &error, &device) != GPCL_OK) {
    (void)snprintf(info->detail, sizeof info->detail, "%s", error.message);
    return false;
  }
  char version[128];
  text_property(device->id, CL_DEVICE_NAME, info->name, sizeof info->name);
  text_property(device->id, CL_DEVICE_VERSION, version, sizeof version);
  const char *lack = find_lack(device->id);
  info->usable = !lack;
  info->is_gpu = (property(device->id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0;
  if (lack)
    (void)snprintf(info->detail, sizeof info->detail, "the device lacks %s", lack);
  else
    (void)snprintf(info->detail, sizeof info->detail, "%s, %lu MiB", version,
                   (unsigned long)(property(device->id, CL_DEVICE_GLOBAL_MEM_SIZE) >> 20));
  return true;
}

static void explain_build(const gpcl_opencl_device *device, cl_program program, cl_int code,
                          gpcl_error *error) {
  const gpcl_opencl_api *api = device->api;
  size_t size = 0;
  api->clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
  char *log = calloc(size + 1, 1);
  if (log)
    api->clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
  gpcl_explain(error, "OpenCL could not build the kernels (error %d): %s", code, log ? log : "");
  free(log);
}

static gpcl_status build(gpcl_opencl_device *device, gpcl_error *error) {
  const gpcl_opencl_api *api = device->api;
  const char *lack = find_lack(device->id), *source = gpcl_opencl_source;
  if (lack)
    return GPCL_FAIL(error, GPCL_ERROR_UNAVAILABLE, "the OpenCL device lacks %s", lack);
  cl_int code = CL_SUCCESS;
  if (!device->context)
    device->context = api->clCreateContext(NULL, 1, &device->id, NULL, NULL, &code);
  cl_program program =
      device->context ? api->clCreateProgramWithSource(device->context, 1, &source, NULL, &code)
                      : NULL;
  if (!program)
    return GPCL_FAIL(error, GPCL_ERROR_DEVICE, "OpenCL could not open the device (error %d)", code);
  device->has_doubles = property(device->id, CL_DEVICE_DOUBLE_FP_CONFIG) != 0;
  const char *options = device->has_doubles ? "-cl-std=CL1.2 -w -DGPCL_HAS_DOUBLE=1"
                                            : "-cl-std=CL1.2 -w -DGPCL_HAS_DOUBLE=0";
  code = api->clBuildProgram(program, 1, &device->id, options, NULL, NULL);
  if (code != CL_SUCCESS) {
    explain_build(device, program, code, error);
    api->clReleaseProgram(program);
    return GPCL_ERROR_UNAVAILABLE;
  }
  device->program = program;
  return GPCL_OK;
}

gpcl_status gpcl_opencl_find_device(int number, gpcl_error *error,
                                    const gpcl_opencl_device **device) {
  gpcl_opencl_device *found;
  GPCL_TRY(look_up(number, error, &found));
  pthread_mutex_lock(&driver.building);
  const gpcl_status status = found->program ? GPCL_OK : build(found, error);
  pthread_mutex_unlock(&driver.building);
  if (status == GPCL_OK)
    *device = found;
  return status;
}
