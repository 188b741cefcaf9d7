#include "codec_totals.h"

#include <limits.h>
#include <math.h>

codec_totals totals_of_frame(const gpcl_frame_header *header) {
  return (codec_totals){.points = header->points,
                        .plain_bytes = header->points * header->stride,
                        .frame_bytes = header->bytes,
                        .geometry_bytes = header->geometry_bytes,
                        .step = header->step,
                        .keeps_order = header->layout == GPCL_FRAME_ORDERED};
}

void add_totals(codec_totals *sum, const codec_totals *part) {
  sum->keeps_order = part->keeps_order && (sum->keeps_order || sum->frame_bytes == 0);
  sum->points += part->points;
  sum->non_finite += part->non_finite;
  sum->merged += part->merged;
  sum->plain_bytes += part->plain_bytes;
  sum->frame_bytes += part->frame_bytes;
  sum->geometry_bytes += part->geometry_bytes;
  sum->step = fmax(sum->step, part->step);
  sum->seconds += part->seconds;
}

void print_frame_sizes(FILE *stream, const codec_totals *totals) {
  const double bits_for_a_byte = (double)CHAR_BIT / (double)totals->points;
  fprintf(stream, "ratio %.2f, %.2f bits per point (%.2f for geometry)",
          (double)totals->plain_bytes / (double)totals->frame_bytes,
          (double)totals->frame_bytes * bits_for_a_byte,
          (double)totals->geometry_bytes * bits_for_a_byte);
}

void print_totals(const codec_totals *total, const char *verb, const char *backends) {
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
  fprintf(stderr, "\n  error bound %g on each axis; the order of the points is %s\n",
          total->step / 2, total->keeps_order ? "kept" : "not kept");
}
