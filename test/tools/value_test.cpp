#include "io/value.h"

#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <random>

namespace {

std::string reformat(const char *text, gpcl_type type) {
  uint64_t value = 0;
  char again[IO_VALUE_TEXT_SIZE];
  if (!io_parse_value(text, type, &value))
    return "refused";
  return {again, io_format_value(&value, type, again)};
}

TEST(Value, TextGivesBackTheBitsOfEveryType) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 100000; trial++) {
    const auto type = static_cast<gpcl_type>(GPCL_INT8 + trial % GPCL_UINT64);
    const uint64_t value = random();
    if (std::isnan(io_value_as_double(&value, type)))
      continue;
    uint64_t again = 0;
    char text[IO_VALUE_TEXT_SIZE];
    io_format_value(&value, type, text);
    ASSERT_TRUE(io_parse_value(text, type, &again)) << text;
    ASSERT_EQ(std::memcmp(&value, &again, io_type_size(type)), 0) << text;
  }
}

template <typename Real>
std::string shortest_by_printf(Real value, Real (*parse)(const char *, char **)) {
  char text[IO_VALUE_TEXT_SIZE];
  for (int digits = std::numeric_limits<Real>::max_digits10 - 2;; digits++) {
    std::snprintf(text, sizeof text, "%.*g", digits, double{value});
    if (parse(text, nullptr) == value)
      return text;
  }
}

TEST(Value, TextIsThatOfTheCLibrary) {
  std::mt19937_64 random(2);
  for (int trial = 0; trial < 30000; trial++) {
    const auto digits = static_cast<double>(random() >> random() % 64);
    const int exponent = static_cast<int>(random() % 80) - 60;
    const double wide =
        trial % 2 ? std::ldexp(digits, exponent) : -digits * std::pow(10, exponent / 3);
    const auto narrow = static_cast<float>(wide);
    char text[IO_VALUE_TEXT_SIZE];
    io_format_value(&narrow, GPCL_FLOAT32, text);
    ASSERT_EQ(text, shortest_by_printf(narrow, std::strtof));
    io_format_value(&wide, GPCL_FLOAT64, text);
    ASSERT_EQ(text, shortest_by_printf(wide, std::strtod));
    float parsed = 0;
    ASSERT_TRUE(io_parse_value(text, GPCL_FLOAT32, &parsed));
    ASSERT_EQ(parsed, std::strtof(text, nullptr)) << text;
  }
}

TEST(Value, ShortFloatsStayShort) {
  for (const char *text : {"0.1", "-0", "nan", "inf", "-inf", "123.456", "1e+30"}) {
    EXPECT_EQ(reformat(text, GPCL_FLOAT32), text);
    EXPECT_EQ(reformat(text, GPCL_FLOAT64), text);
  }
}

TEST(Value, AFloatIsRoundedOnceFromItsText) {
  // Just above halfway between two floats; the nearest double is halfway exactly.
  EXPECT_EQ(reformat("1.00000005960464477539062500001", GPCL_FLOAT32), "1.0000001");
}

TEST(Value, IntegersReachTheirLimitsAndNoFurther) {
  const struct {
    gpcl_type type;
    const char *inside, *outside;
  } limits[] = {{GPCL_INT8, "-128", "-129"},
                {GPCL_INT8, "127", "128"},
                {GPCL_UINT8, "255", "256"},
                {GPCL_UINT32, "0", "-1"},
                {GPCL_INT64, "-9223372036854775808", "-9223372036854775809"},
                {GPCL_UINT64, "18446744073709551615", "18446744073709551616"}};
  for (const auto &limit : limits) {
    EXPECT_EQ(reformat(limit.inside, limit.type), limit.inside);
    EXPECT_EQ(reformat(limit.outside, limit.type), "refused");
  }
}

TEST(Value, AnIntegerMayBeSpelledAsAWholeFloat) {
  EXPECT_EQ(reformat("2.55e+02", GPCL_UINT8), "255");
  EXPECT_EQ(reformat("-7.0", GPCL_INT16), "-7");
  EXPECT_EQ(reformat("nan", GPCL_UINT32), "0");
  EXPECT_EQ(reformat("2.5", GPCL_UINT8), "refused");
}

TEST(Value, RefusesWhatIsNotWhollyANumber) {
  for (const char *text : {"", "-", "--1", "1,5", "1.5m", "abc", "1e39"}) {
    EXPECT_EQ(reformat(text, GPCL_FLOAT32), "refused") << text;
    EXPECT_EQ(reformat(text, GPCL_INT32), "refused") << text;
  }
}

} // namespace
