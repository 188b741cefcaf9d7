// The tables of the octree.
#include "context.h"
#include "rivals.h"
#include "table.h"
#include "tables.h"

#include <random>
#include <stdexcept>

namespace bench {
namespace {

struct Structure {
  const char *name;
  gpcl_octree_options options;
  bool is_index; // a gpcl_index, not an octree
};

const Structure kDefaultOctree = {"Octree, depth 5", {5, 0, {}, 0, false}, false};
const Structure kStructures[] = {
    kDefaultOctree,
    {"Octree, depth 7", {7, 0, {}, 0, false}, false},
    {"Octree, depth 7, `flat_leaves`", {7, 0, {}, 0, true}, false},
    {"Octree that is one k-d tree", {1, UINT32_MAX, {}, 0, false}, false},
    {"Neighbour index", {}, true}};

// One structure over a cloud in the target's memory. Each call returns the size of its result.
class Searcher {
public:
  Searcher(const Target &target, const Structure &structure, const Points &points)
      : structure_(structure), context_(openContext(target)),
        points_(context(), target.memory, points), cloud_(points_.cloud()) {
    indices_.memory = distances_.memory = target.memory;
  }
  ~Searcher() {
    gpcl_index_destroy(index_);
    gpcl_octree_destroy(octree_);
  }

  gpcl_context *context() const { return context_.get(); }

  std::size_t build() {
    require(context(), structure_.is_index
                           ? gpcl_index_build(context(), &cloud_, &index_)
                           : gpcl_octree_build(context(), &cloud_, &structure_.options, &octree_));
    return cloud_.count;
  }

  std::size_t locate(const gpcl_cloud &queries) {
    require(context(), gpcl_octree_locate(context(), octree_, &queries, nullptr, &indices_));
    return indices_.count;
  }

  std::size_t findNearest(const gpcl_cloud &queries, std::size_t k) {
    const gpcl_neighbours found{&indices_, &distances_, nullptr, nullptr};
    require(context(), structure_.is_index
                           ? gpcl_nearest_search(context(), index_, &queries, k, &found)
                           : gpcl_octree_nearest_search(context(), octree_, &queries, k, &found));
    return indices_.count;
  }

  std::vector<std::int32_t> lastIndices() const {
    return readBack<std::int32_t>(context(), indices_, indices_.count);
  }

private:
  Structure structure_;
  Context context_;
  Buffer points_;
  gpcl_cloud cloud_;
  gpcl_array indices_{}, distances_{};
  gpcl_octree *octree_ = nullptr;
  gpcl_index *index_ = nullptr;
};

// Points taken evenly from the scan, or shifted copies of it.
Points ofSize(const Points &scan, std::size_t count) {
  if (count >= scan.size())
    return resize(scan, count);
  Points points(count);
  for (std::size_t i = 0; i < count; ++i)
    points[i] = scan[i * scan.size() / count];
  return points;
}

Points drawQueries(const Points &points, std::size_t count) {
  Points queries(count);
  std::mt19937 random(1);
  for (Point &query : queries)
    query = points[random() % points.size()];
  return queries;
}

void addQueryRows(const Table &table, const Target &target, const Points &points,
                  const Points &query_points) {
  std::vector<std::int32_t> located, nearest_20, nearest_100;
  for (const Structure &structure : kStructures) {
    Searcher searcher(target, structure, points);
    const Buffer query_memory(searcher.context(), target.memory, query_points);
    const gpcl_cloud queries = query_memory.cloud();
    gpcl_cloud a_tenth = queries;
    a_tenth.count /= 10;
    // The first structure fills `expected`, and every other must give the same indices.
    const auto time = [&](std::vector<std::int32_t> &expected, const Call &call) {
      const Timing timing = measure(call);
      if (expected.empty())
        expected = searcher.lastIndices();
      else if (searcher.lastIndices() != expected)
        throw std::runtime_error(std::string(structure.name) + " gave a different result");
      return gpclTime(timing);
    };
    table.add(
        {target.name, structure.name},
        {gpclTime(measure([&] { return searcher.build(); })),
         structure.is_index ? Cell{} : time(located, [&] { return searcher.locate(queries); }),
         time(nearest_20, [&] { return searcher.findNearest(queries, 20); }),
         time(nearest_100, [&] { return searcher.findNearest(a_tenth, 100); })});
  }
}

} // namespace

void printOctreeBuilds(const Input &input) {
  const std::vector<Target> targets = {kCpuOneThread, kCpu, kOpenCl, kCuda, kCudaOnDevice};
  const Table table("Building an octree", {"Points"}, namesOf(targets, {"`KdTreeFLANN`"}));
  for (const std::size_t count : {16000, 227000, 2000000}) {
    const Points points = ofSize(input.scan(), count);
    const Timing flann = measureRival(buildKdTreeFlann(points));
    std::vector<Cell> cells = {rivalTime(flann)};
    for (const Target &target : targets) {
      cells.emplace_back();
      if (!isUsable(target))
        continue;
      Searcher searcher(target, kDefaultOctree, points);
      cells.back() = gpclTime(measure([&] { return searcher.build(); }), flann);
    }
    table.add({withCommas(count)}, cells);
  }
}

void printQueries(const Input &input) {
  const Table table("Octree or neighbour index", {"Back end", "Structure"},
                    {"Build", "Locate", "20 nearest", "100 nearest"});
  const Points points = ofSize(input.scan(), 227000);
  addQueryRows(table, kCpuOneThread, points, drawQueries(points, 10000));
  if (isUsable(kCudaOnDevice))
    addQueryRows(table, kCudaOnDevice, points, drawQueries(points, 100000));
}

} // namespace bench
