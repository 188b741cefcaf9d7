// The "Index" and "Streams" of docs/gpc-format.md, for the plain decoder.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <stdexcept>
#include <vector>

namespace plain {

using Bytes = std::vector<uint8_t>;

inline void require(bool condition, const char *what) {
  if (!condition)
    throw std::runtime_error(what);
}

inline int64_t power(int64_t exponent) {
  return int64_t{1} << exponent;
}

inline int64_t to_signed(uint64_t u) {
  return static_cast<int64_t>(u % 2 == 0 ? u / 2 : ~(u / 2));
}

inline uint32_t crc32c(const Bytes &bytes, size_t begin, size_t end) {
  uint32_t crc = 0xFFFFFFFF;
  for (size_t i = begin; i < end; ++i) {
    crc ^= bytes.at(i);
    for (int bit = 0; bit < 8; ++bit)
      crc = crc / 2 ^ (crc % 2 ? 0x82F63B78 : 0);
  }
  return ~crc;
}

struct BitString {
  const Bytes &bytes;
  size_t at;

  uint64_t bits(uint64_t n) {
    uint64_t value = 0;
    for (uint64_t i = 0; i < n; ++i, ++at)
      value |= uint64_t{bytes.at(at / 8) >> at % 8 & 1u} << i;
    return value;
  }

  int64_t signed_bits(int n) { return static_cast<int64_t>(bits(n) << (64 - n)) >> (64 - n); }

  size_t gap() {
    int n = 0;
    while (bits(1) == 0)
      require(++n < 32, "a gap is too long");
    return power(n) + bits(n) - 1;
  }
};

// The end of a section of the index.
inline void read_sizes(BitString &in, size_t channels, size_t blocks, std::vector<size_t> &sizes) {
  for (size_t channel = 0; channel < channels; ++channel) {
    const size_t least = in.bits(16) + 1, width = in.bits(5);
    for (size_t block = 0; block < blocks; ++block)
      sizes.push_back(least + in.bits(width));
  }
  in.at = (in.at + 7) / 8 * 8;
}

// start(s), for s from 0 to 16.
using Table = std::array<uint32_t, 17>;

inline Table make_table(std::vector<uint32_t> levels) {
  levels.resize(16);
  Table cubes{}, present{}, start{};
  for (int s = 0; s < 16; ++s) {
    cubes[s + 1] = cubes[s] + levels[s] * levels[s] * levels[s];
    present[s + 1] = present[s] + (levels[s] != 0);
  }
  require(cubes[16] > 0, "a table is empty");
  for (int s = 0; s <= 16; ++s)
    start[s] = cubes[s] * (4096 - present[16]) / cubes[16] + present[s];
  return start;
}

class Stream {
public:
  Stream(const Bytes &frame, size_t begin, size_t size, const std::vector<Table> &tables)
      : words_{frame, 8 * begin}, end_(8 * (begin + size)), tables_(tables), recent_(tables.size()),
        x_(words_.bits(size % 2 ? 8 : 16)) {
    refill();
  }

  int symbol(size_t context) {
    const Table &start = tables_.at(context);
    int s = 0;
    while (x_ % 4096 >= start[s + 1])
      ++s;
    x_ = (start[s + 1] - start[s]) * (x_ / 4096) + x_ % 4096 - start[s];
    refill();
    return s;
  }

  int64_t plain(int n) {
    int64_t value = 0;
    for (int done = 0; done < n; done += 12) {
      const int k = std::min(n - done, 12);
      value |= static_cast<int64_t>(x_ % power(k)) << done;
      x_ /= power(k);
      refill();
    }
    return value;
  }

  uint64_t number(size_t c) {
    int n = recent_[c] = symbol(c + recent_[c]);
    for (int i = 1; i <= 4; ++i)
      if (n == 15 * i)
        n += symbol(c + 15 + i);
    if (n < 2)
      return n;
    n = std::min(n, 64);
    const int top = n <= 13 ? std::min(n - 1, 4) : 0;
    const uint64_t v = power(top) + (top > 0 ? symbol(c + 18 + n) % power(top) : 0);
    return (v << (n - 1 - top)) + plain(n - 1 - top);
  }

  void finish() const { require(x_ == 0 && words_.at == end_, "a stream is not spent"); }

private:
  void refill() {
    if (x_ < 65536 && words_.at < end_)
      x_ = x_ * 65536 + words_.bits(16);
  }

  BitString words_;
  size_t end_;
  const std::vector<Table> &tables_;
  std::vector<int> recent_;
  uint64_t x_;
};

} // namespace plain
