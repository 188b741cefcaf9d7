// The primitives and the scratch pool, on every back end, against the standard library.
#include "support/context.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numeric>
#include <random>

extern "C" {
#include "context/context.h"
#include "primitives/bounds.h"
#include "primitives/compact.h"
#include "primitives/prefix_sum.h"
#include "primitives/reduce.h"
#include "primitives/rows.h"
#include "primitives/sort.h"
}

namespace core_test {
namespace {

using Words = std::vector<uint32_t>;

// Around a node of the reduction's tree, a round of a group and a span, and then several of each.
constexpr uint32_t kCounts[] = {0, 1, 63, 64, 65, 1023, 1024, 1025, 4097, 300001};

class Primitives : public testing::TestWithParam<gpcl_backend> {
protected:
  void SetUp() override {
    if (gpcl_find_engine(context_.get(), GetParam(), GPCL_WAKE_AND_WAIT, &engine) != GPCL_OK)
      GTEST_SKIP() << context_->error.message;
    ASSERT_EQ(gpcl_engine_enter(engine, nullptr, false), GPCL_OK);
  }
  void TearDown() override {
    if (engine)
      gpcl_engine_leave(engine, false);
  }

  template <typename T>
  T *allocate(size_t count) {
    T *data = nullptr;
    EXPECT_EQ(GPCL_FILLED_SCRATCH(engine, count, 0xA5, &data), GPCL_OK);
    return data;
  }
  template <typename T>
  T *upload(const std::vector<T> &values) {
    T *data = allocate<T>(values.size());
    write(data, values);
    return data;
  }
  template <typename T>
  void write(T *data, const std::vector<T> &values) {
    EXPECT_EQ(gpcl_transfer(engine, GPCL_TO_ENGINE, data, values.data(), values.size() * sizeof(T)),
              GPCL_OK);
  }
  template <typename T>
  std::vector<T> download(const T *data, size_t count) {
    std::vector<T> values(count);
    EXPECT_EQ(gpcl_read_back(engine, values.data(), data, count * sizeof(T)), GPCL_OK);
    return values;
  }
  template <typename T>
  std::vector<T> draw(size_t count, uint64_t mask) {
    std::vector<T> values(count);
    for (T &value : values)
      value = static_cast<T>(random() & mask);
    return values;
  }
  uint64_t allocations() const { return gpcl_get_memory_use(context_.get()).allocations; }
  size_t scratch_bytes() const { return engine->pools[GPCL_POOL_SCRATCH].bytes; }

