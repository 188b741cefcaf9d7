#include "value.h"

#include "decimal.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "points are little-endian");

const io_type_info io_types[] = {
    [GPCL_INT8] = {"int8", 1, 'I', "char"},        [GPCL_UINT8] = {"uint8", 1, 'U', "uchar"},
    [GPCL_INT16] = {"int16", 2, 'I', "short"},     [GPCL_UINT16] = {"uint16", 2, 'U', "ushort"},
    [GPCL_INT32] = {"int32", 4, 'I', "int"},       [GPCL_UINT32] = {"uint32", 4, 'U', "uint"},
    [GPCL_FLOAT32] = {"float32", 4, 'F', "float"}, [GPCL_FLOAT64] = {"float64", 8, 'F', "double"},
    [GPCL_INT64] = {"int64", 8, 'I', NULL},        [GPCL_UINT64] = {"uint64", 8, 'U', NULL}};

const io_type_info *io_describe_type(gpcl_type type) {
  return type >= GPCL_INT8 && type <= GPCL_UINT64 ? &io_types[type] : NULL;
}

static uint64_t load_unsigned(const void *value, size_t size) {
  uint64_t bits = 0;
  io_copy_value(&bits, value, size);
  return bits;
}

static uint64_t sign_bit(size_t size) {
  return (uint64_t)1 << ((8 * size - 1) % 64);
}

static int64_t load_signed(const void *value, size_t size) {
  return (int64_t)((load_unsigned(value, size) ^ sign_bit(size)) - sign_bit(size));
}

double io_integer_as_double(const void *value, gpcl_type type) {
  const size_t size = io_types[type].size;
  return io_types[type].kind == 'I' ? (double)load_signed(value, size)
                                    : (double)load_unsigned(value, size);
}

static bool store_integer(double number, const io_type_info *type, void *value) {
  const double half = (double)sign_bit(type->size), whole = isnan(number) ? 0 : round(number);
  const double least = type->kind == 'I' ? -half : 0, past = least + 2 * half;
  uint64_t bits = type->kind == 'I' ? sign_bit(type->size) - 1 : UINT64_MAX;
  if (whole < past)
    bits = whole < 0 ? (uint64_t)(int64_t)fmax(whole, least) : (uint64_t)whole;
  io_copy_value(value, &bits, type->size);
  return whole == number && whole >= least && whole < past;
}

bool io_store_double(double number, gpcl_type type, void *value) {
  if (type == GPCL_FLOAT64) {
    memcpy(value, &number, sizeof number);
    return true;
  }
  if (type != GPCL_FLOAT32)
    return store_integer(number, &io_types[type], value);
  const float narrow = (float)number;
  memcpy(value, &narrow, sizeof narrow);
  return narrow == number || isnan(number);
}

/* The volatile works around GCC 12's vectoriser, which drops the rounding when two adjacent doubles
 * are converted to float and back. */
double io_round_to_float(double value) {
  const volatile float rounded = (float)value;
  return rounded;
}

static bool parse_plain_real(const char *text, gpcl_type type, void *value) {
  io_decimal number;
  union {
    float narrow;
    double wide;
  } real;
  if (!io_scan_decimal(text, &number) ||
      !(type == GPCL_FLOAT32 ? io_decimal_to_float(&number, &real.narrow)
                             : io_decimal_to_double(&number, &real.wide)))
    return false;
  io_copy_value(value, &real, io_types[type].size);
  return true;
}

/* A float32 is rounded once, from the text: going through a double would round twice. */
static bool parse_real(const char *text, gpcl_type type, void *value) {
  if (parse_plain_real(text, type, value))
    return true;
  char *end;
  errno = 0;
  if (type == GPCL_FLOAT32) {
    float narrow = strtof(text, &end);
    memcpy(value, &narrow, sizeof narrow);
  } else {
    double wide = strtod(text, &end);
    memcpy(value, &wide, sizeof wide);
  }
  bool overflowed = errno == ERANGE && isinf(io_value_as_double(value, type));
  return end != text && *end == '\0' && !overflowed;
}

/* Scripts that print a whole table as floats write 255 as "255.0" or "2.55e+02", and a missing
 * return as "nan" in every column, which PCL reads as 0. */
static bool parse_magnitude(const char *text, uint64_t *magnitude) {
  if (*text == '-' || *text == '+')
    return false;
  char *end;
  errno = 0;
  *magnitude = strtoull(text, &end, 10);
  if (end != text && *end == '\0')
    return errno == 0;
  double real;
  if (!parse_real(text, GPCL_FLOAT64, &real) || real >= 0x1p53)
    return false;
  *magnitude = isnan(real) ? 0 : (uint64_t)real;
  return isnan(real) || real == (double)*magnitude;
}

static bool parse_integer(const char *text, const io_type_info *type, void *value) {
  bool negative = *text == '-';
  uint64_t magnitude;
  if (!parse_magnitude(text + (negative || *text == '+'), &magnitude))
    return false;
  uint64_t half = sign_bit(type->size);
  uint64_t most = type->kind == 'I' ? half - !negative : negative ? 0 : half - 1 + half;
  uint64_t bits = negative ? 0 - magnitude : magnitude;
  memcpy(value, &bits, type->size);
  return magnitude <= most;
}

bool io_parse_value(const char *text, gpcl_type type, void *value) {
  return io_types[type].kind == 'F' ? parse_real(text, type, value)
                                    : parse_integer(text, &io_types[type], value);
}

/* Writes the value with that many digits if they give it back, and returns the length; or else 0.
 */
static size_t try_precision(const void *value, gpcl_type type, int precision, char *text) {
  const double real = io_value_as_double(value, type);
  io_decimal number;
  bool gives_value_back;
  if (io_round_to_digits(real, type == GPCL_FLOAT32 ? FLT_MANT_DIG : DBL_MANT_DIG, precision,
                         &number, &gives_value_back))
    return gives_value_back ? io_print_decimal(number, precision, text) : 0;
  const int length = snprintf(text, IO_VALUE_TEXT_SIZE, "%.*g", precision, real);
  unsigned char again[sizeof real];
  return parse_real(text, type, again) && memcmp(again, value, io_types[type].size) == 0 ? length
                                                                                         : 0;
}

/* 9 digits identify any float32 and 17 any float64; up to two fewer often do. */
static size_t format_real(const void *value, gpcl_type type, char *text) {
  if (isnan(io_value_as_double(value, type)))
    return stpcpy(text, "nan") - text;
  const int enough = type == GPCL_FLOAT32 ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG;
  size_t length = 0;
  for (int precision = enough - 2; precision <= enough && length == 0; precision++)
    length = try_precision(value, type, precision, text);
  return length;
}

size_t io_format_value(const void *value, gpcl_type type, char text[IO_VALUE_TEXT_SIZE]) {
  const size_t size = io_types[type].size;
  if (io_types[type].kind == 'F')
    return format_real(value, type, text);
  if (io_types[type].kind == 'U' || load_signed(value, size) >= 0)
    return io_print_integer(false, load_unsigned(value, size), text);
  return io_print_integer(true, 0 - (uint64_t)load_signed(value, size), text);
}
