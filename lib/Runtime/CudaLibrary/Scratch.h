//===- Scratch.h - Device memory for a library's own use ------------------===//

#ifndef NGDIALECT_LIB_RUNTIME_CUDALIBRARY_SCRATCH_H
#define NGDIALECT_LIB_RUNTIME_CUDALIBRARY_SCRATCH_H

#include "../CUDA/Driver.h"

#include <algorithm>
#include <memory>
#include <vector>

namespace ngdialect::cuda {

/// Memory that grows on demand. Recordings may use what it has outgrown, so that stays too.
class Scratch {
public:
  /// Null as long as no bytes have been asked for.
  char *reserve(size_t byteCount) {
    if (byteCount > capacity) {
      size_t grown = std::max(byteCount, 2 * capacity);
      CUdeviceptr address = 0;
      NG_CUDA(cuMemAlloc, &address, grown);
      blocks.emplace_back(reinterpret_cast<char *>(address));
      capacity = grown;
    }
    return blocks.empty() ? nullptr : blocks.back().get();
  }

private:
  struct Free {
    void operator()(char *memory) const { Destroy<&Driver::cuMemFree>()(toAddress(memory)); }
  };

  std::vector<std::unique_ptr<char, Free>> blocks;
  size_t capacity = 0;
};

} // namespace ngdialect::cuda

#endif // NGDIALECT_LIB_RUNTIME_CUDALIBRARY_SCRATCH_H
