// Lets a C call write its result straight into the caller's vector, if that has the capacity. The
// result is then written by all of gpcl's threads, and needs no further copy.
#pragma once

#include <gpcl/detail/release.h>
#include <gpcl/gpcl.h>

#include <cstddef>

namespace gpcl {
inline namespace GPCL_RELEASE {
namespace detail {

template <typename Vector>
struct OutputVector {
  // Valid for as long as this object is.
  gpcl_array array() {
    gpcl_array result{};
    result.provide = provide;
    result.owner = this;
    return result;
  }

  Vector *vector; // null if it is also the input, which the call must not overwrite
  std::size_t elements_per_point;

private:
  // Never allocates, so it cannot throw.
  static void *provide(void *owner, std::size_t count) {
    const OutputVector &self = *static_cast<const OutputVector *>(owner);
    if (!self.vector || count * self.elements_per_point > self.vector->capacity())
      return nullptr;
    self.vector->resize(count * self.elements_per_point);
    return self.vector->data();
  }
};

// Copies the result unless it was written there.
template <typename Vector>
void assignElements(const void *data, std::size_t count, Vector &vector) {
  const auto *first = static_cast<const typename Vector::value_type *>(data);
  if (first != vector.data() || count != vector.size())
    vector.assign(first, first + count);
}

} // namespace detail
} // namespace GPCL_RELEASE
} // namespace gpcl
