#include "picture.h"

#include "io/png.h"
#include "io/view.h"

#include <math.h>
#include <stdlib.h>

enum { WIDTH = 540, HEIGHT = 405, SHADES = 15, MARK_RADIUS = 7 };

/* A view along the axis on which the cloud is thinnest; colour shows the place on that axis. */
typedef struct projection {
  int across, up, depth; /* axes */
  double low[3];
  double high[3];
  double scale; /* pixels for each unit of length */
  int dot_size;
} projection;

/* Finds the extent on one axis from a sample of points, ignoring the outermost, so that one stray
 * return does not shrink the rest to a dot. */
static void find_span(const gpcl_cloud *cloud, int axis, projection *view) {
  enum { SAMPLES = 4096, ONE_IN = 200 };
  double values[SAMPLES] = {0};
  size_t count = 0;
  position_fields xyz = find_position(cloud);
  for (size_t i = 0; i < cloud->count; i += (cloud->count / SAMPLES + 1) | 1) {
    position point = position_at(cloud, &xyz, i);
    if (is_finite_position(point))
      values[count++] = point.at[axis];
  }
  sort_numbers(values, count);
  view->low[axis] = values[count / ONE_IN];
  view->high[axis] = values[count ? count - 1 - count / ONE_IN : 0];
}

static projection fit_projection(const gpcl_cloud *cloud) {
  const double filled = 0.88; /* of the picture; the margin is for the outermost points */
  enum { FEW_POINTS = 20000 };
  projection view = {.depth = 2, .dot_size = cloud->count < FEW_POINTS ? 2 : 1};
  double span[3];
  for (int axis = 2; axis >= 0; axis--) {
    find_span(cloud, axis, &view);
    span[axis] = view.high[axis] - view.low[axis];
    if (span[axis] < span[view.depth])
      view.depth = axis;
  }
  view.across = view.depth == 0 ? 1 : 0;
  view.up = view.depth == 2 ? 1 : 2;
  double units_each = fmax(span[view.across] / WIDTH, span[view.up] / HEIGHT);
  view.scale = isnormal(units_each) ? filled / units_each : 1;
  return view;
}

static double from_centre(const projection *view, position point, int axis) {
  return (point.at[axis] - (view->low[axis] / 2 + view->high[axis] / 2)) * view->scale;
}

static double column_of(const projection *view, position point) {
  return WIDTH / 2.0 + from_centre(view, point, view->across);
}

static double row_of(const projection *view, position point) {
  return HEIGHT / 2.0 - from_centre(view, point, view->up);
}

/* A NaN gives `low`. */
static double clamp(double value, double low, double high) {
  return fmin(fmax(value, low), high);
}

/* The point nearest the viewer wins each pixel. */
static void plot(const gpcl_cloud *cloud, const projection *view, uint8_t *pixels) {
  int dot_size = view->dot_size;
  position_fields xyz = find_position(cloud);
  double low = view->low[view->depth], span = view->high[view->depth] - low;
  for (size_t i = 0; i < cloud->count; i++) {
    position point = position_at(cloud, &xyz, i);
    double x = column_of(view, point), y = row_of(view, point);
    if (!is_finite_position(point) ||
        !(x >= 0 && x <= WIDTH - dot_size && y >= 0 && y <= HEIGHT - dot_size))
      continue;
    uint8_t shade = (uint8_t)clamp(1 + SHADES * (point.at[view->depth] - low) / span, 1, SHADES);
    for (int dot = 0; dot < dot_size * dot_size; dot++) {
      uint8_t *pixel = &pixels[((int)y + dot / dot_size) * WIDTH + (int)x + dot % dot_size];
      *pixel = shade > *pixel ? shade : *pixel;
    }
  }
}

