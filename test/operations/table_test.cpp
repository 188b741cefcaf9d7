// Every row is sound, and a task gives what the filter's own function gives.
#include "support.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstring>
#include <random>
#include <set>

namespace operations_test {
namespace {

using Floats = std::vector<float>;

// The size of each operation's options in each release. A release adds those that are new.
const std::pair<const char *, size_t> released_sizes[] = {{"voxel_grid", 104},
                                                          {"crop_box", 120},
                                                          {"pass_through", 32},
                                                          {"range", 24},
                                                          {"transform", 96},
                                                          {"remove_radius_outliers", 16},
                                                          {"remove_statistical_outliers", 32},
                                                          {"encode", 104}};

bool is_released_size(const gpcl_operation *operation, size_t size) {
  return std::any_of(std::begin(released_sizes), std::end(released_sizes), [&](const auto &each) {
    return std::strcmp(each.first, operation->name) == 0 && each.second == size;
  });
}

class Table : public testing::Test {
protected:
  Table() {
    std::mt19937 random(1);
    std::uniform_real_distribution<float> coordinate(-2, 2);
    for (float &value : points)
      value = coordinate(random);
  }

  Floats result(gpcl_status status) const {
    EXPECT_EQ(status, GPCL_OK) << gpcl_last_error(context.get());
    const auto *first = static_cast<const float *>(lent.data);
    return status == GPCL_OK ? Floats(first, first + 4 * lent.count) : Floats();
  }

  gpcl_status run(const std::vector<gpcl_task> &tasks) {
    return gpcl_run_filters(context.get(), &cloud, tasks.data(), tasks.size(), &outputs);
  }

  void expect_refused(const gpcl_task &task, const char *cause) {
    EXPECT_EQ(run({task}), GPCL_ERROR_ARGUMENT);
    EXPECT_TRUE(mentions(gpcl_last_error(context.get()), cause));
  }

