// Times the outlier filters and neighbour search beside PCL and nanoflann.
#include "context.h"
#include "rivals.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <iostream>
#include <random>
#include <set>
#include <stdexcept>

namespace bench {
namespace {

struct Way {
  const char *name;
  gpcl_backend backend;
  int threads;
  gpcl_memory memory; // of the cloud and the results
};

const Way kWays[] = {{"CPU, 1 thread", GPCL_BACKEND_CPU, 1, GPCL_MEMORY_HOST},
                     {"CPU, 8 threads", GPCL_BACKEND_CPU, 8, GPCL_MEMORY_HOST},
                     {"OpenCL", GPCL_BACKEND_OPENCL, 0, GPCL_MEMORY_HOST},
                     {"CUDA", GPCL_BACKEND_CUDA, 0, GPCL_MEMORY_HOST},
                     {"CUDA, on device", GPCL_BACKEND_CUDA, 0, GPCL_MEMORY_DEVICE}};

// A cloud, placed for one way of working on it, and the last result, which the context lends.
class Worker {
public:
  Worker(const Way &way, const Points &points)
      : context_(openContext(way.backend, way.threads)), points_(context(), way.memory, points),
        cloud_(points_.cloud()) {
    result_.memory = way.memory;
  }
  ~Worker() { gpcl_index_destroy(index_); }

  void build() { require(context(), gpcl_index_build(context(), &cloud_, &index_)); }

  // The k nearest of every point, within the radius unless that is 0. The result is the distances.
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

class Table {
public:
  Table(std::vector<Way> ways, bool with_rivals) : ways_(std::move(ways)), rivals_(with_rivals) {}

  void begin(const std::string &title, Points points) {
    points_ = std::move(points);
    Row columns{"", "PCL or nanoflann"};
    for (const Way &way : ways_)
      columns.emplace_back(way.name);
    printHeading(title + ", " + std::to_string(points_.size()) + " points, microseconds", columns);
  }

  const Points &points() const { return points_; }

  // Every way must give the bits that the rival leaves in `answer`, or with no rival the first's.
  template <typename Element = int>
  void add(const std::string &name, const Work &work, const Call &rival = {},
           const std::vector<Element> &answer = {}) const {
    const bool races = rival && rivals_;
    const Timing slow = races ? measure(rival) : Timing{};
    std::vector<std::uint32_t> expected(races ? answer.size() : 0);
    if (!expected.empty())
      std::memcpy(expected.data(), answer.data(), expected.size() * sizeof(Element));
    Row row{name, races ? number(slow.median) : ""};
    for (const Way &way : ways_) {
      Worker worker(way, points_);
      const Timing timing = measure([&] { return work(worker), worker.resultCount(); });
      if (!races && &way == ways_.data())
        expected = worker.resultBits();
      if (worker.resultBits() != expected)
        throw std::runtime_error(name + ": " + way.name + " gave another result");
      row.push_back(number(timing.median) + (races ? " (" + ratio(slow, timing) + ")" : ""));
    }
    printRow(row);
  }

  void addMainRows(bool races) const {
    std::vector<int> kept;
    std::vector<float> distances;
    add("Radius outliers, 0.5 m, 5", radiusOutliers(0.5, 5),
        races ? pclRadiusOutliers(points_, 0.5, 5, kept) : Call{}, kept);
    add("Statistical outliers, k 20", statisticalOutliers(20),
        races ? pclStatisticalOutliers(points_, 20, 1, kept) : Call{}, kept);
    add("Build and 20 nearest", buildAndSearch(20),
        races ? nanoflannNearest(points_, 20, distances) : Call{}, distances);
  }

private:
  std::vector<Way> ways_;
  bool rivals_;
  Points points_;
};

// Shuffled, with a third at the origin and one in a hundred flung up to 1e30 m away.
Points spoil(Points points) {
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

void run(const std::string &path, const std::set<std::string> &words) {
  const auto has = [&](const char *word) { return words.count(word) > 0; };
  std::vector<Way> ways;
  for (const Way &way : kWays)
    if (has(gpcl_backend_name(way.backend)) && isUsable(way.backend))
      ways.push_back(way);
  Table table(ways, has("rivals"));
  const Points scan = readPoints(path);
  if (has("scan")) {
    table.begin("The scan", scan);
    table.addMainRows(true);
  }
  if (has("classes")) {
    std::vector<gpcl_backend> backends;
    for (const Way &way : ways)
      if (backends.empty() || backends.back() != way.backend)
        backends.push_back(way.backend);
    timeClasses(scan, backends);
  }
  if (has("more")) {
    std::vector<int> kept;
    table.begin("The scan", scan);
    table.add("Statistical outliers, k 50", statisticalOutliers(50),
              pclStatisticalOutliers(scan, 50, 1, kept), kept);
    table.add("Voxel grid 0.2 m, then statistical outliers", statisticalOutliers(20, 0.2));
    table.add("Build", [](Worker &worker) { worker.build(); });
    table.add("Build and all within 0.2 m", buildAndSearch(0, 0.2));
  }
  if (has("spoilt")) {
    table.begin("Duplicates and strays", spoil(scan));
    table.addMainRows(false);
  }
  for (const std::size_t count : {1000, 4000, 2000000}) {
    if (!has(count < scan.size() ? "small" : "map"))
      continue;
    table.begin(count < scan.size() ? "A part of the scan" : "A map", resize(scan, count));
    table.addMainRows(false);
  }
}

} // namespace
} // namespace bench

int main(int count, char **arguments) try {
  const std::set<std::string> known = {"rivals",  "cpu",  "opencl", "cuda",  "scan",
                                       "classes", "more", "spoilt", "small", "map"};
  std::set<std::string> words(arguments + std::min(count, 2), arguments + count);
  if (count < 2 || !std::includes(known.begin(), known.end(), words.begin(), words.end())) {
    std::cerr << "usage: neighbours_bench CLOUD [WORD...]\n"
                 "  columns: rivals cpu opencl cuda\n"
                 "  tables:  scan classes more spoilt small map\n"
                 "With no words: rivals cpu cuda scan more spoilt\n";
    return 2;
  }
  if (words.empty())
    words = {"rivals", "cpu", "cuda", "scan", "more", "spoilt"};
  bench::run(arguments[1], words);
  return 0;
} catch (const std::exception &error) {
  std::cerr << "neighbours_bench: " << error.what() << '\n';
  return 1;
}
