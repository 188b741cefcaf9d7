// The swap. This folder comes before PCL's on the include path. Its headers include PCL's own, but
// rename each typed filter's work to applyPclFilter() and define the old name to run gpcl. The
// classes keep their names and layout, so code built with and without the swap may share them.
#pragma once

#include <gpcl/verify/verify.h>

// In a class, turns the declaration of applyFilter() into two.
#define GPCL_SWAP_DECLARE(parameter)                                                               \
  applyPclFilter(parameter);                                                                       \
  void applyFilter(parameter)

namespace gpcl {
namespace detail {

// A call that gpcl cannot make goes to PCL.
template <template <typename> class PclFilter, typename PointT, typename Output, typename RunGpcl,
          typename RunPcl>
void runSwapped(PclFilter<PointT> &filter, Output &output, const RunGpcl &run_gpcl,
                const RunPcl &run_pcl) {
  const auto work = [&](Workspace &workspace) {
    verify::run(
        workspace, filter, output, [&](Output &to) { run_gpcl(workspace, to); }, run_pcl);
  };
  Report report;
  if (!FilterAccess<PointT>::input(filter) || !attempt(GPCL_BACKEND_DEFAULT, report, work))
    run_pcl(output);
}

} // namespace detail
} // namespace gpcl

// The body of a swapped member of a selecting filter.
#define GPCL_SWAP_SELECTION(output)                                                                \
  gpcl::detail::runSwapped(                                                                        \
      *this, output,                                                                               \
      [this](auto &workspace, auto &to) { gpcl::detail::runSelection(workspace, *this, to); },     \
      [this](auto &to) { this->applyPclFilter(to); })
