/* The CPU back end: memory is the heap, and a launch is a loop shared among the workers. */
#include "backend/cpu/cpu.h"

#include <stdio.h>
#include <stdlib.h>

/* The arguments are copied so that the compiler knows that stores cannot change them. */
#define DEFINE_LOOP(name, buffers)                                                                 \
  static void loop_##name(const void *args, uint32_t begin, uint32_t end) {                        \
    const gpcl_##name##_args copy = *(const gpcl_##name##_args *)args;                             \
    for (uint32_t i = begin; i < end; i++)                                                         \
      gpcl_##name(i, &copy);                                                                       \
  }
GPCL_KERNELS(DEFINE_LOOP)

#define NAME_LOOP(name, buffers) loop_##name,
static void (*const loops[])(const void *, uint32_t, uint32_t) = {GPCL_KERNELS(NAME_LOOP)};

#define NAME_TUNED_LOOP(name) [GPCL_KERNEL_##name] = gpcl_cpu_##name,
static gpcl_cpu_tuned *const tuned_loops[GPCL_KERNEL_COUNT] = {GPCL_CPU_KERNELS(NAME_TUNED_LOOP)};

typedef struct launch_job {
  gpcl_kernel kernel;
  gpcl_cpu_tuned *tuned;
  const void *args;
} launch_job;

static void launch_part(void *argument, size_t part, size_t begin, size_t end) {
  (void)part;
  const launch_job *job = argument;
  const uint32_t left =
      job->tuned ? job->tuned(job->args, (uint32_t)begin, (uint32_t)end) : (uint32_t)begin;
  loops[job->kernel](job->args, left, (uint32_t)end);
}

static gpcl_status launch(gpcl_engine *engine, gpcl_kernel kernel, gpcl_extent extent,
                          const void *args) {
  /* A bucket costs as much as its points, so the work is judged by the bound. */
  const size_t parts = gpcl_count_parts(engine->workers, extent.most, GPCL_CPU_GRAIN);
  launch_job job = {kernel, engine->portable ? NULL : tuned_loops[kernel], args};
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
    .find_bounds = gpcl_cpu_find_bounds,
    .sort = gpcl_cpu_sort,
    .compact = gpcl_cpu_compact,
};
