/* GPCL_LOG, read as libgpcl reads it. Plain C that needs no libgpcl, for the preload library too.
 */
#ifndef GPCL_DETAIL_LOG_SETTING_H
#define GPCL_DETAIL_LOG_SETTING_H

#include <stdbool.h>
#include <stdlib.h>
#include <strings.h>

/* Whether a line is wanted: a warning, or else a line about a call that went well. */
static inline bool gpcl_log_wants(bool is_warning) {
  const char *text = getenv("GPCL_LOG");
  if (!text || !*text || strcasecmp(text, "0") == 0 || strcasecmp(text, "off") == 0)
    return false;
  return is_warning || strncasecmp(text, "warn", 4) != 0;
}

#endif
