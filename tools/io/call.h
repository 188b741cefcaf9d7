/* What begins and ends each call of cloud_file.h. */
#ifndef GPCL_IO_CALL_H
#define GPCL_IO_CALL_H

#include "report.h"

#include <locale.h>

/* Clears the report, and gives this thread the "C" locale, so that numbers have a decimal point.
 * Returns the caller's locale, or 0 with an error. */
locale_t io_begin_call(gpcl_io_report *report);

/* Restores the locale, and puts the path into the report. */
void io_end_call(locale_t callers, const char *path, gpcl_io_report *report);

#endif
