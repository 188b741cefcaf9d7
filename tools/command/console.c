#include "console.h"

#include "escape.h"
#include "io/report.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* Characters in the bar's line; blanking them needs no terminal codes. */
static int shown_width;

void hide_progress(void) {
  if (shown_width > 0)
    fprintf(stderr, "\r%*s\r", shown_width, "");
  shown_width = 0;
}

void show_bar(double done, const char *words, double elapsed) {
  static const char full[] = "##############################";
  enum { BAR_WIDTH = sizeof full - 1 };
  if (!isatty(STDERR_FILENO))
    return;
  hide_progress();
  shown_width = fprintf(stderr, "[%-*.*s] %s", BAR_WIDTH, (int)(done * BAR_WIDTH), full, words);
  if (done > 0)
    shown_width += fprintf(stderr, ", %.0f s left", elapsed / done * (1 - done));
}

void show_progress(size_t done, size_t total, double elapsed) {
  char words[64];
  snprintf(words, sizeof words, "%zu/%zu files", done, total);
  show_bar((double)done / (double)total, words, elapsed);
}

void complain(const char *format, ...) {
  hide_progress();
  fputs("gpcl: ", stderr);
  va_list values;
  va_start(values, format);
  vprint_escaped(stderr, format, values);
  va_end(values);
  fputc('\n', stderr);
}

void vprint_escaped(FILE *stream, const char *format, va_list values) {
  char *text;
  if (vasprintf(&text, format, values) < 0)
    return;
  write_text(stream, text, AS_TERMINAL);
  free(text);
}

void print_escaped(FILE *stream, const char *format, ...) {
  va_list values;
  va_start(values, format);
  vprint_escaped(stream, format, values);
  va_end(values);
}

bool show_report(bool done, const gpcl_io_report *report) {
  if (!done)
    complain("%s", report->error);
  else if (report->warning[0])
    complain("warning: %s", report->warning);
  return done;
}

bool show_report_on(const char *path, bool done, gpcl_io_report *report) {
  io_finish_report(report, path);
  return show_report(done, report);
}

double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}
