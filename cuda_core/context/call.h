/* One call on one back end: what an operation works with, and how it hands back its results. */
#ifndef GPCL_CONTEXT_CALL_H
#define GPCL_CONTEXT_CALL_H

#include "backend/engine.h"

/* What a call learns as it runs. It lives in engine memory, and comes back once, at the end. */
typedef struct gpcl_tally {
  uint32_t buckets;
  uint32_t placed; /* points in buckets */
  uint32_t kept;
  uint32_t removed;
  gpcl_frame frame;
} gpcl_tally;

/* Memory of the caller's that a call reads. */
typedef struct gpcl_span {
  const void *data;
  size_t bytes;
  gpcl_memory memory;
  const char *name;
} gpcl_span;

#define GPCL_MOST_INPUTS 4
#define GPCL_MOST_RESULTS (GPCL_MOST_EXPORTS - 1)

typedef struct gpcl_result {
  gpcl_array *array;
  const char *name;
  uint32_t size;      /* of an element */
  gpcl_extent extent; /* `actual` points into the tally */
  void *data;         /* in engine memory */
  /* If set, `data` holds indices into this host cloud, and the result is those points. */
  const struct gpcl_input *picked_from;
  void *on_host;
  void *provided; /* by the array's owner */
  size_t count;
} gpcl_result;

typedef struct gpcl_call {
  gpcl_engine *engine;
  gpcl_engine *host; /* the CPU's, for host scratch */
  gpcl_engine *cuda; /* moves the caller's device memory; NULL if there is none */
  gpcl_error *error;
  const gpcl_span *inputs; /* GPCL_MOST_INPUTS of them */
  uint32_t *device_count;
  bool only_queues; /* see gpcl_request */

  gpcl_tally *tally;
  bool has_all_results; /* and needs no count but the ranking's */
  /* A kernel has been told to write all that is needed of the tally to `tally_mirror`, or else to
   * `device_count`, which spares the launch that would fetch it. */
  bool is_mirrored;
  gpcl_tally *tally_mirror;
  gpcl_result results[GPCL_MOST_RESULTS];
  size_t result_count;
  bool input_overwritten; /* the call can no longer be tried again */
} gpcl_call;

/* Gives the engine memory that a result is to be written to: the caller's own where that is safe,
 * and scratch if `array` is NULL. `pointer` is the address of any object pointer. */
gpcl_status gpcl_add_result(gpcl_call *call, gpcl_array *array, const char *name, uint32_t size,
                            gpcl_extent extent, void *pointer);

/* The failure of an array that has no room for `count` elements. */
static inline gpcl_status gpcl_refuse_room(gpcl_error *error, const gpcl_array *array, size_t count,
                                           const char *name) {
  return GPCL_FAIL(error, GPCL_ERROR_CAPACITY,
                   "%s needs room for %zu elements, but its capacity is %zu", name, count,
                   array->capacity);
}

/* A result of the points of a host cloud at `indices`, which are in engine memory. */
void gpcl_add_picked_points(gpcl_call *call, gpcl_array *array, const struct gpcl_input *input,
                            uint32_t *indices, gpcl_extent extent);

/* For a call that `has_all_results`: has the ranking mirror its counts, if it can. */
gpcl_status gpcl_mirror_tally(gpcl_call *call, gpcl_ranking *ranking);

/* Moves the results to where the caller wants them, and ends the call's work. `output` is what
 * goes to `device_count`. `*tally` becomes a host copy, unless the count stays on the device. */
gpcl_status gpcl_deliver(gpcl_call *call, gpcl_extent output, const gpcl_tally **tally);

/* The caller's array in engine memory; a copy if it lives elsewhere. */
gpcl_status gpcl_bring_to_engine(gpcl_call *call, const void *data, size_t bytes,
                                 gpcl_memory memory, void *pointer);

/* The same in host memory. */
gpcl_status gpcl_bring_to_host(gpcl_call *call, const void *data, size_t bytes, gpcl_memory memory,
                               void *pointer);

/* True if the engine's kernels can use the caller's memory of that kind where it is. */
static inline bool gpcl_engine_reaches(const gpcl_call *call, gpcl_memory memory) {
  return memory == GPCL_MEMORY_DEVICE ? call->engine == call->cuda : call->engine == call->host;
}

#endif
