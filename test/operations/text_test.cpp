// Printing a task, and parsing it back.
#include "support.h"

#include <clocale>
#include <cmath>
#include <cstring>
#include <iterator>
#include <random>
#include <sstream>

namespace operations_test {
namespace {

using Parser = std::unique_ptr<gpcl_parser, decltype(&gpcl_parser_destroy)>;

Parser parser_for(const gpcl_operation *operation) {
  return {gpcl_parser_create(operation), gpcl_parser_destroy};
}

std::string text_of(const gpcl_task &task) {
  std::string text(gpcl_print_task(&task, nullptr, 0), '?');
  EXPECT_EQ(gpcl_print_task(&task, text.data(), text.size() + 1), text.size());
  return text;
}

// Reads all words but the first, which is the command.
gpcl_task parse(const Parser &parser, const std::string &text) {
  std::istringstream stream(text);
  const std::vector<std::string> words{std::istream_iterator<std::string>(stream), {}};
  for (size_t i = 1; i < words.size(); ++i) {
    const char *option = words[i].c_str();
    const bool has_value = i + 1 < words.size() && words[i + 1].rfind("--", 0) != 0;
    EXPECT_STREQ(gpcl_parser_read(parser.get(), option, has_value ? words[++i].c_str() : nullptr),
                 nullptr);
  }
  gpcl_task task{};
  EXPECT_STREQ(gpcl_parser_get_task(parser.get(), &task), nullptr);
  return task;
}

// Random values for the parameters that have words on a command line.
class RandomOptions {
public:
  RandomOptions(const gpcl_operation *operation, std::mt19937 &random)
      : task(default_task(operation)), random_(random) {
    std::memcpy(words_, operation->defaults, operation->options_size);
    task.options = words_;
    const auto parameters = parameters_of(operation);
    for (size_t i = 0; i < parameters.size(); ++i)
      if (parameters[i]->option || i < operation->step_parameters)
        fill(*parameters[i]);
  }

  gpcl_task task;

private:
  template <typename Value>
  void put(size_t offset, Value value) {
    std::memcpy(reinterpret_cast<char *>(words_) + offset, &value, sizeof(Value));
  }

  double real() {
    const double any = std::uniform_real_distribution<double>(-3, 9)(random_);
    const double kinds[] = {any, static_cast<float>(any), std::round(any), any * 1e-9, any * 1e200};
    return random_() % 20 ? kinds[random_() % std::size(kinds)] : INFINITY;
  }

  void fill(const gpcl_parameter &parameter) {
    const size_t at = parameter.offset;
    size_t choices = 0;
    while (parameter.choices && parameter.choices[choices])
      ++choices;
    if (parameter.notation == GPCL_NOTATION_ORIGIN) {
      const auto anchor = static_cast<gpcl_anchor>(random_() % 3);
      put(at - offsetof(gpcl_grid_spec, origin) + offsetof(gpcl_grid_spec, anchor), anchor);
      if (anchor != GPCL_ANCHOR_GIVEN)
        return;
    }
    for (double &number : matrix_)
      number = parameter.type == GPCL_PARAMETER_DOUBLE_POINTER ? real() : number;
    if (parameter.type == GPCL_PARAMETER_BOOL)
      put(at, random_() % 2 == 0);
    else if (parameter.type == GPCL_PARAMETER_FIELD)
      put(at, "intensity");
    else if (parameter.type == GPCL_PARAMETER_DOUBLE_POINTER)
      put<const double *>(at, random_() % 2 ? matrix_ : nullptr);
    else if (parameter.type != GPCL_PARAMETER_DOUBLE)
      put<uint32_t>(at, choices ? random_() % choices : random_() >> random_() % 32);
    for (size_t i = 0; parameter.type == GPCL_PARAMETER_DOUBLE && i < parameter.count; ++i)
      put(at + i * sizeof(double), real());
  }

