// Each bad argument gets its status and a message that names the cause.
#include "support/backends.h"

namespace core_test {
namespace {

// Stores a number that is none of an enumeration's values, as a C caller can.
template <typename Enum>
void set_unknown(Enum &value) {
  const int unknown = 77;
  static_assert(sizeof value == sizeof unknown, "a C enumeration is an int");
  std::memcpy(&value, &unknown, sizeof value);
}

// Valid arguments for every function, of which a case spoils one.
struct Arguments {
  Arguments() {
    cloud.fields = fields.data();
    points = make_array(source.bytes.data(), source.count, GPCL_MEMORY_HOST, 0);
    outputs.points = &points;
    steps[0].box = &box;
    steps[1].voxel = &voxel;
    buckets.order = &lent;
  }

  Cloud source = scan(velodyne22(), 100);
  std::vector<gpcl_field> fields = source.layout.fields;
  gpcl_cloud cloud = source.view();
  gpcl_voxel_options voxel = voxels(1);
  gpcl_box box = box_between({-1, -1, -1}, {1, 1, 1});
  gpcl_limits limits = limits_on("z", -1, 1);
  gpcl_range range = {1, 5, false};
  gpcl_step steps[2] = {};
  gpcl_grid grid{};
  gpcl_buckets buckets{};
  Indices list = Indices(100, 0);
  gpcl_array list_array = make_array(list.data(), list.size(), GPCL_MEMORY_HOST, list.size());
  gpcl_array points{}; // in place, so that any early write shows in the input
  gpcl_array lent{};
  gpcl_outputs outputs{};
};

using Function = gpcl_status (*)(gpcl_context *, Arguments &);
using Functions = std::vector<Function>;
using Spoil = std::function<void(Arguments &)>;

gpcl_status voxel(gpcl_context *c, Arguments &a) {
  return gpcl_voxel_grid(c, &a.cloud, &a.voxel, &a.outputs);
}
gpcl_status crop(gpcl_context *c, Arguments &a) {
  return gpcl_crop_box(c, &a.cloud, &a.box, &a.outputs);
}
gpcl_status pass(gpcl_context *c, Arguments &a) {
  return gpcl_pass_through(c, &a.cloud, &a.limits, &a.outputs);
}
gpcl_status steps(gpcl_context *c, Arguments &a) {
  return gpcl_run_chain(c, &a.cloud, a.steps, 2, &a.outputs);
}
gpcl_status grid(gpcl_context *c, Arguments &a) {
  return gpcl_find_grid(c, &a.cloud, &a.voxel.grid, &a.grid, GPCL_MEMORY_HOST);
}
gpcl_status hash(gpcl_context *c, Arguments &a) {
  return gpcl_hash_buckets(c, &a.cloud, &a.voxel.grid, &a.buckets);
}
gpcl_status mark(gpcl_context *c, Arguments &a) {
  return gpcl_mark_first_in_bucket(c, &a.list_array, &a.lent);
}
gpcl_status squeeze(gpcl_context *c, Arguments &a) {
  return gpcl_compact(c, &a.cloud, &a.list_array, &a.outputs);
}

Functions with_grid() {
  return {voxel, steps, grid, hash};
}
Functions with_position() {
  return {voxel, crop, pass, steps, grid, hash};
}
Functions with_cloud() {
  return {voxel, crop, pass, steps, grid, hash, squeeze};
}
Functions with_outputs() {
  return {voxel, crop, pass, steps, squeeze};
}

class BadArgument : public OnBackend {
protected:
  static void refuses(const Functions &functions, const char *cause, const Spoil &spoil,
                      gpcl_status status = GPCL_ERROR_ARGUMENT) {
    for (size_t i = 0; i < functions.size(); ++i) {
      SCOPED_TRACE(std::string(cause) + ", function " + std::to_string(i));
      Arguments arguments;
      const Bytes input = arguments.source.bytes;
      spoil(arguments);
      EXPECT_STREQ(gpcl_status_name(functions[i](context(), arguments)), gpcl_status_name(status));
      EXPECT_TRUE(mentions(gpcl_last_error(context()), cause));
      EXPECT_TRUE(arguments.source.bytes == input);
    }
  }

