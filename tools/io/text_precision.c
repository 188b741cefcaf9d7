#include "text_precision.h"

#include "decimal.h"
#include "positions.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

static bool is_within_last_digit(double error, const char *text, double value) {
  /* A float's own text may be a tie, which the arithmetic here can tip either way. */
  const double half = 0.5 + 1e-6;
  io_decimal written;
  return io_scan_decimal(text, &written) && error <= half * fabs(value) / (double)written.digits;
}

bool io_float_keeps_digits(const char *text, double value) {
  const double error = fabs(io_round_to_float(value) - value);
  return error == 0 || !isfinite(value) ||
         (!io_float_loses_millimetre(value) && is_within_last_digit(error, text, value));
}

bool io_float_drops_millimetre(const char *text, float rounded) {
  const double millimetre = 1e-3;
  double value;
  return io_float_loses_millimetre(rounded) && io_parse_value(text, GPCL_FLOAT64, &value) &&
         fabs(rounded - value) >= millimetre &&
         !is_within_last_digit(fabs(rounded - value), text, value);
}

size_t io_format_without_type(const void *value, gpcl_type type, bool *shows_double,
                              char text[IO_VALUE_TEXT_SIZE]) {
  const double real = io_value_as_double(value, type);
  if (type == GPCL_FLOAT32 && io_float_loses_millimetre(real))
    return io_format_value(&real, GPCL_FLOAT64, text);
  const size_t length = io_format_value(value, type, text);
  if (type != GPCL_FLOAT64 || *shows_double || io_round_to_float(real) == real || isnan(real))
    return length;
  *shows_double = true;
  return io_float_keeps_digits(text, real)
             ? (size_t)snprintf(text, IO_VALUE_TEXT_SIZE, "%#.*g", DBL_DIG, real)
             : length;
}
