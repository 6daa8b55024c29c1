//===- Buffer.h - Memory that only grows ----------------------------------===//

#ifndef NGDIALECT_LIB_RUNTIME_BUFFER_H
#define NGDIALECT_LIB_RUNTIME_BUFFER_H

#include "System.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace ngdialect {

class Buffer {
public:
  /// Keeps the first `keptCount` bytes. Returns null if there is no memory.
  char *reserve(size_t byteCount, size_t keptCount = 0) {
    if (byteCount <= capacity)
      return memory.get();
    // Releasing first keeps the peak down. What is kept is being appended to, and doubling it keeps
    // the total of all copies linear.
    if (keptCount == 0)
      memory.reset();
    byteCount = std::max(byteCount, 2 * keptCount);
    sys::Memory old = std::exchange(memory, sys::allocate(byteCount));
    capacity = memory ? byteCount : 0;
    if (memory && old)
      std::memcpy(memory.get(), old.get(), keptCount);
    return memory.get();
  }

  char *getData() const { return memory.get(); }
  size_t getCapacity() const { return capacity; }
  bool contains(const void *address) const {
    return uintptr_t(address) - uintptr_t(memory.get()) < capacity;
  }

private:
  sys::Memory memory;
  size_t capacity = 0;
};

} // namespace ngdialect

#endif // NGDIALECT_LIB_RUNTIME_BUFFER_H
