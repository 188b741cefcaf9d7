/* The CPU back end: memory is the heap, and a launch is a loop shared among the workers. */
#include "backend/backend.h"
#include "backend/registry.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct launch_job {
  const gpcl_kernel *kernel;
  gpcl_tuned_loop *tuned;
  const void *args;
} launch_job;

static void launch_part(void *argument, size_t part, size_t begin, size_t end) {
  (void)part;
  const launch_job *job = argument;
  const uint32_t rest =
      job->tuned ? job->tuned(job->args, (uint32_t)begin, (uint32_t)end) : (uint32_t)begin;
  job->kernel->loop(job->args, rest, (uint32_t)end);
}

static gpcl_status launch(gpcl_engine *engine, const gpcl_kernel *kernel, gpcl_extent extent,
                          const void *args) {
  /* The work is judged by the upper bound: fewer items, such as voxels, each take more points. */
  const size_t parts =
      gpcl_count_parts(engine->workers, (size_t)extent.most * extent.weight, GPCL_CPU_GRAIN);
  launch_job job = {kernel, engine->portable ? NULL : gpcl_tuned_loops[kernel->number], args};
  gpcl_share(engine->workers, extent.actual ? *extent.actual : extent.most, parts, launch_part,
             &job);
  return GPCL_OK;
}

static bool describe(int device, gpcl_device_info *info) {
  if (device != 0)
    return false;
  (void)snprintf(info->name, sizeof info->name, "host processor");
  (void)snprintf(info->detail, sizeof info->detail, "%d cores", gpcl_count_cores());
  info->usable = true;
  return true;
}

static gpcl_status allocate(gpcl_engine *engine, gpcl_memory memory, size_t bytes, void **block) {
  (void)memory;
  enum { ALIGNMENT = 256 };
  if (posix_memalign(block, ALIGNMENT, bytes) != 0)
    return GPCL_FAIL(engine->error, GPCL_ERROR_MEMORY, "out of host memory for %zu bytes", bytes);
  return GPCL_OK;
}

static void release(gpcl_engine *engine, gpcl_memory memory, void *block) {
  (void)engine, (void)memory;
  free(block);
}

static gpcl_status copy(gpcl_engine *engine, gpcl_direction direction, void *to, const void *from,
                        size_t bytes) {
  (void)direction;
  gpcl_shared_copy(engine->workers, to, from, bytes);
  return GPCL_OK;
}

static gpcl_status fill(gpcl_engine *engine, void *data, uint8_t byte, size_t bytes) {
  (void)engine;
  memset(data, byte, bytes);
  return GPCL_OK;
}

static gpcl_status wait_for_nothing(gpcl_engine *engine) {
  (void)engine;
  return GPCL_OK;
}

const gpcl_backend_table gpcl_cpu_backend = {
    .id = GPCL_BACKEND_CPU,
    .engine_size = sizeof(gpcl_engine),
    .describe = describe,
    .allocate = allocate,
    .release = release,
    .copy = copy,
    .fill = fill,
    .wait = wait_for_nothing,
    .launch = launch,
};
