#include "common/error.h"

#include <stdarg.h>
#include <stdio.h>

void gpcl_explain(gpcl_error *error, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): va_start is on the line above. */
  (void)vsnprintf(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
}
