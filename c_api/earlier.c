/* The symbols of earlier releases, whose structs have grown since; see gpcl/c/base.h. */
#include <gpcl/c/codec.h>

#include <string.h>

/* Each struct as release 0.1 had it. abi_test holds these to that release's layout. */

typedef struct gpcl_encode_options_v1 {
  double step;
  double leaf;
  gpcl_policy policy;
  bool merge;
  const gpcl_field_choice *fields;
  size_t field_count;
  bool only_listed;
  double viewpoint[7];
} gpcl_encode_options_v1;

typedef struct gpcl_frame_header_v1 {
  unsigned version;
  size_t bytes;
  size_t geometry_bytes;
  size_t points;
  double step;
  double leaf;
  bool merged;
  double min[3];
  double max[3];
  double viewpoint[7];
  size_t stride;
  size_t field_count;
  gpcl_field fields[GPCL_MAX_FRAME_FIELDS];
  double field_steps[GPCL_MAX_FRAME_FIELDS];
  size_t field_bytes[GPCL_MAX_FRAME_FIELDS];
} gpcl_frame_header_v1;

static void *widen(void *zeroed, const void *earlier, size_t size) {
  return earlier ? memcpy(zeroed, earlier, size) : NULL;
}

/* A copy of `*earlier` as today's struct, with the new members zero. NULL stays NULL. */
#define WIDEN(type, earlier) ((type *)widen(&(type){0}, earlier, sizeof *(earlier)))

#undef gpcl_encode_bound
GPCL_API size_t gpcl_encode_bound(const gpcl_cloud *cloud, const gpcl_encode_options_v1 *options) {
  return gpcl_encode_bound_v2(cloud, WIDEN(gpcl_encode_options, options));
}

#undef gpcl_encode
GPCL_API gpcl_status gpcl_encode(gpcl_context *context, const gpcl_cloud *cloud,
                                 const gpcl_encode_options_v1 *options, gpcl_array *frame,
                                 gpcl_encode_report *report) {
  return gpcl_encode_v2(context, cloud, WIDEN(gpcl_encode_options, options), frame, report);
}

#undef gpcl_read_frame_header
GPCL_API gpcl_status gpcl_read_frame_header(gpcl_context *context, const void *frame, size_t size,
                                            gpcl_frame_header_v1 *header) {
  gpcl_frame_header whole;
  const gpcl_status status =
      gpcl_read_frame_header_v2(context, frame, size, header ? &whole : NULL);
  if (header && status == GPCL_OK)
    memcpy(header, &whole, sizeof *header);
  return status;
}
