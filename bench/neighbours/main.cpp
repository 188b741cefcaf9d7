// Times the outlier filters and neighbour search beside PCL and nanoflann.
#include "rivals.h"

#include <gpcl/gpcl.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <iostream>
#include <memory>
#include <random>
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

// A context with a cloud, and a result that it lends.
class Session {
public:
  Session(const Way &way, const Points &points)
      : cloud(gpcl_float_cloud(&points[0].x, points.size(), 4)) {
    result.memory = way.memory;
    gpcl_context_options options{};
    options.backend = way.backend;
    options.threads = way.threads;
    context = gpcl_context_create(&options);
    const std::size_t bytes = points.size() * sizeof(Point);
    require(gpcl_allocate(context, way.memory, bytes, &copy_));
    require(gpcl_copy(context, copy_, way.memory, points.data(), GPCL_MEMORY_HOST, bytes));
    cloud.data = copy_;
    cloud.memory = way.memory;
  }
  Session(const Session &) = delete;
  Session &operator=(const Session &) = delete;
  ~Session() {
    gpcl_index_destroy(index);
    gpcl_free(context, cloud.memory, copy_);
    gpcl_context_destroy(context);
  }

  void require(gpcl_status status) const {
    if (status != GPCL_OK)
      throw std::runtime_error(gpcl_last_error(context));
  }

  void build() { require(gpcl_index_build(context, &cloud, &index)); }

  void filter(std::initializer_list<gpcl_step> steps, bool points = false) {
    gpcl_outputs outputs{};
    (points ? outputs.points : outputs.indices) = &result;
    require(gpcl_run_chain(context, &cloud, steps.begin(), steps.size(), &outputs));
  }

  // The first four bytes for each element of the result.
  std::vector<std::uint32_t> words() const {
    std::vector<std::uint32_t> words(result.count);
    require(gpcl_copy(context, words.data(), GPCL_MEMORY_HOST, result.data, result.memory,
                      words.size() * sizeof words[0]));
    return words;
  }

  gpcl_context *context;
  gpcl_cloud cloud;
  gpcl_array result{};
  gpcl_index *index = nullptr;

private:
  void *copy_ = nullptr;
};

using Work = std::function<void(Session &)>;

Work radiusOutliers(double radius, std::uint32_t min_neighbours) {
  return [=](Session &session) {
    const gpcl_radius_outlier_options options{radius, min_neighbours, false, false};
    gpcl_step step{};
    step.radius_outliers = &options;
    session.filter({step});
  };
}

Work statisticalOutliers(std::uint32_t k, double leaf = 0) {
  return [=](Session &session) {
    const gpcl_statistical_outlier_options options{k, 1, false, true, nullptr};
    gpcl_voxel_options voxel{};
    std::fill_n(voxel.grid.leaf, 3, leaf);
    gpcl_step first{}, last{};
    first.voxel = &voxel;
    last.statistical_outliers = &options;
    if (leaf > 0)
      session.filter({first, last}, true);
    else
      session.filter({last});
  };
}

Work buildAndSearch(std::size_t k, double radius = 0) {
  return [=](Session &session) {
    gpcl_array indices{};
    indices.memory = session.result.memory;
    const gpcl_neighbours outputs{&indices, &session.result, nullptr, nullptr};
    const gpcl_radius_options options{radius, false, k};
    session.build();
    session.require(
        radius > 0 ? gpcl_radius_search(session.context, session.index, nullptr, &options, &outputs)
                   : gpcl_nearest_search(session.context, session.index, nullptr, k, &outputs));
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
      Session session(way, points_);
      const Timing timing = measure([&] { return work(session), session.result.count; });
      if (!races && &way == ways_.data())
        expected = session.words();
      if (session.words() != expected)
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

void run(const std::string &path, const std::vector<std::string> &words) {
  const auto has = [&](const char *word) { return std::count(words.begin(), words.end(), word); };
  std::vector<Way> ways;
  for (const Way &way : kWays) {
    gpcl_device_info info{};
    if (has(gpcl_backend_name(way.backend)) && gpcl_describe_device(way.backend, 0, &info) &&
        info.usable)
      ways.push_back(way);
  }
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
    table.add("Build", [](Session &session) { session.build(); });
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
  if (count < 2) {
    std::cerr << "usage: neighbours_bench CLOUD [WORD...]\n"
                 "  columns: rivals cpu opencl cuda\n"
                 "  tables:  scan classes more spoilt small map\n"
                 "With no words: rivals cpu cuda scan more spoilt\n";
    return 2;
  }
  std::vector<std::string> words(arguments + 2, arguments + count);
  if (words.empty())
    words = {"rivals", "cpu", "cuda", "scan", "more", "spoilt"};
  bench::run(arguments[1], words);
  return 0;
} catch (const std::exception &error) {
  std::cerr << "neighbours_bench: " << error.what() << '\n';
  return 1;
}
