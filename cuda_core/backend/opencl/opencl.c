/* The OpenCL back end: its queue, and its launches. */
#include "backend/opencl/opencl_engine.h"
#include "backend/opencl/programs.h"
#include "backend/opencl/testing.h"
#include "context/context.h"

#define CALL GPCL_OPENCL_CALL

#define CHECK_ARGS_FIT(name, buffers)                                                              \
  _Static_assert(sizeof(gpcl_##name##_args) <= GPCL_OPENCL_MOST_ARGS_BYTES &&                      \
                     (buffers) <= GPCL_MOST_BUFFERS,                                               \
                 #name " has too many arguments for OpenCL");
GPCL_KERNELS(CHECK_ARGS_FIT)
GPCL_GROUP_KERNELS(CHECK_ARGS_FIT)
GPCL_VOXEL_HASH_ITEMS(CHECK_ARGS_FIT)
GPCL_VOXEL_HASH_GROUPS(CHECK_ARGS_FIT)

static const gpcl_kernel_info *describe_kernel(int number) {
  static const gpcl_kernel_info own[] = {GPCL_VOXEL_HASH_ITEMS(GPCL_DESCRIBE_KERNEL)
                                             GPCL_VOXEL_HASH_GROUPS(GPCL_DESCRIBE_KERNEL)};
  return number < GPCL_GPU_KERNEL_COUNT ? &gpcl_gpu_kernels[number]
                                        : &own[number - GPCL_GPU_KERNEL_COUNT];
}

/* Each engine has kernel objects of its own, since they hold their arguments. */
static gpcl_status create_kernel(gpcl_opencl_engine *cl, const char *entry, cl_kernel *kernel) {
  cl_program program = NULL;
  GPCL_TRY(gpcl_opencl_find_program(cl->device, entry, cl->gpu.engine.error, &program));
  GPCL_OPENCL_CREATE(cl, *kernel, clCreateKernel, program, entry);
  return GPCL_OK;
}

static gpcl_status start(gpcl_engine *engine, int number, uint32_t groups, gpcl_extent extent,
                         const void *args) {
  gpcl_opencl_engine *cl = (gpcl_opencl_engine *)engine;
  const gpcl_kernel_info *info = describe_kernel(number);
  if (!cl->kernels[number])
    GPCL_TRY(create_kernel(cl, info->entry, &cl->kernels[number]));
  cl_kernel kernel = cl->kernels[number];
  const gpcl_opencl_api *api = cl->device->api;

  enum { WORDS, MOST, ACTUAL, ACTUAL_OFFSET, FIRST_BUFFER }; /* as in program.cl */
  uintptr_t words[GPCL_OPENCL_MOST_ARGS_BYTES / sizeof(uintptr_t)];
  memcpy(words, args, info->args_size);
  /* An argument that could not be set makes the launch fail, so one check serves. */
  for (unsigned buffer = 0; buffer < GPCL_MOST_BUFFERS; buffer++) {
    const void *address = buffer < info->buffers ? (const void *)words[buffer] : NULL;
    api->clSetKernelArg(kernel, FIRST_BUFFER + buffer, sizeof(cl_mem),
                        gpcl_opencl_buffer_of(cl, address));
    if (address)
      words[buffer] = gpcl_opencl_offset_of(address);
  }
  const cl_ulong actual_offset = gpcl_opencl_offset_of(extent.actual);
  api->clSetKernelArg(kernel, MOST, sizeof extent.most, &extent.most);
  api->clSetKernelArg(kernel, ACTUAL, sizeof(cl_mem), gpcl_opencl_buffer_of(cl, extent.actual));
  api->clSetKernelArg(kernel, ACTUAL_OFFSET, sizeof actual_offset, &actual_offset);
  GPCL_TRY(CALL(cl, clSetKernelArg, kernel, WORDS, info->args_size, words));
  const size_t local = GPCL_GROUP_SIZE, global = groups * local;
  return CALL(cl, clEnqueueNDRangeKernel, cl->queue, kernel, 1, NULL, &global, &local, 0, NULL,
              NULL);
}

static gpcl_status open_engine(gpcl_engine *engine, int device, gpcl_patience patience) {
  (void)patience; /* `auto` comes only after gpcl_opencl_offer_gpu() */
  gpcl_opencl_engine *cl = (gpcl_opencl_engine *)engine;
  cl->gpu.start = start;
  GPCL_TRY(gpcl_opencl_open_device(device, engine->error, &cl->device));
  engine->lacks_doubles = !cl->device->abilities.has_doubles;
  engine->multiprocessors = cl->device->abilities.compute_units;
  GPCL_OPENCL_CREATE(cl, cl->queue, clCreateCommandQueue, cl->device->context, cl->device->id, 0);
  return GPCL_OK;
}

static void close_engine(gpcl_engine *engine) {
  gpcl_opencl_engine *cl = (gpcl_opencl_engine *)engine;
  for (int kernel = 0; kernel < GPCL_OPENCL_KERNEL_COUNT; kernel++)
    if (cl->kernels[kernel])
      cl->device->api->clReleaseKernel(cl->kernels[kernel]);
  cl->device->api->clReleaseCommandQueue(cl->queue);
}

static gpcl_status enter(gpcl_engine *engine, void *stream, bool device_memory) {
  (void)stream, (void)device_memory;
  const gpcl_opencl_engine *cl = (gpcl_opencl_engine *)engine;
  if (!cl->queue)
    return GPCL_FAIL(engine->error, GPCL_ERROR_UNAVAILABLE, "OpenCL is not open");
  return gpcl_opencl_check_usable(cl->device, engine->error);
}

static gpcl_status wait_for_queue(gpcl_engine *engine) {
  gpcl_opencl_engine *cl = (gpcl_opencl_engine *)engine;
  if (gpcl_fault_fires(engine->error))
    return gpcl_opencl_check(engine->error, "clFinish", CL_OUT_OF_RESOURCES);
  const cl_int code = cl->device->api->clFinish(cl->queue);
  const gpcl_status status = gpcl_opencl_check(engine->error, "clFinish", code);
  /* Work that was accepted has failed. OpenCL promises nothing of a context after that. */
  if (status == GPCL_ERROR_DEVICE)
    cl->device->lost_with = code;
  return status;
}

static gpcl_status rank_cells(gpcl_engine *engine, const gpcl_ranking *ranking) {
  return gpcl_rank_by_hashing(engine, ranking, &((gpcl_opencl_engine *)engine)->history);
}

uint32_t gpcl_test_table_growths(const gpcl_context *context) {
  const gpcl_opencl_engine *cl = (gpcl_opencl_engine *)context->engines[GPCL_BACKEND_OPENCL];
  return cl ? cl->history.growths : 0;
}

const gpcl_backend_table gpcl_opencl_backend = {
    .id = GPCL_BACKEND_OPENCL,
    .engine_size = sizeof(gpcl_opencl_engine),
    .describe = gpcl_opencl_describe,
    .open = open_engine,
    .close = close_engine,
    .enter = enter,
    .allocate = gpcl_opencl_allocate,
    .release = gpcl_opencl_release,
    .copy = gpcl_opencl_copy,
    .fill = gpcl_opencl_fill,
    .wait = wait_for_queue,
    .launch = gpcl_gpu_launch,
    .find_bounds = gpcl_gpu_find_bounds,
    .sort = gpcl_gpu_sort,
    .compact = gpcl_gpu_compact,
    .rank_cells = rank_cells,
};
