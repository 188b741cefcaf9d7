// Nodes, labels, neighbours and leaves, against a map of cells.
#include "octree.h"

#include <algorithm>

namespace core_test {
namespace {

using Keys = std::vector<uint64_t>;

uint64_t key_of(const std::array<int64_t, 3> &cell) {
  uint64_t key = 0;
  for (int bit = 0; bit < 63; ++bit)
    key |= uint64_t(cell[2 - bit % 3] >> bit / 3 & 1) << bit;
  return key;
}

template <typename Real>
uint64_t key_of(const Position &position, const gpcl_octree_info &info) {
  const double cells = std::ldexp(1, info.depth);
  std::array<int64_t, 3> cell{};
  for (int axis = 0; axis < 3; ++axis) {
    const Real half = Real(position[axis]) / 2 - Real(info.origin[axis]) / 2;
    cell[axis] = int64_t(std::min<double>(half * Real(2 * cells / info.edge), cells - 1));
  }
  return key_of(cell);
}

int32_t place_of(const Keys &keys, uint64_t key) {
  const auto found = std::lower_bound(keys.begin(), keys.end(), key);
  return found != keys.end() && *found == key ? int32_t(found - keys.begin()) : -1;
}

Indices neighbours_of(const Keys &keys, int level) {
  Indices neighbours;
  for (const uint64_t key : keys) {
    std::array<int64_t, 3> at{};
    for (int bit = 0; bit < 63; ++bit)
      at[2 - bit % 3] |= int64_t(key >> bit & 1) << bit / 3;
    for (int way = 0; way < 27; ++way) {
      const std::array<int64_t, 3> cell{at[0] + way / 9 - 1, at[1] + way / 3 % 3 - 1,
                                        at[2] + way % 3 - 1};
      neighbours.push_back((cell[0] | cell[1] | cell[2]) >> level ? -1
                                                                  : place_of(keys, key_of(cell)));
    }
  }
  return neighbours;
}

struct Leaf {
  int level;
  uint64_t key;
  int32_t number;
  Indices points;
};

// By the key of the low corner.
using Leaves = std::map<uint64_t, Leaf>;

void check_leaves(const Octree &octree, const Cloud &cloud, const Leaves &leaves) {
  gpcl_array keys{}, levels{}, counts{}, means{}, located{};
  const gpcl_octree_leaves wanted{&keys, &levels, &counts};
  ASSERT_EQ(octree.info.leaves, leaves.size());
  octree.require(gpcl_octree_get_leaves(octree.context, octree.handle, &wanted));
  Indices leaf_of_point(cloud.count, -1);
  int32_t number = 0;
  for (const auto &[corner, leaf] : leaves) {
    ASSERT_EQ(leaf.number, number);
    ASSERT_EQ(static_cast<uint64_t *>(keys.data)[number], leaf.key);
    ASSERT_EQ(static_cast<int32_t *>(levels.data)[number], leaf.level);
    ASSERT_EQ(static_cast<uint32_t *>(counts.data)[number], leaf.points.size());
    for (const int32_t point : leaf.points)
      leaf_of_point[point] = number;
    ++number;
  }
  const gpcl_cloud view = cloud.view();
  octree.require(gpcl_octree_locate(octree.context, octree.handle, &view, &located, nullptr));
  EXPECT_EQ(copy_of(located), leaf_of_point);

  octree.require(gpcl_octree_means(octree.context, octree.handle, nullptr, nullptr, &means));
  const size_t size = gpcl_type_size(octree.info.type);
  const auto *mean = static_cast<const uint8_t *>(means.data);
  for (const auto &[corner, leaf] : leaves) {
    for (int axis = 0; axis < 3; ++axis, mean += size) {
      Number sum = 0, largest = 1e-38;
      for (const int32_t point : leaf.points) {
        sum += cloud.position(point)[axis];
        largest = std::max<Number>(largest, std::abs(cloud.position(point)[axis]));
      }
      ASSERT_LE(std::abs(load(mean, octree.info.type) - sum / leaf.points.size()),
                std::ldexp(largest, size == 4 ? -23 : -52));
    }
  }
}

void check_structure(gpcl_context *context, const Cloud &input,
                     const gpcl_octree_options &options) {
  const Octree octree(context, input, options);
  const Cloud cloud = input.gathered(input.input());
  std::map<int32_t, uint64_t> open; // the points of nodes that may still split
  for (size_t i = 0; i < cloud.count; ++i)
    if (cloud.is_finite(i))
      open[int32_t(i)] = octree.info.type == GPCL_FLOAT64
                             ? key_of<double>(cloud.position(i), octree.info)
                             : key_of<float>(cloud.position(i), octree.info);
  Leaves leaves;
  Keys keys{0};
  Indices parents{-1};
  for (int level = 0; level <= options.depth; ++level) {
    const int shift = 3 * (options.depth - level);
    const bool is_last = level == options.depth;
    std::map<uint64_t, Indices> held;
    for (const auto &[point, key] : open)
      held[key >> shift].push_back(point);
    gpcl_array got[6] = {};
    const gpcl_octree_nodes nodes{got,     got + 1, got + 2,
                                  got + 3, got + 4, level < 4 || is_last ? got + 5 : nullptr};
    octree.require(gpcl_octree_get_level(context, octree.handle, level, &nodes));
    ASSERT_EQ(copy_of<uint64_t>(got[0]), keys);
    ASSERT_EQ(copy_of(got[2]), parents);
    ASSERT_EQ(octree.info.nodes[level], keys.size());
    ASSERT_EQ(octree.info.non_empty[level], held.size());
    ASSERT_TRUE(!nodes.neighbours || copy_of(got[5], 27) == neighbours_of(keys, level));
    Indices labels(keys.size()), children(keys.size(), -1), numbers = children;
    Keys below;
    parents.clear();
    for (const auto &[key, points] : held) {
      const int32_t node = place_of(keys, key), first = int32_t(below.size());
      labels[node] = first / 8 + 1;
      children[node] = is_last ? -1 : first;
      for (uint64_t child = 0; child < 8; ++child) {
        below.push_back(key << 3 | child);
        parents.push_back(node);
      }
      if (!is_last && points.size() > options.max_leaf_points)
        continue;
      numbers[node] = static_cast<int32_t *>(got[4].data)[node];
      leaves[key << shift] = {level, key, numbers[node], points};
      for (const int32_t point : points)
        open.erase(point);
    }
    ASSERT_EQ(copy_of(got[1]), labels);
    ASSERT_EQ(copy_of(got[3]), children);
    ASSERT_EQ(copy_of(got[4]), numbers);
    keys = below;
  }
  check_leaves(octree, cloud, leaves);
}

class OctreeStructure : public OnBackend {};

TEST_P(OctreeStructure, EqualsAMapOfCells) {
  for (const Cloud &cloud : awkward_clouds()) {
    for (const gpcl_octree_options &options : {at_depth(1), at_depth(4), at_depth(11, 40)}) {
      SCOPED_TRACE(std::to_string(cloud.count) + " points, depth " + std::to_string(options.depth));
      check_structure(context(), cloud, options);
    }
  }
  check_structure(context(), scan(xyz12(), 60), at_depth(21));
  check_structure(context(), whole_numbers(200, 2), at_depth(21, 1));
  EXPECT_EQ(gpcl_last_backend(context()), backend());
}

TEST_P(OctreeStructure, FitsTheBoundingCubeOrTakesOneThatHoldsThePoints) {
  const Cloud cloud = cloud_at({{1, 2, 3}, {2, 10, 4}});
  const Octree fitted(context(), cloud, at_depth(0));
  EXPECT_EQ(fitted.info.depth, GPCL_DEFAULT_OCTREE_DEPTH);
  EXPECT_EQ(fitted.info.edge, 8);
  EXPECT_EQ(fitted.info.origin[2], 3);
  gpcl_octree_options options = at_depth(3);
  options.edge = 16;
  check_structure(context(), cloud, options);
  options.edge = 9;
  gpcl_octree *octree = nullptr;
  const gpcl_cloud view = cloud.view();
  EXPECT_EQ(gpcl_octree_build(context(), &view, &options, &octree), GPCL_ERROR_ARGUMENT);
  EXPECT_TRUE(mentions(gpcl_last_error(context()), "2 to 10 along y"));
  EXPECT_EQ(octree, nullptr);
}

TEST_P(OctreeStructure, AveragesAnyField) {
  Cloud cloud = cloud_at(std::vector<Position>(1001), with_value(GPCL_INT16, 2));
  for (size_t i = 0; i < cloud.count; ++i) {
    cloud.set(i, "value", i);
    cloud.set(i, "value", -2.0 * double(i), 1);
  }
  cloud.set_position(0, {-1, -1, -1});
  const Octree octree(context(), cloud, at_depth(2));
  const gpcl_cloud view = cloud.view();
  gpcl_array means{};
  octree.require(
      gpcl_octree_means(context(), octree.handle, &view, &cloud.field_named("value"), &means));
  EXPECT_EQ(copy_of<int16_t>(means, 2), (std::vector<int16_t>{0, 0, 500, -1001}));
}

GPCL_RUN_ON_EVERY_BACKEND(OctreeStructure);

TEST(OctreeArguments, AreRefusedWithTheCause) {
  const Context context = make_context(GPCL_BACKEND_CPU), other = make_context(GPCL_BACKEND_CPU);
  const Cloud cloud = scan(xyz12(), 50), shorter = scan(xyz12(), 49);
  const gpcl_cloud view = cloud.view(), short_view = shorter.view();
  Octree octree(context.get(), cloud, at_depth(2));
  const auto refuses = [&](gpcl_status status, const char *cause) {
    return status == GPCL_ERROR_ARGUMENT && mentions(gpcl_last_error(context.get()), cause);
  };
  for (const gpcl_octree_options &options : {at_depth(-1), at_depth(22)})
    EXPECT_TRUE(
        refuses(gpcl_octree_build(context.get(), &view, &options, &octree.handle), "from 1 to 21"));
  const gpcl_octree_nodes nodes{};
  const gpcl_neighbours found{};
  const double box[6] = {0, 0, kNan, 1, 1, 1};
  gpcl_array means{};
  EXPECT_TRUE(refuses(gpcl_octree_get_level(context.get(), octree.handle, 3, &nodes), "0 to 2"));
  EXPECT_TRUE(refuses(gpcl_octree_box_search(context.get(), octree.handle, box, 1, &found), "NaN"));
  EXPECT_TRUE(
      refuses(gpcl_octree_means(context.get(), octree.handle, &short_view, view.fields, &means),
              "built from 50"));
  EXPECT_EQ(gpcl_octree_get_level(other.get(), octree.handle, 0, &nodes), GPCL_ERROR_ARGUMENT);
  gpcl_octree_options tiny = at_depth(2);
  tiny.edge = 1e-3;
  EXPECT_TRUE(refuses(gpcl_octree_build(context.get(), &view, &tiny, &octree.handle), "cube"));
  EXPECT_TRUE(refuses(gpcl_octree_get_level(context.get(), octree.handle, 0, &nodes), "failed"));
}

} // namespace
} // namespace core_test
