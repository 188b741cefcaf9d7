#include "text_precision.h"

#include "decimal.h"
#include "positions.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

bool io_float_keeps_digits(const char *text, double value) {
  const double error = fabs(io_round_to_float(value) - value);
  if (error == 0 || !isfinite(value))
    return true;
  io_decimal written;
  if (io_float_loses_millimetre(value) || !io_scan_decimal(text, &written))
    return false;
  /* A float's own text may be a tie, which the arithmetic here can tip either way. */
  const double half = 0.5 + 1e-6;
  return error <= half * fabs(value) / (double)written.digits;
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
