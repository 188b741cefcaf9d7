#include "io/lzf.h"

#include <gtest/gtest.h>

#include <random>
#include <vector>

namespace {

using Bytes = std::vector<unsigned char>;

Bytes compress(const Bytes &plain) {
  Bytes packed(io_lzf_bound(plain.size()));
  const size_t size = io_lzf_compress(plain.data(), plain.size(), packed.data());
  EXPECT_LE(size, packed.size());
  return {packed.data(), packed.data() + size};
}

bool decompress(const Bytes &packed, Bytes &plain) {
  return io_lzf_decompress(packed.data(), packed.size(), plain.data(), plain.size());
}

TEST(Lzf, ReadsLiteralsAndShortAndLongOverlappingMatches) {
  Bytes plain(16);
  ASSERT_TRUE(decompress({0x01, 'a', 'b', 0x40, 0x01, 0xe0, 0x01, 0x00}, plain));
  EXPECT_EQ(std::string(plain.begin(), plain.end()), "abababbbbbbbbbbb");
}

TEST(Lzf, RoundTripsFromNoiseToLongRuns) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 300; trial++) {
    Bytes plain(trial < 100 ? trial : random() % 30000);
    const unsigned alphabet = 1u << trial % 9;
    for (unsigned char &byte : plain)
      byte = random() % alphabet;
    Bytes again(plain.size());
    ASSERT_TRUE(decompress(compress(plain), again)) << trial;
    ASSERT_EQ(again, plain) << trial;
  }
}

TEST(Lzf, ComesNearItsBestRatioOnZerosAndNeverPassesIt) {
  const Bytes zeros(100000);
  const size_t size = compress(zeros).size();
  EXPECT_GE(size * IO_LZF_BEST_RATIO, zeros.size());
  EXPECT_LT(size * (IO_LZF_BEST_RATIO - 2), zeros.size());
}

TEST(Lzf, RefusesStreamsThatLeaveEitherBuffer) {
  const std::vector<Bytes> streams = {{0x03, 'a'},
                                      {0x04, 'a', 'b', 'c', 'd', 'e'},
                                      {0x00, 'a', 0x20, 0x01},
                                      {0x00, 'a', 0x40, 0x00},
                                      {0x00, 'a', 0x20},
                                      {0x00, 'a', 0xe0, 0x00},
                                      {0x00, 'a'}};
  Bytes plain(4);
  for (const Bytes &stream : streams)
    EXPECT_FALSE(decompress(stream, plain)) << testing::PrintToString(stream);
}

} // namespace
