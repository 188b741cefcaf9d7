#include "log.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

static log_level read_level(void) {
  const char *text = getenv("GPCL_LOG");
  if (!text || !*text || strcasecmp(text, "0") == 0 || strcasecmp(text, "off") == 0)
    return LOG_ALWAYS;
  return strncasecmp(text, "warn", 4) == 0 ? LOG_WARN : LOG_INFO;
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
