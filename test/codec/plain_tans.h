// The tables and the "Streams" of docs/gpc-ordered.md, for the plain decoder.
#pragma once

#include "plain_stream.h"

namespace plain {

inline int64_t wrap(uint64_t v, int n) {
  return static_cast<int64_t>(v << (64 - n)) >> (64 - n);
}

struct States {
  std::array<uint16_t, 512> symbol, rank;
};

inline States read_states(BitString &in) {
  std::array<size_t, 131> frequency{};
  if (in.bits(1) == 0) {
    frequency[0] = 512;
  } else {
    for (size_t s = 0, sum = 0; sum != 512; ++s) {
      s += in.gap();
      sum += frequency.at(s) = 1 + in.gap();
    }
  }
  States table{};
  for (size_t s = 0, state = 0; s < frequency.size(); ++s)
    for (size_t i = 0; i < frequency[s]; ++i, state = (state + 323) % 512)
      table.symbol[state] = static_cast<uint16_t>(s);
  for (size_t state = 0; state < 512; ++state)
    table.rank[state] = static_cast<uint16_t>(frequency[table.symbol[state]]++);
  return table;
}

enum Mark { kNoMark, kZero = 128, kRepeat, kLiteral };

struct Item {
  Mark mark;
  uint64_t number;
};

class TansStream {
public:
  TansStream(const Bytes &frame, size_t begin, size_t size, const States *tables)
      : front_{frame, 8 * begin}, end_(8 * (begin + size)), tables_(tables) {
    require(frame.at(begin + size - 1) != 0, "a stream has no end");
    while (back(1) == 0) {
    }
    state_ = back(9);
  }

  uint64_t front(size_t n) {
    require(front_.at + n <= end_, "a stream is too short");
    return front_.bits(n);
  }

  Item item(size_t set) {
    const States &table = tables_[8 * set + contexts.at(set)];
    const int s = table.symbol[state_];
    const size_t rank = table.rank[state_], n = 10 - (64 - __builtin_clzll(rank));
    state_ = (rank << n) - 512 + back(n);
    contexts[set] = 0;
    for (const int least : {1, 3, 5, 7, 11, 16, 128})
      contexts[set] += least <= s;
    if (s >= kZero)
      return {static_cast<Mark>(s), 0};
    const int plain = std::max(s / 2 - 1, 0);
    return {kNoMark, (static_cast<uint64_t>(s - 2 * plain) << plain) + front(plain)};
  }

  void finish() const { require(state_ == 0 && front_.at == end_, "a stream is not spent"); }

  std::array<size_t, 4> contexts = {7, 7, 7, 7};

private:
  uint64_t back(size_t n) {
    require(front_.at + n <= end_, "a stream is too short");
    end_ -= n;
    return BitString{front_.bytes, end_}.bits(n);
  }

  BitString front_;
  size_t end_;
  const States *tables_;
  size_t state_ = 0;
};

} // namespace plain
