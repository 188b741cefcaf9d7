// The part of a checked call that does not depend on the point type.
#pragma once

#include <gpcl/box.h>
#include <gpcl/verify/call.h>
#include <gpcl/verify/module.h>

#include <chrono>
#include <cstring>
#include <string>
#include <vector>

namespace gpcl {
namespace verify {

inline gpcl_verify_list listOf(const std::vector<int> &items) {
  return {items.data(), items.size()};
}

// Both libraries run on the one filter object, gpcl first. A trial takes note of what each leaves
// in the object's members, and puts gpcl's back.
class Trial {
public:
  enum Slot { kInput, kOurs, kTheirs, kSlots };

  explicit Trial(const gpcl_verify_module &checker) : checker_(checker) {}
  Trial(const Trial &) = delete;
  Trial &operator=(const Trial &) = delete;
  GPCL_VERIFY_ONLY ~Trial() {} // NOLINT(modernize-use-equals-default): one copy for all types

  // Views of messages share one table of fields, so each needs a copy of it.
  GPCL_VERIFY_ONLY gpcl_verify_cloud keep(Slot slot, gpcl_cloud points, std::size_t height,
                                          bool is_dense) {
    for (std::size_t i = 0; i < points.field_count; ++i)
      fields_[slot].push_back(points.fields[i]);
    points.fields = fields_[slot].data();
    return {points, height, is_dense};
  }

  void startClock() { start_ = Clock::now(); }
  void stopClock(gpcl_verify_result &result) const {
    result.seconds = std::chrono::duration<double>(Clock::now() - start_).count();
  }

  // False if PCL must not get this input. Otherwise leavePcl() must follow.
  GPCL_VERIFY_ONLY bool enterPcl() {
    readMembers(call.ours);
    if (removed)
      call.ours.removed = listOf(our_removed_ = *removed);
    if (leaf_layout)
      call.ours.leaf_layout = listOf(our_leaf_layout_ = *leaf_layout);
    call.extracts_removed = extracts_removed && *extracts_removed;
    if (!checker_.enter_pcl(&call))
      return false;
    // To keep a cloud organised, PCL would warn and turn this on for good.
    if (extracts_removed)
      *extracts_removed |= call.keeps_organized;
    startClock();
    return true;
  }

  GPCL_VERIFY_ONLY void leavePcl(bool finished) {
    readMembers(call.theirs);
    checker_.leave_pcl(&call, finished);
    if (removed)
      removed->swap(our_removed_);
    if (leaf_layout)
      leaf_layout->swap(our_leaf_layout_);
    if (extracts_removed)
      *extracts_removed = call.extracts_removed;
    for (int i = 0; i < GPCL_VERIFY_GRID_GETTERS && grid[i]; ++i)
      std::memcpy(grid[i], call.ours.grid[i], sizeof call.ours.grid[i]);
  }

  gpcl_verify_call call{};
  // What the call's settings point into.
  std::string field;
  Box box;
  // The filter's members that hold results; null where it has none.
  std::vector<int> *removed = nullptr;
  bool *extracts_removed = nullptr;
  std::vector<int> *leaf_layout = nullptr;
  int *grid[GPCL_VERIFY_GRID_GETTERS] = {};

private:
  using Clock = std::chrono::steady_clock;

  void readMembers(gpcl_verify_result &result) const {
    if (removed)
      result.removed = listOf(*removed);
    if (leaf_layout)
      result.leaf_layout = listOf(*leaf_layout);
    for (int i = 0; i < GPCL_VERIFY_GRID_GETTERS && grid[i]; ++i)
      std::memcpy(result.grid[i], grid[i], sizeof result.grid[i]);
  }

  const gpcl_verify_module &checker_;
  Clock::time_point start_;
  std::vector<gpcl_field> fields_[kSlots];
  std::vector<int> our_removed_;
  std::vector<int> our_leaf_layout_;
};

} // namespace verify
} // namespace gpcl
