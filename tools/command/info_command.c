#include "codec_totals.h"
#include "console.h"
#include "context_options.h"
#include "devices.h"
#include "extents.h"
#include "frame_file.h"
#include "io/comments.h"
#include "io/pose.h"
#include "io/positions.h"
#include "io/view.h"
#include "reading.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_value(const char *before, const void *value, gpcl_type type) {
  char text[IO_VALUE_TEXT_SIZE];
  io_format_value(value, type, text);
  printf("%s%s", before, text);
}

static void print_name_and_type(const gpcl_field *field) {
  print_escaped(stdout, "  field      %-19s %s", field->name, io_describe_type(field->type)->name);
  if (io_element_count(field) > 1)
    printf("[%zu]", io_element_count(field));
}

static void print_field(const gpcl_field *field, const extent *range) {
  print_name_and_type(field);
  if (range->has_values) {
    print_value(", ", range->least, field->type);
    print_value(" to ", range->greatest, field->type);
  }
  putchar('\n');
}

/* Corners are printed in the form that `gpcl crop` takes. */
static void print_bounds(const gpcl_cloud *cloud, const cloud_extents *extents) {
  const gpcl_field *axes[3];
  if (!io_find_axes(cloud, axes)) {
    puts("  bounds     none: it lacks x, y or z");
    return;
  }
  printf("  finite     %zu\n", extents->finite);
  if (extents->finite == 0)
    return;
  for (int i = 0; i < 6; i++) {
    const int axis = i % 3;
    unsigned char bound[sizeof(double)];
    io_store_double((i < 3 ? extents->bounds.min : extents->bounds.max)[axis], axes[axis]->type,
                    bound);
    print_value(axis ? "," : i ? " to " : "  bounds     ", bound, axes[axis]->type);
  }
  putchar('\n');
}

/* Of a LAS file's records, only the names. */
static void print_comments(const char *comments) {
  for (io_comment each; io_next_comment(&comments, &each);) {
    if (io_take_prefix(&each, IO_LAS_COMMENT "data"))
      continue;
    const char *label = io_take_prefix(&each, IO_LAS_COMMENT) ? "las" : "comment";
    print_escaped(stdout, "  %-10s %.*s", label, each.length, each.text);
    putchar('\n');
  }
}

static void print_viewpoint(const double stored[IO_VIEWPOINT_SIZE]) {
  double viewpoint[IO_VIEWPOINT_SIZE];
  memcpy(viewpoint, stored, sizeof viewpoint);
  io_complete_viewpoint(viewpoint);
  for (int i = 0; i < IO_VIEWPOINT_SIZE; i++)
    print_value(i ? " " : "  viewpoint  ", &viewpoint[i], GPCL_FLOAT64);
  putchar('\n');
}

static void print_cloud(const char *path, const gpcl_cloud_file *file,
                        const cloud_extents *extents) {
  const gpcl_cloud *cloud = &file->cloud;
  print_escaped(stdout, "%s", path);
  printf("\n  format     %s, %s\n", gpcl_cloud_format(path), gpcl_encoding_name(file->encoding));
  printf("  points     %zu", cloud->count);
  if (file->height > 1)
    printf(", organised as %zu x %zu", cloud->count / file->height, file->height);
  putchar('\n');
  print_bounds(cloud, extents);
  print_viewpoint(file->viewpoint);
  for (size_t i = 0; i < cloud->field_count; i++)
    print_field(&cloud->fields[i], &extents->fields[i]);
  print_comments(file->comments);
}

static bool print_file(const char *path, const gpcl_read_options *options) {
  gpcl_io_report report;
  gpcl_cloud_reader *reader = gpcl_open_reader(path, options, &report);
  cloud_extents extents = {0};
  const bool done = show_report(reader != NULL, &report) && measure_cloud(path, reader, &extents);
  if (done)
    print_cloud(path, gpcl_reader_header(reader), &extents);
  free(extents.fields);
  gpcl_close_reader(reader);
  return done;
}

static void print_frame_bounds(const gpcl_frame_header *header) {
  const gpcl_cloud type = {.fields = header->fields, .field_count = header->field_count};
  for (int i = 0; i < 6; i++) {
    const int axis = i % 3;
    const char *before = axis ? "," : i ? " to " : "  bounds     ";
    const double bound = (i < 3 ? header->min : header->max)[axis];
    const gpcl_field *field = io_find_field(&type, (const char[]){(char)('x' + axis), '\0'});
    if (field && field->type == GPCL_FLOAT32)
      print_value(before, &(float){(float)bound}, GPCL_FLOAT32);
    else
      print_value(before, &bound, GPCL_FLOAT64);
  }
  putchar('\n');
}

static void print_frame(const gpcl_frame_header *header) {
  printf("  format     gpc, version %u\n", header->version);
  printf("  points     %zu%s\n", header->points, header->merged ? ", duplicates merged" : "");
  printf("  step       %g, error bound %g\n", header->step, header->step / 2);
  if (header->leaf != 0)
    printf("  leaf       %g\n", header->leaf);
  printf("  bytes      %zu%s", header->bytes, header->points > 0 ? ": " : "\n");
  if (header->points > 0) {
    const codec_totals totals = totals_of_frame(header);
    print_frame_sizes(stdout, &totals);
    putchar('\n');
    print_frame_bounds(header);
  }
  print_viewpoint(header->viewpoint);
  for (size_t i = 0; i < header->field_count; i++) {
    print_name_and_type(&header->fields[i]);
    if (header->field_steps[i] != 0)
      printf(", step %g", header->field_steps[i]);
    else
      printf(", exact");
    if (header->field_bytes[i] > 0)
      printf(", %zu bytes", header->field_bytes[i]);
    putchar('\n');
  }
}

static bool print_frames(const char *path, frame_file *file) {
  for (;;) {
    print_escaped(stdout, "%s", path);
    if (file->number > 1 || has_next_frame(file))
      printf(", frame %zu", file->number);
    putchar('\n');
    print_frame(&file->header);
    if (!has_next_frame(file))
      return true;
    IO_TRY(move_to_next_frame(file));
  }
}

static bool print_frame_file(const char *path) {
  gpcl_context *context =
      open_context((gpcl_context_options){.backend = GPCL_BACKEND_CPU}, STAY_COLD);
  if (!context)
    return false;
  gpcl_io_report report;
  frame_file file;
  const bool done = open_frame_file(&file, context, path, &report) && print_frames(path, &file);
  close_frame_file(&file);
  gpcl_context_destroy(context);
  return show_report_on(path, done, &report);
}

static exit_code run_info(const command *self, char **arguments) {
  exit_code code;
  gpcl_read_options reading = {0};
  const option_group groups[] = {{read_options, &reading, NULL}, {0}};
  if (!parse_options(self, groups, arguments, &code))
    return code;
  if (!arguments[0]) {
    printf("gpcl %s\n", gpcl_version());
    print_devices();
  }
  for (; *arguments; arguments++)
    if (!(names_frame_file(*arguments) ? print_frame_file(*arguments)
                                       : print_file(*arguments, &reading)))
      code = EXIT_FAILED;
  return code;
}

const command info_command = {.name = "info",
                              .summary =
                                  "Lists the back ends and devices, or a file's fields and bounds",
                              .usage = "[FILE...] [OPTIONS]",
                              .details = "A device that cannot be used is listed with the reason.\n"
                                         "Of a .gpc file, only the headers are read.\n",
                              .most_operands = INT_MAX,
                              .run = run_info};
