#include "process.h"

namespace tools_test {
namespace {

class Batch : public FileTest {
protected:
  Batch() {
    put("in/a.pcd", text_pcd(xyz_fields, {"1 1 1", "3 1 1"}));
    put("in/c.bin", bytes_of<float>({5, 1, 1, 0}));
  }

  Outcome run(const std::string &command, const std::string &options,
              Errors errors = Errors::to_pipe) const {
    return run_gpcl({command, path("in"), path("new/out")}, options, errors);
  }
};

TEST_F(Batch, FiltersEachScanOfAFolderAndPrintsOnePlainLine) {
  put("in/notes.txt", "no scan");
  put("in/._a.pcd", "no scan");
  const Outcome outcome = run("voxel", "--leaf 4 --backend cpu");
  EXPECT_EQ(outcome.code, 0);
  EXPECT_TRUE(contains(outcome.err, "2 of 2 files, 3 -> 2 points"));
  EXPECT_EQ(outcome.err.find_first_of("\r\n"), outcome.err.size() - 1);
  EXPECT_EQ(list("new/out"), (Words{"a.pcd", "c.bin"}));
  EXPECT_EQ(Cloud(path("new/out/a.pcd")).values("x"), Numbers{2});
  EXPECT_EQ(Cloud(path("new/out/c.bin")).values("x"), Numbers{5});
}

TEST_F(Batch, DrawsABarOnATerminalUnlessQuiet) {
  if (!can_open_terminal())
    GTEST_SKIP() << "no pseudo-terminal can be opened";
  EXPECT_TRUE(contains(run("convert", "", Errors::to_terminal).err,
                       "\r[###############               ] 1/2 files"));
  EXPECT_EQ(run("convert", "--quiet", Errors::to_terminal).err, "");
}

TEST_F(Batch, OneBadFileDoesNotLoseTheRest) {
  put("in/b.pcd", "FIELDS x y z\nPOINTS 9\nDATA binary\n");
  const Outcome outcome = run("crop", "--max 9,9,9 --backend cpu --to ply --format ascii");
  EXPECT_EQ(outcome.code, 1);
  EXPECT_TRUE(contains(outcome.err, "b.pcd: header says 9 points, data ends after 0"));
  EXPECT_TRUE(contains(outcome.err, "2 of 3 files"));
  EXPECT_EQ(list("new/out"), (Words{"a.ply", "c.ply"}));
  EXPECT_EQ(Cloud(path("new/out/c.ply")).encoding, GPCL_ENCODING_ASCII);
}

TEST_F(Batch, TwoScansNeverShareOneOutput) {
  const std::string before = contents(path("in/a.pcd"));
  put("in/a.bin", bytes_of<float>({7, 1, 1, 0}));
  const Outcome outcome = run_gpcl({"convert", path("in"), path("in")}, "--to pcd");
  EXPECT_EQ(outcome.code, 1);
  EXPECT_TRUE(contains(outcome.err, "a.bin would also be written to"));
  EXPECT_EQ(contents(path("in/a.pcd")), before);
  EXPECT_EQ(Cloud(path("in/c.pcd")).values("x"), Numbers{5});
}

TEST_F(Batch, ConvertingInPlaceSparesAFileThatWasReadInPart) {
  const std::string undercounted = text_pcd(xyz_fields, {"1 1 1"}) + "2 2 2\n";
  put("in/b.pcd", undercounted);
  const Outcome outcome = run_gpcl({"convert", path("in"), path("in/.")}, "");
  EXPECT_EQ(outcome.code, 1);
  EXPECT_TRUE(contains(outcome.err, "b.pcd: not converted in place"));
  EXPECT_EQ(contents(path("in/b.pcd")), undercounted);
  EXPECT_EQ(Cloud(path("in/a.pcd")).encoding, GPCL_ENCODING_BINARY);
  EXPECT_EQ(run("convert", "").code, 0);
}

TEST_F(Batch, AFileKeepsItsNameInAFolderAndLossesAreToldEvenWhenQuiet) {
  const Outcome outcome =
      run_gpcl({"convert", "data/driver.pcd", path("new/")}, "--to bin --quiet");
  EXPECT_EQ(outcome.code, 0);
  EXPECT_TRUE(
      contains(outcome.err, "warning: " + path("new/driver.bin") + ": left out field 'ring'"));
  EXPECT_EQ(Cloud(path("new/driver.bin")).values("intensity"),
            Cloud("data/driver.pcd").values("intensity"));
}

TEST_F(Batch, NamesWhatIsWrongWithAFolder) {
  put("empty/notes.md", "");
  const struct {
    const char *input, *output, *cause;
    int code;
  } cases[] = {{"absent", "out", "absent: cannot open: No such file", 1},
               {"empty", "out", "holds no .pcd, .ply, .bin", 1},
               {"in", "empty/notes.md", "cannot make the folder", 1},
               {"in", "out.pcd", "must be one too", 2}};
  for (const auto &wrong : cases) {
    const Outcome outcome = run_gpcl({"convert", path(wrong.input), path(wrong.output)});
    EXPECT_EQ(outcome.code, wrong.code);
    EXPECT_TRUE(contains(outcome.err, wrong.cause));
  }
  EXPECT_EQ(list(), (Words{"empty", "in"}));
}

TEST_F(Batch, CountsTheFilesThatItSkipsAndTakesTextOnlyWhereThereIsNoOtherCloud) {
  put("in/poses.txt", "1 0 0 0 0 1 0 0 0 0 1 0\n");
  put("in/scan.e57", "");
  EXPECT_TRUE(contains(run("convert", "").err, "2 skipped, such as poses.txt; 2 of 2 files"));
  EXPECT_TRUE(contains(run("convert", "--quiet").err, "skipped 2 files"));
  put("text/a.txt", "1 2 3\n");
  EXPECT_EQ(run_gpcl({"convert", path("text"), path("clouds")}, "--to pcd").code, 0);
  EXPECT_EQ(list("clouds"), Words{"a.pcd"});
}

TEST_F(Batch, SpellsOutControlCharactersInNames) {
  const std::string odd = put("a\x1b[2J\n.pcd", text_pcd(xyz_fields, {"1 1 1"}));
  for (const Words &command : {Words{"info", odd},
                               {"convert", odd, odd},
                               {"info", odd + ".pcd"},
                               {"convert", odd, odd, odd}}) {
    const Outcome outcome = run_gpcl(command);
    EXPECT_TRUE(contains(outcome.out + outcome.err, "a\\x1b[2J\\x0a.pcd"));
  }
}

} // namespace
} // namespace tools_test
