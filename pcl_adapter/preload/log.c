#include "log.h"

#include <gpcl/detail/log_setting.h>

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>

static log_level read_level(void) {
  return gpcl_log_wants(false) ? LOG_INFO : gpcl_log_wants(true) ? LOG_WARN : LOG_ALWAYS;
}

void log_line(log_level level, const char *format, ...) {
  static atomic_int wanted = -1;
  if (wanted < 0)
    wanted = (int)read_level();
  if ((int)level > wanted)
    return;
  char line[1024];
  va_list values;
  va_start(values, format);
  vsnprintf(line, sizeof line, format, values);
  va_end(values);
  fprintf(stderr, "gpcl preload: %s\n", line); /* one write, so that threads' lines stay whole */
}
