#include "codec_totals.h"
#include "console.h"
#include "context_options.h"
#include "devices.h"
#include "frame_file.h"
#include "io/pose.h"
#include "io/view.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* The least and greatest of some values, kept as their own bytes so that they print exactly. */
typedef struct extent {
  const void *least; /* NULL while there are none */
  const void *greatest;
} extent;

static void include(extent *range, const void *value, gpcl_type type) {
  double number = io_value_as_double(value, type);
  if (!isfinite(number))
    return;
  if (!range->least || number < io_value_as_double(range->least, type))
    range->least = value;
  if (!range->greatest || number > io_value_as_double(range->greatest, type))
    range->greatest = value;
}

static void print_value(const char *before, const void *value, gpcl_type type) {
  char text[IO_VALUE_TEXT_SIZE];
  io_format_value(value, type, text);
  printf("%s%s", before, text);
}

static void print_name_and_type(const gpcl_field *field) {
  enum { TYPE_COLUMN = 32 };
  int width = printf("  field      ");
  /* A file's bytes must not reach a terminal as control codes. */
  for (const unsigned char *letter = (const unsigned char *)field->name; *letter; letter++, width++)
    putchar(iscntrl(*letter) ? '?' : *letter);
  printf("%*s %s", width < TYPE_COLUMN ? TYPE_COLUMN - width : 0, "",
         io_describe_type(field->type)->name);
  if (io_element_count(field) > 1)
    printf("[%zu]", io_element_count(field));
}

static void print_field(const gpcl_cloud *cloud, const gpcl_field *field) {
  print_name_and_type(field);
  extent range = {0};
  for (size_t i = 0; i < cloud->count && !io_is_color(field) && !io_is_padding(field); i++)
    for (size_t at = 0; at < io_field_size(field); at += io_type_size(field->type))
      include(&range, io_point(cloud, i) + field->offset + at, field->type);
  if (range.least) {
    print_value(", ", range.least, field->type);
    print_value(" to ", range.greatest, field->type);
  }
  putchar('\n');
}

static bool is_finite(const unsigned char *point, const gpcl_field *const axes[3]) {
  for (int axis = 0; axis < 3; axis++)
    if (!isfinite(io_value_as_double(point + axes[axis]->offset, axes[axis]->type)))
      return false;
  return true;
}

/* Corners are printed in the form that `gpcl crop` takes. */
static void print_bounds(const gpcl_cloud *cloud) {
  const gpcl_field *axes[] = {io_find_field(cloud, "x"), io_find_field(cloud, "y"),
                              io_find_field(cloud, "z")};
  if (!axes[0] || !axes[1] || !axes[2]) {
    puts("  bounds     none: it lacks x, y or z");
    return;
  }
  extent box[3] = {0};
  size_t finite = 0;
  for (size_t i = 0; i < cloud->count; i++) {
    const unsigned char *point = io_point(cloud, i);
    if (!is_finite(point, axes))
      continue;
    finite++;
    for (int axis = 0; axis < 3; axis++)
      include(&box[axis], point + axes[axis]->offset, axes[axis]->type);
  }
  printf("  finite     %zu\n", finite);
  if (finite == 0)
    return;
  for (int axis = 0; axis < 3; axis++)
    print_value(axis ? "," : "  bounds     ", box[axis].least, axes[axis]->type);
  for (int axis = 0; axis < 3; axis++)
    print_value(axis ? "," : " to ", box[axis].greatest, axes[axis]->type);
  putchar('\n');
}

static void print_viewpoint(const double stored[IO_VIEWPOINT_SIZE]) {
  double viewpoint[IO_VIEWPOINT_SIZE];
  memcpy(viewpoint, stored, sizeof viewpoint);
  io_complete_viewpoint(viewpoint);
  for (int i = 0; i < IO_VIEWPOINT_SIZE; i++)
    print_value(i ? " " : "  viewpoint  ", &viewpoint[i], GPCL_FLOAT64);
  putchar('\n');
}

static bool print_file(const char *path) {
  gpcl_io_report report;
  gpcl_cloud_file file;
  if (!show_report(gpcl_read_cloud(path, &file, &report), &report))
    return false;
  const gpcl_cloud *cloud = &file.cloud;
  printf("%s\n  format     %s, %s\n", path, gpcl_cloud_format(path),
         gpcl_encoding_name(file.encoding));
  printf("  points     %zu", cloud->count);
  if (file.height > 1)
    printf(", organised as %zu x %zu", cloud->count / file.height, file.height);
  putchar('\n');
  print_bounds(cloud);
  print_viewpoint(file.viewpoint);
  for (size_t i = 0; i < cloud->field_count; i++)
    print_field(cloud, &cloud->fields[i]);
  gpcl_free_cloud(&file);
  return true;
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
  static const char *const layouts[] = {"", ", order kept", ", best effort", ", best effort"};
  printf("  format     gpc, version %u%s\n", header->version, layouts[header->layout]);
  printf("  points     %zu%s", header->points, header->merged ? ", duplicates merged" : "");
  if (header->height > 1)
    printf(", organised as %zu x %zu", header->width, header->height);
  putchar('\n');
  if (header->layout == GPCL_FRAME_ORDERED)
    printf("  finite     %zu\n", header->points - header->non_finite);
  printf("  step       %g, error bound %g\n", header->step, header->step / 2);
  if (header->leaf != 0)
    printf("  leaf       %g\n", header->leaf);
  printf("  bytes      %zu%s", header->bytes, header->points > 0 ? ": " : "\n");
  if (header->points > 0) {
    const codec_totals totals = totals_of_frame(header);
    print_frame_sizes(stdout, &totals);
    putchar('\n');
  }
  if (header->points > header->non_finite)
    print_frame_bounds(header);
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
    if (file->number == 1 && !has_next_frame(file))
      puts(path);
    else
      printf("%s, frame %zu\n", path, file->number);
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
  if (!parse_options(self, &(option_group){0}, arguments, &code))
    return code;
  if (!arguments[0]) {
    printf("gpcl %s\n", gpcl_version());
    print_devices();
  }
  for (; *arguments; arguments++)
    if (!(names_frame_file(*arguments) ? print_frame_file : print_file)(*arguments))
      code = EXIT_FAILED;
  return code;
}

const command info_command = {.name = "info",
                              .summary =
                                  "Lists the back ends and devices, or a file's fields and bounds",
                              .usage = "[FILE...]",
                              .details = "A device that cannot be used is listed with the reason.\n"
                                         "Of a .gpc file, only the headers are read.\n",
                              .most_operands = INT_MAX,
                              .run = run_info};
