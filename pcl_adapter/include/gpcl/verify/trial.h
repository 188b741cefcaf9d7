// One call that GPCL_VERIFY checks. See docs/verify.md.
#pragma once

#include <gpcl/detail/release.h>
#include <gpcl/verify/call.h>
#include <gpcl/verify/module.h>

#include <pcl/point_cloud.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <exception>
#include <memory>
#include <string>
#include <typeinfo>
#include <utility>
#include <vector>

#include <cxxabi.h>

namespace gpcl {
inline namespace GPCL_RELEASE {
namespace verify {

// A class's name without namespaces, such as "VoxelGrid<PointXYZI>".
GPCL_VERIFY_ONLY inline std::string shortNameOf(const std::type_info &type) {
  const std::unique_ptr<char, void (*)(void *)> demangled(
      abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), std::free);
  std::string name;
  std::size_t start = 0; // of the last template argument in `name`
  for (const char *letter = demangled ? demangled.get() : type.name(); *letter; ++letter) {
    name.push_back(*letter);
    if (*letter == ':')
      name.resize(start);
    else if (*letter == '<' || (*letter == ' ' && letter[-1] == ','))
      start = name.size();
  }
  return name;
}

template <typename Work>
double timeOf(const Work &work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// Fills in a gpcl_verify_call, and owns all that the call points to.
class Trial {
public:
  GPCL_VERIFY_ONLY Trial(const gpcl_verify_module &module, const std::type_info &pcl_class)
      : module_(module), subject_(shortNameOf(pcl_class)) {
    call.size = sizeof call;
    call.subject = subject_.c_str();
    call.pcl_version = PCL_VERSION;
  }
  Trial(const Trial &) = delete;
  Trial &operator=(const Trial &) = delete;
  GPCL_VERIFY_ONLY ~Trial() {} // NOLINT(modernize-use-equals-default): one copy for all classes

  // Counts the call, and says whether it is one to check.
  bool isDue() const { return module_.is_due(call.subject); }

  // Returns a copy that lives as long as the trial.
  template <typename T>
  GPCL_VERIFY_ONLY T &keep(const T &value) {
    const auto copy = std::allocate_shared<T>(Eigen::aligned_allocator<T>(), value);
    kept_.push_back(copy);
    return *copy;
  }

  // Names the call's row in the table of operations, and gives its options.
  template <typename Options>
  void setTask(const char *operation, const Options &options) {
    call.task = {gpcl_find_operation(operation), &keep(options), sizeof options};
  }

  // For a data member that PCL's code overwrites: it gets its present value back after the trial.
  template <typename T>
  GPCL_VERIFY_ONLY void preserve(T &member) {
    const auto restore = [&member](T *value) { member = std::move(*value); };
    restorers_.emplace_back(&keep(member), restore);
  }

  GPCL_VERIFY_ONLY gpcl_verify_list listOf(const std::vector<int> &items) {
    return {keep(items).data(), items.size()};
  }

  // Copies the list of fields, since all views of messages share one. The points are not copied.
  GPCL_VERIFY_ONLY gpcl_verify_cloud cloudOf(gpcl_cloud points, std::size_t height, bool is_dense) {
    points.fields =
        keep(std::vector<gpcl_field>(points.fields, points.fields + points.field_count)).data();
    return {points, height, is_dense};
  }

  // Calls `run_pcl()`, which fills in `call.theirs`, and has the two results compared. Does neither
  // for an input that is known to crash PCL, or that PCL is certain to get wrong.
  template <typename RunPcl>
  void compareWith(const RunPcl &run_pcl) {
    if (!module_.enter_pcl(&call))
      return;
    bool finished = true;
    try {
      run_pcl();
    } catch (const std::exception &) {
      finished = false;
    }
    module_.leave_pcl(&call, finished);
  }

  gpcl_verify_call call{};

private:
  const gpcl_verify_module &module_;
  const std::string subject_;
  std::vector<std::shared_ptr<void>> kept_;
  std::vector<std::shared_ptr<void>> restorers_; // destroyed first: they read from `kept_`
};

// Eigen allocates points differently under AVX or AddressSanitizer. Precompiled PCL must therefore
// never grow a cloud that this code will free, so the cloud gets its capacity beforehand.
template <typename PointT>
void reserveFor(const gpcl_cloud &input, pcl::PointCloud<PointT> &output) {
  output.points.reserve(std::max(input.count, input.index_count));
}

template <typename Output>
void reserveFor(const gpcl_cloud & /*input*/, Output & /*output*/) {}

// An output of the call. Each library writes to a copy of its own, because the caller's may be the
// input cloud or its indices.
template <typename T>
struct Argument {
  explicit Argument(T &given) : callers(given), ours(given) {}

  void prepareTheirs(const gpcl_cloud &input) {
    reserveFor(input, theirs);
    theirs = callers;
  }
  void deliverOurs() { callers = ours; }

  T &callers;
  T ours;
  T theirs{};
};

// An input of the call, which both libraries read.
template <typename T>
struct Argument<const T> {
  explicit Argument(const T &given) : ours(given), theirs(given) {}

  void prepareTheirs(const gpcl_cloud & /*input*/) {}
  void deliverOurs() {}

  const T &ours;
  const T &theirs;
};

} // namespace verify
} // namespace GPCL_RELEASE
} // namespace gpcl