  static void expect_refused(gpcl_status status, const char *cause) {
    EXPECT_EQ(status, GPCL_ERROR_ARGUMENT) << cause;
    EXPECT_TRUE(mentions(gpcl_last_error(context()), cause));
  }
};
GPCL_RUN_ON_EVERY_BACKEND(BadArgument);

TEST_P(BadArgument, IsForgottenByTheNextGoodCall) {
  for (const Function function : {voxel, crop, pass, steps, grid, hash, mark, squeeze}) {
    refuses({voxel}, "leaf", [](Arguments &a) { a.voxel.grid.leaf[0] = 0; });
    Arguments good;
    EXPECT_EQ(function(context(), good), GPCL_OK);
    EXPECT_STREQ(gpcl_last_error(context()), "");
    EXPECT_EQ(gpcl_last_backend(context()), backend());
  }
}

TEST_P(BadArgument, NullPointerIsNamed) {
  Arguments a;
  gpcl_context *c = context();
  const gpcl_grid_spec *spec = &a.voxel.grid;
  expect_refused(gpcl_voxel_grid(c, nullptr, &a.voxel, &a.outputs), "cloud");
  expect_refused(gpcl_voxel_grid(c, &a.cloud, nullptr, &a.outputs), "options");
  expect_refused(gpcl_voxel_grid(c, &a.cloud, &a.voxel, nullptr), "outputs");
  expect_refused(gpcl_crop_box(c, &a.cloud, nullptr, &a.outputs), "box");
  expect_refused(gpcl_pass_through(c, &a.cloud, nullptr, &a.outputs), "limits");
  expect_refused(gpcl_run_chain(c, &a.cloud, nullptr, 2, &a.outputs), "steps");
  expect_refused(gpcl_find_grid(c, &a.cloud, nullptr, &a.grid, GPCL_MEMORY_HOST), "spec");
  expect_refused(gpcl_find_grid(c, &a.cloud, spec, nullptr, GPCL_MEMORY_HOST), "grid");
  expect_refused(gpcl_hash_buckets(c, &a.cloud, spec, nullptr), "buckets");
  expect_refused(gpcl_mark_first_in_bucket(c, nullptr, &a.lent), "bucket_of_point");
  expect_refused(gpcl_mark_first_in_bucket(c, &a.list_array, nullptr), "markers");
  expect_refused(gpcl_compact(c, &a.cloud, nullptr, &a.outputs), "markers");
  expect_refused(gpcl_reserve(c, nullptr), "use");
  for (const Function function : {voxel, crop, pass, steps, grid, hash, mark, squeeze})
    EXPECT_EQ(function(nullptr, a), GPCL_ERROR_ARGUMENT);
}

TEST_P(BadArgument, CloudThatMakesNoSenseIsRefused) {
  refuses(with_cloud(), "data", [](Arguments &a) { a.cloud.data = nullptr; });
  refuses(with_cloud(), "stride", [](Arguments &a) { a.cloud.stride = 0; });
  refuses(with_cloud(), "memory", [](Arguments &a) { set_unknown(a.cloud.memory); });
  refuses(with_cloud(), "row_stride", [](Arguments &a) {
    a.cloud.width = 10;
    a.cloud.row_stride = 10 * a.cloud.stride - 1;
  });
  refuses(with_cloud(), "width", [](Arguments &a) { a.cloud.row_stride = 1000; });
}

TEST_P(BadArgument, SizePastALimitIsRefusedBeforeAnyPointIsRead) {
  refuses(
      with_position(), "points", [](Arguments &a) { a.cloud.count = GPCL_MAX_POINTS + 1; },
      GPCL_ERROR_LIMIT);
  refuses(
      with_cloud(), "stride", [](Arguments &a) { a.cloud.stride = GPCL_MAX_STRIDE + 1; },
      GPCL_ERROR_LIMIT);
  const auto too_many_indices = [](Arguments &a) {
    a.cloud.indices = a.list.data();
    a.cloud.index_count = GPCL_MAX_POINTS + 1;
  };
  refuses(with_position(), "ind", too_many_indices, GPCL_ERROR_LIMIT);
  refuses(
      {mark}, "limit", [](Arguments &a) { a.list_array.count = GPCL_MAX_POINTS + 1; },
      GPCL_ERROR_LIMIT);
}

TEST_P(BadArgument, IndexOutOfRangeIsNamed) {
  for (const int32_t index : {100, -1, INT32_MAX, INT32_MIN})
    refuses(with_cloud(), std::to_string(index).c_str(), [=](Arguments &a) {
      a.list.back() = index;
      a.cloud.indices = a.list.data();
      a.cloud.index_count = a.list.size();
    });
}

TEST_P(BadArgument, BadPositionFieldIsNamed) {
  refuses(with_position(), "fields", [](Arguments &a) { a.cloud.fields = nullptr; });
  refuses(with_position(), "z", [](Arguments &a) { a.fields[2].name = "height"; });
  refuses(with_position(), "float", [](Arguments &a) { a.fields[1].type = GPCL_INT32; });
  refuses(with_position(), "x", [](Arguments &a) { a.fields[0].count = 2; });
}

TEST_P(BadArgument, FieldBeyondThePointIsNamed) {
  refuses(with_position(), "time", [](Arguments &a) { a.fields[5].offset += 1; });
  refuses(with_position(), "time", [](Arguments &a) { a.fields[5].offset = SIZE_MAX - 1; });
  refuses(with_position(), "ring", [](Arguments &a) { a.fields[4].count = 4; });
  refuses(with_position(), "ring", [](Arguments &a) { a.fields[4].count = SIZE_MAX / 2 + 2; });
}

TEST_P(BadArgument, FieldThatCannotBeMergedIsNamed) {
  const Functions merging = {voxel, steps};
  refuses(merging, "ring", [](Arguments &a) { set_unknown(a.fields[4].type); });
  refuses(merging, "ring", [](Arguments &a) { set_unknown(a.fields[4].merge); });
  refuses(merging, "ring", [](Arguments &a) { a.fields[4].merge = GPCL_MERGE_COLOR; });
  refuses(merging, "time", [](Arguments &a) { a.fields[5].merge = GPCL_MERGE_NORMAL; });
  refuses(merging, "time", [](Arguments &a) { a.fields[5].merge = GPCL_MERGE_LABEL; });
  refuses(merging, "tag",
          [](Arguments &a) { a.fields[3] = field("tag", 12, GPCL_UINT8, 2, GPCL_MERGE_LABEL); });
}

TEST_P(BadArgument, GridThatMakesNoSenseIsRefused) {
  size_t axis = 0;
  for (const double leaf : {0.0, -0.5, kNan, -kInfinity})
    refuses(with_grid(), "leaf", [&](Arguments &a) { a.voxel.grid.leaf[axis++ % 3] = leaf; });
  refuses(with_grid(), "anchor", [](Arguments &a) { set_unknown(a.voxel.grid.anchor); });
  refuses(with_grid(), "origin", [](Arguments &a) {
    a.voxel.grid.anchor = GPCL_ANCHOR_GIVEN;
    a.voxel.grid.origin[1] = kNan;
  });
  refuses({voxel, steps}, "policy", [](Arguments &a) { set_unknown(a.voxel.policy); });
}

TEST_P(BadArgument, LeafBelowTheSmallestIsPastALimit) {
  refuses(
      with_grid(), "leaf", [](Arguments &a) { a.voxel.grid.leaf[2] = GPCL_MIN_LEAF / 2; },
      GPCL_ERROR_LIMIT);
}

TEST_P(BadArgument, LimitsOnAnAbsentFieldNameIt) {
  refuses({pass, voxel, steps}, "reflectivity",
          [](Arguments &a) { a.voxel.limits = a.limits = limits_on("reflectivity", 0, 1); });
}

TEST_P(BadArgument, MatrixThatIsNotFiniteIsRefused) {
  Matrix matrix = kPose;
  matrix[7] = kNan;
  refuses({crop, steps}, "transform", [&](Arguments &a) { a.box.transform = matrix.data(); });
  refuses({crop, steps}, "rotation", [](Arguments &a) { a.box.rotation[1] = kInfinity; });
  refuses({steps}, "transform", [&](Arguments &a) {
    a.steps[0] = {};
    a.steps[0].transform = matrix.data();
  });
}

TEST_P(BadArgument, ChainThatMakesNoSenseIsRefused) {
  refuses({steps}, "step", [](Arguments &a) { a.steps[0] = {}; });
  refuses({steps}, "step", [](Arguments &a) { a.steps[0].range = &a.range; });
}

TEST_P(BadArgument, OutputThatTheFilterDoesNotHaveIsNamed) {
  const Functions selecting = {crop, pass, squeeze};
  refuses({voxel, steps}, "indices", [](Arguments &a) { a.outputs.indices = &a.lent; });
  refuses({voxel, steps}, "removed", [](Arguments &a) { a.outputs.removed = &a.lent; });
  refuses(selecting, "voxel", [](Arguments &a) { a.outputs.points_per_voxel = &a.lent; });
  refuses(selecting, "voxel", [](Arguments &a) { a.outputs.voxel_cells = &a.lent; });
  refuses(selecting, "voxel", [](Arguments &a) { a.outputs.voxel_of_point = &a.lent; });
  refuses(selecting, "grid", [](Arguments &a) { a.outputs.grid = &a.grid; });
}

TEST_P(BadArgument, OutputThatMakesNoSenseIsNamed) {
  refuses(with_outputs(), "points", [](Arguments &a) { a.points.data = nullptr; });
  refuses(with_outputs(), "memory", [](Arguments &a) { set_unknown(a.points.memory); });
  uint32_t count = 0;
  refuses(with_outputs(), "device", [&](Arguments &a) { a.outputs.device_count = &count; });
}

TEST_P(BadArgument, MarkersOfAnotherLengthAreRefused) {
  refuses({squeeze}, "markers", [](Arguments &a) { a.list_array.count = 99; });
  refuses({squeeze}, "markers", [](Arguments &a) { a.list_array.data = nullptr; });
}

TEST_P(BadArgument, BucketOutOfRangeIsRefused) {
  for (const int32_t bucket : {100, -2, INT32_MAX})
    refuses({mark}, "bucket", [=](Arguments &a) { a.list[50] = bucket; });
}

} // namespace
} // namespace core_test
