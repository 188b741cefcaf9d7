/* The OpenCL back end. It has no device pointers, so it makes its own: a buffer's slot in the high
 * bits, and an offset in the low. No such address is a host's. */
#include "backend/gpu/gpu.h"
#include "backend/opencl/driver.h"

#include <stdlib.h>

#define OFFSET_BITS 48
#define MOST_SLOTS 1024
#define MOST_ARGS_BYTES 512 /* half of what OpenCL guarantees for all arguments */

typedef struct opencl_engine {
  gpcl_gpu_engine gpu;
  const gpcl_opencl_device *device;
  cl_command_queue queue;
  cl_kernel kernels[GPCL_GPU_KERNEL_COUNT];
  cl_mem slots[MOST_SLOTS]; /* slot 0 stays empty, for NULL */
} opencl_engine;

#define CHECK_ARGS_FIT(name, buffers)                                                              \
  _Static_assert(sizeof(gpcl_##name##_args) <= MOST_ARGS_BYTES && (buffers) <= GPCL_MOST_BUFFERS,  \
                 #name " has too many arguments for OpenCL");
GPCL_KERNELS(CHECK_ARGS_FIT)
GPCL_GROUP_KERNELS(CHECK_ARGS_FIT)

static gpcl_status check(opencl_engine *cl, const char *function, cl_int code) {
  if (code == CL_SUCCESS)
    return GPCL_OK;
  const bool memory = code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY ||
                      code == CL_INVALID_BUFFER_SIZE;
  return GPCL_FAIL(cl->gpu.engine.error, memory ? GPCL_ERROR_MEMORY : GPCL_ERROR_DEVICE,
                   "OpenCL: %s failed with error %d%s", function, code,
                   memory ? " (out of memory)" : "");
}

#define CALL(cl, function, ...)                                                                    \
  check(cl, #function,                                                                             \
        gpcl_fault_fires((cl)->gpu.engine.error) ? CL_OUT_OF_RESOURCES                             \
                                                 : (cl)->device->api->function(__VA_ARGS__))

/* For the functions that return an object, and their error through a last argument. */
#define CREATE(cl, object, function, ...)                                                          \
  do {                                                                                             \
    cl_int code = CL_MEM_OBJECT_ALLOCATION_FAILURE;                                                \
    if (!gpcl_fault_fires((cl)->gpu.engine.error))                                                 \
      (object) = (cl)->device->api->function(__VA_ARGS__, &code);                                  \
    GPCL_TRY(check(cl, #function, code));                                                          \
  } while (0)

static cl_mem *slot_of(opencl_engine *cl, const void *address) {
  return &cl->slots[(uintptr_t)address >> OFFSET_BITS];
}

static size_t offset_of(const void *address) {
  return (uintptr_t)address & (((uintptr_t)1 << OFFSET_BITS) - 1);
}

static gpcl_status start(gpcl_engine *engine, int number, uint32_t groups, gpcl_extent extent,
                         const void *args) {
  opencl_engine *cl = (opencl_engine *)engine;
  const gpcl_kernel_info *info = &gpcl_gpu_kernels[number];
  if (!cl->kernels[number])
    CREATE(cl, cl->kernels[number], clCreateKernel, cl->device->program, info->entry);
  cl_kernel kernel = cl->kernels[number];
  const gpcl_opencl_api *api = cl->device->api;

  enum { WORDS, MOST, ACTUAL, ACTUAL_OFFSET, FIRST_BUFFER }; /* as in program.cl */
  uintptr_t words[MOST_ARGS_BYTES / sizeof(uintptr_t)];
  memcpy(words, args, info->args_size);
  /* An argument that could not be set makes the launch fail, so one check serves. */
  for (unsigned buffer = 0; buffer < GPCL_MOST_BUFFERS; buffer++) {
    const void *address = buffer < info->buffers ? (const void *)words[buffer] : NULL;
    api->clSetKernelArg(kernel, FIRST_BUFFER + buffer, sizeof(cl_mem), slot_of(cl, address));
    if (address)
      words[buffer] = offset_of(address);
  }
  const cl_ulong actual_offset = offset_of(extent.actual);
  api->clSetKernelArg(kernel, MOST, sizeof extent.most, &extent.most);
  api->clSetKernelArg(kernel, ACTUAL, sizeof(cl_mem), slot_of(cl, extent.actual));
  api->clSetKernelArg(kernel, ACTUAL_OFFSET, sizeof actual_offset, &actual_offset);
  GPCL_TRY(CALL(cl, clSetKernelArg, kernel, WORDS, info->args_size, words));
  const size_t local = GPCL_GROUP_SIZE, global = groups * local;
  return CALL(cl, clEnqueueNDRangeKernel, cl->queue, kernel, 1, NULL, &global, &local, 0, NULL,
              NULL);
}

static gpcl_status open_engine(gpcl_engine *engine, int device, gpcl_patience patience) {
  (void)patience; /* `auto` does not pick OpenCL, so whoever opens it has asked by name */
  opencl_engine *cl = (opencl_engine *)engine;
  cl->gpu.start = start;
  GPCL_TRY(gpcl_opencl_find_device(device, engine->error, &cl->device));
  engine->lacks_doubles = !cl->device->has_doubles;
  CREATE(cl, cl->queue, clCreateCommandQueue, cl->device->context, cl->device->id, 0);
  return GPCL_OK;
}

static void close_engine(gpcl_engine *engine) {
  opencl_engine *cl = (opencl_engine *)engine;
  for (int kernel = 0; kernel < GPCL_GPU_KERNEL_COUNT; kernel++)
    if (cl->kernels[kernel])
      cl->device->api->clReleaseKernel(cl->kernels[kernel]);
  cl->device->api->clReleaseCommandQueue(cl->queue);
}

static gpcl_status enter(gpcl_engine *engine, void *stream, bool device_memory) {
  (void)stream, (void)device_memory;
  if (!((opencl_engine *)engine)->queue)
    return GPCL_FAIL(engine->error, GPCL_ERROR_UNAVAILABLE, "OpenCL is not open");
  return gpcl_opencl_check_process(engine->error);
}

static gpcl_status allocate(gpcl_engine *engine, gpcl_memory memory, size_t bytes, void **block) {
  if (memory != GPCL_MEMORY_DEVICE)
    return gpcl_cpu_backend.allocate(engine, memory, bytes, block);
  opencl_engine *cl = (opencl_engine *)engine;
  uintptr_t slot = 1;
  while (slot < MOST_SLOTS && cl->slots[slot])
    slot++;
  if (slot == MOST_SLOTS)
    return GPCL_FAIL(engine->error, GPCL_ERROR_MEMORY, "OpenCL: out of buffer slots");
  CREATE(cl, cl->slots[slot], clCreateBuffer, cl->device->context, CL_MEM_READ_WRITE, bytes, NULL);
  *block = (void *)(slot << OFFSET_BITS);
  return GPCL_OK;
}

static void release(gpcl_engine *engine, gpcl_memory memory, void *block) {
  opencl_engine *cl = (opencl_engine *)engine;
  if (memory != GPCL_MEMORY_DEVICE) {
    free(block);
    return;
  }
  cl->device->api->clReleaseMemObject(*slot_of(cl, block));
  *slot_of(cl, block) = NULL;
}

static gpcl_status copy(gpcl_engine *engine, gpcl_direction direction, void *to, const void *from,
                        size_t bytes) {
  opencl_engine *cl = (opencl_engine *)engine;
  if (direction == GPCL_TO_ENGINE)
    return CALL(cl, clEnqueueWriteBuffer, cl->queue, *slot_of(cl, to), CL_TRUE, offset_of(to),
                bytes, from, 0, NULL, NULL);
  if (direction == GPCL_TO_HOST)
    return CALL(cl, clEnqueueReadBuffer, cl->queue, *slot_of(cl, from), CL_TRUE, offset_of(from),
                bytes, to, 0, NULL, NULL);
  return CALL(cl, clEnqueueCopyBuffer, cl->queue, *slot_of(cl, from), *slot_of(cl, to),
              offset_of(from), offset_of(to), bytes, 0, NULL, NULL);
}

static gpcl_status fill(gpcl_engine *engine, void *data, uint8_t byte, size_t bytes) {
  opencl_engine *cl = (opencl_engine *)engine;
  return CALL(cl, clEnqueueFillBuffer, cl->queue, *slot_of(cl, data), &byte, 1, offset_of(data),
              bytes, 0, NULL, NULL);
}

static gpcl_status wait_for_queue(gpcl_engine *engine) {
  opencl_engine *cl = (opencl_engine *)engine;
  return CALL(cl, clFinish, cl->queue);
}

const gpcl_backend_table gpcl_opencl_backend = {
    .id = GPCL_BACKEND_OPENCL,
    .engine_size = sizeof(opencl_engine),
    .describe = gpcl_opencl_describe,
    .open = open_engine,
    .close = close_engine,
    .enter = enter,
    .allocate = allocate,
    .release = release,
    .copy = copy,
    .fill = fill,
    .wait = wait_for_queue,
    .launch = gpcl_gpu_launch,
    .find_bounds = gpcl_gpu_find_bounds,
    .sort = gpcl_gpu_sort,
    .compact = gpcl_gpu_compact,
};
