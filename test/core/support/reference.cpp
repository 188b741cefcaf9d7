#include "reference.h"

#include "centroid.h"
#include "point_rules.h"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace core_test {
namespace {

// Past this, the interface leaves a cell's number open.
constexpr double kLastNumberedCell = 0x1p53;

// The input on its way through the steps. Points are named by their place in the input.
struct Stream {
  explicit Stream(const Cloud &cloud)
      : index(cloud.input()), points(cloud.gathered(index)), alive(points.input()) {}

  template <typename Test>
  void keep_if(Test test) {
    Indices kept;
    for (const int32_t i : alive)
      (test(i) ? kept : removed).push_back(i);
    alive = kept;
  }

  void drop_non_finite(bool list_as_removed) {
    const size_t listed = removed.size();
    keep_if([&](int32_t i) { return points.is_finite(i); });
    if (!list_as_removed)
      removed.resize(listed);
  }

  template <typename Rule>
  void filter(const Rule &rule, bool list_non_finite) {
    drop_non_finite(list_non_finite);
    keep_if([&](int32_t i) { return passes(points, i, rule); });
  }

  Bytes indices_in_cloud(Indices places) const {
    for (int32_t &place : places)
      place = index[place];
    return to_bytes(places);
  }

  Expected survivors() {
    std::sort(removed.begin(), removed.end());
    return {{{"points", points.gathered(alive).bytes},
             {"indices", indices_in_cloud(alive)},
             {"removed", indices_in_cloud(removed)}},
            {}};
  }

  Indices index;
  Cloud points;
  Indices alive;
  Indices removed;
};

struct Voxel {
  Cell cell;
  Indices members;
  int32_t chosen;
};

// Fills in the origin and the bounding box.
gpcl_grid bound(const Stream &stream, const gpcl_grid_spec &spec) {
  gpcl_grid grid{};
  for (const int32_t i : stream.alive) {
    const Position p = stream.points.position(i);
    for (size_t a = 0; a < 3; ++a) {
      grid.min[a] = i == stream.alive[0] ? p[a] : std::min(grid.min[a], p[a]);
      grid.max[a] = i == stream.alive[0] ? p[a] : std::max(grid.max[a], p[a]);
    }
  }
  for (size_t a = 0; a < 3; ++a) {
    const double origins[] = {0, grid.min[a], spec.origin[a]};
    grid.spec.leaf[a] = spec.leaf[a];
    grid.spec.origin[a] = origins[spec.anchor];
  }
  return grid;
}

std::vector<Voxel> voxels_in_cell_order(const Stream &stream, const gpcl_grid_spec &spec) {
  std::vector<std::tuple<double, double, double, int32_t>> sorted;
  for (const int32_t i : stream.alive) {
    const Cell cell = cell_of(stream.points, i, spec);
    sorted.emplace_back(cell[2], cell[1], cell[0], i);
  }
  std::sort(sorted.begin(), sorted.end());
  std::vector<Voxel> voxels;
  for (const auto &[z, y, x, i] : sorted) {
    const Cell cell = {x, y, z};
    if (voxels.empty() || voxels.back().cell != cell)
      voxels.push_back({cell, {}, i});
    voxels.back().members.push_back(i);
  }
  return voxels;
}

void expect_grid(gpcl_grid grid, const std::vector<Voxel> &voxels, Expected &expected) {
  std::vector<Approximation> &ranges = expected.approximations["grid"];
  const auto allow = [&](const void *member, gpcl_type type, Number tolerance) {
    const auto *at = static_cast<const uint8_t *>(member);
    const size_t offset = at - reinterpret_cast<const uint8_t *>(&grid);
    ranges.push_back({offset, type, load(at, type), tolerance});
  };
  // Any anchor will do that names the same cells, and zero may have either sign.
  allow(&grid.spec.anchor, GPCL_UINT32, kInfinity);
  for (size_t a = 0; a < 3; ++a) {
    for (const double *member : {&grid.spec.origin[a], &grid.min[a], &grid.max[a]})
      allow(member, GPCL_FLOAT64, 0);
    if (voxels.empty())
      continue;
    const auto before = [a](const Voxel &p, const Voxel &q) { return p.cell[a] < q.cell[a]; };
    const double low = std::min_element(voxels.begin(), voxels.end(), before)->cell[a];
    const double high = std::max_element(voxels.begin(), voxels.end(), before)->cell[a];
    if (std::max(-low, high) <= kLastNumberedCell) {
      grid.min_cell[a] = static_cast<int64_t>(low);
      grid.cells[a] = static_cast<int64_t>(high) - grid.min_cell[a] + 1;
    } else {
      allow(&grid.min_cell[a], GPCL_INT64, kInfinity);
      allow(&grid.cells[a], GPCL_UINT64, kInfinity);
    }
  }
  Bytes &bytes = expected.arrays["grid"] = to_bytes(std::vector<gpcl_grid>{grid});
  clear_grid_padding(bytes);
}

void expect_cells(const std::vector<Voxel> &voxels, Expected &expected) {
  std::vector<int64_t> cells;
  for (const Voxel &voxel : voxels)
    for (const double cell : voxel.cell) {
      const bool numbered = std::fabs(cell) <= kLastNumberedCell;
      if (!numbered)
        expected.approximations["voxel_cells"].push_back(
            {cells.size() * sizeof(int64_t), GPCL_INT64, 0, kInfinity});
      cells.push_back(numbered ? static_cast<int64_t>(cell) : 0);
    }
  expected.arrays["voxel_cells"] = to_bytes(cells);
}

Bytes voxel_of_each_point(const Stream &stream, const std::vector<Voxel> &voxels) {
  Indices numbers(stream.points.count, -1);
  for (size_t v = 0; v < voxels.size(); ++v)
    for (const int32_t i : voxels[v].members)
      numbers[i] = static_cast<int32_t>(v);
  return to_bytes(numbers);
}

Bytes size_of_each(const std::vector<Voxel> &voxels) {
  std::vector<uint32_t> sizes(voxels.size());
  for (size_t v = 0; v < voxels.size(); ++v)
    sizes[v] = static_cast<uint32_t>(voxels[v].members.size());
  return to_bytes(sizes);
}

void choose_nearest(const Cloud &points, const gpcl_grid_spec &spec, gpcl_policy policy,
                    Voxel &voxel) {
  double best = kInfinity;
  for (const int32_t i : voxel.members) {
    const double distance = distance_to_centre(points, i, spec, policy);
    if (distance < best) {
      best = distance;
      voxel.chosen = i;
    }
  }
}

Expected voxel_grid(Stream &stream, const gpcl_voxel_options &options) {
  stream.filter(options.limits, false);
  const gpcl_grid grid = bound(stream, options.grid);
  std::vector<Voxel> voxels = voxels_in_cell_order(stream, grid.spec);
  Expected expected{{{"points", {}}}, {}};
  expect_grid(grid, voxels, expected);

  const auto too_few = [&](const Voxel &v) { return v.members.size() < options.min_points; };
  voxels.erase(std::remove_if(voxels.begin(), voxels.end(), too_few), voxels.end());
  if (options.policy == GPCL_POLICY_NEAREST || options.policy == GPCL_POLICY_UNIFORM)
    for (Voxel &voxel : voxels)
      choose_nearest(stream.points, grid.spec, options.policy, voxel);
  if (options.policy == GPCL_POLICY_FIRST || options.policy == GPCL_POLICY_NEAREST)
    std::sort(voxels.begin(), voxels.end(),
              [](const Voxel &a, const Voxel &b) { return a.chosen < b.chosen; });

  if (options.policy == GPCL_POLICY_CENTROID) {
    for (const Voxel &voxel : voxels)
      expect_centroid(stream.points, voxel.members, options, expected);
  } else {
    Indices chosen(voxels.size());
    for (size_t v = 0; v < voxels.size(); ++v)
      chosen[v] = voxels[v].chosen;
    expected.arrays["points"] = stream.points.gathered(chosen).bytes;
    expected.arrays["indices"] = stream.indices_in_cloud(chosen);
  }
  expected.arrays["points_per_voxel"] = size_of_each(voxels);
  expected.arrays["voxel_of_point"] = voxel_of_each_point(stream, voxels);
  expect_cells(voxels, expected);
  return expected;
}

} // namespace

