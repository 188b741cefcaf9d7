/* Standard error: messages, and a progress bar that makes way for them. */
#ifndef GPCL_COMMAND_CONSOLE_H
#define GPCL_COMMAND_CONSOLE_H

#include "io/cloud_file.h"

#include <stdarg.h>
#include <stdio.h>

/* As vfprintf() and fprintf(), but they spell out control characters, which a file's name may hold.
 * So a line's end must be printed apart. */
void vprint_escaped(FILE *stream, const char *format, va_list values);
void print_escaped(FILE *stream, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Prints "gpcl: " and a line, escaped. */
void complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Prints the error or the warning of a call on a file, and passes its outcome on. */
bool show_report(bool done, const gpcl_io_report *report);
/* The same for a report whose texts do not start with the path yet. */
bool show_report_on(const char *path, bool done, gpcl_io_report *report);

/* Draws the bar if standard error is a terminal. `elapsed` is in seconds. */
void show_progress(size_t done, size_t total, double elapsed);
/* The same for any work, of which the part `done`, from 0 to 1, is finished. */
void show_bar(double done, const char *words, double elapsed);
void hide_progress(void);

/* Seconds on a clock that never steps back. */
double now(void);

#endif
