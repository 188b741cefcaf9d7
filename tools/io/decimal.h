/* Real numbers to and from decimal text, for the common magnitudes, in exact integer arithmetic.
 * The results are those of printf() and strtod(), which take ten times as long. */
#ifndef GPCL_IO_DECIMAL_H
#define GPCL_IO_DECIMAL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct io_decimal {
  bool is_negative;
  uint64_t digits;
  int exponent; /* the power of ten of the last digit */
} io_decimal;

/* False unless all of `text` is a plain number, such as -12.50 or 1e-3, of up to 19 digits. */
bool io_scan_decimal(const char *text, io_decimal *number);

/* The nearest value of that type. False if the quick way cannot be sure of it. */
bool io_decimal_to_double(const io_decimal *number, double *value);
bool io_decimal_to_float(const io_decimal *number, float *value);

/* Rounds `value`, a number with `bits` bits of significand, to `precision` digits, and says
 * whether those give the value back. False if the value is too large or too small for this. */
bool io_round_to_digits(double value, int bits, int precision, io_decimal *number,
                        bool *gives_value_back);

/* As printf()'s %g with that precision. Returns the length. */
size_t io_print_decimal(io_decimal number, int precision, char *text);

/* As printf()'s %d. Returns the length. */
size_t io_print_integer(bool is_negative, uint64_t magnitude, char *text);

#endif
