// Compiled programs on disk.
#include "mock.h"

#include <filesystem>
#include <fstream>

namespace core_test {
namespace {

namespace fs = std::filesystem;

class OpenClCache : public WithMock {
protected:
  // One run of a program, which must succeed after compiling that many units. `prepare` comes
  // after the real driver has chosen its own cache, so that compiling stays quick.
  void expect_compiles(
      int units, const std::function<void()> &prepare = [] {}) const {
    in_new_process([&] {
      mock.devices = {device};
      ASSERT_TRUE(is_usable(GPCL_BACKEND_OPENCL));
      setenv("XDG_CACHE_HOME", root.c_str(), 1);
      prepare();
      for (int context = 0; context < 2; ++context)
        EXPECT_EQ(run_one_unit(make_context(GPCL_BACKEND_OPENCL).get()).status, GPCL_OK);
      EXPECT_EQ(mock.sources, units);
      EXPECT_EQ(mock.binaries, units == 0 || mock.refuses_binaries ? 1 : 0);
    });
  }

  std::vector<fs::path> entries(const char *folder = "gpcl/opencl") const {
    return {fs::directory_iterator(root / folder), fs::directory_iterator()};
  }

  fs::path root = empty_folder();
  MockDevice device;
};

TEST_F(OpenClCache, SavesTheNextProcessFromCompilingAndHoldsOnlyWhatWasNeeded) {
  expect_compiles(1);
  EXPECT_EQ(entries().size(), 1U);
  expect_compiles(0);
}

TEST_F(OpenClCache, KeepsDevicesDriversAndOptionsApart) {
  expect_compiles(1);
  device = MockDevice().with(CL_DEVICE_NAME, "another");
  expect_compiles(1);
  device = MockDevice().with(CL_DRIVER_VERSION, "another");
  expect_compiles(1);
  device = MockDevice().with(CL_DEVICE_EXTENSIONS, "");
  expect_compiles(1);
  EXPECT_EQ(entries().size(), 4U);
}

TEST_F(OpenClCache, ReplacesADamagedEntryAndNeverShowsItToTheDriver) {
  expect_compiles(1);
  const fs::path entry = entries().at(0);
  const std::function<void()> damages[] = {
      [&] { fs::resize_file(entry, fs::file_size(entry) / 2); }, [&] { fs::resize_file(entry, 0); },
      [&] { (std::fstream(entry).seekp(100)) << "damage"; }};
  for (const auto &damage : damages) {
    damage();
    expect_compiles(1);
  }
  expect_compiles(0);
  EXPECT_EQ(entries().size(), 1U);
}

TEST_F(OpenClCache, CompilesWhenTheDriverRefusesAnEntry) {
  expect_compiles(1);
  expect_compiles(1, [] { mock.refuses_binaries = true; });
}

TEST_F(OpenClCache, OnlyCostsTimeWhenItCannotBeWritten) {
  std::ofstream(root / "gpcl") << "a file in the folder's place";
  expect_compiles(1);
  expect_compiles(1, [] {
    unsetenv("XDG_CACHE_HOME");
    unsetenv("HOME");
  });
}

TEST_F(OpenClCache, LeavesNoDraftWhenAnEntryCannotTakeItsName) {
  expect_compiles(1);
  const fs::path entry = entries().at(0);
  fs::remove(entry);
  fs::create_directory(entry);
  expect_compiles(1);
  EXPECT_EQ(entries(), std::vector<fs::path>{entry});
}

TEST_F(OpenClCache, LiesUnderTheHomeFolderUnlessXdgNamesAnAbsoluteOne) {
  expect_compiles(1, [&] {
    setenv("XDG_CACHE_HOME", "relative", 1);
    setenv("HOME", root.c_str(), 1);
  });
  EXPECT_EQ(entries(".cache/gpcl/opencl").size(), 1U);
}

} // namespace
} // namespace core_test
