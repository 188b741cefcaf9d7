// The tables of docs/benchmarks/ordered.md: frames that keep their order, with every field.
#include "context.h"
#include "io/cloud_file.h"
#include "program.h"
#include "table.h"

#include <stdexcept>

namespace bench {
namespace {

constexpr double kStep = 0.001;

// A file's cloud as it is stored, and room for its frame and its decoded points.
class Recording {
public:
  explicit Recording(const Scan &scan) {
    gpcl_io_report report;
    if (!gpcl_read_cloud(scan.path.c_str(), &file_, &report))
      throw std::runtime_error(report.error);
    points_.resize(file_.cloud.count * file_.cloud.stride);
  }

  Recording(const Recording &) = delete;
  Recording &operator=(const Recording &) = delete;
  ~Recording() { gpcl_free_cloud(&file_); }

  std::size_t points() const { return file_.cloud.count; }

  // Returns the frame's bytes.
  std::size_t encode(gpcl_context *context, double step, bool keep_order) {
    gpcl_encode_options options{};
    options.step = step;
    options.keep_order = keep_order;
    options.height = file_.height;
    if (frame_.empty())
      frame_.resize(gpcl_encode_bound(&file_.cloud, &options));
    gpcl_array frame = arrayOver(frame_);
    require(context, gpcl_encode(context, &file_.cloud, &options, &frame, nullptr));
    return bytes_ = frame.count;
  }

  // Decodes the last frame.
  std::size_t decode(gpcl_context *context) {
    gpcl_array decoded = arrayOver(points_);
    decoded.capacity = points();
    require(context, gpcl_decode(context, frame_.data(), bytes_, nullptr, &decoded));
    return decoded.count;
  }

private:
  gpcl_cloud_file file_{};
  std::vector<char> frame_, points_;
  std::size_t bytes_ = 0;
};

void printSizes(const Input &input) {
  const Table table("Size", {"Cloud", "Points"}, {"Order lost", "Order kept", "Exact"});
  const Context context = openContext(kCpu);
  for (const Scan &scan : input.scans) {
    Recording recording(scan);
    const auto size = [&](double step, bool keep_order) {
      const std::size_t bytes = recording.encode(context.get(), step, keep_order);
      return Cell{withCommas(bytes), static_cast<double>(bytes)};
    };
    table.add({"`" + scan.name + "`", withCommas(recording.points())},
              {size(kStep, false), size(kStep, true), size(0, true)});
  }
}

void printSpeeds(const Input &input) {
  const std::vector<Target> targets = {kCpuOneThread, kCpu, kOpenCl, kCuda};
  Labels columns;
  for (const Target &target : targets)
    for (const char *way : {": encode", ": decode"})
      columns.push_back(std::string(target.name) + way);
  const Table table("Speed", {"Cloud"}, columns);
  for (const Scan &scan : input.scans) {
    Recording recording(scan);
    std::vector<Cell> cells;
    for (const Target &target : targets) {
      if (!isUsable(target)) {
        cells.resize(cells.size() + 2);
        continue;
      }
      const Context context = openContext(target);
      cells.push_back(
          gpclTime(measure([&] { return recording.encode(context.get(), kStep, true); })));
      cells.push_back(gpclTime(measure([&] { return recording.decode(context.get()); })));
    }
    table.add({"`" + scan.name + "`"}, cells);
  }
}

} // namespace
} // namespace bench

int main(int argc, char **argv) {
  return bench::runProgram(argc, argv,
                           {{"size", bench::printSizes}, {"speed", bench::printSpeeds}});
}
