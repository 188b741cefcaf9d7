// Given no indices, PCL lists 0 to n - 1 for each new filter object. gpcl never reads that list,
// but getIndices() and subclasses may, so a new filter inherits the list of one that has died.
#pragma once

#include <gpcl/detail/shelf.h>
#include <gpcl/filters/detail/filter_access.h>

#include <cstddef>
#include <memory>

namespace gpcl {
namespace detail {

struct GPCL_API FakeIndices {
  pcl::Indices list;
};

struct ShelveFakeIndices {
  void operator()(pcl::Indices * /*list*/) const {
    std::unique_ptr<FakeIndices> owned(indices);
    const pcl::Indices &list = owned->list;
    // getIndices() lets a caller write to the list, as the output of another filter for one.
    const bool intact = !list.empty() && list.front() == 0 &&
                        static_cast<std::size_t>(list.back()) == list.size() - 1;
    // A cloud whose list is over a sixteenth of the cap does not keep its scratch either.
    const std::size_t cap = scratchCap().load();
    if (intact && (cap == 0 || list.capacity() * sizeof(list[0]) <= cap / 16))
      Shelf<FakeIndices>::put(std::move(owned));
  }

  FakeIndices *indices;
};

// PCL's initCompute() then only fits the list's length to the cloud.
template <typename PointT>
void inheritFakeIndices(pcl::Filter<PointT> &filter) {
  using Access = FilterAccess<PointT>;
  if (Access::indices(filter))
    return;
  FakeIndices *indices = Shelf<FakeIndices>::take().release();
  if (!indices)
    indices = new FakeIndices;
  Access::indices(filter).reset(&indices->list, ShelveFakeIndices{indices});
  Access::indicesAreFake(filter) = true;
}

} // namespace detail
} // namespace gpcl
