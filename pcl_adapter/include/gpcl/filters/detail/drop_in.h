// What every gpcl filter adds between itself and the PCL class that it replaces.
#pragma once

#include <gpcl/backend.h>
#include <gpcl/filters/detail/failure.h>
#include <gpcl/filters/detail/fake_indices.h>
#include <gpcl/filters/detail/filter_access.h>

#include <pcl/impl/pcl_base.hpp>

#include <exception>
#include <stdexcept>
#include <typeinfo>

namespace gpcl {
namespace detail {

template <typename Self, typename PclFilter, typename PointT>
class DropIn : public PclFilter, public BackendControl {
public:
  using Ptr = pcl::shared_ptr<Self>;
  using ConstPtr = pcl::shared_ptr<const Self>;

  using PclFilter::PclFilter;

  // PCL's filter() is not virtual, and gives the same cloud through a pointer to the base. This
  // one spares a new object its list of indices, and a call in place its temporary cloud.
  void filter(CloudOf<PointT> &output) {
    const CloudOf<PointT> *input = FilterAccess<PointT>::input(*this);
    if (!prepareCall()) {
      if (input)
        setFailedOutput(*input, input == &output, output);
      return;
    }
    const Destination noted(destination_, output);
    // A subclass's hook may count on its output being apart from its input.
    if (input == &output && !isSubclassed())
      FilterAccess<PointT>::applyDirectly(*this, output);
    else
      pcl::Filter<PointT>::filter(output);
  }

protected:
  bool isSubclassed() const { return typeid(*this) != typeid(Self); }

  // Checks the input before PCL allocates an index for each point that it claims.
  bool prepareCall() {
    try {
      const CloudOf<PointT> *input = FilterAccess<PointT>::input(*this);
      if (!input)
        throw std::runtime_error("no input cloud; call setInputCloud() first");
      Layout<CloudOf<PointT>>::validate(*input);
      inheritFakeIndices<PointT>(*this);
      return true;
    } catch (const std::exception &failure) {
      noteFailure(failure.what());
      reportFailure<PointT>(*this, getLastError());
      return false;
    }
  }

  template <typename Work>
  bool attemptOrReport(const Work &work) {
    if (attempt(work))
      return true;
    reportFailure<PointT>(*this, getLastError());
    return false;
  }

  void failOutput(CloudOf<PointT> &output) const {
    const CloudOf<PointT> &input = *FilterAccess<PointT>::input(*this);
    setFailedOutput(input, destination_ ? destination_ == &input : mayBeInPlace(output), output);
  }

private:
  // A subclass's hook may throw.
  struct Destination {
    Destination(const CloudOf<PointT> *&member, const CloudOf<PointT> &output) : noted(member) {
      noted = &output;
    }
    ~Destination() { noted = nullptr; }

    const CloudOf<PointT> *&noted;
  };

  const CloudOf<PointT> *destination_ = nullptr; // the caller's output, during filter() above
};

} // namespace detail
} // namespace gpcl
