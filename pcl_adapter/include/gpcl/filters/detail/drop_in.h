// The bases of gpcl's filter classes. They derive from PCL's filter, and run its Mapping.
#pragma once

#include <gpcl/backend.h>
#include <gpcl/detail/mapping.h>
#include <gpcl/detail/release.h>
#include <gpcl/filters/detail/fake_indices.h>
#include <gpcl/filters/detail/filter_mapping.h>

#include <pcl/console/print.h>
#include <pcl/filters/filter_indices.h>

#include <pcl/filters/impl/filter_indices.hpp>
#include <pcl/impl/pcl_base.hpp>

#include <exception>
#include <type_traits>
#include <typeinfo>
#include <utility>

namespace gpcl {
inline namespace GPCL_RELEASE {
namespace detail {

// What pcl::Filter::filter() gives the output before it calls applyFilter().
template <typename PointT>
void copyHeader(const pcl::PointCloud<PointT> &input, pcl::PointCloud<PointT> &output) {
  output.header = input.header;
  output.sensor_origin_ = input.sensor_origin_;
  output.sensor_orientation_ = input.sensor_orientation_;
}

inline void copyHeader(const pcl::PCLPointCloud2 &input, pcl::PCLPointCloud2 &output) {
  output.header = input.header;
  output.fields = input.fields;
}

// For a pcl::Filter. It fails in PCL's manner, with a message and an empty output, but a failed
// call in place leaves the cloud as it was. Do not change `destination_`: plugins of other releases
// share this layout. release.h has that rule, and the one for naming members.
template <typename Self, typename PclFilter, typename PointT>
class DropIn : public PclFilter, public BackendControl {
public:
  using Ptr = pcl::shared_ptr<Self>;
  using ConstPtr = pcl::shared_ptr<const Self>;

  using PclFilter::PclFilter;

  // Hides PCL's filter(), which is not virtual, and gives the same cloud. It is faster: a new
  // object need not list its indices, and a call in place needs no temporary cloud.
  void filter(CloudOf<PointT> &output) {
    const CloudOf<PointT> *input = FilterAccess<PointT>::input(*this);
    const Destination noted(destination_, output);
    if (!prepareCall()) {
      if (input)
        failOutput(output);
    } else if (isSubclassed()) {
      pcl::Filter<PointT>::filter(output); // calls the subclass's applyFilter(), as PCL would
    } else if (FilterAccess<PointT>::listIndices(*this)) {
      copyHeader(*input, output);
      static_cast<Self &>(*this).gpclFillCloud(output);
    }
  }

protected:
  using PclFilter::applyFilter;

  void applyFilter(CloudOf<PointT> &output) override {
    static_cast<Self &>(*this).gpclFillCloud(output);
  }

  // `Self` may hide this.
  void gpclFillCloud(CloudOf<PointT> &output) {
    if (!gpclRunMapping(output))
      failOutput(output);
  }

  bool isSubclassed() const { return typeid(*this) != typeid(Self); }

  // Checks the input before PCL allocates an index for each point that it claims to have.
  bool prepareCall() {
    try {
      Layout<CloudOf<PointT>>::checkSize(inputOf<PointT>(*this));
      if (!FilterAccess<PointT>::indices(*this)) {
        // A subclass may read the list, and under GPCL_VERIFY PCL's own code does.
        const bool is_read =
            Mapping<PclFilter>::kReadsFakeIndices || isSubclassed() || verify::activeModule();
        inheritFakeIndices<PointT>(*this, is_read);
      }
      return true;
    } catch (const std::exception &failure) {
      gpclLastReport().fail(failure);
      gpclReportFailure();
      return false;
    }
  }

  // On false the failure has been reported, and `output` is as it was.
  template <typename Output>
  bool gpclRunMapping(Output &output) {
    const auto run_pcl = [this](Output &to) { this->gpclRunPcl(to); };
    if (serve(getBackend(), gpclLastReport(), static_cast<PclFilter &>(*this), run_pcl, output))
      return true;
    gpclReportFailure();
    return false;
  }

  // As attempt(), but a failure is reported in PCL's manner.
  template <typename Work>
  bool attemptOrReport(const Work &work) {
    if (attempt(work))
      return true;
    gpclReportFailure();
    return false;
  }

  void gpclReportFailure() {
    PCL_ERROR("[gpcl::%s::filter] %s\n", FilterAccess<PointT>::name(*this).c_str(),
              getLastError().c_str());
    Mapping<PclFilter>::clearRemoved(*this);
  }

  void failOutput(CloudOf<PointT> &output) const {
    const CloudOf<PointT> &input = *FilterAccess<PointT>::input(*this);
    if (!(destination_ ? destination_ == &input : mayBeInPlace(output)))
      Layout<CloudOf<PointT>>::assign(input, gpcl_array{}, output);
    else if (&output != &input)
      output = input; // PCL's filter() is about to copy this over the input
  }

private:
  void gpclRunPcl(pcl::Indices &indices) { PclFilter::applyFilter(indices); }

  void gpclRunPcl(CloudOf<PointT> &output) {
    using Owner = std::conditional_t<Mapping<PclFilter>::kCloudFollowsIndices,
                                     pcl::FilterIndices<PointT>, PclFilter>;
    if (&output != FilterAccess<PointT>::input(*this))
      return Owner::applyFilter(output);
    CloudOf<PointT> apart; // PCL's applyFilter() cannot write to its input
    copyHeader(output, apart);
    Owner::applyFilter(apart);
    output = std::move(apart);
  }

  // Sets `destination_` until the end of the scope, even if a subclass throws.
  struct Destination {
    Destination(const CloudOf<PointT> *&member, const CloudOf<PointT> &output) : noted(member) {
      noted = &output;
    }
    ~Destination() { noted = nullptr; }

    const CloudOf<PointT> *&noted;
  };

  const CloudOf<PointT> *destination_ = nullptr; // the caller's output, during filter() above
};

// For a pcl::FilterIndices, which can also give indices.
template <typename Self, typename PclFilter, typename PointT>
class SelectingDropIn : public DropIn<Self, PclFilter, PointT> {
  using Base = DropIn<Self, PclFilter, PointT>;

public:
  using Base::Base;
  using Base::filter;

  void filter(pcl::Indices &indices) {
    if (!this->prepareCall())
      indices.clear();
    else if (this->isSubclassed())
      pcl::FilterIndices<PointT>::filter(indices);
    else if (FilterAccess<PointT>::listIndices(*this))
      SelectingDropIn::applyFilter(indices);
  }

protected:
  void applyFilter(CloudOf<PointT> &output) override {
    gpclApplyToCloud(output,
                     std::integral_constant<bool, Mapping<PclFilter>::kCloudFollowsIndices>());
  }

  void applyFilter(pcl::Indices &indices) override {
    if (!this->gpclRunMapping(indices))
      indices.clear();
  }

private:
  void gpclApplyToCloud(CloudOf<PointT> &output, std::false_type /*follows_indices*/) {
    Base::applyFilter(output);
  }

  // A subclass may override applyFilter(indices), and then expects its cloud to follow.
  void gpclApplyToCloud(CloudOf<PointT> &output, std::true_type /*follows_indices*/) {
    if (!this->isSubclassed())
      return Base::applyFilter(output);
    this->forgetLastCall(); // the override need not call gpcl at all
    CloudOf<PointT> selected;
    // NOLINTNEXTLINE(bugprone-parent-virtual-call): only PCL's calls the indices overload
    pcl::FilterIndices<PointT>::applyFilter(selected);
    if (this->getLastError().empty())
      output = std::move(selected);
    else
      this->failOutput(output);
  }
};

} // namespace detail
} // namespace GPCL_RELEASE
} // namespace gpcl
