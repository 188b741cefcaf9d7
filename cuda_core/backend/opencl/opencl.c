/* The OpenCL back end: its queue, and its launches. */
#include "backend/opencl/opencl_engine.h"
#include "backend/opencl/programs.h"

#define CALL GPCL_OPENCL_CALL

/* Each engine has kernel objects of its own, since they hold their arguments. */
static gpcl_status create_kernel(gpcl_opencl_engine *cl, const char *entry, cl_kernel *kernel) {
  cl_program program = NULL;
  GPCL_TRY(gpcl_opencl_find_program(cl->device, entry, cl->engine.error, &program));
  GPCL_OPENCL_CREATE(cl, *kernel, clCreateKernel, program, entry);
  return GPCL_OK;
}

/* Group kernels are given `extent` too, and ignore it. */
static gpcl_status enqueue(gpcl_engine *engine, const gpcl_kernel *info, uint32_t groups,
                           gpcl_extent extent, const void *args) {
  gpcl_opencl_engine *cl = (gpcl_opencl_engine *)engine;
  if (!cl->kernels[info->number])
    GPCL_TRY(create_kernel(cl, info->entry, &cl->kernels[info->number]));
  cl_kernel kernel = cl->kernels[info->number];
  const gpcl_opencl_api *api = cl->device->api;

  enum { WORDS, MOST, ACTUAL, ACTUAL_OFFSET, FIRST_BUFFER }; /* as in program.cl */
  uintptr_t words[GPCL_MOST_ARGS_BYTES / sizeof(uintptr_t)];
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

static gpcl_status launch(gpcl_engine *engine, const gpcl_kernel *kernel, gpcl_extent extent,
                          const void *args) {
  return enqueue(engine, kernel, GPCL_DIVIDE_UP(extent.most, GPCL_GROUP_SIZE), extent, args);
}

static gpcl_status launch_blocks(gpcl_engine *engine, const gpcl_kernel *kernel,
                                 gpcl_launch_shape shape, const void *args) {
  return enqueue(engine, kernel, shape.blocks, gpcl_exactly(0), args);
}

static gpcl_status open_engine(gpcl_engine *engine, int device, gpcl_patience patience) {
  (void)patience; /* `auto` opens it only once gpcl_opencl_offer_gpu() has succeeded */
  gpcl_opencl_engine *cl = (gpcl_opencl_engine *)engine;
  GPCL_TRY(gpcl_opencl_open_device(device, engine->error, &cl->device));
  engine->lacks_doubles = !cl->device->abilities.has_doubles;
  engine->multiprocessors = cl->device->abilities.compute_units;
  GPCL_OPENCL_CREATE(cl, cl->queue, clCreateCommandQueue, cl->device->context, cl->device->id, 0);
  return GPCL_OK;
}

static void close_engine(gpcl_engine *engine) {
  gpcl_opencl_engine *cl = (gpcl_opencl_engine *)engine;
  for (int kernel = 0; kernel < GPCL_MOST_KERNELS; kernel++)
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
    .launch = launch,
    .launch_blocks = launch_blocks,
};