  std::mt19937 &random_;
  uint64_t words_[32] = {};
  double matrix_[12] = {};
};

// A parameter's bytes, or those that it points to.
std::string value_of(const gpcl_task &task, const gpcl_parameter &parameter) {
  const char *member = static_cast<const char *>(task.options) + parameter.offset;
  const char *target = nullptr;
  switch (parameter.type) {
  case GPCL_PARAMETER_BOOL:
    return {member, sizeof(bool)};
  case GPCL_PARAMETER_INT32:
  case GPCL_PARAMETER_UINT32:
    return {member, sizeof(uint32_t)};
  case GPCL_PARAMETER_UINT64:
  case GPCL_PARAMETER_DOUBLE:
    return {member, parameter.count * sizeof(double)};
  default:
    std::memcpy(&target, member, sizeof target);
    if (!target || parameter.type == GPCL_PARAMETER_FIELD)
      return target ? target : "";
    return {target, parameter.count * sizeof(double)};
  }
}

TEST(TaskText, WhateverTheCheckAcceptsIsParsedBackExactly) {
  const Context context = make_context();
  std::mt19937 random(1);
  for (const gpcl_operation *operation : all_operations()) {
    if (!operation->command && !operation->step)
      continue;
    int valid = 0;
    // Few draws suit the normals, which need one of two parameters to be 0.
    for (int round = 0; round < 3000 && valid < 300; ++round) {
      const RandomOptions given(operation, random);
      if (gpcl_check_task(context.get(), &given.task) != GPCL_OK)
        continue;
      ++valid;
      SCOPED_TRACE(text_of(given.task));
      const Parser parser = parser_for(operation);
      const gpcl_task parsed = parse(parser, text_of(given.task));
      for (const gpcl_parameter *parameter : parameters_of(operation))
        ASSERT_EQ(value_of(parsed, *parameter), value_of(given.task, *parameter))
            << parameter->name;
    }
    EXPECT_GT(valid, 30) << operation->name;
  }
}

TEST(TaskText, NamesOnlyWhatIsNeededOrNotTheDefault) {
  const std::pair<const char *, const char *> cases[] = {
      {"voxel_grid", "voxel --leaf 0.1,0.1,0.1"},
      {"segment_plane", "plane --threshold 0.1 --no-refine"},
      {"voxel_grid", "voxel --leaf 1,2,inf --policy uniform --origin min --limits z,-1,3"},
      {"crop_box", "crop --min -inf,-inf,-inf --max inf,inf,inf"},
      {"crop_box", "crop --min 1,1,1 --max 0,0,0 --rotation 0,0,0.5 --negative"},
      {"pass_through", "chain --pass-through ,0,1 --negative"},
      {"remove_radius_outliers", "outliers --radius 0.5 --min-neighbours 5 --exclusive"},
      {"remove_statistical_outliers", "outliers --mean-k 20 --std-mul 1.5"}};
  for (const auto &[name, text] : cases) {
    const Parser parser = parser_for(gpcl_find_operation(name));
    EXPECT_EQ(text_of(parse(parser, text)), text);
  }
}

TEST(TaskText, IsCutShortLikeSnprintfAndEmptyWithoutACommand) {
  char text[8];
  gpcl_task task = default_task(gpcl_find_operation("range"));
  EXPECT_EQ(gpcl_print_task(&task, text, sizeof text), std::strlen("chain --range 0,inf"));
  EXPECT_STREQ(text, "chain -");
  task = default_task(gpcl_find_operation("decode"));
  EXPECT_EQ(gpcl_print_task(&task, text, sizeof text), 0u);
  EXPECT_STREQ(text, "");
  EXPECT_EQ(gpcl_print_task(nullptr, text, sizeof text), 0u);
}

TEST(TaskText, IgnoresTheProgramsLocale) {
  const locale_t german = newlocale(LC_NUMERIC_MASK, "de_DE.UTF-8", nullptr);
  if (!german)
    GTEST_SKIP() << "the locale de_DE.UTF-8 is not installed";
  const locale_t before = uselocale(german);
  const Parser parser = parser_for(gpcl_find_operation("range"));
  EXPECT_EQ(text_of(parse(parser, "chain --range 0.5,2.5")), "chain --range 0.5,2.5");
  EXPECT_EQ(uselocale(before), german);
  freelocale(german);
}

TEST(TaskText, RefusesAZeroThatWouldMeanNotSet) {
  const char *const cases[][3] = {{"octree_build", "--depth", "from 1 to 21"},
                                  {"encode", "--leaf", "one positive number"}};
  const Parser octree = parser_for(gpcl_find_operation("octree_build"));
  const Parser encode = parser_for(gpcl_find_operation("encode"));
  for (const auto &[name, option, cause] : cases) {
    gpcl_parser *parser = (std::strcmp(name, "encode") == 0 ? encode : octree).get();
    for (const char *value : {"0", "-0", "-1"})
      EXPECT_TRUE(mentions(gpcl_parser_read(parser, option, value), cause)) << value;
    EXPECT_STREQ(gpcl_parser_read(parser, option, "1"), nullptr);
  }
}

TEST(TaskText, ABadValueIsExplainedAndChangesNothing) {
  const Parser parser = parser_for(gpcl_find_operation("voxel_grid"));
  gpcl_task task{};
  EXPECT_TRUE(mentions(gpcl_parser_read(parser.get(), "--leaf", "-1"), "positive"));
  EXPECT_TRUE(mentions(gpcl_parser_get_task(parser.get(), &task), "needs a leaf size"));
  const std::string text = "voxel --leaf 1,1,1 --policy first";
  task = parse(parser, text);
  const char *const cases[][3] = {
      {"--leaf", "2,2", "one positive number or three"},
      {"--leaf", nullptr, "needs SIZE|X,Y,Z"},
      {"--policy", "last", "is not centroid, first, nearest, uniform or uniform-1.12"},
      {"--min-points", "4294967296", "whole number"},
      {"--min-points", "1.5", "whole number"},
      {"--origin", "1,2,x", "three numbers"},
      {"--limits", "z,1", "needs FIELD,MIN,MAX"},
      {"--limits", "z,1,nan", "needs a number"},
      {"--negative", "yes", "takes no value"},
      {"--radius", "1", "no option of voxel_grid"}};
  for (const auto &[option, value, cause] : cases) {
    EXPECT_TRUE(mentions(gpcl_parser_read(parser.get(), option, value), cause));
    EXPECT_EQ(text_of(task), text);
  }
  EXPECT_STREQ(gpcl_parser_read(parser.get(), "--origin", "inf,0,0"), nullptr);
  EXPECT_TRUE(mentions(gpcl_parser_get_task(parser.get(), &task), "origin in x is inf"));
  EXPECT_EQ(gpcl_parser_create(nullptr), nullptr);
}

} // namespace
} // namespace operations_test
