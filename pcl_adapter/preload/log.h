/* The preload library's own log: libgpcl is not loaded until gpcl takes a call. */
#ifndef GPCL_PRELOAD_LOG_H
#define GPCL_PRELOAD_LOG_H

typedef enum log_level { LOG_ALWAYS, LOG_WARN, LOG_INFO } log_level;

void log_line(log_level level, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
