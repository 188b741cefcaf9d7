// The fields of docs/gpc-format.md, for the plain decoder.
#pragma once

#include "plain_stream.h"

#include <cmath>
#include <cstring>

namespace plain {

constexpr size_t kSizes[] = {0, 1, 1, 2, 2, 4, 4, 4, 8, 8, 8};
constexpr uint64_t kColor = 4;

template <typename To, typename From>
To same_bits(From from) {
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

struct Field {
  uint64_t type, role, count;
  double step;
  size_t size, offset;
};

inline Field read_field(BitString &in, size_t offset) {
  Field field{};
  field.type = in.bits(8);
  field.role = in.bits(8);
  in.bits(8);
  field.count = in.bits(16);
  field.step = same_bits<double>(in.bits(64));
  in.bits(32);
  while (in.bits(8) != 0) {
  }
  require(field.type >= 1 && field.type <= 10, "unknown type");
  field.size = kSizes[field.type];
  field.offset = offset;
  return field;
}

inline uint64_t number_of_tick(uint64_t tick, const Field &field) {
  const auto t = static_cast<int64_t>(tick);
  const uint64_t sign = tick >> 63, size = sign ? 0 - tick : tick;
  const uint64_t bits = size < uint64_t{1} << 52
                            ? same_bits<uint64_t>(static_cast<double>(t) * field.step)
                            : sign << 63 | size << 1 >> 1;
  if (field.size == 8)
    return bits;
  if (std::isnan(same_bits<double>(bits)))
    return sign << 31 | 0x7F800000 | std::max<uint64_t>(bits >> 29 & 0x7FFFFF, 1);
  return same_bits<uint32_t>(static_cast<float>(same_bits<double>(bits)));
}

inline uint64_t element_of(uint64_t v, const Field &field) {
  const int bits = 8 * static_cast<int>(field.size);
  const uint64_t highest = uint64_t{1} << (bits - 1);
  if (field.type == 7 || field.type == 8)
    return field.step > 0 ? number_of_tick(v, field) : v & highest ? v ^ (highest - 1) : v;
  const __int128 range = __int128{1} << bits, least = field.type % 2 ? -range / 2 : 0;
  const __int128 wrapped = (v - least) % range + least;
  return std::clamp(wrapped * static_cast<int64_t>(std::max(field.step, 1.0)), least,
                    least + range - 1);
}

// `number(turn)` reads what is coded for the byte that comes at that turn.
template <typename Number>
uint64_t read_color(Number number, std::array<uint8_t, 4> &values, const Field &field) {
  uint64_t color = 0, green = 0;
  for (int turn = 0; turn < 4; ++turn) {
    const uint64_t change = to_signed(number(turn));
    green = turn == 0 ? change : green;
    values[turn] += change + (turn == 1 || turn == 2 ? green : 0);
    const int byte[] = {1, 0, 2, 3};
    color |= static_cast<uint64_t>(std::min(values[turn] * std::max(field.step, 1.0), 255.0))
             << 8 * byte[turn];
  }
  return color;
}

} // namespace plain
