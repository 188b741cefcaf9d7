// codec_bench TABLE SCAN...: prints a table of docs/codec.md, or draws its plot.
#include "tables.h"

#include <cstdio>
#include <exception>
#include <map>

namespace {

int printUsage() {
  (void)std::fprintf(stderr, "usage: codec_bench sizes|designs|speed|stages SCAN...\n"
                             "       codec_bench plot SCAN OUT.svg\n");
  return 2;
}

bench::Scan readScan(const std::string &path) {
  return {path.substr(path.rfind('/') + 1), bench::readPoints(path)};
}

} // namespace

int main(int argc, char **argv) try {
  const std::map<std::string, void (*)(const std::vector<bench::Scan> &)> tables = {
      {"sizes", bench::printSizes},
      {"designs", bench::printDesigns},
      {"speed", bench::printSpeeds},
      {"stages", bench::printStages}};
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() == 3 && words[0] == "plot") {
    bench::writeErrorPlot(readScan(words[1]), words[2]);
    return 0;
  }
  if (words.size() < 2 || tables.count(words[0]) == 0)
    return printUsage();
  std::vector<bench::Scan> scans;
  for (std::size_t i = 1; i < words.size(); ++i)
    scans.push_back(readScan(words[i]));
  tables.at(words[0])(scans);
  return 0;
} catch (const std::exception &failure) {
  (void)std::fprintf(stderr, "codec_bench: %s\n", failure.what());
  return 1;
}
