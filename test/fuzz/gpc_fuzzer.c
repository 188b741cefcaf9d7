/* Any bytes either decode or get a format error, alike in the tuned and the portable kernels. What
 * decodes can be encoded again, with the options that lead to its layout; with a step of 0 it then
 * comes back bit for bit. */
#include "entropy/checksum.h"
#include "require.h"

#include <gpcl/gpcl.h>

#include <string.h>

enum { HEADER_SIZE_AT = 8, FRAME_SIZE_AT = 12, SIZES_END = 20, CHECKSUM_BYTES = 4 };

/* Larger frames find nothing new, and slow the search. */
#define MOST_POINT_BYTES ((size_t)1 << 18)

static void put_checksum(uint8_t *bytes, size_t size) {
  const uint32_t checksum = gpcl_checksum(bytes, size, false);
  memcpy(bytes + size, &checksum, sizeof checksum);
}

/* Without this, the checksums would turn away nearly every mutation at the door. */
static void seal(uint8_t *frame, uint64_t size) {
  uint32_t header = 0;
  if (size >= SIZES_END)
    memcpy(&header, frame + HEADER_SIZE_AT, sizeof header);
  if (header < SIZES_END + CHECKSUM_BYTES || header > size - CHECKSUM_BYTES)
    return;
  memcpy(frame + FRAME_SIZE_AT, &size, sizeof size);
  put_checksum(frame, header - CHECKSUM_BYTES);
  put_checksum(frame + header, size - header - CHECKSUM_BYTES);
}

static void encode_again(gpcl_context *context, const gpcl_frame_header *header, const void *data) {
  const gpcl_cloud cloud = {.data = data,
                            .count = header->points,
                            .stride = header->stride,
                            .fields = header->fields,
                            .field_count = header->field_count};
  const bool keep_order = header->layout == GPCL_FRAME_ORDERED;
  const bool is_best = header->layout == GPCL_FRAME_BEST_TREE || header->layout == GPCL_FRAME_TOUR;
  const gpcl_encode_options options = {.step = header->step,
                                       .merge = header->merged && !keep_order,
                                       .keep_order = keep_order,
                                       .effort = is_best ? GPCL_EFFORT_BEST : GPCL_EFFORT_FAST,
                                       .height = header->height};
  const size_t bytes = cloud.count * cloud.stride;
  void *given = malloc(bytes + 1);
  REQUIRE(given);
  if (bytes > 0)
    memcpy(given, data, bytes);
  gpcl_array frame = {0}, points = {0};
  gpcl_encode_report report;
  REQUIRE(gpcl_encode(context, &cloud, &options, &frame, &report) == GPCL_OK);
  REQUIRE(frame.count <= gpcl_encode_bound(&cloud, &options));
  gpcl_frame_header again;
  REQUIRE(gpcl_read_frame_header(context, frame.data, frame.count, &again) == GPCL_OK);
  REQUIRE(gpcl_decode(context, frame.data, frame.count, NULL, &points) == GPCL_OK);
  REQUIRE(points.count == report.points);
  /* A forged field may be named "_", and is then dropped as padding. */
  REQUIRE(header->step > 0 || bytes == 0 || again.stride < header->stride ||
          memcmp(points.data, given, bytes) == 0);
  free(given);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static gpcl_context *context, *portable;
  if (!context) {
    gpcl_context_options options = {.backend = GPCL_BACKEND_CPU, .threads = 1};
    context = gpcl_context_create(&options);
    options.portable = true;
    portable = gpcl_context_create(&options);
  }
  uint8_t *frame = malloc(size ? size : 1);
  REQUIRE(context && portable && frame);
  memcpy(frame, data, size);
  seal(frame, size);

  gpcl_frame_header header;
  gpcl_array points = {0}, same = {0};
  gpcl_status status = gpcl_read_frame_header(context, frame, size, &header);
  if (status == GPCL_OK && header.points * header.stride <= MOST_POINT_BYTES) {
    status = gpcl_decode(context, frame, size, NULL, &points);
    REQUIRE(gpcl_decode(portable, frame, size, NULL, &same) == status);
    if (status == GPCL_OK) {
      REQUIRE(points.count == header.points);
      REQUIRE(points.count == 0 ||
              memcmp(points.data, same.data, points.count * header.stride) == 0);
      encode_again(context, &header, points.data);
    }
  }
  REQUIRE(status == GPCL_OK || (status == GPCL_ERROR_FORMAT && gpcl_last_error(context)[0]));
  free(frame);
  return 0;
}
