#include "call.h"

locale_t io_begin_call(gpcl_io_report *report) {
  *report = (gpcl_io_report){0};
  locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
  if (!plain)
    io_set_error(report, "out of memory");
  return plain ? uselocale(plain) : plain;
}

void io_end_call(locale_t callers, const char *path, gpcl_io_report *report) {
  if (callers)
    freelocale(uselocale(callers));
  io_finish_report(report, path);
}
