// Properties that hold for every format, on seeded random clouds.
#include "files.h"

#include <clocale>
#include <cmath>
#include <cstring>
#include <random>

namespace tools_test {
namespace {

struct Format {
  const char *file;
  gpcl_encoding encoding;
};

std::ostream &operator<<(std::ostream &out, const Format &format) {
  return out << gpcl_cloud_format(format.file) << '_' << gpcl_encoding_name(format.encoding);
}

class RoundTrip : public FileTest, public testing::WithParamInterface<Format> {
protected:
  std::string write(const gpcl_cloud_file &file) const {
    EXPECT_EQ(save(path(GetParam().file), file, GetParam().encoding), "");
    return path(GetParam().file);
  }

  bool is_ply() const { return std::strcmp(GetParam().file, "a.ply") == 0; }

  // Random fields with random bits, but no NaN, whose payload text does not keep.
  gpcl_cloud_file random_cloud(unsigned seed, size_t width, size_t height) {
    static const char *const names[] = {"x", "y", "z", "intensity", "ring", "time"};
    std::mt19937_64 random(seed);
    fields_.clear();
    points_.clear();
    size_t stride = 0;
    for (size_t i = 0; i <= seed % std::size(names); i++) {
      const auto type = gpcl_type(1 + random() % (is_ply() ? GPCL_FLOAT64 : GPCL_UINT64));
      fields_.push_back({names[i], stride, type, is_ply() ? 1 : 1 + random() % 3, {}});
      stride += io_field_size(&fields_.back());
    }
    for (size_t point = 0; point < width * height; point++)
      for (const gpcl_field &field : fields_)
        for (size_t element = 0; element < field.count; element++) {
          uint64_t bits = random();
          bits = std::isnan(io_value_as_double(&bits, field.type)) ? 0 : bits;
          points_ += bytes_of({bits}).substr(0, io_type_size(field.type));
        }
    gpcl_cloud_file file = {};
    file.cloud.data = points_.data();
    file.cloud.count = width * height;
    file.cloud.stride = stride;
    file.cloud.fields = fields_.data();
    file.cloud.field_count = fields_.size();
    file.height = height;
    return file;
  }

  std::vector<gpcl_field> fields_;
  std::string points_;
};

TEST_P(RoundTrip, KeepsEveryFieldBitAndRow) {
  for (unsigned seed = 0; seed < 30; seed++) {
    SCOPED_TRACE(seed);
    const size_t height = 1 + seed % 4;
    const Cloud again(write(random_cloud(seed, seed, height)));
    ASSERT_EQ(again.cloud.field_count, fields_.size());
    for (size_t i = 0; i < fields_.size(); i++) {
      EXPECT_STREQ(again.cloud.fields[i].name, fields_[i].name);
      EXPECT_EQ(again.cloud.fields[i].type, fields_[i].type);
      EXPECT_EQ(again.cloud.fields[i].count, fields_[i].count);
    }
    EXPECT_EQ(again.bytes(), points_);
    EXPECT_EQ(again.height, height);
    EXPECT_EQ(again.encoding, GetParam().encoding);
    EXPECT_EQ(again.warning, "");
  }
}

TEST_P(RoundTrip, KeepsTheViewpoint) {
  gpcl_cloud_file file = random_cloud(2, 3, 1);
  const Numbers pose = {1.5, -2, 3, 0.5, -0.5, 0.5, 0.5};
  std::copy(pose.begin(), pose.end(), file.viewpoint);
  EXPECT_EQ(Cloud(write(file)).pose(), pose);
}

TEST_P(RoundTrip, ResolvesGapsPaddedRowsAndIndices) {
  const float rows[2][5] = {{-1, 10, -1, 11, -1}, {-1, 12, -1, 13, -1}};
  const gpcl_field x = {"x", sizeof(float), GPCL_FLOAT32, 0, {}};
  gpcl_cloud_file file = {};
  file.cloud = {rows, 4, 2 * sizeof(float), &x, 1, GPCL_MEMORY_HOST, 2, sizeof *rows, nullptr, 0};
  EXPECT_EQ(Cloud(write(file)).values("x"), (Numbers{10, 11, 12, 13}));
  const int32_t indices[] = {3, 0, 3};
  file.cloud.indices = indices;
  file.cloud.index_count = std::size(indices);
  EXPECT_EQ(Cloud(write(file)).values("x"), (Numbers{13, 10, 13}));
}

TEST_P(RoundTrip, AFileCutAtAnyLengthIsRefused) {
  const std::string whole = contents(write(random_cloud(5, 3, 2)));
  // Text that is cut within its last number cannot be told from a whole file.
  const bool is_text = GetParam().encoding == GPCL_ENCODING_ASCII;
  const size_t longest = is_text ? whole.rfind(' ') + 1 : whole.size() - 1;
  for (size_t length = 0; length <= longest; length++)
    ASSERT_TRUE(contains(read_error(put(GetParam().file, whole.substr(0, length))),
                         path(GetParam().file) + ": "))
        << length;
}

TEST_P(RoundTrip, ADamagedByteGivesAnErrorOrNoMorePointsThanTheFileCanHold) {
  const std::string whole = contents(write(random_cloud(5, 3, 2)));
  std::mt19937 random(1);
  for (size_t trial = 0; trial < 2 * whole.size(); trial++) {
    std::string damaged = whole;
    damaged[trial / 2] = static_cast<char>(trial % 2 ? random() : '0' + random() % 10);
    const std::string file = put(GetParam().file, damaged);
    const std::string error = read_error(file);
    if (error.empty())
      ASSERT_LE(Cloud(file).cloud.count, whole.size());
    else
      ASSERT_TRUE(contains(error, file + ": "));
  }
}

TEST_P(RoundTrip, IgnoresALocaleWithADecimalComma) {
  const locale_t german = newlocale(LC_NUMERIC_MASK, "de_DE.UTF-8", nullptr);
  if (!german)
    GTEST_SKIP() << "the locale de_DE.UTF-8 is not installed";
  const std::string source = put("source.pcd", text_pcd(xyz_fields, {"1.5 2 3"}));
  const locale_t before = uselocale(german);
  const std::string written = write(Cloud(source));
  EXPECT_EQ(uselocale(before), german);
  freelocale(german);
  EXPECT_EQ(Cloud(written).values("x"), Numbers{1.5});
}

INSTANTIATE_TEST_SUITE_P(Formats, RoundTrip,
                         testing::Values(Format{"a.pcd", GPCL_ENCODING_ASCII},
                                         Format{"a.pcd", GPCL_ENCODING_BINARY},
                                         Format{"a.pcd", GPCL_ENCODING_COMPRESSED},
                                         Format{"a.ply", GPCL_ENCODING_ASCII},
                                         Format{"a.ply", GPCL_ENCODING_BINARY}),
                         testing::PrintToStringParamName());

} // namespace
} // namespace tools_test
