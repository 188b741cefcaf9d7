#include "backend/cuda/driver.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

GPCL_EMBED(gpcl_cuda_fatbin, GPCL_CUDA_FATBIN);

#define MOST_DEVICES 64

enum { ASLEEP, STARTING, READY, FAILED };

typedef struct device_slot {
  gpcl_cuda_device device;
  atomic_int state;
  gpcl_error why_failed; /* written before the state becomes FAILED */
  /* The application may reset the device, which leaves gpcl's handles dangling. A buffer's id is
   * never reused, so this one's tells. */
  CUdeviceptr witness;
  unsigned long long witness_id;
} device_slot;

static struct {
  pthread_once_t once;
  pthread_mutex_t lock;
  pthread_cond_t settled;
  _Atomic pid_t process;
  int starting; /* devices */
  gpcl_cuda_api api;
  int version;
  int device_count;
  gpcl_error why_none;
  device_slot slots[MOST_DEVICES];
} driver = {.once = PTHREAD_ONCE_INIT,
            .lock = PTHREAD_MUTEX_INITIALIZER,
            .settled = PTHREAD_COND_INITIALIZER};

static bool spoils_context(CUresult result) {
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
  if (slot->state == READY) {
    gpcl_explain(&slot->why_failed, "the GPU is lost to this process: %.200s", cause);
    slot->state = FAILED;
  }
  pthread_mutex_unlock(&driver.lock);
}

gpcl_status gpcl_cuda_check(const gpcl_cuda_device *device, gpcl_error *error, const char *function,
                            CUresult result) {
  const gpcl_status status = translate(error, function, result);
  if (spoils_context(result))
    give_up(&driver.slots[device->number], error->message);
  return status;
}

static gpcl_status check_process(gpcl_error *error) {
  pid_t owner = 0;
  const pid_t self = getpid();
  if (!atomic_compare_exchange_strong(&driver.process, &owner, self) && owner != self)
    return GPCL_FAIL(error, GPCL_ERROR_UNAVAILABLE, "CUDA cannot be used after a fork");
  return GPCL_OK;
}

static void await_starts(void) {
  if (driver.process != getpid())
    return;
  pthread_mutex_lock(&driver.lock);
  while (driver.starting > 0)
    pthread_cond_wait(&driver.settled, &driver.lock);
  pthread_mutex_unlock(&driver.lock);
}

/* The driver's exit handlers must not run while it is still starting. The last handler added runs
 * first, so this one is added again after each step in which the driver may have added its own. */
static void hold_up_exit(void) {
  (void)atexit(await_starts);
}

static void load_driver(void) {
  gpcl_error *error = &driver.why_none;
  void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!library) {
    gpcl_explain(error, "no CUDA driver: %s", dlerror());
    return;
  }
  hold_up_exit();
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
  hold_up_exit();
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

static gpcl_status load_kernels(device_slot *slot, gpcl_error *error) {
#define NAME_KERNEL(name) #name,
  static const char *const tuned[] = {GPCL_CUDA_KERNELS(NAME_KERNEL)};
  CUmodule module;
  const gpcl_status status = CALL(error, cuModuleLoadData, &module, gpcl_cuda_fatbin);
  if (status == GPCL_ERROR_DEVICE && driver.version < CUDA_VERSION)
    return GPCL_FAIL(error, GPCL_ERROR_UNAVAILABLE,
                     "the driver is too old: it supports CUDA %d.%d, and gpcl was built with %d.%d",
                     driver.version / 1000, driver.version % 1000 / 10, CUDA_VERSION / 1000,
                     CUDA_VERSION % 1000 / 10);
  GPCL_TRY(status);
  for (int kernel = 0; kernel < GPCL_CUDA_KERNEL_COUNT; kernel++)
    GPCL_TRY(CALL(error, cuModuleGetFunction, &slot->device.kernels[kernel], module,
                  kernel < GPCL_GPU_KERNEL_COUNT ? gpcl_gpu_kernels[kernel].entry
                                                 : tuned[kernel - GPCL_GPU_KERNEL_COUNT]));
  GPCL_TRY(CALL(error, cuMemAlloc, &slot->witness, 1));
  return CALL(error, cuPointerGetAttribute, &slot->witness_id, CU_POINTER_ATTRIBUTE_BUFFER_ID,
              slot->witness);
}