/* Blue to green on near black, which leaves the warm colours to the marks. */
static bool write_image(FILE *stream, const gpcl_cloud *cloud, const projection *view) {
  static const int far[3] = {48, 104, 224}, near[3] = {150, 255, 170};
  uint8_t palette[3 * (SHADES + 1)] = {13, 17, 23};
  for (int i = 0; i < 3 * SHADES; i++)
    palette[3 + i] = (uint8_t)(far[i % 3] + (near[i % 3] - far[i % 3]) * (i / 3) / (SHADES - 1));
  uint8_t *pixels = calloc(WIDTH, HEIGHT);
  if (!pixels)
    return false;
  plot(cloud, view, pixels);
  fprintf(stream, "<image width=\"%d\" height=\"%d\" href=\"", WIDTH, HEIGHT);
  bool done =
      io_write_png_address(stream, &(io_png_image){WIDTH, HEIGHT, pixels, palette, SHADES + 1});
  fputs("\"/>\n", stream);
  free(pixels);
  return done;
}

static void write_scale(FILE *stream, const projection *view) {
  enum { MARGIN = 12 };
  double length = pow(10, floor(log10(WIDTH / 3.0 / view->scale)));
  fprintf(stream, "<path class=\"scale\" d=\"M%d %dh%.1f\"/><text x=\"%d\" y=\"%d\">%g</text>\n",
          MARGIN, HEIGHT - MARGIN, length * view->scale, MARGIN, HEIGHT - MARGIN * 3 / 2, length);
}

/* A mark beyond the picture sits on its edge. */
static void write_marks(FILE *stream, const projection *view, const findings *found) {
  for (size_t i = 0; i < found->mark_count; i++) {
    position point = found->marks[i].where;
    const char *kind = fault_name(found->marks[i].kind);
    fprintf(stream,
            "<circle class=\"%s\" cx=\"%.1f\" cy=\"%.1f\" r=\"%d\" pointer-events=\"all\">"
            "<title>%s: %.9g, %.9g, %.9g</title></circle>\n",
            kind, clamp(column_of(view, point), 0, WIDTH), clamp(row_of(view, point), 0, HEIGHT),
            MARK_RADIUS, kind, point.at[0], point.at[1], point.at[2]);
  }
}

static void write_legend(FILE *stream, const findings *found) {
  size_t total = 0;
  for (fault_kind kind = FAULT_MISSING; kind < FAULT_KINDS; kind++) {
    total += found->faults[kind];
    if (found->faults[kind])
      fprintf(stream, " <b class=\"%s\">&#9675; %zu %s</b>", fault_name(kind), found->faults[kind],
              fault_name(kind));
  }
  if (total > found->mark_count)
    fprintf(stream, " (the first %zu are marked)", found->mark_count);
}

static bool write_figure(FILE *stream, const char *title, const gpcl_cloud *cloud,
                         const projection *view, const findings *found) {
  fprintf(stream, "<figure><svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s\">\n", WIDTH,
          HEIGHT, title);
  bool done = write_image(stream, cloud, view);
  write_scale(stream, view);
  write_marks(stream, view, found);
  fprintf(stream, "</svg><figcaption>%s: %zu points; %c across, %c up, %c from blue to green.",
          title, cloud->count, "xyz"[view->across], "xyz"[view->up], "xyz"[view->depth]);
  write_legend(stream, found);
  fputs("</figcaption></figure>\n", stream);
  return done;
}

char *draw_pictures(const gpcl_cloud *before, const gpcl_cloud *after, bool moves,
                    const findings *found) {
  char *text = NULL;
  size_t size;
  FILE *stream = open_memstream(&text, &size);
  if (!stream)
    return NULL;
  projection first = fit_projection(before), second = moves ? fit_projection(after) : first;
  second.dot_size = first.dot_size; /* larger dots would make fewer points look like more */
  fputs("<div class=\"pictures\">\n", stream);
  bool done = write_figure(stream, "Before", before, &first, &(findings){0}) &&
              write_figure(stream, "After", after, &second, found);
  fputs("</div>\n", stream);
  done &= !ferror(stream);
  if (fclose(stream) == 0 && done)
    return text;
  free(text);
  return NULL;
}
