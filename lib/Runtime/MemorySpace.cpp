//===- MemorySpace.cpp - The host's memory --------------------------------===//

#include "MemorySpace.h"

#include "Failure.h"
#include "System.h"

#include <algorithm>

using namespace ngdialect;

namespace {
struct HostMemory final : MemorySpace {
  char *allocate(size_t byteCount) override {
    if (char *memory = sys::allocate(byteCount).release())
      return memory;
    throw Failure(NG_OUT_OF_MEMORY, "cannot allocate ", byteCount, " bytes");
  }
  void release(char *memory) noexcept override { sys::FreeMemory()(memory); }
  void copy(void *target, const void *source, size_t byteCount) override {
    std::copy_n(static_cast<const char *>(source), byteCount, static_cast<char *>(target));
  }
  void fill(void *target, unsigned char byte, size_t byteCount) override {
    std::fill_n(static_cast<unsigned char *>(target), byteCount, byte);
  }
  void write(void *target, const void *source, size_t byteCount) override {
    copy(target, source, byteCount);
  }
  void read(void *target, const void *source, size_t byteCount) override {
    copy(target, source, byteCount);
  }
};
} // namespace

MemorySpace &MemorySpace::getHost() {
  // Contexts may be destroyed while the process exits.
  static MemorySpace *host = new HostMemory;
  return *host;
}