  gpcl_engine *engine = nullptr;
  std::mt19937_64 random{7};

private:
  Context context_ = make_context(GetParam(), 3);
};
INSTANTIATE_TEST_SUITE_P(, Primitives,
                         testing::Values(GPCL_BACKEND_CPU, GPCL_BACKEND_OPENCL, GPCL_BACKEND_CUDA),
                         [](const auto &backend) { return gpcl_backend_name(backend.param); });

template <typename T>
Words sums_before(const std::vector<T> &addends) {
  Words sums(addends.size() + 1);
  for (size_t i = 0; i < addends.size(); i++)
    sums[i + 1] = sums[i] + addends[i];
  return sums;
}

Words zero_to(uint32_t count) {
  Words items(count);
  std::iota(items.begin(), items.end(), 0);
  return items;
}

TEST_P(Primitives, PrefixSumOfWordsWrapsAndMayWorkInPlace) {
  for (const uint32_t count : kCounts) {
    const Words addends = draw<uint32_t>(count, UINT32_MAX);
    uint32_t *data = allocate<uint32_t>(count + 1);
    write(data, addends);
    ASSERT_EQ(gpcl_prefix_sum(engine, {data, nullptr, 4, count}, data), GPCL_OK);
    EXPECT_TRUE(download(data, count + 1) == sums_before(addends)) << count;
  }
}

TEST_P(Primitives, PrefixSumOfBytesFollowsAnOrder) {
  for (const uint32_t count : kCounts) {
    const auto bytes = draw<uint8_t>(256, UINT8_MAX);
    const Words order = draw<uint32_t>(count, UINT8_MAX);
    Words addends;
    for (const uint32_t at : order)
      addends.push_back(bytes[at]);
    uint32_t *sums = allocate<uint32_t>(count + 1);
    ASSERT_EQ(gpcl_prefix_sum(engine, {upload(bytes), upload(order), 1, count}, sums), GPCL_OK);
    EXPECT_TRUE(download(sums, count + 1) == sums_before(addends)) << count;
  }
}

TEST_P(Primitives, RowsReportATotalPast32Bits) {
  const Words lengths = {7, 1U << 31, 0, 1U << 31, 5};
  uint32_t *begin = allocate<uint32_t>(lengths.size() + 1);
  gpcl_row_totals totals{};
  ASSERT_EQ(gpcl_lay_out_rows(engine, upload(lengths), 5, begin, &totals), GPCL_OK);
  EXPECT_EQ(totals.elements, (uint64_t{1} << 32) + 12);
  EXPECT_EQ(totals.longest, 1U << 31);
  EXPECT_EQ(download(begin, 6), sums_before(lengths));
}

TEST_P(Primitives, ReductionOfIntegersIsExact) {
  for (const uint32_t count : kCounts) {
    const auto rows = draw<uint64_t>(count, UINT64_MAX);
    const gpcl_table table = {
        upload(rows),
        count,
        8,
        3,
        {{0, 8, GPCL_MINIMUM}, {4, 4, GPCL_SUM_OF_INTEGERS}, {0, 4, GPCL_MAXIMUM}}};
    std::array<uint64_t, 3> expected = {UINT64_MAX, 0, 0}, results{};
    for (const uint64_t row : rows)
      expected = {std::min(expected[0], row), expected[1] + (row >> 32),
                  std::max(expected[2], row & UINT32_MAX)};
    ASSERT_EQ(gpcl_reduce_to_host(engine, &table, results.data()), GPCL_OK);
    EXPECT_EQ(results, expected) << count;
  }
}

// The order that reduce.h promises.
double sum_in_tree(std::vector<double> terms) {
  do {
    std::vector<double> sums(std::max<size_t>((terms.size() + 63) / 64, 1));
    for (size_t i = 0; i < terms.size(); i++)
      sums[i / 64] += terms[i];
    terms = sums;
  } while (terms.size() > 1);
  return terms[0];
}

TEST_P(Primitives, ReductionOfDoublesHasTheBitsOfItsFixedTree) {
  if (engine->lacks_doubles)
    GTEST_SKIP() << "the device has no doubles";
  for (const uint32_t count : kCounts) {
    const uint32_t columns = count < 5000 ? GPCL_MOST_COLUMNS : 2;
    std::vector<double> terms;
    for (const int64_t bits : draw<int64_t>(size_t{count} * columns, UINT64_MAX))
      terms.push_back(std::ldexp(static_cast<double>(bits), static_cast<int>(bits & 31) - 80));
    gpcl_table table = {upload(terms), count, columns * 8, columns, {}};
    for (uint32_t column = 0; column < columns; column++)
      table.columns[column] = {static_cast<uint16_t>(8 * column), 8, GPCL_SUM_OF_DOUBLES};
    uint64_t results[GPCL_MOST_COLUMNS];
    ASSERT_EQ(gpcl_reduce_to_host(engine, &table, results), GPCL_OK);
    for (uint32_t column = 0; column < columns; column++) {
      std::vector<double> of_column;
      for (size_t row = 0; row < count; row++)
        of_column.push_back(terms[row * columns + column]);
      EXPECT_EQ(results[column], gpcl_double_bits(sum_in_tree(of_column))) << count;
    }
  }
}

TEST_P(Primitives, ReductionGivesOneNan) {
  if (engine->lacks_doubles)
    GTEST_SKIP() << "the device has no doubles";
  const std::vector<double> terms = {INFINITY, -INFINITY};
  const gpcl_table table = {upload(terms), 2, 8, 1, {{0, 8, GPCL_SUM_OF_DOUBLES}}};
  uint64_t result = 0;
  ASSERT_EQ(gpcl_reduce_to_host(engine, &table, &result), GPCL_OK);
  EXPECT_EQ(result, GPCL_DOUBLE_NAN);
}

TEST_P(Primitives, CompactionListsTheSelectedInOrder) {
  for (const uint32_t count : kCounts)
    for (const uint32_t invert : {0, 1}) {
      const auto markers = draw<uint8_t>(count, 7);
      Words expected;
      for (uint32_t i = 0; i < count; i++)
        if (((markers[i] & 6) == 0) == (invert == 1))
          expected.push_back(i);
      const gpcl_compaction list = {
          upload(markers), allocate<uint32_t>(count), allocate<uint32_t>(1), count, 6, invert};
      ASSERT_EQ(gpcl_compact_markers(engine, &list), GPCL_OK);
      EXPECT_TRUE(download(list.entries, download(list.entry_count, 1)[0]) == expected) << count;
    }
}

// For each item, its fields from the least significant.
using Keys = std::vector<std::array<uint64_t, 3>>;

// A real writer launches a kernel. This one goes through the host.
gpcl_status write_keys(gpcl_engine *engine, const void *source, gpcl_key_word word,
                       const gpcl_pairs *pairs) {
  const size_t bytes = pairs->count * sizeof(uint32_t);
  Words order = zero_to(pairs->count), words;
  if (word.order)
    GPCL_TRY(gpcl_read_back(engine, order.data(), word.order, bytes));
  for (const uint32_t item : order)
    words.push_back(static_cast<uint32_t>((*static_cast<const Keys *>(source))[item][word.field] >>
                                          word.shift));
  GPCL_TRY(gpcl_transfer(engine, GPCL_TO_ENGINE, pairs->keys, words.data(), bytes));
  return gpcl_transfer(engine, GPCL_TO_ENGINE, pairs->values, order.data(), bytes);
}

TEST_P(Primitives, SortIsStableForKeysOfAnyWidth) {
  using Widths = std::array<uint32_t, 3>;
  for (const uint32_t count : {0, 1, 128, 129, 60000})
    for (const Widths &bits :
         {Widths{0, 0, 0}, Widths{5, 0, 0}, Widths{0, 33, 2}, Widths{64, 32, 41}}) {
      Keys keys(count);
      for (auto &key : keys)
        for (size_t field = 0; field < 3; field++) // few bits are set, so that many keys tie
          key[field] = bits[field] ? (random() & 0xC0000001'80000003) >> (64 - bits[field]) : 0;
      Words expected = zero_to(count);
      std::stable_sort(expected.begin(), expected.end(), [&](uint32_t a, uint32_t b) {
        return std::lexicographical_compare(keys[a].rbegin(), keys[a].rend(), keys[b].rbegin(),
                                            keys[b].rend());
      });
      gpcl_pairs pairs;
      const gpcl_wide_key key = {write_keys, &keys, 3, {bits[0], bits[1], bits[2]}};
      ASSERT_EQ(gpcl_make_pairs(engine, count, &pairs), GPCL_OK);
      ASSERT_EQ(gpcl_sort_by_key(engine, &key, nullptr, &pairs), GPCL_OK);
      EXPECT_TRUE(download(pairs.values, count) == expected) << count << " of " << bits[1];
    }
}

TEST_P(Primitives, ALoopThatReleasesItsScratchTakesNoMoreThanOneTurn) {
  const Words kept = draw<uint32_t>(1000, UINT32_MAX);
  const uint32_t *before = upload(kept);
  size_t after_one_turn = 0;
  for (int turn = 0; turn < 20; turn++) {
    const gpcl_pool_mark mark = gpcl_mark_scratch(engine);
    for (const size_t count : {100, 30000, 90000})
      allocate<uint32_t>(count);
    gpcl_release_scratch(engine, mark);
    after_one_turn = turn == 0 ? scratch_bytes() : after_one_turn;
  }
  EXPECT_EQ(scratch_bytes(), after_one_turn);
  EXPECT_EQ(download(before, kept.size()), kept);
}

TEST_P(Primitives, KeepNoMemoryBetweenTheTurnsOfALoop) {
  constexpr uint32_t count = 100;
  gpcl_points points{};
  points.data = reinterpret_cast<const uint8_t *>(upload(Words(size_t{3} * count)));
  points.count = count;
  points.layout = {12, {0, 4, 8}, {4, 4, 4}};
  const gpcl_table table = {points.data, count, 4, 1, {{0, 4, GPCL_MAXIMUM}}};
  const gpcl_compaction list = {
      points.data, allocate<uint32_t>(count), allocate<uint32_t>(1), count, 1, 0};
  uint64_t after_one_turn = 0;
  for (int turn = 0; turn < 400; turn++) {
    gpcl_bounds bounds;
    uint64_t largest = 0;
    ASSERT_EQ(gpcl_find_bounds(engine, &points, &bounds), GPCL_OK);
    ASSERT_EQ(gpcl_reduce_to_host(engine, &table, &largest), GPCL_OK);
    ASSERT_EQ(gpcl_compact_markers(engine, &list), GPCL_OK);
    after_one_turn = turn == 0 ? allocations() : after_one_turn;
  }
  EXPECT_EQ(allocations(), after_one_turn);
}

TEST_P(Primitives, MarksNestToAnyDepth) {
  std::vector<gpcl_pool_mark> marks;
  std::vector<const uint32_t *> pieces;
  for (uint32_t depth = 0; depth < GPCL_DEEPEST_MARK + 2; depth++) {
    pieces.push_back(upload(Words(9000, depth)));
    marks.push_back(gpcl_mark_scratch(engine));
  }
  for (uint32_t depth = GPCL_DEEPEST_MARK + 2; depth-- > 0;) {
    gpcl_release_scratch(engine, marks[depth]);
    allocate<uint32_t>(9000);
    EXPECT_TRUE(download(pieces[depth], 9000) == Words(9000, depth)) << depth;
  }
}

} // namespace
} // namespace core_test
