#include "backend/cuda/driver.h"

#include "backend/gpu/start.h"
#include "backend/registry.h"

#include <stdio.h>

GPCL_EMBED(gpcl_cuda_items, GPCL_CUDA_FATBINS "/items.fatbin");
GPCL_EMBED(gpcl_cuda_groups, GPCL_CUDA_FATBINS "/groups.fatbin");
GPCL_EMBED(gpcl_cuda_tuned, GPCL_CUDA_FATBINS "/tuned.fatbin");

#define MOST_DEVICES 64

typedef struct device_slot {
  gpcl_cuda_device device;
  gpcl_start start;
  /* The application may reset the device, which leaves gpcl's handles dangling. CUDA never reuses
   * an allocation's id, so a reset shows as a change in the id of this one-byte allocation. */
  CUdeviceptr sentinel;
  unsigned long long sentinel_id;
} device_slot;

static struct {
  pthread_once_t once;
  pthread_mutex_t lock; /* held while a device is given up */
  gpcl_cuda_api api;
  int version;
  int device_count;
  gpcl_error why_none;
  device_slot slots[MOST_DEVICES];
} driver = {.once = PTHREAD_ONCE_INIT, .lock = PTHREAD_MUTEX_INITIALIZER};

/* The errors after which a CUDA context cannot be used again. */
static bool is_sticky(CUresult result) {
  switch (result) {
  case CUDA_ERROR_DEINITIALIZED:
  case CUDA_ERROR_ECC_UNCORRECTABLE:
  case CUDA_ERROR_ILLEGAL_ADDRESS:
  case CUDA_ERROR_LAUNCH_TIMEOUT:
  case CUDA_ERROR_CONTEXT_IS_DESTROYED:
  case CUDA_ERROR_ASSERT:
  case CUDA_ERROR_HARDWARE_STACK_ERROR:
  case CUDA_ERROR_ILLEGAL_INSTRUCTION:
  case CUDA_ERROR_MISALIGNED_ADDRESS:
  case CUDA_ERROR_INVALID_ADDRESS_SPACE:
  case CUDA_ERROR_INVALID_PC:
  case CUDA_ERROR_LAUNCH_FAILED:
  case CUDA_ERROR_UNKNOWN:
    return true;
  default:
    return false;
  }
}

static gpcl_status translate(gpcl_error *error, const char *function, CUresult result) {
  if (result == CUDA_SUCCESS)
    return GPCL_OK;
  const char *text = NULL;
  driver.api.cuGetErrorString(result, &text);
  gpcl_explain(error, "CUDA: %s failed: %s (%d)", function, text ? text : "unknown", (int)result);
  return result == CUDA_ERROR_OUT_OF_MEMORY ? GPCL_ERROR_MEMORY : GPCL_ERROR_DEVICE;
}

#define CALL(error, function, ...) translate(error, #function, driver.api.function(__VA_ARGS__))

static void give_up(device_slot *slot, const char *cause) {
  pthread_mutex_lock(&driver.lock);
  if (slot->start.state == GPCL_READY) {
    gpcl_explain(&slot->start.why_failed, "the GPU is lost to this process: %.200s", cause);
    slot->start.state = GPCL_FAILED;
  }
  pthread_mutex_unlock(&driver.lock);
}

gpcl_status gpcl_cuda_check(const gpcl_cuda_device *device, gpcl_error *error, const char *function,
                            CUresult result) {
  const gpcl_status status = translate(error, function, result);
  if (is_sticky(result))
    give_up(&driver.slots[device->number], error->message);
  return status;
}

static void load_driver(void) {
  gpcl_error *error = &driver.why_none;
  void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!library) {
    gpcl_explain(error, "no CUDA driver: %s", dlerror());
    return;
  }
  gpcl_hold_up_exit();
  gpcl_cuda_api *api = &driver.api;
  const char *missing = NULL;
  GPCL_CUDA_FUNCTIONS(GPCL_LOAD_SYMBOL)
  if (missing) {
    gpcl_explain(error, "the CUDA driver is too old: it has no %s", missing);
    return;
  }
  gpcl_explain(error, "no CUDA device");
  if (CALL(error, cuInit, 0) == GPCL_OK &&
      CALL(error, cuDriverGetVersion, &driver.version) == GPCL_OK)
    (void)CALL(error, cuDeviceGetCount, &driver.device_count);
  gpcl_hold_up_exit();
}

static gpcl_status look_up(int number, gpcl_error *error, CUdevice *handle) {
  pthread_once(&driver.once, load_driver);
  if (driver.device_count == 0)
    return GPCL_FAIL(error, GPCL_ERROR_UNAVAILABLE, "%s", driver.why_none.message);
  if (number >= GPCL_MIN(driver.device_count, MOST_DEVICES))
    return GPCL_FAIL(error, GPCL_ERROR_UNAVAILABLE, "no CUDA device %d: there are %d", number,
                     driver.device_count);
  return CALL(error, cuDeviceGet, handle, number);
}

