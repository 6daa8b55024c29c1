//===- Buffer.h - Memory that only grows ----------------------------------===//

#ifndef NGDIALECT_LIB_RUNTIME_BUFFER_H
#define NGDIALECT_LIB_RUNTIME_BUFFER_H

#include "MemorySpace.h"

#include <algorithm>
#include <cstdint>
#include <memory>

namespace ngdialect {

class Buffer {
public:
  explicit Buffer(MemorySpace &space = MemorySpace::getHost()) : memory(nullptr, {&space}) {}

  /// Keeps the first `keptCount` bytes. Never returns null.
  char *reserve(size_t byteCount, size_t keptCount = 0) {
    if (byteCount > capacity || !memory)
      grow(byteCount, keptCount);
    return memory.get();
  }

  void clear() {
    memory.reset();
    capacity = 0;
  }

  char *getData() const { return memory.get(); }
  size_t getCapacity() const { return capacity; }
  bool contains(const void *address) const {
    return uintptr_t(address) - uintptr_t(memory.get()) < capacity;
  }

private:
  struct Release {
    void operator()(char *memory) const { space->release(memory); }
    MemorySpace *space;
  };
  using Memory = std::unique_ptr<char, Release>;

  void grow(size_t byteCount, size_t keptCount) {
    MemorySpace &space = *memory.get_deleter().space;
    // What is kept is being appended to, and doubling it keeps the total of all copies linear. On a
    // device, moving takes a wait, so it must not happen in each call.
    byteCount = std::max(
        {byteCount, 2 * keptCount, space.isHost() ? 0 : capacity + capacity / 2, size_t(1)});
    // Releasing first keeps the peak down.
    if (keptCount == 0)
      clear();
    Memory grown(space.allocate(byteCount), {&space});
    if (memory)
      space.copy(grown.get(), memory.get(), keptCount);
    memory = std::move(grown);
    capacity = byteCount;
  }

  Memory memory;
  size_t capacity = 0;
};

} // namespace ngdialect

#endif // NGDIALECT_LIB_RUNTIME_BUFFER_H
