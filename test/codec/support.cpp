#include "support.h"

#include "io/cloud_file.h"
#include "plain_decoder.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <list>
#include <set>

namespace codec_test {
namespace {

void require(gpcl_context *context, gpcl_status status) {
  if (status != GPCL_OK)
    throw std::runtime_error(gpcl_last_error(context));
}

// A layout whose names outlive the frame or file that they came from.
Layout lasting_layout(size_t stride, const gpcl_field *fields, size_t count) {
  static std::set<std::string> names;
  Layout layout{"decoded", stride, {fields, fields + count}};
  for (gpcl_field &each : layout.fields)
    each.name = names.insert(each.name).first->c_str();
  return layout;
}

double step_of(const std::string &name, const gpcl_encode_options &options) {
  if (name.size() == 1 && std::strchr("xyzXYZ", name[0]))
    return options.step > 0 ? options.step : options.leaf / 10;
  for (size_t i = 0; i < options.field_count; ++i)
    if (name == options.fields[i].name)
      return options.fields[i].step;
  return 0;
}

bool is_within(const uint8_t *given, const uint8_t *got, gpcl_type type, double step) {
  if (std::memcmp(given, got, gpcl_type_size(type)) == 0)
    return true;
  const Number original = load(given, type), value = load(got, type);
  // Half a unit in the last place; a float is rounded to a double first.
  const int digits = type == GPCL_FLOAT32 ? 24 : 53;
  const Number rounding =
      is_float(type) && value != 0 ? std::ldexp(1.01L, std::ilogb(value) - digits) : 0;
  return step > 0 && std::fabs(value - original) <= step / 2.0L + rounding;
}

// `ids` gives the original of each decoded point.
void expect_same_points(const Cloud &original, const Cloud &decoded, const Indices &ids,
                        const gpcl_encode_options &options) {
  for (const gpcl_field &got : decoded.layout.fields) {
    const gpcl_field &given = original.field_named(got.name);
    EXPECT_TRUE(got.type == given.type && got.count == element_count(given) &&
                got.merge == given.merge)
        << got.name;
    const bool is_color = got.merge == GPCL_MERGE_COLOR || std::strncmp(got.name, "rgb", 3) == 0;
    const gpcl_type type = is_color ? GPCL_UINT8 : got.type;
    const double step = step_of(got.name, options);
    const size_t bytes = got.count * gpcl_type_size(got.type), size = gpcl_type_size(type);
    size_t wrong = 0;
    for (size_t i = 0; i < decoded.count; ++i)
      for (size_t at = 0; at < bytes; at += size)
        wrong += static_cast<size_t>(ids[i]) >= original.count ||
                 !is_within(original.point(ids[i]) + given.offset + at,
                            decoded.point(i) + got.offset + at, type, step);
    EXPECT_EQ(wrong, 0u) << "in field " << got.name;
  }
}

void expect_inside_header(const Cloud &decoded, const gpcl_frame_header &header) {
  const Indices finite = finite_points(decoded);
  EXPECT_EQ(header.non_finite, decoded.count - finite.size());
  Position low = finite.empty() ? Position{} : decoded.position(finite[0]), high = low;
  for (const int32_t i : finite) {
    const Position position = decoded.position(i);
    for (int axis = 0; axis < 3; ++axis) {
      low[axis] = std::min(low[axis], position[axis]);
      high[axis] = std::max(high[axis], position[axis]);
    }
  }
  EXPECT_EQ(low, (Position{header.min[0], header.min[1], header.min[2]}));
  EXPECT_EQ(high, (Position{header.max[0], header.max[1], header.max[2]}));
}

} // namespace

gpcl_encode_options at_step(double step, const std::vector<gpcl_field_choice> &fields) {
  static std::list<std::vector<gpcl_field_choice>> lists;
  gpcl_encode_options options{};
  options.step = step;
  options.fields = lists.emplace_back(fields).data();
  options.field_count = fields.size();
  return options;
}

gpcl_encode_options at_best(double step, bool merge) {
  gpcl_encode_options options = at_step(step);
  options.effort = GPCL_EFFORT_BEST;
  options.merge = merge;
  return options;
}

gpcl_encode_options in_order(double step, size_t height,
                             const std::vector<gpcl_field_choice> &fields) {
  gpcl_encode_options options = at_step(step, fields);
  options.keep_order = true;
  options.height = height;
  return options;
}

gpcl_context *one_cpu_thread() {
  static const Context context = make_context(GPCL_BACKEND_CPU, 1);
  return context.get();
}

gpcl_frame_header Frame::header() const {
  gpcl_frame_header read;
  require(one_cpu_thread(),
          gpcl_read_frame_header(one_cpu_thread(), bytes.data(), bytes.size(), &read));
  return read;
}

Frame encode(gpcl_context *context, const gpcl_cloud &cloud, const gpcl_encode_options &options) {
  gpcl_array lent{};
  gpcl_encode_report report{};
  require(context, gpcl_encode(context, &cloud, &options, &lent, &report));
  const auto *bytes = static_cast<const uint8_t *>(lent.data);
  return {{bytes, bytes + lent.count}, report};
}

Cloud decode(gpcl_context *context, const Bytes &frame) {
  gpcl_frame_header header;
  gpcl_array lent{};
  require(context, gpcl_read_frame_header(context, frame.data(), frame.size(), &header));
  require(context, gpcl_decode(context, frame.data(), frame.size(), nullptr, &lent));
  const auto *bytes = static_cast<const uint8_t *>(lent.data);
  return {lasting_layout(header.stride, header.fields, header.field_count),
          Bytes(bytes, bytes + lent.count * header.stride)};
}

Cloud read_cloud(const std::string &path) {
  gpcl_cloud_file file;
  gpcl_io_report report;
  if (!gpcl_read_cloud(path.c_str(), &file, &report))
    throw std::runtime_error(report.error);
  const gpcl_cloud &view = file.cloud;
  const auto *bytes = static_cast<const uint8_t *>(view.data);
  Cloud cloud(lasting_layout(view.stride, view.fields, view.field_count),
              Bytes(bytes, bytes + view.count * view.stride));
  gpcl_free_cloud(&file);
  return cloud;
}

Bytes read_file(const std::string &path) {
  std::ifstream file(path, std::ios::binary);
  if (!file)
    throw std::runtime_error(path + " cannot be read");
  return {std::istreambuf_iterator<char>(file), {}};
}

Cloud with_ids(const Cloud &cloud) {
  Layout layout = cloud.layout;
  layout.fields.push_back(field("id", layout.stride, GPCL_UINT32));
  layout.stride += sizeof(uint32_t);
  Cloud numbered(layout, cloud.count);
  for (uint32_t i = 0; i < cloud.count; ++i) {
    std::memcpy(numbered.point(i), cloud.point(i), cloud.layout.stride);
    std::memcpy(numbered.point(i) + cloud.layout.stride, &i, sizeof i);
  }
  return numbered;
}

Indices expect_faithful(const Cloud &original, const Cloud &decoded,
                        const gpcl_encode_options &options) {
  Indices ids(decoded.count);
  const size_t id_offset = decoded.field_named("id").offset;
  for (size_t i = 0; i < decoded.count; ++i)
    std::memcpy(&ids[i], decoded.point(i) + id_offset, sizeof ids[i]);
  expect_same_points(original, decoded, ids, options);
  std::sort(ids.begin(), ids.end());
  return ids;
}

void expect_faithful_in_order(const Cloud &original, const Cloud &decoded,
                              const gpcl_encode_options &options) {
  ASSERT_EQ(decoded.count, original.input_count());
  expect_same_points(original, decoded, original.input(), options);
}

Indices finite_points(const Cloud &cloud) {
  Indices finite;
  for (const int32_t i : cloud.input())
    if (cloud.is_finite(i))
      finite.push_back(i);
  std::sort(finite.begin(), finite.end());
  return finite;
}

Cloud Codec::round_trip(const Cloud &cloud, const gpcl_encode_options &options, Frame *frame) {
  const gpcl_cloud view = cloud.view();
  const Frame coded = encode(context(), view, options);
  EXPECT_EQ(gpcl_last_backend(context()), backend());
  EXPECT_TRUE(coded.bytes == encode(one_cpu_thread(), view, options).bytes);
  EXPECT_LE(coded.bytes.size(), gpcl_encode_bound(&view, &options));
  const gpcl_encode_report &report = coded.report;
  EXPECT_EQ(report.points + report.non_finite + report.merged, cloud.input_count());
  EXPECT_EQ(report.geometry_bytes, coded.header().geometry_bytes);

  Cloud decoded = decode(context(), coded.bytes);
  EXPECT_EQ(gpcl_last_backend(context()), backend());
  EXPECT_EQ(decoded.count, report.points);
  EXPECT_TRUE(decoded.bytes == plain::decode(coded.bytes));
  expect_inside_header(decoded, coded.header());
  if (frame)
    *frame = coded;
  return decoded;
}

Frame Codec::check_all_kept(const Cloud &cloud, const gpcl_encode_options &options) {
  SCOPED_TRACE(std::to_string(cloud.count) + " x " + cloud.layout.name);
  const Cloud numbered = with_ids(cloud);
  const Indices finite = finite_points(cloud);
  Frame frame;
  EXPECT_TRUE(expect_faithful(numbered, round_trip(numbered, options, &frame), options) == finite);
  EXPECT_EQ(frame.report.non_finite, cloud.count - finite.size());
  return frame;
}

Frame Codec::check_in_order(const Cloud &cloud, const gpcl_encode_options &options) {
  SCOPED_TRACE(std::to_string(cloud.count) + " x " + cloud.layout.name + " at " +
               std::to_string(options.step));
  Frame frame;
  expect_faithful_in_order(cloud, round_trip(cloud, options, &frame), options);
  const gpcl_frame_header header = frame.header();
  EXPECT_TRUE(header.version == 2 && header.layout == GPCL_FRAME_ORDERED);
  EXPECT_EQ(header.height, options.height);
  EXPECT_EQ(header.width * header.height, cloud.input_count());
  return frame;
}

// Leaves out the CPU's default and one-thread configurations: the one with five threads covers
// them.
std::vector<Backend> codec_backends() {
  std::vector<Backend> all = every_backend();
  all.erase(all.begin(), all.begin() + 2);
  return all;
}

GPCL_RUN_ON(, Codec, codec_backends());

} // namespace codec_test
