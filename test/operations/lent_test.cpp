// Any pointer that a call is given may lead into the result that the call before it lent.
//
// Each case makes one call, and passes everything that it points to through Caller::place(). The
// case is run once for each such thing, with that one alone in lent memory, since holding one
// pointer would protect its neighbours too.
#include "support.h"

#include <malloc.h>

#include <cstring>
#include <deque>
#include <map>
#include <random>

namespace operations_test {
namespace {

using Bytes = std::vector<unsigned char>;

constexpr size_t kPoints = 6000;              // their results outgrow a pool's smallest block
constexpr size_t kNothing = ~0U;              // is placed in lent memory
constexpr size_t kStride = 6 * sizeof(float); // x, y, z, intensity and padding

const std::vector<float> &points() {
  static const std::vector<float> all = [] {
    std::mt19937 random(1);
    std::vector<float> values(kPoints * kStride / sizeof(float));
    for (float &value : values)
      value = static_cast<float>(random() % 2000) / 100;
    return values;
  }();
  return all;
}

class Caller {
public:
  Caller(const gpcl_context_options &options, size_t chosen, size_t least_loan)
      : context_(gpcl_context_create(&options), gpcl_context_destroy), chosen_(chosen),
        least_loan_(least_loan) {}
  Caller(const Caller &) = delete;
  Caller &operator=(const Caller &) = delete;
  ~Caller() {
    gpcl_index_destroy(index_);
    gpcl_octree_destroy(octree_);
  }

  gpcl_context *context() { return context_.get(); }
  size_t placed() const { return own_.size(); }

  template <typename T>
  T *place(const T *values, size_t count) {
    const size_t bytes =
        count * sizeof(T); // NOLINT(bugprone-sizeof-expression): T may be a pointer
    const bool is_chosen = placed() == chosen_;
    own_.emplace_back(bytes);
    void *to = is_chosen ? borrow(bytes) : own_.back().data();
    return static_cast<T *>(std::memcpy(to, values, bytes));
  }
  template <typename T>
  T *place(const T &value) {
    return place(&value, 1);
  }
  template <typename T>
  T *list(const std::vector<T> &values) {
    return place(values.data(), values.size());
  }
  const char *text(const char *name) { return place(name, std::strlen(name) + 1); }

  // An array for a result whose elements have `size` bytes: lent, or with room for `capacity`.
  gpcl_array *result(size_t size, size_t capacity = 0) {
    gpcl_array array{};
    array.capacity = capacity;
    array.data = capacity ? list(Bytes(capacity * size)) : nullptr;
    results_.emplace_back(place(array), size);
    return results_.back().first;
  }
  // Plain memory that the call fills. The test reads its bytes from `from` on.
  template <typename T>
  T *filled(size_t from = 0) {
    T *value = place(T{});
    filled_.emplace_back(reinterpret_cast<unsigned char *>(value) + from, sizeof(T) - from);
    return value;
  }

  const gpcl_field *fields() {
    std::vector<gpcl_field> all;
    for (const char *name : {"x", "y", "z", "intensity"})
      all.push_back({text(name), all.size() * sizeof(float), GPCL_FLOAT32, 1, GPCL_MERGE_MEAN});
    return list(all);
  }

  const gpcl_cloud *cloud() {
    std::vector<int32_t> backwards;
    for (int32_t i = kPoints; i-- > 0;)
      backwards.push_back(i);
    gpcl_cloud cloud = plain_cloud();
    cloud.data = list(points());
    cloud.fields = fields();
    cloud.indices = list(backwards);
    cloud.index_count = kPoints;
    return place(cloud);
  }

  const gpcl_outputs *outputs() {
    gpcl_outputs wanted{};
    wanted.points = result(kStride);
    return place(wanted);
  }

  const gpcl_neighbours *neighbours() {
    return place(gpcl_neighbours{result(4), nullptr, result(4, kPoints), result(4)});
  }

  template <typename T>
  const gpcl_batch *batch(const std::vector<T> &values, size_t rows, size_t width) {
    const auto first = static_cast<int32_t>(rows / 3);
    const std::vector<int32_t> sizes = {first, static_cast<int32_t>(rows) - first};
    return place(gpcl_batch{list(values), rows, width, 2, list(sizes), GPCL_MEMORY_HOST});
  }

