#include "report.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { TEXT_SIZE = sizeof((gpcl_io_report *)NULL)->error, LONGEST_PATH = TEXT_SIZE / 2 };

void io_set_error(gpcl_io_report *report, const char *format, ...) {
  va_list values;
  va_start(values, format);
  vsnprintf(report->error, TEXT_SIZE, format, values);
  va_end(values);
}

void io_warn(gpcl_io_report *report, const char *format, ...) {
  size_t used = strlen(report->warning);
  if (used > 0)
    snprintf(report->warning + used, TEXT_SIZE - used, "; ");
  used = strlen(report->warning);
  va_list values;
  va_start(values, format);
  vsnprintf(report->warning + used, TEXT_SIZE - used, format, values);
  va_end(values);
}

/* Messages quote the file, whose bytes must not reach a terminal as control codes. */
static void make_printable(char *text) {
  for (; *text; text++)
    if (*text < ' ' || *text > '~')
      *text = '?';
}

void io_finish_report(gpcl_io_report *report, const char *path) {
  if (report->error[0])
    report->warning[0] = '\0';
  char *text = report->error[0] ? report->error : report->warning;
  if (!text[0])
    return;
  char cause[TEXT_SIZE];
  memcpy(cause, text, TEXT_SIZE);
  make_printable(cause);
  size_t length = strlen(path);
  const char *tail = length > LONGEST_PATH ? path + length - LONGEST_PATH : path;
  if (snprintf(text, TEXT_SIZE, "%s%s: %s", tail == path ? "" : "...", tail, cause) >= TEXT_SIZE)
    memcpy(text + TEXT_SIZE - sizeof "...", "...", sizeof "...");
}
