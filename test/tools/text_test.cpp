#include "files.h"

#include <cmath>
#include <random>

namespace tools_test {
namespace {

using Text = FileTest;

std::string as_utf16(const std::string &ascii) {
  std::string wide = "\xff\xfe";
  for (const char letter : ascii)
    wide += {letter, '\0'};
  return wide;
}

TEST_F(Text, ReadsATableHoweverItWasSaved) {
  const Words files = {
      "0.25 1500.5 1\n-2 3 4\n",
      "  0.25\t\t1500.5   1 \r\n\r\n-2 3 4",
      "x,y,z\r0.25,1500.5,1\r-2,3,4\r",
      "\xef\xbb\xbf\"X\",\"Y\",\"Z\"\r\n\"0.25\",\"1,500.5\",\"1\"\r\n,,\r\n\"-2\",\"3\",\"4\"\r\n",
      "sep=;\nX [m];Y [m];Z [m];\n0,25;1.500,5;1;\n\u22122;3;4;\n",
      "0,25 1500,5 1\n-2 3 4\n",
      "0.25, 1500.5, 1\n-2, 3, 4\n",
      as_utf16("x\ty\tz\r\n0.25\t1500.5\t1\r\n-2\t3\t4\r\n"),
      "Survey of 3 May 2024\n\nEasting,Northing,Elevation\nm,m,m\n0.25,1500.5,1\n-2,3,4\n",
      "//X Y Z\n2\n0.25 1500.5 1\n-2 3 4\n",
      "# x (m) y (m) z (m)\n2.5e-01 1.5005e+03 1\n# a remark\n-2 3 4\n",
      ",x,y,z\n,0.25,1500.5,1\n,x,y,z\n,-2,3,4\n",
      "\"Points:0\"|\"Points:1\"|\"Points:2\"\n0.25|1500.5|1\n-2|3|4\n"};
  for (const std::string &file : files) {
    SCOPED_TRACE(file);
    const Cloud cloud(put("a.txt", file));
    EXPECT_EQ(cloud.layout(), "x:float32 y:float32 z:float32");
    EXPECT_EQ(cloud.bytes(), bytes_of<float>({0.25, 1500.5, 1, -2, 3, 4}));
    EXPECT_EQ(cloud.warning, "");
  }
}

TEST_F(Text, ChoosesTypesThatKeepEveryDigit) {
  const Cloud cloud(put("a.csv", "z,y,x,Intensity,time,R,G,B,Return Number,stamp,nx\n"
                                 "1,2,513000.12,7,0.123456789,1,2,3,2,1700000000123456789,NA\n"));
  EXPECT_EQ(cloud.layout(), "z:float64 y:float64 x:float64 Intensity:float32 time:float64 "
                            "rgb:float32 Return_Number:uint32 stamp:uint64 normal_x:float32");
  EXPECT_EQ(cloud.values("x"), Numbers{513000.12});
  EXPECT_EQ(cloud.bytes("rgb"), bytes_of<uint32_t>({0x010203}));
  EXPECT_EQ(cloud.bytes("stamp"), bytes_of<uint64_t>({1700000000123456789}));
  EXPECT_TRUE(std::isnan(cloud.values("normal_x")[0]));
}

TEST_F(Text, NamesColumnsByCustomOrAsTold) {
  EXPECT_EQ(Cloud(put("a.xyz", "1 2 3 4\n")).values("intensity"), Numbers{4});
  const Cloud blocks(put("a.pts", "1\n1 2 3 -900 4 5 6\n1\n7 8 9 10 0 0 0\n"));
  EXPECT_EQ(blocks.layout(), "x:float32 y:float32 z:float32 intensity:float32 rgb:float32");
  EXPECT_EQ(blocks.values("intensity"), (Numbers{-900, 10}));
  EXPECT_TRUE(contains(Cloud(put("a.xyz", "1 2 3 4 5 6\n")).warning, "as in --columns"));
  const Cloud told(put("a.csv", "name,a,b,c,d\nP1,1,2,3,4\n"), {"_,y,x,z,ring:uint8", {}});
  EXPECT_EQ(told.layout(), "y:float32 x:float32 z:float32 ring:uint8");
  EXPECT_EQ(told.warning, "");
  EXPECT_TRUE(
      contains(Cloud(put("a.csv", "x,y,z,note\n1,2,3,\"an oak, felled\"\n")).warning,
               "left out the column 'note', which has the text 'an oak, felled' in line 2"));
}

TEST_F(Text, SaysWhereAndWhyItIsUnclear) {
  const std::pair<std::string, std::string> cases[] = {
      {"", "the file is empty"},
      {"no numbers here\n", "has no row of numbers; line 1 is 'no numbers here'"},
      {"1 2\n", "line 1 has only 2 values"},
      {"a,b,c\n1,2,3\n", "line 1 seems to name the columns, but not as x, y and z"},
      {"1 2 3\n4 5\n", "line 2: the row that starts '4' has 2 values for 3 columns"},
      {"x,y,z\n0,25,0,5,1\n", "if commas are decimal marks too"},
      {"x,y,z\n1,2,3m\n", "line 2: z is '3m', which is no number"},
      {"x,y,z\n1,2,3\n#DIV/0!,2,3\n", "line 3: x is '#DIV/0!'"},
      {"1,234\t5\t6\n", "line 1: the comma in '1,234' may mark decimals or thousands"},
      {"1.234;2;3\n4,5;6;7\n", "line 1 has '1.234' and line 2 has '4,5'"},
      {"1 5.5 6 7.5\n2 5 6 7\n3 5 6 7\n", "may be x or the points' numbers"},
      {"3\n1 2 3\n", "header says 3 points, data ends after 1"}};
  for (const auto &[file, cause] : cases)
    EXPECT_TRUE(contains(read_error(put("a.txt", file)), cause));
}

TEST_F(Text, NumbersComeBackWithTheSameValues) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 60; trial++) {
    const auto number = [&] {
      return std::round(std::ldexp(random(), -static_cast<int>(random() % 32))) / 1000;
    };
    const double real = number();
    const float floats[] = {static_cast<float>(number()), static_cast<float>(number()), -0.1f};
    const Cloud cloud(put("a.pcd", "FIELDS x y z t\nSIZE 4 4 4 8\nPOINTS 1\nDATA binary\n" +
                                       bytes_of<float>({floats[0], floats[1], floats[2]}) +
                                       bytes_of<double>({real})));
    const std::string name = path(trial % 2 ? "a.csv" : "a.xyz");
    save(name, cloud);
    const Cloud again(name);
    EXPECT_EQ(again.bytes().substr(0, 12), cloud.bytes().substr(0, 12)) << contents(name);
    EXPECT_EQ(again.values("t"), Numbers{real}) << contents(name);
  }
}

TEST_F(Text, WritesWhatOtherProgramsExpect) {
  const Cloud cloud(
      put("a.pcd", "# crs 1\n" + text_pcd("FIELDS x y z rgb\nTYPE F F F U\n", {"0.1 2 3 66051"})));
  EXPECT_EQ(save(path("a.csv"), cloud), "");
  EXPECT_EQ(contents(path("a.csv")), "# crs 1\nx,y,z,red,green,blue\n0.1,2,3,1,2,3\n");
  EXPECT_STREQ(Cloud(path("a.csv")).comments, "crs 1\n");
  EXPECT_TRUE(contains(save(path("a.pts"), cloud), "left out the comments"));
  EXPECT_EQ(contents(path("a.pts")), "1\n0.1 2 3 1 2 3\n");
  save(path("a.xyz"), Cloud(put("a.pcd", text_pcd(xyz_fields, {"1 2 3"}))));
  EXPECT_EQ(contents(path("a.xyz")), "1 2 3\n");
  save(path("a.xyz"), Cloud(put("a.pcd", text_pcd(xyz_fields, {}))));
  EXPECT_EQ(Cloud(path("a.xyz")).cloud.count, 0u);
}

} // namespace
} // namespace tools_test