  Context context = make_context();
  Floats points = Floats(size_t{4} * 2000);
  gpcl_cloud cloud = gpcl_float_cloud(points.data(), points.size() / 4, 4);
  gpcl_array lent{};
  gpcl_outputs outputs{&lent, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr};
  gpcl_range range{0.5, 2, false};
};

TEST_F(Table, EachOperationIsFoundByTheNameOfItsFunction) {
  ASSERT_GE(all_operations().size(), 29u);
  for (const gpcl_operation *operation : all_operations()) {
    const std::string name = operation->name;
    EXPECT_EQ(gpcl_find_operation(operation->name), operation) << name;
    EXPECT_EQ(dlsym(RTLD_DEFAULT, ("gpcl_" + name).c_str()) == nullptr,
              name == "range" || name == "transform")
        << name;
    EXPECT_TRUE(operation->help) << name;
  }
  EXPECT_EQ(gpcl_find_operation("voxel"), nullptr);
  EXPECT_EQ(gpcl_find_operation(nullptr), nullptr);
  EXPECT_EQ(gpcl_get_parameter(nullptr, 0), nullptr);
}

// The library keeps a bit for each parameter, and copies of options in 256 bytes.
TEST_F(Table, EachRowKeepsWithinTheLimitsOfTheLibrary) {
  for (const gpcl_operation *operation : all_operations()) {
    SCOPED_TRACE(operation->name);
    const auto parameters = parameters_of(operation);
    EXPECT_LE(operation->options_size, 256u);
    EXPECT_LE(parameters.size(), 64u);
    ASSERT_LE(operation->step_parameters, parameters.size());
    EXPECT_TRUE(operation->is_filter || !operation->step);
    std::set<std::string> names;
    std::set<size_t> offsets;
    for (size_t i = 0; i < parameters.size(); ++i) {
      const gpcl_parameter &parameter = *parameters[i];
      SCOPED_TRACE(parameter.name);
      EXPECT_TRUE(names.insert(parameter.name).second && offsets.insert(parameter.offset).second);
      EXPECT_TRUE(parameter.help && parameter.offset < operation->options_size);
      const bool is_typed = parameter.option || i < operation->step_parameters;
      EXPECT_EQ(parameter.form != nullptr, is_typed && parameter.type != GPCL_PARAMETER_BOOL);
      EXPECT_TRUE(parameter.notation != GPCL_NOTATION_NONZERO || parameter.complaint);
      EXPECT_TRUE(!operation->step || !parameter.is_required || i < operation->step_parameters);
    }
  }
}

TEST_F(Table, DefaultsAreValidAndEveryFilterRunsWithThem) {
  for (const gpcl_operation *operation : all_operations()) {
    SCOPED_TRACE(operation->name);
    const gpcl_task task = default_task(operation);
    EXPECT_EQ(gpcl_check_task(context.get(), &task), GPCL_OK);
    if (operation->is_filter)
      EXPECT_FALSE(result(run({task})).empty());
    else
      expect_refused(task, "no filter");
  }
}

TEST_F(Table, TasksGiveWhatTheFiltersGiveOneAfterAnother) {
  const double shift[12] = {1, 0, 0, 0.5, 0, 1, 0, 0, 0, 0, 1, 0};
  gpcl_box box{};
  box.min[0] = box.min[1] = box.min[2] = -1;
  box.max[0] = box.max[1] = box.max[2] = 1.5;
  const gpcl_limits limits{"intensity", -1, 2, false, false, false};
  gpcl_voxel_options voxel{};
  voxel.grid.leaf[0] = voxel.grid.leaf[1] = voxel.grid.leaf[2] = 0.25;
  const gpcl_radius_outlier_options radius{0.4, 3, false, false};
  const gpcl_statistical_outlier_options statistical{4, 1, false, false, nullptr};
  const Floats together =
      result(run({task_of("transform", shift), task_of("range", range), task_of("crop_box", box),
                  task_of("pass_through", limits), task_of("voxel_grid", voxel),
                  task_of("remove_radius_outliers", radius),
                  task_of("remove_statistical_outliers", statistical)}));

  gpcl_context *c = context.get();
  const auto advance = [&](gpcl_status status) {
    const size_t before = points.size();
    points = result(status);
    EXPECT_LT(points.size(), before);
    cloud = gpcl_float_cloud(points.data(), points.size() / 4, 4);
  };
  gpcl_step steps[2] = {};
  steps[0].transform = shift;
  steps[1].range = &range;
  advance(gpcl_run_chain(c, &cloud, steps, 2, &outputs));
  advance(gpcl_crop_box(c, &cloud, &box, &outputs));
  advance(gpcl_pass_through(c, &cloud, &limits, &outputs));
  advance(gpcl_voxel_grid(c, &cloud, &voxel, &outputs));
  advance(gpcl_remove_radius_outliers(c, &cloud, &radius, &outputs));
  advance(gpcl_remove_statistical_outliers(c, &cloud, &statistical, &outputs));
  EXPECT_GT(together.size(), 100u);
  EXPECT_EQ(together, points);
}

TEST_F(Table, AChainMayHaveAnyLength) {
  EXPECT_EQ(result(run({})), points);
  std::vector<gpcl_task> tasks(40, default_task(gpcl_find_operation("transform")));
  tasks.back() = task_of("range", range);
  const Floats alone = result(run({tasks.back()}));
  EXPECT_LT(alone.size(), points.size());
  EXPECT_EQ(result(run(tasks)), alone);
  tasks.insert(tasks.begin(), 60, tasks.front());
  EXPECT_EQ(result(run(tasks)), alone);
  tasks.erase(tasks.begin(), tasks.end() - 20);
  EXPECT_EQ(result(run(tasks)), alone);
  gpcl_trim(context.get());
  EXPECT_EQ(result(run(tasks)), alone);
}

// test/abi shows that an earlier size is accepted once a struct has grown.
TEST_F(Table, ASizeThatNoReleaseHadIsRefused) {
  for (const gpcl_operation *operation : all_operations()) {
    SCOPED_TRACE(operation->name);
    gpcl_task task = default_task(operation);
    for (size_t size = 0; size <= operation->options_size + 8; ++size) {
      task.options_size = size;
      if (size == operation->options_size || is_released_size(operation, size))
        continue;
      ASSERT_EQ(gpcl_check_task(context.get(), &task), GPCL_ERROR_ARGUMENT) << size;
      EXPECT_EQ(gpcl_print_task(&task, nullptr, 0), 0u);
      expect_refused(task, "options_size is");
    }
  }
}

TEST_F(Table, EachSizeThatAReleaseHadIsAccepted) {
  if (sizeof(void *) != 8)
    GTEST_SKIP() << "the sizes are those of a 64-bit machine";
  for (const auto &[name, size] : released_sizes) {
    gpcl_task task = default_task(gpcl_find_operation(name));
    task.options_size = size;
    EXPECT_EQ(gpcl_check_task(context.get(), &task), GPCL_OK)
        << name << " has grown; add " << size << " to its row's earlier_sizes";
  }
}

TEST_F(Table, AMalformedTaskIsRefusedWithItsCause) {
  const gpcl_operation *operation = gpcl_find_operation("range");
  const gpcl_operation copy = *operation;
  expect_refused({nullptr, &range, sizeof range}, "not in the table");
  expect_refused({&copy, &range, sizeof range}, "not in the table");
  expect_refused({operation, nullptr, sizeof range}, "options of range are NULL");
  expect_refused({operation, &range, 0}, "options_size is 0");
  expect_refused({operation, &range, sizeof range + 8}, "in this release");
  EXPECT_EQ(gpcl_run_filters(context.get(), &cloud, nullptr, 1, &outputs), GPCL_ERROR_ARGUMENT);
  EXPECT_EQ(gpcl_check_task(context.get(), nullptr), GPCL_ERROR_ARGUMENT);
}

TEST_F(Table, CheckingATaskNeedsNoCloud) {
  const gpcl_limits limits{"ring", 0, 1, false, false, false};
  gpcl_task task = task_of("pass_through", limits);
  EXPECT_EQ(gpcl_check_task(context.get(), &task), GPCL_OK);
  expect_refused(task, "no field \"ring\"");
  range.min = -1;
  task = task_of("range", range);
  EXPECT_EQ(gpcl_check_task(context.get(), &task), GPCL_ERROR_ARGUMENT);
  EXPECT_TRUE(mentions(gpcl_last_error(context.get()), "a distance must be 0 or more"));
}

TEST_F(Table, GridsAndSearchesDescribeAndCheckTheirSettings) {
  const auto expect_checked = [&](const gpcl_task &task, const char *first, const char *cause) {
    ASSERT_TRUE(gpcl_get_parameter(task.operation, 0)) << cause;
    EXPECT_STREQ(gpcl_get_parameter(task.operation, 0)->name, first);
    EXPECT_EQ(gpcl_check_task(context.get(), &task), GPCL_ERROR_ARGUMENT);
    EXPECT_TRUE(mentions(gpcl_last_error(context.get()), cause));
  };
  for (const char *name : {"find_grid", "hash_buckets"})
    expect_checked(task_of(name, gpcl_grid_spec{}), "leaf", "leaf size in x is 0");
  for (const char *name : {"nearest_search", "octree_nearest_search"})
    expect_checked(task_of(name, size_t{0}), "k", "k is 0");
  for (const char *name : {"radius_search", "octree_radius_search"})
    expect_checked(task_of(name, gpcl_radius_options{-1, false, 0}), "radius", "radius is -1");
}

} // namespace
} // namespace operations_test
