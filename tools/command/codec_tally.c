#include "codec_tally.h"

#include <limits.h>
#include <math.h>

codec_tally tally_of_frame(const gpcl_frame_header *header) {
  return (codec_tally){.points = header->points,
                       .plain_bytes = header->points * header->stride,
                       .frame_bytes = header->bytes,
                       .geometry_bytes = header->geometry_bytes,
                       .step = header->step};
}

void add_tally(codec_tally *total, const codec_tally *tally) {
  total->points += tally->points;
  total->non_finite += tally->non_finite;
  total->merged += tally->merged;
  total->plain_bytes += tally->plain_bytes;
  total->frame_bytes += tally->frame_bytes;
  total->geometry_bytes += tally->geometry_bytes;
  total->step = fmax(total->step, tally->step);
  total->seconds += tally->seconds;
}

void print_frame_sizes(FILE *stream, const codec_tally *tally) {
  const double bits_for_a_byte = (double)CHAR_BIT / (double)tally->points;
  fprintf(stream, "ratio %.2f, %.2f bits per point (%.2f for geometry)",
          (double)tally->plain_bytes / (double)tally->frame_bytes,
          (double)tally->frame_bytes * bits_for_a_byte,
          (double)tally->geometry_bytes * bits_for_a_byte);
}

void print_tally(const codec_tally *total, const char *verb, const char *backends) {
  fprintf(stderr, "%zu points, %s in %.2f ms%s\n", total->points, verb, total->seconds * 1e3,
          backends);
  if (total->non_finite > 0)
    fprintf(stderr, "  dropped %zu points that are not finite\n", total->non_finite);
  if (total->merged > 0)
    fprintf(stderr, "  merged %zu points into others\n", total->merged);
  if (total->points == 0)
    return;
  fprintf(stderr, "  %zu bytes compressed: ", total->frame_bytes);
  print_frame_sizes(stderr, total);
  fprintf(stderr, "\n  error bound %g on each axis; the order of the points is not kept\n",
          total->step / 2);
}