static gpcl_status open_device(device_slot *slot, gpcl_error *error) {
  gpcl_cuda_device *device = &slot->device;
  CUdevice handle;
  CUcontext popped;
  GPCL_TRY(look_up(device->number, error, &handle));
  GPCL_TRY(CALL(error, cuDeviceGetAttribute, &device->multiprocessors,
                CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, handle));
  GPCL_TRY(CALL(error, cuDevicePrimaryCtxRetain, &device->context, handle));
  hold_up_exit();
  GPCL_TRY(CALL(error, cuCtxPushCurrent, device->context));
  const gpcl_status status = load_kernels(slot, error);
  driver.api.cuCtxPopCurrent(&popped);
  return status;
}

static void *start_device(void *argument) {
  device_slot *slot = argument;
  const bool opened = open_device(slot, &slot->why_failed) == GPCL_OK;
  pthread_mutex_lock(&driver.lock);
  slot->state = opened ? READY : FAILED;
  driver.starting--;
  pthread_cond_broadcast(&driver.settled);
  pthread_mutex_unlock(&driver.lock);
  return NULL;
}

static void wake(device_slot *slot, int number, bool wait) {
  pthread_mutex_lock(&driver.lock);
  const bool first = slot->state == ASLEEP;
  if (first) {
    slot->device = (gpcl_cuda_device){.api = &driver.api, .number = number};
    slot->state = STARTING;
    driver.starting++;
  }
  while (wait && !first && slot->state == STARTING)
    pthread_cond_wait(&driver.settled, &driver.lock);
  pthread_mutex_unlock(&driver.lock);
  if (!first)
    return;
  pthread_t thread;
  hold_up_exit();
  if (!wait && gpcl_start_thread(&thread, start_device, slot))
    pthread_detach(thread);
  else
    start_device(slot);
}

gpcl_status gpcl_cuda_find_device(int number, gpcl_patience patience, gpcl_error *error,
                                  const gpcl_cuda_device **device) {
  if (number >= MOST_DEVICES)
    return GPCL_FAIL(error, GPCL_ERROR_UNAVAILABLE, "no CUDA device %d", number);
  device_slot *slot = &driver.slots[number];
  if (slot->state == ASLEEP && patience == GPCL_IF_AWAKE)
    return GPCL_FAIL(error, GPCL_ERROR_UNAVAILABLE, "the GPU has not been woken");
  GPCL_TRY(check_process(error));
  if (slot->state < READY)
    wake(slot, number, patience == GPCL_WAKE_AND_WAIT);
  if (slot->state == STARTING)
    return GPCL_FAIL(error, GPCL_ERROR_UNAVAILABLE, "the CUDA driver is still starting");
  GPCL_TRY(gpcl_cuda_check_usable(&slot->device, error));
  *device = &slot->device;
  return GPCL_OK;
}

gpcl_status gpcl_cuda_check_usable(const gpcl_cuda_device *device, gpcl_error *error) {
  device_slot *slot = &driver.slots[device->number];
  GPCL_TRY(check_process(error));
  unsigned long long id = 0;
  if (slot->state == READY && (driver.api.cuPointerGetAttribute(&id, CU_POINTER_ATTRIBUTE_BUFFER_ID,
                                                                slot->witness) != CUDA_SUCCESS ||
                               id != slot->witness_id))
    give_up(slot, "its CUDA context was reset or has failed");
  if (slot->state == FAILED)
    return GPCL_FAIL(error, GPCL_ERROR_UNAVAILABLE, "%s", slot->why_failed.message);
  return GPCL_OK;
}

bool gpcl_cuda_describe(int number, gpcl_device_info *info) {
  gpcl_error error = {{0}, 0};
  CUdevice handle;
  const gpcl_cuda_device *device;
  const bool exists =
      check_process(&error) == GPCL_OK && look_up(number, &error, &handle) == GPCL_OK;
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