Expected reference_grid(const Cloud &cloud, const gpcl_grid_spec &spec) {
  Stream stream(cloud);
  stream.drop_non_finite(false);
  const gpcl_grid grid = bound(stream, spec);
  Expected expected;
  expect_grid(grid, voxels_in_cell_order(stream, grid.spec), expected);
  return expected;
}

Expected reference_buckets(const Cloud &cloud, const gpcl_grid_spec &spec) {
  Stream stream(cloud);
  stream.drop_non_finite(false);
  const std::vector<Voxel> buckets = voxels_in_cell_order(stream, bound(stream, spec).spec);
  Indices order;
  std::vector<uint32_t> begin;
  std::vector<uint32_t> end;
  for (const Voxel &bucket : buckets) {
    begin.push_back(static_cast<uint32_t>(order.size()));
    order.insert(order.end(), bucket.members.begin(), bucket.members.end());
    end.push_back(static_cast<uint32_t>(order.size()));
  }
  return {{{"bucket_of_point", voxel_of_each_point(stream, buckets)},
           {"order", stream.indices_in_cloud(order)},
           {"begin", to_bytes(begin)},
           {"end", to_bytes(end)},
           {"count", size_of_each(buckets)}},
          {}};
}

Expected reference_markers(const Indices &bucket_of_point) {
  Bytes markers(bucket_of_point.size());
  std::vector<bool> seen(bucket_of_point.size());
  for (size_t i = 0; i < markers.size(); ++i)
    if (const int32_t bucket = bucket_of_point[i]; bucket >= 0 && !seen[bucket]) {
      seen[bucket] = true;
      markers[i] = 1;
    }
  return {{{"markers", markers}}, {}};
}

Expected reference_compact(const Cloud &cloud, const Bytes &markers) {
  Stream stream(cloud);
  stream.keep_if([&](int32_t i) { return markers[i] != 0; });
  return stream.survivors();
}

Expected reference_chain(const Cloud &cloud, const std::vector<gpcl_step> &steps) {
  Stream stream(cloud);
  for (const gpcl_step &step : steps) {
    if (step.voxel)
      return voxel_grid(stream, *step.voxel);
    if (step.transform)
      for (const int32_t i : stream.alive)
        apply_transform(stream.points, i, step.transform);
    if (step.range)
      stream.filter(*step.range, true);
    if (step.box)
      stream.filter(*step.box, false);
    if (step.limits)
      stream.filter(*step.limits, true);
  }
  return stream.survivors();
}

} // namespace core_test