/* The fatbin holds all kernels of one kind. */
static gpcl_status load_module(device_slot *slot, const char *fatbin, gpcl_kernel_kind kind,
                               gpcl_error *error) {
  CUmodule module;
  const gpcl_status status = CALL(error, cuModuleLoadData, &module, fatbin);
  if (status == GPCL_ERROR_DEVICE && driver.version < CUDA_VERSION)
    return GPCL_FAIL(error, GPCL_ERROR_UNAVAILABLE,
                     "the driver is too old: it supports CUDA %d.%d, and gpcl was built with %d.%d",
                     driver.version / 1000, driver.version % 1000 / 10, CUDA_VERSION / 1000,
                     CUDA_VERSION % 1000 / 10);
  GPCL_TRY(status);
  for (const gpcl_kernel *const *kernel = gpcl_all_kernels; *kernel; kernel++)
    if ((*kernel)->kind == kind)
      GPCL_TRY(CALL(error, cuModuleGetFunction, &slot->device.kernels[(*kernel)->number], module,
                    (*kernel)->entry));
  return GPCL_OK;
}

static gpcl_status load_kernels(device_slot *slot, gpcl_error *error) {
  GPCL_TRY(load_module(slot, gpcl_cuda_items, GPCL_ITEM_KERNEL, error));
  GPCL_TRY(load_module(slot, gpcl_cuda_groups, GPCL_GROUP_KERNEL, error));
  GPCL_TRY(load_module(slot, gpcl_cuda_tuned, GPCL_CUDA_KERNEL, error));
  GPCL_TRY(CALL(error, cuMemAlloc, &slot->sentinel, 1));
  return CALL(error, cuPointerGetAttribute, &slot->sentinel_id, CU_POINTER_ATTRIBUTE_BUFFER_ID,
              slot->sentinel);
}

static gpcl_status open_device(int number, gpcl_error *error) {
  device_slot *slot = &driver.slots[number];
  gpcl_cuda_device *device = &slot->device;
  *device = (gpcl_cuda_device){.api = &driver.api, .number = number};
  CUdevice handle;
  CUcontext popped;
  GPCL_TRY(look_up(device->number, error, &handle));
  GPCL_TRY(CALL(error, cuDeviceGetAttribute, &device->multiprocessors,
                CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, handle));
  GPCL_TRY(CALL(error, cuDevicePrimaryCtxRetain, &device->context, handle));
  gpcl_hold_up_exit();
  GPCL_TRY(CALL(error, cuCtxPushCurrent, device->context));
  const gpcl_status status = load_kernels(slot, error);
  driver.api.cuCtxPopCurrent(&popped);
  return status;
}

gpcl_status gpcl_cuda_find_device(int number, gpcl_patience patience, gpcl_error *error,
                                  const gpcl_cuda_device **device) {
  if (number >= MOST_DEVICES)
    return GPCL_FAIL(error, GPCL_ERROR_UNAVAILABLE, "no CUDA device %d", number);
  device_slot *slot = &driver.slots[number];
  GPCL_TRY(
      gpcl_start_device(&slot->start, GPCL_BACKEND_CUDA, number, open_device, patience, error));
  GPCL_TRY(gpcl_cuda_check_usable(&slot->device, error));
  *device = &slot->device;
  return GPCL_OK;
}

bool gpcl_cuda_is_absent(int number) {
  gpcl_error ignored;
  return number < MOST_DEVICES && driver.slots[number].start.state == GPCL_FAILED &&
         driver.device_count == 0 && gpcl_claim_driver(GPCL_BACKEND_CUDA, &ignored) == GPCL_OK;
}

gpcl_status gpcl_cuda_check_usable(const gpcl_cuda_device *device, gpcl_error *error) {
  device_slot *slot = &driver.slots[device->number];
  GPCL_TRY(gpcl_claim_driver(GPCL_BACKEND_CUDA, error));
  unsigned long long id = 0;
  if (slot->start.state == GPCL_READY &&
      (driver.api.cuPointerGetAttribute(&id, CU_POINTER_ATTRIBUTE_BUFFER_ID, slot->sentinel) !=
           CUDA_SUCCESS ||
       id != slot->sentinel_id))
    give_up(slot, "its CUDA context was reset or has failed");
  if (slot->start.state == GPCL_FAILED)
    return GPCL_FAIL(error, GPCL_ERROR_UNAVAILABLE, "%s", slot->start.why_failed.message);
  return GPCL_OK;
}

bool gpcl_cuda_describe(int number, gpcl_device_info *info) {
  gpcl_error error = {{0}, 0};
  CUdevice handle = 0;
  const gpcl_cuda_device *device;
  const bool exists = gpcl_claim_driver(GPCL_BACKEND_CUDA, &error) == GPCL_OK &&
                      look_up(number, &error, &handle) == GPCL_OK;
  if (exists) {
    info->is_gpu = true;
    driver.api.cuDeviceGetName(info->name, sizeof info->name, handle);
    info->usable = gpcl_cuda_find_device(number, GPCL_WAKE_AND_WAIT, &error, &device) == GPCL_OK;
  }
  if (!info->usable) {
    (void)snprintf(info->detail, sizeof info->detail, "%s", error.message);
    return exists;
  }
  int major = 0, minor = 0;
  size_t bytes = 0;
  driver.api.cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, handle);
  driver.api.cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, handle);
  driver.api.cuDeviceTotalMem(&bytes, handle);
  (void)snprintf(info->detail, sizeof info->detail,
                 "compute capability %d.%d, %zu MiB, driver for CUDA %d.%d", major, minor,
                 bytes >> 20, driver.version / 1000, driver.version % 1000 / 10);
  return true;
}
