//===- MemorySpace.h - The host's memory, or a device's -------------------===//

#ifndef NGDIALECT_LIB_RUNTIME_MEMORYSPACE_H
#define NGDIALECT_LIB_RUNTIME_MEMORYSPACE_H

#include <cstddef>

namespace ngdialect {

/// Where a context keeps its tensors. Operations take effect in their order, and accept a count of
/// 0 bytes.
class MemorySpace {
public:
  static MemorySpace &getHost();

  virtual ~MemorySpace() = default;

  bool isHost() const { return this == &getHost(); }

  /// Returns memory aligned to NG_ALIGNMENT, or throws. `byteCount` is not 0.
  virtual char *allocate(size_t byteCount) = 0;
  virtual void release(char *memory) noexcept = 0;
  virtual void copy(void *target, const void *source, size_t byteCount) = 0;
  virtual void fill(void *target, unsigned char byte, size_t byteCount) = 0;
  /// Copies from and to the host, and is done with its memory on return.
  virtual void write(void *target, const void *source, size_t byteCount) = 0;
  virtual void read(void *target, const void *source, size_t byteCount) = 0;
};

} // namespace ngdialect

#endif // NGDIALECT_LIB_RUNTIME_MEMORYSPACE_H
