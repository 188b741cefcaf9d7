#include "files.h"

namespace tools_test {
namespace {

using Ply = FileTest;

std::string ply(const std::string &format, const std::string &elements, const std::string &data) {
  return "ply\nformat " + format + " 1.0\ncomment a test\n" + elements + "end_header\n" + data;
}

TEST_F(Ply, ReadsEachEncodingAndSkipsListsAndOtherElementsAloud) {
  const std::string elements = "element face 1\nproperty list uchar short corners\n"
                               "element vertex 1\nproperty float32 x\n"
                               "property list ushort uchar tags\nproperty short ring\n";
  const std::pair<std::string, std::string> encodings[] = {
      {"ascii", "2 7 8\r\n1.5 1 9 -2\r\n"},
      {"binary_little_endian",
       bytes_of<uint8_t>({2, 7, 0, 8, 0, 0, 0, 192, 63, 1, 0, 9, 254, 255})},
      {"binary_big_endian", bytes_of<uint8_t>({2, 0, 7, 0, 8, 63, 192, 0, 0, 0, 1, 9, 255, 254})}};
  for (const auto &[format, data] : encodings) {
    const Cloud cloud(put("a.ply", ply(format, elements, data)));
    EXPECT_EQ(cloud.layout(), "x:float32 ring:int16");
    EXPECT_EQ(cloud.values("x"), Numbers{1.5});
    EXPECT_EQ(cloud.values("ring"), Numbers{-2});
    EXPECT_TRUE(contains(cloud.warning, "element 'face'; left out the list property 'tags'"));
  }
}

TEST_F(Ply, PacksColoursAndRenamesNormalsAsPclDoes) {
  const std::string vertex = "element vertex 1\nproperty double nx\nproperty uchar red\n"
                             "property uchar green\nproperty uchar blue\n";
  const Cloud opaque(put("a.ply", ply("ascii", vertex, "0.1 1 2 3\n")));
  EXPECT_EQ(opaque.layout(), "normal_x:float64 rgb:float32");
  EXPECT_EQ(opaque.bytes("rgb"), bytes_of<uint32_t>({0x010203}));
  const Cloud clear(put("b.ply", ply("ascii", vertex + "property uchar alpha\n", "0 1 2 3 4\n")));
  EXPECT_EQ(clear.layout(), "normal_x:float64 rgba:uint32");
  EXPECT_EQ(clear.values("rgba"), Numbers{0x04010203});
}

TEST_F(Ply, KeepsChannelsThatMakeNoByteColourAsFields) {
  const std::string vertex =
      "element vertex 1\nproperty uchar red\nproperty ushort green\nproperty uchar blue\n";
  EXPECT_EQ(Cloud(put("a.ply", ply("ascii", vertex, "1 300 3\n"))).layout(),
            "red:uint8 green:uint16 blue:uint8");
}

TEST_F(Ply, SaysWhenAFieldChangesShapeOrType) {
  const Cloud cloud(
      put("a.pcd", text_pcd("FIELDS h t\nSIZE 4 8\nTYPE F U\nCOUNT 2 1\n", {"1 2 5000000000"})));
  const std::string warning = save(path("a.ply"), cloud);
  EXPECT_TRUE(contains(warning, "split field 'h' into 2"));
  EXPECT_TRUE(contains(warning, "stored field 't' as float64"));
  const Cloud again(path("a.ply"));
  EXPECT_EQ(again.values("h_1"), Numbers{2});
  EXPECT_EQ(again.values("t"), Numbers{5e9});
}

TEST_F(Ply, KeepsTwoColoursApart) {
  const std::string colors = bytes_of<uint32_t>({0x04010203, 0xffc08040}); // as a float, a NaN
  const Cloud cloud(put("a.pcd", "FIELDS rgba rgb\nPOINTS 1\nDATA binary\n" + colors));
  for (const gpcl_encoding encoding : {GPCL_ENCODING_BINARY, GPCL_ENCODING_ASCII}) {
    EXPECT_TRUE(contains(save(path("a.ply"), cloud, encoding), "the second colour, 'rgb'"));
    const Cloud again(path("a.ply"));
    EXPECT_EQ(again.layout(), "rgba:uint32 rgb:uint32");
    EXPECT_EQ(again.bytes(), colors);
  }
}

TEST_F(Ply, KeepsTheViewpointToFloatPrecision) {
  Cloud cloud(put("a.pcd", text_pcd(xyz_fields, {"1 2 3"})));
  for (int largest = 0; largest < 4; largest++) {
    const double quaternion[] = {0.8, -0.4, 0.4, 0.2};
    for (int i = 0; i < 4; i++)
      cloud.viewpoint[3 + (largest + i) % 4] = quaternion[i];
    cloud.viewpoint[1] = -2.5;
    save(path("a.ply"), cloud);
    const Cloud again(path("a.ply"));
    for (int i = 0; i < 7; i++)
      EXPECT_NEAR(again.viewpoint[i], cloud.viewpoint[i], 1e-7) << largest;
  }
}

TEST_F(Ply, ErrorsNameTheFileAndTheCause) {
  const std::string binary = "binary_little_endian", x = "property float x\n";
  const std::pair<std::string, std::string> cases[] = {
      {"", "the file is empty"},
      {"FIELDS x\n", "does not start with 'ply'"},
      {"ply\nformat ascii 1.0\n", "ends before its end_header"},
      {"ply\nend_header\n", "no format line"},
      {ply("binary", "", ""), "line 2: 'binary' is no PLY format"},
      {ply("ascii", "", ""), "no vertex element"},
      {ply("ascii", x, ""), "a property needs an element"},
      {ply("ascii", "element vertex 1\n", ""), "no scalar property"},
      {ply("ascii", "element vertex 1\nproperty half x\n", ""), "'half' is no PLY type"},
      {ply("ascii", "element vertex 1\n" + x, "1 2\n"), "line 7: more values"},
      {ply("ascii", "element vertex 2\n" + x, "1.25\n"), "2 points, data ends after 1"},
      {ply(binary, "element vertex 1000000000\n" + x, "abcd"), "points, data ends after 1"},
      {ply(binary, "element vertex 5000000000\n" + x, ""), "5000000000 points, data ends after 0"},
      {ply(binary, "element face 9000000000000\n" + x, "abcd"), "of 'face', data ends after 1"},
      {ply(binary, "element face 1\nproperty list char int i\n", "\xff"), "has the length -1"},
      {ply(binary, "element face 1\nproperty list uint int i\n", "zzzz"), "cut short"}};
  for (const auto &[file, cause] : cases) {
    const std::string error = read_error(put("bad.ply", file));
    EXPECT_TRUE(contains(error, path("bad.ply") + ": "));
    EXPECT_TRUE(contains(error, cause));
  }
}

TEST_F(Ply, TextIsWordsHoweverTheyAreSplitIntoLines) {
  const std::string vertex = "element vertex 2\nproperty float x\nproperty uchar ring\n";
  for (const std::string &data : {std::string("1.5\n7\n2.5\n8\n"), std::string("1.5 7 2.5 8"),
                                  "1.5 7 2.5" + std::string(3 << 20, ' ') + "8"})
    EXPECT_EQ(Cloud(put("a.ply", ply("ascii", vertex, data))).values("ring"), (Numbers{7, 8}));
  EXPECT_TRUE(contains(read_error(put("a.ply", ply("ascii", vertex, "1.5 \n2 8\n"))),
                       "line 8: fewer values than 'vertex' has properties"));
}

TEST_F(Ply, TakesTheHeadersThatOtherReadersTake) {
  const std::string vertex = "element vertex 1\nproperty uchar x\n";
  const Words files = {
      "ply\rformat binary_little_endian 1.0\relement vertex 1\rproperty uchar x\rend_header\r\n",
      "ply\r\nformat binary_big_endian 1.0\r\n" + vertex + "end_header\r\n\n",
      ply("ascii", "made by hand\nobj_info num_cols many\n" + vertex + "comment\n", "10"),
      ply("ascii", vertex + "element face 1\nproperty list uchar uchar i\n", "10\n1 300\n"),
      ply("ascii", vertex + "element face 2\nproperty list uchar int i\n", "10\n1 0 0.5\n"),
      ply("ascii", vertex + "property list uchar int i\n", "10   \n"),
      ply("ascii", vertex + "property list uchar int i\n", "10\n2 0 0\n"),
      ply("ascii", vertex + "element face 5\nproperty list uchar int i\n", "10\n")};
  for (const std::string &file : files)
    EXPECT_EQ(Cloud(put("a.ply", file)).values("x"), Numbers{10}) << file;
}

TEST_F(Ply, CommentsSurviveAlsoThroughPcd) {
  const std::string lines = "comment a test\ncomment crs  EPSG:32632\nobj_info by hand\n";
  const Cloud cloud(put("a.ply", "ply\nformat ascii 1.0\n" + lines +
                                     "element vertex 1\nproperty float x\nend_header\n1\n"));
  save(path("b.pcd"), cloud);
  EXPECT_TRUE(contains(contents(path("b.pcd")), "\n# crs  EPSG:32632\n"));
  save(path("c.ply"), Cloud(path("b.pcd")));
  EXPECT_TRUE(contains(contents(path("c.ply")), " 1.0\n" + lines + "element"));
}

} // namespace
} // namespace tools_test
