/* The table behind which the CPU, CUDA and OpenCL back ends stand.
 *
 * An engine is one context's use of one back end. "Engine memory" is where its kernels run; its
 * addresses allow arithmetic on every back end, but only the CPU's may be read by host code. */
#ifndef GPCL_BACKEND_BACKEND_H
#define GPCL_BACKEND_BACKEND_H

#include "backend/kernels.h"
#include "backend/pool.h"
#include "backend/workers.h"

#define GPCL_KERNEL_ID(name, buffers) GPCL_KERNEL_##name,
typedef enum gpcl_kernel { GPCL_KERNELS(GPCL_KERNEL_ID) GPCL_KERNEL_COUNT } gpcl_kernel;

/* How many items there are: `most`, or if that is set the number at `actual`, in engine memory.
 * Counts stay on the device, so that a call need not wait between its kernels. */
typedef struct gpcl_extent {
  uint32_t most;
  const uint32_t *actual;
} gpcl_extent;

static inline gpcl_extent gpcl_exactly(uint32_t count) {
  return (gpcl_extent){count, NULL};
}

/* Evenly spaced points in engine memory. */
typedef struct gpcl_points {
  const uint8_t *data;
  uint8_t *markers; /* NULL while no step has dropped any */
  gpcl_layout layout;
  uint32_t count;
} gpcl_points;

/* A sort may leave its result in the spare arrays, and then swaps the pointers. */
typedef struct gpcl_pairs {
  uint32_t *keys;
  uint32_t *values;
  uint32_t *spare_keys;
  uint32_t *spare_values;
  uint32_t count;
  const uint32_t *wanted; /* may be NULL. A GPU may skip the sort if it finds 0 there. */
} gpcl_pairs;

/* Lists, in order, the markers that have a bit of `mask`, or with `invert` those that have none. */
typedef struct gpcl_compaction {
  const uint8_t *markers;
  uint32_t *entries;
  uint32_t *entry_count;
  uint32_t count;
  uint32_t mask;
  uint32_t invert;
} gpcl_compaction;

/* Numbers the occupied cells in order and, if `plan.centroids` is set, merges their points. */
typedef struct gpcl_ranking {
  const gpcl_points *points;
  const gpcl_lattice *lattice;
  gpcl_merge_plan plan;
  const gpcl_value *host_values; /* a copy of `plan.values` */
  uint32_t *bucket_of_point;     /* may be NULL */
  uint32_t *bucket_count;
  gpcl_frame *frame;
  /* Where a back end with `export_results` also writes those two, unless they are NULL. */
  uint32_t *count_mirror;
  gpcl_frame *frame_mirror;
} gpcl_ranking;

/* A result on its way to pinned host memory. */
typedef struct gpcl_export {
  void *to;
  const void *from;
  gpcl_extent extent;
  uint32_t size; /* of an element */
} gpcl_export;

#define GPCL_MOST_EXPORTS 7

/* The blocks of a tuned launch. 0 `rows` means 1. */
typedef struct gpcl_launch_shape {
  uint32_t blocks;
  uint32_t threads;
  uint32_t rows;
  uint32_t shared_bytes; /* dynamic shared memory, up to 48 kB */
} gpcl_launch_shape;

typedef enum gpcl_direction { GPCL_TO_ENGINE, GPCL_TO_HOST, GPCL_WITHIN_ENGINE } gpcl_direction;

/* Whether opening a back end may wake its driver, and wait for it. */
typedef enum gpcl_patience { GPCL_IF_AWAKE, GPCL_WAKE, GPCL_WAKE_AND_WAIT } gpcl_patience;

typedef struct gpcl_engine gpcl_engine;

/* Work is queued in order, and may still be running when a function returns. Members marked
 * "optional" may be NULL. */
typedef struct gpcl_backend_table {
  gpcl_backend id;
  size_t engine_size; /* of the back end's own struct, which starts with a gpcl_engine */

  /* As gpcl_describe_device(). */
  bool (*describe)(int device, gpcl_device_info *info);
  /* Optional. `close` also follows an `open` that failed. */
  gpcl_status (*open)(gpcl_engine *engine, int device, gpcl_patience patience);
  void (*close)(gpcl_engine *engine);
  /* Optional. They bracket every use of the members below, and of `close`. */
  gpcl_status (*enter)(gpcl_engine *engine, void *stream, bool device_memory);
  void (*leave)(gpcl_engine *engine, bool work_pending);

  /* `memory` is GPCL_MEMORY_DEVICE for engine memory, or GPCL_MEMORY_PINNED for the host memory
   * that copies are fastest with. */
  gpcl_status (*allocate)(gpcl_engine *engine, gpcl_memory memory, size_t bytes, void **block);
  void (*release)(gpcl_engine *engine, gpcl_memory memory, void *block);
  /* Has finished with pageable memory when it returns. */
  gpcl_status (*copy)(gpcl_engine *engine, gpcl_direction direction, void *to, const void *from,
                      size_t bytes);
  gpcl_status (*fill)(gpcl_engine *engine, void *data, uint8_t byte, size_t bytes);
  gpcl_status (*wait)(gpcl_engine *engine);

  gpcl_status (*launch)(gpcl_engine *engine, gpcl_kernel kernel, gpcl_extent extent,
                        const void *args);
  /* Waits, and writes to host memory. */
  gpcl_status (*find_bounds)(gpcl_engine *engine, const gpcl_points *points, gpcl_bounds *bounds);
  /* Stable, by the low `bits` bits of the keys. */
  gpcl_status (*sort)(gpcl_engine *engine, gpcl_pairs *pairs, uint32_t bits);
  gpcl_status (*compact)(gpcl_engine *engine, const gpcl_compaction *compaction);

  /* Optional tuned paths. */
  gpcl_status (*launch_tuned)(gpcl_engine *engine, int kernel, gpcl_launch_shape shape,
                              const void *args);
  gpcl_status (*rank_cells)(gpcl_engine *engine, const gpcl_ranking *ranking);
  gpcl_status (*export_results)(gpcl_engine *engine, const gpcl_export *exports, size_t count);
  /* Optional: fails unless the caller's `data` really is memory of that kind. */
  gpcl_status (*check_memory)(gpcl_engine *engine, const char *what, const void *data, size_t bytes,
                              gpcl_memory memory);
} gpcl_backend_table;

enum {
  GPCL_POOL_SCRATCH,
  GPCL_POOL_COPIES,
  GPCL_POOL_STAGING,
  GPCL_POOL_CONSTANTS, /* outlives the call; see gpcl_constants() */
  GPCL_POOL_COUNT
};

struct gpcl_engine {
  const gpcl_backend_table *table;
  gpcl_error *error;
  gpcl_workers *workers;
  bool portable;
  bool lacks_doubles;
  uint32_t multiprocessors; /* of a GPU */
  gpcl_pool pools[GPCL_POOL_COUNT];
  struct {
    void *data;
    void *host_copy;
    size_t bytes;
    size_t room;
  } constants;
};

extern const gpcl_backend_table gpcl_cpu_backend, gpcl_cuda_backend, gpcl_opencl_backend;

#endif
