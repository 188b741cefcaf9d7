/* Timing of the codec's stages, for the benchmark. Not installed, and no part of the interface. */
#ifndef GPCL_CODEC_STAGES_H
#define GPCL_CODEC_STAGES_H

#include <gpcl/gpcl.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GPCL_MOST_STAGES 12

typedef struct gpcl_stages {
  size_t count;
  const char *names[GPCL_MOST_STAGES];
  double seconds[GPCL_MOST_STAGES];
  double clock; /* when the last stage ended */
} gpcl_stages;

/* As gpcl_encode() and gpcl_decode(), but they wait for the device after each stage. */
GPCL_API gpcl_status gpcl_test_time_encode(gpcl_context *context, const gpcl_cloud *cloud,
                                           const gpcl_encode_options *options, gpcl_array *frame,
                                           gpcl_stages *stages);
GPCL_API gpcl_status gpcl_test_time_decode(gpcl_context *context, const void *frame, size_t size,
                                           gpcl_array *points, gpcl_stages *stages);

struct gpcl_engine;

/* Both do nothing if `stages` is NULL. */
void gpcl_begin_stages(gpcl_stages *stages);
gpcl_status gpcl_end_stage(struct gpcl_engine *engine, gpcl_stages *stages, const char *name);

#ifdef __cplusplus
}
#endif

#endif
