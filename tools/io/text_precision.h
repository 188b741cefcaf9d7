/* Whether float32 keeps the digits of a text. In a file that states no types, a column is float32
 * if it keeps them all. */
#ifndef GPCL_IO_TEXT_PRECISION_H
#define GPCL_IO_TEXT_PRECISION_H

#include "value.h"

/* Whether float32 holds `value` to the last digit of its text. Where that type loses a millimetre,
 * it must hold the value exactly. */
bool io_float_keeps_digits(const char *text, double value);

/* Whether a coordinate has digits that its float32 lacks, and these are worth a millimetre. */
bool io_float_drops_millimetre(const char *text, float rounded);

/* As io_format_value(), but so that the rule above gives the value back. `*shows_double` starts as
 * false for each column, and becomes true once a value has told the reader that it needs doubles.
 */
size_t io_format_without_type(const void *value, gpcl_type type, bool *shows_double,
                              char text[IO_VALUE_TEXT_SIZE]);

#endif
