/* One element of a field: its size, its text and its value. Elements may be unaligned.
 * Text follows the thread's locale, which call.c sets to "C". */
#ifndef GPCL_IO_VALUE_H
#define GPCL_IO_VALUE_H

#include <gpcl/gpcl.h>

#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { IO_VALUE_TEXT_SIZE = 32 };

typedef struct io_type_info {
  const char *name; /* "uint8", "float32", ... */
  size_t size;
  char kind;            /* PCD's letter: I, U or F */
  const char *ply_name; /* NULL if PLY has no such type */
} io_type_info;

/* NULL for a value that is no gpcl_type. */
const io_type_info *io_describe_type(gpcl_type type);

extern const io_type_info io_types[];

static inline size_t io_type_size(gpcl_type type) {
  return io_types[type].size;
}

/* A memcpy() for a type's size, which compiles to single moves. */
static inline void io_copy_value(void *to, const void *from, size_t size) {
  if (size == 4)
    memcpy(to, from, 4);
  else if (size == 1)
    memcpy(to, from, 1);
  else if (size == 2)
    memcpy(to, from, 2);
  else
    memcpy(to, from, 8);
}

/* False unless all of `text` is a number that the type can hold. */
bool io_parse_value(const char *text, gpcl_type type, void *value);

/* Writes a short text that io_parse_value() turns into the same value; returns its length. */
size_t io_format_value(const void *value, gpcl_type type, char text[IO_VALUE_TEXT_SIZE]);

double io_integer_as_double(const void *value, gpcl_type type);

static inline double io_value_as_double(const void *value, gpcl_type type) {
  if (type == GPCL_FLOAT32) {
    float narrow;
    memcpy(&narrow, value, sizeof narrow);
    return narrow;
  }
  if (type != GPCL_FLOAT64)
    return io_integer_as_double(value, type);
  double wide;
  memcpy(&wide, value, sizeof wide);
  return wide;
}

/* Stores the nearest value that the type has; an integer's for a NaN is 0. Returns whether that is
 * the number itself. */
bool io_store_double(double number, gpcl_type type, void *value);

double io_round_to_float(double value);

#ifdef __cplusplus
}
#endif

#endif
