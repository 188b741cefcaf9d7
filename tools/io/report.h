/* Fills a gpcl_io_report. The path is put in front when the call ends. */
#ifndef GPCL_IO_REPORT_H
#define GPCL_IO_REPORT_H

#include "types.h"

#define IO_PRINTF(text, first) __attribute__((format(printf, text, first)))

#define IO_TRY(step)                                                                               \
  do {                                                                                             \
    if (!(step))                                                                                   \
      return false;                                                                                \
  } while (0)

/* Records the cause and gives false. A macro, so that static analysis sees the false. */
#define IO_FAIL(...) (io_set_error(__VA_ARGS__), false)

void io_set_error(gpcl_io_report *report, const char *format, ...) IO_PRINTF(2, 3);

/* Adds a clause to the warning. */
void io_warn(gpcl_io_report *report, const char *format, ...) IO_PRINTF(2, 3);

/* The same for a reader that leaves out a part of the file. */
#define io_warn_of_part(report, ...) ((report)->is_partial = true, io_warn(report, __VA_ARGS__))

/* Puts `path` in front of the error or, if there is none, the warning. */
void io_finish_report(gpcl_io_report *report, const char *path);

#endif
