// The tables of the outlier filters and the neighbour index.
#include "context.h"
#include "rivals.h"
#include "table.h"
#include "tables.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>
#include <stdexcept>

namespace bench {
namespace {

// A cloud in the target's memory, and the last result, which stays in the context's memory.
class Worker {
public:
  Worker(const Target &target, const Points &points)
      : context_(openContext(target)), points_(context(), target.memory, points),
        cloud_(points_.cloud()) {
    result_.memory = target.memory;
  }
  ~Worker() { gpcl_index_destroy(index_); }

  void build() { require(context(), gpcl_index_build(context(), &cloud_, &index_)); }

  // Finds the k nearest of every point, or with a radius all within it. The result is the
  // distances.
  void search(std::size_t k, double radius) {
    gpcl_array indices{};
    indices.memory = result_.memory;
    const gpcl_neighbours outputs{&indices, &result_, nullptr, nullptr};
    const gpcl_radius_options options{radius, false, k};
    require(context(), radius > 0
                           ? gpcl_radius_search(context(), index_, nullptr, &options, &outputs)
                           : gpcl_nearest_search(context(), index_, nullptr, k, &outputs));
  }

  void filter(std::initializer_list<gpcl_step> steps, bool gives_points = false) {
    gpcl_outputs outputs{};
    (gives_points ? outputs.points : outputs.indices) = &result_;
    words_in_element_ = gives_points ? sizeof(Point) / sizeof(std::uint32_t) : 1;
    require(context(), gpcl_run_chain(context(), &cloud_, steps.begin(), steps.size(), &outputs));
  }

  std::size_t resultCount() const { return result_.count; }

  std::vector<std::uint32_t> resultBits() const {
    return readBack<std::uint32_t>(context(), result_, result_.count * words_in_element_);
  }

private:
  gpcl_context *context() const { return context_.get(); }

  Context context_;
  Buffer points_;
  gpcl_cloud cloud_;
  gpcl_index *index_ = nullptr;
  gpcl_array result_{};
  std::size_t words_in_element_ = 1;
};

using Work = std::function<void(Worker &)>;

Work radiusOutliers(double radius, std::uint32_t min_neighbours) {
  return [=](Worker &worker) {
    const gpcl_radius_outlier_options options{radius, min_neighbours, false, false};
    gpcl_step step{};
    step.radius_outliers = &options;
    worker.filter({step});
  };
}

// With a leaf, a voxel grid comes first.
Work statisticalOutliers(std::uint32_t k, double leaf = 0) {
  return [=](Worker &worker) {
    const gpcl_statistical_outlier_options options{k, 1, false, true, nullptr};
    gpcl_voxel_options voxel{};
    std::fill_n(voxel.grid.leaf, 3, leaf);
    gpcl_step first{}, last{};
    first.voxel = &voxel;
    last.statistical_outliers = &options;
    if (leaf > 0)
      worker.filter({first, last}, true);
    else
      worker.filter({last});
  };
}

Work buildAndSearch(std::size_t k, double radius = 0) {
  return [=](Worker &worker) {
    worker.build();
    worker.search(k, radius);
  };
}

// A rival's time, and the bits of its result. Both are empty if there is no rival.
struct Reference {
  Timing timing;
  std::vector<std::uint32_t> bits;
};

template <typename Element>
Reference runRival(const Call &rival, const std::vector<Element> &result) {
  static_assert(sizeof(Element) == sizeof(std::uint32_t), "results are compared as 32-bit words");
  Reference reference{measureRival(rival), {}};
  if (reference.timing.wasRun() && !result.empty()) {
    reference.bits.resize(result.size());
    std::memcpy(reference.bits.data(), result.data(), result.size() * sizeof(Element));
  }
  return reference;
}

// Throws unless every target gives the rival's result, or with no rival the first target's.
std::vector<Cell> timeOn(const std::vector<Target> &targets, const Points &points, const Work &work,
                         Reference reference = {}) {
  std::vector<Cell> cells(targets.size());
  bool has_result = reference.timing.wasRun();
  for (std::size_t i = 0; i < targets.size(); ++i) {
    if (!isUsable(targets[i]))
      continue;
    Worker worker(targets[i], points);
    cells[i] =
        gpclTime(measure([&] { return work(worker), worker.resultCount(); }), reference.timing);
    if (!has_result)
      reference.bits = worker.resultBits();
    else if (worker.resultBits() != reference.bits)
      throw std::runtime_error(std::string(targets[i].name) + " gave a different result");
    has_result = true;
  }
  return cells;
}

// Shuffles the points, moves a third of them to the origin, and one in 100 up to 1e30 m away.
Points withDuplicatesAndStrays(Points points) {
  std::mt19937 random(1);
  std::shuffle(points.begin(), points.end(), random);
  for (std::size_t i = 0; i < points.size(); i += 3)
    points[i] = {};
  for (std::size_t i = 1; i < points.size(); i += 100) {
    const float scale = std::pow(10.0f, static_cast<float>(random() % 30));
    points[i] = {points[i].x * scale, points[i].y * scale, points[i].z * scale, 0};
  }
  return points;
}

} // namespace

void printScan(const Input &input) {
  const Points &scan = input.scan();
  const std::vector<Target> targets = {kCpuOneThread, kCpu, kOpenCl, kCuda, kCudaOnDevice};
  const Table table("Outlier filters and searches", {""}, namesOf(targets, {"PCL or nanoflann"}));
  const auto add = [&](const char *name, const Work &work, const Reference &reference) {
    std::vector<Cell> cells = timeOn(targets, scan, work, reference);
    cells.insert(cells.begin(), rivalTime(reference.timing));
    table.add({name}, cells);
  };
  std::vector<int> kept;
  std::vector<float> distances;
  add("Radius outliers, 5 within 0.5 m", radiusOutliers(0.5, 5),
      runRival(pclRadiusOutliers(scan, 0.5, 5, kept), kept));
  add("Statistical outliers, k 20", statisticalOutliers(20),
      runRival(pclStatisticalOutliers(scan, 20, 1, kept), kept));
  add("Statistical outliers, k 50", statisticalOutliers(50),
      runRival(pclStatisticalOutliers(scan, 50, 1, kept), kept));
  add("Voxel grid 0.2 m, then statistical outliers, k 20", statisticalOutliers(20, 0.2), {});
  add("20 nearest of every point", buildAndSearch(20),
      runRival(nanoflannNearest(scan, 20, distances), distances));
  add("All within 0.2 m of every point", buildAndSearch(0, 0.2), {});
  add("Building the index alone", [](Worker &worker) { worker.build(); }, {});
}

void printUntidyClouds(const Input &input) {
  const Table table("Untidy and large clouds", {""},
                    {"Untidy, CPU, 1 thread", "Untidy, CUDA", "Map, CUDA", "Map, on the device"});
  const Points untidy = withDuplicatesAndStrays(input.scan()), map = resize(input.scan(), 2000000);
  const auto add = [&](const char *name, const Work &work) {
    std::vector<Cell> cells = timeOn({kCpuOneThread, kCuda}, untidy, work);
    for (const Cell &cell : timeOn({kCuda, kCudaOnDevice}, map, work))
      cells.push_back(cell);
    table.add({name}, cells);
  };
  add("Radius outliers, 5 within 0.5 m", radiusOutliers(0.5, 5));
  add("Statistical outliers, k 20", statisticalOutliers(20));
  add("20 nearest of every point", buildAndSearch(20));
}

} // namespace bench
