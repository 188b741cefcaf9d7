// Times the octree beside its two halves, the neighbour index, KdTreeFLANN and nanoflann.
#include "context.h"
#include "neighbours/rivals.h"

#include <algorithm>
#include <iostream>
#include <numeric>
#include <random>
#include <stdexcept>

namespace bench {
namespace {

struct Design {
  const char *name;
  gpcl_octree_options options;
  bool is_index;
};

const Design kDesigns[] = {{"Hybrid, depth 3", {3, 0, {}, 0, false}, false},
                           {"Hybrid, depth 5", {5, 0, {}, 0, false}, false},
                           {"Hybrid, depth 6", {6, 0, {}, 0, false}, false},
                           {"Hybrid, depth 7", {7, 0, {}, 0, false}, false},
                           {"One k-d tree", {1, UINT32_MAX, {}, 0, false}, false},
                           {"Neighbour index", {}, true},
                           {"Octree alone, depth 7", {7, 0, {}, 0, true}, false},
                           {"Octree alone, depth 6", {6, 0, {}, 0, true}, false},
                           {"Octree alone, depth 5", {5, 0, {}, 0, true}, false}};

// Queries are points of the cloud, drawn at random.
constexpr std::size_t kCpuQueries = 10000, kGpuQueries = 100000;

// The median after one run to warm up: of five runs, or of one if that takes over 30 ms.
double medianOf(const std::function<void()> &work) {
  const Call call = [&] { return work(), std::size_t{0}; };
  call();
  std::vector<double> times{microsecondsOf(call)};
  while (times[0] < 30000 && times.size() < 5)
    times.push_back(microsecondsOf(call));
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

Points drawQueries(const Points &points, std::size_t count) {
  Points queries(count);
  std::mt19937 random(1); // NOLINT(cert-msc32-c,cert-msc51-cpp): the same queries on every run
  for (Point &query : queries)
    query = points[random() % points.size()];
  return queries;
}

// Times designs on one cloud, with one CPU thread or a GPU. CUDA's clouds and results are in device
// memory.
class DesignTimer {
public:
  DesignTimer(gpcl_backend backend, const Points &points)
      : context_(openContext(backend, backend == GPCL_BACKEND_CPU ? 1 : 0)),
        memory_(backend == GPCL_BACKEND_CUDA ? GPCL_MEMORY_DEVICE : GPCL_MEMORY_HOST),
        placed_points_(context(), memory_, points),
        placed_queries_(
            context(), memory_,
            drawQueries(points, backend == GPCL_BACKEND_CPU ? kCpuQueries : kGpuQueries)),
        on_host_(gpcl_float_cloud(&points[0].x, points.size(), 4)), cloud_(placed_points_.cloud()),
        queries_(placed_queries_.cloud()) {
    indices_.memory = distances_.memory = memory_;
  }
  ~DesignTimer() {
    gpcl_index_destroy(index_);
    gpcl_octree_destroy(octree_);
  }

  Row time(const Design &design, bool searches_all) {
    gpcl_octree_destroy(octree_);
    octree_ = nullptr;
    Row row{design.name, number(medianOf([&] { build(design, cloud_); }))};
    row.push_back(memory_ == GPCL_MEMORY_HOST ? ""
                                              : number(medianOf([&] { build(design, on_host_); })));
    row.push_back(design.is_index ? "" : timeQuery(0, [&] {
      require(context(), gpcl_octree_locate(context(), octree_, &queries_, nullptr, &indices_));
    }));
    row.push_back(timeQuery(1, [&] { search(design, &queries_, 20); }));
    gpcl_cloud few = queries_;
    few.count /= 10;
    row.push_back(timeQuery(2, [&] { search(design, &few, 100); }));
    row.push_back(!searches_all ? "" : timeQuery(3, [&] {
      build(design, cloud_);
      search(design, nullptr, 20);
    }));
    const gpcl_octree_info info = gpcl_describe_octree(octree_);
    const double nodes = std::accumulate(std::begin(info.nodes), std::end(info.nodes), 0.0);
    const std::size_t bytes = design.is_index ? gpcl_describe_index(index_).bytes : info.bytes;
    row.push_back(
        number((double(bytes) - GPCL_OCTREE_NODE_BYTES * nodes) / double(cloud_.count), 1));
    return row;
  }

private:
  gpcl_context *context() const { return context_.get(); }

  void build(const Design &design, const gpcl_cloud &cloud) {
    require(context(), design.is_index
                           ? gpcl_index_build(context(), &cloud, &index_)
                           : gpcl_octree_build(context(), &cloud, &design.options, &octree_));
  }

  void search(const Design &design, const gpcl_cloud *queries, std::size_t k) {
    const gpcl_neighbours found{&indices_, &distances_, nullptr, nullptr};
    require(context(), design.is_index
                           ? gpcl_nearest_search(context(), index_, queries, k, &found)
                           : gpcl_octree_nearest_search(context(), octree_, queries, k, &found));
  }

  // Every design must give the indices that the first gave.
  std::string timeQuery(int column, const std::function<void()> &work) {
    const double time = medianOf(work);
    const std::size_t compared = std::min<std::size_t>(indices_.count, 200000);
    const auto answer = readBack<std::int32_t>(context(), indices_, compared);
    if (answers_[column].empty())
      answers_[column] = answer;
    if (answer != answers_[column])
      throw std::runtime_error("two designs gave different results");
    return number(time);
  }

  Context context_;
  gpcl_memory memory_;
  Buffer placed_points_, placed_queries_;
  gpcl_cloud on_host_, cloud_, queries_;
  gpcl_array indices_{}, distances_{};
  gpcl_octree *octree_ = nullptr;
  gpcl_index *index_ = nullptr;
  std::vector<std::int32_t> answers_[4];
};

// One thread needs too long to search for every point of a larger cloud.
constexpr std::size_t kLargestScan = 300000;

void timeRivals(const Points &points) {
  std::vector<float> distances;
  const Call nanoflann =
      points.size() <= kLargestScan ? nanoflannNearest(points, 20, distances) : Call{};
  printHeading(std::to_string(points.size()) + " points, microseconds",
               {"KdTreeFLANN build", "nanoflann build and 20 nearest of all"});
  printRow(
      {number(medianOf(buildKdTreeFlann(points))), nanoflann ? number(medianOf(nanoflann)) : ""});
}

void timeDesigns(gpcl_backend backend, const Points &points) {
  printHeading(std::to_string(points.size()) + " points, " + gpcl_backend_name(backend) +
                   ", microseconds",
               {"", "Build", "From host", "Lookup", "20 nearest", "100 nearest",
                "Build and 20 nearest of all", "Bytes a point"});
  DesignTimer timer(backend, points);
  for (const Design &design : kDesigns) {
    const bool is_scan = points.size() <= kLargestScan, is_flat = design.options.flat_leaves;
    printRow(timer.time(design,
                        backend == GPCL_BACKEND_CUDA ? is_scan || !is_flat : is_scan && !is_flat));
  }
}

// Points drawn evenly from the scan, or shifted copies of it.
Points ofSize(const Points &scan, std::size_t count) {
  if (count >= scan.size())
    return resize(scan, count);
  Points points(count);
  for (std::size_t i = 0; i < count; ++i)
    points[i] = scan[i * scan.size() / count];
  return points;
}

} // namespace
} // namespace bench

int main(int count, char **arguments) try {
  gpcl_backend backend = GPCL_BACKEND_DEFAULT;
  if (count < 4 ||
      (arguments[2] != std::string("rivals") && !gpcl_parse_backend(arguments[2], &backend))) {
    std::cerr << "usage: octree_bench CLOUD rivals|cpu|cuda|opencl POINTS...\n";
    return 2;
  }
  const bench::Points scan = bench::readPoints(arguments[1]);
  for (int i = 3; i < count; ++i) {
    const bench::Points points = bench::ofSize(scan, std::max(std::stoul(arguments[i]), 1ul));
    if (backend == GPCL_BACKEND_DEFAULT)
      bench::timeRivals(points);
    else
      bench::timeDesigns(backend, points);
  }
  return 0;
} catch (const std::exception &error) {
  std::cerr << "octree_bench: " << error.what() << '\n';
  return 1;
}
