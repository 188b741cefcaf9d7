#include "files.h"

namespace tools_test {
namespace {

using Pcd = FileTest;

const std::string xyz = xyz_fields;

TEST_F(Pcd, ReadsTheHeadersThatOtherProgramsWrite) {
  const Words files = {
      "VERSION .7\r\nFIELDS x y z\r\nSIZE 4 4 4\r\nTYPE F F F\r\nWIDTH 2\r\nHEIGHT 1\r\n" +
          std::string("POINTS 2\r\nDATA ascii\r\n1 2 3\r\n4 5 6\r\n"),
      "FIELDS\tX\tY\tZ\nSIZE\t4 4 4\nTYPE F F F \nWIDTH 2\nDATA\tascii\n 1\t2  3 \n\n4 5 6",
      "\xef\xbb\xbf# comment\nCOLUMNS x y z\n\nPOINTS 2\nDATA ascii\n+1 2 3e0\n4 5 6\n\n\x1a",
      "FIELDS x y z\nCOUNT 1 1 1\nTYPE F F F\nSIZE 4 4 4\nPOINTS 2\nDATA binary\r\n" +
          bytes_of<float>({1, 2, 3, 4, 5, 6}) + std::string(4000, '\0'),
      "FIELDS x y z\rPOINTS 2\rDATA ascii\r1 2 3\r4 5 6\r",
      "FIELDS x y z none\nCOUNT 1 1 1 0\nPOINTS 2\nDATA ascii\n1 2 3\n4 5 6\n"};
  for (const std::string &file : files) {
    SCOPED_TRACE(file);
    const Cloud cloud(put("a.PCD", file));
    EXPECT_EQ(cloud.bytes(), bytes_of<float>({1, 2, 3, 4, 5, 6}));
    EXPECT_EQ(cloud.values("z"), (Numbers{3, 6}));
    EXPECT_EQ(cloud.pose(), (Numbers{0, 0, 0, 1, 0, 0, 0}));
    EXPECT_EQ(cloud.warning, "");
  }
}

TEST_F(Pcd, KeepsDoublesCountsAndPadding) {
  const Cloud cloud(put("a.pcd", text_pcd("FIELDS x _ h\nSIZE 8 1 2\nTYPE F U I\nCOUNT 1 2 3\n",
                                          {"5403123.123456789 0 0 -1 2 3"})));
  EXPECT_EQ(cloud.layout(), "x:float64 _:uint8[2] h:int16[3]");
  EXPECT_EQ(cloud.values("x"), Numbers{5403123.123456789});
  EXPECT_EQ(cloud.values("h"), (Numbers{-1, 2, 3}));
}

TEST_F(Pcd, ReadsCompressedDataWithOrWithoutItsPadding) {
  const std::string header =
      "FIELDS a _ b\nSIZE 1 1 1\nTYPE U U U\nPOINTS 2\nDATA binary_compressed\n";
  for (const std::string &data :
       {bytes_of<uint32_t>({5, 4}) + "\3pqrs", bytes_of<uint32_t>({7, 6}) + "\5pq..rs"}) {
    const Cloud cloud(put("a.pcd", header + data));
    EXPECT_EQ(cloud.bytes("a") + cloud.bytes("b"), "pqrs");
  }
}

TEST_F(Pcd, TextKeepsAColourWhoseBitsAreANan) {
  const std::string color = bytes_of<uint32_t>({0xffc08040});
  save(path("b.pcd"), Cloud(put("a.pcd", "FIELDS rgb\nPOINTS 1\nDATA binary\n" + color)),
       GPCL_ENCODING_ASCII);
  EXPECT_EQ(Cloud(path("b.pcd")).bytes(), color);
}

TEST_F(Pcd, WarnsOfPointsBeyondTheHeadersCount) {
  for (const std::string &data :
       {std::string("ascii\n1 2 3\n4 5 6\n"), "binary\n" + bytes_of<float>({1, 2, 3, 4, 5, 6})}) {
    const Cloud cloud(put("a.pcd", "FIELDS x y z\nPOINTS 1\nDATA " + data));
    EXPECT_EQ(cloud.values("x"), Numbers{1});
    EXPECT_TRUE(contains(cloud.warning, "a.pcd: header says 1 points; left out"));
  }
}

TEST_F(Pcd, ErrorsNameTheFileAndTheCause) {
  const std::string compressed = "DATA binary_compressed\n";
  const std::pair<std::string, std::string> cases[] = {
      {"", "the file is empty"},
      {xyz, "ends before its DATA line"},
      {"ply\n", "line 1: 'ply' does not belong in a PCD header"},
      {"\x1b[2J\n", "'?[2J'"},
      {std::string("\xff\xfe#\0#", 5), "damaged UTF-16"},
      {std::string(3 << 20, 'a'), "line 1: longer than the limit"},
      {"POINTS 1\nDATA ascii\n", "no FIELDS line"},
      {"SIZE 4\n", "SIZE needs a FIELDS line before it"},
      {xyz + xyz, "line 4: a second FIELDS line"},
      {"FIELDS x y\nSIZE 4\n", "line 2: SIZE has 1 values for 2 FIELDS"},
      {"FIELDS x\nTYPE D\n", "TYPE is 'D'"},
      {"FIELDS x\nSIZE 2\nPOINTS 0\nDATA ascii\n", "'x' has TYPE F with SIZE 2"},
      {"FIELDS x\nCOUNT 4611686018427387904\nPOINTS 1\nDATA ascii\n", "limit of 65536 bytes"},
      {xyz + "DATA ascii\n", "neither WIDTH nor POINTS"},
      {xyz + "WIDTH -1\n", "WIDTH is '-1', which is no count"},
      {xyz + "WIDTH 2\nHEIGHT 3\nPOINTS 5\nDATA ascii\n", "WIDTH 2 times HEIGHT 3 is not POINTS 5"},
      {xyz + "WIDTH 4294967296\nHEIGHT 4294967296\nDATA binary\n", "more than any file holds"},
      {xyz + "POINTS 1\nDATA zip\n", "DATA is 'zip'"},
      {xyz + "POINTS 1000000000\nDATA binary\n" + std::string(30, 0),
       "header says 1000000000 points, data ends after 2"},
      {xyz + "POINTS 1000000000\nDATA ascii\n1 2 3\n", "header says 1000000000 points, data ends"},
      {xyz + "POINTS 2\nDATA ascii\n1.25 2.25 3.25\n", "header says 2 points, data ends after 1"},
      {text_pcd(xyz, {"1.25 2.25"}), "line 6: no value for z"},
      {text_pcd(xyz, {"1 2 3 4"}), "line 6: more than the header's 3 values"},
      {text_pcd(xyz, {"1,5 2 3"}), "line 6: x is '1,5', which is no float32; use a decimal point"},
      {xyz + "POINTS 1\n" + compressed + bytes_of<uint32_t>({4000000000, 12}),
       "4000000000 compressed bytes, data ends after 0"},
      {xyz + "POINTS 1\n" + compressed + bytes_of<uint32_t>({2, 4000000000}) + "ab",
       "data unpacks to 4000000000 bytes"},
      {xyz + "POINTS 300000000\n" + compressed + bytes_of<uint32_t>({2, 3600000000}) + "ab",
       "more than 2 compressed bytes hold"},
      {xyz + "POINTS 1\n" + compressed + bytes_of<uint32_t>({2, 12}) + "ab", "is damaged"}};
  for (const auto &[file, cause] : cases) {
    const std::string error = read_error(put("bad.pcd", file));
    EXPECT_TRUE(contains(error, path("bad.pcd") + ": "));
    EXPECT_TRUE(contains(error, cause));
  }
}

} // namespace
} // namespace tools_test
