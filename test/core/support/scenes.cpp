#include "scenes.h"

#include <cmath>
#include <cstdlib>
#include <fstream>
#include <numeric>

namespace core_test {
namespace {

constexpr uint64_t kSeed = 20240229;

Layout after_xyz(const char *name, size_t stride, const std::vector<gpcl_field> &others) {
  Layout layout{name, stride, {}};
  layout.fields = {field("x", 0, GPCL_FLOAT32), field("y", 4, GPCL_FLOAT32),
                   field("z", 8, GPCL_FLOAT32)};
  layout.fields.insert(layout.fields.end(), others.begin(), others.end());
  return layout;
}

void fill_element(uint8_t *at, const gpcl_field &field, Random &random) {
  if (field.merge == GPCL_MERGE_LABEL)
    store(at, field.type, static_cast<Number>(random.below(4)));
  else if (field.merge == GPCL_MERGE_NORMAL)
    store(at, field.type, random.uniform(-0.5, 1));
  else if (field.merge == GPCL_MERGE_MEAN && is_float(field.type))
    store(at, field.type, random.uniform(-50, 250));
}

Cloud random_fields(const Layout &layout, size_t count, Random &random) {
  Cloud cloud(layout, count);
  for (uint8_t &byte : cloud.bytes)
    byte = static_cast<uint8_t>(random.bits());
  for (const gpcl_field &each : layout.fields)
    for (size_t element = 0; element < element_count(each); ++element) {
      const size_t offset = each.offset + element * gpcl_type_size(each.type);
      for (size_t i = 0; i < count; ++i)
        fill_element(cloud.point(i) + offset, each, random);
    }
  return cloud;
}

} // namespace

uint64_t Random::bits() {
  uint64_t z = state_ += 0x9e3779b97f4a7c15;
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
  z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
  return z ^ (z >> 31);
}

double Random::uniform(double low, double high) {
  return low + (high - low) * static_cast<double>(bits() >> 11) * 0x1p-53;
}

Indices Random::permutation(size_t count) {
  Indices order(count);
  std::iota(order.begin(), order.end(), 0);
  for (size_t i = count; i > 1; --i)
    std::swap(order[i - 1], order[below(i)]);
  return order;
}

Layout xyz12() {
  return after_xyz("xyz12", 12, {});
}

Layout xyzi16() {
  return after_xyz("xyzi16", 16, {field("intensity", 12, GPCL_FLOAT32)});
}

Layout velodyne22() {
  return after_xyz("velodyne22", 22,
                   {field("intensity", 12, GPCL_FLOAT32), field("ring", 16, GPCL_UINT16),
                    field("time", 18, GPCL_FLOAT32)});
}

Layout xyzi32() {
  return after_xyz("xyzi32", 32, {field("intensity", 16, GPCL_FLOAT32)});
}

Layout normal48() {
  return after_xyz("normal48", 48,
                   {field("normal", 16, GPCL_FLOAT32, 3, GPCL_MERGE_NORMAL),
                    field("rgba", 32, GPCL_UINT32, 1, GPCL_MERGE_COLOR),
                    field("curvature", 36, GPCL_FLOAT32),
                    field("label", 40, GPCL_UINT32, 1, GPCL_MERGE_LABEL)});
}

Layout doubles32() {
  return {"doubles32",
          32,
          {field("x", 0, GPCL_FLOAT64), field("y", 8, GPCL_FLOAT64), field("z", 16, GPCL_FLOAT64),
           field("time", 24, GPCL_FLOAT64)}};
}

Layout mixed24() {
  return {"mixed24",
          24,
          {field("x", 0, GPCL_FLOAT64), field("y", 8, GPCL_FLOAT64), field("z", 16, GPCL_FLOAT32),
           field("intensity", 20, GPCL_UINT8)}};
}

Layout every_type() {
  Layout layout = after_xyz("every_type", 12, {});
  for (int number = GPCL_INT8; number <= GPCL_UINT64; ++number) {
    const auto type = static_cast<gpcl_type>(number);
    layout.fields.push_back(field(kTypeFields[number - GPCL_INT8], layout.stride, type));
    layout.stride += gpcl_type_size(type);
  }
  return layout;
}

Layout with_value(gpcl_type type, size_t count, gpcl_merge merge) {
  const gpcl_field value = field("value", 12, type, count, merge);
  return after_xyz("with_value", 12 + element_count(value) * gpcl_type_size(type), {value});
}

std::vector<Layout> every_layout() {
  const auto misaligned = [](Layout layout, size_t bytes) {
    layout.name += " at address " + std::to_string(bytes);
    layout.misalignment = bytes;
    return layout;
  };
  const Layout scrambled{"upper case, position last and reversed",
                         17,
                         {field("Y", 9, GPCL_FLOAT32), field("intensity", 0, GPCL_UINT8),
                          field("X", 13, GPCL_FLOAT32), field("Z", 5, GPCL_FLOAT32)}};
  return {xyz12(),
          xyzi16(),
          misaligned(xyzi16(), 1),
          misaligned(xyzi16(), 4),
          xyzi32(),
          normal48(),
          velodyne22(),
          misaligned(velodyne22(), 1),
          scrambled,
          mixed24(),
          doubles32(),
          misaligned(doubles32(), 4)};
}

Cloud finite_scan(const Layout &layout, size_t count, const Position &centre) {
  constexpr Position kReach = {7.9, 7.9, 1.9};
  constexpr double kRunReach = 0.1;
  Random random(kSeed + count);
  Cloud cloud = random_fields(layout, count, random);
  Position run{};
  for (size_t i = 0; i < count; ++i) {
    const bool starts_run = i == 0 || random.below(3) == 0;
    Position position;
    for (size_t axis = 0; axis < 3; ++axis) {
      if (starts_run)
        run[axis] = centre[axis] + random.uniform(-kReach[axis], kReach[axis]);
      position[axis] = run[axis] + random.uniform(-kRunReach, kRunReach);
    }
    cloud.set_position(i, position);
  }
  return cloud;
}

Cloud scan(const Layout &layout, size_t count, const Position &centre) {
  constexpr double kHoles[] = {kNan, kInfinity, kNan, -kInfinity};
  Cloud cloud = finite_scan(layout, count, centre);
  for (size_t i = 5, hole = 0; i < count; i += 37, ++hole)
    cloud.set(i, cloud.axes[hole % 3].name, kHoles[hole % 4]);
  return cloud;
}

Cloud kitti_scan() {
  const char *folder = std::getenv("GPCL_REAL_DATA");
  std::ifstream file;
  if (folder)
    file.open(std::string(folder) + "/kitti_hdl64_seq_0.bin", std::ios::binary);
  return {xyzi16(), Bytes(std::istreambuf_iterator<char>(file), {})};
}

Cloud cloud_at(const std::vector<Position> &positions, const Layout &layout) {
  Random random(kSeed);
  Cloud cloud = random_fields(layout, positions.size(), random);
  for (size_t i = 0; i < positions.size(); ++i)
    cloud.set_position(i, positions[i]);
  return cloud;
}

Cloud points_on_faces(double step, size_t count) {
  Random random(kSeed);
  const auto near_face = [&](size_t faces_each_side) {
    const double face = static_cast<double>(random.below(2 * faces_each_side + 1)) -
                        static_cast<double>(faces_each_side);
    const auto on = static_cast<float>(face * step);
    const float towards[] = {on, on - 1, on + 1};
    return static_cast<double>(std::nextafter(on, towards[random.below(3)]));
  };
  std::vector<Position> positions(count);
  for (Position &position : positions)
    position = {near_face(30), near_face(3), near_face(1)};
  return cloud_at(positions);
}

} // namespace core_test
