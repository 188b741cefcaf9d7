#include "decimal.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

__extension__ typedef unsigned __int128 uint128;

enum {
  MOST_DIGITS = 19,    /* that 64 bits always hold */
  LAST_EXACT_TEN = 22, /* 10^22 is the largest power of ten that a double holds */
  LAST_FIVE = 27       /* 5^27 is the largest power of five that 64 bits hold */
};

/* clang-format off */
static const double powers_of_ten[LAST_EXACT_TEN + 1] = {
    1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
/* clang-format on */

static bool is_digit(char letter) {
  return letter >= '0' && letter <= '9';
}

/* ---- From text ---- */

static bool scan_exponent(const char *text, int *exponent) {
  enum { LONGEST = 3 };
  const bool is_negative = *text == '-';
  text += is_negative || *text == '+';
  int length = 0, magnitude = 0;
  for (; length < LONGEST && is_digit(text[length]); length++)
    magnitude = 10 * magnitude + text[length] - '0';
  *exponent += is_negative ? -magnitude : magnitude;
  return length > 0 && !text[length];
}

bool io_scan_decimal(const char *text, io_decimal *number) {
  *number = (io_decimal){.is_negative = *text == '-'};
  text += number->is_negative || *text == '+';
  const char *start = text, *point = NULL;
  int significant = 0;
  for (; is_digit(*text) || (*text == '.' && !point); text++) {
    if (*text == '.') {
      point = text;
      continue;
    }
    number->digits = 10 * number->digits + (uint64_t)(*text - '0');
    significant += significant > 0 || *text != '0';
  }
  if (text - start == (point != NULL) || significant > MOST_DIGITS)
    return false;
  number->exponent = point ? (int)(point + 1 - text) : 0;
  return !*text || ((*text == 'e' || *text == 'E') && scan_exponent(text + 1, &number->exponent));
}

/* Both operands are exact, so the one operation rounds correctly (Clinger, "How to read floating
 * point numbers accurately", 1990). */
bool io_decimal_to_double(const io_decimal *number, double *value) {
  if (number->digits >> DBL_MANT_DIG || abs(number->exponent) > LAST_EXACT_TEN)
    return false;
  const double digits = (double)number->digits, power = powers_of_ten[abs(number->exponent)];
  const double magnitude = number->exponent < 0 ? digits / power : digits * power;
  *value = number->is_negative ? -magnitude : magnitude;
  return true;
}

/* Rounding twice can go wrong only if the double lies exactly halfway between two floats. */
bool io_decimal_to_float(const io_decimal *number, float *value) {
  const uint64_t half = (uint64_t)1 << (DBL_MANT_DIG - FLT_MANT_DIG - 1);
  double wide;
  uint64_t bits;
  if (!io_decimal_to_double(number, &wide))
    return false;
  memcpy(&bits, &wide, sizeof bits);
  *value = (float)wide;
  return (bits & (2 * half - 1)) != half;
}

/* ---- To text ---- */

static uint64_t power_of_five(int exponent) {
  uint64_t power = 1;
  for (uint64_t square = 5; exponent > 0; exponent >>= 1, square *= square)
    power *= exponent & 1 ? square : 1;
  return power;
}

/* The value is significand / 2^shift. Times 10^places, it is significand * 5^places over
 * 2^(shift - places), whose whole part is the digits. In units of that fraction's numerator, the
 * value's neighbours are 5^places away, so the digits give the value back if they are nearer than
 * half of that. As it is odd, there are no ties. */
bool io_round_to_digits(double value, int bits, int precision, io_decimal *number,
                        bool *gives_value_back) {
  enum { LOG10_OF_2_TIMES_4096 = 1233 };
  if (!isfinite(value))
    return false;
  int binary_exponent;
  const double fraction = frexp(fabs(value), &binary_exponent);
  const uint64_t significand = (uint64_t)(fraction * (double)((uint64_t)1 << bits));
  /* This is the first digit's power of ten, or one too low. */
  const int magnitude = ((binary_exponent - 1) * LOG10_OF_2_TIMES_4096) >> 12;
  for (int places = precision - 1 - magnitude;; places--) {
    const int shift = bits - binary_exponent - places;
    if (places < 0 || places > LAST_FIVE || shift < 1)
      return false;
    const uint64_t spacing = power_of_five(places);
    const uint128 scaled = (uint128)significand * spacing, one = (uint128)1 << shift;
    const uint64_t whole = (uint64_t)(scaled >> shift);
    if (whole >= (uint64_t)powers_of_ten[precision])
      continue;
    const uint128 rest = scaled & (one - 1);
    const bool rounds_up = 2 * rest > one || (2 * rest == one && (whole & 1));
    /* Below a power of two, the neighbour is half as far. */
    const int nearness = !rounds_up && fraction == 0.5 ? 4 : 2;
    *gives_value_back = nearness * (rounds_up ? one - rest : rest) < spacing;
    *number = (io_decimal){signbit(value) != 0, whole + rounds_up, -places};
    return true;
  }
}

size_t io_print_integer(bool is_negative, uint64_t magnitude, char *text) {
  char digits[MOST_DIGITS + 2], *first = digits + sizeof digits;
  do
    *--first = (char)('0' + magnitude % 10);
  while (magnitude /= 10);
  if (is_negative)
    *--first = '-';
  const size_t length = digits + sizeof digits - first;
  memcpy(text, first, length);
  text[length] = '\0';
  return length;
}

/* Makes room for `count` characters at `at`, in a text that ends at `end`, and fills it. */
static char *insert(char *at, char *end, int count, char filler) {
  memmove(at + count, at, end - at);
  memset(at, filler, count);
  return end + count;
}

size_t io_print_decimal(io_decimal number, int precision, char *text) {
  enum { LEAST_PLAIN_EXPONENT = -4 };
  for (; number.digits > 0 && number.digits % 10 == 0; number.digits /= 10)
    number.exponent++;
  char *first = text + number.is_negative;
  char *end = text + io_print_integer(number.is_negative, number.digits, text);
  const int length = (int)(end - first);
  const int leading = number.digits > 0 ? number.exponent + length - 1 : 0;
  if (leading < LEAST_PLAIN_EXPONENT || leading >= precision) {
    end = insert(first + 1, end, length > 1, '.');
    *end++ = 'e';
    *end++ = leading < 0 ? '-' : '+';
    end = insert(end, end, abs(leading) < 10, '0');
    end += io_print_integer(false, abs(leading), end);
  } else if (leading < 0) {
    end = insert(first, end, 1 - leading, '0');
    first[1] = '.';
  } else if (leading + 1 < length) {
    end = insert(first + leading + 1, end, 1, '.');
  } else {
    end = insert(end, end, leading + 1 - length, '0');
  }
  *end = '\0';
  return end - text;
}