  // These three make a call of their own, so a case uses them before it places anything.
  gpcl_index *index() {
    const gpcl_cloud cloud = plain_cloud();
    EXPECT_EQ(gpcl_index_build(context(), &cloud, &index_), GPCL_OK);
    return index_;
  }
  gpcl_octree *octree() {
    const gpcl_cloud cloud = plain_cloud();
    EXPECT_EQ(gpcl_octree_build(context(), &cloud, nullptr, &octree_), GPCL_OK);
    return octree_;
  }
  Bytes frame() {
    const gpcl_cloud cloud = plain_cloud();
    gpcl_encode_options options{};
    options.step = 0.01;
    gpcl_array encoded{};
    EXPECT_EQ(gpcl_encode(context(), &cloud, &options, &encoded, nullptr), GPCL_OK);
    const auto *begin = static_cast<const unsigned char *>(encoded.data);
    return {begin, begin + encoded.count};
  }

  // Take what a build has made, and search it so that there is a result to compare.
  gpcl_status adopt(gpcl_index *built) {
    index_ = built;
    const gpcl_neighbours found = unplaced_neighbours();
    return gpcl_nearest_search(context(), built, nullptr, 2, &found);
  }
  gpcl_status adopt(gpcl_octree *built) {
    octree_ = built;
    const gpcl_neighbours found = unplaced_neighbours();
    return gpcl_octree_nearest_search(context(), built, nullptr, 2, &found);
  }

  std::vector<Bytes> outcome() const {
    std::vector<Bytes> all;
    for (const auto &[array, size] : results_) {
      const auto *begin = static_cast<const unsigned char *>(array->data);
      all.emplace_back(begin, begin + std::min<size_t>(array->count, 100 * kPoints) * size);
    }
    for (const auto &[begin, size] : filled_)
      all.emplace_back(begin, begin + size);
    return all;
  }

private:
  static gpcl_cloud plain_cloud() {
    return gpcl_float_cloud(points().data(), kPoints, kStride / sizeof(float));
  }

  gpcl_neighbours unplaced_neighbours() {
    results_.emplace_back(&searched_, 4);
    return {&searched_, nullptr, nullptr, nullptr};
  }

  // The lent indices of a call that keeps all its points. A context that starts with no memory
  // lends a block that is hardly larger.
  void *borrow(size_t bytes) {
    gpcl_trim(context());
    Bytes ones(std::max(bytes, least_loan_) / sizeof(int32_t) + 1, 1);
    gpcl_cloud cloud{};
    cloud.data = ones.data();
    cloud.count = ones.size();
    cloud.stride = 1;
    gpcl_array markers{}, kept{};
    markers.data = ones.data();
    markers.count = ones.size();
    gpcl_outputs wanted{};
    wanted.indices = &kept;
    EXPECT_EQ(gpcl_compact(context(), &cloud, &markers, &wanted), GPCL_OK);
    return kept.data;
  }

