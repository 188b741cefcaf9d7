/* One element of a field: its size, its text and its value. Elements may be unaligned.
 * Text follows the thread's locale, which cloud_file.c sets to "C". */
#ifndef GPCL_IO_VALUE_H
#define GPCL_IO_VALUE_H

#include <gpcl/gpcl.h>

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
size_t io_type_size(gpcl_type type);

/* False unless all of `text` is a number that the type can hold. */
bool io_parse_value(const char *text, gpcl_type type, void *value);

/* Writes a short text that io_parse_value() turns into the same value; returns its length. */
size_t io_format_value(const void *value, gpcl_type type, char text[IO_VALUE_TEXT_SIZE]);

double io_value_as_double(const void *value, gpcl_type type);

double io_round_to_float(double value);

#ifdef __cplusplus
}
#endif

#endif
