// GPCL_VERIFY: runs PCL's own code after gpcl's and compares. See docs/verify.md.
//
// Include the filter's header from this folder. It works on PCL's classes, whoever constructed
// them, and refers to no symbol of PCL's libraries:
//
//   verify::run(workspace, filter, output,
//               [&](auto &to) { detail::runSelection(workspace, filter, to); },
//               [&](auto &to) { pcls_apply_filter(&filter, to); });
#pragma once

#include <gpcl/filters/detail/filter_access.h>
#include <gpcl/verify/module.h>
#include <gpcl/verify/trial.h>

#include <algorithm>
#include <exception>
#include <typeinfo>

namespace gpcl {
namespace verify {

// Each filter specialises this, with its gpcl_verify_filter `kFilter` and with
// `static void describe(PclFilter &, Trial &)`, which gives the trial its settings and members.
template <typename PclFilter>
struct Subject;

// Never constructed; see FilterAccess.
template <typename PointT>
struct RemovedAccess : pcl::Filter<PointT> {
  static void watch(pcl::Filter<PointT> &filter, Trial &trial) {
    trial.removed = &detail::FilterAccess<PointT>::removed(filter);
    trial.extracts_removed = &(filter.*&RemovedAccess::extract_removed_indices_);
  }
};

template <template <typename> class PclFilter, typename PointT>
void describeSelection(PclFilter<PointT> &filter, Trial &trial) {
  RemovedAccess<PointT>::watch(filter, trial);
  trial.call.negative = filter.getNegative();
  trial.call.keeps_organized = filter.getKeepOrganized() && !trial.call.gives_indices;
}

template <typename Cloud>
void noteOutput(detail::Workspace &workspace, const Cloud &output, Trial &trial, Trial::Slot slot,
                gpcl_verify_result &result) {
  const gpcl_cloud points =
      detail::Layout<Cloud>::view(output, detail::Merged::kAllFields, workspace);
  result.cloud = trial.keep(slot, points, output.height, output.is_dense);
}

inline void noteOutput(detail::Workspace & /*workspace*/, const pcl::Indices &output,
                       Trial & /*trial*/, Trial::Slot /*slot*/, gpcl_verify_result &result) {
  result.indices = listOf(output);
}

// Never constructed. A blob filter looks at its input's fields in setInputCloud() only, and reads
// out of bounds if the cloud was refilled with others since.
struct BlobAccess : pcl::Filter<pcl::PCLPointCloud2> {
  static bool hasStaleFields(const pcl::Filter<pcl::PCLPointCloud2> &filter) {
    const auto &fields = detail::FilterAccess<pcl::PCLPointCloud2>::input(filter)->fields;
    const auto &sizes = filter.*&BlobAccess::field_sizes_;
    const auto names = [&](std::size_t index, const char *name) {
      return index < fields.size() && fields[index].name == name;
    };
    bool fresh = sizes.size() == fields.size() && names(filter.*&BlobAccess::x_idx_, "x") &&
                 names(filter.*&BlobAccess::y_idx_, "y") && names(filter.*&BlobAccess::z_idx_, "z");
    for (std::size_t i = 0; fresh && i < fields.size(); ++i)
      fresh =
          static_cast<std::size_t>(sizes[i]) <= gpcl_type_size(detail::typeOf(fields[i].datatype));
    return !fresh;
  }

  template <typename PointT>
  static bool hasStaleFields(const pcl::Filter<PointT> & /*typed*/) {
    return false;
  }
};

template <typename PointT>
void noteInput(detail::Workspace &workspace, pcl::Filter<PointT> &filter, Trial &trial) {
  using detail::Merged;
  gpcl_verify_call &call = trial.call;
  const Merged merged = call.merges_all_fields ? Merged::kAllFields : Merged::kPositionOnly;
  const auto &input = *detail::FilterAccess<PointT>::input(filter);
  call.input = trial.keep(Trial::kInput, detail::viewInput<PointT>(workspace, filter, merged),
                          input.height, input.is_dense);
  call.point_type = typeid(PointT).name();
  call.is_blob = detail::IsBlob<PointT>::value;
  call.has_stale_fields = BlobAccess::hasStaleFields(filter);
  call.pcl_version = PCL_VERSION;
  call.backend = gpcl_last_backend(workspace.context);
}

// Eigen allocates points in another way under AVX or AddressSanitizer, so precompiled PCL must not
// grow a cloud that this code frees.
template <typename PointT>
void makeRoom(pcl::PointCloud<PointT> &output, const gpcl_cloud &input) {
  output.points.reserve(std::max(input.count, input.index_count));
}

template <typename Output>
void makeRoom(Output & /*output*/, const gpcl_cloud & /*input*/) {}

// Both run into copies of `output`, which may be the input or its indices.
template <template <typename> class PclFilter, typename PointT, typename Output, typename RunGpcl,
          typename RunPcl>
GPCL_VERIFY_ONLY void runBoth(const gpcl_verify_module &checker, detail::Workspace &workspace,
                              PclFilter<PointT> &filter, Output &output, const RunGpcl &run_gpcl,
                              const RunPcl &run_pcl) {
  Trial trial(checker);
  gpcl_verify_call &call = trial.call;
  Output ours, theirs;
  ours = output;
  trial.startClock();
  run_gpcl(ours);
  trial.stopClock(call.ours);
  call.filter = Subject<PclFilter<PointT>>::kFilter;
  call.gives_indices = std::is_same<Output, pcl::Indices>::value;
  Subject<PclFilter<PointT>>::describe(filter, trial);
  noteInput<PointT>(workspace, filter, trial);
  noteOutput(workspace, ours, trial, Trial::kOurs, call.ours);
  makeRoom(theirs, call.input.points);
  theirs = output;
  if (trial.enterPcl()) {
    bool finished = true;
    try {
      run_pcl(theirs);
      trial.stopClock(call.theirs);
      noteOutput(workspace, theirs, trial, Trial::kTheirs, call.theirs);
    } catch (const std::exception &) {
      finished = false;
    }
    trial.leavePcl(finished);
  }
  output = ours;
}

// Calls `run_gpcl(output)`, which fails by throwing. On a call that GPCL_VERIFY picks, it also
// calls `run_pcl` with an output of the same type, a cloud or pcl::Indices; that must run PCL's own
// applyFilter on `filter`. Either way `output` and `filter` end up as gpcl alone would leave them.
template <template <typename> class PclFilter, typename PointT, typename Output, typename RunGpcl,
          typename RunPcl>
void run(detail::Workspace &workspace, PclFilter<PointT> &filter, Output &output,
         const RunGpcl &run_gpcl, const RunPcl &run_pcl) {
  if (const gpcl_verify_module *checker = activeModule()) {
    if (checker->is_running_pcl())
      return run_pcl(output);
    if (checker->is_due(Subject<PclFilter<PointT>>::kFilter, typeid(PointT).name()))
      return runBoth(*checker, workspace, filter, output, run_gpcl, run_pcl);
  }
  run_gpcl(output);
}

} // namespace verify
} // namespace gpcl
