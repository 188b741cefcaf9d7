// Fields other than the position, and decoding into the caller's point type.
#include "support.h"

#include <cmath>

namespace codec_test {
namespace {

std::vector<std::string> names_of(const Cloud &cloud) {
  std::vector<std::string> names;
  for (const gpcl_field &each : cloud.layout.fields)
    names.emplace_back(each.name);
  return names;
}

gpcl_status decode_as(gpcl_context *context, const Bytes &frame, Cloud &cloud,
                      const void *blank = nullptr) {
  const Layout &layout = cloud.layout;
  const gpcl_point_type type = {layout.stride, layout.fields.data(), layout.fields.size(), blank};
  gpcl_array points = make_array(cloud.bytes.data(), cloud.count);
  return gpcl_decode(context, frame.data(), frame.size(), &type, &points);
}

TEST_P(Codec, KeepsEachTypeWithinHalfItsStep) {
  Cloud cloud = scan(every_type(), 400);
  // The first points hold the ends of each integer's range, and NaNs of both signs.
  for (const char *name : kTypeFields) {
    const gpcl_field &each = cloud.field_named(name);
    const size_t size = gpcl_type_size(each.type);
    for (size_t i = 0; i < 4; ++i) {
      std::memset(cloud.point(i + 1) + each.offset, i % 2 ? 0xFF : 0, size);
      cloud.point(i + 1)[each.offset + size - 1] ^= i / 2 * 0x80;
    }
  }
  for (const double step : {1.0, 2.0, 7.0, 1000.0, 1e18}) {
    std::vector<gpcl_field_choice> choices;
    for (const char *name : kTypeFields)
      choices.push_back({name, step});
    SCOPED_TRACE(step);
    check_all_kept(cloud, at_step(0.01, choices));
  }
}

TEST_P(Codec, KeepsArraysAndColoursToAStep) {
  check_all_kept(scan(with_value(GPCL_FLOAT32, 33), 200), at_step(0.01, {{"value", 0.125}}));
  const Cloud colored = scan(with_value(GPCL_FLOAT32, 2, GPCL_MERGE_COLOR), 300);
  const Frame coarse = check_all_kept(colored, at_step(0.01, {{"value", 10}}));
  EXPECT_LT(coarse.bytes.size(), check_all_kept(colored, at_step(0.01)).bytes.size());
  EXPECT_EQ(coarse.header().field_steps[3], 10);
}

TEST_P(Codec, KeepsHundredthsExactlyAndCheaply) {
  Cloud cloud = finite_scan(xyzi16(), 3000);
  Random random(1);
  for (size_t i = 0; i < cloud.count; ++i)
    cloud.set(i, "intensity", static_cast<float>(random.below(100)) / 100);
  cloud.set(5, "intensity", kNan);
  const gpcl_frame_header header = check_all_kept(cloud, at_step(0.01)).header();
  EXPECT_LT(header.field_bytes[3], cloud.count * 9 / 8);
  EXPECT_EQ(header.field_steps[3], 0);
  // The encoder's sample misses the last point, so only its check of all points can find this.
  for (const float stray : {0.123456f, -0.0f}) {
    cloud.set(cloud.count - 1, "intensity", stray);
    check_all_kept(cloud, at_step(0.01));
  }
}

TEST_P(Codec, KeepsOnlyTheListedFieldsAndNeverPadding) {
  Layout layout = velodyne22();
  layout.fields.push_back(field("_", 12, GPCL_UINT8, 2));
  layout.fields.push_back(field(nullptr, 12, GPCL_UINT8));
  Cloud cloud = finite_scan(velodyne22(), 50);
  const std::vector<std::string> all = names_of(cloud);
  cloud.layout = layout;
  gpcl_encode_options options = at_step(0.01, {{"ring", 0}, {"X", 0}});
  EXPECT_EQ(names_of(round_trip(cloud, options)), all);
  options.only_listed = true;
  EXPECT_EQ(names_of(round_trip(cloud, options)),
            (std::vector<std::string>{"x", "y", "z", "ring"}));
}

TEST_P(Codec, FillsTheCallersTypeByNameAndTheRestFromItsBlank) {
  const Cloud cloud = with_ids(finite_scan(normal48(), 300));
  const Bytes frame = encode(context(), cloud.view(), at_step(0.01)).bytes;
  const Layout layout = {"other",
                         41,
                         {field("id", 1, GPCL_UINT32), field("Z", 5, GPCL_FLOAT32),
                          field("y", 9, GPCL_FLOAT64), field("x", 17, GPCL_FLOAT64),
                          field("rgb", 25, GPCL_FLOAT32), field("absent", 29, GPCL_UINT32)}};
  Cloud decoded(layout, cloud.count);
  const Bytes blank(layout.stride, 0xAB);
  ASSERT_EQ(decode_as(context(), frame, decoded, blank.data()), GPCL_OK);
  for (size_t i = 0; i < decoded.count; ++i) {
    const auto id = static_cast<size_t>(decoded.get(i, "id"));
    const uint8_t *point = decoded.point(i);
    ASSERT_NEAR(decoded.get(i, "x"), cloud.get(id, "x"), 0.005 + 1e-12);
    ASSERT_NEAR(decoded.get(i, "Z"), cloud.get(id, "z"), 0.005 + 1e-6);
    ASSERT_EQ(std::memcmp(point + 25, cloud.point(id) + cloud.field_named("rgba").offset, 4), 0);
    ASSERT_TRUE(point[0] == 0xAB && std::memcmp(point + 29, blank.data(), 12) == 0);
  }
}

TEST_P(Codec, RoundsDoublesToTheNearestFloatWhenAskedForFloats) {
  Cloud cloud = finite_scan(doubles32(), 200, kUtm);
  cloud.set_position(0, {1e300, -3.4028235e38, 1e20});
  const Bytes frame = encode(context(), cloud.view(), at_step(1e-4)).bytes;
  const Cloud doubles = decode(context(), frame);
  Cloud floats(xyz12(), cloud.count);
  ASSERT_EQ(decode_as(context(), frame, floats), GPCL_OK);
  for (size_t i = 0; i < cloud.count; ++i)
    for (int axis = 0; axis < 3; ++axis)
      ASSERT_EQ(floats.position(i)[axis], static_cast<float>(doubles.position(i)[axis]));
}

TEST(CodecFields, RefusesAFieldOfAnotherType) {
  const Bytes frame =
      encode(one_cpu_thread(), finite_scan(with_value(GPCL_UINT8), 5).view(), at_step(1)).bytes;
  Cloud wider(with_value(GPCL_FLOAT32), 5);
  EXPECT_EQ(decode_as(one_cpu_thread(), frame, wider), GPCL_ERROR_ARGUMENT);
  EXPECT_STREQ(gpcl_last_error(one_cpu_thread()),
               "field \"value\" is 1 x uint8 in the frame, but 1 x float32 in the point type");
  Cloud overlapping(xyz12(), 5);
  overlapping.layout.fields[1].offset = 2;
  EXPECT_EQ(decode_as(one_cpu_thread(), frame, overlapping), GPCL_ERROR_ARGUMENT);
}

} // namespace
} // namespace codec_test
