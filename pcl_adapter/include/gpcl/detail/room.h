// An output vector that has the capacity takes a result directly, from all of gpcl's threads.
#pragma once

#include <gpcl/gpcl.h>

#include <cstddef>

namespace gpcl {
namespace detail {

template <typename Vector>
struct Room {
  // Holds while the room does.
  gpcl_array array() {
    gpcl_array result{};
    result.provide = provide;
    result.owner = this;
    return result;
  }

  Vector *vector; // null if it is the input's
  std::size_t elements_per_point;

private:
  // Never allocates, so it cannot throw.
  static void *provide(void *owner, std::size_t count) {
    const Room &room = *static_cast<const Room *>(owner);
    if (!room.vector || count * room.elements_per_point > room.vector->capacity())
      return nullptr;
    room.vector->resize(count * room.elements_per_point);
    return room.vector->data();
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
} // namespace gpcl
