#include "support/backends.h"

namespace core_test {
namespace {

using Compact = OnBackend;
GPCL_RUN_ON_EVERY_BACKEND(Compact);

Operation compact_by(const Bytes &markers) {
  return compact([=](const Cloud &) { return markers; });
}

TEST_P(Compact, KeepsThePointOfAnyMarkerThatIsNotZero) {
  const Outcome got = check(compact_by({0, 1, 128, 0, 255, 2}), finite_scan(xyzi16(), 6));
  EXPECT_EQ(got.get<int32_t>("indices"), (Indices{1, 2, 4, 5}));
  EXPECT_EQ(got.get<int32_t>("removed"), (Indices{0, 3}));
}

TEST_P(Compact, KeepsAllOrNone) {
  const Cloud cloud = scan(xyzi16(), 3000);
  EXPECT_TRUE(check(compact_by(Bytes(3000, 1)), cloud).arrays.at("points") == cloud.bytes);
  EXPECT_EQ(check(compact_by(Bytes(3000, 0)), cloud).counts.at("points"), 0U);
}

TEST_P(Compact, MovesRecordsOfAnySizeWithoutFields) {
  Random random(1);
  for (const size_t stride : {size_t{1}, size_t{3}, size_t{8}, size_t{1001}, GPCL_MAX_STRIDE}) {
    Cloud cloud(Layout{"records of " + std::to_string(stride), stride, {}}, 40);
    for (uint8_t &byte : cloud.bytes)
      byte = static_cast<uint8_t>(random.bits());
    check(compact(random_markers), cloud);
  }
}

} // namespace
} // namespace core_test
