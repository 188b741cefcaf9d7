// DropIn for the filters that derive from pcl::FilterIndices, and so have a second hook.
#pragma once

#include <gpcl/filters/detail/drop_in.h>
#include <gpcl/filters/detail/selection.h>
#include <gpcl/verify/verify.h>

#include <pcl/filters/impl/filter_indices.hpp>

#include <type_traits>
#include <utility>

namespace gpcl {
namespace detail {

template <typename Self, typename PclFilter, typename PointT>
class SelectingDropIn : public DropIn<Self, PclFilter, PointT> {
  using Base = DropIn<Self, PclFilter, PointT>;
  // Whether PCL builds this filter's cloud from its indices hook, which a subclass may override.
  using CloudFollowsIndices =
      std::integral_constant<bool, !IsBlob<PointT>::value && PCL_VERSION_COMPARE(>=, 1, 11, 0)>;

public:
  using Base::Base;
  using Base::filter;

  void filter(pcl::Indices &indices) {
    if (this->prepareCall())
      pcl::FilterIndices<PointT>::filter(indices);
    else
      indices.clear();
  }

protected:
  void applyFilter(CloudOf<PointT> &output) override {
    if (!fillCloud(output, CloudFollowsIndices()))
      this->failOutput(output);
  }

  void applyFilter(pcl::Indices &indices) override {
    if (!trySelection(indices))
      indices.clear();
  }

private:
  template <typename Output>
  bool trySelection(Output &output) {
    PclFilter &base = *this;
    return this->attemptOrReport([&](Workspace &space) {
      verify::run(
          space, base, output, [&](Output &to) { runSelection(space, base, to); },
          [this](Output &to) { this->runPcl(to); });
    });
  }

  void runPcl(pcl::Indices &indices) { PclFilter::applyFilter(indices); }

  void runPcl(CloudOf<PointT> &output) {
    using Owner =
        std::conditional_t<CloudFollowsIndices::value, pcl::FilterIndices<PointT>, PclFilter>;
    Owner::applyFilter(output);
  }

  bool fillCloud(CloudOf<PointT> &output, std::false_type) { return trySelection(output); }

  bool fillCloud(CloudOf<PointT> &output, std::true_type) {
    if (!this->isSubclassed())
      return trySelection(output);
    this->forgetLastCall(); // the subclass may never reach the hook above
    CloudOf<PointT> selected;
    pcl::FilterIndices<PointT>::applyFilter(selected);
    if (!this->getLastError().empty())
      return false;
    output = std::move(selected);
    return true;
  }
};

} // namespace detail
} // namespace gpcl
