// MPEG's G-PCC, by way of its reference program, which has no library.
#include "gpcc.h"
#include "cells.h"
#include "io/cloud_file.h"

#include <unistd.h>

#include <cmath>
#include <cstdio>
#include <filesystem>
#include <stdexcept>

namespace bench {
namespace {

const std::string kOctree = "--neighbourAvailBoundaryLog2=8 --intra_pred_max_node_size_log2=6 ";
const std::string kSettings[kGpccSettings] = {
    kOctree + "--planarEnabled=1", kOctree + "--planarEnabled=0",
    "--geomTreeType=1 --predGeomSort=0", "--geomTreeType=1 --predGeomSort=2"};

// Returns the milliseconds that it reports, which leave out reading and writing files.
double runTmc3(const std::string &arguments) {
  // NOLINTNEXTLINE(cert-env33-c): the arguments are this file's own.
  std::FILE *output = popen(("tmc3 " + arguments + " 2>&1").c_str(), "r");
  double seconds = -1;
  const std::string label = "Processing time (user): ";
  for (std::array<char, 256> line{}; output && std::fgets(line.data(), line.size(), output);)
    if (std::string(line.data()).rfind(label, 0) == 0)
      seconds = std::stod(line.data() + label.size());
  if (!output || pclose(output) != 0 || seconds < 0)
    throw std::runtime_error("this failed: tmc3 " + arguments);
  return 1000 * seconds;
}

} // namespace

bool hasGpcc() {
  // NOLINTNEXTLINE(cert-env33-c,concurrency-mt-unsafe)
  static const bool found = std::system("command -v tmc3 >/dev/null") == 0;
  return found;
}

Gpcc::Gpcc(const Positions &points, double step, int setting)
    : grid_(points, step), setting_(setting) {
  static int made = 0;
  stem_ = std::filesystem::temp_directory_path() /
          ("gpcc-" + std::to_string(getpid()) + "-" + std::to_string(made++));
  Positions cells = points;
  for (Position &cell : cells)
    for (int axis = 0; axis < 3; ++axis)
      cell[axis] = static_cast<float>(std::llround(cell[axis] / step) - grid_.first[axis]);
  gpcl_cloud_file file{};
  file.cloud = gpcl_float_cloud(cells[0].data(), cells.size(), 3);
  gpcl_io_report report;
  if (!gpcl_write_cloud((stem_ + ".ply").c_str(), &file, GPCL_ENCODING_BINARY, &report))
    throw std::runtime_error(report.error);
}

Gpcc::~Gpcc() {
  for (const char *ending : {".ply", ".gpcc", "-decoded.ply"})
    (void)std::remove((stem_ + ending).c_str());
}

std::size_t Gpcc::encode() {
  milliseconds_ = runTmc3("--mode=0 --mergeDuplicatedPoints=1 --partitionMethod=0 "
                          "--disableAttributeCoding=1 " +
                          kSettings[setting_] + " --uncompressedDataPath='" + stem_ +
                          ".ply' --compressedStreamPath='" + stem_ + ".gpcc'");
  return std::filesystem::file_size(stem_ + ".gpcc");
}

std::size_t Gpcc::decode() {
  milliseconds_ = runTmc3("--mode=1 --outputBinaryPly=1 --compressedStreamPath='" + stem_ +
                          ".gpcc' --reconstructedDataPath='" + stem_ + "-decoded.ply'");
  return decoded().size();
}

Positions Gpcc::decoded() const {
  Positions points = positionsOf(readPoints(stem_ + "-decoded.ply"));
  for (Position &point : points)
    for (int axis = 0; axis < 3; ++axis)
      point[axis] =
          static_cast<float>((static_cast<double>(grid_.first[axis]) + point[axis]) * grid_.step);
  return points;
}

} // namespace bench
