// The calls under test, and the clouds that they are tried on.
#pragma once

#include "brute_force.h"
#include "core/support/backends.h"

namespace core_test {

// An index, with the cloud that it was last built from.
class Index {
public:
  Index(gpcl_context *context, const Cloud &cloud, gpcl_memory memory = GPCL_MEMORY_HOST);
  Index(const Index &) = delete;
  Index &operator=(const Index &) = delete;
  ~Index() { gpcl_index_destroy(index_); }

  gpcl_index *get() const { return index_; }
  gpcl_status rebuild(const Cloud &cloud);

  // Null `queries` are the index's own points. Results are lent, in the index's kind of memory.
  Rows nearest(const Cloud *queries, size_t k, const std::string &only = "") const;
  Rows within(const Cloud *queries, const gpcl_radius_options &options,
              const std::string &only = "") const;

  // These compare with brute force.
  void check_nearest(const Cloud *queries, size_t k) const;
  void check_within(const Cloud *queries, const gpcl_radius_options &options) const;

private:
  using Search = std::function<gpcl_status(const gpcl_cloud *, const gpcl_neighbours *)>;
  Rows search(const Cloud *queries, const std::string &only, const Search &call) const;

  gpcl_context *context_;
  Cloud cloud_;
  gpcl_memory memory_;
  gpcl_index *index_ = nullptr;
};

testing::AssertionResult same_rows(const Rows &rows, const Rows &expected);

Operation radius_outliers(const gpcl_radius_outlier_options &options);
Operation statistical_outliers(const gpcl_statistical_outlier_options &options);
// A chain of steps, with no reference result of its own.
Operation steps_of(const std::vector<gpcl_step> &steps, bool indices, bool removed = false);

// Two levels of boxes, with a leaf that is not full.
constexpr size_t kTwoLevels = 1100;

// Shuffled points with whole coordinates, some repeated: nearly every distance is a tie.
Cloud lattice(const Layout &layout = xyzi16());
// A scan with many duplicates at +0 and -0, and outliers from the least float to the greatest.
Cloud scan_with_strays();

} // namespace core_test