  Context context_;
  size_t chosen_, least_loan_;
  gpcl_index *index_ = nullptr;
  gpcl_octree *octree_ = nullptr;
  gpcl_array searched_{};
  std::deque<Bytes> own_;
  std::vector<std::pair<gpcl_array *, size_t>> results_;
  std::vector<std::pair<const unsigned char *, size_t>> filled_;
};

const std::vector<double> kTurn = {0, 1, 0, 1, 1, 0, 0, 2, 0, 0, 1, 3};
const gpcl_grid_spec kGrid = {{0.5, 0.5, 0.5}, GPCL_ANCHOR_ZERO, {}};
const gpcl_range kRange = {5, 30, false};
const gpcl_radius_outlier_options kLonely = {1, 2, false, false};
const gpcl_radius_options kNear = {0.7, false, 0};

const gpcl_limits *limits(Caller &c) {
  return c.place(gpcl_limits{c.text("intensity"), 1, 18, false, false, false});
}

const gpcl_voxel_options *voxels(Caller &c) {
  return c.place(gpcl_voxel_options{kGrid,
                                    GPCL_POLICY_CENTROID,
                                    0,
                                    {c.text("intensity"), 1, 18, false, false, false},
                                    c.list(Bytes(kStride, 7))});
}

const gpcl_box *box(Caller &c) {
  return c.place(gpcl_box{{3, 3, 3}, {22, 23, 24}, c.list(kTurn), {}, {}, c.list(kTurn), false});
}

const gpcl_statistical_outlier_options *statistical(Caller &c) {
  return c.place(
      gpcl_statistical_outlier_options{3, 1, false, false, c.filled<gpcl_outlier_statistics>()});
}

gpcl_status run_task(Caller &c, const char *name, const void *options) {
  const gpcl_operation *operation = gpcl_find_operation(name);
  const gpcl_task task = {operation, options, operation->options_size};
  return gpcl_run_filters(c.context(), c.cloud(), c.place(task), 1, c.outputs());
}

// Options that are read after a voxel grid has taken memory for its own result.
gpcl_status run_chain(Caller &c) {
  std::vector<gpcl_step> steps(7);
  steps[0].voxel = voxels(c);
  steps[1].transform = c.list(kTurn);
  steps[2].range = c.place(kRange);
  steps[3].box = box(c);
  steps[4].limits = limits(c);
  steps[5].radius_outliers = c.place(kLonely);
  steps[6].statistical_outliers = statistical(c);
  return gpcl_run_chain(c.context(), c.cloud(), c.list(steps), steps.size(), c.outputs());
}

const gpcl_array *input_array(Caller &c, const Bytes &bytes, size_t size) {
  gpcl_array array{};
  array.data = c.list(bytes);
  array.count = bytes.size() / size;
  return c.place(array);
}

const gpcl_batch *positions(Caller &c, size_t rows) {
  return c.batch(points(), rows, kStride / sizeof(float));
}

const gpcl_batch *slots(Caller &c) {
  std::vector<int32_t> indices(kPoints);
  for (size_t i = 0; i < kPoints; i++)
    indices[i] = static_cast<int32_t>(i * 7 % 1000);
  return c.batch(indices, kPoints / 4, 4);
}

// Interpolation takes no sizes.
template <typename T>
const gpcl_batch *one_cloud(Caller &c, const std::vector<T> &values, size_t rows) {
  return c.place(gpcl_batch{c.list(values), rows, 3, 1, nullptr, GPCL_MEMORY_HOST});
}

const gpcl_batch *three_slots(Caller &c) {
  std::vector<int32_t> indices(3 * kPoints);
  for (size_t i = 0; i < indices.size(); i++)
    indices[i] = static_cast<int32_t>(i * 7 % kPoints);
  return one_cloud(c, indices, kPoints);
}

const gpcl_group_options *grouping(Caller &c) {
  return c.place(gpcl_group_options{GPCL_POINTS_FIRST, {}});
}

using Case = gpcl_status (*)(Caller &);

// By the name of the operation.
const std::map<std::string, Case> kCases = {
    {"chain", run_chain},
    {"voxel_grid",
     [](Caller &c) {
       gpcl_outputs wanted{};
       wanted.points = c.result(kStride);
       wanted.voxel_of_point = c.result(4, kPoints);
       wanted.grid = c.filled<gpcl_grid>(offsetof(gpcl_grid, min));
       return gpcl_voxel_grid(c.context(), c.cloud(), voxels(c), c.place(wanted));
     }},
    {"crop_box",
     [](Caller &c) { return gpcl_crop_box(c.context(), c.cloud(), box(c), c.outputs()); }},
    {"pass_through",
     [](Caller &c) { return gpcl_pass_through(c.context(), c.cloud(), limits(c), c.outputs()); }},
    {"range", [](Caller &c) { return run_task(c, "range", c.place(kRange)); }},
    {"transform", [](Caller &c) { return run_task(c, "transform", c.list(kTurn)); }},
    {"remove_radius_outliers",
     [](Caller &c) {
       return gpcl_remove_radius_outliers(c.context(), c.cloud(), c.place(kLonely), c.outputs());
     }},
    {"remove_statistical_outliers",
     [](Caller &c) {
       return gpcl_remove_statistical_outliers(c.context(), c.cloud(), statistical(c), c.outputs());
     }},
    {"segment_plane",
     [](Caller &c) {
       gpcl_plane_options options{};
       options.threshold = 2;
       options.refine = true;
       options.plane = c.filled<gpcl_plane>(offsetof(gpcl_plane, coefficients));
       return gpcl_segment_plane(c.context(), c.cloud(), c.place(options), c.outputs());
     }},
    {"find_clusters",
     [](Caller &c) {
       const gpcl_clusters wanted = {c.result(4), c.result(4), c.result(4, kPoints)};
       return gpcl_find_clusters(c.context(), c.cloud(),
                                 c.place(gpcl_cluster_options{0.8, 2, 0, false}), c.place(wanted));
     }},
    {"estimate_normals",
     [](Caller &c) {
       const gpcl_normals wanted = {c.result(4 * sizeof(float)), nullptr};
       return gpcl_estimate_normals(c.context(), c.cloud(), c.cloud(),
                                    c.place(gpcl_normal_options{3, 0, {1, 2, 3}, false}),
                                    c.place(wanted));
     }},
    {"align",
     [](Caller &c) {
       const std::vector<double> spheres = [] {
         std::vector<double> all(9 * kPoints);
         for (size_t i = 0; i < all.size(); i++)
           all[i] = i % 9 % 4 == 0;
         return all;
       }();
       gpcl_align_options options{};
       options.method = GPCL_ALIGN_GICP;
       options.max_iterations = 1;
       options.report = GPCL_REPORT_POSE;
       options.guess = c.list(kTurn);
       options.source_covariances = c.list(spheres);
       options.target_covariances = c.list(spheres);
       return gpcl_align(c.context(), c.cloud(), c.cloud(), nullptr, c.place(options),
                         c.filled<gpcl_alignment>(offsetof(gpcl_alignment, pose)));
     }},
    {"find_grid",
     [](Caller &c) {
       return gpcl_find_grid(c.context(), c.cloud(), c.place(kGrid),
                             c.filled<gpcl_grid>(offsetof(gpcl_grid, min)), GPCL_MEMORY_HOST);
     }},
    {"hash_buckets",
     [](Caller &c) {
       const gpcl_buckets wanted = {c.result(4), c.result(4), c.result(4), nullptr, nullptr};
       return gpcl_hash_buckets(c.context(), c.cloud(), c.place(kGrid), c.place(wanted));
     }},
    {"mark_first_in_bucket",
     [](Caller &c) {
       return gpcl_mark_first_in_bucket(c.context(), input_array(c, Bytes(4 * kPoints), 4),
                                        c.result(1));
     }},
    {"compact",
     [](Caller &c) {
       return gpcl_compact(c.context(), c.cloud(), input_array(c, Bytes(kPoints, 1), 1),
                           c.outputs());
     }},
    {"sample_farthest",
     [](Caller &c) {
       const gpcl_sampling_options options = {30, c.list<int32_t>({20, 10}), false, false, {}};
       return gpcl_sample_farthest(c.context(), positions(c, kPoints), c.place(options),
                                   c.result(4));
     }},
    {"ball_query",
     [](Caller &c) {
       return gpcl_ball_query(c.context(), positions(c, kPoints), positions(c, 90),
                              c.place(gpcl_ball_options{2, 4, {}}), c.result(4), c.result(4));
     }},
    {"group_features",
     [](Caller &c) {
       return gpcl_group_features(c.context(), positions(c, kPoints), slots(c), grouping(c),
                                  c.result(4));
     }},
    {"group_gradient",
     [](Caller &c) {
       return gpcl_group_gradient(c.context(), positions(c, kPoints), slots(c), grouping(c),
                                  c.list(points()), c.result(4));
     }},
    {"three_nn",
     [](Caller &c) {
       return gpcl_three_nn(c.context(), positions(c, kPoints), positions(c, 90),
                            c.place(gpcl_three_nn_options{true, {}}), c.result(4), c.result(4));
     }},
    {"three_interpolate",
     [](Caller &c) {
       return gpcl_three_interpolate(c.context(), one_cloud(c, points(), kPoints), three_slots(c),
                                     c.list(points()), grouping(c), c.result(4));
     }},
    {"interpolate_gradient",
     [](Caller &c) {
       return gpcl_interpolate_gradient(c.context(), one_cloud(c, points(), kPoints),
                                        three_slots(c), c.list(points()), grouping(c),
                                        c.list(points()), c.result(4));
     }},
    {"hard_voxelize",
     [](Caller &c) {
       const gpcl_detector_options options{{1, 1, 2}, {0, 0, 0, 18, 19, 20}, 2, 2000, true};
       const gpcl_detector_voxels outputs{c.result(2 * kStride), c.result(16), c.result(4, kPoints),
                                          c.result(16),          c.result(4),  c.result(4)};
       return gpcl_hard_voxelize(c.context(), c.batch(points(), kPoints, kStride / sizeof(float)),
                                 c.place(options), c.place(outputs));
     }},
    {"batch_search",
     [](Caller &c) {
       return gpcl_batch_search(c.context(), positions(c, 90), positions(c, kPoints),
                                c.place(gpcl_batch_search_options{3, false, false}), c.result(4),
                                c.result(4));
     }},
    {"index_build",
     [](Caller &c) {
       gpcl_index **index = c.place<gpcl_index *>(nullptr);
       const gpcl_status status = gpcl_index_build(c.context(), c.cloud(), index);
       return status == GPCL_OK ? c.adopt(*index) : status;
     }},
    {"nearest_search",
     [](Caller &c) {
       gpcl_index *index = c.index();
       return gpcl_nearest_search(c.context(), index, c.cloud(), 3, c.neighbours());
     }},
    {"radius_search",
     [](Caller &c) {
       gpcl_index *index = c.index();
       return gpcl_radius_search(c.context(), index, c.cloud(), c.place(kNear), c.neighbours());
     }},
    {"encode",
     [](Caller &c) {
       gpcl_encode_options options{};
       options.leaf = 0.5;
       options.fields = c.place(gpcl_field_choice{c.text("intensity"), 0.5});
       options.field_count = 1;
       return gpcl_encode(c.context(), c.cloud(), c.place(options), c.result(1),
                          c.filled<gpcl_encode_report>());
     }},
    {"decode",
     [](Caller &c) {
       const Bytes frame = c.frame();
       const gpcl_point_type type = {kStride, c.fields(), 4, c.list(Bytes(kStride, 7))};
       return gpcl_decode(c.context(), c.list(frame), frame.size(), c.place(type),
                          c.result(kStride));
     }},
    {"octree_build",
     [](Caller &c) {
       gpcl_octree **octree = c.place<gpcl_octree *>(nullptr);
       const gpcl_status status =
           gpcl_octree_build(c.context(), c.cloud(), c.place(gpcl_octree_options{}), octree);
       return status == GPCL_OK ? c.adopt(*octree) : status;
     }},
    {"octree_get_level",
     [](Caller &c) {
       gpcl_octree *octree = c.octree();
       gpcl_octree_nodes nodes{};
       nodes.keys = c.result(8);
       nodes.labels = c.result(4);
       return gpcl_octree_get_level(c.context(), octree, 5, c.place(nodes));
     }},
    {"octree_get_leaves",
     [](Caller &c) {
       gpcl_octree *octree = c.octree();
       const gpcl_octree_leaves leaves = {c.result(8), c.result(4), c.result(4)};
       return gpcl_octree_get_leaves(c.context(), octree, c.place(leaves));
     }},
    {"octree_means",
     [](Caller &c) {
       gpcl_octree *octree = c.octree();
       const gpcl_field field = {c.text("intensity"), 12, GPCL_FLOAT32, 1, GPCL_MERGE_MEAN};
       return gpcl_octree_means(c.context(), octree, c.cloud(), c.place(field), c.result(4));
     }},
    {"octree_locate",
     [](Caller &c) {
       gpcl_octree *octree = c.octree();
       return gpcl_octree_locate(c.context(), octree, c.cloud(), c.result(4), c.result(4));
     }},
    {"octree_nearest_search",
     [](Caller &c) {
       gpcl_octree *octree = c.octree();
       return gpcl_octree_nearest_search(c.context(), octree, c.cloud(), 3, c.neighbours());
     }},
    {"octree_radius_search",
     [](Caller &c) {
       gpcl_octree *octree = c.octree();
       return gpcl_octree_radius_search(c.context(), octree, c.cloud(), c.place(kNear),
                                        c.neighbours());
     }},
    {"octree_box_search", [](Caller &c) {
       gpcl_octree *octree = c.octree();
       return gpcl_octree_box_search(c.context(), octree, c.list<double>({1, 2, 3, 15, 16, 17}), 1,
                                     c.neighbours());
     }}};

// Runs every case with each of its pointers in turn in a loan of at least `least_loan` bytes.
void expect_pointers_held(const gpcl_context_options &options, size_t least_loan) {
  mallopt(M_PERTURB, 0xA5); // spoils freed memory, so that reading it shows without a sanitizer
  for (const auto &[name, call] : kCases) {
    Caller plain(options, kNothing, 0);
    ASSERT_EQ(call(plain), GPCL_OK) << name << ": " << gpcl_last_error(plain.context());
    const std::vector<Bytes> expected = plain.outcome();
    ASSERT_FALSE(expected.at(0).empty()) << name;
    for (size_t chosen = 0; chosen < plain.placed(); chosen++) {
      SCOPED_TRACE(name + ", pointer " + std::to_string(chosen));
      Caller caller(options, chosen, least_loan);
      ASSERT_EQ(call(caller), GPCL_OK) << gpcl_last_error(caller.context());
      EXPECT_TRUE(caller.outcome() == expected);
    }
  }
  mallopt(M_PERTURB, 0);
}

gpcl_context_options on(gpcl_backend backend) {
  gpcl_context_options options{};
  options.backend = backend;
  options.threads = 1;
  return options;
}

TEST(LentMemory, HasACaseForEveryOperationThatTakesAPointer) {
  for (const gpcl_operation *operation : all_operations())
    EXPECT_EQ(kCases.count(operation->name), operation->name != std::string("octree_copy_to_host"))
        << operation->name;
}

TEST(LentMemory, IsNotFreedByALargerCallThatPointsIntoIt) {
  expect_pointers_held(on(GPCL_BACKEND_CPU), 0);
}

TEST(LentMemory, IsNotReusedByASmallerCallThatPointsIntoIt) {
  expect_pointers_held(on(GPCL_BACKEND_CPU), 2 * kPoints * kStride);
}

TEST(LentMemory, IsNotFreedToMeetTheCapWhileACallPointsIntoIt) {
  gpcl_context_options options = on(GPCL_BACKEND_CPU);
  options.scratch_cap = 1;
  expect_pointers_held(options, 0);
}

// There the loan is pinned memory, which also carries the uploads.
TEST(LentMemory, IsHeldOnCuda) {
  gpcl_device_info info{};
  if (!gpcl_describe_device(GPCL_BACKEND_CUDA, 0, &info) || !info.usable)
    GTEST_SKIP() << info.detail;
  expect_pointers_held(on(GPCL_BACKEND_CUDA), 0);
}

TEST(LentMemory, IsReusedOnceNoPointerLeadsThere) {
  const Context context = make_context();
  const gpcl_cloud cloud = gpcl_float_cloud(points().data(), kPoints, kStride / sizeof(float));
  gpcl_voxel_options options{};
  options.grid = kGrid;
  gpcl_array result{};
  gpcl_outputs outputs{};
  outputs.points = &result;
  const auto filter = [&](const void *blank) {
    options.blank = blank;
    EXPECT_EQ(gpcl_voxel_grid(context.get(), &cloud, &options, &outputs), GPCL_OK);
    return result.data;
  };
  const void *first = filter(nullptr);
  EXPECT_EQ(filter(nullptr), first);
  EXPECT_NE(filter(first), first);
  EXPECT_EQ(filter(nullptr), first);
}

} // namespace
} // namespace operations_test
