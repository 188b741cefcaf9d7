// Frames that are cut short, damaged, forged or newer.
#include "support.h"

#include "plain_decoder.h"
#include "plain_stream.h"

namespace codec_test {
namespace {

enum { kVersion = 4, kHeaderBytes = 8, kFrameBytes = 12, kPoints = 20, kReferences = 34, kFlags };

Bytes small_frame() {
  return encode(one_cpu_thread(), scan(velodyne22(), 150).view(), at_step(0.01)).bytes;
}

uint32_t word_at(const Bytes &frame, size_t offset) {
  return static_cast<uint32_t>(load(&frame.at(offset), GPCL_UINT32));
}

Bytes forged(Bytes frame, size_t offset, gpcl_type type, Number value) {
  store(&frame.at(offset), type, value);
  plain::seal(frame);
  return frame;
}

Bytes with_record(Bytes frame, uint8_t tag) {
  const Bytes record = {tag, 0, 3, 0, 0, 0, 'a', 'b', 'c'};
  const uint32_t header = word_at(frame, kHeaderBytes);
  frame.insert(frame.begin() + header - 4, record.begin(), record.end());
  store(&frame[kHeaderBytes], GPCL_UINT32, header + record.size());
  return forged(frame, kFrameBytes, GPCL_UINT64, frame.size());
}

// The message, or "" if the frame decodes.
std::string complaint(gpcl_context *context, const Bytes &frame) {
  gpcl_array points{};
  const gpcl_status status = gpcl_decode(context, frame.data(), frame.size(), nullptr, &points);
  EXPECT_TRUE(status == GPCL_OK || (status == GPCL_ERROR_FORMAT && points.count == 0))
      << gpcl_status_name(status);
  return gpcl_last_error(context);
}

testing::AssertionResult says(const Bytes &frame, const char *words) {
  const std::string message = complaint(one_cpu_thread(), frame);
  return message.find(words) == std::string::npos
             ? testing::AssertionFailure() << '"' << message << '"'
             : testing::AssertionSuccess();
}

TEST(CodecDamage, TheChecksumIsCastagnolis) {
  const Bytes digits = {'1', '2', '3', '4', '5', '6', '7', '8', '9'};
  EXPECT_EQ(plain::crc32c(digits, 0, digits.size()), 0xE3069283u);
}

TEST(CodecDamage, EveryShorterFrameIsCutShort) {
  const Bytes frame = small_frame();
  for (size_t size = 0; size < frame.size(); ++size)
    ASSERT_TRUE(says(Bytes(frame.data(), frame.data() + size), "cut short")) << size;
}

TEST(CodecDamage, EveryFlippedBitIsFound) {
  Bytes frame = small_frame();
  for (size_t i = 0; i < frame.size(); ++i) {
    frame[i] ^= 1 << i % 8;
    ASSERT_NE(complaint(one_cpu_thread(), frame), "") << i;
    frame[i] ^= 1 << i % 8;
  }
}

TEST(CodecDamage, OtherFilesAndTrailingBytesAreNamed) {
  EXPECT_TRUE(says(read_file("data/driver.pcd"), "no .gpc frame"));
  Bytes frame = small_frame();
  frame.push_back(0);
  EXPECT_TRUE(says(frame, "1 more follow"));
}

TEST(CodecDamage, NewerFramesAskForANewerLibrary) {
  const Bytes frame = small_frame();
  EXPECT_TRUE(says(forged(frame, kVersion, GPCL_UINT32, 3), "version 3"));
  EXPECT_TRUE(says(forged(frame, kReferences, GPCL_UINT8, 1), "predicted from 1 other frame;"));
  EXPECT_TRUE(says(forged(frame, kFlags, GPCL_UINT8, 4), "newer"));
  EXPECT_TRUE(says(with_record(frame, 101), "newer"));
}

TEST(CodecDamage, AnOrderedFramesHeaderIsChecked) {
  enum { kStep = 24, kBlock = 32, kLayout = 38, kHeight, kNonFinite = 43, kBeams = 47, kSensor };
  enum { kOrigin = 65, kFirstWalk = 121 };
  const Bytes frame = read_file("data/golden/v2_ordered_lidar.gpc");
  EXPECT_TRUE(says(forged(frame, kLayout, GPCL_UINT8, 4), "unknown layout 4"));
  EXPECT_TRUE(says(forged(frame, kSensor, GPCL_UINT8, 3), "newer"));
  EXPECT_TRUE(says(forged(frame, kFirstWalk, GPCL_UINT8, 3), "newer"));
  EXPECT_TRUE(says(forged(frame, kFirstWalk, GPCL_UINT8, 0x40), "newer"));
  EXPECT_TRUE(says(forged(frame, kHeight, GPCL_UINT32, 0), "in 0 rows"));
  EXPECT_TRUE(says(forged(frame, kHeight, GPCL_UINT32, 7), "in 7 rows"));
  EXPECT_TRUE(says(forged(frame, kNonFinite, GPCL_UINT32, 1201), "1201 are not finite"));
  EXPECT_TRUE(says(forged(frame, kBlock, GPCL_UINT16, 257), "blocks have 257"));
  EXPECT_TRUE(says(forged(frame, kStep, GPCL_FLOAT64, 0), "rays but no step"));
  EXPECT_TRUE(says(forged(frame, kBeams, GPCL_UINT8, 0), "follows beams"));
  EXPECT_TRUE(says(forged(frame, kOrigin, GPCL_INT64, 0x1p62), "x axis"));
  EXPECT_TRUE(says(forged(frame, kPoints, GPCL_UINT32, 1.5e8), "cannot take"));
  for (size_t size = 0; size < frame.size(); ++size)
    ASSERT_TRUE(says(Bytes(frame.data(), frame.data() + size), "cut short")) << size;
}

TEST(CodecDamage, ASequenceMayNotClaimWhatItsLayoutLacks) {
  enum { kHeightModel = 36, kHeight = 39, kNonFinite = 43 };
  const Bytes tour = read_file("data/golden/v2_tour.gpc");
  EXPECT_TRUE(says(forged(tour, kHeightModel, GPCL_UINT8, kCones), "height model"));
  EXPECT_TRUE(says(forged(tour, kHeight, GPCL_UINT32, word_at(tour, kPoints)), "claims rows"));
  EXPECT_TRUE(says(forged(tour, kNonFinite, GPCL_UINT32, 1), "invalid points"));
}

TEST(CodecDamage, AContextTreesHeaderIsChecked) {
  enum { kForks = 93 };
  const Bytes frame = read_file("data/golden/v2_contexts_repeats.gpc");
  EXPECT_TRUE(says(forged(frame, kPoints, GPCL_UINT32, 0), "do not suit a context tree"));
  EXPECT_TRUE(says(forged(frame, kPoints, GPCL_UINT32, 0x1p24 + 1), "do not suit a context tree"));
  EXPECT_TRUE(says(forged(frame, kForks, GPCL_UINT8, 0xFF), "level 2 of its tree has too many"));
  EXPECT_TRUE(says(forged(frame, kPoints, GPCL_UINT32, 100), "has too many nodes"));
  EXPECT_TRUE(says(forged(frame, kPoints, GPCL_UINT32, 2499), "does not hold the points"));
}

TEST(CodecDamage, AnUnknownEvenRecordIsSkipped) {
  const Bytes frame = small_frame();
  EXPECT_TRUE(decode(one_cpu_thread(), with_record(frame, 100)).bytes ==
              decode(one_cpu_thread(), frame).bytes);
}

TEST(CodecDamage, AClaimOfManyPointsAllocatesNothing) {
  const Context context = make_context(GPCL_BACKEND_CPU);
  EXPECT_NE(complaint(context.get(), forged(small_frame(), kPoints, GPCL_UINT32, 1e8)), "");
  EXPECT_EQ(gpcl_get_memory_use(context.get()).allocations, 0u);
}

TEST(CodecHeader, IsReadFromItsOwnBytesAlone) {
  gpcl_encode_options options = at_step(0.25, {{"intensity", 0.5}});
  options.viewpoint[1] = -7;
  const Cloud cloud = finite_scan(velodyne22(), 100);
  Frame frame = encode(one_cpu_thread(), cloud.view(), options);
  const size_t bytes = frame.bytes.size();
  frame.bytes.resize(word_at(frame.bytes, kHeaderBytes));
  const gpcl_frame_header header = frame.header();
  EXPECT_EQ(header.version, 1u);
  EXPECT_EQ(header.bytes, bytes);
  EXPECT_EQ(header.points, 100u);
  EXPECT_EQ(header.step, 0.25);
  EXPECT_EQ(header.viewpoint[1], -7);
  EXPECT_EQ(header.stride, 22u);
  ASSERT_EQ(header.field_count, 6u);
  EXPECT_STREQ(header.fields[4].name, "ring");
  EXPECT_EQ(header.field_steps[3], 0.5);
  EXPECT_EQ(header.geometry_bytes + header.field_bytes[3] + header.field_bytes[4] +
                header.field_bytes[5],
            bytes);
}

TEST_P(Codec, TreatsAForgedFrameAsTheCpuAndThePlainDecoderDo) {
  Random random(13);
  int accepted = 0, refused = 0;
  for (const char *name :
       {"v1_rings", "v1_cones", "v1_wide", "v2_ordered_lidar", "v2_ordered_camera",
        "v2_ordered_utm", "v2_contexts_repeats", "v2_contexts_wide", "v2_tour"}) {
    const Bytes frame = read_file(std::string("data/golden/") + name + ".gpc");
    for (int round = 0; round < 30; ++round) {
      const size_t limit = round % 2 ? word_at(frame, kHeaderBytes) : frame.size();
      const Bytes changed = forged(frame, random.below(limit), GPCL_UINT8, random.below(256));
      const std::string message = complaint(context(), changed);
      ASSERT_EQ(message, complaint(one_cpu_thread(), changed));
      ++(message.empty() ? accepted : refused);
      ASSERT_TRUE(!message.empty() || decode(context(), changed).bytes == plain::decode(changed));
    }
  }
  EXPECT_TRUE(accepted > 5 && refused > 5) << accepted << ", " << refused;
}

// Replaces the tree of a frame of one lane, with tables that allow only forks and numbers of
// `length` bits. Each leaf then has 2^(length - 1) repeats, and the first `more` besides.
Bytes with_repeats(Bytes frame, int length, uint8_t more) {
  std::vector<bool> bits;
  const auto put = [&](uint32_t value, int count) {
    for (int i = 0; i < count; ++i)
      bits.push_back(value >> i & 1);
  };
  uint32_t next = 0;
  const auto skip_to = [&](uint32_t context) {
    const uint32_t code = context - next + 1;
    const int rest = std::ilogb(code);
    put(1u << rest, rest + 1);
    put(code, rest);
    next = context + 1;
  };
  const auto allow_only = [&](uint32_t context, int symbol) {
    skip_to(context);
    put(symbol, 4);
    for (int each = 0; each <= symbol; ++each)
      put(each == symbol, 4);
  };
  for (uint32_t context = 0; context < 28; ++context)
    allow_only(context, 1);
  for (int context = 40; context <= 57; ++context)
    allow_only(context, std::clamp(length - 15 * std::max(context - 55, 0), 0, 15));
  skip_to(72);
  put(0, 16 + 5);
  const size_t header = word_at(frame, kHeaderBytes);
  frame.resize(header);
  frame.resize(header + (bits.size() + 7) / 8 + 1 + 4);
  for (size_t i = 0; i < bits.size(); ++i)
    frame[header + i / 8] |= static_cast<uint8_t>(bits[i] << i % 8);
  frame[frame.size() - 5] = more;
  return forged(frame, kFrameBytes, GPCL_UINT64, frame.size());
}

TEST_P(Codec, RefusesRepeatsThatAddUpOnlyModuloAWord) {
  enum { kLayout = 38 };
  // A full cube of 512 leaves, each of which has two points.
  std::vector<Position> positions(1024);
  for (int i = 0; i < 1024; ++i)
    positions[i] = {i % 8 * 1.0, (i >> 3 & 7) * 1.0, (i >> 6 & 7) * 1.0};
  gpcl_encode_options options = at_best(1);
  options.only_listed = true;
  const Bytes cube = encode(one_cpu_thread(), cloud_at(positions).view(), options).bytes;
  ASSERT_EQ(cube[kLayout], GPCL_FRAME_BEST_TREE);
  EXPECT_EQ(complaint(context(), with_repeats(cube, 1, 0)), "");
  // 2^32 + 513 points in all, and then 2^32 + 1 or more in each leaf.
  for (const int length : {24, 33})
    EXPECT_NE(
        complaint(context(), forged(with_repeats(cube, length, 1), kPoints, GPCL_UINT32, 513)), "")
        << length;
}

TEST_P(Codec, LeavesABadFrameAsItWasWhenDecodingInPlace) {
  const Bytes good = small_frame();
  const Bytes shorter = forged(good, kPoints, GPCL_UINT32, word_at(good, kPoints) - 1);
  Bytes memory = shorter;
  memory.resize(150 * 22 + good.size());
  gpcl_array points = make_array(memory.data(), 150);
  EXPECT_EQ(gpcl_decode(context(), memory.data(), good.size(), nullptr, &points),
            GPCL_ERROR_FORMAT);
  EXPECT_TRUE(std::equal(shorter.begin(), shorter.end(), memory.begin()));
}

} // namespace
} // namespace codec_test
