/* Buffers: clouds and other arrays that you own, and that stay on the GPU between calls.
 *
 * Wherever a struct has `data` and `memory`, set them to a buffer and GPCL_MEMORY_BUFFER:
 *
 *   gpcl_buffer *thinned = gpcl_buffer_create(context);
 *   gpcl_array points = {.data = thinned, .memory = GPCL_MEMORY_BUFFER};
 *   gpcl_voxel_grid(context, &scan, &voxel, &(gpcl_outputs){.points = &points});
 *   gpcl_cloud cloud = gpcl_result_cloud(&scan, &points);
 *   gpcl_index_build(context, &cloud, &index);
 *
 * Unlike device memory, a buffer works with every back end and on machines with no GPU. Its
 * contents live where the call that wrote them ran, and are copied, once, to any other back end
 * that reads them. Under `auto`, a call runs on the GPU that already holds one of its inputs. If
 * that GPU is lost, so are contents that exist only there, and a call that reads them fails.
 *
 * As an output, a buffer grows as needed; a `capacity` other than 0 is a limit. Its contents are
 * replaced only if the call succeeds, and it may be an input of the same call. For that, a buffer
 * that has been written twice keeps memory for two results, and gpcl_trim() frees the spare one. An
 * array that lives beside `data`, such as a cloud's `indices`, is then a buffer too. gpcl_copy()
 * fills a buffer or reads one. A compressed frame cannot be in one. */
#ifndef GPCL_C_BUFFER_H
#define GPCL_C_BUFFER_H

#include <gpcl/c/cloud.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Belongs to one context: use, create and destroy it only when you could use that context.
 * gpcl_trim() keeps its contents. Destroying the context empties it. */
typedef struct gpcl_buffer gpcl_buffer;

/* Makes an empty buffer, and touches no GPU. NULL if `context` is, or when out of memory. */
GPCL_API gpcl_buffer *gpcl_buffer_create(gpcl_context *context);

/* Accepts NULL. */
GPCL_API void gpcl_buffer_destroy(gpcl_buffer *buffer);

/* The bytes of its contents; 0 for NULL. */
GPCL_API size_t gpcl_buffer_size(const gpcl_buffer *buffer);

/* The bytes of memory that it holds, over all back ends; 0 for NULL. They are not part of the
 * context's gpcl_memory_use, nor of its `scratch_cap`. */
GPCL_API size_t gpcl_buffer_memory_use(const gpcl_buffer *buffer);

/* The GPU back end that holds its contents, or else GPCL_BACKEND_CPU. */
GPCL_API gpcl_backend gpcl_buffer_backend(const gpcl_buffer *buffer);

/* Describes the `points` that a filter gave for `input`, in whichever memory, as a cloud. It
 * shares the input's table of fields. */
static inline gpcl_cloud gpcl_result_cloud(const gpcl_cloud *input, const gpcl_array *points) {
  gpcl_cloud cloud = *input;
  cloud.data = points->data;
  cloud.count = points->count;
  cloud.memory = points->memory;
  cloud.width = cloud.row_stride = cloud.index_count = 0;
  cloud.indices = NULL;
  return cloud;
}

#ifdef __cplusplus
}
#endif

#endif
