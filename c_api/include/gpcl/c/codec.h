/* Compression.
 *
 * A frame is one compressed cloud: the contents of a .gpc file, as set out in
 * docs/gpc-format.md. Frames must be in host or pinned memory; points may be in any.
 *
 *   gpcl_array frame = {0}, points = {0};
 *   gpcl_encode(context, &cloud, &(gpcl_encode_options){.step = 0.01}, &frame, NULL);
 *   gpcl_decode(context, frame.data, frame.count, NULL, &points);
 */
#ifndef GPCL_C_CODEC_H
#define GPCL_C_CODEC_H

#include <gpcl/c/filters.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The most fields in a frame, x, y and z included, and the longest name. */
#define GPCL_MAX_FRAME_FIELDS 128
#define GPCL_MAX_FIELD_NAME 255
/* The range of a quantisation step. */
#define GPCL_MIN_STEP 1e-18
#define GPCL_MAX_STEP 1e18

/* These take structs that have grown since release 0.1; see gpcl/c/base.h. */
#define gpcl_encode_bound gpcl_encode_bound_v2
#define gpcl_encode gpcl_encode_v2
#define gpcl_read_frame_header gpcl_read_frame_header_v2

typedef enum gpcl_effort {
  GPCL_EFFORT_FAST = 0,
  GPCL_EFFORT_BEST /* smaller frames, and slower both ways. With `keep_order`, the same as fast */
} gpcl_effort;

typedef struct gpcl_field_choice {
  const char *name; /* x, y and z may be listed, with a step of 0 */
  /* 0 keeps every bit. Otherwise a value comes back within half of this, plus its
   * type's rounding; NaN and infinity stay. An integer field takes a whole number.
   * A colour (GPCL_MERGE_COLOR, or named rgb or rgba) takes one for each byte. */
  double step;
} gpcl_field_choice;

typedef struct gpcl_encode_options {
  /* Each coordinate comes back within half of this, plus its type's rounding.
   * 0: a tenth of `leaf`; or with `keep_order`, every bit is kept. */
  double step;
  /* If not 0, encodes what gpcl_voxel_grid() gives for this leaf and `policy`. */
  double leaf;
  gpcl_policy policy;
  /* Of points that would come back at one position, keeps only the first. */
  bool merge;
  /* Fields that are not listed are kept exactly, or with `only_listed` left out.
   * The position is always kept, and padding (no name, or "_") never. */
  const gpcl_field_choice *fields;
  size_t field_count;
  bool only_listed;
  /* The sensor's x, y, z, then its quaternion w, x, y, z, as in a PCD file. It is
   * stored, and a lidar scan is smaller if the position is right. */
  double viewpoint[7];
  /* Every point comes back in its place, also one whose position is not finite. It does not go
   * with `leaf` or `merge`. */
  bool keep_order;
  gpcl_effort effort;
  /* With `keep_order`: the rows of an organised cloud, which must divide the number of points.
   * 0 means 1. */
  size_t height;
} gpcl_encode_options;

/* What became of the input. The first three members add up to the number of input points. */
typedef struct gpcl_encode_report {
  size_t points;         /* in the frame */
  size_t non_finite;     /* dropped, since their position is not finite */
  size_t merged;         /* dropped by `leaf` or `merge` */
  double step;           /* as used; the error bound is half of it */
  size_t geometry_bytes; /* the frame's size less what the other fields take */
} gpcl_encode_report;

/* The most bytes that gpcl_encode() can give, whatever the points' values. It reads
 * no point. Real frames are far smaller. 0 if gpcl_encode() would refuse the arguments. */
GPCL_API size_t gpcl_encode_bound(const gpcl_cloud *cloud, const gpcl_encode_options *options);

/* Compresses every finite point, duplicates too, unless `leaf` or `merge` is set.
 * Only `keep_order` keeps their order, and the other points. The elements of `frame` are
 * bytes, the same on every back end; gpcl_encode_bound() bytes are always enough.
 * `report` may be NULL. */
GPCL_API gpcl_status gpcl_encode(gpcl_context *context, const gpcl_cloud *cloud,
                                 const gpcl_encode_options *options, gpcl_array *frame,
                                 gpcl_encode_report *report);

/* How a frame holds its points. */
typedef enum gpcl_frame_layout {
  GPCL_FRAME_TREE = 0,  /* in no order; all that version 1 has */
  GPCL_FRAME_ORDERED,   /* written with `keep_order` */
  GPCL_FRAME_BEST_TREE, /* in no order, written with GPCL_EFFORT_BEST */
  GPCL_FRAME_TOUR       /* the same, but coded like an ordered frame */
} gpcl_frame_layout;

typedef struct gpcl_frame_header {
  unsigned version;
  size_t bytes; /* of the whole frame; in a stream, the next one starts there */
  size_t geometry_bytes;
  size_t points;
  double step;
  double leaf; /* 0 if no voxel grid was applied */
  bool merged;
  double min[3]; /* bounding box of the finite points, as decoded; zero if there are none */
  double max[3];
  double viewpoint[7];
  /* The points as gpcl_decode() gives them by default: packed, with the fields in
   * the encoded cloud's order. The names point into the frame. */
  size_t stride;
  size_t field_count;
  gpcl_field fields[GPCL_MAX_FRAME_FIELDS];
  double field_steps[GPCL_MAX_FRAME_FIELDS]; /* 0 for a field that is exact */
  size_t field_bytes[GPCL_MAX_FRAME_FIELDS]; /* what each takes; 0 for x, y and z */
  gpcl_frame_layout layout;
  size_t width; /* `points`, and a height of 1, unless an organised cloud's order was kept */
  size_t height;
  size_t non_finite; /* of `points`; only an ordered frame holds such points */
} gpcl_frame_header;

/* Reads and checks the header of the frame that starts at `frame`. The rest of the
 * frame need not be there. Touches no GPU, and leaves lent results as they are. */
GPCL_API gpcl_status gpcl_read_frame_header(gpcl_context *context, const void *frame, size_t size,
                                            gpcl_frame_header *header);

/* The caller's point type. Each field is filled from the frame's field of the same
 * name, which must have the same type and count; but x, y and z may be float32 or
 * float64, and a colour may be any 4-byte type and be named rgb or rgba. */
typedef struct gpcl_point_type {
  size_t stride;
  const gpcl_field *fields;
  size_t field_count;
  /* One point in host memory, from which bytes that the frame does not fill are copied.
   * NULL: zeros. */
  const void *blank;
} gpcl_point_type;

/* Decompresses one frame of exactly `size` bytes into points of `type`, or if that is
 * NULL as its header describes. Bytes that are cut short, damaged or of a newer
 * version give GPCL_ERROR_FORMAT. Whatever they hold, time and memory are at most
 * in proportion to `size`; a `capacity` in `points` bounds them further. */
GPCL_API gpcl_status gpcl_decode(gpcl_context *context, const void *frame, size_t size,
                                 const gpcl_point_type *type, gpcl_array *points);

#ifdef __cplusplus
}
#endif

#endif
